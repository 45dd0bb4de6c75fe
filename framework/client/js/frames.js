// Frames, as docs/wire.md lays them out.

import { MalformedError, packMessage, unpackMessage } from "./messages.js";

/** @import { AnyMessage, OwnBytes, UTF8 } from "./messages.js" */
/** @typedef {Parameters<typeof packMessage>[0]} Outgoing */
/** @typedef {AnyMessage | {type: "Event", value: {opcode: number, payload: Uint8Array}} | Malformed} Incoming */
/** @typedef {{type: "Malformed", value: MalformedError, opcode?: number}} Malformed Without an opcode, the frame itself is broken. */

const CONTROL_CHANNEL = 0, GAME_CHANNEL = 1;

/**
 * @param {Outgoing} message
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export function encodeFrame(message, utf8) {
  const { opcode, payload } = packMessage(message, utf8);
  const header = [CONTROL_CHANNEL, opcode & 0xff, opcode >> 8];
  let length = payload.length;
  for (; length >= 0x80; length >>>= 7) header.push((length & 0x7f) | 0x80);
  header.push(length);
  const frame = new Uint8Array(header.length + payload.length);
  frame.set(header);
  frame.set(payload, header.length);
  return frame;
}

/**
 * Returns the frame at an offset and where it ends, or null if there is no whole one.
 * @param {Uint8Array} bytes
 * @param {number} offset
 */
function readFrame(bytes, offset) {
  for (let at = offset + 3, length = 0, shift = 0; at < bytes.length && shift <= 28; shift += 7) {
    const byte = bytes[at++];
    length += (byte & 0x7f) * 2 ** shift;
    if (byte >= 0x80) continue;
    const end = at + length;
    return end > bytes.length ? null : { channel: bytes[offset], opcode: bytes[offset + 1] | (bytes[offset + 2] << 8), payload: bytes.subarray(at, end), end };
  }
  return null;
}

/**
 * @param {{opcode: number, payload: Uint8Array}} frame
 * @param {UTF8} [utf8]
 * @returns {Incoming | null}
 */
function decodeControl(frame, utf8) {
  try {
    return unpackMessage(frame, utf8);
  } catch (error) {
    // A platform's own decoder of text may throw anything.
    return { type: "Malformed", value: error instanceof MalformedError ? error : new MalformedError(String(error)), opcode: frame.opcode };
  }
}

/**
 * Yields what each frame of a WebSocket message holds, but for channels and opcodes that it does not know.
 * @param {ArrayBuffer | string} data
 * @param {UTF8} [utf8]
 * @returns {Generator<Incoming>}
 */
export function* decodeFrames(data, utf8) {
  if (typeof data === "string") {
    yield { type: "Malformed", value: new MalformedError("frames go in binary messages, not in text") };
    return;
  }
  const bytes = new Uint8Array(data);
  let offset = 0;
  do {
    const frame = readFrame(bytes, offset);
    if (!frame) {
      yield { type: "Malformed", value: new MalformedError(`there is no whole frame at offset ${offset} of a message of ${bytes.length} bytes`) };
      return;
    }
    offset = frame.end;
    const message = frame.channel === CONTROL_CHANNEL && decodeControl(frame, utf8);
    if (message) yield message;
    if (frame.channel === GAME_CHANNEL) yield { type: "Event", value: { opcode: frame.opcode, payload: frame.payload.slice() } };
  } while (offset < bytes.length);
}
