// The wire format of docs/wire.md, and the control messages of docs/session.md.
// Bytes are Uint8Arrays, 64-bit integers are BigInts, and other numbers are Numbers.

/** What every failure to decode throws. */
export class MalformedError extends Error {
  name = "MalformedError";
}

let encoder, decoder; // made on first use, so that the module also loads where these are missing

/** Reads values in order. Each method throws a MalformedError on bad input. */
export class Reader {
  #bytes;
  #view;
  #offset = 0;

  constructor(bytes) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }

  get offset() { return this.#offset; }
  get remaining() { return this.#bytes.length - this.#offset; }

  #fail(cause) {
    throw new MalformedError(`at byte ${this.#offset}: ${cause}`);
  }

  /** Steps over size bytes, and returns where they start. */
  #take(size) {
    if (size > this.remaining) this.#fail(`${size} bytes are needed, and ${this.remaining} remain`);
    this.#offset += size;
    return this.#offset - size;
  }

  bool() { return this.uint8() !== 0; }
  uint8() { return this.#view.getUint8(this.#take(1)); }
  uint16() { return this.#view.getUint16(this.#take(2), true); }
  uint32() { return this.#view.getUint32(this.#take(4), true); }
  uint64() { return this.#view.getBigUint64(this.#take(8), true); }
  float32() { return this.#view.getFloat32(this.#take(4), true); }

  uvarint32() {
    for (let value = 0, shift = 0; ; shift += 7) {
      const byte = this.uint8();
      if (shift === 28 && byte > 0x0f) this.#fail("a varint overflows 32 bits");
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value >>> 0;
    }
  }

  uvarint64() {
    for (let value = 0n, shift = 0n; ; shift += 7n) {
      const byte = this.uint8();
      if (shift === 63n && byte > 0x01) this.#fail("a varint overflows 64 bits");
      value |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }

  varint32() {
    const zigzag = this.uvarint32();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  varint64() {
    const zigzag = this.uvarint64();
    return (zigzag >> 1n) ^ -(zigzag & 1n);
  }

  /** Returns a part of the input, not a copy. */
  blob() {
    const start = this.#take(this.uvarint32());
    return this.#bytes.subarray(start, this.#offset);
  }

  /** Bytes that are not UTF-8 become U+FFFD. */
  text() { return (decoder ??= new TextDecoder("utf-8", { ignoreBOM: true })).decode(this.blob()); } // which keeps a BOM

  /** Reads a count, and calls readOne so often. An element has at least one byte. */
  list(readOne) {
    const count = this.uvarint32();
    if (count > this.remaining) this.#fail(`${count} elements cannot fit in ${this.remaining} bytes`);
    return Array.from({ length: count }, () => readOne(this));
  }
}

/** Appends values. Each method returns the writer, and an integer wraps to its size. */
export class Writer {
  #bytes = [];

  /** Returns a copy of what was written. */
  bytes() { return Uint8Array.from(this.#bytes); }

  #raw(bytes) {
    for (const byte of bytes) this.#bytes.push(byte);
    return this;
  }

  #fixed(size, setter, value) {
    const buffer = new ArrayBuffer(size);
    new DataView(buffer)[setter](0, value, true);
    return this.#raw(new Uint8Array(buffer));
  }

  bool(value) { return this.uint8(value ? 1 : 0); }
  uint8(value) { return this.#raw([value]); }
  uint16(value) { return this.#fixed(2, "setUint16", value); }
  uint32(value) { return this.#fixed(4, "setUint32", value); }
  uint64(value) { return this.#fixed(8, "setBigUint64", BigInt(value)); }
  float32(value) { return this.#fixed(4, "setFloat32", value); }
  uvarint32(value) { return this.uvarint64(value >>> 0); }
  varint32(value) { return this.uvarint32((value << 1) ^ (value >> 31)); }

  uvarint64(value) {
    let rest = BigInt.asUintN(64, BigInt(value));
    for (; rest >= 0x80n; rest >>= 7n) this.uint8(Number(rest & 0x7fn) | 0x80);
    return this.uint8(Number(rest));
  }

  varint64(value) {
    const signed = BigInt.asIntN(64, BigInt(value));
    return this.uvarint64((signed << 1n) ^ (signed >> 63n));
  }

  blob(bytes) {
    if (typeof bytes === "string" && bytes !== "") throw new TypeError("bytes must be a Uint8Array, not a string");
    return this.uvarint32(bytes.length).#raw(bytes);
  }

  text(text) { return this.blob((encoder ??= new TextEncoder()).encode(text)); }

  /** Writes a count, and calls writeOne with the writer and each element. */
  list(elements, writeOne) {
    this.uvarint32(elements.length);
    for (const element of elements) writeOne(this, element);
    return this;
  }
}

/** Returns the bytes of one frame. */
export function encodeFrame({ channel, opcode, payload }) {
  return new Writer().uint8(channel).uint16(opcode).blob(payload).bytes();
}

/** Yields each {channel, opcode, payload} of a WebSocket message. */
export function* decodeFrames(bytes) {
  const r = new Reader(bytes);
  do yield { channel: r.uint8(), opcode: r.uint16(), payload: r.blob() };
  while (r.remaining > 0);
}

// A layout is the name of a primitive, [the layout of a list's elements], or {fields in order}.
const players = [{ id: "varint32", name: "text", isAI: "bool" }];
const standings = [{ player: "varint32", outcome: "uint8", score: "varint64", role: "text" }];
const params = [{ key: "text", value: "text" }];

// Each further layout has fields that a message has gained. Those at the end are left out when all are zero.
const controls = [
  [1, "Heartbeat", { clientTimeMs: "varint64" }],
  [2, "MatchRequest", { gameId: "text", version: "varint32" }],
  [3, "MatchFound", { roomId: "text", version: "varint32", self: "varint32", players }],
  [4, "GameInput", { gameOpcode: "uint16", payload: "blob" }],
  [5, "Snapshot", { tick: "varint32", state: "blob" }],
  [6, "RoomEnd", { winner: "varint32", result: "blob" }],
  [7, "Error", { code: "varint32", message: "text" }],
  [8, "Command", { seq: "uvarint32", call: "bool", gameOpcode: "uint16", payload: "blob" }],
  [9, "Answer", { seq: "uvarint32", refused: "bool", code: "varint32", text: "text" }],
  [10, "View", { tick: "varint64", time: "varint64", seq: "uvarint32", state: "blob" }],
  [11, "Roster", { players }],
  [12, "Result", { reason: "uint8", standings, data: "blob" }],
  [13, "Hello", { version: "uvarint32", name: "text", credentials: "blob" }, { takes: "uvarint32" }],
  [14, "Welcome", { version: "uvarint32", name: "text", silenceMs: "uvarint32", maxPayload: "uvarint32" }, {
    frameRate: "uvarint32", frameBurst: "uvarint32",
  }],
  [15, "Join", { mode: "uint8", gameId: "text", version: "varint32", code: "text", private: "blob", params }, { queue: "text" }],
  [16, "Waiting", {
    gameId: "text", version: "varint32", code: "text", taken: "uvarint32", seats: "uvarint32", owner: "bool", names: ["text"],
  }, { token: "text" }, { queue: "text" }, { startsInMs: "uvarint32" }],
  [17, "Begin", {}],
  [18, "Entered", {
    roomId: "text", gameId: "text", version: "varint32", code: "text", self: "varint32", token: "text", lastSeq: "uvarint32", players,
  }],
  [19, "Resume", { token: "text" }],
  [20, "Leave", {}, { token: "text" }],
  [21, "Dismissed", { player: "varint32", reason: "uint8", code: "varint32", text: "text" }],
  [22, "Enqueue", { queue: "text", cancel: "bool" }],
  [23, "Declined", { code: "varint32", text: "text" }],
  [24, "Delta", { ticks: "varint64", ms: "varint64", seqs: "varint32", state: "blob" }, { ns: "varint32" }],
  [25, "StandIns", { players: ["varint32"], returned: "varint32" }],
].map(([opcode, type, layout, ...added]) => ({ opcode, type, layout, added }));

function read(r, layout) {
  if (typeof layout === "string") return r[layout]();
  if (Array.isArray(layout)) return r.list(() => read(r, layout[0]));
  return Object.fromEntries(Object.entries(layout).map(([name, field]) => [name, read(r, field)]));
}

function write(w, layout, value) {
  if (typeof layout === "string") w[layout](value ?? ""); // which every primitive takes as its zero
  else if (Array.isArray(layout)) w.list(value ?? [], (_, element) => write(w, layout[0], element));
  else for (const [name, field] of Object.entries(layout)) write(w, field, value[name]);
  return w;
}

/** Returns the frame, in bytes, of a message such as {type: "Resume", token}. A missing field is zero. */
export function encodeControl(message) {
  const control = controls.find(({ type }) => type === message.type);
  if (!control) throw new TypeError(`there is no control message ${message.type}`);
  const w = write(new Writer(), control.layout, message);
  const last = control.added.map((layout) => Object.keys(layout).some((name) => message[name])).lastIndexOf(true);
  for (const layout of control.added.slice(0, last + 1)) write(w, layout, message);
  return encodeFrame({ channel: 0, opcode: control.opcode, payload: w.bytes() });
}

/** Returns the message in a frame, with its type, or null for another channel or an unknown opcode. */
export function decodeControl(frame) {
  const control = frame.channel === 0 && controls.find(({ opcode }) => opcode === frame.opcode);
  if (!control) return null;
  const r = new Reader(frame.payload), fields = read(r, control.layout);
  for (const layout of control.added) Object.assign(fields, read(r.remaining > 0 ? r : new Reader(write(new Writer(), layout, {}).bytes()), layout));
  return { type: control.type, ...fields };
}
