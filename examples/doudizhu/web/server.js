// What this page's server offers. The game's own server.json is empty, and a server
// with accounts or stakes answers that path itself.

import { profile } from "./storage.js";

/**
 * @typedef {object} Stake
 * @property {string} queue
 * @property {number} chipsPerPoint
 * @property {number} minChips
 *
 * @typedef {object} ServerSettings
 * @property {string} [account] The path of a guest's Account. With one, guests sign in.
 * @property {Stake[]} [stakes]
 * @property {string} [seatQueue] Asking for it gets a guest her seat back, or a refusal.
 *
 * @typedef {object} Account
 * @property {number} chips
 * @property {boolean} seated
 * @property {string} [queue] Of her seat.
 * @property {boolean} [unsettled] She has chips riding on a table that she no longer sits at.
 * @property {number} [won] Her chips from the room that was asked about, once it is settled.
 */

const GAME_ID = "doudizhu", SECRET_BYTES = 16, RETRY_MS = 1000;

export const pause = () => new Promise((done) => setTimeout(done, RETRY_MS));

/**
 * Tries until the server answers, since a wrong guess would seat a guest without her chips.
 * @param {string} path
 * @returns {Promise<unknown>} An empty object if the server has no such path.
 */
async function fetchSettings(path) {
  for (;;) {
    const response = await fetch(path).catch(() => null);
    if (response?.status === 404) return {};
    const parsed = response?.ok && await response.json().catch(() => null);
    if (parsed) return parsed;
    await pause();
  }
}

const [settings, versions] = /** @type {[ServerSettings, Record<string, number | undefined>]} */ (
  await Promise.all(["server.json", "/minigame/versions.json"].map(fetchSettings)));

export const game = { gameID: GAME_ID, version: versions[GAME_ID] ?? 1 };
export const stakes = settings.stakes ?? [];
export const hasAccounts = Boolean(settings.account);
export const { seatQueue } = settings;
export const socketURL = `${location.origin.replace(/^http/, "ws")}/ws`;

/** @param {string | undefined} queue */
export const stakeOf = (queue) => stakes.find((stake) => stake.queue === queue);

/**
 * Returns the request for a queue, or nothing if that would leave the stake to the server.
 * @param {string} queue
 */
export const queueRequest = (queue) => (stakes.length === 0 || stakeOf(queue) ? { ...game, queue } : undefined);

/** Returns the guest's secret, which this browser makes up once. It is empty where nobody signs in. */
export function secret() {
  if (!settings.account) return "";
  const known = profile.get();
  known.secret ??= Array.from(crypto.getRandomValues(new Uint8Array(SECRET_BYTES)), (byte) => byte.toString(16).padStart(2, "0")).join("");
  profile.set(known);
  return known.secret;
}

/**
 * @param {string} [room] The id of a room whose winnings are wanted.
 * @returns {Promise<Account | null>} Null if there is none, or it cannot be had just now.
 */
export async function fetchAccount(room) {
  if (!settings.account) return null;
  const url = new URL(settings.account, location.href);
  if (room) url.searchParams.set("room", room);
  const response = await fetch(url, { headers: { Authorization: `Bearer ${secret()}` }, cache: "no-store" }).catch(() => null);
  return response?.ok ? response.json().catch(() => null) : null;
}
