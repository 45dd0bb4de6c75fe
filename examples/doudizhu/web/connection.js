// The page's one connection. It stays open between matches, so that the server
// still hears of a player who leaves while offline.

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
  if (current) retire(current.conn);
  current = null;
  showOffline(false);
  for (;;) {
    const conn = await dial(socketURL, { name, credentials: new TextEncoder().encode(secret()), reconnectMs: Infinity }).catch((error) => {
      if (error instanceof Refusal && !isTemporary(error)) throw error;
    });
    if (signal.aborted) conn?.close();
    signal.throwIfAborted();
    showOffline(!conn);
    if (conn) {
      current = { conn, name };
      conn.on("status", ({ connected }) => current?.conn === conn && showOffline(!connected));
      conn.on("close", () => current?.conn === conn && (current = null));
      return conn;
    }
    await pause();
  }
}

/** @param {Conn} conn It is closed once it can have said that its player left. */
function retire(conn) {
  if (conn.status.connected) conn.close();
  else conn.on("status", ({ connected }) => connected && conn.close());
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
