// Reads a layout and then states, one line of JSON each, and prints the mean bytes of @colyseus/schema's patch
// from each to the next. It changes entities in place, as a game would, and checks what a client decodes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { ArraySchema, Decoder, Encoder, MapSchema, schema, t } from "@colyseus/schema";

/** @typedef {{[field: string]: "uint8" | "int8" | "uint16" | "int16" | "uint32" | {list: Layout} | {map: Layout}}} Layout */
/** @typedef {{[field: string]: number | State[] | {[key: string]: State}}} State */
/** @typedef {import("@colyseus/schema").Schema} Entity */

/** @type {Map<Layout, new () => Entity>} */
const classes = new Map();

/** @param {Layout} layout @returns {new () => Entity} */
function classOf(layout) {
  const fields = () => Object.entries(layout).map(([name, type]) => {
    if (typeof type === "string") return [name, t[type]()];
    return [name, "list" in type ? t.array(classOf(type.list)) : t.map(classOf(type.map))];
  });
  const made = classes.get(layout) ?? /** @type {new () => Entity} */ (schema(Object.fromEntries(fields()), `Entity${classes.size}`));
  classes.set(layout, made);
  return made;
}

/** @param {Layout} layout @param {State} state @param {Entity} [entity] */
function update(layout, state, entity = new (classOf(layout))()) {
  for (const [name, type] of Object.entries(layout)) {
    const old = Reflect.get(entity, name), now = state[name];
    if (typeof type === "string") {
      if (old !== now) Reflect.set(entity, name, now);
    } else if ("list" in type && old instanceof ArraySchema && Array.isArray(now)) {
      while (old.length > now.length) old.pop();
      now.forEach((element, i) => (i < old.length ? update(type.list, element, old[i]) : old.push(update(type.list, element))));
    } else if ("map" in type && old instanceof MapSchema && typeof now === "object") {
      for (const key of [...old.keys()]) if (!(key in now)) old.delete(key);
      for (const [key, value] of Object.entries(now)) {
        if (old.has(key)) update(type.map, value, old.get(key));
        else old.set(key, update(type.map, value));
      }
    }
  }
  return entity;
}

Encoder.BUFFER_SIZE = 1 << 16;
const [layout, first, ...states] = readFileSync(0, "utf8").trim().split("\n").map((line) => JSON.parse(line));
const root = update(layout, first), encoder = new Encoder(root), decoder = new Decoder(new (classOf(layout))());
decoder.decode(encoder.encodeAll());
encoder.discardChanges();
let bytes = 0;
for (const state of states) {
  update(layout, state, root);
  const patch = encoder.encode();
  bytes += patch.length;
  decoder.decode(patch);
  encoder.discardChanges();
}
assert.deepEqual(JSON.parse(JSON.stringify(decoder.state)), states.at(-1));
console.log(bytes / states.length);
