// Records what a view does not hold: each seat's last move, and how each round ended.

import { BIDDING, SEATS } from "./view.js";

/** @import { GameEvent, Move, Score } from "./messages.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {Score & {landlord: number, out: number, lastCards: number[]}} Round The seat `out` went out with lastCards.
 *
 * @typedef {object} History It is plain data, to be kept across a reload.
 * @property {number} round
 * @property {number} move How many of the round's moves it has seen.
 * @property {number} landlord
 * @property {(Move | null)[]} lastMoves By seat.
 * @property {Round[]} rounds Those whose end the player was there for.
 * @property {boolean} [botPlayed] For the player, at some point.
 */

const noMoves = () => Array(SEATS).fill(null);

/** @returns {History} */
export const newHistory = () => ({ round: 0, move: 0, landlord: -1, lastMoves: noMoves(), rounds: [] });

/**
 * @param {History} history
 * @param {GameEvent} event
 */
export function recordEvent(history, event) {
  switch (event.kind) {
    case "deal":
      if (event.round !== history.round) history.move = 0;
      history.round = event.round;
      history.lastMoves = noMoves();
      break;
    case "move":
      history.move++;
      // A new lead clears the table of the passes that gave it.
      if (event.move.cards && !history.lastMoves.some((move, seat) => seat !== event.seat && move?.cards)) history.lastMoves = noMoves();
      history.lastMoves[event.seat] = event.move;
      break;
    case "landlord":
      history.lastMoves = noMoves();
      break;
    case "score":
      history.rounds.push({ ...event.score, landlord: history.landlord, out: event.seat, lastCards: history.lastMoves[event.seat]?.cards ?? [] });
  }
}

/**
 * Events are not repeated for a player who was away. The last moves then come from the view, as far as it tells.
 * @param {History} history
 * @param {View} view
 */
export function recordView(history, view) {
  history.landlord = view.landlord;
  if (history.round === view.round && history.move === view.move) return;
  history.round = view.round;
  history.move = view.move;
  history.lastMoves = noMoves();
  for (let back = 1; back <= view.passes; back++) history.lastMoves[(view.turn + SEATS - back) % SEATS] = {};
  if (view.toBeat.length > 0) history.lastMoves[view.leader] = { cards: view.toBeat };
  if (view.phase === BIDDING && view.bid > 0) history.lastMoves[view.landlord] = { bid: view.bid };
}
