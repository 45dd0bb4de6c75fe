// Which cards make a play, and which play beats which. It mirrors Go's package cards, to
// advise the player: the server still judges every move.

export const THREE = 3, ACE = 14, TWO = 15, SMALL_JOKER = 16, BIG_JOKER = 17;
/** The fewest ranks in a chain, by the cards of each rank. Fours make no chains. */
export const SHORTEST_CHAIN = [Infinity, 5, 3, 2, Infinity];
const LONGEST_PLAY = 20;

/**
 * A body, which is a run of ranks with equally many cards of each, and perhaps wings.
 * @typedef {object} Play
 * @property {number} copies Of each rank in the body.
 * @property {number} length Ranks in the body.
 * @property {number} wing Cards in one wing: 0, 1 or 2.
 * @property {number} low The body's lowest rank.
 */

/** @type {Play} */
const ROCKET = { copies: 1, length: 2, wing: 0, low: SMALL_JOKER };

/** @param {number} card */
export const rankOf = (card) => (card === 53 ? BIG_JOKER : (card >> 2) + THREE);

/** @param {Play} play */
export const isBomb = (play) => play === ROCKET || (play.copies === 4 && play.wing === 0);

/** @param {Play} play */
const wingsOf = ({ copies, length }) => (copies === 4 ? 2 : length);

/** @param {Play} play */
const sizeOf = (play) => play.copies * play.length + wingsOf(play) * play.wing;

/**
 * @param {number[]} cards
 * @returns {number[]} How many there are of each rank, indexed by rank.
 */
export function countRanks(cards) {
  const counts = Array(BIG_JOKER + 1).fill(0);
  for (const card of cards) counts[rankOf(card)]++;
  return counts;
}

/**
 * @param {number[]} cards Distinct ids, in any order.
 * @returns {Play | null}
 */
export function classify(cards) {
  const counts = countRanks(cards);
  if (counts[SMALL_JOKER] && counts[BIG_JOKER]) return cards.length === 2 ? ROCKET : null;
  /** @param {number} n */
  const ranksWith = (n) => counts.filter((count) => count === n).length;
  if (cards.length === 0 || cards.length > LONGEST_PLAY) return null;
  // No wing has more cards of a rank than the body. A trio next to the body is no
  // wing either, so a body is always a whole run.
  const copies = Math.max(...counts);
  for (let low = counts.indexOf(copies); low >= 0;) {
    let length = 1;
    while (low + length <= ACE && counts[low + length] === copies) length++;
    for (const wing of copies < 3 ? [0] : [0, 1, 2]) {
      const play = { copies, length, wing, low };
      const paired = wing < 2 || ranksWith(2) === wingsOf(play);
      if (sizeOf(play) === cards.length && paired && (length === 1 || length >= SHORTEST_CHAIN[copies])) return play;
    }
    low = counts.indexOf(copies, low + length);
  }
  return null;
}

/**
 * @param {Play} a
 * @param {Play} b
 */
export const sameCategory = (a, b) => a.copies === b.copies && a.length === b.length && a.wing === b.wing;

/**
 * @param {Play} play
 * @param {Play} last
 */
export function beats(play, last) {
  if (isBomb(play) !== isBomb(last)) return isBomb(play);
  return (isBomb(play) || sameCategory(play, last)) && play.low > last.low;
}

/**
 * @param {Play} play
 * @returns {string} Such as "trio with a pair" or "chain of 5".
 */
export function describe(play) {
  if (isBomb(play)) return play === ROCKET ? "rocket" : "bomb";
  const { copies, length, wing } = play;
  const body = length > 1 ? `chain of ${length}${["", "", " pairs", " trios"][copies]}` : ["", "single", "pair", "trio", "four"][copies];
  if (wing === 0) return body;
  const wings = wingsOf(play), name = wing === 1 ? "single" : "pair";
  return wings === 1 ? `${body} with a ${name}` : `${body} with ${wings} ${name}s`;
}

/**
 * Lists each choice of ranks in a hand that beats the last play or, without one, that is a play.
 * @param {number[]} hand
 * @param {Play | null} last
 * @returns {{cards: number[], play: Play}[]}
 */
export function answers(hand, last) {
  const byRank = Array.from({ length: BIG_JOKER + 1 }, (_, rank) => hand.filter((card) => rankOf(card) === rank));
  const jokers = [...byRank[BIG_JOKER], ...byRank[SMALL_JOKER]];
  const found = jokers.length === 2 && last !== ROCKET ? [{ cards: jokers, play: ROCKET }] : [];

  /**
   * Completes the chosen cards in every way, with wings of one rank or above.
   * @param {Play} play
   * @param {number[]} chosen
   * @param {number} from
   */
  function addWings(play, chosen, from) {
    if (chosen.length === sizeOf(play)) {
      const made = classify(chosen); // which knows the forbidden wings, and the chains that are too short
      if (made && sameCategory(made, play) && made.low === play.low) found.push({ cards: chosen, play });
      return;
    }
    for (let rank = from; rank <= BIG_JOKER; rank++) {
      const inBody = rank >= play.low && rank < play.low + play.length;
      const spare = inBody ? [] : byRank[rank].filter((card) => !chosen.includes(card));
      if (spare.length >= play.wing) addWings(play, [...chosen, ...spare.slice(0, play.wing)], rank);
    }
  }

  for (let copies = 1; copies <= 4; copies++) {
    for (let low = THREE; low <= BIG_JOKER; low++) {
      for (let high = low; (high === low || high <= ACE) && byRank[high].length >= copies; high++) {
        const body = byRank.slice(low, high + 1).flatMap((cards) => cards.slice(0, copies));
        for (const wing of copies < 3 ? [0] : [0, 1, 2]) {
          const play = { copies, length: high - low + 1, wing, low };
          if (sizeOf(play) <= LONGEST_PLAY && (!last || beats(play, last))) addWings(play, body, THREE);
        }
      }
    }
  }
  return found;
}
