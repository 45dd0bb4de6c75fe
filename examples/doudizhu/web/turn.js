// The player's controls at the table: the hand, the buttons, and the line of advice.

import { hints, judge } from "./advice.js";
import { $, button } from "./dom.js";
import { Hand } from "./hand.js";
import { classify, describe } from "./plays.js";
import { BIDDING, FINISHED } from "./view.js";

/** @import { Move } from "./messages.js" */
/** @import { View } from "./view.js" */

const BIDS = [1, 2, 3];

export class TurnControls {
  #send;
  #hand = new Hand($("#hand"), () => this.#select(null));
  /** @type {View | null} */
  #view = null;
  /** What to say during another's turn. */
  #waiting = "";
  /** @type {number[][]} This turn's legal plays. */
  #hints = [];
  /** @type {number | null} The one that is selected. */
  #hint = null;
  /** This turn's move is on its way. */
  #sent = false;

  /** @param {(view: View, move: Move) => Promise<void>} send Fails if the move is refused. */
  constructor(send) {
    this.#send = send;
    for (const bid of BIDS) $(`#bid${bid}`).onclick = () => this.#move({ bid });
    $("#pass").onclick = () => this.#move({});
    $("#play").onclick = () => this.#move({ cards: this.#hand.selected });
    $("#clear").onclick = () => this.#select(null, []);
    $("#hint").onclick = () => {
      const next = ((this.#hint ?? -1) + 1) % this.#hints.length;
      this.#select(next, this.#hints[next]);
    };
  }

  /**
   * @param {View} view
   * @param {string} waiting
   */
  show(view, waiting) {
    // A view also comes when someone drops or returns, and is then no new turn.
    if (view.round !== this.#view?.round || view.move !== this.#view.move) {
      this.#hints = view.turn === view.viewer && view.phase !== BIDDING ? hints(view.hand, classify(view.toBeat)) : [];
      this.#hint = null;
      this.#sent = false;
    }
    this.#view = view;
    this.#waiting = waiting;
    this.#hand.show(view.hand);
    this.#render();
  }

  /**
   * @param {number | null} hint
   * @param {number[]} [cards]
   */
  #select(hint, cards) {
    this.#hint = hint;
    if (cards) this.#hand.select(cards);
    this.#render();
  }

  /** @param {Move} move */
  async #move(move) {
    const view = this.#view;
    if (!view) return;
    this.#sent = true;
    this.#select(null, move.cards ?? []);
    try {
      await this.#send(view, move);
    } catch (error) {
      if (view.round !== this.#view?.round || view.move !== this.#view.move) return; // its time ran out
      this.#sent = false;
      this.#render();
      say(`That move was not taken: ${error instanceof Error ? error.message : error}`, "bad");
    }
  }

  #render() {
    const view = this.#view;
    if (!view) return;
    const mine = view.turn === view.viewer && view.phase !== FINISHED && !this.#sent, bidding = view.phase === BIDDING;
    const selected = this.#hand.selected, last = classify(view.toBeat), stuck = !bidding && this.#hints.length === 0;
    // Until the player's turn, nobody knows what there will be to beat.
    const verdict = selected.length > 0 && !bidding ? judge(selected, mine ? last : null) : null;

    $("#actions").dataset.turn = !mine ? "none" : bidding ? "bid" : "play";
    for (const bid of BIDS) button(`#bid${bid}`).disabled = bid <= view.bid;
    button("#pass").disabled = !bidding && !last;
    $("#pass").classList.toggle("primary", stuck);
    button("#hint").disabled = stuck;
    button("#play").disabled = !verdict?.legal;
    button("#clear").disabled = selected.length === 0;

    if (this.#sent) say("Sending…");
    else if (verdict && this.#hint !== null) say(`${verdict.text} (hint ${this.#hint + 1} of ${this.#hints.length})`, "good");
    else if (verdict) say(verdict.text, verdict.legal ? "good" : "bad");
    else if (!mine) say(this.#waiting);
    else if (bidding) say("Bid to be the landlord, or pass", "prompt");
    else if (!last) say("Your lead: tap or drag across cards", "prompt");
    else say(stuck ? `You have nothing that beats the ${describe(last)}` : `Beat the ${describe(last)}, or pass`, "prompt");
  }
}

/**
 * @param {string} text
 * @param {"" | "prompt" | "good" | "bad"} [tone]
 */
function say(text, tone = "") {
  $("#advice").textContent = text;
  $("#advice").className = tone;
}
