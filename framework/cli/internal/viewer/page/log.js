// The log of inputs and events. It holds the rows around the place that is looked
// at, and fetches more as it is scrolled, so that its size does not grow with the match.

import { ask } from "./api.js";
import { byId, element } from "./dom.js";
import { formatTime } from "./time.js";

/**
 * @typedef {object} Row
 * @property {number} step
 * @property {number} timeNs
 * @property {string} input
 * @property {boolean} [hidden]
 * @property {number} [ticks]
 * @property {string} [refusal]
 * @property {string} [fault]
 * @property {{text: string, to?: number[]}[]} [events]
 * @property {number} [more]
 *
 * @typedef {{rows: Row[], from: number, to: number}} LogRange
 *
 * @typedef {object} Page
 * @property {() => number} lastStep
 * @property {(id: number) => string} nameOf
 * @property {(step: number) => boolean} isHit
 * @property {(step: number) => void} goToStep
 * @property {(error: unknown) => void} fail
 */

const PAGE_STEPS = 200;
const MAX_ROWS = 1000;
const MARGIN_PX = 200; // from an end of the rows, within which more are fetched

/** @param {Element} item */
const stepOf = (item) => Number(item.getAttribute("data-step"));

export class Log {
  #list = byId("log", HTMLOListElement);
  #page;
  #from = 0; // the steps that the rows cover
  #to = -1;
  #present = 0;
  /** @type {import("./api.js").Query} */
  #perspective = {};
  #playing = false;
  /** @type {AbortController | undefined} */
  #fetching;
  /** @type {{step: number, top: number} | undefined} The row that was clicked, and its place in the pane. */
  #clicked;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    this.#list.addEventListener("scroll", () => this.#extend());
    // While playing, a row is replaced before a click on it would end.
    this.#list.addEventListener("mousedown", (event) => this.#press(event));
  }

  /**
   * @param {LogRange} fetched
   * @param {number} present
   * @param {import("./api.js").Query} perspective
   * @param {boolean} playing
   */
  show({ rows, from, to }, present, perspective, playing) {
    this.#fetching?.abort();
    this.#fetching = undefined;
    [this.#from, this.#to, this.#present, this.#perspective, this.#playing] = [from, to, present, perspective, playing];
    const list = this.#list;
    list.replaceChildren(...rows.map((row) => this.#item(row)));
    const item = list.querySelector("[aria-current]");
    if (item instanceof HTMLElement) {
      const centred = Math.max(list.clientHeight - item.offsetHeight, 0) / 2;
      list.scrollTop = item.offsetTop - (this.#clicked?.step === present ? this.#clicked.top : centred);
    }
    if (this.#clicked?.step === present) this.#clicked = undefined;
    this.#extend();
  }

  markHits() {
    for (const item of this.#list.children) item.classList.toggle("hit", this.#page.isHit(stepOf(item)));
  }

  /** @param {MouseEvent} event */
  #press({ target, button, detail }) {
    const item = target instanceof Element && target.closest("li");
    // By the second press of a double click, another row may lie under the pointer.
    if (!item || button !== 0 || detail > 1) return;
    const present = item.hasAttribute("aria-current");
    this.#list.classList.toggle("unfolded", present);
    if (present && !this.#playing) return;
    this.#clicked = { step: stepOf(item), top: item.offsetTop - this.#list.scrollTop };
    this.#page.goToStep(stepOf(item));
  }

  async #extend() {
    const list = this.#list;
    const earlier = this.#from > 0 && list.scrollTop < MARGIN_PX;
    const later = this.#to < this.#page.lastStep() && list.scrollHeight - list.scrollTop - list.clientHeight < MARGIN_PX;
    if (this.#fetching || this.#playing || !(earlier || later)) return;
    const { signal } = (this.#fetching = new AbortController());
    const range = earlier
      ? { from: Math.max(this.#from - PAGE_STEPS, 0), to: this.#from - 1 }
      : { from: this.#to + 1, to: this.#to + PAGE_STEPS };
    try {
      /** @type {LogRange} */
      const fetched = await ask("log", { ...range, ...this.#perspective, step: this.#present }, signal);
      signal.throwIfAborted();
      if (fetched.to < fetched.from) return; // the replay ends early, so nothing more is fetched
      this.#add(fetched, earlier);
      this.#fetching = undefined;
      this.#extend();
    } catch (error) {
      if (signal.aborted) return;
      this.#fetching = undefined;
      this.#page.fail(error);
    }
  }

  /**
   * Adds rows at one end and drops rows at the other, and keeps those in sight in place.
   *
   * @param {LogRange} fetched
   * @param {boolean} earlier
   */
  #add({ rows, from, to }, earlier) {
    const list = this.#list, items = rows.map((row) => this.#item(row));
    const anchor = /** @type {HTMLElement} */ (earlier ? list.firstElementChild : list.lastElementChild);
    const top = anchor.offsetTop - list.scrollTop;
    if (earlier) {
      list.prepend(...items);
      this.#from = from;
    } else {
      list.append(...items);
      this.#to = to;
    }
    while (list.children.length > MAX_ROWS) {
      const dropped = list.children[earlier ? list.children.length - 1 : 0];
      if (earlier) this.#to = stepOf(list.children[list.children.length - 2]);
      else this.#from = stepOf(dropped) + 1;
      dropped.remove();
    }
    list.scrollTop = anchor.offsetTop - top;
  }

  /** @param {Row} row */
  #item({ step, timeNs, input, hidden, ticks = 0, refusal, fault, events = [], more }) {
    const item = element("li", step > this.#present ? "later" : "",
      element("span", "", String(step)),
      element("span", "", formatTime(timeNs)),
      element("div", ticks || hidden ? "quiet" : "", ticks > 1 ? `${input}, the last of ${ticks} in a row` : input));
    for (const { text, to } of events) {
      const audience = to ? `to ${to.map(this.#page.nameOf).join(", ")}: ` : "";
      item.append(element("div", "event", element("small", "", `↳ ${audience}`), text));
    }
    if (more) item.append(element("div", "quiet", `↳ and ${more} more`));
    if (refusal) item.append(element("div", "refusal", `↳ ${refusal}`));
    if (fault) item.append(element("div", "fault", `↳ ${fault}`));
    if (step === this.#present) item.setAttribute("aria-current", "step");
    item.classList.toggle("hit", this.#page.isHit(step));
    item.dataset.step = String(step);
    return item;
  }
}
