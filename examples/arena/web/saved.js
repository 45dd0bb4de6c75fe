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
 * @property {string[]} [leaving] Tokens that were given up, until the server is known to have heard
 */

const KEY = "arena";

/** @returns {Saved} */
export const loadSaved = () => JSON.parse(sessionStorage.getItem(KEY) ?? "{}");

/** @param {Saved} changes */
export function updateSaved(changes) {
  sessionStorage.setItem(KEY, JSON.stringify({ ...loadSaved(), ...changes }));
}
