import { CLOCK_VIEWS, ViewClock, checkTime, clamp, slew, sorted } from "./viewclock.js";

/**
 * A time between two views.
 * @template View
 * @typedef {object} Moment
 * @property {View} from
 * @property {View} to
 * @property {number} blend The fraction of the way between the two views, from 0 to 1
 * @property {number} timeMs Match time
 */

/** How many views a timeline keeps. */
const KEPT_VIEWS = 128;
/** The clock error above which it jumps instead of slewing. */
const JUMP_MS = 250;

/**
 * Shows one match's views a little in the past, where there is one on each side to blend. It stays as far behind
 * as the time between views and the network's jitter need. Each now is in ms, on any one clock that never goes back.
 * @template View In any form
 */
export class Timeline {
  #clock = new ViewClock();
  /** @type {{time: number, view: View}[]} */
  #views = [];
  /** @type {number[]} */
  #gaps = [];
  #now = 0;
  /** The match time that is shown, minus now */
  #clockOffset = 0;

  /**
   * Takes a view that has just arrived.
   * @param {number} now
   * @param {number} timeMs Its match time
   * @param {View} view
   */
  add(now, timeMs, view) {
    checkTime("timeMs", timeMs);
    this.#advance(now);
    this.#clock.add(now, timeMs);
    const older = this.#views.filter(({ time }) => time < timeMs);
    if (older.length > 0) this.#gaps = [...this.#gaps, timeMs - older[older.length - 1].time].slice(-CLOCK_VIEWS);
    this.#views = [...older, { time: timeMs, view }].slice(-KEPT_VIEWS);
    if (this.#views.length <= 2 || Math.abs(this.#target() - this.#clockOffset) > JUMP_MS) this.#clockOffset = this.#target();
  }

  /**
   * Returns the moment to draw, or null before the first view. When views stop coming, that is the last of them.
   * @param {number} now
   * @returns {Moment<View> | null}
   */
  at(now) {
    this.#advance(now);
    const views = this.#views;
    if (views.length === 0) return null;
    const timeMs = clamp(now + this.#clockOffset, views[0].time, views[views.length - 1].time);
    const i = views.findIndex(({ time }) => time >= timeMs), from = views[Math.max(i - 1, 0)], to = views[i];
    return { from: from.view, to: to.view, blend: i > 0 ? (timeMs - from.time) / (to.time - from.time) : 0, timeMs };
  }

  #target() {
    return this.#clock.offset - 1.1 * (sorted(this.#gaps)[this.#gaps.length >> 1] ?? 0) - 2 * this.#clock.jitter;
  }

  /** @param {number} now */
  #advance(now) {
    checkTime("now", now);
    this.#clockOffset = slew(this.#clockOffset, this.#target(), Math.max(now - this.#now, 0));
    this.#now = now;
  }
}
