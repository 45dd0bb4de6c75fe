package geom

import "math"

// SinCos returns the sine and cosine of an angle in degrees, within 1e-15.
// Both are exact at multiples of 90, and equal in size at odd multiples of 45.
func SinCos(degrees float64) (sin, cos float64) {
	// Reducing in degrees loses nothing: Mod and these subtractions are exact.
	a := math.Abs(degrees)
	if a >= 360 {
		a = math.Mod(a, 360)
	}
	quadrant := 0
	for ; a >= 90; a -= 90 {
		quadrant++
	}
	switch {
	case a == 45:
		sin, cos = math.Sqrt2/2, math.Sqrt2/2
	case a > 45:
		cos, sin = octant(90 - a)
	default:
		sin, cos = octant(a)
	}
	// 0 - x, unlike -x, never makes a negative zero.
	for range quadrant {
		sin, cos = cos, 0-sin
	}
	if degrees < 0 {
		sin = 0 - sin
	}
	return sin, cos
}

// octant sums both Taylor series for an angle of at most 45 degrees, innermost
// term first. The first term left out is below 1e-19.
func octant(degrees float64) (sin, cos float64) {
	x := float64(degrees * (math.Pi / 180))
	xx := float64(x * x)
	sin, cos = 1, 1
	for n := 18; n > 0; n -= 2 {
		sin = 1 - float64(float64(sin*xx)/float64(n*(n+1)))
		cos = 1 - float64(float64(cos*xx)/float64(n*(n-1)))
	}
	return float64(sin * x), cos
}

// Atan2 returns the angle of the point (x, y) in degrees, from -180 to 180,
// within 1e-13. It is exact on the axes and diagonals, and 0 at the origin.
func Atan2(y, x float64) float64 {
	ax, ay := math.Abs(x), math.Abs(y)
	var a float64
	switch {
	case ay == 0:
	case ay == ax:
		a = 45
	case ay < ax:
		a = atan(float64(ay / ax))
	default:
		a = 90 - atan(float64(ax/ay))
	}
	if x < 0 {
		a = 180 - a
	}
	if y < 0 {
		a = 0 - a
	}
	return a
}

// atan takes t in [0, 1) and returns degrees. Halving the angle twice brings t
// under 0.2, where twelve terms of the series reach full precision.
func atan(t float64) float64 {
	for range 2 {
		t = float64(t / (1 + math.Sqrt(1+float64(t*t))))
	}
	tt, sum := float64(t*t), 0.0
	for n := 23; n > 0; n -= 2 {
		sum = float64(1/float64(n)) - float64(sum*tt)
	}
	return float64(float64(sum*t) * (4 * 180 / math.Pi))
}
