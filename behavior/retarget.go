package behavior

import "slices"

// idRange covers every actor id that a cast, projectile or taunt has referred to. For an
// id outside it, forgetTarget can skip its search.
type idRange struct{ lo, hi ActorID }

func (r *idRange) include(id ActorID) { r.lo, r.hi = min(r.lo, id), max(r.hi, id) }

func (r *idRange) includeBuff(b *buff) {
	if b.def.Taunts {
		r.include(b.source)
	}
}

func (r *idRange) includeProjectile(p *projectile) {
	r.include(p.target)
	if c := p.course; c != nil {
		r.include(c.chased)
		r.include(p.source)
	}
}

// forgetTarget runs before an actor is revived or its id is reused, since it then counts
// as a new target. Casts and projectiles that were aimed at it keep their direction, its
// taunts end, and its projectiles do not return. A target id that will never be read
// again is left in place, since recordings hash those bytes.
func (w *World) forgetTarget(id ActorID) {
	if id < w.targeted.lo || id > w.targeted.hi {
		return
	}
	for _, a := range w.actors {
		switch c := &a.cast; {
		case c.def == nil || c.input.Target != id:
		case c.tethered():
			w.stopCast(a, StopOutOfRange, w.now)
		case c.hasEntriesLeft():
			c.input.Direction, c.input.Target = w.aim(a, c.input), 0
		}
		for _, b := range a.buffs {
			b.taunting = b.taunting && b.source != id
		}
	}
	for _, p := range w.projectiles {
		if p.removed || p.def.Movement.Kind == MoveOrbit {
			continue
		}
		if p.target == id {
			p.homing = false
			if p.def.readsTarget {
				p.target = 0
			}
		}
		if c := p.course; c != nil && c.chased == id {
			c.giveUpChase()
			w.schedule(&p.timer)
		}
		if p.source == id && p.def.Movement.ReturnAfter > 0 {
			p.course.turnAt = never
			w.schedule(&p.timer)
		}
	}
}

func (c *cast) hasEntriesLeft() bool {
	return c.entryDue(&c.def.timetable).At != never || len(c.def.onRelease) > 0
}

// readsTarget reports whether a fly object's entry can use the projectile's target, as an
// origin or by passing it to another projectile. On a hit, the origin is the struck actor
// instead.
func (e entryDef) readsTarget() bool {
	if e.effect == nil {
		return e.Kind == EntryProjectile
	}
	return e.effect.Origin != OriginSelf && e.Trigger != OnCollision ||
		slices.ContainsFunc(e.effect.ops, func(op opDef) bool { return op.Type == OpProjectile })
}
