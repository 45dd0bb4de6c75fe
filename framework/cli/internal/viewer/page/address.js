// Keeps the page's place in its address, so that a reload or a link returns to it.

// Safari allows as few as 100 changes of the address in 30 seconds. Only a long run of them is
// slowed down, so that a reload right after a few keys does not return to an earlier place or seat.
const INTERVAL_MS = 350, BURST = 10;

let pacedUntil = 0; // when the writes so far would end, had each taken an interval
let timer = 0;

/**
 * Writes the address at once, or as soon as the rate limit allows.
 *
 * @param {Record<string, string | number>} fields Empty ones are left out.
 */
export function writeAddress(fields) {
  clearTimeout(timer);
  const given = Object.entries(fields).filter(([, value]) => value !== "");
  const hash = String(new URLSearchParams(given.map(([key, value]) => [key, String(value)])));
  const wait = pacedUntil - BURST * INTERVAL_MS - performance.now();
  if (hash === location.hash.slice(1)) return;
  if (wait > 0) {
    timer = window.setTimeout(writeAddress, wait, fields);
    return;
  }
  pacedUntil = Math.max(pacedUntil, performance.now()) + INTERVAL_MS;
  history.replaceState(null, "", `#${hash}`);
}

/**
 * Reads an address, and cancels any delayed write, which would overwrite it.
 *
 * @param {string} url As it was given: the page may have written its own since.
 */
export function readAddress(url) {
  clearTimeout(timer);
  return new URLSearchParams(new URL(url).hash.slice(1));
}
