// Keeps the page's state in the browser. IndexedDB has room for a document, as localStorage has not.

const STORE = "state";

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function settled(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @type {IDBDatabase | undefined} */
let database;

/** What was saved last, if anything was. */
export async function load() {
  const opening = indexedDB.open("ohun");
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  database = await settled(opening);
  return settled(database.transaction(STORE).objectStore(STORE).get(STORE));
}

/** @param {object} state */
export function save(state) {
  const transaction = database?.transaction(STORE, "readwrite");
  transaction?.objectStore(STORE).put(state, STORE);
  // Left to itself, it would wait for a turn that a reload never gives it.
  transaction?.commit();
}
