// What the page needs to come back to the same screen. It is in sessionStorage, which
// outlives a reload and is each tab's own.

/** @import { Summary } from "./result.js" */

/**
 * @typedef {object} Saved
 * @property {string} [name]
 * @property {string} [role]
 * @property {string} [token] Of the seat, or of the place in the queue
 * @property {boolean} [queued] The player has asked for a match, which has not begun.
 * @property {Summary} [summary] Of the match whose result is on the screen
 * @property {string[]} [leaving] Tokens that were given up, until the server has confirmed that
 */

const KEY = "arena";

/** @type {Saved | null} What the browser would not store. It lasts as long as the page. */
let unstored = null;

/** @returns {Saved} */
export function loadSaved() {
  try {
    return unstored ?? JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
  } catch {
    return {};
  }
}

/** @param {Saved} changes */
export function updateSaved(changes) {
  const saved = { ...loadSaved(), ...changes };
  try {
    sessionStorage.setItem(KEY, JSON.stringify(saved));
    unstored = null;
  } catch {
    unstored = saved;
  }
}
