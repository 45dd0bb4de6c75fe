import { Deferred, Listeners, callSoon } from "./callbacks.js";
import { EndReason, Outcome } from "./constants.js";

/** @import { MatchEvents, Result } from "./match.js" */

/** How many bytes may wait for the match to be run, and what each delivery counts for beside its payload. */
const MAX_BACKLOG = 4 << 20, DELIVERY_OVERHEAD = 128;

/** The queue of a match's deliveries to its listeners. Nothing is delivered until the match is run. */
export class Inbox {
  /** @type {Listeners<MatchEvents>} */
  listeners = new Listeners({ view: [], event: [], answer: [], roster: [], standIns: [], resumed: [] });
  /** @type {Result | null} Once everything before it has been delivered */
  result = null;

  /** @type {(() => void)[]} */
  #pending = [];
  #bytes = 0;
  #running = false;
  /** @type {Deferred<Result>} */
  #outcome = new Deferred();

  /** Whether too much is waiting for run. */
  get full() {
    return !this.#running && this.#bytes > MAX_BACKLOG;
  }

  run() {
    this.#running = true;
    callSoon(() => this.#flush());
    this.#outcome.promise.catch(() => {}); // the caller may be awaiting something else just then
    return this.#outcome.promise;
  }

  /**
   * @template {keyof MatchEvents} Name
   * @param {Name} name
   * @param {MatchEvents[Name]} value
   */
  push(name, value, payloadBytes = 0) {
    this.#bytes += payloadBytes + DELIVERY_OVERHEAD;
    this.#add(() => this.listeners.emit(name, value));
  }

  /** @param {Omit<Result, "winner" | "error"> | Error} end Comes after what is waiting. */
  finish(end) {
    this.#add(() => this.#settle(end));
  }

  /** Ends at once, as for a player who has left. */
  close() {
    if (!this.result) this.#settle(null);
    this.#pending = [];
  }

  /** @param {() => void} delivery */
  #add(delivery) {
    if (this.#pending.push(delivery) === 1 && this.#running) callSoon(() => this.#flush());
  }

  #flush() {
    for (const delivery of this.#pending.splice(0)) if (!this.result) delivery();
  }

  /** @param {Omit<Result, "winner" | "error"> | Error | null} end */
  #settle(end) {
    const result = !end || end instanceof Error ? { reason: EndReason.Exited, standings: [], data: new Uint8Array(), dismissal: null } : end;
    const winners = result.standings.filter(({ outcome }) => outcome === Outcome.Win);
    this.result = { ...result, winner: winners.length === 1 ? winners[0].player : 0, error: end instanceof Error ? end : null };
    if (end instanceof Error) this.#outcome.reject(end);
    else this.#outcome.resolve(this.result);
  }
}
