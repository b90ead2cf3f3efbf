// Brings documents in, and takes the marked text out.

import * as api from "./api.js";
import { carriedOver } from "./draft.js";
import { choiceIn, element, input, markedText, reporting, state, update } from "./state.js";

/**
 * What tells the service which text of a file is wanted. `*` stands for all its columns or fields.
 * @param {{file: File, only: string}} opened
 * @returns {Record<string, string>}
 */
function layoutOf({ file, only }) {
  const choice = choiceIn(file);
  if (!choice || !only) return { lang: state.lang };
  return {
    lang: state.lang,
    ...(only === "*" ? { [`all_${choice}s`]: "true" } : { [choice]: only }),
  };
}

/** @param {{file: File, only: string}} opened */
async function textOf(opened) {
  return (await api.documentText(opened.file, layoutOf(opened))).replace(/\r\n?/g, "\n");
}

/** @param {File} chosen */
async function open(chosen, only = "") {
  // A copy, since the file on the disk may change or move.
  const file = new File([await chosen.arrayBuffer()], chosen.name);
  const opened = { file, only, typed: state.opened?.typed ?? state.draft };
  // A table is refused until its column is named, so the box for that must be in view.
  if (choiceIn(file) && !only) await update({ opened, draft: { text: "", pins: [] } });
  await update({ opened, draft: { text: await textOf(opened), pins: [] } });
}

/** Reads the open document again, since which of its text counts depends on the language. */
export async function reread() {
  if (!state.opened || !state.draft.text) return;
  const opened = { ...state.opened, only: state.opened.only || "*" };
  const text = await textOf(opened);
  if (state.opened?.file === opened.file)
    await update({ opened, draft: carriedOver(state.draft, text) });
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
    const marked = await markedText();
    const { opened } = state;
    if (!opened) return download(new Blob([marked]), "marked.txt");
    const blob = await api.markedDocument(opened.file, { ...layoutOf(opened), marked });
    download(blob, opened.file.name.replace(/(\.[^.]*)?$/, "-marked$1"));
  });
}
