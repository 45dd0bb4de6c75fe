package geom

import "math"

// Mul returns a*b, rounded before any sum can absorb it.
func Mul[T ~float32 | ~float64](a, b T) T { return T(a * b) } //nolint:unconvert // the conversion is the rounding

// Div returns a/b, rounded before any sum can absorb it. A division needs this
// too, because the compiler turns one by a power of two into a product.
func Div[T ~float32 | ~float64](a, b T) T { return T(a / b) } //nolint:unconvert // the conversion is the rounding

// Vec3 is a point or a direction.
type Vec3 struct{ X, Y, Z float32 }

// Add returns v + u.
func (v Vec3) Add(u Vec3) Vec3 { return Vec3{v.X + u.X, v.Y + u.Y, v.Z + u.Z} }

// Sub returns v - u.
func (v Vec3) Sub(u Vec3) Vec3 { return Vec3{v.X - u.X, v.Y - u.Y, v.Z - u.Z} }

// Scale returns v times k.
func (v Vec3) Scale(k float32) Vec3 {
	return Vec3{float32(v.X * k), float32(v.Y * k), float32(v.Z * k)}
}

// Dot returns the dot product of v and u.
func (v Vec3) Dot(u Vec3) float32 { return float32(dot(v, u)) }

// Flat returns v dropped onto the ground: with Y zero.
func (v Vec3) Flat() Vec3 { return Vec3{X: v.X, Z: v.Z} }

// Len returns the length of v.
func (v Vec3) Len() float32 { return float32(math.Sqrt(dot(v, v))) }

// Dist returns the distance from v to u, height included.
func (v Vec3) Dist(u Vec3) float32 { return v.Sub(u).Len() }

// Unit returns v scaled to length 1, or the zero vector when v is zero.
func (v Vec3) Unit() Vec3 {
	n := math.Sqrt(dot(v, v))
	if n == 0 {
		return Vec3{}
	}
	return Vec3{float32(float64(v.X) / n), float32(float64(v.Y) / n), float32(float64(v.Z) / n)}
}

// Rotate returns v turned about the Y axis, from +X toward +Z. It is exact for
// multiples of 90 degrees.
func (v Vec3) Rotate(degrees float32) Vec3 {
	sin, cos := SinCos(float64(degrees))
	x, z := float64(v.X), float64(v.Z)
	return Vec3{float32(float64(x*cos) - float64(z*sin)), v.Y, float32(float64(x*sin) + float64(z*cos))}
}

// Heading returns the angle of v on the ground, from -180 to 180 degrees.
func (v Vec3) Heading() float32 { return float32(Atan2(float64(v.Z), float64(v.X))) }

// Finite reports whether v holds neither a NaN nor an infinity.
func (v Vec3) Finite() bool { return dot(v, v) <= math.MaxFloat64 }

// dot works in float64, where no product of two float32 overflows or vanishes.
func dot(v, u Vec3) float64 {
	return float64(float64(v.X)*float64(u.X)) + float64(float64(v.Y)*float64(u.Y)) + float64(float64(v.Z)*float64(u.Z))
}
