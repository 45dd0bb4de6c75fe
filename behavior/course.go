package behavior

import (
	"time"

	"github.com/minigame/minigame/behavior/geom"
)

// course is the extra state of a projectile that turns, strikes an actor again, or
// carries a charge, reactions or inherited hits. Every path is a series of straight legs,
// and each turn is scheduled on the agenda.
type course struct {
	turnAt    time.Duration // the next scheduled turn, or never
	chased    ActorID       // whom the leg is aimed at, by a jump or a return
	aimedAt   geom.Vec3     // where that actor stood
	returning bool
	bounces   int32 // toward BounceLimit

	hitCount, inherited int32           // hits, each at most maxHitCount
	rehitAt             []time.Duration // with RehitAfter: when each of hits may be struck again

	charge    float32
	reactions ReactionSet
}

// planCourse sets the fields of d that are derived from its movement keys.
func (d *flyDef) planCourse() {
	m := &d.Movement
	d.speed = m.Speed
	d.hasCourse = m.Kind == MoveOrbit || m.ReturnAfter > 0 || m.JumpRange > 0 || d.OnWall == WallBounce || d.rehitAfter() > 0
	if m.Kind == MoveOrbit {
		d.planOrbit()
	}
}

func (w *World) ensureCourse(p *projectile) *course {
	if p.course == nil {
		p.course = w.freeCourses.get()
		*p.course = course{turnAt: never, rehitAt: p.course.rehitAt[:0]}
	}
	return p.course
}

// followActor adjusts p to an actor that it circles or chases. It changes nothing
// unless that actor has moved, so the length of a tick still does not matter.
func (w *World) followActor(p *projectile) {
	c := p.course
	if p.def.Movement.Kind == MoveOrbit {
		w.setOrbitLeg(p, p.since, p.from, p.direction)
	} else if a := w.living(c.chased); a != nil && a.Position != c.aimedAt {
		w.chase(p, a)
		w.schedule(&p.timer)
	}
}

// turn starts a new leg at the present time. The caller solves its contacts.
func (w *World) turn(p *projectile, direction geom.Vec3, reason StopReason) {
	w.turnAt(p, w.now, p.positionAt(w.now), direction, reason)
}

func (w *World) turnAt(p *projectile, at time.Duration, from, direction geom.Vec3, reason StopReason) {
	from.Y = p.from.Y // a parabola's height is solved from its start
	p.homing = false
	p.setLeg(at, from, direction)
	w.emitProjectile(ProjectileTurned, p, at).Reason = reason
}

// chase aims p at a. On the way back, it also plans the catch.
func (w *World) chase(p *projectile, a *actor) {
	c, way := p.course, a.Position.Sub(p.positionAt(w.now)).Flat()
	c.chased, c.aimedAt = a.ID, a.Position
	w.targeted.include(a.ID)
	w.turn(p, heading(way, p.direction), 0)
	if !c.returning {
		return
	}
	gap := way.Len() - a.Radius
	if p.def.Collision != nil {
		gap -= p.def.Collision.Radius
	}
	switch {
	case gap <= 0:
		c.turnAt = w.now
	case p.def.speed > 0:
		c.turnAt = w.now + legTime(geom.Div(float64(gap), float64(p.def.speed)))
	default:
		c.turnAt = never
	}
}

// giveUpChase lets the projectile fly on straight.
func (c *course) giveUpChase() {
	c.chased, c.aimedAt = 0, geom.Vec3{}
	if c.returning {
		c.turnAt = never
	}
}

func (w *World) startReturn(p *projectile) {
	p.course.returning = true
	p.course.giveUpChase()
	if caster := w.living(p.source); caster != nil {
		w.chase(p, caster)
	}
}

// runDueTurn does what is due at p.course.turnAt.
func (w *World) runDueTurn(p *projectile) {
	switch c := p.course; {
	case p.def.Movement.Kind == MoveOrbit:
		w.setOrbitLeg(p, c.turnAt, p.positionAt(c.turnAt), turned(p.direction, p.def.signedAngle(orbitTurn)))
	case !c.returning:
		p.hits, c.rehitAt = p.hits[:0], c.rehitAt[:0] // it strikes them again on the way back
		w.startReturn(p)
	case w.living(c.chased) != nil:
		w.removeProjectile(p, StopCaught, w.now)
		return
	default:
		c.giveUpChase()
	}
	w.planContacts(p)
}

// jump sends p on from the actor that it has struck to the nearest that it may
// strike. Without one it returns or ends.
func (w *World) jump(p *projectile, from *actor) {
	var next candidate
	here, reach := p.positionAt(w.now), p.def.Movement.JumpRange
	for _, a := range w.near(from.Position, from.Position, reach) {
		c := candidate{a, squaredDistance(from.Position, a.Position)}
		if p.def.Collision.Target.matches(a, p.source, p.team) && geom.InCircle(from.Position, reach+a.Radius, a.Position) &&
			(next.actor == nil || c.compare(next) < 0) && p.nextHitTime(a.ID) <= w.now &&
			(!w.blockedByWalls(p.def) || !w.walls.Blocks(here, a.Position)) {
			next = c
		}
	}
	switch {
	case next.actor != nil:
		w.chase(p, next.actor)
	case p.course.turnAt != never: // it has yet to return
		w.startReturn(p)
	default:
		w.removeProjectile(p, StopSpent, w.now)
		return
	}
	w.planContacts(p)
}
