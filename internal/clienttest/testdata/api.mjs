// What is particular to the JavaScript client, over sockets that the test plays by hand.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";

import { decodeFrames, encodeFrame } from "../../../framework/client/js/frames.js";
import { ClosedError, EndReason, JoinMode, OverError, Predictor, Refusal, dial } from "../../../framework/client/js/index.js";

/** @import { Outgoing } from "../../../framework/client/js/frames.js" */
/** @import { Options, Platform, SocketEvents } from "../../../framework/client/js/index.js" */

// A clock that moves only by tick. That of Node 20's mock loses timers when one that has fired is cleared.
let now = 0;
/** @type {Set<{at: number, callback: () => void}>} */
const timers = new Set();
Date.now = () => now;
Object.assign(globalThis, {
  setTimeout(/** @type {() => void} */ callback, ms = 0) {
    const timer = { at: now + ms, callback };
    timers.add(timer);
    return timer;
  },
  clearTimeout: timers.delete.bind(timers),
});

/** @param {number} ms */
function tick(ms) {
  now += ms;
  for (const timer of [...timers]) if (timer.at <= now && timers.delete(timer)) timer.callback();
}

/** @param {number} ms Passes in small steps, as each may set a timer. */
async function pass(ms) {
  for (let left = ms; left > 0; left -= 50) {
    tick(50);
    await settle();
  }
}

const game = { gameID: "g", version: 1 };

/** A host that welcomes while it is up, echoes heartbeats, and notes the rest. */
class Host {
  up = true;
  refuses = false;
  dials = 0;
  /** @type {string[]} */
  heard = [];
  /** @type {SocketEvents | undefined} */
  events;
  /** @type {Platform} */
  platform = {
    connect: (_, events) => {
      this.dials++;
      this.events = events;
      queueMicrotask(() => (this.up ? events.open() : events.close("down")));
      return { send: (message) => this.#hear(message.buffer), close() {} };
    },
  };

  /** @param {ArrayBuffer} data */
  #hear(data) {
    for (const message of decodeFrames(data)) {
      if (message.type === "Hello") queueMicrotask(() => this.say(this.refuses ? { type: "Error", value: { code: 1 } } : { type: "Welcome", value: { maxPayload: 1000 } }));
      else if (message.type === "Heartbeat") queueMicrotask(() => this.say(message));
      else this.heard.push(message.type === "Command" ? `Command ${message.value.payload}` : message.type);
    }
  }

  /** @param {Outgoing[]} messages */
  say(...messages) {
    this.events?.message(Uint8Array.from(Buffer.concat(messages.map((m) => encodeFrame(m)))).buffer);
  }

  enter() {
    this.say({ type: "Entered", value: { self: 1, token: "T" } });
  }
}

/** @param {import("node:test").TestContext} t @param {Options} [options] */
async function seated(t, options) {
  const host = new Host(), conn = await dial("ws://host", { ...options, platform: host.platform });
  t.after(() => conn.close());
  const joining = conn.join({ ...game, token: null });
  host.enter();
  return { host, conn, match: await joining };
}

/** @param {number} seq @returns {Outgoing} */
const view = (seq, size = 0) => ({ type: "View", value: { seq, state: new Uint8Array(size) } });
const move = { opcode: 1, payload: Uint8Array.of(7) };
/** @param {unknown} value Passes for any type. @returns {never} */
const wrong = (value) => /** @type {never} */ (value);

test("a wrong type or an unknown field throws, and sends nothing", async (t) => {
  const { host, conn, match } = await seated(t), { platform } = host;
  await assert.rejects(dial("ws://host", { platform, credentials: wrong("secret") }), /options.credentials must be of type Uint8Array, not String/);
  await assert.rejects(dial("ws://host", wrong({ platform, nmae: "Ann" })), /options has no field nmae/);
  await assert.rejects(dial("ws://host", { platform, reconnectMs: NaN }), RangeError);
  assert.throws(() => match.send({ opcode: 1, payload: wrong("text") }), /message.payload must be of type Uint8Array, not String/);
  assert.throws(() => match.call(wrong({ payload: move.payload })), /message.opcode must be of type Number/);
  assert.throws(() => match.call(wrong({ type: "Raise", value: {} })), /message has no field type/);
  assert.throws(() => match.send({ ...move, opcode: 65536 }), RangeError);
  assert.throws(() => match.on(wrong("snapshot"), () => {}), /there is no event snapshot/);
  assert.throws(() => conn.on("status", wrong(null)), /must be of type Function/);
  await assert.rejects(conn.join({}), /waiting or playing already/);
  assert.equal(match.send(move), 1);
  match.close();
  await assert.rejects(conn.join(wrong({ gameId: "rps" })), /request has no field gameId/);
  await assert.rejects(conn.join({ params: wrong(new Map([["a", "b"]])) }), /request.params must be of type Object, not Map/);
  await assert.rejects(conn.join({ ...game, mode: JoinMode.Create, params: { rounds: wrong(3) } }), /must be of type String, not Number/);
  await assert.rejects(conn.join({ ...game, version: 1.5 }), /whole number/);
  await assert.rejects(conn.join({ ...game, code: "ABC" }), /code needs the mode/);
  await assert.rejects(conn.join({ ...game, params: { a: "b" } }), /params needs the mode/);
  await assert.rejects(conn.join({ mode: JoinMode.Watch }), /needs a code/);
  assert.deepEqual([host.dials, host.heard], [1, ["Join", "Command 7", "Leave"]]);
});

test("nothing is lost before run, and a call is answered even then", async (t) => {
  const { host, match } = await seated(t), call = match.call(move);
  host.say(view(1), { type: "Answer", value: { seq: 1 } }, view(2), { type: "Result", value: {} });
  await call;
  /** @type {(number | string)[]} */
  const got = [];
  match.on("view", ({ seq }) => got.push(seq));
  match.on("answer", () => got.push("answer"));
  match.on("view", () => got.push("removed"))();
  assert.equal(match.result, null);
  assert.equal(await match.run(), match.result);
  assert.deepEqual(got, [1, "answer", 2]);
});

test("a call fails with its refusal or at the end, and may be ignored", async (t) => {
  const { host, match } = await seated(t), refused = match.call(move), unanswered = match.call(move);
  void match.call(move);
  host.say({ type: "Answer", value: { seq: 1, refused: true, code: 4, text: "no" } }, { type: "Result", value: {} });
  await assert.rejects(refused, new Refusal(4, "no"));
  await assert.rejects(unanswered, OverError);
  await assert.rejects(match.call(move), OverError);
  assert.equal(match.send(move), 0);
});

test("run may be awaited late, and the result has its error", async (t) => {
  const { conn, match } = await seated(t), ended = match.run();
  conn.close();
  await pass(100);
  await assert.rejects(ended, (error) => error instanceof ClosedError && error === match.result?.error);
});

test("a call keeps a copy of its bytes", async (t) => {
  const { host, match } = await seated(t), payload = Uint8Array.of(1);
  void match.call({ opcode: 1, payload });
  payload[0] = 2;
  host.events?.close("cut");
  await pass(100);
  host.enter();
  assert.deepEqual(host.heard, ["Join", "Command 1", "Resume", "Command 1"]);
});

test("a listener that throws is reported, and the match goes on", async (t) => {
  const { host, match } = await seated(t);
  let views = 0;
  const remove = match.on("view", () => assert.fail("in a listener"));
  match.on("view", () => {
    remove();
    if (++views === 2) match.close();
  });
  const ended = match.run();
  host.say(view(1), view(2), view(3));
  assert.deepEqual([(await ended).reason, views], [EndReason.Exited, 2]);
  assert.throws(() => tick(1), /in a listener/);
});

test("a match that is not run holds only so much, and resumes when it is", async (t) => {
  const { host, conn, match } = await seated(t);
  for (let seq = 1; seq <= 6; seq++) host.say(view(seq, 1 << 20));
  await pass(1000);
  assert.deepEqual([host.dials, conn.status.connected], [1, false]);
  let views = 0;
  match.on("view", () => views++);
  match.run().catch(() => {});
  await pass(100);
  assert.deepEqual([views, host.heard], [4, ["Join", "Resume"]]);
});

test("a phone that has slept past its time for reconnecting tries once more", async (t) => {
  const { host, conn } = await seated(t, { reconnectMs: 1000 });
  host.up = false;
  host.events?.close("cut");
  await pass(100);
  host.up = true;
  tick(3_600_000);
  await settle();
  assert.equal(conn.status.connected, true);
});

test("that attempt is owed new credentials, once", async (t) => {
  let refreshes = 0;
  const { host, match } = await seated(t, { reconnectMs: 1000, refreshCredentials: () => Uint8Array.of(++refreshes) });
  const ended = assert.rejects(match.run(), ClosedError);
  host.refuses = true;
  host.events?.close("cut");
  tick(3_600_000);
  await pass(5000);
  await ended;
  assert.equal(refreshes, 1);
});

test("a game that repeats a call that cannot be sent lets time pass", async (t) => {
  const { match } = await seated(t), large = { opcode: 1, payload: new Uint8Array(1000) };
  match.on("answer", ({ seq }) => seq < 100 && match.call(large));
  match.run().catch(() => {});
  void match.call(large);
  await pass(100);
  assert.equal(match.lastSeq, 3);
});

test("credentials that never come do not keep it from giving up", async (t) => {
  const { host, match } = await seated(t, { reconnectMs: 1000, refreshCredentials: () => new Promise(() => {}) });
  const ended = assert.rejects(match.run(), (error) => error instanceof ClosedError && /refreshing the credentials: no answer/.test(error.message));
  host.events?.close("cut");
  tick(100);
  host.say({ type: "Error", value: { code: 1 } });
  await pass(25_000);
  await ended;
});

test("mistakes in prediction are named", () => {
  const first = { payload: new Uint8Array(), tick: 0, timeMs: 0, seq: 0 };
  /** @type {import("../../../framework/client/js/index.js").Rules<{x: number}, null>} */
  const rules = { tickRate: 10, view: () => ({ x: 0 }), command: (s) => s, tick: (s) => Object.assign(s, { x: s.x + 1 }), position: (s) => s };
  const predictor = new Predictor(rules);
  assert.throws(() => predictor.view(0, wrong(first.payload)), /view.timeMs must be a number/);
  predictor.view(0, first);
  assert.throws(() => predictor.at(1000), /must return a new state/);
  assert.throws(() => new Predictor({ ...rules, position: () => wrong([5, 6]) }).view(0, first), /x, y or z/);
  assert.throws(() => new Predictor({ ...rules, tick: wrong(undefined) }), /rules.tick must be of type Function/);
});

test("a socket that cannot be made is named", async () => {
  await assert.rejects(dial("ws://host", { platform: { connect: () => assert.fail("no WebSocket here") } }), /connecting to ws:..host: no WebSocket here/);
});
