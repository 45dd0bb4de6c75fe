import { Code } from "./constants.js";

/** The host, the server that embeds it, or the game has said no. The message is their own text. */
export class Refusal extends Error {
  name = "Refusal";

  /**
   * @param {number} code
   * @param {string} text
   */
  constructor(code, text) {
    super(text);
    /** @readonly One of Code or, above 0, the game's or the server's own. */
    this.code = code;
  }
}

/** The connection was closed, or could not be made again. Its cause, if any, is the last failure. */
export class ClosedError extends Error {
  name = "ClosedError";

  /** @param {Error} [cause] */
  constructor(cause) {
    super(cause ? `the connection is closed: ${cause.message}` : "the connection is closed");
    this.cause = cause;
  }
}

/** A request was cancelled, or its match ended, before the answer came. */
export class OverError extends Error {
  name = "OverError";
}

/**
 * Reports whether asking again may succeed.
 * @param {number} code
 */
export const isTemporary = (code) => code === Code.Busy || code === Code.Unavailable;

/** @param {unknown} thrown */
export const asError = (thrown) => (thrown instanceof Error ? thrown : new Error(String(thrown)));
