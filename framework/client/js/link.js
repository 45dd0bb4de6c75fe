import { Refusal, asError } from "./errors.js";
import { decodeFrames, encodeFrame } from "./frames.js";
import { opcodes } from "./messages.js";
import { Pacer } from "./pacer.js";
import { applyDelta } from "./views.js";

/** @import { Incoming, Outgoing } from "./frames.js" */
/** @import { OwnBytes, View, Welcome } from "./messages.js" */
/** @import { Platform, Socket } from "./platform.js" */

/**
 * @typedef {object} LinkEvents
 * @property {(link: Link, welcome: Welcome) => void} welcomed
 * @property {(link: Link, message: Incoming) => void} message
 * @property {(link: Link, cause: Error) => void} lost Also for a link that never opened
 */

/** The longest and the shortest time between heartbeats. */
const HEARTBEAT_MS = 2000, MIN_HEARTBEAT_MS = 10;
/** After so many with nothing heard, a link counts as lost. They are counted, not timed: a hidden tab's timers run late. */
const MISSED_BEATS = 3;

/** One socket of the several that a connection may go through, from its greeting until it is lost. */
export class Link {
  /** Leaves that have not been echoed. Until then, frames are of an earlier request. */
  pendingLeaves = 0;
  /** A full host has closed it for being idle. */
  evicted = false;
  /** The largest payload that the host takes. */
  maxPayload = 0;
  /** Without a limit until the host has told it. */
  pacer = new Pacer({ frameRate: 0, frameBurst: 0 }, 0);
  greeted = false;

  #platform;
  #events;
  /** @type {Socket | undefined} */
  #socket;
  /** @type {ReturnType<typeof setTimeout> | undefined} For the greeting, and then for the next heartbeat */
  #timer;
  #missed = 0;
  #closed = false;
  /** @type {View | null} What the next delta starts from */
  #lastView = null;

  /**
   * @param {Platform} platform
   * @param {LinkEvents} events
   */
  constructor(platform, events) {
    this.#platform = platform;
    this.#events = events;
  }

  /**
   * @param {string} url
   * @param {OwnBytes} hello
   * @param {number} timeoutMs For connecting and greeting together
   */
  open(url, hello, timeoutMs) {
    /** @param {string} cause */
    const fail = (cause) => this.fail(new Error(this.greeted ? cause : `connecting to ${url}: ${cause}`));
    this.#timer = setTimeout(() => fail(`no answer in ${timeoutMs} ms`), timeoutMs);
    try {
      this.#socket = this.#platform.connect(url, { open: () => this.write(hello), message: (data) => this.#receive(data), close: fail });
    } catch (error) {
      fail(asError(error).message);
    }
  }

  /** @param {Outgoing} message */
  send(message) {
    this.write(encodeFrame(message, this.#platform.utf8));
  }

  /** @param {OwnBytes} frame */
  write(frame) {
    if (this.#closed) return;
    this.pacer.count();
    try {
      this.#socket?.send(frame);
    } catch {
      // The socket is broken. Its close event, or the missed heartbeats, will report that.
    }
  }

  /**
   * Cancels the link's request or seat, and the wait or the seat of the token, if any.
   * @param {string} token
   */
  leave(token) {
    this.pendingLeaves++;
    this.send({ type: "Leave", value: { token } });
  }

  /** @param {Error} cause */
  fail(cause) {
    if (this.#closed) return;
    this.close();
    this.#events.lost(this, cause);
  }

  /** Closes the socket without waiting for it, which a browser would do for up to a minute. */
  close() {
    if (this.#closed) return;
    this.#closed = true;
    clearTimeout(this.#timer);
    try {
      this.#socket?.close();
    } catch {
      // It is given up either way.
    }
  }

  /** @param {ArrayBuffer | string} data */
  #receive(data) {
    this.#missed = 0;
    for (const message of decodeFrames(data, this.#platform.utf8)) {
      if (this.#closed) return;
      if (this.greeted) this.#dispatch(message);
      else if (message.type === "Welcome") this.#welcome(message.value);
      else if (message.type === "Error") this.fail(new Refusal(message.value.code, message.value.message));
    }
  }

  /**
   * Passes a message on, and a delta as the view that it makes.
   * @param {Incoming} message
   */
  #dispatch(message) {
    if (message.type === "Malformed") {
      if (message.opcode === opcodes.Delta) return this.fail(message.value);
      if (message.opcode === opcodes.View || message.opcode === undefined) this.#lastView = null;
    }
    if (message.type !== "View" && message.type !== "Delta") return this.#events.message(this, message);
    try {
      this.#lastView = message.type === "View" ? message.value : applyDelta(this.#lastView, message.value);
    } catch (error) {
      return this.fail(asError(error)); // a new link starts with a whole view
    }
    // The game may change its bytes.
    this.#events.message(this, { type: "View", value: { ...this.#lastView, state: this.#lastView.state.slice() } });
  }

  /** @param {Welcome} welcome */
  #welcome(welcome) {
    clearTimeout(this.#timer);
    this.greeted = true;
    this.maxPayload = welcome.maxPayload;
    this.#events.welcomed(this, welcome);
    this.#heartbeat(Math.max(Math.min(HEARTBEAT_MS, welcome.silenceMs / 3 || Infinity), MIN_HEARTBEAT_MS));
  }

  /** @param {number} periodMs */
  #heartbeat(periodMs) {
    if (this.#closed) return;
    if (this.#missed++ === MISSED_BEATS) return this.fail(new Error(`the host has been silent for ${Math.round(MISSED_BEATS * periodMs)} ms`));
    this.#timer = setTimeout(() => this.#heartbeat(periodMs), periodMs);
    this.send({ type: "Heartbeat", value: { clientTimeMs: BigInt(Date.now()) } });
  }
}
