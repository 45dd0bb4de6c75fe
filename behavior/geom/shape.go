package geom

import "math"

// flat is a vector on the ground, in the precision that shape tests work in.
type flat struct{ x, z float64 }

func between(from, to Vec3) flat {
	return flat{float64(to.X) - float64(from.X), float64(to.Z) - float64(from.Z)}
}

func (a flat) dot(b flat) float64   { return float64(a.x*b.x) + float64(a.z*b.z) }
func (a flat) cross(b flat) float64 { return float64(a.x*b.z) - float64(a.z*b.x) }

func square(v float64) float64 { return float64(v * v) }

// aimed returns p relative to origin, in axes where aim is +x. A zero aim is +X.
func aimed(origin, aim, p Vec3) flat {
	d, a := between(origin, p), between(Vec3{}, aim)
	n := math.Sqrt(a.dot(a))
	if n == 0 {
		return d
	}
	return flat{float64(a.dot(d) / n), float64(a.cross(d) / n)}
}

// InCircle reports whether p is at most radius from center. Like every shape
// test, it ignores Y and includes the boundary.
func InCircle(center Vec3, radius float32, p Vec3) bool { return InRing(center, 0, radius, p) }

// InRing reports whether p is from inner to outer away from center.
func InRing(center Vec3, inner, outer float32, p Vec3) bool {
	d := between(center, p)
	dd := d.dot(d)
	return square(float64(inner)) <= dd && dd <= square(float64(outer))
}

// InSector reports whether p is at most radius from origin and at most half of
// the angle off aim. The origin itself is inside.
func InSector(origin, aim Vec3, radius, degrees float32, p Vec3) bool {
	return InCircle(origin, radius, p) && withinAngle(aimed(origin, aim, p), degrees)
}

// SectorTouches reports whether the sector of [InSector] overlaps the disc of
// radius r around p.
func SectorTouches(origin, aim Vec3, radius, degrees float32, p Vec3, r float32) bool {
	d := aimed(origin, aim, p)
	if withinAngle(d, degrees) {
		return InCircle(origin, radius+r, p)
	}
	// Outside the angle, the nearest point lies on the edge on p's side.
	d.z = math.Abs(d.z)
	edge := sectorEdge(degrees)
	return nearSegment(flat{edge.dot(d), edge.cross(d)}, radius, r)
}

// NearSegment reports whether p is at most reach from the segment that runs
// from origin along aim for length.
func NearSegment(origin, aim Vec3, length, reach float32, p Vec3) bool {
	return nearSegment(aimed(origin, aim, p), length, reach)
}

func nearSegment(d flat, length, reach float32) bool {
	d.x -= min(max(d.x, 0), float64(length))
	return d.dot(d) <= square(float64(reach))
}

func sectorEdge(degrees float32) flat {
	sin, cos := SinCos(float64(float64(degrees) / 2))
	return flat{cos, sin}
}

// withinAngle compares products instead of angles, so that a point on a
// diagonal is inside a 90 degree sector whatever its distance.
func withinAngle(d flat, degrees float32) bool {
	if degrees >= 360 {
		return true
	}
	d.z = math.Abs(d.z)
	edge := sectorEdge(degrees)
	// The second clause matters for an angle of zero, whose edge is a whole line.
	return d.cross(edge) >= 0 && (d.x >= 0 || edge.x < 0)
}

// Sweep follows a point that is at start at time 0 and moves at velocity, and
// returns when it enters and leaves the circle around center. The times may be
// negative, and are infinite for a point at rest inside. It reports false when
// the path misses.
func Sweep(start, velocity, center Vec3, radius float32) (enter, exit float64, ok bool) {
	d, v := between(start, center), between(Vec3{}, velocity)
	vv := v.dot(v)
	if vv == 0 {
		return math.Inf(-1), math.Inf(1), InCircle(center, radius, start)
	}
	// This form of the discriminant does not cancel when the circle is far away.
	disc := float64(vv*square(float64(radius))) - square(v.cross(d))
	if disc < 0 {
		return 0, 0, false
	}
	along, half := v.dot(d), math.Sqrt(disc)
	return float64((along - half) / vv), float64((along + half) / vv), true
}
