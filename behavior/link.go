package behavior

// link turns specs into definitions. It also runs on a catalog with faults, so
// that cycles are reported along with them; a wrong id then links to nil.
func (c *Catalog) link(behaviors []BehaviorSpec, flyObjects []FlyObjectSpec, buffs []BuffSpec) {
	for i, s := range behaviors {
		c.behaviors.add(s.ID, &behaviorDef{BehaviorSpec: s, home: home{c, uint32(i)}})
	}
	for i, s := range flyObjects {
		c.flyObjects.add(s.ID, &flyDef{FlyObjectSpec: s, home: home{c, uint32(i)}})
	}
	for i, s := range buffs {
		c.buffs.add(s.ID, &buffDef{BuffSpec: s, home: home{c, uint32(i)}})
	}

	for _, d := range c.behaviors.list {
		d.timed = c.linkEntries(d.Timeline, OnTime, c.linkEffects(d.LogicEffects))
	}
	for _, d := range c.flyObjects.list {
		effects := c.linkEffects(d.LogicEffects)
		d.timed = c.linkEntries(d.Timeline, OnTime, effects)
		d.onCollision = c.linkEntries(d.Timeline, OnCollision, effects)
		d.onExpire = c.linkEntries(d.Timeline, OnExpire, effects)
	}
	for _, d := range c.buffs.list {
		effects := c.linkEffects(d.LogicEffects)
		d.timed = c.linkEntries(d.Timeline, OnTime, effects)
		for _, e := range effects.list {
			if e.Trigger != unknown {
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
			e.ops = append(e.ops, opDef{op, c.buffs.byID[op.BuffID]})
		}
		t.add(e.ID, e)
	}
	return t
}

func (c *Catalog) linkEntries(specs []EntrySpec, trigger Trigger, effects table[effectDef]) []entryDef {
	var entries []entryDef
	for i := range specs {
		if s := &specs[i]; s.Trigger == trigger {
			entries = append(entries, entryDef{s, effects.byID[s.EffectID], c.flyObjects.byID[s.FlyObjectID]})
		}
	}
	return entries
}
