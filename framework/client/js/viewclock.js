// What prediction learns of the network. Package predict has the same arithmetic in Go, and a test holds the two together.

/** How many of the latest views set the clock. */
export const CLOCK_VIEWS = 21;
/** A difference, in ms, that no network explains. The match's clock has stopped for a while. */
const CLOCK_JUMP_MS = 1000;
/** The share by which a clock runs fast or slow to make up a difference. */
const SLEW_RATE = 0.05;
/** How many of the latest commands set the lead. */
const LEAD_COMMANDS = 32;
/** The furthest that anything is predicted beyond a view. */
export const HORIZON_MS = 1000;

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {number[]} values */
export const sorted = (values) => [...values].sort((a, b) => a - b);

/** @param {number} value Moved toward target by as much as may go unnoticed in so much time. @param {number} target @param {number} elapsed */
export const slew = (value, target, elapsed) => value + clamp(target - value, -SLEW_RATE * elapsed, SLEW_RATE * elapsed);

/** @param {string} what @param {number} ms */
export function checkTime(what, ms) {
  if (!Number.isFinite(ms)) throw new TypeError(`${what} must be a number of ms, not ${typeof ms === "number" ? ms : typeof ms}`);
}

/** Learns which match time is arriving at each moment of the caller's clock. */
export class ViewClock {
  /** Match time less the time of arrival, as a median, which a few late views do not move */
  offset = 0;
  /** By which nine in ten are at most later than that */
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

/** Learns how far the match time at which a command lands is ahead of the one that was arriving when it was sent. */
export class Lead {
  rtt = 0;
  /** @type {number[]} For each command, the least and the most that its lead can have been */
  #bounds = [];
  /** @type {number[]} The middle two, between which a lead misses the bounds by the least in all */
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
