// Edits the text of a house lexicon.

/**
 * A word without its marks, as nearly as can be told here. Hamza is part of its letter.
 * @param {string} word
 */
function bare(word) {
  return word.normalize("NFD").replace(/(?![\u0653-\u0655])\p{M}/gu, "");
}

/**
 * The lexicon with `spelling` in the place of any other entry for its word.
 * @param {string} lexicon
 * @param {string} spelling
 * @param {string[]} others Other spellings of the word.
 */
export function withEntry(lexicon, spelling, others) {
  const same = new Set([spelling, ...others].map(bare));
  const entries = lexicon.trim() ? lexicon.trimEnd().split("\n") : [];
  const kept = entries.filter((entry) => !same.has(bare(entry.trim().replace(/^!/, ""))));
  return `${[...kept, spelling].join("\n")}\n`;
}
