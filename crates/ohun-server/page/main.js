// Starts the page.

import { edited } from "./draft.js";
import { listenToFiles, reread } from "./files.js";
import { listenToLexicon } from "./lexicon.js";
import { listenToWords } from "./review.js";
import { element, input, reporting, SWITCHES, start, state, update } from "./state.js";

function listenToText() {
  input.oninput = reporting(() =>
    update({ draft: edited(state.draft, input.value, input.selectionEnd ?? 0) }),
  );
  element("lang").onchange = reporting(async () => {
    await update({ lang: element("lang").value });
    await reread();
  });
  for (const name of SWITCHES) {
    element(name).onchange = reporting(() =>
      update({ switches: { ...state.switches, [name]: element(name).checked } }),
    );
  }
}

reporting(async () => {
  await start();
  listenToText();
  listenToWords();
  listenToFiles();
  listenToLexicon();
  await update({});
  await reread();
})();
