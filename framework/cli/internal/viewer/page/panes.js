// Shows what the server has answered. Whatever comes from a recording goes into
// the page as a text node, never as markup.

import { align, splitChange } from "./diff.js";
import { element } from "./dom.js";
import { formatTime } from "./time.js";

export const $ = (selector) => document.querySelector(selector);

/** Shows a notice, or with no text hides it. */
export function notify(selector, text) {
  $(selector).hidden = !text;
  const node = $(`${selector} span`) ?? $(selector);
  if (node.textContent !== (text || "")) node.textContent = text || ""; // or an alert is read out again
}

export function showHeader(outline) {
  const { name, game, version, replayedBy, seed, params, reason, players } = outline;
  document.title = $("#name").textContent = name;
  $("#about").textContent = [
    `${game} version ${version}`,
    replayedBy !== version && `replayed by version ${replayedBy}`,
    `seed ${seed}`,
    ...Object.entries(params ?? {}).map(([key, value]) => `${key}=${value}`),
    reason && `recorded result: ${reason}`,
  ].filter(Boolean).join(" · ");
  for (const { id, name, outcome } of players) {
    $("#seat").add(new Option(`View of ${name} (player ${id}${outcome ? `, recorded: ${outcome}` : ""})`, id));
  }
}

export function showVerdict({ checking, checked, last, diverged, compared, findings = [], damage, incomplete, corrupt }) {
  const agrees = { all: ["good", "Verified"], outputs: ["good", "Same play"], result: ["good", "Same result"], nothing: ["", "Not compared"] };
  const [className, textContent] =
    diverged ? ["bad", "Diverges"]
    : checking ? ["", `Verifying… ${Math.min(Math.floor((100 * checked) / (last.step + 1)), 99)}%`]
    : incomplete ? ["warn", "Incomplete"]
    : damage ? ["bad", corrupt ? "Corrupt" : "Failed"]
    : agrees[compared];
  Object.assign($("#verdict"), { className, textContent });
  notify("#damage", damage && `Shown up to step ${last.step}, at ${formatTime(last.timeNs)}: ${damage}.`);
  $("#timeline").max = last.timeNs;
  $("#length").textContent = `of ${formatTime(last.timeNs)}`;
  $("#count").textContent = `of ${last.step}`;
  const parting = findings.find(({ topic }) => topic === "play")?.at;
  if (parting) $("#timeline").style.setProperty("--reach", `${(100 * parting.timeNs) / (last.timeNs || 1)}%`);
}

const countLines = (n) => `${n || "no"} ${n === 1 ? "line" : "lines"}`;

/** Shows a state or a view, with what its step changed. The scroll position stays, to watch one value. */
export function showText({ before, text }, labels) {
  const lines = document.createDocumentFragment();
  let changes = 0;
  for (const pair of align(before, text)) {
    if (pair.before !== pair.after) changes++;
    const node = lines.appendChild(line(pair.before, pair.after, "was"));
    const who = namesIn(pair.after ?? pair.before, labels);
    if (who) node.insertBefore(element("span", "who"), node.querySelector(".was")).dataset.who = who;
  }
  $("#text").replaceChildren(lines);
  $("#changes").textContent = `${countLines(changes)} changed in this step`;
}

/** Returns who is meant by each player and seat that a line does not name itself. */
const namesIn = (text, labels) => (text.match(/\b(player|seat) -?\d+\b(?! ")/g) ?? []).map((mention) => labels[mention] ?? "").join("");

/** Returns an element for each line in which two texts differ. */
export const changedLines = (beforeText, afterText, oldLabel) =>
  align(beforeText, afterText).filter(({ before, after }) => before !== after).map(({ before, after }) => line(before, after, oldLabel));

function line(before, after, oldLabel) {
  if (before === after) return element("div", "same", after);
  if (before === undefined) return element("div", "added", after);
  if (after === undefined) return element("div", "removed", before);
  const { head, was, is, tail } = splitChange(before, after);
  return element("div", "changed", head, element("mark", "", is), tail, element("span", "was", `${oldLabel} ${was}`));
}
