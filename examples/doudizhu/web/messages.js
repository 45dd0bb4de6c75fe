// Writes the commands of Dou Dizhu, and reads its events. docs/doudizhu.md gives the layouts.

import { Reader, Writer } from "/minigame/wire.js";

import { SEATS, readCards } from "./view.js";

/** @import { Message } from "/minigame/client/index.js" */
/** @import { View } from "./view.js" */

/**
 * What a seat does on its turn. It is a pass if it has neither a bid nor cards.
 * @typedef {{bid?: number, cards?: number[], timedOut?: boolean}} Move
 *
 * @typedef {object} Score How a round ended.
 * @property {number} round
 * @property {number} bid
 * @property {number} bombs
 * @property {boolean} spring
 * @property {number[]} points By seat.
 *
 * @typedef {{kind: "deal", seat: number, round: number}
 *   | {kind: "move", seat: number, move: Move}
 *   | {kind: "landlord", seat: number}
 *   | {kind: "score", seat: number, score: Score}} GameEvent
 */

const BID = 1, PLAY = 2, PASS = 3;
const DEALT = 16, HAS_BID = 17, PASSED = 18, LANDLORD = 19, PLAYED = 20, WENT_OUT = 21;

/**
 * @param {View} view The one that the player acted on.
 * @param {Move} move
 * @returns {Message}
 */
export function encodeMove(view, { bid, cards }) {
  const w = new Writer();
  w.uint16(view.round);
  w.uint16(view.move);
  for (const byte of cards ? [cards.length, ...cards] : bid ? [bid] : []) w.uint8(byte);
  return { opcode: cards ? PLAY : bid ? BID : PASS, payload: w.bytes() };
}

/**
 * @param {Message} message
 * @returns {GameEvent | null} Null for an opcode that this page does not know.
 */
export function decodeEvent({ opcode, payload }) {
  if (opcode < DEALT || opcode > WENT_OUT) return null;
  const r = new Reader(payload), seat = r.uint8();
  switch (opcode) {
    case DEALT: return { kind: "deal", seat, round: r.uint16() };
    case HAS_BID: return { kind: "move", seat, move: { bid: r.uint8() } };
    case PASSED: return { kind: "move", seat, move: { timedOut: r.bool() } };
    case LANDLORD: return { kind: "landlord", seat };
    case PLAYED: return { kind: "move", seat, move: { timedOut: r.bool(), cards: readCards(r) } };
  }
  const round = r.uint16(), bid = r.uint8(), bombs = r.uint8(), spring = r.bool();
  const points = Array.from({ length: SEATS }, () => Number(r.varint64()));
  return { kind: "score", seat, score: { round, bid, bombs, spring, points } };
}
