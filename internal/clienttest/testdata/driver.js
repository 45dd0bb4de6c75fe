// The JavaScript client as a player, as doc.go describes one. It uses nothing of its platform but what it is given.

import { ClosedError, OverError, Refusal, dial } from "../../../framework/client/js/index.js";

/** @import { Conn, Match, Platform, Player, Request, UTF8 } from "../../../framework/client/js/index.js" */

/** @param {Uint8Array} bytes */
const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
/** @param {string} hex */
const fromHex = (hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
/** @param {Player[]} players */
const ids = (players) => players.map(({ id }) => `${id},`).join("");

/** @param {unknown} error */
function codeOf(error) {
  if (error instanceof Refusal) return error.code;
  return error instanceof ClosedError ? "closed" : error instanceof OverError ? "left" : error ? "failed" : "ok";
}

/**
 * Returns the function that takes orders.
 * @param {(line: string) => void} print
 * @param {UTF8["encode"]} encode
 * @param {Platform} [platform]
 */
export function drive(print, encode, platform) {
  /** @type {Conn} */
  let conn;
  /** @type {Match} */
  let match;
  /** @param {(string | number | boolean)[]} fields */
  const report = (...fields) => print(fields.join("\t"));
  /** @param {unknown} error */
  const fail = (error) => report("error", codeOf(error));

  /** @param {Request} request */
  async function play(request) {
    match = await conn.join(request);
    const { roomID, self, code, token, players } = match.info;
    report("entered", roomID, self, code, token, ids(players));
    match.on("view", ({ payload, seq }) => report("view", toHex(payload), seq));
    match.on("event", ({ opcode, payload }) => report("event", opcode, toHex(payload)));
    match.on("answer", ({ seq, refusal }) => report("answer", seq, codeOf(refusal)));
    match.on("resumed", () => report("resumed"));
    match.on("roster", (players) => report("roster", ids(players)));
    match.on("view", ({ payload }) => payload.fill(0)); // it is the game's to keep
    match.on("standIns", ({ players, returned }) => report("standins", players.map((id) => `${id},`).join(""), returned));
    const { reason, winner, standings, data, dismissal } = await match.run();
    const table = standings.map(({ player, outcome, score }) => `${player}:${outcome}:${score},`).join("");
    report("result", reason, winner, table, toHex(data), dismissal ? `${dismissal.reason}:${dismissal.code}` : "");
  }

  /** @type {Record<string, (...args: string[]) => unknown>} */
  const orders = {
    async dial(url, name, credentials, fresh, reconnectMs) {
      let tries = 0;
      const refresh = async () => (tries++ ? encode(fresh) : Promise.reject(new Error("the first try fails")));
      try {
        conn = await dial(url, { name, credentials: encode(credentials), refreshCredentials: fresh ? refresh : undefined, reconnectMs: Number(reconnectMs), platform });
        report("online");
      } catch (error) {
        fail(error);
      }
    },
    join: (mode, gameID, version, code, brought, queue, token, topic) => play({
      mode: /** @type {Request["mode"]} */ (Number(mode)), gameID, version: Number(version), code, private: encode(brought), queue, token, params: topic ? { topic } : {},
      onWaiting: (w) => report("waiting", w.code, w.taken, w.seats, w.owner, w.queue, w.token, w.names.join(), Math.floor(w.startsInMs / 60_000)),
    }).catch(fail),
    call: (opcode, payload) => match.call({ opcode: Number(opcode), payload: fromHex(payload) }),
    send: (opcode, payload) => match.send({ opcode: Number(opcode), payload: fromHex(payload) }),
    begin: () => conn.begin(),
    enqueue: (queue) => conn.enqueue(queue).catch((error) => error).then((error) => report("enqueued", codeOf(error))),
    dequeue: () => conn.dequeue(),
    status: () => report("status", conn.status.connected, conn.status.reconnects, conn.status.name),
    leave: () => conn.leave(),
    close: () => conn.close(),
  };

  /** @param {string} line */
  return (line) => {
    const [order, ...args] = line.split("\t");
    try {
      orders[order](...args);
    } catch {
      report("misuse");
    }
  };
}
