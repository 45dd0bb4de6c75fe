// The driver in a bare JavaScript context, whose only globals beyond the language are a stand-in
// for wx and two timer functions. The stand-in refuses what WeChat's typings do not allow.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { types } from "node:util";
import vm from "node:vm";

const MAX_SOCKETS = 5;
let sockets = 0;

/** @param {boolean} holds @param {string} what Ends the process, as the client would catch an error. */
function insist(holds, what) {
  if (holds) return;
  console.error(`the stand-in for wx wants ${what}`);
  process.exit(1);
}

/** @typedef {{fail: (failure: {errMsg: string}) => void}} Fallible */

const wx = {
  /** @param {{data: string, format: string}} options */
  encode({ data, format }) {
    insist(typeof data === "string" && format === "utf-8", "text to encode as UTF-8");
    return new TextEncoder().encode(data).buffer;
  },
  /** @param {{data: ArrayBuffer, format: string}} options */
  decode({ data, format }) {
    insist(types.isArrayBuffer(data) && format === "utf-8", "an ArrayBuffer to decode as UTF-8");
    return Buffer.from(data).toString();
  },
  /** @param {{url: string}} options */
  connectSocket({ url }) {
    insist(++sockets <= MAX_SOCKETS, "few sockets at once");
    const socket = Object.assign(new WebSocket(url), { binaryType: "arraybuffer" });
    let counted = true;
    const release = () => {
      if (counted) sockets--;
      counted = false;
    };
    for (const name of ["error", "close"]) socket.addEventListener(name, release);
    return {
      /** @param {() => void} listener */
      onOpen: (listener) => socket.addEventListener("open", () => listener()),
      /** @param {(message: {data: string | ArrayBuffer}) => void} listener */
      onMessage: (listener) => socket.addEventListener("message", ({ data }) => listener({ data })),
      /** @param {Fallible["fail"]} listener */
      onError: (listener) => socket.addEventListener("error", () => listener({ errMsg: "connectSocket:fail" })),
      /** @param {(end: {code: number, reason: string}) => void} listener */
      onClose: (listener) => socket.addEventListener("close", ({ code, reason }) => listener({ code, reason })),
      /** @param {Fallible & {data: ArrayBuffer}} options */
      send({ data, fail }) {
        insist(types.isArrayBuffer(data), "an ArrayBuffer to send");
        if (socket.readyState === WebSocket.OPEN) socket.send(Buffer.from(data));
        else fail({ errMsg: "sendSocketMessage:fail WebSocket is not connected" });
      },
      /** @param {Fallible} options */
      close({ fail }) {
        if (socket.readyState !== WebSocket.OPEN) return fail({ errMsg: "closeSocket:fail WebSocket is not connected" });
        release();
        socket.close();
      },
    };
  },
};

const context = vm.createContext({ wx, setTimeout, clearTimeout });
vm.runInContext("delete globalThis.console", context);

/** @type {Map<string, vm.SourceTextModule>} */
const modules = new Map();

/** @param {string} specifier @param {vm.Module} importer */
function load(specifier, importer) {
  const url = new URL(specifier, importer.identifier);
  const module = modules.get(url.href) ?? new vm.SourceTextModule(readFileSync(url, "utf8"), { context, identifier: url.href });
  modules.set(url.href, module);
  return module;
}

const game = new vm.SourceTextModule(`
  import { wechatPlatform } from "../../../framework/client/js/wechat.js";
  import { drive } from "./driver.js";

  const platform = wechatPlatform(wx);
  export const start = (print) => drive(print, platform.utf8.encode, platform);
`, { context, identifier: import.meta.url });
await game.link(load);
await game.evaluate();
createInterface(process.stdin).on("line", Reflect.get(game.namespace, "start")(console.log)).on("close", () => process.exit());
