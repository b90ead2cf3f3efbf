// Fetches what the models make of each line. A line is its own context, so only new ones are sent.

import * as api from "./api.js";

/**
 * @typedef {import("./draft.js").Line} Line
 * @typedef {api.Restoration & {entities: api.Entity[]}} Result
 * @typedef {{restore: {lang: string}, entities: boolean}} Settings
 */

/** A request takes lines until it holds this many characters, so that a long text fills in. */
const BATCH = 20_000;

/** @param {Line} line */
export function keyOf({ text, pins }) {
  return `${pins.map((pin) => pin.start)}\n${text}`;
}

/** @param {Line} line */
function pinsOf({ text, pins }) {
  /** @param {number} offset */
  const codePoints = (offset) => [...text.slice(0, offset)].length;
  return pins.map((pin) => ({ start: codePoints(pin.start), end: codePoints(pin.end) }));
}

/** The results under one set of settings. */
export class Results {
  /** @type {Map<string, Result>} */
  #known = new Map();

  /** @param {Settings} settings */
  constructor(settings) {
    this.settings = settings;
  }

  /** @param {Line} line */
  of(line) {
    return line.text ? this.#known.get(keyOf(line)) : { text: "", words: [], entities: [] };
  }

  /**
   * Fetches some of the lines that have no result, and forgets the results of other lines.
   * @param {Line[]} lines
   */
  async fetchSome(lines) {
    const keys = new Set(lines.map(keyOf));
    this.#known = new Map([...this.#known].filter(([key]) => keys.has(key)));
    let room = BATCH;
    const batch = lines.filter((line) => {
      const isTaken = room > 0 && !this.of(line);
      if (isTaken) room -= line.text.length;
      return isTaken;
    });
    const texts = batch.map((line) => line.text);
    const { restore, entities } = this.settings;
    const [restorations, taggings] = await Promise.all([
      api.restore(texts, batch.map(pinsOf), restore),
      entities ? api.tag(texts, restore.lang) : [],
    ]);
    batch.forEach((line, at) => {
      this.#known.set(keyOf(line), { ...restorations[at], entities: taggings[at]?.entities ?? [] });
    });
  }
}
