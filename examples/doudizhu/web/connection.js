// The page's connection, which stays open between matches.

import { Code, Refusal, dial } from "/minigame/client/index.js";

import { $ } from "./dom.js";
import { pause, secret, socketURL } from "./server.js";

/** @import { Conn } from "/minigame/client/index.js" */

/**
 * Reports whether a refusal is worth asking again for.
 * @param {unknown} error
 */
export const isTemporary = (error) => error instanceof Refusal && (error.code === Code.Busy || error.code === Code.Unavailable);

/** @type {{conn: Conn, name: string} | null} */
let current = null;

/** @param {boolean} offline */
function showOffline(offline) {
  $("#offline").hidden = !offline;
}

/**
 * Returns a connection under this name, and dials until there is one.
 * @param {string} name
 * @param {AbortSignal} signal Ends the attempts.
 * @returns {Promise<Conn>}
 */
export async function connect(name, signal) {
  if (current?.name === name) return current.conn;
  takeConnection()?.close();
  const conn = await dialUntilAnswered(name, signal, () => showOffline(true));
  showOffline(false);
  current = { conn, name };
  conn.on("status", ({ connected }) => current?.conn === conn && showOffline(!connected));
  conn.on("close", () => current?.conn === conn && (current = null));
  return conn;
}

/** Hands over the page's connection, if it has one. The caller closes it. */
export function takeConnection() {
  const conn = current?.conn ?? null;
  current = null;
  showOffline(false);
  return conn;
}

/**
 * Fails with a Refusal if the server says no for good.
 * @param {string} name
 * @param {AbortSignal} [signal] Ends the attempts.
 * @param {() => void} [onFailure] Told of each attempt that will be repeated.
 * @returns {Promise<Conn>}
 */
export async function dialUntilAnswered(name, signal, onFailure) {
  for (;;) {
    const conn = await dial(socketURL, { name, credentials: new TextEncoder().encode(secret()), reconnectMs: Infinity }).catch((error) => {
      if (error instanceof Refusal && !isTemporary(error)) throw error;
    });
    if (signal?.aborted) conn?.close();
    signal?.throwIfAborted();
    if (conn) return conn;
    onFailure?.();
    await pause();
  }
}

/** @type {Record<number, string | undefined>} */
const FAILURES = {
  [Code.NoRoom]: "No room has that code. Its players may have left, or finished.",
  [Code.RoomFull]: "That room is full, or its match has begun.",
  [Code.NoSeat]: "The match was lost: the server no longer has your seat.",
  [Code.Replaced]: "You are now playing in another tab, or on another device.",
  [Code.UnknownGame]: "The server no longer has this version of the game. Reload the page.",
  [Code.Busy]: "The server is full just now. Try again in a moment.",
};

/**
 * Says why a wait or a match has failed.
 * @param {unknown} error
 */
export function explain(error) {
  if (error instanceof Refusal) return FAILURES[error.code] ?? `The server says: ${error.message}`;
  return `Something went wrong: ${error instanceof Error ? error.message : error}`;
}
