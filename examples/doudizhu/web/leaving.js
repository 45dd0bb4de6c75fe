// Gives up seats and waits, over a network that comes and goes, and across reloads.

import { OverError, Refusal } from "/minigame/client/index.js";

import { dialUntilAnswered, isTemporary, takeConnection } from "./connection.js";
import { pause } from "./server.js";
import { tab } from "./storage.js";

/** @import { Conn } from "/minigame/client/index.js" */

/** Two are enough, unless the server is in trouble. */
const ATTEMPTS = 5;

/** @type {Promise<unknown>} */
let pendingLeaves = Promise.resolve();

/** Waits for what is being given up. A server with accounts would answer an earlier join with the seat that was left. */
export const doneLeaving = () => pendingLeaves;

/**
 * Gives up a seat or a wait, however long the server is out of reach. It takes over the page's connection, and closes it.
 * @param {string} token
 */
export function giveUp(token) {
  pendingLeaves = Promise.all([pendingLeaves, tellServer(token, takeConnection())]);
}

/**
 * The token stays on the tab's list until the server has confirmed the leave, so that a reload tries again.
 * @param {string} token
 * @param {Conn | null} conn
 */
async function tellServer(token, conn) {
  const others = () => (tab.get().leaving ?? []).filter((other) => other !== token);
  tab.set({ ...tab.get(), leaving: [...others(), token] });
  conn ??= await dialUntilAnswered("").catch(() => null);
  if (!conn) return;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    conn.leave();
    if (await isGone(conn, token)) {
      tab.set({ ...tab.get(), leaving: others() });
      break;
    }
  }
  conn.leave(); // the last check may have got the seat back
  conn.close();
}

/**
 * Asks for the seat back. A link may be dead without anyone knowing yet, so only a refusal proves that a leave has arrived.
 * @param {Conn} conn
 * @param {string} token
 */
async function isGone(conn, token) {
  try {
    await conn.join({ token, onWaiting: () => conn.leave() });
  } catch (error) {
    if (error instanceof Refusal && !isTemporary(error)) return true;
    if (!(error instanceof OverError)) await pause();
  }
  return false;
}
