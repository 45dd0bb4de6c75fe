// What the page remembers. A browser may deny it storage, and the values then last only until a reload.

/** @import { Request } from "/minigame/client/index.js" */
/** @import { History } from "./history.js" */
/** @import { Ending } from "./scores.js" */

/**
 * Where the player is, for a reload to go back there.
 * @typedef {object} ResumePoint
 * @property {string} [token] Of a wait or a seat.
 * @property {Request} [fallback] What to ask for if there is no token yet, or a wait was not kept.
 * @property {string} [queue]
 * @property {string[]} [awaited] The people of the last match, in a room that is to play again.
 * @property {History} [history] Only a seat has one.
 * @property {Ending} [ending]
 *
 * @typedef {object} Tab
 * @property {string} [name]
 * @property {string[]} [leaving] Tokens that were given up, until the server has confirmed that.
 *
 * @typedef {{name?: string, secret?: string}} Profile Its name is the latest given in any tab, for new tabs.
 */

/**
 * @template {object} T
 * @param {"localStorage" | "sessionStorage"} area
 * @param {string} key
 * @param {T} value Until something is stored.
 */
function stored(area, key, value) {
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

/** sessionStorage is separate for each tab, so each tab is a separate player. */
export const resume = stored("sessionStorage", "doudizhu", /** @type {ResumePoint} */ ({}));
export const tab = stored("sessionStorage", "doudizhu-tab", /** @type {Tab} */ ({}));
export const profile = stored("localStorage", "doudizhu", /** @type {Profile} */ ({}));
