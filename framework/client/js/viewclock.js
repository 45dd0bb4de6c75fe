// Prediction's estimates of the network's delay. Package predict has the same arithmetic in Go, and a test compares the two.

/** How many of the latest views set the clock. */
export const CLOCK_VIEWS = 21;
/** A change of offset, in ms, too large for network delay: the match's clock was paused. */
const CLOCK_JUMP_MS = 1000;
/** The fraction by which a clock runs fast or slow to make up a difference. */
const SLEW_RATE = 0.05;
/** How many of the latest commands set the lead. */
const LEAD_COMMANDS = 32;
/** The furthest that anything is predicted beyond a view. */
export const HORIZON_MS = 1000;

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {number[]} values */
export const sorted = (values) => [...values].sort((a, b) => a - b);

/**
 * Moves value toward target by a small fraction of the elapsed time, too slowly to notice.
 * @param {number} value @param {number} target @param {number} elapsed
 */
export const slew = (value, target, elapsed) => value + clamp(target - value, -SLEW_RATE * elapsed, SLEW_RATE * elapsed);

/** @param {string} what @param {number} ms */
export function checkTime(what, ms) {
  if (!Number.isFinite(ms)) throw new TypeError(`${what} must be a number of ms, not ${typeof ms === "number" ? ms : typeof ms}`);
}

/** Estimates the offset from the caller's clock to the match time of arriving views. */
export class ViewClock {
  /** Match time minus the time of arrival, as a median, which a few late views do not move */
  offset = 0;
  /** Nine views in ten arrive at most this much later than the median */
  jitter = 0;
  /** @type {number[]} */
  #offsets = [];

  /** @param {number} now @param {number} matchTime */
  add(now, matchTime) {
    const offset = matchTime - now;
    this.#offsets = Math.abs(offset - this.offset) > CLOCK_JUMP_MS ? [offset] : [...this.#offsets, offset].slice(-CLOCK_VIEWS);
    const all = sorted(this.#offsets);
    this.offset = all[all.length >> 1];
    this.jitter = this.offset - all[Math.floor(all.length / 10)];
  }
}

/** Estimates the match time at which a command is applied, minus that of the views arriving when it was sent. */
export class Lead {
  rtt = 0;
  /** @type {number[]} For each command, the least and the most that its lead can have been */
  #bounds = [];
  /** @type {number[]} The middle two. A lead between them has the smallest total distance from the bounds */
  #best = [];

  /** @param {number} least @param {number} most */
  add(least, most) {
    this.#bounds = [...this.#bounds, least, most].slice(-2 * LEAD_COMMANDS);
    this.#best = sorted(this.#bounds).splice(this.#bounds.length / 2 - 1, 2);
  }

  estimate() {
    const [low, high] = this.#best, fits = this.#best.length === 0 || (this.rtt !== 0 && this.rtt >= low && this.rtt < high);
    return clamp(fits ? this.rtt : (low + high) / 2, 0, HORIZON_MS);
  }
}
