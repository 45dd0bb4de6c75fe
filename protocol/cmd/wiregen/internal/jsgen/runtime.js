/**
 * Turns text into UTF-8 and back. Pass one where the platform has no TextEncoder, as in WeChat.
 * @typedef {object} UTF8
 * @property {(text: string) => Uint8Array} encode
 * @property {(bytes: Uint8Array) => string} decode
 */

/** @typedef {ReturnType<Uint8Array["slice"]>} OwnBytes A Uint8Array over a buffer that is not shared. */

/**
 * What an encoder takes for a T: fields may be left out, at any depth.
 * @template T
 * @typedef {T extends string | number | bigint | boolean | null | Uint8Array ? T
 *   : T extends Map<infer K, infer V> ? Map<K, Sparse<V>>
 *   : T extends (infer E)[] ? Sparse<E>[]
 *   : T extends {type: infer N extends string, value: infer V} ? {type: N, value: Sparse<V>} & Partial<Omit<T, "type" | "value">>
 *   : {[F in keyof T]?: Sparse<T[F]>}} Sparse
 */

/** @type {InstanceType<typeof TextEncoder> | undefined} */
let textEncoder;
/** @type {InstanceType<typeof TextDecoder> | undefined} */
let textDecoder;

/** @type {UTF8} Made on first use, so that the module also loads where these are missing. */
const standardUTF8 = {
  encode: (text) => (textEncoder ??= new TextEncoder()).encode(text),
  decode: (bytes) => (textDecoder ??= new TextDecoder("utf-8", { ignoreBOM: true })).decode(bytes), // which keeps a BOM
};

const maxDepth = 256;
const maxSteps = Number.MAX_SAFE_INTEGER;

/** What every failure to decode throws. */
export class MalformedError extends Error {
  name = "MalformedError";
}

/**
 * Returns a value's class, such as "Map". Unlike instanceof, it also knows those of another frame.
 * @param {unknown} value
 */
function classOf(value) {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** Reads values in order. Each method throws a MalformedError on bad input. A limit of 0 is none. */
export class WireReader {
  /**
   * @param {Uint8Array} bytes
   * @param {UTF8} [utf8]
   */
  constructor(bytes, utf8 = standardUTF8) {
    if (classOf(bytes) !== "Uint8Array") throw new TypeError(`the input must be of type Uint8Array, not ${classOf(bytes)}`);
    /** @private */ this.data = bytes;
    /** @private */ this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    /** @private */ this.utf8 = utf8;
    /** @private */ this.offset = 0;
    /** @private */ this.claimed = 0; // the least that the elements so far take of the input
    /** @private */ this.depth = 0;
    /** @private */ this.lastText = bytes;
  }

  get remaining() { return this.data.length - this.offset; }

  /**
   * @param {string} cause
   * @returns {never}
   */
  fail(cause) { throw new MalformedError(`malformed input at offset ${this.offset}: ${cause}`); }

  /** @template T @param {T} value Returned, if no byte remains. */
  end(value) { return this.remaining === 0 ? value : this.fail(`${this.remaining} bytes follow the last field`); }

  /** @private @param {number} size Steps over so many bytes, and returns where they start. */
  take(size) {
    if (size > this.remaining) this.fail(`the input ends too soon: need ${size}, have ${this.remaining}`);
    this.offset += size;
    return this.offset - size;
  }

  /** @param {number} size Fails unless the input can back so many more bytes of nested values. */
  claim(size) {
    const free = Math.min(this.remaining, this.data.length - this.claimed);
    if (size > free) this.fail(`the input ends too soon: need ${size}, have ${free}`);
    this.claimed += size;
    return this;
  }

  /** @returns {Record<string, never>} A struct without fields. */
  nothing() { return {}; }

  bool() { return this.uint8() !== 0; }
  uint8() { return this.view.getUint8(this.take(1)); }
  int8() { return this.view.getInt8(this.take(1)); }
  uint16() { return this.view.getUint16(this.take(2), true); }
  int16() { return this.view.getInt16(this.take(2), true); }
  uint32() { return this.view.getUint32(this.take(4), true); }
  int32() { return this.view.getInt32(this.take(4), true); }
  uint64() { return this.view.getBigUint64(this.take(8), true); }
  int64() { return this.view.getBigInt64(this.take(8), true); }
  float32() { return this.view.getFloat32(this.take(4), true); }
  float64() { return this.view.getFloat64(this.take(8), true); }

  uvarint32() {
    for (let value = 0, shift = 0; ; shift += 7) {
      const byte = this.uint8();
      if (shift === 28 && byte > 0x0f) this.fail("varint is too long for its type");
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value >>> 0;
    }
  }

  uvarint64() {
    for (let value = 0n, shift = 0n; ; shift += 7n) {
      const byte = this.uint8();
      if (shift === 63n && byte > 0x01) this.fail("varint is too long for its type");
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

  /** @param {number} perUnit Reads a float as whole steps, of which so many make 1. */
  steps(perUnit) { return this.inRange(Number(this.varint64()), -maxSteps, maxSteps) / perUnit; }

  /** @template {number | bigint} T @param {T} value @param {number | bigint} low @param {number | bigint} high */
  inRange(value, low, high) { return value >= low && value <= high ? value : this.fail(`${value} is not from ${low} to ${high}`); }

  /** @template {number | bigint} T @param {number | bigint} value @param {Record<string, T>} constants @param {string} name */
  oneOf(value, constants, name) { return Object.values(constants).find((c) => c === value) ?? this.fail(`${value} is no ${name}`); }

  /** @private @param {number} limit */
  length(limit) {
    const length = this.uvarint32();
    return limit === 0 || length <= limit ? length : this.fail(`a length of ${length} is above ${limit}`);
  }

  /** @private @param {number} limit */
  blob(limit) {
    const start = this.take(this.length(limit));
    return this.data.subarray(start, this.offset);
  }

  /** @returns {Uint8Array} A copy. */
  bytes(limit = 0) { return new Uint8Array(this.blob(limit)); }

  /** @returns {Uint8Array} A copy of all that remains. */
  rest() { return new Uint8Array(this.data.subarray(this.take(this.remaining))); }

  /** Bytes that are not UTF-8 become U+FFFD. */
  text(limit = 0) {
    this.lastText = this.blob(limit);
    return this.utf8.decode(this.lastText);
  }

  /** @template T @param {number} size The least that the value takes. @param {() => T} read */
  optional(size, read) { return this.bool() && this.claim(size) ? read() : null; }

  /** @template T @param {number} length @param {() => T} read */
  array(length, read) {
    const values = [];
    while (values.length < length) values.push(read());
    return values;
  }

  /** @template T @param {number} size The least that an element takes. @param {number} limit @param {() => T} read */
  list(size, limit, read) {
    const length = this.length(limit);
    return this.claim(length * size).array(length, read);
  }

  /** @template K, V @param {number} size @param {number} limit @param {() => K} readKey @param {() => V} readValue */
  map(size, limit, readKey, readValue) {
    /** @type {Set<K | string>} */
    const seen = new Set();
    /** @type {Map<K, V>} */
    const map = new Map();
    const length = this.length(limit);
    this.claim(length * size);
    while (seen.size < length) {
      const key = readKey();
      // Two keys that are not UTF-8 may read as the same text.
      const identity = typeof key === "string" && key.includes("\uFFFD") ? `\uFFFD${this.lastText.join()}` : key;
      if (seen.has(identity)) this.fail("a map has a key twice");
      seen.add(identity);
      map.set(key, readValue());
    }
    return map;
  }

  /** @template T @param {() => T} read Reads a value of a type that contains itself. */
  deeper(read) {
    if (++this.depth > maxDepth) this.fail(`values nest more than ${maxDepth} deep`);
    const value = read();
    this.depth--;
    return value;
  }
}

/** Appends values. It throws a TypeError for a wrong type, and a RangeError for what no decoder would take. */
export class WireWriter {
  /** @param {UTF8} [utf8] */
  constructor(utf8 = standardUTF8) {
    /** @private */ this.data = new Uint8Array(64);
    /** @private */ this.view = new DataView(this.data.buffer);
    /** @private */ this.utf8 = utf8;
    /** @private */ this.offset = 0;
    /** @private */ this.depth = 0;
    /** @private */ this.field = "the value";
    /** @private @type {number[]} */ this.ends = [];
  }

  /** @returns {OwnBytes} What was written, without the added fields at its end that are zero. */
  finish() {
    const end = this.ends.find((start) => this.data.subarray(start, this.offset).every((byte) => byte === 0));
    return this.data.slice(0, end ?? this.offset);
  }

  /** Notes that the message may end here. */
  mayEnd() { this.ends.push(this.offset); }

  /** @param {string} field Names what is written next, for errors. */
  at(field) { this.field = field; }

  /** @private @param {unknown} value @param {string} wanted */
  expect(value, wanted) {
    if (classOf(value) !== wanted) throw new TypeError(`${this.field} must be of type ${wanted}, not ${classOf(value)}`);
  }

  /** @private @param {number} size Makes room for so many bytes, and returns where they start. */
  take(size) {
    if (this.offset + size > this.data.length) {
      const larger = new Uint8Array(2 * (this.offset + size));
      larger.set(this.data);
      this.data = larger;
      this.view = new DataView(larger.buffer);
    }
    this.offset += size;
    return this.offset - size;
  }

  /** @private @param {number} size @param {(at: number) => void} set Called once there is room. */
  fixed(size, set) { set(this.take(size)); }

  /** @template {number | bigint} T @param {T} value @param {number | bigint} low @param {number | bigint} high */
  inRange(value, low, high) {
    this.expect(value, typeof low === "bigint" ? "BigInt" : "Number");
    if (value >= low && value <= high) return value;
    throw new RangeError(`${this.field} is ${value}, and must be from ${low} to ${high}`);
  }

  /** @param {number} value @param {number} low @param {number} high */
  whole(value, low, high) {
    if (Number.isInteger(this.inRange(value, low, high))) return value;
    throw new RangeError(`${this.field} is ${value}, and must be a whole number`);
  }

  /** @template {number | bigint} T @param {T} value @param {Record<string, T>} constants */
  oneOf(value, constants) {
    if (Object.values(constants).includes(value)) return value;
    this.expect(value, classOf(Object.values(constants)[0]));
    throw new RangeError(`${this.field} is ${value}, and must be one of ${Object.values(constants).join(", ")}`);
  }

  /** @param {number} value Returns it, rounded to 32 bits. */
  single(value) {
    this.expect(value, "Number");
    return Math.fround(value);
  }

  /** @param {boolean} value */
  bool(value) {
    this.expect(value, "Boolean");
    this.uint8(value ? 1 : 0);
  }

  /** @param {number} value */
  uint8(value) {
    const at = this.take(1);
    this.data[at] = this.whole(value, 0, 0xff);
  }

  /** @param {number} value */
  int8(value) { this.uint8(this.whole(value, -0x80, 0x7f) & 0xff); }
  /** @param {number} value */
  uint16(value) { this.fixed(2, (at) => this.view.setUint16(at, this.whole(value, 0, 0xffff), true)); }
  /** @param {number} value */
  int16(value) { this.uint16(this.whole(value, -0x8000, 0x7fff) & 0xffff); }
  /** @param {number} value */
  uint32(value) { this.fixed(4, (at) => this.view.setUint32(at, this.whole(value, 0, 2 ** 32 - 1), true)); }
  /** @param {number} value */
  int32(value) { this.uint32(this.whole(value, -(2 ** 31), 2 ** 31 - 1) >>> 0); }
  /** @param {bigint} value */
  uint64(value) { this.fixed(8, (at) => this.view.setBigUint64(at, this.inRange(value, 0n, 2n ** 64n - 1n), true)); }
  /** @param {bigint} value */
  int64(value) { this.uint64(BigInt.asUintN(64, this.inRange(value, -(2n ** 63n), 2n ** 63n - 1n))); }

  /** @param {number} value */
  float32(value) {
    if (Number.isNaN(value)) this.uint32(0x7fc00000);
    else this.fixed(4, (at) => this.view.setFloat32(at, this.single(value), true));
  }

  /** @param {number} value */
  float64(value) {
    this.expect(value, "Number");
    if (Number.isNaN(value)) this.uint64(0x7ff8000000000000n);
    else this.fixed(8, (at) => this.view.setFloat64(at, value, true));
  }

  /** @param {number} value */
  uvarint32(value) {
    let rest = this.whole(value, 0, 2 ** 32 - 1);
    for (; rest >= 0x80; rest >>>= 7) this.uint8((rest & 0x7f) | 0x80);
    this.uint8(rest);
  }

  /** @param {bigint} value */
  uvarint64(value) {
    let rest = this.inRange(value, 0n, 2n ** 64n - 1n);
    for (; rest >= 0x80n; rest >>= 7n) this.uint8(Number(rest & 0x7fn) | 0x80);
    this.uint8(Number(rest));
  }

  /** @param {number} value */
  varint32(value) { this.uvarint32(((this.whole(value, -(2 ** 31), 2 ** 31 - 1) << 1) ^ (value >> 31)) >>> 0); }
  /** @param {bigint} value */
  varint64(value) { this.uvarint64((this.inRange(value, -(2n ** 63n), 2n ** 63n - 1n) << 1n) ^ (value >> 63n)); }

  /** @param {number} value Written as whole steps. A tie goes to the even one, and NaN is 0. @param {number} perUnit */
  steps(value, perUnit) {
    this.expect(value, "Number");
    const exact = Math.min(Math.max(value * perUnit || 0, -maxSteps), maxSteps);
    const nearest = Math.round(exact);
    this.varint64(BigInt(nearest - exact === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest));
  }

  /** @private @param {number} length @param {number} limit */
  length(length, limit) {
    if (limit > 0 && length > limit) throw new RangeError(`${this.field} has length ${length}, and may have ${limit}`);
    this.uvarint32(length);
  }

  /** @param {Uint8Array} value Written with no length before it. */
  rest(value) {
    this.expect(value, "Uint8Array");
    this.fixed(value.length, (at) => this.data.set(value, at));
  }

  /** @param {Uint8Array} value */
  bytes(value, limit = 0) {
    this.expect(value, "Uint8Array");
    this.length(value.length, limit);
    this.rest(value);
  }

  /** @param {string} value */
  text(value, limit = 0) {
    this.expect(value, "String");
    this.bytes(this.utf8.encode(value), limit);
  }

  /** @template T @param {T | null} value @param {(value: T) => void} write */
  optional(value, write) {
    this.bool(value !== null);
    if (value !== null) write(value);
  }

  /** @template T @param {T[]} values @param {number} length @param {(value: T) => void} write */
  array(values, length, write) {
    this.expect(values, "Array");
    if (values.length !== length) throw new RangeError(`${this.field} has length ${values.length}, and must have ${length}`);
    const field = `an element of ${this.field}`;
    for (const value of values) {
      this.at(field);
      write(value);
    }
  }

  /** @template T @param {T[]} values @param {number} limit @param {(value: T) => void} write */
  list(values, limit, write) {
    this.expect(values, "Array");
    this.length(values.length, limit);
    this.array(values, values.length, write);
  }

  /**
   * Writes the entries in the order of their keys, which for text is that of its UTF-8.
   * @template {string | number | bigint | boolean} K @template V
   * @param {Map<K, V>} map @param {number} limit @param {(key: K) => void} writeKey @param {(value: V) => void} writeValue
   */
  map(map, limit, writeKey, writeValue) {
    this.expect(map, "Map");
    const entries = Array.from(map, ([key, value]) => ({ key, value, order: typeof key === "string" ? this.utf8.encode(key) : [key] }));
    entries.sort(({ order: a }, { order: b }) => {
      for (let i = 0; ; i++) {
        const x = a[i], y = b[i];
        if (x === undefined || y === undefined) break;
        if (x !== y) return x < y ? -1 : 1;
      }
      // Text that is not well formed, such as half of a surrogate pair, loses its differences.
      if (a !== b && a.length === b.length) throw new RangeError(`${this.field} has two keys with the same bytes`);
      return a.length - b.length;
    });
    this.list(entries, limit, ({ key, value }) => {
      writeKey(key);
      writeValue(value);
    });
  }

  /**
   * Returns zero with value's fields in it. One that is missing or undefined stays zero.
   * @template {object} T @param {Partial<T>} value @param {T} zero
   */
  fields(value, zero) {
    this.expect(value, "Object");
    const names = Object.keys(zero);
    const unknown = Object.keys(value).find((name) => !names.includes(name));
    if (unknown !== undefined) throw new TypeError(`${this.field} has no field ${unknown}, only: ${names.join(", ")}`);
    for (const name of names) {
      // A class's getter counts, and a method such as toString does not.
      /** @type {unknown} */
      const field = Reflect.get(value, name);
      if (field !== undefined && (typeof field !== "function" || Object.keys(value).includes(name))) Object.assign(zero, { [name]: field });
    }
    return zero;
  }

  /** @param {() => void} write Writes a value of a type that contains itself. */
  deeper(write) {
    if (++this.depth > maxDepth) throw new RangeError(`${this.field} nests more than ${maxDepth} deep`);
    write();
    this.depth--;
  }
}
