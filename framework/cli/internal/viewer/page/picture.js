// Has a game's script draw the frames of a moment.

import { $, notify } from "./panes.js";

const bytesOf = (base64) => Uint8Array.from(atob(base64 ?? ""), (c) => c.charCodeAt(0));
const viewsOf = (views) => new Map(Object.entries(views).map(([id, view]) => [Number(id), bytesOf(view)]));

export class Picture {
  #draw;
  #players;
  #frames = [];
  #viewer = 0;
  #time = 0;

  /** Loads the game's script, if it has one. The rest of the page works without. */
  async load({ script, players }) {
    if (!script) return;
    this.#players = players.map(({ id, name, isAI }) => ({ id, name, isAI }));
    try {
      const { draw } = await import(script);
      if (typeof draw !== "function") throw new TypeError("it exports no function draw");
      this.#draw = draw;
    } catch (error) {
      notify("#script", `The game's draw.js did not load: ${error}`);
      return;
    }
    $("#picture").hidden = false;
    new ResizeObserver(() => this.show(this.#time)).observe($("canvas"));
  }

  setFrames(frames, viewer) {
    this.#frames = (frames ?? []).map(({ timeNs, view, views }) => ({ time: timeNs, view: bytesOf(view), views: views && viewsOf(views) }));
    this.#viewer = viewer;
  }

  /** Draws the frames on each side of a match time, or the nearest one. */
  show(time) {
    this.#time = time;
    const i = Math.max(this.#frames.findLastIndex((frame) => frame.time <= time), 0);
    const from = this.#frames[i], to = this.#frames[i + 1] ?? from;
    $("canvas").hidden = !from;
    if (!this.#draw || !from) return;
    const blend = to.time > from.time ? Math.max(time - from.time, 0) / (to.time - from.time) : 0;
    try {
      this.#draw($("canvas"), { view: from.view, views: from.views, next: to.view, blend, players: this.#players, viewer: this.#viewer });
      notify("#script", "");
    } catch (error) {
      notify("#script", `The game's draw.js failed: ${error}`);
    }
  }
}
