package main

import (
	"math"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/combat"
)

// This file has the warnings about keys that are each valid, but suspect together.

// effectOwner describes the behavior, fly object or buff that holds a logic effect, as
// far as that decides which keys work in it.
type effectOwner struct {
	id      string // of a fly object or buff, which does not count as using itself
	fly     bool
	charged bool // Charge can be above 0
}

func hasTrigger(entries []behavior.EntrySpec, trigger behavior.Trigger) bool {
	return slices.ContainsFunc(entries, func(e behavior.EntrySpec) bool { return e.Trigger == trigger })
}

func (l *linter) checkTicks(at behavior.Location, interval time.Duration, entries []behavior.EntrySpec) {
	switch ticking := hasTrigger(entries, behavior.OnTick); {
	case ticking && interval == 0:
		l.warn(at, ruleNeverFires, `an entry's trigger is OnTick, but there is no "tickInterval"`)
	case !ticking && interval > 0:
		l.warn(at, ruleNoEffect, `"tickInterval" does nothing without an entry whose trigger is OnTick`)
	}
}

func (l *linter) checkPath(f behavior.FlyObjectSpec) {
	m, c := f.Movement, f.Collision
	switch {
	case m.JumpRange > 0 && (c == nil || c.HitLimit == 1):
		l.warn(f.Location, ruleNoEffect, `"jumpRange" needs a "collision" whose "hitLimit" is not 1`)
	case c != nil && c.RehitAfter > 0 && c.HitLimit == 1:
		l.warn(f.Location, ruleNoEffect, `"rehitAfter" does nothing while "hitLimit" is 1: 0 is no limit`)
	}
	switch {
	case m.ReturnAfter >= f.Duration:
		l.warn(f.Location, ruleNeverFires, "%q expires at %v, before it can return", f.ID, f.Duration)
	case m.ReturnAfter > 0 && c != nil && c.HitLimit == 1:
		l.warn(f.Location, ruleNeverFires, `%q does not return after a hit while "hitLimit" is 1: 0 is no limit`, f.ID)
	case m.ReturnAfter == 0 && hasTrigger(f.Timeline, behavior.OnCatch):
		l.warn(f.Location, ruleNeverFires, `an entry's trigger is OnCatch, but %q has no "returnAfter"`, f.ID)
	}
	if (f.OnWall == behavior.WallPass || m.Kind == behavior.MoveOrbit || m.Speed == 0) && hasTrigger(f.Timeline, behavior.OnWall) {
		l.warn(f.Location, ruleNeverFires, "an entry's trigger is OnWall, but no wall stops or turns %q", f.ID)
	}
}

// checkRange checks that a behavior's range is one at which it works.
func (l *linter) checkRange(b behavior.BehaviorSpec) {
	if b.BreakRange > 0 && b.BreakRange < b.Range {
		l.warn(b.Location, ruleInput, `"range" is %v, but it cannot start beyond its "breakRange" of %v`, b.Range, b.BreakRange)
	}
	for _, entry := range b.Timeline {
		f := l.flyObjects[entry.FlyObjectID]
		far := entry.Launch.Offset + f.Movement.Speed*float32(f.Duration.Seconds())
		if f.Movement.StopAtPoint && entry.Launch.Origin == behavior.OriginSelf && b.Range > 0 && far < b.Range {
			l.warn(entry.Location, ruleInput, `"range" is %v, but %q expires after %v`, b.Range, f.ID, far)
		}
	}
}

// checkLaunch checks a Projectile entry or op.
func (l *linter) checkLaunch(at behavior.Location, in effectOwner, id string, count int32, spread float32, s behavior.LaunchSpec) {
	if !in.fly || id != in.id {
		l.launched[id] = true
	}
	switch m := l.flyObjects[id].Movement; {
	case count == 1 && spread > 0:
		l.warn(at, ruleVolley, `"spreadAngle" does nothing while "count" is 1`)
	case count > 1 && spread == 0:
		l.warn(at, ruleVolley, `all %d projectiles fly on one path: give a "spreadAngle"`, count)
	case count > 1 && m.Kind == behavior.MoveHoming && m.TurnRate == 0:
		l.warn(at, ruleVolley, `the fan closes at once, since %q homes without a "turnRate"`, id)
	}
	if s.InheritHits && !in.fly {
		l.warn(at, ruleNoEffect, `"inheritHits" does nothing outside a fly object`)
	}
}

// checkShards checks what parent launches as it strikes.
func (l *linter) checkShards(at behavior.Location, parent behavior.FlyObjectSpec, id string, s behavior.LaunchSpec) {
	shard := l.flyObjects[id]
	if parent.Collision == nil || shard.Collision == nil || shard.Movement.Speed == 0 || s.InheritHits {
		return
	}
	p, q := parent.Collision, shard.Collision
	sameSide := p.Target == behavior.TargetAll || q.Target == behavior.TargetAll || (p.Target == behavior.TargetEnemy) == (q.Target == behavior.TargetEnemy)
	if sameSide && s.Offset <= p.Radius+q.Radius+2*defaultRadius {
		l.warn(at, ruleShards, `%q starts at the actor that %q has struck, and hits it too: give "inheritHits": true`, id, parent.ID)
	}
}

// checkOnHit checks an effect that a fly object runs as it strikes.
func (l *linter) checkOnHit(f behavior.FlyObjectSpec, e behavior.LogicEffectSpec) {
	for _, op := range e.Effects {
		switch {
		case op.Type == behavior.OpProjectile && !needsSubject(e):
			l.checkShards(op.Location, f, op.FlyObjectID, op.Launch)
		case op.Type == behavior.OpDisplace && op.Direction == behavior.DisplaceToward && needsSubject(e) && e.Origin == behavior.OriginSelf:
			l.warn(op.Location, rulePull, "Toward pulls to where %q is as it strikes, and past it: to pull to the caster, use ToSource", f.ID)
		}
	}
}

// maxRingChecks bounds the circles that are compared with each other, far above real use.
const maxRingChecks = 64

// checkRings checks effects that fire together for a ring that shares actors with the
// sphere or ring inside it.
func (l *linter) checkRings(together []behavior.LogicEffectSpec) {
	together = slices.DeleteFunc(together, func(e behavior.LogicEffectSpec) bool { return e.Shape > behavior.ShapeRing })
	together = together[:min(len(together), maxRingChecks)]
	for _, ring := range together {
		for _, inner := range together {
			reach := inner.Radius
			if inner.HitTest != behavior.HitCenter {
				reach += defaultRadius
			}
			if ring.Shape == behavior.ShapeRing && inner.Radius < ring.Radius && ring.MinRadius < reach &&
				ring.Origin == inner.Origin && ring.Offset == inner.Offset && ring.Target == inner.Target {
				l.warn(ring.Location, ruleRingOverlap, `an actor can be both in this ring and in the %v %q, and takes both: `+
					`give that "hitTest": "Center" and a radius of at most %v, or scale one sphere by Distance`, inner.Shape, inner.ID, ring.MinRadius)
			}
		}
	}
}

func (l *linter) checkFormula(op behavior.OpSpec, e behavior.LogicEffectSpec, in effectOwner) {
	if op.Formula == nil {
		return
	}
	for _, s := range op.Formula.Scaling {
		l.checkMeasure(op.Location, s.Measure, e.Trigger, in)
		if op.Type == behavior.OpAttribute && op.Value < 0 && s.Op == behavior.ModifierAdd && s.Value > 0 && (s.Of == behavior.OfSource || s.Of == behavior.OfDamage) {
			l.warn(op.Location, ruleUnit, "damage is negative, so this Add lowers it, and can turn it into healing: to raise it, write %v", -s.Value)
		}
	}
	for _, c := range op.Formula.Conditions {
		l.checkMeasure(op.Location, c.Measure, e.Trigger, in)
		if c.AtLeast >= c.Below {
			l.warn(op.Location, ruleNeverFires, "no number is at least %v and below %v", c.AtLeast, c.Below)
		}
		for _, bound := range [...]float32{c.AtLeast, c.Below} {
			if c.Per == combat.MaxHP && bound >= suspectFraction && !math.IsInf(float64(bound), 1) {
				l.warn(op.Location, ruleUnit, "%s per %s is a fraction: for %v%%, write %v", c.Attribute, c.Per, bound, bound/100)
			}
		}
	}
}

func (l *linter) checkMeasure(at behavior.Location, m behavior.Measure, trigger behavior.Trigger, in effectOwner) {
	l.mention(at, attributeWord, m.Attribute, m.Per)
	l.mention(at, tagWord, m.Tag)
	switch {
	case m.Of == behavior.OfDamage && !isReaction(trigger):
		l.warn(at, ruleNoEffect, "Damage is 0 outside a reaction")
	case m.Of == behavior.OfHits && !in.fly:
		l.warn(at, ruleNoEffect, "Hits is 0 outside a fly object")
	case m.Of == behavior.OfCharge && !in.charged:
		l.warn(at, ruleNoEffect, "Charge is 0 but in OnRelease entries, and in what they launch")
	}
}

func isReaction(t behavior.Trigger) bool {
	return t == behavior.OnDealDamage || t == behavior.OnTakeDamage || t == behavior.OnKill
}
