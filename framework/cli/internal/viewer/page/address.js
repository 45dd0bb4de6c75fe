// Keeps the page's place in its address, so that a reload or a link returns to it.

const INTERVAL_MS = 110; // browsers limit how often the address may change

let writtenAt = -Infinity, timer = 0;

/**
 * Writes at once if it may, and else as soon as it may.
 *
 * @param {Record<string, string | number>} fields Empty ones are left out.
 */
export function writeAddress(fields) {
  clearTimeout(timer);
  const given = Object.entries(fields).filter(([, value]) => value !== "");
  const hash = String(new URLSearchParams(given.map(([key, value]) => [key, String(value)])));
  const wait = writtenAt + INTERVAL_MS - performance.now();
  if (hash === location.hash.slice(1)) return;
  if (wait > 0) {
    timer = window.setTimeout(writeAddress, wait, fields);
    return;
  }
  writtenAt = performance.now();
  history.replaceState(null, "", `#${hash}`);
}

/**
 * Reads an address, which a write that is still to come must not undo.
 *
 * @param {string} url As it was given: the page may have written its own since.
 */
export function readAddress(url) {
  clearTimeout(timer);
  return new URLSearchParams(new URL(url).hash.slice(1));
}
