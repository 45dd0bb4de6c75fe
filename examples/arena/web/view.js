// The arena's messages, as docs/arena.md lays them out. Distances are in metres,
// angles in radians from +X toward +Z, and times in seconds.

import { Reader, Writer } from "/minigame/wire.js";

export const GAME = { gameID: "arena", version: 1 };
export const TICK = 1 / 20;
export const MAX_HEALTH = 400;
export const MAX_ENERGY = 100;

const CLASSES = ["fighter", "mage"];
const BUFFS = ["other", "slow_01", "stun", "poison", "chill"];
const PROJECTILES = ["other", "blade_wave", "venom_bolt", "frost_shard"];
const SHAPES = ["sphere", "ring", "sector", "line"];

const MOVE = 1, CAST = 2, DEATH = 4;

export const move = ({ x, z }) => ({ opcode: MOVE, payload: new Writer().float32(x).float32(z).bytes() });

export const cast = (slot, { x, z }) => ({ opcode: CAST, payload: new Writer().uint8(slot).float32(x).float32(z).bytes() });

/** Returns the {victim, killer} of an event, or null if it is no death. A killer of 0 is nobody. */
export function decodeDeath({ opcode, payload }) {
  const r = new Reader(payload);
  return opcode === DEATH ? { victim: r.varint32(), killer: r.varint32() } : null;
}

const seconds = (r) => r.uvarint32() * TICK;
const size = (r) => r.uvarint32() / 100;
const angle = (r) => (r.uint8() * Math.PI) / 128;
const place = (r) => ({ x: r.varint32() / 100, z: r.varint32() / 100 });

/** Decodes a view. Its own is null for a spectator. */
export function decodeView(bytes) {
  const r = new Reader(bytes);
  return {
    timeLeft: seconds(r),
    kills: [r.uvarint32(), r.uvarint32()],
    actors: r.list(readActor),
    projectiles: r.list(readProjectile),
    areas: r.list(readArea),
    own: readOwn(r),
  };
}

function readActor(r) {
  const player = r.varint32(), flags = r.uint8();
  const actor = {
    player, team: flags & 1, alive: (flags & 2) !== 0, role: CLASSES[flags >> 2], ...place(r),
    facing: 0, health: 0, energy: 0, cast: null, buffs: [],
  };
  if (!actor.alive) return actor;
  return { ...actor, facing: angle(r), health: r.uvarint32(), energy: r.uint8(), cast: readCast(r), buffs: r.list(readBuff) };
}

function readCast(r) {
  const slot = r.uint8();
  return slot ? { slot, length: seconds(r), left: seconds(r) } : null;
}

function readBuff(r) {
  return { kind: BUFFS[r.uint8()] ?? "other", stacks: r.uvarint32(), left: seconds(r) };
}

function readProjectile(r) {
  return { id: Number(r.uvarint64()), kind: PROJECTILES[r.uint8()] ?? "other", seat: r.uint8(), ...place(r), facing: angle(r) };
}

function readArea(r) {
  return {
    shape: SHAPES[r.uint8()], seat: r.uint8(), slot: r.uint8(), due: r.varint32() * TICK,
    ...place(r), facing: angle(r), radius: size(r), size: size(r),
  };
}

function readOwn(r) {
  const seat = r.uint8() - 1;
  if (seat < 0) return null;
  const heading = place(r), respawn = seconds(r), cooldowns = r.list(seconds), ready = r.uint8();
  return { seat, heading, respawn, skills: cooldowns.map((cooldown, i) => ({ cooldown, ready: ((ready >> i) & 1) === 1 })) };
}

/** Returns the view that lies the share blend of the way from view to next. */
export function between(view, next, blend) {
  if (blend >= 1) return next; // as when views have stopped coming
  const mix = (a, b) => a + (b - a) * blend;
  const glide = (from, to) => {
    const turn = to.facing - from.facing;
    const shortest = Math.atan2(Math.sin(turn), Math.cos(turn));
    return { ...from, x: mix(from.x, to.x), z: mix(from.z, to.z), facing: from.facing + shortest * blend };
  };
  const passed = (view.timeLeft - next.timeLeft) * blend;
  return {
    ...view,
    actors: view.actors.map((actor, seat) => {
      const to = next.actors[seat];
      if (!actor.alive || !to?.alive) return actor; // a respawn is a leap
      return { ...glide(actor, to), cast: actor.cast && { ...actor.cast, left: actor.cast.left - passed }, hurt: to.health < actor.health };
    }),
    projectiles: view.projectiles.map((p) => glide(p, next.projectiles.find(({ id }) => id === p.id) ?? p)),
    areas: view.areas.map((area) => {
      const to = next.areas.find(({ seat, slot, shape }) => seat === area.seat && slot === area.slot && shape === area.shape);
      return { ...glide(area, to ?? area), due: area.due - passed };
    }),
  };
}
