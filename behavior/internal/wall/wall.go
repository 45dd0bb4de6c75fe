// Package wall tests static segments on the ground against a line of sight, a moving
// point or a moving disc.
//
//minigame:deterministic
package wall

import (
	"cmp"
	"math"
	"slices"

	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/behavior/internal/spatial"
)

// vec2 is a vector on the ground, in the precision that the tests work in.
type vec2 struct{ x, z float64 }

func toVec2(v geom.Vec3) vec2 { return vec2{float64(v.X), float64(v.Z)} }

func (a vec2) minus(b vec2) vec2    { return vec2{a.x - b.x, a.z - b.z} }
func (a vec2) times(k float64) vec2 { return vec2{float64(a.x * k), float64(a.z * k)} }
func (a vec2) dot(b vec2) float64   { return float64(a.x*b.x) + float64(a.z*b.z) }
func (a vec2) cross(b vec2) float64 { return float64(a.x*b.z) - float64(a.z*b.x) }
func (a vec2) length() float64      { return math.Sqrt(a.dot(a)) }
func (a vec2) vec() geom.Vec3       { return geom.Vec3{X: float32(a.x), Z: float32(a.z)} }

// Segment is one wall.
type Segment struct {
	From, To  geom.Vec3
	Index     int32 // its place in the set
	direction vec2  // of length 1
	length    float64
	// skin is how far short of the wall things stop. It is several times what
	// rounding a position to float32 can move it, so nothing ends up across.
	skin float64
}

// Locate implements [spatial.Item].
func (s *Segment) Locate() spatial.Disc {
	middle := s.From.Add(s.To).Scale(0.5)
	return spatial.Disc{X: middle.X, Z: middle.Z, Radius: float32(geom.Div(s.length, 2) + s.skin + s.skin)}
}

// offsetTo returns the vector from the nearest point of s to p.
func (s *Segment) offsetTo(p geom.Vec3) vec2 {
	d := toVec2(p).minus(toVec2(s.From))
	return d.minus(s.direction.times(min(max(d.dot(s.direction), 0), s.length)))
}

// TimeOfImpact returns when a disc that is at start at time 0, and moves at velocity,
// runs into s. One that already touches s hits it only if it moves toward it.
func (s *Segment) TimeOfImpact(start, velocity geom.Vec3, radius float32) (t float64, ok bool) {
	v, away, reach := toVec2(velocity), s.offsetTo(start), float64(radius)+s.skin
	if gap := away.length(); gap <= reach {
		// What has just been turned along the wall may still point at it by a rounding.
		const graze = 1e-5
		if gap == 0 || away.dot(v) < -geom.Mul(geom.Mul(gap, v.length()), graze) {
			return 0, gap > 0
		}
		reach = geom.Div(gap, 2)
	}

	t = math.Inf(1)
	d := toVec2(start).minus(toVec2(s.From))
	side, closing := s.direction.cross(d), s.direction.cross(v)
	if side > 0 {
		closing = -closing
	}
	side = math.Abs(side)
	if side >= reach && closing > 0 {
		at := geom.Div(side-reach, closing)
		if x := d.dot(s.direction) + geom.Mul(v.dot(s.direction), at); x >= 0 && x <= s.length {
			t = at
		}
	}
	for _, end := range [...]geom.Vec3{s.From, s.To} {
		if enter, exit, ok := geom.Sweep(start, velocity, end, float32(reach)); ok && enter < exit && enter+exit > 0 {
			t = min(t, max(enter, 0))
		}
	}
	return t, !math.IsInf(t, 1)
}

// Normal returns the unit vector from s to p, or zero if p is on it.
func (s *Segment) Normal(p geom.Vec3) geom.Vec3 { return s.offsetTo(p).vec().Unit() }

// crosses counts the wall's own ends, so that no line of sight slips through a joint.
func (s *Segment) crosses(p, q geom.Vec3) bool {
	a, b, from, to := toVec2(p), toVec2(q), toVec2(s.From), toVec2(s.To)
	wall, sight := to.minus(from), b.minus(a)
	pSide, qSide := wall.cross(a.minus(from)), wall.cross(b.minus(from))
	fromSide, toSide := sight.cross(from.minus(a)), sight.cross(to.minus(a))
	return min(pSide, qSide) < 0 && max(pSide, qSide) > 0 && min(fromSide, toSide) <= 0 && max(fromSide, toSide) >= 0
}

// Set is a list of walls. The zero value is empty.
type Set struct {
	List   []*Segment
	index  spatial.Index[*Segment]
	sorted []*Segment
}

// Add appends a wall, whose ends must differ on the ground.
func (w *Set) Add(from, to geom.Vec3) {
	a, b := toVec2(from), toVec2(to)
	length, size := b.minus(a).length(), max(math.Abs(a.x), math.Abs(a.z), math.Abs(b.x), math.Abs(b.z))
	w.List = append(w.List, &Segment{
		From: from, To: to, Index: int32(len(w.List)), length: length,
		direction: vec2{geom.Div(b.x-a.x, length), geom.Div(b.z-a.z, length)}, skin: max(1e-3, geom.Mul(size, 5e-7)),
	})
	w.index.Invalidate()
}

// Near returns at least the walls within reach of the segment from p to q, in no
// order. The result is valid until the next call on w.
func (w *Set) Near(p, q geom.Vec3, reach float32) []*Segment {
	if len(w.List) <= spatial.ScanLimit {
		return w.List
	}
	w.index.Tune(w.List)
	return w.index.Near(w.List, p, q, reach)
}

// Blocks reports whether a wall stands between p and q.
func (w *Set) Blocks(p, q geom.Vec3) bool {
	return slices.ContainsFunc(w.Near(p, q, 0), func(s *Segment) bool { return s.crosses(p, q) })
}

// Clip returns q, or the place where a point on its way there from p meets a wall.
func (w *Set) Clip(p, q geom.Vec3) geom.Vec3 {
	way, part := q.Sub(p), 1.0
	for _, s := range w.Near(p, q, 0) {
		if t, ok := s.TimeOfImpact(p, way, 0); ok {
			part = min(part, t)
		}
	}
	if part < 1 {
		q = p.Add(way.Scale(float32(part)))
	}
	if w.Blocks(p, q) {
		return p // rounding has put q across a wall despite the skin
	}
	return q
}

// maxSlides is how many walls one move can slide along before it stops.
const maxSlides = 3

// Slide returns where a disc ends that tries to move by step. It slides along the
// walls that it meets, and eases out of those that it overlaps.
func (w *Set) Slide(at, step geom.Vec3, radius float32) geom.Vec3 {
	for _, s := range w.nearSorted(at, at, radius) {
		// Going half of the way settles in the middle of a gap that is too narrow.
		if overlap := float64(radius) - s.offsetTo(at).length(); overlap > s.skin {
			step = step.Add(s.Normal(at).Scale(float32(geom.Div(overlap, 2))))
		}
	}
	for i := 0; i < maxSlides && step != (geom.Vec3{}); i++ {
		var first *Segment
		part := 1.0
		for _, s := range w.nearSorted(at, at.Add(step), radius) {
			if t, ok := s.TimeOfImpact(at, step, radius); ok && t < part {
				first, part = s, t
			}
		}
		next := at.Add(step.Scale(float32(part)))
		if w.Blocks(at, next) {
			break // rounding has put next across a wall despite the skin
		}
		at = next
		if first == nil {
			break
		}
		normal := first.Normal(at)
		step = step.Scale(float32(1 - part))
		step = step.Sub(normal.Scale(step.Dot(normal)))
	}
	return at
}

func (w *Set) nearSorted(p, q geom.Vec3, reach float32) []*Segment {
	near := w.Near(p, q, reach)
	if len(w.List) <= spatial.ScanLimit {
		return near
	}
	w.sorted = append(w.sorted[:0], near...)
	//minigame:allow numbers differ, so there are no ties
	slices.SortFunc(w.sorted, func(a, b *Segment) int { return cmp.Compare(a.Index, b.Index) })
	return w.sorted
}
