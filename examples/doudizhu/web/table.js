// Shows a match: the seats, their last moves, the kitty and the clock.

import { makeBack, makeFan } from "./cards.js";
import { $, find, make, showScreen } from "./dom.js";
import { recordEvent, recordView } from "./history.js";
import { invitation } from "./invitation.js";
import { decodeEvent, encodeMove } from "./messages.js";
import { classify, describe, isBomb } from "./plays.js";
import { makeRoundSummary, makeScoreSheet, signed } from "./scores.js";
import { stakeOf } from "./server.js";
import { TurnControls } from "./turn.js";
import { BIDDING, FINISHED, SEATS, decodeView } from "./view.js";

/** @import { Match } from "/minigame/client/index.js" */
/** @import { History } from "./history.js" */
/** @import { Move } from "./messages.js" */
/** @import { Sheet } from "./scores.js" */
/** @import { View } from "./view.js" */

/** The seats' elements, from the player's own in the order of play, which is anticlockwise. */
const SEAT_SELECTORS = ["#own", "#right", "#left"];
const CLOCK_MS = 200, URGENT_SECONDS = 5, NEWS_MS = 7000;

export class Table {
  #match;
  #history;
  #controls;
  /** Of a match of one round. */
  #title = "Dou Dizhu";
  /** @type {View | null} */
  #view = null;
  /** Of this turn, by performance.now(). */
  #deadline = 0;
  /** @type {number[]} The ids of the people whom a bot is playing for. */
  #standIns = [];
  #clock = setInterval(() => this.#showClock(), CLOCK_MS);
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #newsTimer;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #welcomeTimer;

  /**
   * @param {Match} match Not yet running.
   * @param {History} history It is kept up to date.
   */
  constructor(match, history) {
    this.#match = match;
    this.#history = history;
    this.#controls = new TurnControls((view, move) => match.call(encodeMove(view, move)));
    match.on("view", ({ payload }) => {
      this.#view = decodeView(payload);
      this.#deadline = performance.now() + this.#view.timeLeftMs;
      recordView(history, this.#view);
      this.#render();
      showScreen("table");
    });
    match.on("event", (message) => {
      const event = decodeEvent(message);
      if (event) recordEvent(history, event);
      if (event?.kind === "score") this.#announce(...makeRoundSummary(this.sheet));
      if (event?.kind === "move" && event.seat === this.#view?.viewer) this.#announce();
    });
    match.on("standIns", ({ players, returned }) => {
      this.#standIns = players;
      this.#render();
      history.botPlayed ||= returned === match.info.self || players.includes(match.info.self);
      if (returned === match.info.self) this.#welcomeBack();
    });
    $("#news").onclick = () => this.#announce();
    $("#show-scores").onclick = () => find("#scores", HTMLDialogElement).showModal();
    if (invitation()) this.#announce(`Your invitation to room ${invitation()} waits until after this match.`);
    else this.#announce();
  }

  /** @param {string} queue The table's. */
  showStake(queue) {
    const stake = stakeOf(queue);
    if (stake) this.#title = `${stake.chipsPerPoint} chips a point`;
    this.#render();
  }

  /** @returns {Sheet} */
  get sheet() {
    const { players, self } = this.#match.info;
    return {
      names: players.map(({ name }) => name),
      own: players.findIndex(({ id }) => id === self),
      rounds: this.#history.rounds,
      lastRound: this.#view?.rounds ?? 0,
      totals: players.map((_, seat) => Number(this.#view?.seats[seat].score ?? 0)),
    };
  }

  close() {
    clearInterval(this.#clock);
    clearTimeout(this.#newsTimer);
    clearTimeout(this.#welcomeTimer);
    $("#returned").hidden = true;
  }

  #welcomeBack() {
    clearTimeout(this.#welcomeTimer);
    $("#returned").hidden = false;
    this.#welcomeTimer = setTimeout(() => ($("#returned").hidden = true), NEWS_MS);
  }

  /**
   * Shows news for a while, clear of the hand and the buttons, since the next turn's clock is running.
   * @param {...(Node | string)} content None takes the news down.
   */
  #announce(...content) {
    clearTimeout(this.#newsTimer);
    $("#news").replaceChildren(...content);
    if (content.length > 0) this.#newsTimer = setTimeout(() => this.#announce(), NEWS_MS);
  }

  #render() {
    const view = this.#view;
    if (!view) return;
    const bidding = view.phase === BIDDING, sheet = this.sheet;
    $("#round").textContent = view.rounds > 1 ? `Round ${view.round} of ${view.rounds}` : this.#title;
    $("#stake").textContent = describeStake(view);
    $("#kitty").replaceChildren(bidding ? make("span", "fan", makeBack(), makeBack(), makeBack()) : makeFan(view.kitty));
    $("#scores .sheet").replaceChildren(makeScoreSheet(sheet));
    SEAT_SELECTORS.forEach((selector, i) => this.#showSeat(view, selector, (view.viewer + i) % SEATS));
    if (view.turn === view.viewer && view.toBeat.length > 0) this.#announce(); // the news may hide what is to be beaten
    this.#controls.show(view, view.phase === FINISHED ? "" : `Waiting for ${sheet.names[view.turn]}`);
    this.#showClock();
  }

  /**
   * @param {View} view
   * @param {string} selector
   * @param {number} seat
   */
  #showSeat(view, selector, seat) {
    const player = this.#match.info.players[seat], { held, score } = view.seats[seat];
    const role = view.phase === BIDDING ? "" : seat === view.landlord ? "Landlord" : "Peasant";
    const toMove = seat === view.turn && view.phase !== FINISHED;
    $(selector).classList.toggle("to-move", toMove);
    $(selector).classList.toggle("landlord", role === "Landlord");
    $(`${selector} .name`).textContent = player.name;
    $(`${selector} .role`).textContent = role;
    $(`${selector} .bot`).textContent = this.#standIns.includes(player.id) ? "A bot is playing" : "";
    $(`${selector} .score`).textContent = view.rounds > 1 ? `${signed(Number(score))} pts` : "";
    $(`${selector} .held`).textContent = String(held);
    $(`${selector} .held`).ariaLabel = `${held} cards left`;
    $(`${selector} .held`).classList.toggle("few", held <= 2);

    const move = toMove ? null : this.#history.lastMoves[seat], shown = $(`${selector} .move`);
    shown.classList.toggle("beaten", Boolean(move?.cards) && view.toBeat.length > 0 && seat !== view.leader);
    // Left alone, a move does not slide in again at every view.
    if (shown.dataset.move === JSON.stringify(move)) return;
    shown.dataset.move = JSON.stringify(move);
    shown.replaceChildren(...(move ? makeMove(move, view.phase === BIDDING) : []));
  }

  #showClock() {
    const seconds = Math.max(Math.ceil((this.#deadline - performance.now()) / 1000), 0);
    for (const clock of document.querySelectorAll(".clock")) {
      clock.textContent = seconds < 100 ? String(seconds) : `${Math.ceil(seconds / 60)}m`;
      clock.classList.toggle("urgent", seconds <= URGENT_SECONDS);
    }
  }
}

/** @param {View} view */
function describeStake({ phase, deals, bid, bombs }) {
  if (phase !== BIDDING) return bombs > 0 ? `Stake ${bid} × ${2 ** bombs}` : `Stake ${bid}`;
  if (bid > 0) return `Highest bid ${bid}`;
  return deals > 1 ? "Dealt again" : "Bidding";
}

/**
 * @param {Move} move
 * @param {boolean} bidding
 */
function makeMove({ bid, cards, timedOut }, bidding) {
  const play = cards && classify(cards);
  if (cards && play) return [makeFan(cards), make("span", isBomb(play) ? "caption bomb" : "caption", describe(play), timedOut ? " (out of time)" : "")];
  return [make("span", "call", bid ? `Bid ${bid}` : timedOut ? "Out of time" : bidding ? "No bid" : "Pass")];
}
