// Moves among the words, and offers their spellings.

import { lines, respelt } from "./draft.js";
import { saveSpelling } from "./lexicon.js";
import { offer } from "./menu.js";
import { element, output, reporting, results, state, update } from "./state.js";
import { placeOf, shows, wordsIn } from "./view.js";

/** @param {HTMLElement} target */
function offerSpellings(target) {
  const { draft } = state;
  const place = placeOf(output, target);
  const line = lines(draft)[place.line];
  const result = line && results.of(line);
  if (!result || !shows(output.children[place.line], result)) return;
  const word = result.words[place.word];
  const start = line.start + place.offset;
  const pinned = draft.pins.find((pin) => pin.start === start);
  const offers = [{ output: word.output, confidence: word.confidence }, ...word.alternatives];
  const pin = pinned ?? { start, end: start + word.input.length, typed: word.input, offers };
  /** @type {(spelling: string, isPinned?: boolean) => () => void} */
  const spell = (spelling, isPinned = true) =>
    reporting(() => update({ draft: respelt(draft, pin, spelling, isPinned) }));
  const spellings = pin.offers.map((offered) => offered.output);

  /** @type {import("./menu.js").Item[]} */
  const items = pin.offers.map(({ output: spelling, confidence }) => {
    return { spelling, label: `${Math.round(100 * confidence)}%`, choose: spell(spelling) };
  });
  if (!spellings.some((spelling) => spelling.normalize() === pin.typed.normalize())) {
    items.push({ spelling: pin.typed, label: "as typed", choose: spell(pin.typed) });
  }
  const keep = () => saveSpelling(word.output, [pin.typed, ...spellings]);
  items.push({ label: `Save ${word.output} to the house lexicon`, choose: reporting(keep) });
  if (pinned) items.push({ label: "Undo this choice", choose: spell(pin.typed, false) });
  offer(element("menu"), target, items);
}

export function listenToWords() {
  output.onclick = ({ target }) => {
    if (target instanceof HTMLElement && target.matches(".word")) offerSpellings(target);
  };
  output.onkeydown = (event) => {
    const { key, target } = event;
    if (!(target instanceof HTMLElement && target.matches(".word"))) return;
    const onwards = output.dir === "rtl" ? "ArrowLeft" : "ArrowRight";
    if (["Enter", " ", "ArrowDown"].includes(key)) {
      offerSpellings(target);
    } else if (key === "ArrowLeft" || key === "ArrowRight") {
      const words = wordsIn(output);
      words[words.indexOf(target) + (key === onwards ? 1 : -1)]?.focus();
    } else return;
    event.preventDefault();
  };
}
