import { checkFields, checkType } from "./check.js";
import { HORIZON_MS, Lead, ViewClock, checkTime, clamp, slew } from "./viewclock.js";

/** @import { View } from "./match.js" */
/** @typedef {{x: number, y: number, z: number}} Point A place, in the game's own unit of length. */

/**
 * The part of a game that a client runs ahead of the host. The functions must not change the state that they are given.
 * @template State, Command
 * @typedef {object} Rules
 * @property {number} tickRate The game's ticks a second
 * @property {(payload: Uint8Array, expected: State | null) => State} view The state that a view shows. Expected is the state that was
 *   predicted for it, or null for the first. Copy from it what the view rounds or leaves out.
 * @property {(state: State, command: Command) => State} command The state after one of the player's commands
 * @property {(state: State) => State} tick The state a tick later
 * @property {(state: State) => Partial<Point>} position Where the player is. An axis that is left out is 0.
 * @property {number} [leap] The snap distance: a larger correction is shown at once, as for a respawn
 */

/**
 * @template Command
 * @typedef {{command: Command, seq: number, sent: number, appliesAt: number}} Pending sent is on the caller's clock.
 *   appliesAt is the estimated match time at which the host applies it.
 */

/** About how long it takes for two thirds of a correction to fade. */
const FADE_MS = 100;
/** How many commands are kept while no view comes. It is above what a host takes in the horizon. */
const MAX_PENDING = 512;
const ORIGIN = { x: 0, y: 0, z: 0 };
const REQUIRED = { tickRate: "Number", view: "Function", command: "Function", tick: "Function", position: "Function" };

/** @param {Point} p @param {Point} q @param {number} times */
const plus = (p, q, times) => ({ x: p.x + q.x * times, y: p.y + q.y * times, z: p.z + q.z * times });
/** @param {Point} p @param {Point} q @param {number} share */
const toward = (p, q, share) => plus(p, plus(q, p, -1), share);
/** @param {Point} p @param {Point} q */
const distance = (p, q) => Math.hypot(p.x - q.x, p.y - q.y, p.z - q.z);

/**
 * Runs one player's commands ahead of the views, for one match. Each now is in ms, on any one clock that never goes back.
 * docs/prediction.md is the guide.
 * @template State, Command
 */
export class Predictor {
  #rules;
  #clock = new ViewClock();
  #lead = new Lead();
  /** @type {{state: State, tick: number, time: number, prevPosition: Point} | null} The latest view, and the position a tick before it */
  #base = null;
  /** @type {Pending<Command>[]} The commands that it does not include */
  #pending = [];
  #now = 0;
  /** The predicted match time minus now */
  #clockOffset = 0;
  /** Added to the drawn position, and fades to zero */
  #correctionLeft = ORIGIN;

  /** @param {Rules<State, Command>} rules */
  constructor(rules) {
    this.#rules = checkFields("rules", rules, { ...REQUIRED, leap: "Number" });
    for (const [name, wanted] of Object.entries(REQUIRED)) checkType(`rules.${name}`, Reflect.get(rules, name), wanted);
    if (!(rules.tickRate > 0)) throw new RangeError(`rules.tickRate is ${rules.tickRate}, and must be above 0`);
  }

  /** @param {number} rttMs The round trip, as in conn.status. Without it, the first few commands are mispredicted. */
  setRTT(rttMs) {
    checkTime("rttMs", rttMs);
    this.#lead.rtt = rttMs;
  }

  /**
   * Takes a command that has just been sent, in any form that rules.command takes.
   * @param {number} now
   * @param {number} seq Its number
   * @param {Command} command
   */
  sent(now, seq, command) {
    checkType("seq", seq, "Number");
    this.#advance(now);
    if (!this.#base) return;
    const before = this.#predict(this.#base).position;
    this.#pending.push({ command, seq, sent: now, appliesAt: now + this.#clockOffset });
    if (this.#pending.length > MAX_PENDING) this.#pending.shift();
    this.#fade(before, this.#predict(this.#base).position);
  }

  /**
   * Takes a view that has just arrived, and returns by how far it corrects the player's position.
   * @param {number} now
   * @param {View} view
   */
  view(now, { payload, tick, timeMs, seq }) {
    checkTime("view.timeMs", timeMs);
    this.#advance(now);
    const last = this.#base, included = this.#pending.filter((c) => c.seq <= seq);
    const expected = last && this.#expect(last, tick, included);
    const state = this.#rules.view(payload, expected && expected.state), shown = this.#position(state);
    const before = last && this.#predict(last).position;

    this.#clock.add(now, timeMs);
    if (last && included.length > 0) { // only the latest, or one stall would outweigh all else
      const sent = included[included.length - 1].sent + this.#clock.offset;
      this.#lead.add(last.time - sent, timeMs - sent);
    }
    // A command that is long overdue has been lost with a connection.
    this.#pending = this.#pending.filter((c) => c.seq > seq && now - c.sent <= HORIZON_MS + this.#lead.estimate());
    this.#base = { state, tick, time: timeMs, prevPosition: expected && !this.#isLeap(expected.prevPosition, shown) ? expected.prevPosition : shown };
    const target = this.#target();
    if (!last || Math.abs(target - this.#clockOffset) > this.#tickTime(1) / 2) {
      for (const c of this.#pending) c.appliesAt += target - this.#clockOffset;
      this.#clockOffset = target;
    }
    return before ? this.#fade(before, this.#predict(this.#base).position) : 0;
  }

  /**
   * Returns the present state, and where to draw the player, or null before the first view.
   * @param {number} now
   * @returns {{state: State, position: Point} | null}
   */
  at(now) {
    this.#advance(now);
    if (!this.#base) return null;
    const { state, position } = this.#predict(this.#base);
    return { state, position: plus(position, this.#correctionLeft, 1) };
  }

  /** @param {number} tick */
  #tickTime(tick) {
    return (tick * 1000) / this.#rules.tickRate;
  }

  #target() {
    return this.#clock.offset + this.#lead.estimate();
  }

  /** @param {State} state */
  #position(state) {
    const point = this.#rules.position(state);
    if (point?.x === undefined && point?.y === undefined && point?.z === undefined) throw new TypeError("rules.position must return an object with x, y or z");
    return { x: point.x ?? 0, y: point.y ?? 0, z: point.z ?? 0 };
  }

  /** @param {State} state */
  #tick(state) {
    const before = this.#position(state), next = this.#rules.tick(state);
    if (distance(before, this.#position(state)) > 0) throw new Error("rules.tick must return a new state, and has changed the one that it was given");
    return next;
  }

  /** @param {Point} from @param {Point} to */
  #isLeap(from, to) {
    return distance(from, to) > (this.#rules.leap || Infinity);
  }

  /** @param {number} now */
  #advance(now) {
    checkTime("now", now);
    const elapsed = Math.max(now - this.#now, 0);
    this.#now = now;
    this.#clockOffset = slew(this.#clockOffset, this.#target(), elapsed);
    this.#correctionLeft = plus(ORIGIN, this.#correctionLeft, Math.max(2 * FADE_MS - elapsed, 0) / (2 * FADE_MS + elapsed));
  }

  /**
   * Fades from the position before a change to the one after, and returns the distance.
   * @param {Point} before @param {Point} after
   */
  #fade(before, after) {
    this.#correctionLeft = this.#isLeap(before, after) ? ORIGIN : plus(plus(this.#correctionLeft, before, 1), after, -1);
    return distance(before, after);
  }

  /**
   * Applies the commands that are due before a time, and takes them off the list.
   * @param {State} state @param {Pending<Command>[]} commands @param {number} before
   */
  #apply(state, commands, before) {
    while (commands.length > 0 && commands[0].appliesAt < before) state = this.#rules.command(state, commands.splice(0, 1)[0].command);
    return state;
  }

  /**
   * Returns the state that a view of a tick should show, and the position a tick before.
   * @param {{state: State, tick: number, prevPosition: Point}} base @param {number} viewTick @param {Pending<Command>[]} included
   */
  #expect({ state, tick, prevPosition }, viewTick, included) {
    const commands = [...included];
    for (let k = tick + 1; k <= viewTick && this.#tickTime(k - tick) <= HORIZON_MS; k++) {
      state = this.#apply(state, commands, k === viewTick ? Infinity : this.#tickTime(k)); // the view includes them all, whatever the estimate was
      prevPosition = this.#position(state);
      state = this.#tick(state);
    }
    return { state: this.#apply(state, commands, Infinity), prevPosition };
  }

  /**
   * Runs the latest view up to the present. A command counts for the whole of the tick in which it is applied, so a turn makes
   * the position jump a little. Drawing half a tick behind makes that as small as it can be.
   * @param {{state: State, tick: number, time: number, prevPosition: Point}} base
   */
  #predict({ state, tick, time, prevPosition }) {
    const present = clamp(this.#now + this.#clockOffset, time, time + HORIZON_MS), commands = [...this.#pending];
    let k = tick + 1;
    for (; this.#tickTime(k) <= present && this.#tickTime(k - tick - 1) <= HORIZON_MS; k++) {
      state = this.#apply(state, commands, this.#tickTime(k));
      prevPosition = this.#position(state);
      state = this.#tick(state);
    }
    const waiting = commands.length;
    state = this.#apply(state, commands, this.#tickTime(k));
    const here = this.#position(state), share = Math.min((present - this.#tickTime(k - 1)) / this.#tickTime(1), 1) - 0.5;
    if (share < 0 && commands.length === waiting) return { state, position: toward(here, prevPosition, -share) };
    return { state, position: toward(here, this.#position(this.#tick(state)), share) };
  }
}
