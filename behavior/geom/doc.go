// Package geom is vectors, trigonometry and shape tests that give the same bits
// on every CPU.
//
// Go may fuse a*b + c into one rounding, and does on arm64, and math.Sin and its
// kin differ between builds. So every product and quotient here is rounded
// explicitly, and the trigonometry uses only arithmetic. A game that does its
// own movement with [Vec3], [Mul] and [Div] inherits that.
//
// Y is up and the ground is the XZ plane. Angles are in degrees, from +X toward
// +Z. Results are promised for finite arguments.
//
//minigame:deterministic
package geom
