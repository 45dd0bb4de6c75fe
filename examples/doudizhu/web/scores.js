// Shows points: of a round, of the match so far, and at its end.

import { makeFan } from "./cards.js";
import { $, button, make, showScreen } from "./dom.js";
import { queueRequest } from "./server.js";

/** @import { Round } from "./history.js" */

/**
 * @typedef {object} Sheet Its lists are by seat, but for the rounds.
 * @property {string[]} names
 * @property {number} own The player's seat.
 * @property {Round[]} rounds
 * @property {number} lastRound The number of the match's last.
 * @property {number[]} totals
 *
 * @typedef {object} Ending
 * @property {Sheet} sheet
 * @property {boolean} aborted
 * @property {boolean} [botPlayed]
 * @property {string} [roomID]
 * @property {boolean} [free] The server has stakes, but this room had none.
 * @property {string[]} [people] The names of the players who are no bots.
 * @property {string} code Of a private room.
 * @property {string} queue It is also empty if it is not known.
 */

/** A tap that was meant for the last play must not dismiss the result. */
const READING_MS = 800;

/** @param {number} n */
export const signed = (n) => (n > 0 ? `+${n}` : n < 0 ? `−${-n}` : "0");

/** @param {Sheet} sheet */
export function makeScoreSheet({ names, own, rounds, totals }) {
  /**
   * @param {string} title
   * @param {number[]} points
   * @param {number} [landlord]
   */
  const makeRow = (title, points, landlord) => make("tr", "", make("th", "", title), ...points.map((n, seat) => {
    const cell = make("td", n > 0 ? "good" : n < 0 ? "bad" : "", signed(n));
    cell.classList.toggle("crowned", seat === landlord);
    return cell;
  }));
  return make("table", "",
    make("thead", "", make("tr", "", make("td", ""), ...names.map((name, seat) => make("th", seat === own ? "own" : "", name)))),
    make("tbody", "", ...rounds.map(({ round, points, landlord }) => makeRow(`Round ${round}`, points, landlord))),
    make("tfoot", "", makeRow("Total", totals)));
}

/**
 * Tells how the latest round ended.
 * @param {Sheet} sheet
 */
export function makeRoundSummary({ names, own, rounds }) {
  const last = rounds.at(-1);
  if (!last) return [];
  const { round, landlord, out, lastCards, bid, bombs, spring, points } = last;
  const reasons = [`Bid ${bid}`];
  if (bombs > 0) reasons.push(`${bombs === 1 ? "a bomb" : `${bombs} bombs`} ×${2 ** bombs}`);
  if (spring) reasons.push("spring ×2");
  return [
    make("strong", "", `Round ${round}: the ${out === landlord ? "landlord wins" : "peasants win"}`),
    make("span", "went-out", `${out === own ? "You" : names[out]} went out with`),
    makeFan(lastCards),
    make("span", "", `${reasons.join(", ")}: `, make("b", points[own] > 0 ? "good" : "bad", `${signed(points[own])} for you`)),
  ];
}

/** @param {Ending} ending */
function describeEnd({ sheet, aborted }) {
  if (aborted) return ["The server ended it early. Only finished rounds are scored."];
  if (sheet.rounds.at(-1)?.round !== sheet.lastRound) return ["The match ended while you were away."];
  return makeRoundSummary(sheet);
}

/** @param {Ending} ending */
export function showResult(ending) {
  const { sheet, aborted, botPlayed, code, queue, free } = ending;
  const total = sheet.totals[sheet.own];
  $("#verdict").textContent = aborted ? "The match was stopped" : total > 0 ? "You win!" : total < 0 ? "You lose" : "A draw";
  $("#verdict").classList.toggle("won", !aborted && total > 0);
  $("#last-round").replaceChildren(...describeEnd(ending));
  $("#bot-played").hidden = !botPlayed;
  $("#winnings").textContent = free ? "This room plays for no chips" : "";
  $("#winnings").className = "faint";
  $("#result .chips").hidden = Boolean(free);
  $("#result .sheet").replaceChildren(makeScoreSheet(sheet));
  $("#again").textContent = code ? "Play again together" : "Play again";
  $("#again").hidden = !code && !queueRequest(queue);
  $("#result .stake-warning").hidden = !code;
  const buttons = [button("#again"), button("#to-menu")];
  for (const b of buttons) b.disabled = true;
  setTimeout(() => buttons.forEach((b) => (b.disabled = false)), READING_MS);
  showScreen("result");
}
