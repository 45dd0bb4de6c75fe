// Where a skill goes when it is cast from its card, and the outline that shows this beforehand.

/** @import { Place } from "./turn.js" */

/** @typedef {Place & {team: number, alive: boolean, role: string}} Actor */

/**
 * What a skill covers, in metres and degrees. Views tell this only once it is cast, so these repeat the catalogs.
 * @typedef {object} Cover
 * @property {number} reach
 * @property {number} [radius] For a circle about a point within reach
 * @property {number} [angle] For a sector. With neither, it is a line.
 * @property {"self" | "ahead"} [tap] Where a tap aims, if not at the nearest enemy
 */

/** @typedef {{cover: Cover, offset: Place}} Aim The offset is from the caster. */

/** @type {Record<string, Cover[]>} */
const COVERS = {
  fighter: [{ reach: 2.4, angle: 90 }, { reach: 4.5, tap: "ahead" }, { reach: 2.2 }, { reach: 0, radius: 4, tap: "self" }],
  mage: [{ reach: 9, radius: 0.9 }, { reach: 8.4, angle: 40 }, { reach: 9, radius: 2 }, { reach: 8, radius: 2, tap: "self" }],
};

/** A direction is sent as a point this far away, so that it holds though the caster has walked on since the last view. */
const FAR = 200;
const LINE_WIDTH = 0.8;

/** @param {Place} offset */
const lengthOf = ({ x, z }) => Math.hypot(x, z);

/**
 * @param {Place} offset
 * @param {number} length
 */
function withLength(offset, length) {
  const factor = length / (lengthOf(offset) || 1);
  return { x: offset.x * factor, z: offset.z * factor };
}

/**
 * Aims a skill along the drag (pull) or, for a tap, at its most likely target.
 * @param {Actor} self
 * @param {Actor[]} actors
 * @param {{slot: number, pull: Place | null, heading: Place}} input A pull of length 1 is the whole reach.
 * @returns {Aim}
 */
export function aimSkill(self, actors, { slot, pull, heading }) {
  const cover = COVERS[self.role][slot - 1];
  if (pull) return { cover, offset: withLength(pull, cover.radius ? lengthOf(pull) * cover.reach : FAR) };
  if (cover.tap === "ahead" && lengthOf(heading) > 0) return { cover, offset: withLength(heading, FAR) };
  const [nearest] = actors
    .filter(({ alive, team }) => alive && team !== self.team)
    .map(({ x, z }) => ({ x: x - self.x, z: z - self.z }))
    .sort((a, b) => lengthOf(a) - lengthOf(b));
  return { cover, offset: nearest && cover.tap !== "self" ? nearest : { x: 0, z: 0 } };
}

/**
 * Draws an aim in metres, about the caster.
 * @param {CanvasRenderingContext2D} c
 * @param {Aim} aim
 */
export function drawAim(c, { cover: { reach, radius, angle }, offset }) {
  c.rotate(Math.atan2(offset.z, offset.x));
  c.beginPath();
  c.arc(0, 0, reach, 0, 2 * Math.PI);
  Object.assign(c, { lineWidth: 0.06, strokeStyle: "#ffffff40" });
  c.stroke();

  c.beginPath();
  if (radius) {
    const distance = Math.min(lengthOf(offset), reach);
    c.moveTo(0, 0);
    c.lineTo(Math.max(distance - radius, 0), 0);
    c.moveTo(distance + radius, 0);
    c.arc(distance, 0, radius, 0, 2 * Math.PI);
  } else if (angle) {
    c.moveTo(0, 0);
    c.arc(0, 0, reach, (-angle * Math.PI) / 360, (angle * Math.PI) / 360);
    c.closePath();
  } else {
    c.roundRect(0, -LINE_WIDTH / 2, reach, LINE_WIDTH, LINE_WIDTH / 2);
  }
  Object.assign(c, { lineWidth: 0.12, strokeStyle: "#ffffff", fillStyle: "#ffffff2e" });
  c.fill();
  c.stroke();
}
