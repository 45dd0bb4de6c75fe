// What the page remembers. A browser may deny it storage, and it then only forgets sooner.

/** @import { Request } from "/minigame/client/index.js" */
/** @import { History } from "./history.js" */
/** @import { Ending } from "./scores.js" */

/**
 * Where the player is, for a reload to go back there.
 * @typedef {object} Place
 * @property {string} [token] Of a wait or a seat.
 * @property {Request} [fallback] What to ask for if a wait was not kept.
 * @property {string} [queue]
 * @property {History} [history]
 * @property {Ending} [ending]
 *
 * @typedef {{name?: string, secret?: string}} Profile
 */

/**
 * @template {object} T
 * @param {"localStorage" | "sessionStorage"} area
 * @param {T} value Until something is stored.
 */
function stored(area, value) {
  const key = "doudizhu";
  return {
    /** @returns {T} */
    get() {
      try {
        return JSON.parse(window[area].getItem(key) ?? "null") ?? value;
      } catch {
        return value;
      }
    },
    /** @param {T} next */
    set(next) {
      value = next;
      try {
        window[area].setItem(key, JSON.stringify(next));
      } catch {
        // The value lasts as long as the page, then.
      }
    },
  };
}

/** Each tab has its own, and so is a player of its own. */
export const place = stored("sessionStorage", /** @type {Place} */ ({}));
export const profile = stored("localStorage", /** @type {Profile} */ ({}));
