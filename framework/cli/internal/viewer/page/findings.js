// Shows how the replay differs from the recording: the sentences that verify prints,
// and at the step of each, the evidence for it.

import { byId, element } from "./dom.js";
import { changedLines } from "./panes.js";

/**
 * @typedef {{title: string, compared: boolean, old: string, new: string}} Pane
 *
 * @typedef {object} Finding
 * @property {"state" | "play" | "result" | "note"} topic
 * @property {string} text
 * @property {string} public The text without anything that a player could not know.
 * @property {import("./api.js").Place} [at]
 * @property {Pane[]} [panes]
 */

/**
 * @param {Finding} finding
 * @param {number} lastStep
 * @returns {number | undefined} The step of the replay that it is about.
 */
const stepOf = ({ at, topic }, lastStep) => (topic === "result" ? lastStep : at && Math.min(at.step, lastStep));

/**
 * @param {Finding[]} findings
 * @param {{whole: boolean, lastStep: number, diverged: boolean, goToStep: (step: number) => void}} page
 */
export function showFindings(findings, { whole, lastStep, diverged, goToStep }) {
  const list = byId("findings", HTMLElement);
  list.hidden = findings.length === 0;
  list.classList.toggle("diverged", diverged);
  list.replaceChildren(...findings.map((finding) => {
    const item = element("li", finding.topic, element("span", "", whole ? finding.text : finding.public));
    const step = stepOf(finding, lastStep);
    if (step !== undefined) {
      const button = element("button", "", finding.topic === "result" ? "Go to the end" : "Go there");
      button.addEventListener("click", () => goToStep(step));
      item.append(button);
    }
    return item;
  }));
}

/**
 * Shows the panes of the findings about a step. They tell what no player could know.
 *
 * @param {Finding[]} findings
 * @param {{whole: boolean, lastStep: number, step: number}} page
 */
export function showEvidence(findings, { whole, lastStep, step }) {
  const panes = whole ? findings.flatMap((finding) => (stepOf(finding, lastStep) === step && finding.panes) || []) : [];
  const box = byId("difference", HTMLElement);
  box.hidden = panes.length === 0;
  box.replaceChildren(...panes.flatMap(evidence));
}

/** @param {Pane} pane */
function evidence(pane) {
  if (!pane.compared) {
    const lines = pane.new.split("\n").filter(Boolean);
    return [element("h3", "", pane.title + (lines.length ? ":" : ".")), ...lines.map((line) => element("div", "same", line))];
  }
  const lines = changedLines(pane.old, pane.new, "recorded:");
  return [element("h3", "", `${pane.title}: ${lines.length} ${lines.length === 1 ? "line differs" : "lines differ"}`), ...lines];
}
