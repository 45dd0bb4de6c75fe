// Searches the log of the whole match, marks the hits on the timeline, and jumps
// between them. The server sends them as it replays.

import { askForLines } from "./api.js";
import { byId } from "./dom.js";

/**
 * @typedef {import("./api.js").Place} Place
 * @typedef {{places: Place[], through: number, done: boolean, capped: boolean}} Batch
 *
 * @typedef {object} Page
 * @property {() => Place} last
 * @property {() => number} present The step.
 * @property {() => import("./api.js").Query} perspective
 * @property {(step: number) => void} goToStep
 * @property {() => void} changed Called when the phrase or the hits have changed.
 * @property {(error: unknown) => void} fail
 */

const TYPING_PAUSE_MS = 250;
const THUMB_PX = 8; // of the timeline, whose middle stays half of that from each end

export class Search {
  #box = byId("search", HTMLInputElement);
  #marks = byId("marks", HTMLCanvasElement);
  #page;
  /** @type {Place[]} */
  #hits = [];
  /** @type {Set<number>} */
  #steps = new Set();
  #progress = { through: 0, done: true, capped: false };
  #asked = ""; // the phrase and the perspective that the hits are for
  #running = new AbortController();
  #jump = 0; // the direction of a jump that waits for its hit
  #typing = 0;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    this.#box.addEventListener("input", () => {
      clearTimeout(this.#typing);
      this.#typing = window.setTimeout(() => this.update(), TYPING_PAUSE_MS);
    });
    this.#box.addEventListener("keydown", (event) => {
      if (event.isComposing) return;
      if (event.key === "Enter") this.jump(event.shiftKey ? -1 : 1);
      if (event.key !== "Escape") return;
      event.preventDefault(); // which would clear the box
      this.#box.blur();
    });
    byId("previous-hit", HTMLButtonElement).addEventListener("click", () => this.jump(-1));
    byId("next-hit", HTMLButtonElement).addEventListener("click", () => this.jump(1));
    new ResizeObserver(() => this.drawMarks()).observe(this.#marks);
  }

  get phrase() {
    return this.#box.value.trim();
  }

  set phrase(text) {
    this.#box.value = text;
  }

  focus() {
    this.#box.focus();
    this.#box.select();
  }

  /** @param {number} step */
  isHit(step) {
    return this.#steps.has(step);
  }

  /** Starts anew if the phrase or the seat has changed. */
  async update() {
    const query = { q: this.phrase, ...this.#page.perspective() }, asked = JSON.stringify(query);
    if (asked === this.#asked) return;
    this.#running.abort();
    const { signal } = (this.#running = new AbortController());
    [this.#asked, this.#hits, this.#steps, this.#jump] = [asked, [], new Set(), 0];
    this.#addBatch({ places: [], through: 0, done: !query.q, capped: false });
    if (!query.q) return;
    try {
      await askForLines("search", query, signal, (/** @type {Batch} */ batch) => this.#addBatch(batch));
    } catch (error) {
      if (signal.aborted) return;
      this.#asked = ""; // so that Enter tries again
      this.#page.fail(error);
    }
  }

  /** @param {number} direction 1 for the next hit and -1 for the previous, round the ends. */
  jump(direction) {
    this.update();
    this.#jump = direction;
    this.#tryJump();
  }

  #tryJump() {
    const present = this.#page.present(), { through, done } = this.#progress;
    if (!this.#jump || (!done && through < present)) return;
    const hits = this.#jump > 0 ? this.#hits : this.#hits.toReversed();
    const hit = hits.find(({ step }) => (step - present) * this.#jump > 0) ?? (done ? hits[0] : undefined);
    if (hit || done) this.#jump = 0;
    if (hit) this.#page.goToStep(hit.step);
  }

  /** @param {Batch} batch */
  #addBatch({ places, ...progress }) {
    for (const place of places) {
      this.#hits.push(place);
      this.#steps.add(place.step);
    }
    this.#progress = progress;
    this.showCount();
    this.drawMarks();
    this.#page.changed();
    this.#tryJump();
  }

  showCount() {
    const { through, done, capped } = this.#progress, count = this.#hits.length, present = this.#page.present();
    const at = this.#hits.findIndex(({ step }) => step === present);
    let text = at >= 0 ? `${at + 1} of ${count}` : `${count || "no"} ${count === 1 ? "hit" : "hits"}`;
    if (!done) text = `${count} so far, ${Math.min(Math.floor((100 * through) / (this.#page.last().step + 1)), 99)}%`;
    if (capped) text += `, up to step ${through}`;
    byId("hits", HTMLElement).textContent = this.phrase && text;
  }

  /** Draws a mark in each column that has hits, taller for more, so that a dense stretch has a shape. */
  drawMarks() {
    const canvas = this.#marks, width = canvas.clientWidth - THUMB_PX, end = this.#page.last().timeNs || 1;
    /** @type {Map<number, number>} */
    const columns = new Map();
    for (const { timeNs } of this.#hits) {
      const x = Math.round((width * timeNs) / end / 2) * 2;
      columns.set(x, (columns.get(x) ?? 0) + 1);
    }
    Object.assign(canvas, { width: canvas.clientWidth, height: canvas.clientHeight }); // which also clears it
    const c = canvas.getContext("2d"), most = Math.max(...columns.values());
    if (!c) return;
    c.fillStyle = getComputedStyle(canvas).color;
    for (const [x, count] of columns) {
      const height = Math.ceil(canvas.height * (0.3 + (0.7 * count) / most));
      c.fillRect(x + THUMB_PX / 2 - 1, canvas.height - height, 2, height);
    }
  }
}
