package behavior

import (
	"cmp"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior/geom"
)

// longTick is longer than the tick of any live game.
const longTick = 200 * time.Millisecond

// contact is when a projectile will touch an actor, or else a wall.
type contact struct {
	at    time.Duration
	actor ActorID
	wall  int32
}

// compare puts the latest first. At one instant actors are struck by id, and all
// before a wall.
func (a contact) compare(b contact) int {
	return cmp.Or(cmp.Compare(b.at, a.at), cmp.Compare(b.rank(), a.rank()))
}

func (a contact) rank() int64 {
	if a.actor == 0 {
		return 1 << 32
	}
	return int64(a.actor)
}

// rounding is how far a projectile flies in the time that rounding to nanoseconds
// can move a contact, and so into a span from just outside.
func (d *flyDef) rounding() float32 { return geom.Mul(d.speed, 2e-9) }

// planContacts finds what p touches from now to the horizon, and reports whether
// that may have changed when p is due.
func (w *World) planContacts(p *projectile) bool {
	had := p.touching
	w.clearContacts(p)
	walled := w.heedsWalls(p.def) && !p.key.isMirrored()
	if !p.collides && !walled {
		return had
	}
	// In a usual tick the query may run past p's end, which spares the many that
	// find nobody a second cache line.
	until := w.horizon
	if until-w.now > longTick {
		until = min(until, p.end)
	}
	if p.def.hasCourse {
		until = min(until, p.course.turnAt)
	}
	if walled {
		if c, ok := w.firstWall(p, min(until, p.end)); ok {
			until = c.at
			w.addContact(p, c)
		}
	}
	if p.collides {
		w.planStrikes(p, until)
	}
	if p.touching {
		slices.SortFunc(*p.contacts, contact.compare) //minigame:allow ids differ, so there are no ties
	}
	return had || p.touching
}

func (w *World) planStrikes(p *projectile, until time.Duration) {
	c, near, still := p.def.Collision, w.actors, len(w.swept) == 0
	if w.indexes() {
		near = w.index.Near(near, p.roughlyAt(w.now), p.roughlyAt(until), c.Radius+p.def.rounding())
	}
	for _, a := range near {
		if !c.Target.admits(a, p.source, p.team) {
			continue
		}
		var at time.Duration
		if !still {
			at = w.contactTime(p, a)
		} else if enter, exit, ok := geom.Sweep(p.from, p.velocity, a.Position, c.Radius+a.Radius); ok {
			at = w.strikeTime(p, a, p.since, enter, exit) // most tests end before this call
		} else {
			continue
		}
		if at <= until && at <= p.end {
			w.addContact(p, contact{at: at, actor: a.ID})
		}
	}
}

// contactTime returns when p, on its present leg, will strike a. If that is not by the
// horizon, it may return never.
func (w *World) contactTime(p *projectile, a *actor) time.Duration {
	since, from, velocity, centre := p.since, p.from, p.velocity, a.Position
	if a.sweep.active {
		// The actor stands still if the projectile is seen from it.
		since = max(since, a.sweep.since)
		from, velocity, centre = p.positionAt(since), velocity.Sub(w.sweepVelocity(a)), w.sweptTo(a, since)
	}
	if enter, exit, ok := geom.Sweep(from, velocity, centre, p.def.Collision.Radius+a.Radius); ok {
		return w.strikeTime(p, a, since, enter, exit)
	}
	return never
}

// strikeTime is contactTime, given the seconds after since for which the two overlap.
func (w *World) strikeTime(p *projectile, a *actor, since time.Duration, enter, exit float64) time.Duration {
	first := since + legTime(enter)
	if first > w.horizon {
		return never
	}
	last := since + legTime(exit)
	if last < w.now {
		return never
	}
	middle := first + (last-first)/2
	if first = max(first, since, p.readyFor(a.ID)); first > last {
		return never
	}
	if !w.heedsWalls(p.def) {
		return max(first, w.now)
	}
	// A body can reach through a wall. If the projectile cannot see the actor as they
	// touch, it may still round a corner, so it looks again when they are nearest.
	for _, look := range [...]time.Duration{first, max(first, middle)} {
		// A look that is past must still hold, as the actor may have come only now.
		if at := max(look, w.now); w.sees(p, a, look) && (at == look || w.sees(p, a, at)) {
			return at
		}
	}
	return never
}

// sees reports whether no wall stands between p and a at that time. An orbit runs
// through walls, so it looks from its centre.
func (w *World) sees(p *projectile, a *actor, at time.Duration) bool {
	eye := p.positionAt(at)
	if p.def.Movement.Kind == MoveOrbit {
		eye = p.from.Sub(p.def.spoke(p.direction))
	}
	return !w.walls.Blocks(eye, w.sweptTo(a, at))
}

// addContact lends p a list. Few projectiles have a contact in any one tick, so
// a few shared lists are warm long before one for each projectile would be.
func (w *World) addContact(p *projectile, c contact) {
	if !p.touching {
		p.touching, p.contacts = true, w.freeContacts.get()
		*p.contacts = slices.Grow((*p.contacts)[:0], 4)
	}
	*p.contacts = append(*p.contacts, c)
}

func (w *World) clearContacts(p *projectile) {
	if p.touching {
		w.freeContacts.put(p.contacts)
		p.touching, p.contacts = false, nil
	}
}

// touch takes p's next contact.
func (w *World) touch(p *projectile) {
	list := *p.contacts
	next := list[len(list)-1]
	*p.contacts = list[:len(list)-1]
	if next.actor == 0 {
		w.hitWall(p, w.walls.List[next.wall])
		return
	}
	a, c, rehits := w.living(next.actor), p.course, p.def.rehitAfter() > 0
	if a == nil {
		return
	}
	// Only a projectile that strikes again can strike without end.
	if !rehits || w.spend(1, p.label()) {
		w.strike(p, a.ID, w.now)
		struck := int32(len(p.hits) + 1)
		if c != nil {
			c.struck = min(c.struck+1, maxHitCount)
			struck = c.struck
		}
		if struck == p.def.Collision.HitLimit {
			w.removeProjectile(p, StopHitLimit, w.now)
			return
		}
	}
	w.spare(p, a.ID)
	switch {
	case p.def.Movement.JumpRange > 0 && !c.returning:
		w.jump(p, a)
	case rehits:
		if again := (contact{at: w.contactTime(p, a), actor: a.ID}); again.at <= w.horizon {
			i, _ := slices.BinarySearchFunc(*p.contacts, again, contact.compare)
			*p.contacts = slices.Insert(*p.contacts, i, again)
		}
	}
}

func (w *World) strike(p *projectile, id ActorID, at time.Duration) {
	p.homing = p.homing && id != p.target
	w.emitFlight(ProjectileHit, p, at).Target = id
	s := p.scene(at, id)
	w.fireAll(&s, p.def.onCollision)
}
