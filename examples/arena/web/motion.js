// What is drawn in each frame: the player a little ahead of the views, and everyone else a little behind them.

import { Predictor, Timeline } from "/minigame/client/index.js";

import { walking } from "./walker.js";

/** @import { View } from "/minigame/client/index.js" */
/** @import { Flat } from "./walker.js" */

export class Motion {
  #own = new Predictor(walking);
  /** @type {Timeline<Uint8Array>} */
  #others = new Timeline();

  /**
   * @param {View} view
   * @param {number} rttMs
   */
  see(view, rttMs) {
    const now = performance.now();
    this.#own.setRTT(rttMs);
    this.#own.view(now, view);
    this.#others.add(now, view.timeMs, view.payload);
  }

  /**
   * @param {number} seq
   * @param {Flat} heading Of a move that has just been sent
   */
  steer(seq, heading) {
    this.#own.sent(performance.now(), seq, heading);
  }

  /** Returns what draw takes, or null before the first view. A frame's own time may be before that of the key that it should show. */
  frame() {
    const now = performance.now(), own = this.#own.at(now), moment = this.#others.at(now);
    if (!own || !moment) return null;
    const { heading, speed, castLeft } = own.state, turns = speed > 0 && castLeft === 0 && (heading.x !== 0 || heading.z !== 0);
    const self = speed > 0 ? { x: own.position.x, z: own.position.z, ...(turns && { facing: Math.atan2(heading.z, heading.x) }) } : null;
    return { view: moment.from, next: moment.to, blend: moment.blend, self };
  }
}
