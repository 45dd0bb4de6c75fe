// The queue's countdown. The server tells the time left only when the queue changes.

const UPDATE_MS = 100;

export class Countdown {
  #line;
  #bar;
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #timer;

  /**
   * @param {HTMLElement} line
   * @param {HTMLProgressElement} bar
   */
  constructor(line, bar) {
    this.#line = line;
    this.#bar = bar;
  }

  /** @param {number} ms Until the match starts, or 0 if nobody knows */
  set(ms) {
    clearInterval(this.#timer);
    if (!ms) {
      this.#line.textContent = "";
      this.#bar.removeAttribute("value");
      return;
    }
    const endsAt = performance.now() + ms;
    // The bar goes on from where it is when someone joins.
    const total = Math.max(this.#bar.hasAttribute("value") ? this.#bar.max : 0, ms);
    const update = () => {
      const left = Math.max(endsAt - performance.now(), 0);
      this.#line.textContent = left > 0 ? `Bots fill the rest in ${Math.ceil(left / 1000)} s.` : "Starting…";
      Object.assign(this.#bar, { max: total, value: total - left });
    };
    this.#timer = setInterval(update, UPDATE_MS);
    update();
  }
}
