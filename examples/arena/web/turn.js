// The floor is wider than it is deep, so an upright screen shows it turned by a quarter.

/** @typedef {{x: number, z: number}} Place On the floor, in metres */
/** @typedef {{x: number, y: number}} Offset On the screen: to the right, and down */

/**
 * Returns the quarter turns, clockwise, that suit a canvas. They put a team's own end at the bottom.
 * @param {HTMLElement} canvas
 * @param {number} team
 */
export function turnFor({ clientWidth, clientHeight }, team) {
  if (clientWidth >= clientHeight) return 0;
  return team === 0 ? -1 : 1;
}

/**
 * @param {Place} place
 * @param {number} turn
 * @returns {Offset}
 */
export const toScreen = ({ x, z }, turn) => (turn ? { x: -turn * z, y: turn * x } : { x, y: z });

/**
 * @param {Offset} offset
 * @param {number} turn
 * @returns {Place}
 */
export const toFloor = ({ x, y }, turn) => (turn ? { x: turn * y, z: -turn * x } : { x, z: y });
