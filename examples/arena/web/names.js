// Keeps the names on a small floor readable. All sizes are in pixels.

/**
 * A name above a body. It is centred on x, and y is its baseline.
 * @typedef {object} Label
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {number} height
 * @property {{x: number, y: number}} body The middle of it
 * @property {boolean} isOwn
 */

/** In metres from the middle of a body: its edge, the top of its bars, and the bottom of its pips. */
const EDGE = 0.5, BARS = 1.2, PIPS = 1.05;

/** @typedef {{left: number, right: number, top: number, bottom: number}} Box */

/** @param {Box} a @param {Box} b */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** @param {Label} label */
const boxOf = ({ x, y, width, height }) => ({ left: x - width / 2 - 1, right: x + width / 2 + 1, top: y - height, bottom: y + 1 });

/**
 * Returns the labels that overlap nothing, and always the player's own. One that would reach above the ceiling goes
 * below its body.
 * @template {Label} L
 * @param {L[]} labels In an order that lasts from frame to frame, so that two overlapping names do not flicker
 * @param {number} scale Pixels to a metre
 * @param {number} ceiling
 * @returns {L[]}
 */
export function thinOut(labels, scale, ceiling) {
  const bodies = labels.map(({ body: { x, y } }) => ({ left: x - EDGE * scale, right: x + EDGE * scale, top: y - BARS * scale, bottom: y + EDGE * scale }));
  const placed = labels.map((label) => (label.y - label.height < ceiling ? { ...label, y: label.body.y + PIPS * scale + label.height } : label));
  const kept = placed.filter(({ isOwn }) => isOwn);
  placed.forEach((label, i) => {
    const taken = [...kept.map(boxOf), ...bodies.filter((_, other) => other !== i)];
    if (!label.isOwn && !taken.some((box) => overlap(box, boxOf(label)))) kept.push(label);
  });
  return kept;
}
