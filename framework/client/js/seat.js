import { Deferred, callSoon } from "./callbacks.js";
import { Commands } from "./commands.js";
import { Code, JoinMode } from "./constants.js";
import { OverError, Refusal, isTemporary } from "./errors.js";
import { encodeFrame } from "./frames.js";
import { Inbox } from "./inbox.js";
import { joinOf } from "./request.js";

/** @import { Incoming } from "./frames.js" */
/** @import { Link } from "./link.js" */
/** @import { Message } from "./match.js" */
/** @import { Dismissed, Entered, UTF8, Waiting } from "./messages.js" */
/** @import { Request } from "./request.js" */

/** One request for a match, and then its seat, over as many links as it takes. */
export class Seat {
  /** @type {Deferred<void>} */
  entering = new Deferred();
  inbox = new Inbox();
  /** @type {Waiting | null} */
  waiting = null;
  /** @type {Entered | null} */
  info = null;
  /** Of the seat, or of the place among those who wait */
  token;
  /** It has been entered on the present link. */
  live = false;
  ended = false;
  lastSeq = 0;

  #join;
  #givenToken;
  #onWaiting;
  #utf8;
  #warn;
  #commands = new Commands((seq, refusal) => this.inbox.push("answer", { seq, refusal }));
  #lobbyCode = "";
  /** The request on the present link is a Resume, and has no answer yet. */
  #resuming = false;
  /** @type {Deferred<void> | null} Of an Enqueue that awaits its answer */
  #enqueueAnswer = null;
  /** @type {Dismissed | null} */
  #dismissal = null;
  /** The last StandIns delivered was not empty. */
  #hasStandIns = false;

  /**
   * @param {Request} request
   * @param {UTF8 | undefined} utf8
   * @param {(warning: Error) => void} warn
   */
  constructor(request, utf8, warn) {
    this.#join = joinOf(request, utf8);
    this.token = this.#givenToken = request.token ?? "";
    this.#onWaiting = request.onWaiting;
    this.#utf8 = utf8;
    this.#warn = warn;
  }

  /**
   * Sends the Join or Resume for this seat.
   * @param {Link} link
   */
  sendRequest(link) {
    this.#resuming = this.token !== "";
    if (this.#resuming) link.send({ type: "Resume", value: { token: this.token } });
    else if (this.info) link.send({ type: "Join", value: { mode: JoinMode.Watch, code: this.info.roomID } });
    else if (this.#join.mode === JoinMode.Create && this.#lobbyCode) link.send({ type: "Join", value: { ...this.#join, mode: JoinMode.Code, code: this.#lobbyCode } });
    else link.send({ type: "Join", value: this.#join });
  }

  /** Handles the loss of the link. */
  suspend() {
    this.live = false;
    this.#answerEnqueue(new Error("the connection is being made again"));
    this.#commands.suspend();
  }

  /** @param {Error | null} cause Null if the player has left, or the result is in the inbox. */
  end(cause) {
    this.ended = true;
    this.live = false;
    const unanswered = cause ?? new OverError("the player has left");
    this.entering.reject(unanswered);
    this.#answerEnqueue(unanswered);
    this.#commands.end();
    if (cause) this.inbox.finish(cause);
  }

  /** Returns the answer to an Enqueue that has just been sent. */
  awaitEnqueue() {
    this.#answerEnqueue(new OverError("a later enqueue has taken its place"));
    if (this.info) return Promise.resolve(); // the match has begun, which counts as success
    this.#enqueueAnswer = new Deferred();
    return this.#enqueueAnswer.promise;
  }

  /**
   * Numbers a command and sends it, or returns 0 once the match is over.
   * @param {Message} message
   * @param {Deferred<void> | null} call
   */
  submit({ opcode, payload = new Uint8Array() }, call) {
    if (this.info?.self === 0) throw new Error("a spectator cannot send commands");
    const seq = this.lastSeq + 1;
    const frame = encodeFrame({ type: "Command", value: { seq, call: call !== null, gameOpcode: opcode, payload } }, this.#utf8);
    if (this.ended) {
      call?.reject(new OverError("the match is over"));
      return 0;
    }
    this.lastSeq = seq;
    this.#commands.submit({ seq, frame, size: payload.length, madeAt: Date.now(), call });
    return seq;
  }

  /**
   * @param {Link} link
   * @param {Incoming} message
   */
  receive(link, message) {
    switch (message.type) {
      case "Waiting": return this.#wait(message.value);
      case "Entered": return this.#enter(link, message.value);
      case "Error": return this.#handleRefusal(link, new Refusal(message.value.code, message.value.message));
      case "Declined": {
        const refusal = new Refusal(message.value.code, message.value.text);
        return this.#enqueueAnswer ? this.#answerEnqueue(refusal) : this.#warn(refusal);
      }
      default: if (this.live && this.info) this.#deliver(link, this.info, message);
    }
  }

  /**
   * @param {Link} link
   * @param {Entered} info
   * @param {Incoming} message
   */
  #deliver(link, info, { type, value }) {
    switch (type) {
      case "Event":
        return this.inbox.push("event", value, value.payload.length);
      case "View":
        this.lastSeq = Math.max(this.lastSeq, value.seq);
        return this.inbox.push("view", { tick: Number(value.tick), timeMs: Number(value.time) / 1e6, seq: value.seq, payload: value.state }, value.state.length);
      case "Answer": {
        const refusal = value.refused ? new Refusal(value.code, value.text) : null;
        // A room that has ended repeats the answers to earlier calls.
        if (!this.#commands.answer(value.seq, refusal) && refusal && value.seq > info.lastSeq) this.inbox.push("answer", { seq: value.seq, refusal });
        return;
      }
      case "Roster":
        this.info = { ...info, players: value.players };
        return this.inbox.push("roster", value.players);
      case "StandIns":
        this.#hasStandIns = value.players.length > 0;
        return this.inbox.push("standIns", value);
      case "Dismissed":
        this.#dismissal = value;
        return;
      case "Result":
        this.inbox.finish({ ...value, dismissal: this.#dismissal });
        this.end(null);
        link.leave(""); // which tells the host that it need not keep the result
    }
  }

  /** @param {Waiting} waiting */
  #wait(waiting) {
    if (this.info) return;
    this.waiting = waiting;
    this.token = waiting.token;
    this.#lobbyCode = waiting.code;
    this.#resuming = false;
    callSoon(() => {
      if (!this.ended && !this.info) this.#onWaiting?.(waiting);
    });
    if (waiting.queue) this.#answerEnqueue(null);
  }

  /**
   * @param {Link} link
   * @param {Entered} info
   */
  #enter(link, info) {
    if (this.info && JSON.stringify(this.info.players) !== JSON.stringify(info.players)) this.inbox.push("roster", info.players);
    if (this.#hasStandIns) this.inbox.push("standIns", { players: [], returned: 0 }); // the host sends the list again if it is not empty
    this.#hasStandIns = false;
    if (this.info) this.inbox.push("resumed", undefined);
    this.info = info;
    this.token = info.token;
    this.lastSeq = Math.max(this.lastSeq, info.lastSeq);
    this.live = true;
    this.#answerEnqueue(null);
    this.entering.resolve();
    this.#commands.resume(link);
  }

  /**
   * @param {Link} link
   * @param {Refusal} refusal
   */
  #handleRefusal(link, refusal) {
    const { code } = refusal;
    if (code === Code.OutOfPlace || (this.live && code !== Code.Replaced && code !== Code.Unavailable)) {
      this.#warn(refusal);
    } else if (isTemporary(code) && (this.info || (this.#resuming && this.waiting))) {
      link.fail(refusal); // reconnecting may help
    } else if (code === Code.NoSeat && this.#resuming && !this.info && (!this.#givenToken || (this.waiting && (this.#join.gameID || this.#join.code)))) {
      this.token = ""; // the host did not keep the waiting place
      this.sendRequest(link);
    } else if (code === Code.NoRoom && !this.info && this.#join.mode === JoinMode.Create && this.#lobbyCode) {
      this.token = this.#lobbyCode = ""; // the host did not keep the room, so create another
      this.sendRequest(link);
    } else {
      this.end(refusal);
    }
  }

  /** @param {Error | null} error */
  #answerEnqueue(error) {
    if (error) this.#enqueueAnswer?.reject(error);
    else this.#enqueueAnswer?.resolve();
    this.#enqueueAnswer = null;
  }
}
