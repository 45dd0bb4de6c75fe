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

// roundingMargin is how far a projectile flies in 2 ns. Rounding to nanoseconds can move
// a contact by that much, and so into a tick from just outside it.
func (d *flyDef) roundingMargin() float32 { return geom.Mul(d.speed, 2e-9) }

// planContacts finds what p touches from now to the horizon, and reports whether
// that may have changed when p is due.
func (w *World) planContacts(p *projectile) bool {
	had := p.hasContacts
	w.clearContacts(p)
	checkWalls := w.blockedByWalls(p.def) && !p.key.isMirrored()
	if !p.collides && !checkWalls {
		return had
	}
	// In a tick of usual length the query may run past p's end. Most projectiles touch
	// nobody, and so never load the cache line that holds p.end.
	until := w.horizon
	if until-w.now > longTick {
		until = min(until, p.end)
	}
	if p.def.hasCourse {
		until = min(until, p.course.turnAt)
	}
	if checkWalls {
		if c, ok := w.firstWall(p, min(until, p.end)); ok {
			until = c.at
			w.addContact(p, c)
		}
	}
	if p.collides {
		w.planActorContacts(p, until)
	}
	if p.hasContacts {
		slices.SortFunc(*p.contacts, contact.compare) //minigame:allow ids differ, so there are no ties
	}
	return had || p.hasContacts
}

func (w *World) planActorContacts(p *projectile, until time.Duration) {
	c, near, still := p.def.Collision, w.actors, len(w.swept) == 0
	if w.usesIndex() {
		near = w.index.Near(near, p.roughlyAt(w.now), p.roughlyAt(until), c.Radius+p.def.roundingMargin())
	}
	for _, a := range near {
		if !c.Target.matches(a, p.source, p.team) {
			continue
		}
		var at time.Duration
		if !still {
			at = w.contactTime(p, a)
		} else if enter, exit, ok := geom.Sweep(p.from, p.velocity, a.Position, c.Radius+a.Radius); ok {
			at = w.hitTimeInOverlap(p, a, p.since, enter, exit) // most tests end before this call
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
		// Solve in the actor's frame of reference, where it stands still.
		since = max(since, a.sweep.since)
		from, velocity, centre = p.positionAt(since), velocity.Sub(w.sweepVelocity(a)), w.sweptPosition(a, since)
	}
	if enter, exit, ok := geom.Sweep(from, velocity, centre, p.def.Collision.Radius+a.Radius); ok {
		return w.hitTimeInOverlap(p, a, since, enter, exit)
	}
	return never
}

// hitTimeInOverlap is contactTime, given the seconds after since for which the two overlap.
func (w *World) hitTimeInOverlap(p *projectile, a *actor, since time.Duration, enter, exit float64) time.Duration {
	first := since + legTime(enter)
	if first > w.horizon {
		return never
	}
	last := since + legTime(exit)
	if last < w.now {
		return never
	}
	middle := first + (last-first)/2
	first = max(first, since, p.nextHitTime(a.ID))
	if first > last {
		return never
	}
	if !w.blockedByWalls(p.def) {
		return max(first, w.now)
	}
	// An actor's radius can reach through a wall. If the wall is between the two when they
	// first touch, the projectile may still pass its corner, so check again when they are
	// nearest.
	for _, check := range [...]time.Duration{first, max(first, middle)} {
		// A check in the past must also hold now, as the actor may have only just moved here.
		if at := max(check, w.now); w.hasLineOfSight(p, a, check) && (at == check || w.hasLineOfSight(p, a, at)) {
			return at
		}
	}
	return never
}

// hasLineOfSight reports whether no wall stands between p and a at that time. An orbit runs
// through walls, so it looks from its centre.
func (w *World) hasLineOfSight(p *projectile, a *actor, at time.Duration) bool {
	sightOrigin := p.positionAt(at)
	if p.def.Movement.Kind == MoveOrbit {
		sightOrigin = p.from.Sub(p.def.radiusVector(p.direction))
	}
	return !w.walls.Blocks(sightOrigin, w.sweptPosition(a, at))
}

// addContact adds c to p's contacts, taking a list from the pool if p has none. Few
// projectiles have a contact in any one tick, so a few shared lists stop allocating long
// before one for each projectile would.
func (w *World) addContact(p *projectile, c contact) {
	if !p.hasContacts {
		p.hasContacts, p.contacts = true, w.freeContacts.get()
		*p.contacts = slices.Grow((*p.contacts)[:0], 4)
	}
	*p.contacts = append(*p.contacts, c)
}

func (w *World) clearContacts(p *projectile) {
	if p.hasContacts {
		w.freeContacts.put(p.contacts)
		p.hasContacts, p.contacts = false, nil
	}
}

// resolveContact handles p's next contact, with an actor or a wall.
func (w *World) resolveContact(p *projectile) {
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
	if !rehits || w.spendWork(1, p.header()) {
		w.hitActor(p, a.ID, w.now)
		struck := int32(len(p.hits) + 1)
		if c != nil {
			c.hitCount = min(c.hitCount+1, maxHitCount)
			struck = c.hitCount
		}
		if struck == p.def.Collision.HitLimit {
			w.removeProjectile(p, StopHitLimit, w.now)
			return
		}
	}
	w.rememberHit(p, a.ID)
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

func (w *World) hitActor(p *projectile, id ActorID, at time.Duration) {
	p.homing = p.homing && id != p.target
	w.emitProjectile(ProjectileHit, p, at).Target = id
	ctx := p.context(at, id)
	w.fireAll(&ctx, p.def.onCollision)
}
