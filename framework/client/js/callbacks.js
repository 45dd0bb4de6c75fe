// How the caller's code is called: never in the middle of the client's own work,
// which it could disturb by closing something or by throwing.

import { checkType } from "./check.js";

/** @param {() => void} callback Called now. What it throws becomes an uncaught error, as with a listener of the DOM. */
export function callSafely(callback) {
  try {
    callback();
  } catch (error) {
    setTimeout(() => {
      throw error;
    }, 0);
  }
}

/** @param {() => void} callback Called once the present work is done. */
export function callSoon(callback) {
  void Promise.resolve().then(() => callSafely(callback));
}

/**
 * A promise with its resolve and reject functions.
 * @template T
 */
export class Deferred {
  /** @type {(value: T) => void} */
  resolve = () => {};
  /** @type {(error: Error) => void} */
  reject = () => {};
  /** @type {Promise<T>} */
  promise = new Promise((resolve, reject) => {
    this.resolve = resolve;
    this.reject = reject;
  });
}

/** @template Events The value that comes with each name. */
export class Listeners {
  /** @type {{[Name in keyof Events]: ((value: Events[Name]) => void)[]}} */
  #byName;

  /** @param {{[Name in keyof Events]: []}} none An empty list for each name. */
  constructor(none) {
    this.#byName = none;
  }

  /**
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {(value: Events[Name]) => void} listener
   */
  add(name, listener) {
    const names = Object.keys(this.#byName);
    if (!names.includes(String(name))) throw new TypeError(`there is no event ${String(name)}, only: ${names.join(", ")}`);
    checkType("a listener", listener, "Function");
    /** @param {Events[Name]} value */
    const entry = (value) => listener(value); // so that one function may be added twice, and removed once
    this.#byName[name] = [...this.#byName[name], entry];
    return () => {
      this.#byName[name] = this.#byName[name].filter((other) => other !== entry);
    };
  }

  /**
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {Events[Name]} value
   */
  emit(name, value) {
    for (const listener of this.#byName[name]) callSafely(() => listener(value));
  }
}
