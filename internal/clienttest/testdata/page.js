// A driver in a browser: JavaScript's or, with ?go, Go's. Its input and output go over HTTP.

import { drive } from "./driver.js";

const nextOrders = async () => (await fetch("/orders")).text();

let printed = Promise.resolve();

/** @param {string | Uint8Array<ArrayBuffer>} body */
function print(body) {
  printed = printed.then(async () => void (await fetch("/reports", { method: "POST", body })));
}

/** @typedef {(error: null, count: number) => void} Done */

async function runGo() {
  // Go's script has made a stand-in for Node's fs, which gets a standard input and output here.
  Object.assign(Reflect.get(globalThis, "fs"), {
    /** @type {(fd: number, buffer: Uint8Array, offset: number, length: number, position: null, done: Done) => Promise<void>} */
    read: async (_fd, buffer, _offset, _length, _position, done) => done(null, new TextEncoder().encodeInto(await nextOrders(), buffer).written),
    /** @type {(fd: number, bytes: Uint8Array) => number} */
    writeSync(_fd, bytes) {
      print(bytes.slice());
      return bytes.length;
    },
  });
  const go = new (Reflect.get(globalThis, "Go"))();
  await go.run((await WebAssembly.instantiateStreaming(fetch("/driver.wasm"), go.importObject)).instance);
}

async function runJavaScript() {
  const obey = drive((line) => print(`${line}\n`), (text) => new TextEncoder().encode(text));
  for (;;) obey((await nextOrders()).replace(/\n$/, ""));
}

addEventListener("error", ({ message }) => print(`crash\t${message}\n`));
addEventListener("unhandledrejection", ({ reason }) => print(`crash\t${reason}\n`));
await (location.search === "?go" ? runGo() : runJavaScript());
