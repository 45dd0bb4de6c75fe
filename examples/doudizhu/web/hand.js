// The player's own cards, which a tap or a drag selects.

import { makeCard } from "./cards.js";
import { make } from "./dom.js";
import { rankOf } from "./plays.js";

/** A narrow screen shows more cards than this in two rows, so that each is a finger wide. */
const ROW = 11;

export class Hand {
  #element;
  #onChange;
  /** @type {number[]} Highest first. */
  #cards = [];
  /** @type {Set<number>} */
  #selected = new Set();
  /** @type {{pointer: number, from: number, before: number[]} | null} The card that it began on, and the selection then. */
  #drag = null;

  /**
   * @param {HTMLElement} element
   * @param {() => void} onChange Called when the player has changed the selection.
   */
  constructor(element, onChange) {
    this.#element = element;
    this.#onChange = onChange;
    element.onpointerdown = (event) => {
      const from = cardOf(event.target);
      if (from === null || event.button !== 0 || !event.isPrimary) return;
      element.setPointerCapture(event.pointerId);
      this.#drag = { pointer: event.pointerId, from, before: this.selected };
      this.#toggle(from, from, this.#drag.before);
    };
    element.onpointermove = (event) => {
      if (event.pointerId !== this.#drag?.pointer) return;
      const to = cardOf(document.elementFromPoint(event.clientX, event.clientY));
      if (to !== null && this.#cards.includes(to)) this.#toggle(this.#drag.from, to, this.#drag.before);
    };
    element.onpointerup = element.onpointercancel = (event) => {
      if (event.pointerId === this.#drag?.pointer) this.#drag = null;
    };
    // Even where nothing scrolls, Chromium takes a quick drag for a fling, and spends the next tap on stopping it.
    element.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
    element.onclick = (event) => {
      const card = cardOf(event.target), byKeyboard = event.detail === 0;
      if (card !== null && byKeyboard) this.#toggle(card, card, this.selected);
    };
  }

  get selected() {
    return this.#cards.filter((card) => this.#selected.has(card));
  }

  /** @param {number[]} cards */
  select(cards) {
    this.#selected = new Set(cards);
    for (const card of this.#element.querySelectorAll("button")) card.ariaPressed = String(this.#selected.has(Number(card.dataset.id)));
  }

  /**
   * Shows these cards. The selection outlasts the others' turns, and ends when the hand changes.
   * @param {number[]} cards Highest first.
   */
  show(cards) {
    if (String(cards) === String(this.#cards)) return;
    this.#cards = cards;
    this.#drag = null;
    const split = rowBreak(cards), rows = [cards.slice(0, split), cards.slice(split)].filter((row) => row.length > 0);
    this.#element.replaceChildren(...rows.map((row) => make("div", "row", ...row.map((id) => makeCard(id, "button")))));
    this.select([]);
  }

  /**
   * Selects the cards from one to another or, if the first was selected, puts them back.
   * @param {number} from
   * @param {number} to
   * @param {number[]} before
   */
  #toggle(from, to, before) {
    const swept = this.#cards.filter((card) => card >= Math.min(from, to) && card <= Math.max(from, to));
    this.select(before.includes(from) ? before.filter((card) => !swept.includes(card)) : [...before, ...swept]);
    this.#onChange();
  }
}

/** @param {EventTarget | null} target */
function cardOf(target) {
  const card = target instanceof Element ? target.closest("button.card") : null;
  return card instanceof HTMLElement ? Number(card.dataset.id) : null;
}

/**
 * Returns where the second row begins: near the middle, and between two ranks if both rows then fit.
 * @param {number[]} cards
 */
function rowBreak(cards) {
  if (cards.length <= ROW) return cards.length;
  const middle = cards.length >> 1;
  const fits = (/** @type {number} */ i) => Math.max(i, cards.length - i) <= ROW && rankOf(cards[i - 1]) !== rankOf(cards[i]);
  return [middle, middle + 1, middle - 1, middle + 2, middle - 2].find(fits) ?? middle;
}
