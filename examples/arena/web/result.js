// The result of a match. Names go in as text, never as markup.

import { EndReason } from "/minigame/client/index.js";

import { TEAMS, nameOf } from "./looks.js";

/** @import { Player, Result } from "/minigame/client/index.js" */

/**
 * All that the screen shows, in a form that JSON can keep.
 * @typedef {object} Summary
 * @property {number} reason
 * @property {boolean} [botPlayed] In the player's place, for some of the match
 * @property {{name: string, team: number, role: string, kills: number, outcome: number, own: boolean}[]} rows
 */

const HEADINGS = ["No result", "Victory", "Defeat", "Draw"];
const OUTCOMES = ["", "won", "lost", "drew"];
const REASONS = ["One team is left standing.", "Time is up.", "A team has given up.", "The server stopped the match."];

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(`#result ${selector}`));

/**
 * @param {Result} result
 * @param {Player[]} players
 * @param {{actors: {player: number, team: number, role: string}[], own: {seat: number}}} view The last one
 * @returns {Summary}
 */
export function summarize({ reason, standings }, players, { actors, own }) {
  const rows = actors.map(({ player, team, role }, seat) => {
    const { score = 0, outcome = 0 } = standings.find((standing) => standing.player === player) ?? {};
    return { name: nameOf(players, player), team, role, kills: Number(score), outcome, own: seat === own.seat };
  });
  return { reason, rows: rows.sort((a, b) => a.outcome - b.outcome || a.team - b.team || b.kills - a.kills) };
}

/** @param {Summary} summary */
export function showSummary({ reason, rows, botPlayed }) {
  find("h2").textContent = HEADINGS[rows.find(({ own }) => own)?.outcome ?? 0];
  find("#reason").textContent = REASONS[reason] + (botPlayed ? " A bot played for you while you were away." : "");
  // The rules had no say in an aborted match's standings, which therefore have neither kills nor outcomes.
  const columns = reason === EndReason.Aborted ? 2 : 4;
  find("thead").replaceChildren(tableRow("th", ["Player", "Class", "Kills", "Result"].slice(0, columns)));
  find("tbody").replaceChildren(...rows.map(({ name, team, role, kills, outcome, own }) => {
    const row = tableRow("td", [name, role, String(kills), OUTCOMES[outcome]].slice(0, columns));
    row.cells[0].style.color = TEAMS[team].color;
    row.classList.toggle("own", own);
    return row;
  }));
}

/**
 * @param {"th" | "td"} tag
 * @param {string[]} texts
 */
function tableRow(tag, texts) {
  const row = document.createElement("tr");
  row.append(...texts.map((textContent) => Object.assign(document.createElement(tag), { textContent })));
  return row;
}
