// Views from deltas, as docs/wire.md lays those out.

import { MalformedError } from "./messages.js";

/** @import { Delta, View } from "./messages.js" */

const LITERAL = 1, MOVE = 2, PATCH = 3, GROUP_SIZE = 8;
/** Above the most that one step of a match can send. */
const MAX_VIEW = 17 << 20;

/** @param {number} zigzag */
const signed = (zigzag) => (zigzag >>> 1) ^ -(zigzag & 1);

/** @param {string} cause @returns {never} */
function refuse(cause) {
  throw new MalformedError(`a delta cannot be applied: ${cause}`);
}

/**
 * @param {Uint8Array} base
 * @param {Uint8Array} delta
 */
function applyToBytes(base, delta) {
  let read = 0;
  const byte = () => (read < delta.length ? delta[read++] : refuse("it is cut off"));
  const uvarint = () => {
    for (let value = 0, shift = 0; ; shift += 7) {
      const next = byte();
      if (shift === 28 && next > 0x0f) refuse("a varint is too long");
      value |= (next & 0x7f) << shift;
      if (next < 0x80) return value >>> 0;
    }
  };
  const size = base.length + signed(uvarint());
  if (size < 0 || size > MAX_VIEW) refuse(`it makes ${size} bytes`);
  const out = new Uint8Array(size);
  for (let at = 0, cursor = 0; at < size; ) {
    const op = uvarint(), kind = op & 3, count = op >>> 2 || size - at, end = at + count;
    if (kind === MOVE) {
      cursor += signed(op >>> 2);
      continue;
    }
    if (end > size) refuse("an operation goes past its end");
    if (kind === LITERAL) for (let i = at; i < end; i++) out[i] = byte();
    else if (cursor < 0 || cursor + count > base.length) refuse("it copies from outside its base");
    else out.set(base.subarray(cursor, cursor + count), at);
    for (let group = at; kind === PATCH && group < end; group += GROUP_SIZE) {
      for (let mask = byte(), i = group; mask !== 0; mask >>= 1, i++) {
        if (i >= end) refuse("a mask goes past its bytes");
        if (mask & 1) out[i] = byte();
      }
    }
    at = end;
    cursor += count;
  }
  return read === delta.length ? out : refuse("bytes follow its last operation");
}

/**
 * Returns the view that a delta makes of the last one, or throws a MalformedError.
 * @param {View | null} last Null if it has been lost
 * @param {Delta} delta
 * @returns {View}
 */
export function applyDelta(last, { ticks, ms, ns, seqs, state }) {
  if (!last) refuse("the view before it is missing");
  return { tick: last.tick + ticks, time: last.time + ms * 1_000_000n + BigInt(ns), seq: (last.seq + seqs) >>> 0, state: applyToBytes(last.state, state) };
}
