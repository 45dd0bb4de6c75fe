// Turns keys and the mouse into commands. Keys go by their place on the keyboard,
// so WASD is ZQSD in France.

import { floorPoint } from "./draw.js";
import { cast, move } from "./view.js";

const DIRECTIONS = {
  KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0],
  ArrowUp: [0, -1], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowRight: [1, 0],
};
const SLOTS = { Digit1: 1, Digit2: 2, Digit3: 3, Digit4: 4, Mouse0: 1, Mouse2: 2, KeyQ: 3, KeyE: 4 };

/** At most a move and a cast leave this often: 80 frames a second, where a host allows 120. */
const SEND_MS = 25;
/** A skill whose key is held is tried again this often, once the view says that it is ready. */
const REPEAT_MS = 200;

export class Controls {
  #canvas;
  #held = new Set();
  #pointer = null;
  #pressed = 0; // the slot of a press that has not been sent
  #pressSeq = 0; // the command that the last press became
  #castAt = 0;
  #sentHeading = "";
  #send = null;
  #view = null;

  constructor(canvas) {
    this.#canvas = canvas;
    addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey) this.#press(event.code, event);
    });
    addEventListener("keyup", ({ code }) => this.#held.delete(code));
    canvas.addEventListener("mousedown", (event) => {
      this.#pointer = event;
      this.#press(`Mouse${event.button}`, event);
    });
    addEventListener("mouseup", ({ button }) => this.#held.delete(`Mouse${button}`));
    addEventListener("mousemove", (event) => (this.#pointer = event));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    addEventListener("blur", () => this.#held.clear()); // the key goes up elsewhere
    setInterval(() => this.#flush(), SEND_MS);
  }

  /** Starts to send commands, the first a move: the seat may be running where an earlier page sent it. */
  start(send) {
    this.#send = send;
    this.#sentHeading = "";
    this.#pressed = 0;
  }

  stop() {
    this.#send = this.#view = null;
  }

  /** Takes the newest view, decoded. */
  see(view) {
    this.#view = view;
  }

  /** Reports whether a command came of the last press. A key that is only held should not nag. */
  wasPressed(seq) {
    return seq === this.#pressSeq;
  }

  #press(code, event) {
    if (!this.#send || !(code in DIRECTIONS || code in SLOTS)) return;
    if (event.type === "keydown") event.preventDefault();
    if (!event.repeat) this.#pressed = SLOTS[code] ?? this.#pressed;
    this.#held.add(code);
  }

  #flush() {
    if (!this.#send || !this.#view) return;
    const held = [...this.#held];
    const [x, z] = [0, 1].map((axis) => Math.sign(held.reduce((sum, code) => sum + (DIRECTIONS[code]?.[axis] ?? 0), 0)));
    if (`${x},${z}` !== this.#sentHeading && this.#send(move({ x, z }))) this.#sentHeading = `${x},${z}`;

    const { actors, own } = this.#view, self = actors[own.seat], now = performance.now();
    if (self.cast) return; // a press waits for the cast under way, instead of being refused
    const repeated = now - this.#castAt >= REPEAT_MS && held.map((code) => SLOTS[code]).findLast((slot) => own.skills[slot - 1]?.ready);
    if (!this.#pressed && !repeated) return;
    // A cast at one's own feet goes the way that one faces.
    const seq = this.#send(cast(this.#pressed || repeated, this.#pointer ? floorPoint(this.#canvas, this.#pointer) : self));
    if (this.#pressed) this.#pressSeq = seq;
    this.#pressed = 0;
    this.#castAt = now;
  }
}
