// Reads lines of "Type hex" that Go wrote, and checks that they are the values below.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

/** @type {typeof import("../clients/sample.js")} */
const s = await import(process.argv[2]);
const lines = readFileSync(0, "utf8").trim().split("\n").map((line) => line.split(" "));
/** @param {string} type */
const all = (type) => lines.filter(([name]) => name === type).map(([, hex]) => Uint8Array.from(Buffer.from(hex, "hex")));

/** @template T @param {string} type @param {(value: T) => Uint8Array} encode @param {(bytes: Uint8Array) => unknown} decode @param {T} value */
function check(type, encode, decode, value) {
  assert.deepEqual(encode(value), all(type)[0]);
  assert.deepEqual(decode(all(type)[0]), value);
}

check("Numbers", s.encodeNumbers, s.decodeNumbers, {
  flag: true, u8: 1, i8: -2, u16: 3, i16: -4, u32: 300, i32: -6, u64: 2n ** 63n, i64: -(2n ** 63n), uint: 9n, int: -10n,
  f32: 1.5, f64: -2, wait: 1000n, owner: -1,
});
check("Tagged", s.encodeTagged, s.decodeTagged, {
  u32: 1, i32: -2, u64: 3n, int: -4n, u16: 300, i16: -300, die: 6, bet: -5n, share: Math.fround(0.1), angle: 0.5,
  place: { x: Math.fround(0.07), y: 0, z: -100 }, exact: { x: 0, y: 1, z: 0 }, name: "é", key: Uint8Array.of(7), rolls: [1, 6],
});
check("Containers", s.encodeContainers, s.decodeContainers, {
  text: "a", blob: Uint8Array.of(1), hash: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9], seats: [s.Seat.NoSeat, 1], grid: [[-1], []],
  hand: [51], suits: [s.Suit.Spades], scores: new Map([["😀", 4], ["b", 1], ["Ａ", 3], ["aa", 2]]),
  bySuit: new Map(/** @type {[2 | -3, string[]][]} */ ([[2, ["x"]], [-3, []]])), byFlag: new Map([[true, null], [false, 2]]), set: new Map([[10n, {}], [9n, {}]]),
  maybe: "", pairs: [null, { first: 1, second: 2 }], inline: { x: 3, y: 4 }, note: Uint8Array.of(0x68, 0x69),
  player: { id: 1, name: "p", isAI: true }, hidden: 5,
});
check("Drawing", s.encodeDrawing, s.decodeDrawing, {
  shape: { type: "Group", value: { shapes: [{ type: "Circle", value: { radius: 1 } }, null, { type: "Label", value: "l" }] } },
});
check("Tree", s.encodeTree, s.decodeTree, [[], [[]]]);

const awkward = { class_: 1, function: 2, class: 3, awkward: 4, encode: 5, __proto___: 6, __arglist: 7, 名前: 8, U1D400: 9, error: { code: s.Math_.Yield } };
assert.deepEqual(s.encodeAwkward({ ...s.decodeAwkward(new Uint8Array(24)), ...awkward }), all("Awkward")[0]);

// Old and new read each other.
assert.deepEqual(s.decodeOldProfile(all("NewProfile")[0]), { name: "n" });
assert.deepEqual(s.decodeNewProfile(all("OldProfile")[0]), { name: "n", level: 0, badges: new Map(), title: "" });
assert.deepEqual(s.encodeNewProfile({ name: "n" }), all("OldProfile")[0]);
assert.deepEqual(s.encodeNewProfile({ name: "n", level: 1, title: "t" }), all("NewProfile")[0]);

assert.deepEqual([0.5 / 256, 1.5 / 256, -0.5 / 256, -1.5 / 256, NaN, Infinity, -1e300].map((angle) => s.encodeTagged({ die: 1, angle })), all("Angle"));

assert.deepEqual(s.packCommand({ type: "Bet", value: { bet: 3 } }), { opcode: s.opcodes.Bet, payload: Uint8Array.of(6) });
assert.deepEqual(s.unpackEvent({ opcode: 1, payload: Uint8Array.of(8, 9) }), { type: "Dealt", value: { to: 4, card: 9 } });
assert.equal(s.unpackEvent({ opcode: 9, payload: Uint8Array.of() }), null);
assert.ok(!Object.keys(s).some((name) => name.includes("Vault")), "the state is not for clients");

// What is left out is zero at any depth, and a getter counts as a field.
class Vector { get y() { return 1; } }
assert.deepEqual(s.encodeTagged({ die: 1, exact: new Vector() }), s.encodeTagged({ die: 1, exact: { y: 1 } }));
assert.deepEqual(s.encodeDrawing({ shape: { type: "Group", value: {} } }), Uint8Array.of(0xac, 2, 0));
assert.deepEqual(s.packMessage({ type: "Ping" }).payload, Uint8Array.of());
assert.equal(new Blob([s.encodeGuess(1)]).size, 1);
assert.throws(() => s.decodeWalk(Uint8Array.of(1, 0, 0)), /1 is no Step/);
assert.throws(() => s.encodeContainers({ scores: new Map([["\ud800", 1], ["\ud801", 2]]) }), /two keys/);

// @ts-expect-error no constant
assert.throws(() => s.encodeContainers({ suits: [1] }), { name: "RangeError", message: /^an element of Containers.suits is 1/ });
// @ts-expect-error a member without its value
assert.throws(() => s.encodeDrawing({ shape: { type: "Circle", radius: 1 } }), /the value of Circle must be/);
// @ts-expect-error a string for bytes
assert.throws(() => s.encodeContainers({ blob: "a" }), { name: "TypeError", message: "Containers.blob must be of type Uint8Array, not String" });
// @ts-expect-error a number for a bigint
assert.throws(() => s.encodeNumbers({ i64: 1 }), { name: "TypeError", message: "Numbers.i64 must be of type BigInt, not Number" });
// @ts-expect-error null for a number
assert.throws(() => s.encodeNumbers({ u8: null }), TypeError);
// @ts-expect-error an unknown field
assert.throws(() => s.encodeSay({ mesage: "" }), { name: "TypeError", message: /no field mesage/ });
// @ts-expect-error no member
assert.throws(() => s.encodeDrawing({ shape: { type: "Square", value: {} } }), TypeError);
// @ts-expect-error no command
assert.throws(() => s.packCommand({ type: "Dealt", value: {} }), TypeError);
// @ts-expect-error a buffer for its bytes
assert.throws(() => s.decodePing(new ArrayBuffer(0)), TypeError);
/** @type {import("../clients/sample.js").Chain} */
const loop = { next: null };
loop.next = loop;
for (const encode of [
  () => s.encodeNumbers({ u8: 256 }), () => s.encodeNumbers({ i32: 0.5 }), () => s.encodeNumbers({ u64: -1n }), () => s.encodeGuess(0),
  () => s.encodeTagged({ die: 1, name: "ééé" }), () => s.encodeContainers({ seats: [1] }),
]) assert.throws(encode, RangeError);
assert.throws(() => s.encodeChain(loop), /256 deep/);

// As in WeChat, where the caller brings UTF-8.
Object.assign(globalThis, { TextEncoder: undefined, TextDecoder: undefined });
/** @type {typeof s} */
const bare = await import(process.argv[2] + "?again");
/** @type {import("../clients/sample.js").UTF8} */
const utf8 = { encode: (text) => Buffer.from(text), decode: (bytes) => Buffer.from(bytes).toString() };
assert.deepEqual(bare.decodeSay(bare.encodeSay({ message: "é" }, utf8), utf8), { message: "é" });

console.log("passed");
