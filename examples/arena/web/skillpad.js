// The skill cards as buttons, for a finger or the mouse: tap one, or drag from it to aim.

/** @import { Offset } from "./turn.js" */

/**
 * A skill that is being pressed.
 * @typedef {object} Grip
 * @property {number} slot
 * @property {Offset | null} pull The way that it is dragged, with a length of 1 for the skill's whole reach. Null
 *   leaves the aim to the page.
 */

/** In pixels: a press that stays this near to where it began is a tap, and one this far away has the whole reach. */
const TAP_RADIUS = 14, FULL_PULL = 56;
/** The first skill, held still for this long, casts whenever it can. The others cost too much energy for that. */
const HOLD_MS = 300;

export class SkillPad {
  /** @type {(Grip & {card: Element, start: PointerEvent, dragged: boolean, hasCast: boolean}) | null} */
  #press = null;
  #onCast;

  /**
   * @param {HTMLElement} list Of the cards, slot 1 first
   * @param {(grip: Grip) => void} onCast
   */
  constructor(list, onCast) {
    this.#onCast = onCast;
    list.addEventListener("pointerdown", (start) => {
      const card = start.target instanceof Element && start.target.closest("li");
      if (!card || start.button !== 0) return;
      this.release();
      card.setPointerCapture(start.pointerId);
      card.classList.add("held");
      this.#press = { slot: [...list.children].indexOf(card) + 1, pull: null, card, start, dragged: false, hasCast: false };
    });
    list.addEventListener("pointermove", (event) => this.#follow(event));
    addEventListener("pointerup", ({ pointerId }) => {
      if (pointerId !== this.#press?.start.pointerId) return;
      const grip = this.repeating && this.#press.hasCast ? null : this.grip;
      this.release();
      if (grip) onCast(grip);
    });
    addEventListener("pointercancel", ({ pointerId }) => {
      if (pointerId === this.#press?.start.pointerId) this.release();
    });
  }

  /** @returns {Grip | null} What letting go would cast. A drag that has come back to its start casts nothing. */
  get grip() {
    const press = this.#press;
    return press && (press.pull || !press.dragged) ? { slot: press.slot, pull: press.pull } : null;
  }

  /** Whether the first skill is being held. */
  get repeating() {
    const press = this.#press;
    return press?.slot === 1 && !press.dragged && performance.now() - press.start.timeStamp >= HOLD_MS;
  }

  /** Makes the first cast of a hold as a tap does, so that a slow tap too is told why it is refused. */
  castIfHeld() {
    const press = this.#press;
    if (!press || press.hasCast || !this.repeating) return;
    press.hasCast = true;
    this.#onCast({ slot: press.slot, pull: null });
  }

  /** Lets go without casting. */
  release() {
    this.#press?.card.classList.remove("held");
    this.#press = null;
  }

  /** @param {PointerEvent} event */
  #follow({ pointerId, clientX, clientY }) {
    const press = this.#press;
    if (pointerId !== press?.start.pointerId) return;
    const x = clientX - press.start.clientX, y = clientY - press.start.clientY, distance = Math.hypot(x, y);
    const share = Math.min((distance - TAP_RADIUS) / (FULL_PULL - TAP_RADIUS), 1);
    press.pull = share > 0 ? { x: (x / distance) * share, y: (y / distance) * share } : null;
    press.dragged ||= press.pull !== null;
    press.card.classList.toggle("held", this.grip !== null);
  }
}
