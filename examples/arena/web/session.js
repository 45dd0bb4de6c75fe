// One request for a match, and then its seat, over as many connections as it
// takes. docs/session.md gives the protocol.

import { decodeControl, decodeFrames, encodeControl } from "/minigame/wire.js";

const HEARTBEAT_MS = 2000;
const MISSED_BEATS = 4; // counted, not timed: a hidden tab's timers run late
const FIRST_RETRY_MS = 250, LAST_RETRY_MS = 4000;

// The host's error codes that do not end the session.
const MALFORMED = -100, TOO_LARGE = -101, TOO_FAST = -102, DENIED = -104, OUT_OF_PLACE = -106, NO_SEAT = -110, BUSY = -112, UNAVAILABLE = -113;

export class Session {
  #name;
  #request;
  #join = null; // the request before a wait gave it a token
  #handlers;
  #socket = null;
  #timer; // the heartbeat, or the wait before the next try
  #retryMs = FIRST_RETRY_MS;
  #missed = 0;
  #seated = false;
  #seq = 0;

  /**
   * Connects, and sends request, which is a Join or a Resume. handlers has a function
   * for each type of control message that it wants, and: event, for the game's own
   * frames; offline, when the connection is lost; and failed, with the Error that
   * ends the session. It also ends with the Result.
   */
  constructor(name, request, handlers) {
    this.#name = name;
    this.#request = request;
    this.#handlers = handlers;
    this.#connect();
  }

  /** Sends a command of the game, and returns its number, or 0 if there is no seat to send it from. */
  command(command) {
    return this.#seated && this.#send({ type: "Command", seq: ++this.#seq, ...command }) ? this.#seq : 0;
  }

  /** Cancels the request, or gives up the seat. */
  leave() {
    this.#send({ type: "Leave" });
    this.#hangUp();
  }

  #connect() {
    const socket = (this.#socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws`));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.#send({ type: "Hello", version: 1, name: this.#name });
      this.#send(this.#request);
    };
    socket.onmessage = ({ data }) => {
      this.#missed = 0;
      for (const frame of decodeFrames(new Uint8Array(data))) if (socket === this.#socket) this.#receive(frame);
    };
    socket.onclose = () => this.#retry();
    this.#missed = 0;
    this.#timer = setInterval(() => this.#beat(), HEARTBEAT_MS);
  }

  #send(message) {
    const open = this.#socket?.readyState === WebSocket.OPEN;
    if (open) this.#socket.send(encodeControl(message));
    return open;
  }

  /** A browser can take minutes to notice that the network has gone. */
  #beat() {
    if (++this.#missed >= MISSED_BEATS) this.#retry();
    else this.#send({ type: "Heartbeat", clientTimeMs: Date.now() });
  }

  #hangUp() {
    clearInterval(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = null;
    this.#seated = false;
  }

  #retry() {
    this.#hangUp();
    // The jitter keeps all who lost one server from returning at once.
    this.#timer = setTimeout(() => this.#connect(), this.#retryMs * (0.5 + Math.random()));
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
    this.#handlers.offline();
  }

  #receive(frame) {
    if (frame.channel === 1) return this.#handlers.event(frame);
    const message = decodeControl(frame);
    switch (message?.type) {
      case "Error":
        return this.#refused(message);
      case "Waiting":
        if (message.token) {
          if (this.#request.type === "Join") this.#join = this.#request;
          this.#request = { type: "Resume", token: message.token };
        }
        this.#retryMs = FIRST_RETRY_MS;
        break;
      case "Entered":
        this.#request = { type: "Resume", token: message.token };
        this.#join = null;
        this.#seated = true;
        this.#seq = Math.max(this.#seq, message.lastSeq);
        this.#retryMs = FIRST_RETRY_MS;
        break;
      case "Result":
        this.leave(); // so that the host need not keep the result
        break;
    }
    this.#handlers[message?.type]?.(message);
  }

  #refused(error) {
    // After these the match goes on, or the host hangs up and the seat is resumed.
    if ([MALFORMED, TOO_LARGE, TOO_FAST, OUT_OF_PLACE].includes(error.code) || (error.code === BUSY && this.#seated)) return;
    if (error.code === NO_SEAT && this.#join) return this.#send((this.#request = this.#join));
    if ([DENIED, BUSY, UNAVAILABLE].includes(error.code) && this.#request.type === "Resume") return this.#retry();
    this.#hangUp();
    this.#handlers.failed(error);
  }
}
