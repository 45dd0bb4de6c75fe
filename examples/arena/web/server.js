// Reaching the server, and giving up a seat there, over a network that comes and goes.

import { Code, OverError, Refusal, dial } from "/minigame/client/index.js";

import { loadSaved, updateSaved } from "./saved.js";

/** @import { Conn, Match, Request } from "/minigame/client/index.js" */

const SERVER = `${location.origin.replace(/^http/, "ws")}/ws`;
const RETRY_MS = 1000;
/** @type {number[]} A player with a seat retries after these refusals, or the seat would be lost. */
const RETRIED = [Code.Denied, Code.Busy, Code.Unavailable];
/** Two are enough, unless the server is in trouble. */
const LEAVE_ATTEMPTS = 5;

const pause = () => new Promise((done) => setTimeout(done, RETRY_MS));

/**
 * Asks which version of each game to play, until the server answers, since a guess could be an old one.
 * @returns {Promise<Record<string, number | undefined>>} An empty object if the server has no such list.
 */
export async function fetchVersions() {
  for (;;) {
    const response = await fetch("/minigame/versions.json").catch(() => null);
    if (response?.status === 404) return {};
    const versions = response?.ok && await response.json().catch(() => null);
    if (versions) return versions;
    await pause();
  }
}

/**
 * Dials until the server answers. It fails with a Refusal if that says no.
 * @param {{name?: string, hasSeat: boolean, retry?: () => boolean}} options Retry is asked after each failure.
 * @returns {Promise<Conn | null>} Null if retry has said no
 */
export async function connect({ name, hasSeat, retry = () => true }) {
  for (;;) {
    try {
      return await dial(SERVER, { name, reconnectMs: Infinity });
    } catch (error) {
      if (error instanceof Refusal && !(hasSeat && RETRIED.includes(error.code))) throw error;
    }
    if (!retry()) return null;
    await pause();
  }
}

/**
 * Joins, and does not lose a seat to a server that is busy for a moment. A place in the queue that was not kept is asked for anew.
 * @param {Conn} conn
 * @param {Request} request
 * @param {() => boolean} wanted Whether the player is still waiting
 * @returns {Promise<Match>}
 */
export async function enter(conn, request, wanted) {
  try {
    return await conn.join(request);
  } catch (error) {
    if (!(error instanceof Refusal && request.token)) throw error;
    if (error.code === Code.NoSeat && request.gameID) return conn.join({ ...request, token: undefined });
    if (!RETRIED.includes(error.code)) throw error;
    await pause();
    if (!wanted()) throw error;
    return enter(conn, request, wanted);
  }
}

/**
 * Gives up a seat or a place in the queue, however long the server is out of reach, and closes the connection.
 * @param {string} token
 * @param {Conn | null} [conn] The one that holds it, if any
 */
export async function giveUp(token, conn) {
  const others = () => (loadSaved().leaving ?? []).filter((other) => other !== token);
  updateSaved({ leaving: [...others(), token] });
  conn ??= await connect({ hasSeat: true }).catch(() => null);
  if (!conn) return; // the next load of the page tries again
  for (let attempt = 0; attempt < LEAVE_ATTEMPTS; attempt++) {
    conn.leave();
    if (await isGone(conn, token)) break;
  }
  updateSaved({ leaving: others() });
  conn.close();
}

/**
 * Asks for a seat back. A link may be dead without anyone knowing yet, so only a refusal proves that a leave has arrived.
 * @param {Conn} conn
 * @param {string} token
 */
async function isGone(conn, token) {
  try {
    await conn.join({ token, onWaiting: () => conn.leave() });
  } catch (error) {
    if (error instanceof Refusal && !RETRIED.includes(error.code)) return true;
    if (!(error instanceof OverError)) await pause();
  }
  return false;
}
