/** The limit of a host that was not given another, in frames a second. */
const DEFAULT_FRAME_RATE = 120;
/** Allows for a host whose clock runs slower than ours. */
const RATE_MARGIN = 0.99;

/**
 * Returns the next guess at the limit of a host that announces none.
 * @param {number} guess The last one, or 0 at first
 */
export const nextRateGuess = (guess) => (guess === 0 ? DEFAULT_FRAME_RATE : Math.max(guess / 2, 1));

/** Keeps a link within the host's limit of frames. Only commands wait; every other frame goes at once, and is counted. */
export class Pacer {
  #perMs; // 0 while the limit is unknown
  #burst;
  #allowed;
  #at = Date.now();

  /**
   * Uses only half of the host's burst. The rest is for frames that the network bunches together.
   * @param {{frameRate: number, frameBurst: number}} welcome
   * @param {number} guessedRate
   */
  constructor({ frameRate, frameBurst }, guessedRate) {
    this.#perMs = (RATE_MARGIN * (frameRate || guessedRate)) / 1000;
    this.#burst = Math.max(Math.floor(frameRate ? frameBurst / 2 : guessedRate), 1);
    this.#allowed = this.#burst - 1; // Hello has gone
  }

  count() {
    this.#refill();
    this.#allowed--;
  }

  /** Returns how long a command must wait, in ms. */
  wait() {
    this.#refill();
    return this.#perMs === 0 ? 0 : Math.max(Math.ceil((1 - this.#allowed) / this.#perMs), 0);
  }

  #refill() {
    const now = Date.now();
    const elapsed = Math.max(now - this.#at, 0); // the clock may have been set back
    this.#allowed = Math.min(this.#allowed + elapsed * this.#perMs, this.#burst);
    this.#at = now;
  }
}
