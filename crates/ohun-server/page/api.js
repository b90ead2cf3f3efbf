// Talks to the service. Offsets here count code points.

/**
 * @typedef {{start: number, end: number}} Span
 * @typedef {{output: string, confidence: number}} Spelling
 * @typedef {Span & Spelling & {input: string, alternatives: Spelling[]}} Word
 * @typedef {{text: string, words: Word[]}} Restoration
 * @typedef {Span & {label: string}} Entity
 * @typedef {{lang: string, name: string, tasks: string[], options: string[]}} Model
 */

/**
 * @param {string} path
 * @param {BodyInit} [body]
 */
async function request(path, body) {
  const response = await fetch(path, body ? { method: "POST", body } : {}).catch(() => {
    throw new Error("ohun cannot be reached. Is `ohun serve` still running?");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ error: response.statusText }));
  throw new Error(refusal.error);
}

/** @returns {Promise<Model[]>} */
export async function models() {
  return (await (await request("v1/models")).json()).models;
}

/**
 * @param {string[]} text
 * @param {Span[][]} pins
 * @param {object} settings
 * @returns {Promise<Restoration[]>}
 */
export async function restore(text, pins, settings) {
  return (await request("v1/restore", JSON.stringify({ ...settings, text, pins }))).json();
}

/**
 * @param {string[]} text
 * @param {string} lang
 * @returns {Promise<{entities: Entity[]}[]>}
 */
export async function tag(text, lang) {
  return (await request("v1/tag", JSON.stringify({ lang, text, task: "ner" }))).json();
}

/**
 * @param {File} file
 * @param {Record<string, string>} fields
 */
function form(file, fields) {
  const data = new FormData();
  data.append("file", file);
  for (const [name, value] of Object.entries(fields)) data.append(name, value);
  return data;
}

/**
 * The running text of a document, with a paragraph on each line.
 * @param {File} file
 * @param {Record<string, string>} layout
 * @returns {Promise<string>}
 */
export async function documentText(file, layout) {
  return (await (await request("v1/documents/text", form(file, layout))).json()).text;
}

/**
 * The document with the marks that `fields.marked` gives its text.
 * @param {File} file
 * @param {Record<string, string>} fields
 */
export async function markedDocument(file, fields) {
  return (await request("v1/documents/restore", form(file, fields))).blob();
}
