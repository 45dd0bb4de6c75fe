// Makes the elements of playing cards, which cards.css draws.

import { make } from "./dom.js";
import { BIG_JOKER, SMALL_JOKER, THREE, countRanks, rankOf } from "./plays.js";

const RANKS = ["3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A", "2"];
const SUITS = "♠♥♣♦", SUIT_NAMES = ["spades", "hearts", "clubs", "diamonds"];
/** @type {Record<string, string | undefined>} */
const COURTS = { J: "♞", Q: "♛", K: "♚" };
/** After a symbol, this keeps a phone from drawing it as an emoji. */
const AS_TEXT = "\uFE0E";

/**
 * @param {number} id
 * @param {"span" | "button"} [tag]
 */
export function makeCard(id, tag = "span") {
  const card = make(tag, id % 2 ? "card red" : "card"), rank = rankOf(id);
  card.dataset.id = String(id);
  if (tag === "span") card.role = "img";
  if (rank >= SMALL_JOKER) {
    card.ariaLabel = rank === BIG_JOKER ? "big joker" : "small joker";
    card.append(make("span", "index joker", ..."JOKER".split("").map((letter) => make("b", "", letter))), make("span", "hat"));
    return card;
  }
  const name = RANKS[rank - THREE], suit = SUITS[id % 4] + AS_TEXT, court = COURTS[name];
  card.ariaLabel = `${name} of ${SUIT_NAMES[id % 4]}`;
  card.append(
    make("span", "index", make("b", name === "10" ? "ten" : "", name), suit),
    court ? make("span", "court", court + AS_TEXT) : make("span", "pip", suit),
  );
  return card;
}

export const makeBack = () => make("span", "card back");

/**
 * Lays out cards on the table, with a play's body ahead of its wings.
 * @param {number[]} cards
 */
export function makeFan(cards) {
  const counts = countRanks(cards);
  const ordered = [...cards].sort((a, b) => counts[rankOf(b)] - counts[rankOf(a)] || b - a);
  return make("span", "fan", ...ordered.map((id) => makeCard(id)));
}
