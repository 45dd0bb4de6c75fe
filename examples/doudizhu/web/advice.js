// Advises the player: which plays to hint at, and what the selected cards amount to.

import { ACE, BIG_JOKER, SHORTEST_CHAIN, SMALL_JOKER, THREE, answers, beats, classify, countRanks, describe, isBomb, rankOf, sameCategory } from "./plays.js";

/** @import { Play } from "./plays.js" */

/** The kinds of hint, in the order in which they are given. */
const GOES_OUT = 0, BOMBS_TO_GO_OUT = 1, PLAIN = 2, BOMBS = 3, BREAKS_A_BOMB = 4;

/**
 * Lists every legal play, the sensible ones first: those that leave a hand that takes
 * the fewest turns, and of those the lowest.
 * @param {number[]} hand
 * @param {Play | null} last
 * @returns {number[][]}
 */
export function hints(hand, last) {
  const held = countRanks(hand);
  /** @param {number} card */
  const inBomb = (card) => held[rankOf(card)] === 4 || (rankOf(card) >= SMALL_JOKER && held[SMALL_JOKER] + held[BIG_JOKER] === 2);
  const rated = answers(hand, last).map(({ cards, play }) => {
    const rest = hand.filter((card) => !cards.includes(card));
    let kind = cards.some(inBomb) ? BREAKS_A_BOMB : PLAIN;
    if (isBomb(play)) kind = classify(rest) ? BOMBS_TO_GO_OUT : BOMBS;
    if (rest.length === 0) kind = GOES_OUT;
    const rankSum = cards.reduce((sum, card) => sum + rankOf(card), 0);
    return { cards, kind, turns: estimateTurns(countRanks(rest), THREE, 0), low: play.low, rankSum };
  });
  rated.sort((a, b) => a.kind - b.kind || a.turns - b.turns || a.low - b.low || a.rankSum / a.cards.length - b.rankSum / b.cards.length);
  return rated.map(({ cards }) => cards);
}

/**
 * Estimates the fewest plays that cards split into, by trying every chain from a rank up.
 * @param {number[]} counts
 * @param {number} from
 * @param {number} wings How many the chains taken so far can carry.
 * @returns {number}
 */
function estimateTurns(counts, from, wings) {
  const groups = counts.filter((n) => n > 0), trios = groups.filter((n) => n === 3).length;
  let best = groups.length - Math.min(wings + trios, groups.filter((n) => n < 3).length);
  for (let low = from; low < ACE; low++) {
    for (let copies = 1; copies <= Math.min(counts[low], 3); copies++) {
      const rest = [...counts];
      for (let high = low; high <= ACE && rest[high] >= copies; high++) {
        rest[high] -= copies;
        const length = high - low + 1;
        if (length >= SHORTEST_CHAIN[copies]) best = Math.min(best, 1 + estimateTurns(rest, low, copies === 3 ? wings + length : wings));
      }
    }
  }
  return best;
}

/**
 * Says what some cards are, or why they cannot be played.
 * @param {number[]} cards One or more.
 * @param {Play | null} last
 * @returns {{legal: boolean, text: string}}
 */
export function judge(cards, last) {
  const play = classify(cards);
  if (!play) return { legal: false, text: whyNoPlay(cards) };
  const name = describe(play);
  if (!last || beats(play, last)) return { legal: true, text: isBomb(play) ? `A ${name}: it doubles the stake` : `A ${name}` };
  if (last.low === SMALL_JOKER && isBomb(last)) return { legal: false, text: "Nothing beats the rocket" };
  if (sameCategory(play, last)) return { legal: false, text: `Too low: you need a higher ${name}` };
  return { legal: false, text: `A ${name} cannot beat a ${describe(last)}` };
}

/** @param {number[]} cards */
function whyNoPlay(cards) {
  const counts = countRanks(cards), copies = Math.max(...counts);
  const low = counts.findIndex((n) => n > 0), high = low + cards.length / copies - 1;
  const isRun = copies < 4 && Number.isInteger(high) && counts.slice(low, high + 1).every((n) => n === copies);
  if (counts[SMALL_JOKER] && counts[BIG_JOKER]) return "The two jokers go together only as the rocket";
  if (isRun && high > ACE) return "A chain cannot hold a 2 or a joker";
  if (isRun) return `A chain needs at least ${SHORTEST_CHAIN[copies]} ${copies === 1 ? "cards" : "pairs"} in a row`;
  if (copies === 3) return "Each trio carries one single or one pair";
  if (copies === 4) return "Four of a kind carry two singles or two pairs";
  return "These cards make no set and no chain";
}
