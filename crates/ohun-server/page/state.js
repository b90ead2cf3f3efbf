// Holds the page's state, and keeps what is shown in step with it.

import * as api from "./api.js";
import { lines } from "./draft.js";
import { Results } from "./results.js";
import { load, save } from "./storage.js";
import { draw, placeOf, wordsIn } from "./view.js";

export const SWITCHES = ["dots_only", "no_case_endings", "pausal", "entities"];
const RIGHT_TO_LEFT = /^\P{L}*\p{Script=Arabic}/u;

/** @param {string} id */
export const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
export const [input, output] = [element("input"), element("output")];

export const state = {
  /** @type {import("./draft.js").Draft} */
  draft: { text: "", pins: [] },
  /**
   * The open document, and what was typed before it was opened.
   * @type {{file: File, only: string, typed: import("./draft.js").Draft} | null}
   */
  opened: null,
  lang: "",
  /** @type {Record<string, boolean>} */
  switches: {},
  /** @type {Record<string, string>} By language. */
  lexicons: {},
};
/** @type {api.Model[]} */
let models = [];
export let results = new Results({ restore: { lang: "" }, entities: false });
/** @type {Promise<void>} The last run of `catchUp`. */
let caughtUp = Promise.resolve();

/**
 * An event handler whose failure is shown.
 * @template {unknown[]} T
 * @param {(...values: T) => unknown} action
 */
export function reporting(action) {
  return async (/** @type {T} */ ...values) => {
    element("error").textContent = "";
    try {
      await action(...values);
    } catch (error) {
      element("error").textContent = error instanceof Error ? error.message : String(error);
    }
  };
}

/**
 * Changes the state, and waits until the page shows it.
 * @param {Partial<typeof state>} change
 */
export function update(change) {
  save(Object.assign(state, change));
  const model = models.find(({ lang }) => lang === state.lang);
  const offered = [
    ...(model?.options ?? []),
    ...(model?.tasks.includes("ner") ? ["entities"] : []),
  ];
  const on = SWITCHES.filter((name) => offered.includes(name) && state.switches[name]);
  const options = Object.fromEntries(
    on.filter((name) => name !== "entities").map((name) => [name, true]),
  );
  const restore = { lang: state.lang, lexicon: lexicon(), ...options };
  const settings = { restore, entities: on.includes("entities") };
  if (JSON.stringify(settings) !== JSON.stringify(results.settings))
    results = new Results(settings);
  showControls(offered);
  caughtUp = caughtUp.catch(() => {}).then(catchUp);
  return caughtUp;
}

export function lexicon() {
  return state.lexicons[state.lang] ?? "";
}

/** @param {string} text */
export function setLexicon(text) {
  return update({ lexicons: { ...state.lexicons, [state.lang]: text } });
}

/** @param {string[]} offered The switches that suit the language. */
function showControls(offered) {
  const { draft, opened, lang, switches } = state;
  for (const name of SWITCHES) {
    Object.assign(element(name), { hidden: !offered.includes(name), checked: switches[name] });
  }
  const isRightToLeft = lang === "ara" || RIGHT_TO_LEFT.test(draft.text.slice(0, 200));
  for (const text of [input, output, element("lexicon")]) {
    Object.assign(text, { lang, dir: isRightToLeft ? "rtl" : "ltr" });
  }
  if (input.value !== draft.text) input.value = draft.text;
  input.readOnly = opened !== null;
  element("lang").value = lang;
  element("source").textContent = opened?.file.name ?? "Your text";
  element("close").hidden = !opened;
  Object.assign(element("only"), { hidden: !choiceIn(opened?.file), value: opened?.only ?? "" });
}

/** Fetches and draws until every line is done. One request is in flight at a time. */
async function catchUp() {
  try {
    while (lines(state.draft).some((line) => !results.of(line))) {
      output.ariaBusy = "true";
      await results.fetchSome(lines(state.draft));
      redraw();
    }
  } finally {
    redraw();
    output.ariaBusy = "false";
  }
}

/** The word that has the focus keeps it, though its paragraph may be made anew. */
function redraw() {
  const focused = document.activeElement;
  const place =
    focused instanceof HTMLElement && focused.matches(".word") && placeOf(output, focused);
  draw(output, lines(state.draft), (line) => results.of(line));
  if (place && !focused.isConnected)
    wordsIn(output.children[place.line] ?? output)[place.word]?.focus();
  const count = output.querySelectorAll(".doubtful").length;
  element("status").textContent =
    state.draft.text && `${count} doubtful word${count === 1 ? "" : "s"}`;
}

export async function markedText() {
  await update({});
  return lines(state.draft)
    .map((line) => results.of(line)?.text)
    .join("\n");
}

/** Takes up the state that was saved, with the languages that the service has now. */
export async function start() {
  models = (await api.models()).filter((model) => model.tasks.includes("restore"));
  element("lang").append(...models.map(({ name, lang }) => new Option(name, lang)));
  // A browser that stores nothing still gets a working page.
  Object.assign(state, await load().catch(() => ({})));
  if (!models.some(({ lang }) => lang === state.lang)) state.lang = models[0].lang;
  if (!state.draft.text) state.draft = { text: input.value, pins: [] };
}

/**
 * What a part of this file is chosen by, if it has parts.
 * @param {File | undefined} file
 */
export function choiceIn(file) {
  if (/\.(csv|tsv|tab|xlsx|xlsm|xltx)$/i.test(file?.name ?? "")) return "column";
  return /\.(json|jsonl|ndjson)$/i.test(file?.name ?? "") ? "field" : undefined;
}
