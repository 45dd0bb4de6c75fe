package main

import (
	"cmp"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
)

// A world reports a logic effect only for the actors that it selects, but a
// designer needs to see a miss most of all. So firings are worked out here, from
// the events of the cast, projectile or buff that holds the effect.

// A pose is where an effect's owner is when the effect fires.
type pose struct {
	at            time.Duration
	position, aim geom.Vec3
	subject       behavior.ActorID // the input target, struck actor or carrier
}

// An area is a shape on the ground.
type area struct {
	*behavior.Area
	row         *row
	origin, aim geom.Vec3
	guessed     hit // the firing, if its place is only roughly known
}

// expandTicks returns the entries with each firing of the OnTick ones added as a timed
// entry, for as long as the run can last.
func (t *trace) expandTicks(entries []behavior.EntrySpec, interval, duration time.Duration) []behavior.EntrySpec {
	if interval == 0 || !hasTrigger(entries, behavior.OnTick) {
		return entries
	}
	all := slices.Clone(entries)
	for at := interval; at <= min(duration, t.limit) && t.work+len(all) <= maxWork; at += interval {
		for _, entry := range entries {
			if entry.Trigger == behavior.OnTick {
				entry.Trigger, entry.Time = behavior.OnTime, at
				all = append(all, entry)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b behavior.EntrySpec) int { return cmp.Compare(a.Time, b.Time) })
	return all
}

// due returns the next timed entry of in, if its time has come by now.
func (in *instance) due(now time.Duration) (behavior.EntrySpec, bool) {
	for ; in.next < len(in.entries); in.next++ {
		if entry := in.entries[in.next]; entry.Trigger == behavior.OnTime {
			return entry, in.startEvent.Time+entry.Time <= now
		}
	}
	return behavior.EntrySpec{}, false
}

// catchUpCast fires the entries due by now. If the effect last has just selected
// somebody it goes no further, since that effect may stun the caster.
func (t *trace) catchUpCast(in *instance, now time.Duration, last string) {
	if last != "" && in.next > 0 && in.entries[in.next-1].EffectID == last && in.entries[in.next-1].Time == now {
		return // another target of the same firing
	}
	for entry, ok := in.due(now); ok; entry, ok = in.due(now) {
		in.next++
		here, toward := t.actorByID(casterID).at, t.input.Direction
		if t.input.Target != 0 {
			toward = t.actorByID(t.input.Target).at.Sub(here)
		} else if t.input.HasPoint {
			toward = t.input.Point.Sub(here)
		}
		t.fireEntry(in, entry, pose{entry.Time, here, cmp.Or(toward.Unit(), geom.Vec3{X: 1}), t.input.Target})
		if last != "" && entry.EffectID == last && entry.Time == now {
			return
		}
	}
}

// catchUpFlight fires the timed entries due by e, at positions traced back along the
// heading with which the projectile arrived.
func (t *trace) catchUpFlight(in *instance, e behavior.Event, heading geom.Vec3) {
	for entry, ok := in.due(e.Time); ok; entry, ok = in.due(e.Time) {
		in.next++
		at := in.startEvent.Time + entry.Time
		back := heading.Scale(in.fly.Movement.Speed * float32((e.Time - at).Seconds()))
		t.fireEntry(in, entry, pose{at, e.Position.Sub(back), heading, in.startEvent.Target})
	}
}

func (t *trace) fireEntries(in *instance, trigger behavior.Trigger, p pose) {
	for _, entry := range in.entries {
		if entry.Trigger == trigger {
			t.fireEntry(in, entry, p)
		}
	}
}

func (t *trace) fireEntry(in *instance, entry behavior.EntrySpec, p pose) {
	for i := range in.effects {
		if in.effects[i].ID == entry.EffectID {
			t.fire(in, &in.effects[i], p)
			return
		}
	}
}

func (t *trace) fireTrigger(in *instance, trigger behavior.Trigger, e behavior.Event) {
	for i := range in.effects {
		if in.effects[i].Trigger == trigger {
			t.fire(in, &in.effects[i], pose{e.Time, e.Position, geom.Vec3{X: 1}, e.Target})
		}
	}
}

// fireReactions fires the reactions of the carrier's buffs to the report e.
func (t *trace) fireReactions(trigger behavior.Trigger, e behavior.Event, carrier, other behavior.ActorID) {
	if carrier == other && trigger != behavior.OnTakeDamage {
		return
	}
	here := t.actorByID(carrier).at
	aim := cmp.Or(t.actorByID(other).at.Sub(here).Unit(), geom.Vec3{X: 1})
	for _, in := range t.actorByID(carrier).reacting {
		for i := 0; i < len(in.effects) && t.running[in.startEvent.Instance] != nil; i++ {
			effect, p := &in.effects[i], pose{e.Time, here, aim, carrier}
			if effect.Origin == behavior.OriginOther {
				p.subject = other
			}
			if effect.Trigger == trigger && (effect.ChainReaction || !e.Reactions.Has(trigger)) {
				t.fire(in, effect, p)
			}
		}
		t.work += len(in.effects)
	}
}

// correctAreas puts guessed areas where the world says that they were, if they hit.
func (t *trace) correctAreas() {
	for i, a := range t.areas {
		if e, ok := t.hits[a.guessed]; ok {
			t.areas[i].origin, t.areas[i].aim = e.Point.Flat(), e.Direction
		}
	}
}

func (t *trace) fire(in *instance, e *behavior.LogicEffectSpec, p pose) {
	t.work++
	name := cmp.Or(e.ID, in.startEvent.ID+" "+e.Trigger.String()) // a buff's effect needs no id
	r := t.row(rowKey{effectRow, name, e.Location.Path}, func() string { return describeEffect(e) })
	r.marks = append(r.marks, mark{hit: hit{p.at, in.startEvent.Instance, e.ID}})

	origin := p.position
	switch {
	case e.Shape == behavior.ShapeLocked:
		return
	case e.Origin == behavior.OriginSelf:
	case e.Origin == behavior.OriginPoint && t.input.HasPoint:
		origin = t.input.Point
	case p.subject != 0:
		origin = t.actorByID(p.subject).at
	case e.Origin == behavior.OriginTarget:
		return
	}
	a := area{Area: &e.Area, row: r, origin: origin.Add(p.aim.Scale(e.Offset)).Flat(), aim: p.aim}
	if in.fly.Movement.Kind == behavior.MoveOrbit { // it turns without an event
		a.guessed = hit{p.at, in.startEvent.Instance, e.ID}
	}
	t.areas = append(t.areas, a)
}
