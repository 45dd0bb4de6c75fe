// The on-screen joystick.

/** @import { Offset } from "./turn.js" */

/** A thumb this near to the middle stands still, in pixels. Further out it walks at full speed. */
const DEAD_ZONE = 10;
/** Directions are rounded to one of these, so that a trembling thumb sends no commands. */
const DIRECTIONS = 32;
const CENTERED = { x: 0, y: 0 };

export class Stick {
  /** @type {Offset} Of length 1, or 0 at rest */
  direction = CENTERED;

  #ring;
  #onChange;
  /** @type {number | null} */
  #pointerId = null;

  /**
   * @param {HTMLElement} pad Takes the touches, and is larger than the ring, for a thumb that is not looked at
   * @param {HTMLElement} ring
   * @param {() => void} onChange
   */
  constructor(pad, ring, onChange) {
    this.#ring = ring;
    this.#onChange = onChange;
    pad.addEventListener("pointerdown", (event) => {
      if (this.#pointerId !== null) return;
      this.#pointerId = event.pointerId;
      pad.setPointerCapture(event.pointerId);
      this.#follow(event);
    });
    pad.addEventListener("pointermove", (event) => {
      if (event.pointerId === this.#pointerId) this.#follow(event);
    });
    // On the window, as the pad may have been hidden under the thumb.
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      addEventListener(type, ({ pointerId }) => {
        if (pointerId === this.#pointerId) this.release();
      });
    }
  }

  release() {
    this.#pointerId = null;
    this.#set(CENTERED, 0);
  }

  /** @param {PointerEvent} event */
  #follow({ clientX, clientY }) {
    const box = this.#ring.getBoundingClientRect(), radius = box.width / 2;
    const x = clientX - box.left - radius, y = clientY - box.top - radius, distance = Math.hypot(x, y);
    if (distance < DEAD_ZONE) return this.#set(CENTERED, 0);
    const step = (2 * Math.PI) / DIRECTIONS, angle = step * Math.round(Math.atan2(y, x) / step);
    this.#set({ x: Math.cos(angle), y: Math.sin(angle) }, Math.min(distance, 0.6 * radius));
  }

  /**
   * @param {Offset} direction
   * @param {number} travel Of the knob, in pixels
   */
  #set(direction, travel) {
    this.direction = direction;
    this.#ring.style.setProperty("--knob", `${direction.x * travel}px ${direction.y * travel}px`);
    this.#ring.classList.toggle("held", this.#pointerId !== null);
    this.#onChange();
  }
}
