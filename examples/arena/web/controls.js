// Turns keys, the mouse and fingers into commands. Keys go by their place on the keyboard,
// so WASD is ZQSD in France.

import { aimSkill } from "./aim.js";
import { floorPoint } from "./draw.js";
import { SkillPad } from "./skillpad.js";
import { Stick } from "./stick.js";
import { toFloor, turnFor } from "./turn.js";
import { cast, move } from "./view.js";

const DIRECTIONS = {
  KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0],
  ArrowUp: [0, -1], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowRight: [1, 0],
};
const SLOTS = { Digit1: 1, Digit2: 2, Digit3: 3, Digit4: 4, Mouse0: 1, Mouse2: 2, KeyQ: 3, KeyE: 4 };

/** A cast leaves at most this often, and a move every MOVE_MS: 90 frames a second, where a host allows 120. */
const SEND_MS = 50, MOVE_MS = 1000 / 70;
/** So many moves may go ahead of that pace, as when two keys go down together. */
const MOVE_BURST = 3;
/** A skill whose key is held is tried again this often, once the view says that it is ready. */
const REPEAT_MS = 200;

export class Controls {
  #canvas;
  #held = new Set();
  #pointer = null;
  #pressed = 0; // the slot of a press that has not been sent
  #grip = null; // how that press is aimed, if it was on a skill's card
  #pressSeq = 0; // the command that the last press became
  #castAt = 0;
  #moveDue = 0;
  #sentHeading = "";
  #stick;
  #skillPad;
  #send = null;
  #steered = null; // is told of each move that was sent
  #view = null;
  #team = 0;

  constructor(canvas, { stick, skills }) {
    this.#canvas = canvas;
    this.#stick = new Stick(stick, stick.firstElementChild, () => this.flush());
    this.#skillPad = new SkillPad(skills, (grip) => {
      this.#pressed = grip.slot;
      this.#grip = grip;
      this.flush();
    });
    addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey) this.#press(event.code, event);
    });
    addEventListener("keyup", ({ code }) => {
      this.#held.delete(code);
      this.flush();
    });
    // A thumb that strays onto the floor must not count as a click.
    canvas.addEventListener("pointerdown", (event) => event.pointerType === "touch" && event.preventDefault());
    canvas.addEventListener("mousedown", (event) => {
      this.#pointer = event;
      this.#press(`Mouse${event.button}`, event);
    });
    addEventListener("mouseup", ({ button }) => this.#held.delete(`Mouse${button}`));
    addEventListener("mousemove", (event) => (this.#pointer = event));
    canvas.closest("main").addEventListener("contextmenu", (event) => event.preventDefault());
    // Even where nothing scrolls, Chromium takes a quick drag for a fling, and spends the next tap on stopping it.
    for (const pad of [stick, skills]) pad.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
    addEventListener("blur", () => {
      this.#held.clear(); // the key goes up elsewhere
      this.#skillPad.release();
      this.#stick.release();
    });
    setInterval(() => this.flush(), SEND_MS); // a hidden tab has no animation frames
  }

  /** Starts to send commands, the first a move: the seat may be running where an earlier page sent it. */
  start(send, steered) {
    this.#send = send;
    this.#steered = steered;
    this.#sentHeading = "";
    this.#pressed = 0;
  }

  stop() {
    this.#send = this.#view = null;
  }

  /** Takes the newest view, decoded. */
  see(view) {
    this.#view = view;
    this.#team = view.actors[view.own.seat].team;
  }

  /** Reports whether a command came of the last press. A key that is only held should not nag. */
  wasPressed(seq) {
    return seq === this.#pressSeq;
  }

  /** The quarter turns by which the floor is drawn. */
  get turn() {
    return turnFor(this.#canvas, this.#team);
  }

  /** The aim of a skill whose card is being pressed, or null. */
  get aim() {
    const grip = this.#view && this.#skillPad.grip;
    return grip && this.#aimOf(grip);
  }

  /** Sends what is due. Each input calls it, and so does each animation frame, for what had to wait. */
  flush() {
    if (!this.#send || !this.#view) return;
    this.#skillPad.castIfHeld();
    this.#sendMove();
    this.#sendCast();
  }

  #press(code, event) {
    if (!this.#send || !(code in DIRECTIONS || code in SLOTS)) return;
    if (event.type === "keydown") event.preventDefault();
    if (!event.repeat && code in SLOTS) {
      this.#pressed = SLOTS[code];
      this.#grip = null;
    }
    this.#held.add(code);
    this.flush();
  }

  /** The way that the player wants to walk, on the floor. */
  #heading() {
    const held = [...this.#held];
    const [x, y] = [0, 1].map((axis) => Math.sign(held.reduce((sum, code) => sum + (DIRECTIONS[code]?.[axis] ?? 0), 0)));
    return toFloor(x || y ? { x, y } : this.#stick.direction, this.turn);
  }

  #aimOf({ slot, pull }) {
    const { actors, own } = this.#view;
    return aimSkill(actors[own.seat], actors, { slot, pull: pull && toFloor(pull, this.turn), heading: this.#heading() });
  }

  #sendMove() {
    const { x, z } = this.#heading(), now = performance.now();
    if (`${x},${z}` === this.#sentHeading || now < this.#moveDue) return;
    this.#moveDue = Math.max(this.#moveDue, now - MOVE_BURST * MOVE_MS) + MOVE_MS;
    const seq = this.#send(move({ x, z }));
    if (!seq) return;
    this.#sentHeading = `${x},${z}`;
    this.#steered(seq, { x, z });
  }

  #sendCast() {
    const { actors, own } = this.#view, self = actors[own.seat], now = performance.now();
    if (self.cast || now - this.#castAt < SEND_MS) return; // a press waits for the cast under way, instead of being refused
    const heldCard = this.#skillPad.repeating ? this.#skillPad.grip : null;
    const heldSlots = heldCard ? [heldCard.slot] : [...this.#held].map((code) => SLOTS[code]);
    const repeated = now - this.#castAt >= REPEAT_MS && heldSlots.findLast((slot) => own.skills[slot - 1]?.ready);
    if (!this.#pressed && !repeated) return;
    const seq = this.#send(cast(this.#pressed || repeated, this.#target(self, this.#pressed ? this.#grip : heldCard)));
    if (this.#pressed) this.#pressSeq = seq;
    this.#pressed = 0;
    this.#castAt = now;
  }

  #target(self, grip) {
    // A cast at one's own feet goes the way that one faces.
    if (!grip) return this.#pointer ? floorPoint(this.#canvas, this.#pointer, this.turn) : self;
    const { offset } = this.#aimOf(grip);
    return { x: self.x + offset.x, z: self.z + offset.z };
  }
}
