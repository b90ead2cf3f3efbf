// Edits the house lexicon.

import * as api from "./api.js";
import { download, onPick } from "./files.js";
import { element, lexicon, reporting, setLexicon, state } from "./state.js";

/**
 * A word without its marks, as nearly as can be told here. Hamza is part of its letter.
 * @param {string} word
 */
function bare(word) {
  return word.normalize("NFD").replace(/(?![\u0653-\u0655])\p{M}/gu, "");
}

/**
 * Puts `spelling` in the place of any other entry for its word.
 * @param {string} spelling
 * @param {string[]} others Other spellings of the word.
 */
export function saveSpelling(spelling, others) {
  const same = new Set([spelling, ...others].map(bare));
  const entries = lexicon().trim() ? lexicon().trimEnd().split("\n") : [];
  const kept = entries.filter((entry) => !same.has(bare(entry.trim().replace(/^!/, ""))));
  return setLexicon(`${[...kept, spelling].join("\n")}\n`);
}

export function listenToLexicon() {
  element("edit-lexicon").onclick = () => {
    element("lexicon").value = lexicon();
    document.querySelector("dialog")?.showModal();
  };
  element("lexicon").oninput = reporting(() => setLexicon(element("lexicon").value));
  element("download-lexicon").onclick = () =>
    download(new Blob([lexicon()]), `lexicon-${state.lang}.txt`);
  onPick("load-lexicon", "lexicon-file", async (file) => {
    const entries = await api.documentText(file, { input_format: "text" });
    element("lexicon").value = `${lexicon().trimEnd()}\n${entries}`.trimStart();
    await setLexicon(element("lexicon").value);
  });
}
