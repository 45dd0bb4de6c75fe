package main

import (
	"slices"
	"time"

	"github.com/minigame/minigame/behavior"
)

const (
	// A cast, flight or tick this long was more likely meant in milliseconds.
	suspectTime = 100 * time.Second
	// A Percent modifier this large was more likely meant as hundredths.
	suspectFraction = 5
)

// linter finds what is legal but suspect in a catalog that has loaded.
type linter struct {
	dir    string
	words  *vocabulary
	report *report

	flyObjects map[string]behavior.FlyObjectSpec
	launched   map[string]bool // by something other than itself
	applied    map[string]bool // likewise
}

func lint(dir string, c *behavior.Catalog, words *vocabulary, r *report) {
	l := &linter{
		dir: dir, words: words, report: r,
		flyObjects: make(map[string]behavior.FlyObjectSpec), launched: make(map[string]bool), applied: make(map[string]bool),
	}
	flyObjects, buffs := c.FlyObjects(), c.Buffs()
	for _, f := range flyObjects {
		l.flyObjects[f.ID] = f
	}
	for _, b := range c.Behaviors() {
		l.behavior(b)
	}
	for _, f := range flyObjects {
		l.flyObject(f)
	}
	for _, b := range buffs {
		l.buff(b)
	}
	for _, f := range flyObjects {
		if !l.launched[f.ID] {
			l.warn(f.Location, ruleUnusedFly, "nothing launches the fly object %q", f.ID)
		}
	}
	for _, b := range buffs {
		if !l.applied[b.ID] && !b.Permanent { // a permanent one is a passive, which games apply
			l.warn(b.Location, ruleUnusedBuff, "nothing in this catalog applies the buff %q, so only the game can", b.ID)
		}
	}
}

func (l *linter) warn(at behavior.Location, broken rule, format string, args ...any) {
	l.report.warn(l.dir, at, broken, format, args...)
}

func (l *linter) mention(at behavior.Location, kind wordKind, texts ...string) {
	for _, text := range texts {
		if text != "" {
			l.words.mentions = append(l.words.mentions, mention{word{kind, text}, l.dir, at})
		}
	}
}

func (l *linter) checkSeconds(at behavior.Location, key string, d time.Duration) {
	if d >= suspectTime {
		l.warn(at, ruleUnit, "%q is %v: times are in seconds, not milliseconds", key, d)
	}
}

// needsSubject reports whether e can select only the input target or the struck actor.
func needsSubject(e behavior.LogicEffectSpec) bool {
	return e.Shape == behavior.ShapeLocked && e.Target != behavior.TargetOwner && e.Target != behavior.TargetSource
}

func (l *linter) behavior(b behavior.BehaviorSpec) {
	l.checkSeconds(b.Location, "duration", b.Duration)
	l.mention(b.Location, tagWord, slices.Concat(b.BlockedByTags, b.RequireTags)...)
	l.mention(b.Location, attributeWord, b.CooldownRate)
	l.mention(b.Location, groupWord, b.CooldownGroup)
	for _, cost := range b.Costs {
		l.mention(b.Location, attributeWord, cost.Attribute)
	}
	l.timeline(b.Timeline, b.LogicEffects, effectOwner{charged: hasTrigger(b.Timeline, behavior.OnRelease)})
	l.checkTicks(b.Location, b.TickInterval, b.Timeline)
	l.checkRange(b)
	if b.Cooldown == 0 && (b.Charges > 1 || b.CooldownRate != "") {
		l.warn(b.Location, ruleNoEffect, `"charges" and "cooldownRate" do nothing without a "cooldown"`)
	}

	if b.Input == behavior.InputTarget || b.Input == behavior.InputDirectionOrTarget {
		return
	}
	pointed := b.Input == behavior.InputPoint
	if b.Range > 0 && !pointed {
		l.warn(b.Location, ruleInput, `"range" limits a target or a point, but "input" is %v`, b.Input)
	}
	if b.BreakRange > 0 {
		l.warn(b.Location, ruleInput, `"breakRange" needs a target, but "input" is %v`, b.Input)
	}
	for _, e := range b.LogicEffects {
		switch {
		case needsSubject(e), e.Origin == behavior.OriginTarget:
			l.warn(e.Location, ruleInput, `%q does nothing without a target, but "input" is %v`, e.ID, b.Input)
		case e.Origin == behavior.OriginPoint && !pointed:
			l.warn(e.Location, ruleInput, `%q falls on the caster without a point, but "input" is %v`, e.ID, b.Input)
		}
	}
	for _, entry := range b.Timeline {
		switch m, origin := l.flyObjects[entry.FlyObjectID].Movement, entry.Launch.Origin; {
		case m.Kind == behavior.MoveHoming:
			l.warn(entry.Location, ruleInput, `%q flies straight without a target, but "input" is %v`, entry.FlyObjectID, b.Input)
		case origin == behavior.OriginTarget, !pointed && (m.StopAtPoint || origin == behavior.OriginPoint):
			l.warn(entry.Location, ruleInput, `%q has no place to start or stop at, since "input" is %v`, entry.FlyObjectID, b.Input)
		}
	}
}

func (l *linter) flyObject(f behavior.FlyObjectSpec) {
	l.checkSeconds(f.Location, "duration", f.Duration)
	l.timeline(f.Timeline, f.LogicEffects, effectOwner{id: f.ID, fly: true, charged: true})
	l.checkTicks(f.Location, f.TickInterval, f.Timeline)
	l.checkPath(f)
	if c := f.Collision; c != nil && c.HitLimit == 1 && (c.Target == behavior.TargetAll || c.Target == behavior.TargetAllyOrSelf) {
		l.warn(f.Location, ruleHitsCaster, "%q collides with %v, so it spends its one hit on the caster that it starts in", f.ID, c.Target)
	}
	effects, checked := byID(f.LogicEffects), make(map[string]bool)
	for _, entry := range f.Timeline {
		onHit := entry.Trigger == behavior.OnCollision
		switch {
		case onHit && f.Collision == nil:
			l.warn(entry.Location, ruleNeverFires, `the trigger is OnCollision, but %q has no "collision"`, f.ID)
		case !onHit && needsSubject(effects[entry.EffectID]):
			l.warn(entry.Location, ruleNeverFires, `%q selects the struck actor, so it needs "trigger": "OnCollision"`, entry.EffectID)
		case onHit && entry.Kind == behavior.EntryProjectile:
			l.checkShards(entry.Location, f, entry.FlyObjectID, entry.Launch)
		case onHit && !checked[entry.EffectID]:
			checked[entry.EffectID] = true
			l.checkOnHit(f, effects[entry.EffectID])
		}
	}
}

func byID(effects []behavior.LogicEffectSpec) map[string]behavior.LogicEffectSpec {
	m := make(map[string]behavior.LogicEffectSpec, len(effects))
	for _, e := range effects {
		m[e.ID] = e
	}
	return m
}

// timeline checks the entries and effects of a behavior or fly object.
func (l *linter) timeline(entries []behavior.EntrySpec, effects []behavior.LogicEffectSpec, in effectOwner) {
	type instant struct {
		trigger behavior.Trigger
		at      time.Duration
	}
	fired, specs := make(map[string]bool), byID(effects)
	together := make(map[instant][]behavior.LogicEffectSpec)
	for _, entry := range entries {
		fired[entry.EffectID] = true
		switch when := (instant{entry.Trigger, entry.Time}); entry.Kind {
		case behavior.EntryProjectile:
			l.checkLaunch(entry.Location, in, entry.FlyObjectID, entry.Count, entry.SpreadAngle, entry.Launch)
		case behavior.EntryLogicEffect:
			together[when] = append(together[when], specs[entry.EffectID])
		}
	}
	for _, effects := range together { // findings are sorted later
		l.checkRings(effects)
	}
	for _, e := range effects {
		if !fired[e.ID] {
			l.warn(e.Location, ruleUnusedEffect, "no timeline entry fires the logic effect %q", e.ID)
		}
		l.effect(e, in)
	}
}

func (l *linter) effect(e behavior.LogicEffectSpec, in effectOwner) {
	l.mention(e.Location, tagWord, slices.Concat(e.ExcludeTags, e.RequireTags)...)
	if len(e.Effects) == 0 {
		l.warn(e.Location, ruleNoEffect, `the logic effect has no "effects"`)
	}
	for _, op := range e.Effects {
		l.mention(op.Location, attributeWord, op.Attribute)
		l.mention(op.Location, tagWord, op.Tag)
		l.mention(op.Location, customWord, op.Name)
		if op.Type == behavior.OpBuff && (in.fly || op.BuffID != in.id) {
			l.applied[op.BuffID] = true
		}
		if op.Type == behavior.OpProjectile {
			l.checkLaunch(op.Location, in, op.FlyObjectID, op.Count, op.SpreadAngle, op.Launch)
		}
		l.checkFormula(op, e, in)
		scaled := op.Formula != nil && slices.ContainsFunc(op.Formula.Scaling, func(s behavior.ScaleSpec) bool { return s.Op == behavior.ModifierAdd })
		switch {
		case op.Chance == 0:
			l.warn(op.Location, ruleNeverFires, `"chance" is 0`)
		case op.Type == behavior.OpAttribute && op.Value == 0 && !scaled:
			l.warn(op.Location, ruleNoEffect, `"value" is 0`)
		case op.Type == behavior.OpDisplace && op.Distance == 0 && !scaled:
			l.warn(op.Location, ruleNoEffect, `"distance" is 0`)
		}
	}
}

func (l *linter) buff(b behavior.BuffSpec) {
	l.checkSeconds(b.Location, "tickInterval", b.TickInterval)
	l.words.addBuffTags(b.Tags)
	l.mention(b.Location, tagWord, slices.Concat(b.Tags, b.ImmuneTags)...)
	l.repeatCount(b)
	l.mention(b.Location, attributeWord, b.TickRate)
	if b.TickRate != "" && b.TickInterval == 0 {
		l.warn(b.Location, ruleNoEffect, `"tickRate" does nothing without a "tickInterval"`)
	}
	for _, s := range b.AbsorbScaling {
		// Whatever applies the buff may have any of the measures.
		l.checkMeasure(b.Location, s.Measure, behavior.OnDealDamage, effectOwner{fly: true, charged: true})
	}
	together := make(map[behavior.Trigger][]behavior.LogicEffectSpec)
	for _, m := range b.Modifiers {
		l.modifier(b.Location, m)
	}
	for _, e := range b.LogicEffects {
		l.effect(e, effectOwner{id: b.ID})
		together[e.Trigger] = append(together[e.Trigger], e)
		switch {
		case e.Trigger == behavior.OnTick && b.TickInterval == 0:
			l.warn(e.Location, ruleNeverFires, `the effect runs on ticks, but %q has no "tickInterval": give one, or "trigger": "OnApply"`, b.ID)
		case e.Trigger == behavior.OnTick && !b.Permanent && b.TickInterval > b.Duration:
			l.warn(e.Location, ruleNeverFires, "%q ends at %v, before its first tick at %v", b.ID, b.Duration, b.TickInterval)
		case e.Trigger == behavior.OnExpire && b.Permanent && b.RepeatCount == 0:
			l.warn(e.Location, ruleNeverFires, "the trigger is OnExpire, but %q is permanent: use OnRemove", b.ID)
		case e.Trigger == behavior.OnKill && e.Target == behavior.TargetOther:
			l.warn(e.Location, ruleNeverFires, `the Other of a kill is dead, and so never selected: use it as "origin"`)
		}
	}
	for _, effects := range together { // findings are sorted later
		l.checkRings(effects)
	}
}

func (l *linter) repeatCount(b behavior.BuffSpec) {
	count := time.Duration(b.RepeatCount)
	switch {
	case count == 0:
	case b.TickInterval == 0:
		l.warn(b.Location, ruleRepeatCount, `"repeatCount" does nothing, since %q has no "tickInterval"`, b.ID)
	case b.Permanent:
	case count > b.Duration/b.TickInterval:
		l.warn(b.Location, ruleRepeatCount, `"repeatCount" is %d, but %q ends after %s`,
			b.RepeatCount, b.ID, plural(int(b.Duration/b.TickInterval), "tick"))
	case count*b.TickInterval < b.Duration:
		l.warn(b.Location, ruleRepeatCount, `"repeatCount" ends %q at %v, before its duration of %v`, b.ID, count*b.TickInterval, b.Duration)
	}
}

func (l *linter) modifier(at behavior.Location, m behavior.ModifierSpec) {
	l.mention(at, attributeWord, m.Attribute)
	multiply := m.Op == behavior.ModifierMultiply
	switch {
	case multiply && m.Value == 1, !multiply && m.Value == 0:
		l.warn(at, ruleNoEffect, "%v by %v leaves %q as it is", m.Op, m.Value, m.Attribute)
	case multiply && m.Value < 0:
		l.warn(at, ruleUnit, "Multiply by %v turns %q negative: to lower it, use a factor from 0 to 1", m.Value, m.Attribute)
	case m.Op == behavior.ModifierPercent && (m.Value < -1 || m.Value >= suspectFraction):
		l.warn(at, ruleUnit, "Percent takes a fraction: for %v%% of %q, write %v", m.Value, m.Attribute, m.Value/100)
	}
}
