package behavior

import (
	"slices"
	"time"

	"github.com/minigame/minigame/behavior/internal/jsondoc"
)

// link turns specs into definitions. It also runs on a catalog with faults, so
// that cycles are reported along with them; a wrong id then links to nil.
func (c *Catalog) link(behaviors []BehaviorSpec, flyObjects []FlyObjectSpec, buffs []BuffSpec) {
	for i, s := range behaviors {
		c.behaviors.add(s.ID, &behaviorDef{BehaviorSpec: s, catalogSlot: catalogSlot{c, uint32(i)}})
	}
	for i, s := range flyObjects {
		c.flyObjects.add(s.ID, &flyDef{FlyObjectSpec: s, catalogSlot: catalogSlot{c, uint32(i)}})
	}
	for i, s := range buffs {
		c.buffs.add(s.ID, &buffDef{BuffSpec: s, catalogSlot: catalogSlot{c, uint32(i)}})
	}

	for _, d := range c.behaviors.list {
		effects := c.linkEffects(d.LogicEffects)
		d.timetable = c.linkTimetable(d.Timeline, d.TickInterval, effects)
		d.onRelease = c.linkEntries(d.Timeline, OnRelease, effects)
	}
	for _, d := range c.flyObjects.list {
		effects := c.linkEffects(d.LogicEffects)
		d.timetable = c.linkTimetable(d.Timeline, d.TickInterval, effects)
		d.onCollision = c.linkEntries(d.Timeline, OnCollision, effects)
		d.onExpire = c.linkEntries(d.Timeline, OnExpire, effects)
		d.onWall = c.linkEntries(d.Timeline, OnWall, effects)
		d.onCatch = c.linkEntries(d.Timeline, OnCatch, effects)
		d.readsTarget = slices.ContainsFunc(slices.Concat(d.timed, d.onTick, d.onCollision, d.onExpire, d.onWall, d.onCatch), entryDef.readsTarget)
		d.planCourse()
	}
	for _, d := range c.buffs.list {
		effects := c.linkEffects(d.LogicEffects)
		d.timed = c.linkEntries(d.Timeline, OnTime, effects)
		for _, e := range effects.list {
			if e.Trigger != jsondoc.Unknown {
				d.effects[e.Trigger] = append(d.effects[e.Trigger], e)
			}
		}
	}
}

func (t *table[D]) add(id string, d *D) {
	t.list = append(t.list, d)
	if t.byID == nil {
		t.byID = map[string]*D{}
	}
	if id != "" && t.byID[id] == nil {
		t.byID[id] = d
	}
}

func (c *Catalog) linkEffects(specs []LogicEffectSpec) table[effectDef] {
	var t table[effectDef]
	for i := range specs {
		e := &effectDef{LogicEffectSpec: &specs[i]}
		for j := range e.Effects {
			op := &e.Effects[j]
			v := volley{c.flyObjects.byID[op.FlyObjectID], op.Count, op.SpreadAngle, op.Launch}
			e.ops = append(e.ops, opDef{op, c.buffs.byID[op.BuffID], v})
			if f := op.Formula; f != nil {
				e.conditional = e.conditional || len(f.Conditions) > 0
				e.terms += len(f.Scaling) + len(f.Conditions)
			}
		}
		t.add(e.ID, e)
	}
	return t
}

func (c *Catalog) linkTimetable(specs []EntrySpec, interval time.Duration, effects table[effectDef]) timetable {
	s := timetable{timed: c.linkEntries(specs, OnTime, effects), onTick: c.linkEntries(specs, OnTick, effects)}
	if len(s.onTick) > 0 {
		s.interval = interval
	}
	return s
}

func (c *Catalog) linkEntries(specs []EntrySpec, trigger Trigger, effects table[effectDef]) []entryDef {
	var entries []entryDef
	for i := range specs {
		if s := &specs[i]; s.Trigger == trigger {
			v := volley{c.flyObjects.byID[s.FlyObjectID], s.Count, s.SpreadAngle, s.Launch}
			entries = append(entries, entryDef{s, effects.byID[s.EffectID], v})
		}
	}
	return entries
}
