import { checkType } from "./check.js";
import { Code } from "./constants.js";
import { Refusal, asError, isTemporary } from "./errors.js";
import { encodeFrame } from "./frames.js";
import { Link } from "./link.js";
import { Extras } from "./messages.js";

/** @import { Options } from "./conn.js" */
/** @import { LinkEvents } from "./link.js" */
/** @import { Platform } from "./platform.js" */

/**
 * @typedef {object} DialerEvents
 * @property {LinkEvents["welcomed"]} welcomed
 * @property {LinkEvents["message"]} message
 * @property {(cause: Error) => void} lost Only for a link that was welcomed
 * @property {(link: Link) => boolean} shouldRedial Called when a link is lost. If it returns false, the dialer waits for wake.
 * @property {(cause: Error) => void} gaveUp
 */

const SESSION_VERSION = 1;
const DEFAULT_RECONNECT_MS = 120_000;
const FIRST_BACKOFF_MS = 100, MAX_BACKOFF_MS = 3000;
/** The first attempt after a loss has half of this: it is the likeliest to hit the same outage. */
const DIAL_MS = 10_000;
/** How often it repeats credentials that the server has refused with a code of its own. */
const MAX_REFUSALS = 5;

/**
 * @param {Error} cause
 * @returns {cause is Refusal}
 */
function isRefusedForGood(cause) {
  return cause instanceof Refusal && !isTemporary(cause.code);
}

/** @param {Error} cause */
function isMismatch(cause) {
  return cause instanceof Refusal && (cause.code === Code.Version || cause.code === Code.Invalid);
}

/** Makes a link, and another whenever that is lost. */
export class Dialer {
  #urls;
  /** Which of the URLs is in use, or is the next to try */
  #current = 0;
  #platform;
  #options;
  #events;
  #hello;
  /** @type {Link | undefined} The present one, welcomed or not */
  #link;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #backoffMs = FIRST_BACKOFF_MS;
  #welcomedAt = 0;
  /** The state of reconnecting since the latest loss. The first dial is never retried. */
  #outage = { endsAt: 0, attempts: 0, refusals: 0, stale: false, last: true, refreshDue: false };
  /** @type {Set<number>} The hosts that could not take this client's greeting, since the latest loss */
  #mismatched = new Set();
  #paused = false;
  #stopped = false;

  /**
   * @param {string[]} urls
   * @param {Platform} platform
   * @param {Options} options
   * @param {DialerEvents} events
   */
  constructor(urls, platform, options, events) {
    this.#urls = urls;
    this.#platform = platform;
    this.#options = options;
    this.#events = events;
    this.#hello = this.#encodeHello(options.credentials);
  }

  start() {
    this.#dial(DIAL_MS);
  }

  /** Starts to reconnect, if shouldRedial has returned false. */
  wake() {
    if (!this.#paused || this.#stopped) return;
    this.#paused = false;
    this.#mismatched.clear();
    const { reconnectMs = DEFAULT_RECONNECT_MS, refreshCredentials } = this.#options;
    this.#outage = { endsAt: Date.now() + reconnectMs, attempts: 0, refusals: 0, stale: false, last: false, refreshDue: refreshCredentials !== undefined };
    this.#scheduleRetry();
  }

  stop() {
    this.#stopped = true;
    clearTimeout(this.#timer);
    this.#link?.close();
  }

  /** @param {Uint8Array | undefined} credentials */
  #encodeHello(credentials) {
    const takes = Extras.ExtraDeltas | Extras.ExtraStandIns;
    return encodeFrame({ type: "Hello", value: { version: SESSION_VERSION, name: this.#options.name, credentials, takes } }, this.#platform.utf8);
  }

  /**
   * Makes one attempt, which goes through the URLs until a host answers.
   * @param {number} timeoutMs For the first URL
   * @param {number} [untried] How many follow it
   */
  #dial(timeoutMs, untried = this.#urls.length - 1) {
    this.#link = new Link(this.#platform, {
      welcomed: (link, welcome) => {
        this.#welcomedAt = Date.now();
        this.#events.welcomed(link, welcome);
      },
      message: this.#events.message,
      lost: (link, cause) => (link.greeted ? this.#handleLoss(link, cause) : this.#tryNext(cause, untried)),
    });
    this.#link.open(this.#urls[this.#current], this.#hello.slice(), timeoutMs);
  }

  /**
   * @param {Error} cause Why a link was never welcomed
   * @param {number} untried
   */
  #tryNext(cause, untried) {
    if (isMismatch(cause)) this.#mismatched.add(this.#current);
    this.#current = (this.#current + 1) % this.#urls.length;
    if (untried > 0 && !isRefusedForGood(cause)) this.#dial(DIAL_MS, untried - 1);
    else this.#fail(cause);
  }

  /**
   * @param {Link} link
   * @param {Error} cause
   */
  #handleLoss(link, cause) {
    this.#events.lost(cause);
    // A host that is cut off from a room hangs up, and would welcome the client again.
    this.#current = (this.#current + 1) % this.#urls.length;
    if (this.#options.reconnectMs === 0) return this.#events.gaveUp(cause);
    // A host that accepts and hangs up again must not be dialed in a tight loop.
    if (Date.now() - this.#welcomedAt > MAX_BACKOFF_MS) this.#backoffMs = FIRST_BACKOFF_MS;
    this.#paused = true;
    if (this.#events.shouldRedial(link)) this.wake();
  }

  /** @param {Error} cause Of a failed attempt */
  #fail(cause) {
    const outage = this.#outage;
    const refused = isRefusedForGood(cause);
    // Credentials may have expired during a sleep, so even the last attempt gets a retry with new ones.
    if (outage.last && !(refused && outage.refreshDue)) return this.#events.gaveUp(cause);
    if (refused) {
      outage.refreshDue &&= !outage.last;
      if (isMismatch(cause)) {
        // The same greeting can suit only another host, as during a deploy.
        if (this.#mismatched.size === this.#urls.length || outage.last) return this.#events.gaveUp(cause);
      } else if (this.#options.refreshCredentials) outage.stale = true;
      // Denied is also what a failure of the server's own login gives.
      else if (cause.code !== Code.Denied && ++outage.refusals === MAX_REFUSALS) return this.#events.gaveUp(cause);
    }
    this.#scheduleRetry();
  }

  /** The jitter keeps a host's players from all coming back in one instant. */
  #scheduleRetry() {
    this.#timer = setTimeout(() => this.#attempt(), (this.#backoffMs * (1 + Math.random())) / 2);
    this.#backoffMs = Math.min(2 * this.#backoffMs, MAX_BACKOFF_MS);
  }

  #attempt() {
    const outage = this.#outage, refresh = this.#options.refreshCredentials;
    // One attempt comes after the time is up, which a phone may have spent asleep.
    outage.last = Date.now() >= outage.endsAt;
    if (outage.stale && refresh) void this.#refreshAndDial(refresh);
    else this.#dial(outage.attempts++ === 0 ? DIAL_MS / 2 : DIAL_MS);
  }

  /** @param {NonNullable<Options["refreshCredentials"]>} refresh */
  async #refreshAndDial(refresh) {
    /** @type {Promise<never>} */
    const timeout = new Promise((_, reject) => {
      this.#timer = setTimeout(() => reject(new Error(`no answer in ${DIAL_MS} ms`)), DIAL_MS);
    });
    let failure;
    try {
      const credentials = await Promise.race([refresh(), timeout]);
      checkType("the result", credentials, "Uint8Array");
      this.#hello = this.#encodeHello(credentials);
      this.#outage.stale = false;
    } catch (error) {
      failure = new Error(`refreshing the credentials: ${asError(error).message}`);
    }
    clearTimeout(this.#timer);
    if (this.#stopped) return;
    if (failure) this.#fail(failure);
    else this.#dial(DIAL_MS);
  }
}
