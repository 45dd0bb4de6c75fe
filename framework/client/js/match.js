import { Deferred } from "./callbacks.js";
import { checkFields, checkType } from "./check.js";

/** @import { Refusal } from "./errors.js" */
/** @import { Dismissed, Entered, Player, StandIns, Standing } from "./messages.js" */
/** @import { Seat } from "./seat.js" */

/**
 * A game's own command or event, as wiregen's packCommand gives it and its unpackEvent takes it.
 * @typedef {object} Message
 * @property {number} opcode
 * @property {Uint8Array} payload
 */

/**
 * What the player may know of the match. It includes every event before it, and none after.
 * @typedef {object} View
 * @property {Uint8Array} payload
 * @property {number} tick
 * @property {number} timeMs Match time
 * @property {number} seq The last of the player's commands that it includes, accepted or not
 */

/**
 * What became of a command. Every call gets one, and a send only if it is refused.
 * @typedef {object} Answer
 * @property {number} seq
 * @property {Refusal | null} refusal
 */

/**
 * How a match ended.
 * @typedef {object} Result
 * @property {number} reason One of EndReason
 * @property {Standing[]} standings One for each seat, with one of Outcome; none after EndReason.Exited
 * @property {number} winner The sole player who won, or 0 when none or several did
 * @property {Uint8Array} data The game's own bytes
 * @property {Dismissed | null} dismissal Why the seat was ended for the player, with one of SeatEnd
 * @property {Error | null} error What run has failed with
 */

/** @typedef {{view: View, event: Message, answer: Answer, roster: Player[], standIns: StandIns, resumed: undefined}} MatchEvents */

/** One match as a player has it. Add listeners, and then call run. */
export class Match {
  #seat;
  #wake;
  #leave;

  /**
   * @param {Seat} seat
   * @param {() => void} wake
   * @param {() => void} leave
   */
  constructor(seat, wake, leave) {
    this.#seat = seat;
    this.#wake = wake;
    this.#leave = leave;
  }

  /** @returns {Readonly<Entered>} The room, the players, and this player's id and token. */
  get info() {
    return /** @type {Entered} */ (this.#seat.info);
  }

  /** @returns {Result | null} Null until the match is over for this player. */
  get result() {
    return this.#seat.inbox.result;
  }

  /** The number of the seat's latest command. A view with a lower seq does not include it yet. */
  get lastSeq() {
    return this.#seat.lastSeq;
  }

  /**
   * Adds a listener, and returns a function that removes it.
   * @template {keyof MatchEvents} Name
   * @param {Name} name
   * @param {(value: MatchEvents[Name]) => void} listener
   * @returns {() => void}
   */
  on(name, listener) {
    return this.#seat.inbox.listeners.add(name, listener);
  }

  /**
   * Delivers all that has arrived since the match began, and from then on what arrives. It fails
   * with a Refusal if the seat is lost, and with a ClosedError if the connection is.
   * @returns {Promise<Result>}
   */
  run() {
    const result = this.#seat.inbox.run();
    this.#wake();
    return result;
  }

  /**
   * Sends a command that is answered only if refused, and may be lost with the connection.
   * @param {Message} message
   * @returns {number} Its number, or 0 once the match is over.
   */
  send(message) {
    return this.#seat.submit(checked(message), null);
  }

  /**
   * Sends a command that applies exactly once across reconnections. It fails with a Refusal, or with an
   * OverError if the match ends first. The promise may be ignored, as the answer is also an event.
   * @param {Message} message
   * @returns {Promise<void>}
   */
  call(message) {
    /** @type {Deferred<void>} */
    const call = new Deferred();
    call.promise.catch(() => {});
    this.#seat.submit(checked(message), call);
    return call.promise;
  }

  /** Leaves the match for good, unless it is over. No listener is called for anything more. */
  close() {
    if (!this.#seat.ended) this.#leave();
    this.#seat.inbox.close();
  }
}

/** @param {Message} message */
function checked(message) {
  const copy = checkFields("message", message, { opcode: "Number", payload: "Uint8Array" });
  checkType("message.opcode", copy.opcode, "Number");
  return copy;
}
