// Reads a view of Dou Dizhu. docs/doudizhu.md gives the layout.

import { Reader } from "/minigame/wire.js";

export const BIDDING = 1, PLAYING = 2, FINISHED = 3;
export const SEATS = 3;
const HAND_SIZE = 17, DECK_SIZE = 54;

/**
 * @typedef {object} Seat
 * @property {number[]} played The ids of the cards, as in every list here, highest first.
 * @property {number} held How many cards are in the hand.
 * @property {bigint} score
 *
 * @typedef {object} View
 * @property {number} rounds
 * @property {number} round
 * @property {number} move Bids, plays and passes so far in this round.
 * @property {number} phase
 * @property {number} turn
 * @property {number} deals In this round, from 1.
 * @property {number} bid
 * @property {number} landlord The seat that has bid highest, or -1.
 * @property {number[]} kitty
 * @property {number[]} toBeat
 * @property {number} leader The seat that played toBeat, if that has any cards.
 * @property {number} passes
 * @property {number} bombs
 * @property {Seat[]} seats
 * @property {number} viewer The viewer's seat, or -1.
 * @property {number[]} hand The viewer's.
 * @property {number} timeLeftMs Of this turn.
 */

/**
 * @param {Uint8Array} bytes
 * @returns {View}
 */
export function decodeView(bytes) {
  const r = new Reader(bytes);
  const seat = () => (r.uint8() << 24) >> 24;
  const cards = () => readCards(r);
  const rounds = r.uint16(), round = r.uint16(), move = r.uint16();
  const phase = r.uint8(), turn = seat(), deals = r.uint8();
  const passes = r.uint8(), bid = r.uint8(), landlord = seat(), kitty = cards(), toBeat = cards(), bombs = r.uint8();
  const seats = Array.from({ length: SEATS }, (_, i) => {
    const played = cards();
    r.uint8(); // the plays
    return { played, held: HAND_SIZE - played.length + (i === landlord ? kitty.length : 0), score: BigInt(r.varint64()) };
  });
  const leader = (turn + SEATS - 1 - passes) % SEATS;
  const viewer = seat(), hand = cards(), timeLeftMs = r.uint32();
  return { rounds, round, move, phase, turn, deals, bid, landlord, kitty, toBeat, leader, passes, bombs, seats, viewer, hand, timeLeftMs };
}

/**
 * @param {Reader} r
 * @returns {number[]} The ids in a set of cards, highest first.
 */
export function readCards(r) {
  const set = BigInt(r.uint64());
  return Array.from({ length: DECK_SIZE }, (_, i) => DECK_SIZE - 1 - i).filter((id) => (set >> BigInt(id)) & 1n);
}
