import { Code } from "./constants.js";
import { OverError, Refusal } from "./errors.js";

/** @import { Deferred } from "./callbacks.js" */
/** @import { Link } from "./link.js" */
/** @import { OwnBytes } from "./messages.js" */

/**
 * @typedef {object} Command
 * @property {number} seq
 * @property {OwnBytes} frame
 * @property {number} size Of the game's payload
 * @property {number} madeAt
 * @property {Deferred<void> | null} call Null for a send
 */

/** How many calls may await answers. It is below the number of answers that a host keeps, and below the burst that it allows. */
const CALL_WINDOW = 64;
/** How many commands may wait behind those, or for a connection. */
const MAX_QUEUED = 1024;
/** How late a send may get while the game keeps sending faster than the host allows. */
const MAX_PACING_DELAY_MS = 100;
/** The most that a Command adds to its payload. */
const COMMAND_OVERHEAD = 13;

/** A seat's unanswered calls and unsent commands. */
export class Commands {
  /** @type {Command[]} Calls sent on this link */
  #awaited = [];
  /** @type {Command[]} */
  #queued = [];
  /** @type {Link | null} The one on which the seat has been entered */
  #link = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} While a command waits for the pace */
  #timer;
  #onAnswer;

  /** @param {(seq: number, refusal: Refusal | null) => void} onAnswer */
  constructor(onAnswer) {
    this.#onAnswer = onAnswer;
  }

  /** @param {Command} command */
  submit(command) {
    if (!this.#link && !command.call) return; // it would be out of date by the time it arrived
    if (this.#queued.length >= MAX_QUEUED) return this.#refuse(command, new Refusal(Code.Busy, `${MAX_QUEUED} commands are waiting to be sent`));
    this.#dropLateSend();
    this.#queued.push(command);
    this.#transmit();
  }

  /**
   * Takes the host's answer, and reports whether it was to a call that awaited one.
   * @param {number} seq
   * @param {Refusal | null} refusal
   */
  answer(seq, refusal) {
    // It may overtake a call that is waiting to be sent again.
    for (const commands of [this.#awaited, this.#queued]) {
      const i = commands.findIndex((command) => command.call && command.seq === seq);
      if (i < 0) continue;
      this.#settle(commands.splice(i, 1)[0], refusal);
      this.#transmit();
      return true;
    }
    return false;
  }

  /** @param {Link} link */
  resume(link) {
    this.#link = link;
    this.#transmit();
  }

  /** Keeps the calls for the next link. */
  suspend() {
    clearTimeout(this.#timer);
    this.#queued = [...this.#awaited, ...this.#queued.filter((command) => command.call)];
    this.#awaited = [];
    this.#link = null;
    this.#timer = undefined;
  }

  end() {
    this.suspend();
    for (const { call } of this.#queued.splice(0)) call?.reject(new OverError("the match ended before the call was answered"));
  }

  /**
   * @param {Command} command
   * @param {Refusal | null} refusal
   */
  #settle({ seq, call }, refusal) {
    this.#onAnswer(seq, refusal);
    if (refusal) call?.reject(refusal);
    else call?.resolve();
  }

  /**
   * Waits for a timer, so that a game that tries again at once does not keep the socket from being read.
   * @param {Command} command
   * @param {Refusal} refusal
   */
  #refuse(command, refusal) {
    setTimeout(() => this.#settle(command, refusal), 0);
  }

  /** Drops the oldest send if pacing has delayed it too long. A short burst still goes out whole, and a game that is always too fast loses the excess instead of falling ever further behind. */
  #dropLateSend() {
    if (this.#timer === undefined) return;
    const i = this.#queued.findIndex((command) => !command.call);
    if (i >= 0 && Date.now() - this.#queued[i].madeAt > MAX_PACING_DELAY_MS) {
      this.#settle(this.#queued.splice(i, 1)[0], new Refusal(Code.TooFast, "the game sends faster than the host allows"));
    }
  }

  /** Sends the queued commands that the limits allow, in order: the host takes no number twice, and none after a higher one. */
  #transmit() {
    while (this.#link && this.#queued.length > 0 && this.#awaited.length < CALL_WINDOW) {
      const link = this.#link, command = this.#queued[0];
      if (command.size + COMMAND_OVERHEAD > link.maxPayload) {
        // The host would hang up, and a call would be sent again for ever.
        this.#queued.shift();
        this.#refuse(command, new Refusal(Code.TooLarge, `the host takes frames of up to ${link.maxPayload} bytes`));
        continue;
      }
      const waitMs = link.pacer.wait();
      if (waitMs > 0) return this.#transmitAfter(waitMs);
      this.#queued.shift();
      if (command.call) this.#awaited.push(command);
      link.write(command.frame);
    }
  }

  /** @param {number} waitMs */
  #transmitAfter(waitMs) {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#transmit();
    }, waitMs);
  }
}
