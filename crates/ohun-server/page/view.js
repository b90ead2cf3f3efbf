// Draws the marked text. Text only ever becomes text nodes, never markup.

/**
 * @typedef {import("./draft.js").Line} Line
 * @typedef {import("./results.js").Result} Result
 */

/** A word with less confidence than this is underlined. */
const DOUBTFUL = 0.75;

/** @type {WeakMap<Element, Result | string>} What each paragraph shows. */
const shown = new WeakMap();

/**
 * Shows each line's result or, until it has one, its text. Paragraphs that are right already stay.
 * @param {HTMLElement} output
 * @param {Line[]} lines
 * @param {(line: Line) => Result | undefined} resultOf
 */
export function draw(output, lines, resultOf) {
  const wanted = lines.map((line) => (line.text && resultOf(line)) || line.text);
  const old = [...output.children];
  let kept = 0;
  while (
    kept < Math.min(old.length, lines.length) &&
    shown.get(old[old.length - 1 - kept]) === wanted.at(-1 - kept)
  )
    kept++;

  for (const surplus of old.slice(lines.length - kept, old.length - kept)) surplus.remove();
  wanted.slice(0, lines.length - kept).forEach((content, at) => {
    const place = at < old.length - kept ? old[at] : undefined;
    if (place && shown.get(place) === content) return;
    const fresh = paragraph(lines[at], content);
    shown.set(fresh, content);
    if (place) place.replaceWith(fresh);
    else output.insertBefore(fresh, old[old.length - kept] ?? null);
  });
}

/**
 * @param {Line} line
 * @param {Result | string} result
 */
function paragraph(line, result) {
  const element = document.createElement("p");
  if (typeof result === "string") {
    element.className = "waiting";
    element.textContent = result;
    return element;
  }
  const letters = [...line.text];
  const words = new Map(result.words.map((word) => [word.start, word]));
  const entities = new Map(result.entities.map((entity) => [entity.start, entity]));
  let [at, offset, entityEnd] = [0, 0, 0];
  /** @type {HTMLElement} */
  let parent = element;
  while (at < letters.length) {
    const [word, entity] = [words.get(at), entities.get(at)];
    if (entity) {
      parent = element.appendChild(document.createElement("mark"));
      parent.dataset.label = entity.label;
      entityEnd = entity.end;
    } else if (at >= entityEnd) {
      parent = element;
    }
    const isPinned = line.pins.some((pin) => pin.start === offset);
    parent.append(word ? button(word, offset, isPinned) : letters[at]);
    offset += (word?.input ?? letters[at]).length;
    at = word?.end ?? at + 1;
  }
  element.normalize();
  // Every line can be reached, and its other words from there.
  element.querySelector(".word")?.setAttribute("tabindex", "0");
  return element;
}

/**
 * @param {import("./api.js").Word} word
 * @param {number} offset Where it starts in its line.
 * @param {boolean} isPinned
 */
function button(word, offset, isPinned) {
  const isDoubtful = word.confidence < DOUBTFUL;
  const element = document.createElement("span");
  element.className = `word${isPinned ? " pinned" : isDoubtful ? " doubtful" : ""}`;
  element.role = "button";
  element.ariaHasPopup = "menu";
  element.tabIndex = isPinned || isDoubtful ? 0 : -1;
  element.dataset.offset = String(offset);
  element.textContent = word.output;
  return element;
}

/**
 * Which word of which line an element shows, and where that word starts in the line.
 * @param {HTMLElement} output
 * @param {HTMLElement} element
 */
export function placeOf(output, element) {
  const line = [...output.children].findIndex((child) => child.contains(element));
  const word = wordsIn(output.children[line]).indexOf(element);
  return { line, word, offset: Number(element.dataset.offset) };
}

/** @param {Element} parent */
export function wordsIn(parent) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(".word")]);
}

/**
 * Whether a paragraph is up to date.
 * @param {Element} paragraph
 * @param {Result} result
 */
export function shows(paragraph, result) {
  return shown.get(paragraph) === result;
}
