import { Deferred, Listeners, callSoon } from "./callbacks.js";
import { checkFields, checkType } from "./check.js";
import { Code } from "./constants.js";
import { Dialer } from "./dialer.js";
import { ClosedError, Refusal } from "./errors.js";
import { Match } from "./match.js";
import { Pacer, nextRateGuess } from "./pacer.js";
import { webSocketPlatform } from "./platform.js";
import { Seat } from "./seat.js";

/** @import { Incoming, Outgoing } from "./frames.js" */
/** @import { Link } from "./link.js" */
/** @import { Welcome } from "./messages.js" */
/** @import { Platform } from "./platform.js" */
/** @import { Request } from "./request.js" */

/**
 * @typedef {object} Options
 * @property {string} [name]
 * @property {Uint8Array} [credentials] For the server to check
 * @property {() => Uint8Array | Promise<Uint8Array>} [refreshCredentials] Supplies new credentials when the server has
 *   refused the present ones during a reconnection. After a failure it is called again.
 * @property {number} [reconnectMs] How long to keep trying after the connection is lost: 2 minutes by default, with 0
 *   not at all, and with Infinity for ever
 * @property {Platform} [platform] webSocketPlatform() by default
 */

/**
 * How a connection is doing.
 * @typedef {object} Status
 * @property {boolean} connected
 * @property {string} name The player's name, as the host accepted it
 * @property {number} rttMs The latest round trip; 0 before the first
 * @property {number} reconnects
 */

/**
 * Status comes when the connection is lost or is back, warning for what does not end anything, such as a
 * damaged frame, and close once, when the connection has been closed or has given up.
 * @typedef {{status: Status, warning: Error, close: ClosedError}} ConnEvents
 */

const OPTIONS = { name: "String", credentials: "Uint8Array", refreshCredentials: "Function", reconnectMs: "Number", platform: "Object" };

/**
 * Connects to a ws:// or wss:// URL and greets, once, for up to 10 s. If the host says no, it fails with a Refusal.
 * Of several URLs it tries each in turn, now and whenever it reconnects.
 * @param {string | readonly string[]} url
 * @param {Options} [options]
 * @returns {Promise<Conn>}
 */
export async function dial(url, options = {}) {
  const urls = [url].flat();
  if (urls.length === 0) throw new RangeError("the list of URLs is empty");
  for (const each of urls) checkType("url", each, "String");
  options = checkFields("options", options, OPTIONS);
  if (!((options.reconnectMs ?? 0) >= 0)) throw new RangeError(`options.reconnectMs is ${options.reconnectMs}, and must be 0 or more`);
  /** @type {Deferred<void>} */
  const dialing = new Deferred();
  const conn = new Conn(urls, options, dialing);
  await dialing.promise;
  return conn;
}

/** A connection to a host, for one match at a time. It is made again whenever it is lost. */
export class Conn {
  #platform;
  #dialer;
  #dialing;
  /** @type {Listeners<ConnEvents>} */
  #listeners = new Listeners({ status: [], warning: [], close: [] });
  #status = { connected: false, name: "", rttMs: 0, reconnects: -1 };
  /** @type {Link | null} Null while reconnecting */
  #link = null;
  /** @type {Seat | null} The latest */
  #seat = null;
  /** @type {ClosedError | null} */
  #closed = null;
  /** The token of a wait or a seat that was given up, until the host confirms the Leave. */
  #abandonedToken = "";
  /** The assumed limit, in frames a second, of a host that announces none. 0 until it has hung up with TooFast. */
  #guessedRate = 0;

  /**
   * @param {string[]} urls
   * @param {Options} options
   * @param {Deferred<void>} dialing
   */
  constructor(urls, options, dialing) {
    this.#platform = options.platform ?? webSocketPlatform();
    this.#dialing = dialing;
    this.#dialer = new Dialer(urls, this.#platform, options, {
      welcomed: (link, welcome) => this.#attach(link, welcome),
      message: (link, message) => this.#receive(link, message),
      lost: (cause) => this.#detach(cause),
      // An idle connection that a full host has closed must not reconnect at once, and so evict another.
      shouldRedial: (link) => (this.#current ? !this.#current.inbox.full : !link.evicted),
      gaveUp: (cause) => this.#end(cause),
    });
    this.#dialer.start();
  }

  /** @returns {Status} */
  get status() {
    return { ...this.#status };
  }

  /**
   * Adds a listener, and returns a function that removes it.
   * @template {keyof ConnEvents} Name
   * @param {Name} name
   * @param {(value: ConnEvents[Name]) => void} listener
   * @returns {() => void}
   */
  on(name, listener) {
    return this.#listeners.add(name, listener);
  }

  /**
   * Asks for a match, and waits until it begins. It fails with a Refusal if the host says no, with an
   * OverError after leave, and with a ClosedError. The caller runs or closes the match.
   * @param {Request} request
   * @returns {Promise<Match>}
   */
  async join(request) {
    if (this.#closed) throw this.#closed;
    if (this.#current) throw new Error("the connection is waiting or playing already");
    const seat = (this.#seat = new Seat(request, this.#platform.utf8, (warning) => this.#emit("warning", warning)));
    if (this.#link) seat.sendRequest(this.#link);
    this.#dialer.wake();
    await seat.entering.promise;
    return new Match(seat, () => this.#dialer.wake(), () => this.leave());
  }

  /** Cancels the request that join is waiting for, or gives up the seat, as match.close does. */
  leave() {
    const seat = this.#current;
    if (!seat) return;
    if (seat.info || seat.waiting) this.#abandonedToken = seat.token;
    const token = seat.live ? "" : this.#abandonedToken; // the host knows this link's own seat
    seat.end(null);
    seat.inbox.close();
    this.#link?.leave(token);
    this.#dialer.wake();
  }

  /**
   * Starts the match of the private room that join is waiting in, with bots in the empty seats. It throws
   * unless this player owns the room. If the game has no bots and too few players, the wait goes on.
   */
  begin() {
    this.#sendAsOwner({ type: "Begin" }, "begin its match");
  }

  /**
   * Sends the private room that join is waiting in to a queue, as a party, and waits until it is there.
   * Only its owner may. If the host declines, it fails with a Refusal, and the room waits on.
   * @param {string} [queue] The server decides
   * @returns {Promise<void>}
   */
  async enqueue(queue = "") {
    await this.#sendAsOwner({ type: "Enqueue", value: { queue } }, "send it to a queue").awaitEnqueue();
  }

  /** Takes a party out of its queue, unless its match has begun. It throws unless this player owns the room. */
  dequeue() {
    this.#sendAsOwner({ type: "Enqueue", value: { cancel: true } }, "take it out of a queue");
  }

  /** Ends the connection. The seat of a match under way can still be resumed; close the match first to give it up. */
  close() {
    this.#end();
  }

  /** The seat that is being joined or played. */
  get #current() {
    return this.#seat?.ended ? null : this.#seat;
  }

  /**
   * @template {keyof ConnEvents} Name
   * @param {Name} name
   * @param {ConnEvents[Name]} value
   */
  #emit(name, value) {
    callSoon(() => this.#listeners.emit(name, value));
  }

  /**
   * @param {Outgoing} message
   * @param {string} what
   */
  #sendAsOwner(message, what) {
    const seat = this.#current;
    if (!seat?.waiting?.owner) throw new Error(`only the owner of a private room can ${what}`);
    if (!this.#link) throw new Error("the connection is being made again");
    if (!seat.info) this.#link.send(message);
    return seat;
  }

  /**
   * @param {Link} link
   * @param {Welcome} welcome
   */
  #attach(link, welcome) {
    this.#link = link;
    this.#status = { ...this.#status, connected: true, name: welcome.name, reconnects: this.#status.reconnects + 1 };
    link.pacer = new Pacer(welcome, this.#guessedRate);
    if (this.#abandonedToken) link.leave(this.#abandonedToken); // the host may still hold that place
    this.#current?.sendRequest(link);
    this.#emit("status", this.status);
    this.#dialing.resolve();
  }

  /** @param {Error} cause */
  #detach(cause) {
    this.#link = null;
    this.#status.connected = false;
    this.#current?.suspend();
    this.#emit("warning", cause);
    this.#emit("status", this.status);
  }

  /** @param {Error} [cause] */
  #end(cause) {
    if (this.#closed) return;
    this.#closed = new ClosedError(cause);
    this.#dialer.stop();
    this.#link = null;
    this.#status.connected = false;
    this.#dialing.reject(cause ?? this.#closed);
    this.#current?.end(this.#closed);
    this.#emit("close", this.#closed);
  }

  /**
   * @param {Link} link
   * @param {Incoming} message
   */
  #receive(link, message) {
    const seat = link.pendingLeaves > 0 ? null : this.#current;
    if (message.type === "Malformed") {
      this.#emit("warning", message.value);
    } else if (message.type === "Heartbeat") {
      this.#status.rttMs = Math.max(Date.now() - Number(message.value.clientTimeMs), 0);
    } else if (message.type === "Leave") {
      link.pendingLeaves = Math.max(link.pendingLeaves - 1, 0);
      if (link.pendingLeaves === 0) this.#abandonedToken = "";
    } else if (message.type === "Error" && message.value.code === Code.TooFast) {
      this.#guessedRate = nextRateGuess(this.#guessedRate);
      link.fail(new Refusal(Code.TooFast, message.value.message));
    } else if (seat) {
      seat.receive(link, message);
      // A WebSocket cannot be told to hold back, and memory must not fill up.
      if (this.#current?.inbox.full) link.fail(new Error("too much has arrived for a match that is not being run"));
    } else if (message.type === "Error") {
      link.evicted = message.value.code === Code.Busy && !this.#current && link.pendingLeaves === 0;
      this.#emit("warning", new Refusal(message.value.code, message.value.message));
    }
  }
}
