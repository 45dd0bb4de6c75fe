// Where walking takes the player, as predict.go has it. Dashes, knockbacks and the bodies of others are left to corrections.

import { TICK, decodeView } from "./view.js";

/** @import { Rules } from "/minigame/client/index.js" */
/** @typedef {{x: number, z: number}} Flat */

/**
 * Times are in ticks, and a buff with 0 left is permanent.
 * @typedef {Flat & {heading: Flat, speed: number, buffs: {kind: string, left: number}[], castLeft: number}} Walker
 */

/** @type {Record<string, number>} In metres a second */
const SPEEDS = { fighter: 5, mage: 4.2 };
/** @type {Record<string, number>} The factor by which a buff multiplies speed */
const SLOWS = { slow_01: 0.8, chill: 0.65, stun: 0 };
const CASTING_PACE = 0.6;
/** How far from the middle a body can be. */
const REACH_X = 15.5, REACH_Z = 9.5;

/** @param {number} seconds */
const ticksIn = (seconds) => Math.round(seconds / TICK);
/** @param {number} metres Kept inside the walls, and on whole centimetres. @param {number} reach */
const onFloor = (metres, reach) => Math.round(100 * Math.min(Math.max(metres, -reach), reach)) / 100;

/** @type {Rules<Walker, Flat>} A command is the heading of a move. */
export const walking = {
  tickRate: 1 / TICK,
  leap: 5,
  view(payload, expected) {
    const { actors, own } = decodeView(payload);
    if (!own) throw new Error("a spectator has nobody to predict");
    const { x, z, alive, role, cast, buffs } = actors[own.seat];
    const isRounded = expected && Math.hypot(expected.heading.x - own.heading.x, expected.heading.z - own.heading.z) < 0.01;
    return {
      x, z, heading: isRounded ? expected.heading : own.heading, speed: alive ? SPEEDS[role] : 0, castLeft: ticksIn(cast?.left ?? 0),
      buffs: buffs.map((/** @type {{kind: string, left: number}} */ { kind, left }) => ({ kind, left: ticksIn(left) })),
    };
  },
  command(walker, { x, z }) {
    const length = Math.max(Math.hypot(x, z), 1);
    return { ...walker, heading: { x: x / length, z: z / length } };
  },
  tick(walker) {
    const buffs = walker.buffs.filter(({ left }) => left !== 1).map(({ kind, left }) => ({ kind, left: Math.max(left - 1, 0) }));
    const castLeft = Math.max(walker.castLeft - 1, 0);
    const step = buffs.reduce((speed, { kind }) => speed * (SLOWS[kind] ?? 1), walker.speed) * (castLeft > 0 ? CASTING_PACE : 1) * TICK;
    return { ...walker, buffs, castLeft, x: onFloor(walker.x + walker.heading.x * step, REACH_X), z: onFloor(walker.z + walker.heading.z * step, REACH_Z) };
  },
  position: ({ x, z }) => ({ x, z }),
};
