package behavior

import (
	"fmt"
	"math"
	"time"

	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/behavior/internal/wall"
)

const maxWalls = 1 << 16

// Wall is a segment on the ground that has no thickness, blocks from both sides,
// and is higher than anything flies. Y is ignored.
type Wall struct {
	_        struct{}
	From, To geom.Vec3
}

func (s Wall) valid() bool {
	return inRange(s.From, MaxCoordinate) && inRange(s.To, MaxCoordinate) && s.From.Flat() != s.To.Flat()
}

// SetWalls replaces the world's walls, and keeps no reference to the list. There
// are at most 65,536, and each has two different ends within [MaxCoordinate].
// Walls are part of saved state and of views.
func (w *World) SetWalls(walls []Wall) error {
	if len(walls) > maxWalls {
		return fmt.Errorf("%w: %d walls, of at most %d", ErrInvalid, len(walls), maxWalls)
	}
	var set wall.Set
	for i, s := range walls {
		if !s.valid() {
			return fmt.Errorf("%w: wall %d runs from %v to %v; its ends must differ on the ground, and be within ±%d",
				ErrInvalid, i, s.From, s.To, MaxCoordinate)
		}
		set.Add(s.From, s.To)
	}
	w.walls, w.contactsStale = set, true
	return nil
}

// Walls appends the walls to dst, in the order in which they were set.
func (w *World) Walls(dst []Wall) []Wall {
	for _, s := range w.walls.List {
		dst = append(dst, Wall{From: s.From, To: s.To})
	}
	return dst
}

// LineOfSight reports whether no wall stands between two points. It is false for
// a point beyond [MaxCoordinate].
func (w *World) LineOfSight(from, to geom.Vec3) bool {
	return inRange(from, MaxCoordinate) && inRange(to, MaxCoordinate) && !w.walls.Blocks(from, to)
}

// Slide returns where a body of that radius ends up if it tries to move by step. It
// slides along the walls that it meets, and never crosses one or leaves [MaxCoordinate].
// With an argument out of range it returns from.
func (w *World) Slide(from, step geom.Vec3, radius float32) geom.Vec3 {
	if !inRange(from, MaxCoordinate) || !inRange(step, math.MaxFloat32) || !validSize(radius) {
		return from
	}
	to := from.Add(step)
	if !inRange(to, MaxCoordinate) {
		to = clamped(to, MaxCoordinate)
		step = to.Sub(from)
	}
	if len(w.walls.List) == 0 {
		return to
	}
	to = w.walls.Slide(from, step, radius)
	if !inRange(to, MaxCoordinate) {
		return from
	}
	return to
}

func clamped(v geom.Vec3, limit float32) geom.Vec3 {
	return geom.Vec3{X: min(max(v.X, -limit), limit), Y: min(max(v.Y, -limit), limit), Z: min(max(v.Z, -limit), limit)}
}

// blockedByWalls reports whether the world has walls and they stop or bounce such a
// projectile.
func (w *World) blockedByWalls(def *flyDef) bool {
	return len(w.walls.List) > 0 && def.OnWall != WallPass
}

// firstWall returns the first wall that p meets from now until the given time.
// The lower index wins a tie.
func (w *World) firstWall(p *projectile, until time.Duration) (first contact, ok bool) {
	if p.def.speed == 0 || p.def.Movement.Kind == MoveOrbit {
		return first, false
	}
	for _, s := range w.walls.Near(p.roughlyAt(w.now), p.roughlyAt(until), p.def.roundingMargin()) {
		t, meets := s.TimeOfImpact(p.from, p.velocity, 0)
		at := p.since + legTime(t)
		if meets && at >= w.now && at <= until && (!ok || at < first.at || at == first.at && s.Index < first.wall) {
			first, ok = contact{at: at, wall: s.Index}, true
		}
	}
	return first, ok
}

// hitWall bounces p off a wall, or ends it there.
func (w *World) hitWall(p *projectile, s *wall.Segment) {
	def, c := p.def, p.course
	// A projectile can be wedged between two walls, and then time would not pass.
	if def.OnWall != WallBounce || def.BounceLimit > 0 && c.bounces == def.BounceLimit ||
		w.now-p.since < minDelay && !w.extendChain(p.header()) || !w.spendWork(1, p.header()) {
		w.removeProjectile(p, StopWall, w.now)
		return
	}
	c.bounces = min(c.bounces+1, def.BounceLimit)
	c.giveUpChase()
	normal := s.Normal(p.positionAt(w.now))
	into := min(p.direction.Dot(normal), 0)
	w.turn(p, heading(p.direction.Sub(normal.Scale(into+into)), normal), StopWall)
	w.fireOn(p, def.onWall, w.now)
	w.planContacts(p)
}
