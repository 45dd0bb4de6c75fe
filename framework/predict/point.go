package predict

import "math"

// Point is a place, in the game's own unit of length. A flat game leaves one axis at 0.
type Point struct{ X, Y, Z float64 }

// Distance returns how far p is from q.
func (p Point) Distance(q Point) float64 {
	d := p.plus(q, -1)
	return math.Sqrt(d.X*d.X + d.Y*d.Y + d.Z*d.Z)
}

func (p Point) plus(q Point, times float64) Point {
	return Point{p.X + q.X*times, p.Y + q.Y*times, p.Z + q.Z*times}
}

func (p Point) toward(q Point, share float64) Point { return p.plus(q.plus(p, -1), share) }
