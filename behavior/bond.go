package behavior

import (
	"slices"

	"github.com/minigame/minigame/behavior/geom"
)

// This file has what binds one actor to another: a target, a tether and a taunt.

// idRange holds every id that something has been bound to, and so spares a new
// actor the search for what was bound to an earlier one.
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

// forgetTarget runs before an actor comes back, since a target is one life of it.
// What was aimed at the last life keeps its direction, its taunts lapse, and its
// projectiles do not return. What will never look at its target again is left as
// it is, since recordings hash its bytes.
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

// readsTarget reports whether an entry of a fly object can stand on its target, or
// hand that on. On a hit, the struck actor takes the target's place as an origin.
func (e entryDef) readsTarget() bool {
	if e.effect == nil {
		return e.Kind == EntryProjectile
	}
	return e.effect.Origin != OriginSelf && e.Trigger != OnCollision ||
		slices.ContainsFunc(e.effect.ops, func(op opDef) bool { return op.Type == OpProjectile })
}

func (c *cast) tethered() bool {
	return c.def != nil && c.def.BreakRange > 0 && c.input.Target != 0 && !c.key.isMirrored()
}

// inTether reports whether the target is alive, and within the break range.
func (w *World) inTether(a *actor, def *behaviorDef, target ActorID) bool {
	t := w.living(target)
	return t != nil && geom.InCircle(a.Position, def.BreakRange+t.Radius, t.Position)
}

func (w *World) watchTether(a *actor) {
	if i, found := findActor(w.tethered, a.ID); found {
		w.tethered[i] = a
	} else {
		w.tethered = slices.Insert(w.tethered, i, a)
	}
}

// breakTethers runs before time goes on, when the game has moved everyone.
func (w *World) breakTethers() {
	w.tethered = slices.DeleteFunc(w.tethered, func(a *actor) bool {
		if c := &a.cast; c.tethered() && !w.inTether(a, c.def, c.input.Target) {
			w.stopCast(a, StopOutOfRange, w.now)
		}
		return !a.cast.tethered()
	})
}

// ForcedTarget returns whom the actor must attack: the applier of its newest buff
// that taunts, of those that have not died since, or else 0.
func (w *World) ForcedTarget(id ActorID) ActorID {
	if t := w.taunter(w.find(id)); t != nil {
		return t.ID
	}
	return 0
}

func (w *World) taunter(a *actor) *actor {
	if a == nil || !w.taunts {
		return nil
	}
	for _, b := range slices.Backward(a.buffs) {
		if b.taunting && b.source != a.ID {
			if t := w.living(b.source); t != nil {
				return t
			}
		}
	}
	return nil
}

// forced returns the input as a taunt changes it.
func (w *World) forced(a *actor, def *behaviorDef, in Input) Input {
	if def.IgnoresTaunt {
		return in
	}
	t := w.taunter(a)
	if t == nil {
		return in
	}
	in = FromTarget(t.ID)
	switch def.Input {
	case InputDirection:
		in.Direction = w.aim(a, in)
	case InputPoint:
		in.Point, in.HasPoint = t.Position, true
	}
	return in
}
