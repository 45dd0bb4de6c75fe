// Shows what the server has answered. Whatever comes from a recording goes into
// the page as a text node, never as markup.

import { align, splitChange } from "./diff.js";

export const $ = (selector) => document.querySelector(selector);

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

/** Writes a match time as 1:02.350, with hours if it has any. */
export function formatTime(ns) {
  const ms = Math.floor(ns / 1e6), minutes = Math.floor(ms / 60_000);
  const seconds = ((ms % 60_000) / 1000).toFixed(3).padStart(6, "0");
  if (minutes < 60) return `${minutes}:${seconds}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${seconds}`;
}

/** Shows a notice, or with no text hides it. */
export function notify(selector, text) {
  $(selector).hidden = !text;
  ($(`${selector} span`) ?? $(selector)).textContent = text ?? "";
}

export function showHeader(outline) {
  const { name, game, version, replayedBy, seed, params, reason, players, last } = outline;
  document.title = $("#name").textContent = name;
  $("#about").textContent = [
    `${game} version ${version}`,
    replayedBy !== version && `replayed by version ${replayedBy}`,
    `seed ${seed}`,
    ...Object.entries(params ?? {}).map(([key, value]) => `${key}=${value}`),
    reason && `result: ${reason}`,
  ].filter(Boolean).join(" · ");
  for (const { id, name, outcome } of players) {
    $("#seat").add(new Option(`View of ${name} (player ${id}${outcome ? `, ${outcome}` : ""})`, id));
  }
  $("#timeline").max = last.timeNs;
  $("#length").textContent = `of ${formatTime(last.timeNs)}`;
  $("#count").textContent = `of ${last.step}`;
}

export function showVerdict({ checking, checked, last, divergence, damage, incomplete }) {
  const [className, textContent] =
    divergence ? ["bad", "Diverges"]
    : checking ? ["", `Verifying… ${Math.floor((100 * checked) / (last.step + 1))}%`]
    : incomplete ? ["warn", "Incomplete"]
    : damage ? ["bad", "Corrupt"]
    : ["good", "Verified"];
  Object.assign($("#verdict"), { className, textContent });
  notify("#diverged", divergence && `The replay ${divergence.text}.`);
  notify("#damage", damage && `Shown up to step ${last.step}, at ${formatTime(last.timeNs)}: ${damage}.`);
  if (divergence) $("#timeline").style.setProperty("--reach", `${(100 * divergence.timeNs) / (last.timeNs || 1)}%`);
}

export function showLog({ log, step }) {
  $("#log").replaceChildren(...log.map((row) => logRow(row, step)));
  const present = $("#log [aria-current]");
  const above = Math.max($("#log").clientHeight - present.offsetHeight, 0) / 2;
  $("#log").scrollTop = present.offsetTop - above;
}

function logRow({ step, timeNs, input, ticks, refusal, fault, events = [], more }, present) {
  const item = element("li", step > present ? "later" : "",
    element("span", "", step),
    element("span", "", formatTime(timeNs)),
    element("div", ticks ? "quiet" : "", ticks > 1 ? `${input}, the last of ${ticks} in a row` : input));
  for (const { text, to } of events) {
    const audience = to ? `to ${to.map((id) => id || "spectators").join(", ")}: ` : "";
    item.append(element("div", "event", element("small", "", `↳ ${audience}`), text));
  }
  if (more) item.append(element("div", "quiet", `↳ and ${more} more`));
  if (refusal) item.append(element("div", "refusal", `↳ ${refusal}`));
  if (fault) item.append(element("div", "fault", `↳ ${fault}`));
  if (step === present) item.setAttribute("aria-current", "step");
  item.dataset.step = step;
  return item;
}

const countLines = (n) => `${n || "no"} ${n === 1 ? "line" : "lines"}`;

/** Shows a state or a view, with what its step changed. The scroll position stays, to watch one value. */
export function showText({ before, text }) {
  $("#changes").textContent = `${countLines(showLines(before, text, "was"))} changed in this step`;
  notify("#difference", "");
}

/** Shows how the replay differs from the recording, in place of the text. */
export function showDifference({ recorded, replayed, keyframeStep }) {
  $("#changes").textContent = "";
  if (!recorded) return notify("#difference", "No keyframe follows the bad step, so there is no state to compare. This is the step before.");
  const changes = showLines(recorded, replayed, "recorded:");
  notify("#difference", `The replay's whole state at the next keyframe, step ${keyframeStep}. It differs from the recorded one in ${countLines(changes)}.`);
  const first = $("#text > :not(.same)");
  if (first) $("#text").scrollTop = first.offsetTop - $("#text").clientHeight / 4;
}

function showLines(beforeText, afterText, oldLabel) {
  const lines = document.createDocumentFragment();
  let changes = 0;
  for (const { before, after } of align(beforeText, afterText)) {
    if (before !== after) changes++;
    lines.append(line(before, after, oldLabel));
  }
  $("#text").replaceChildren(lines);
  return changes;
}

function line(before, after, oldLabel) {
  if (before === after) return element("div", "same", after);
  if (before === undefined) return element("div", "added", after);
  if (after === undefined) return element("div", "removed", before);
  const { head, was, is, tail } = splitChange(before, after);
  return element("div", "changed", head, element("mark", "", is), tail, element("span", "was", `${oldLabel} ${was}`));
}
