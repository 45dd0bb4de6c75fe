// Views arrive twenty times a second, and unevenly. The page shows the match a
// little in the past, where there is a view on each side to glide between.

import { TICK } from "./view.js";

const DELAY = 1.5 * TICK; // behind the newest view, on average
const EASING = 2; // how quickly the clock makes up a difference, for each second
const LEAP = 0.5; // a difference in seconds that is jumped instead
const KEPT = 2 * (LEAP / TICK); // views; a hidden tab draws none

export class Playout {
  #views = [];
  #clock = -Infinity; // the match time that is shown

  /** Takes the bytes of a view, and its match time in seconds. */
  add(time, view) {
    this.#views = [...this.#views.slice(-KEPT).filter((older) => older.time < time), { time, view }];
  }

  /** Lets seconds pass, and returns the {view, next, blend} to draw, or null before the first view. */
  advance(seconds) {
    const newest = this.#views.at(-1);
    if (!newest) return null;
    const clock = this.#clock + seconds, behind = newest.time - DELAY - clock;
    const eased = Math.abs(behind) > LEAP ? newest.time - DELAY : clock + behind * Math.min(EASING * seconds, 1);
    this.#clock = Math.min(eased, newest.time);

    const i = Math.max(this.#views.findLastIndex(({ time }) => time <= this.#clock), 0);
    const from = this.#views[i], to = this.#views[i + 1] ?? from;
    const blend = to === from ? 0 : Math.max(this.#clock - from.time, 0) / (to.time - from.time);
    return { view: from.view, next: to.view, blend };
  }
}
