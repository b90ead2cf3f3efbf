// The text under review and the choices made in it. Offsets here count UTF-16 units.

/**
 * A choice is written into the text. Its pin remembers what it replaced, and what else was offered.
 * @typedef {{start: number, end: number, typed: string, offers: import("./api.js").Spelling[]}} Pin
 * @typedef {{text: string, pins: Pin[]}} Draft
 * @typedef {Draft & {start: number}} Line
 */

const WORD_PART = /[\p{L}\p{M}\p{N}]/u;

/**
 * @param {Pin} pin
 * @param {number} distance
 */
function moved(pin, distance) {
  return { ...pin, start: pin.start + distance, end: pin.end + distance };
}

/**
 * The draft with other text. Pins move with their words, and those that were typed in are lost.
 * @param {Draft} draft
 * @param {string} text
 * @param {number} caret Where the edit ended, which settles what repeated letters leave open.
 * @returns {Draft}
 */
export function edited({ text: old, pins }, text, caret) {
  const growth = text.length - old.length;
  let end = old.length;
  while (end > 0 && end + growth > caret && old[end - 1] === text[end + growth - 1]) end--;
  let start = 0;
  while (start < Math.min(end, end + growth) && old[start] === text[start]) start++;
  const kept = pins
    .filter((pin) => pin.end <= start || pin.start >= end)
    .map((pin) => (pin.end <= start ? pin : moved(pin, growth)))
    .filter((pin) => !WORD_PART.test((text[pin.start - 1] ?? "") + (text[pin.end] ?? "")));
  return { text, pins: kept };
}

/**
 * The draft with one word spelt another way, and pinned or not.
 * @param {Draft} draft
 * @param {Pin} word
 * @param {string} spelling
 * @param {boolean} isPinned
 * @returns {Draft}
 */
export function respelt({ text, pins }, word, spelling, isPinned) {
  const end = word.start + spelling.length;
  return {
    text: text.slice(0, word.start) + spelling + text.slice(word.end),
    pins: [
      ...pins.filter((pin) => pin.start < word.start),
      ...(isPinned ? [{ ...word, end }] : []),
      ...pins.filter((pin) => pin.start > word.start).map((pin) => moved(pin, end - word.end)),
    ],
  };
}

/**
 * Each line, with its pins counted from its own start.
 * @param {Draft} draft
 * @returns {Line[]}
 */
export function lines(draft) {
  let next = 0;
  return draft.text.split("\n").map((text) => {
    const start = next;
    next += text.length + 1;
    const pins = draft.pins.filter((pin) => start <= pin.start && pin.start < next);
    return { start, text, pins: pins.map((pin) => moved(pin, -start)) };
  });
}

/**
 * A draft of `text`, which keeps the choices of each line that it shares with `draft`.
 * @param {Draft} draft
 * @param {string} text
 * @returns {Draft}
 */
export function carriedOver(draft, text) {
  /** @type {Map<string, Line[]>} By the text that they had before any choice. */
  const known = new Map();
  for (const line of lines(draft)) {
    const typed = line.pins.reduceRight(
      (rest, pin) => rest.slice(0, pin.start) + pin.typed + rest.slice(pin.end),
      line.text,
    );
    known.get(typed)?.push(line) ?? known.set(typed, [line]);
  }
  /** @type {Pin[]} */
  const pins = [];
  let start = 0;
  const texts = text.split("\n").map((typed) => {
    const line = known.get(typed)?.shift() ?? { text: typed, pins: [] };
    pins.push(...line.pins.map((pin) => moved(pin, start)));
    start += line.text.length + 1;
    return line.text;
  });
  return { text: texts.join("\n"), pins };
}
