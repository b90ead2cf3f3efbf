// Holds the page's state, and ties its controls to it.

import * as api from "./api.js";
import { edited, lines, respelt } from "./draft.js";
import { withEntry } from "./lexicon.js";
import { offer } from "./menu.js";
import { Results } from "./results.js";
import { load, save } from "./storage.js";
import { draw, placeOf, wordsIn } from "./view.js";

const SWITCHES = ["dots_only", "no_case_endings", "pausal", "entities"];
const RIGHT_TO_LEFT = /^\P{L}*\p{Script=Arabic}/u;

/** @param {string} id */
const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const [input, output] = [element("input"), element("output")];

const state = {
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
let results = new Results({ restore: { lang: "" }, entities: false });
/** @type {Promise<void>} The last run of `catchUp`. */
let caughtUp = Promise.resolve();

/**
 * An event handler whose failure is shown.
 * @template {unknown[]} T
 * @param {(...values: T) => unknown} action
 */
function reporting(action) {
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
function update(change) {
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

function lexicon() {
  return state.lexicons[state.lang] ?? "";
}

/** @param {string} text */
function setLexicon(text) {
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

async function markedText() {
  await update({});
  return lines(state.draft)
    .map((line) => results.of(line)?.text)
    .join("\n");
}

/** @param {HTMLElement} target */
function offerSpellings(target) {
  const { draft } = state;
  const place = placeOf(output, target);
  const line = lines(draft)[place.line];
  const word = line && results.of(line)?.words[place.word];
  if (!word || output.ariaBusy === "true") return;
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
  const keep = () => setLexicon(withEntry(lexicon(), word.output, [pin.typed, ...spellings]));
  items.push({ label: `Save ${word.output} to the house lexicon`, choose: reporting(keep) });
  if (pinned) items.push({ label: "Undo this choice", choose: spell(pin.typed, false) });
  offer(element("menu"), target, items);
}

/**
 * What a part of this file is chosen by, if it has parts.
 * @param {File | undefined} file
 */
function choiceIn(file) {
  if (/\.(csv|tsv|tab)$/i.test(file?.name ?? "")) return "column";
  return /\.(jsonl|ndjson)$/i.test(file?.name ?? "") ? "field" : undefined;
}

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
function download(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {string} button
 * @param {string} picker
 * @param {(file: File) => Promise<void>} take
 */
function onPick(button, picker, take) {
  element(button).onclick = () => element(picker).click();
  element(picker).onchange = reporting(async () => {
    const [file] = element(picker).files ?? [];
    element(picker).value = "";
    if (file) await take(file);
  });
}

function listen() {
  input.oninput = reporting(() =>
    update({ draft: edited(state.draft, input.value, input.selectionEnd ?? 0) }),
  );
  element("lang").onchange = reporting(() => update({ lang: element("lang").value }));
  for (const name of SWITCHES) {
    element(name).onchange = reporting(() =>
      update({ switches: { ...state.switches, [name]: element(name).checked } }),
    );
  }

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

  element("edit-lexicon").onclick = () => {
    element("lexicon").value = lexicon();
    document.querySelector("dialog")?.showModal();
  };
  element("lexicon").oninput = reporting(() => setLexicon(element("lexicon").value));
  element("download-lexicon").onclick = () =>
    download(new Blob([lexicon()]), `lexicon-${state.lang}.txt`);
  onPick("load-lexicon", "lexicon-file", async (file) => {
    // Unlike `file.text`, this heeds a byte order mark.
    const reader = new FileReader();
    reader.onload = reporting(() => {
      element("lexicon").value = `${lexicon().trimEnd()}\n${reader.result}`.trimStart();
      return setLexicon(element("lexicon").value);
    });
    reader.readAsText(file);
  });
}

reporting(async () => {
  models = (await api.models()).filter((model) => model.tasks.includes("restore"));
  element("lang").append(...models.map(({ name, lang }) => new Option(name, lang)));
  // A browser that stores nothing still gets a working page.
  Object.assign(state, await load().catch(() => ({})));
  listen();
  const isServed = models.some(({ lang }) => lang === state.lang);
  const draft = input.value && !state.draft.text ? { text: input.value, pins: [] } : state.draft;
  await update({ lang: isServed ? state.lang : models[0].lang, draft });
})();
