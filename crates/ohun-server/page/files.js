// Brings documents in, and takes the marked text out.

import * as api from "./api.js";
import { choiceIn, element, input, markedText, reporting, state, update } from "./state.js";

/** @param {{file: File, only: string}} opened */
function layoutOf({ file, only }) {
  const choice = choiceIn(file);
  return choice && only ? { [choice]: only } : {};
}

/** @param {File} chosen */
async function open(chosen, only = "") {
  // A copy, since the file on the disk may change or move.
  const file = new File([await chosen.arrayBuffer()], chosen.name);
  const text = (await api.documentText(file, layoutOf({ file, only }))).replace(/\r\n?/g, "\n");
  const typed = state.opened?.typed ?? state.draft;
  await update({ opened: { file, only, typed }, draft: { text, pins: [] } });
}

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {string} button
 * @param {string} picker
 * @param {(file: File) => Promise<void>} take
 */
export function onPick(button, picker, take) {
  element(button).onclick = () => element(picker).click();
  element(picker).onchange = reporting(async () => {
    const [file] = element(picker).files ?? [];
    element(picker).value = "";
    if (file) await take(file);
  });
}

export function listenToFiles() {
  onPick("open", "file", open);
  document.ondragover = (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  };
  document.ondrop = reporting((event) => {
    const [file] = event.dataTransfer?.files ?? [];
    if (file) event.preventDefault();
    return file && open(file);
  });
  element("only").onchange = reporting(
    () => state.opened && open(state.opened.file, element("only").value),
  );
  element("close").onclick = reporting(async () => {
    await update({ draft: state.opened?.typed ?? state.draft, opened: null });
    input.focus();
  });

  element("copy").onclick = reporting(async () => {
    await navigator.clipboard.writeText(await markedText());
    element("status").textContent = "Copied";
  });
  element("download").onclick = reporting(async () => {
    const [marked, { opened, lang }] = [await markedText(), state];
    if (!opened) return download(new Blob([marked]), "marked.txt");
    const blob = await api.markedDocument(opened.file, { ...layoutOf(opened), lang, marked });
    download(blob, opened.file.name.replace(/(\.[^.]*)?$/, "-marked$1"));
  });
}
