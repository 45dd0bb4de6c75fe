package behavior

import (
	"hash/fnv"
	"time"

	"github.com/minigame/minigame/protocol"
)

// fingerprint hashes what a catalog does, and not how its files are written.
// Saved state holds the result, so a key added later must write nothing while
// it has its default. extended reports whether the catalog sets any such key.
func fingerprint(c *Catalog) (sum uint64, extended bool) {
	var f specWriter
	f.Varint32(c.version)
	each(&f, c.behaviors.list, f.behavior)
	each(&f, c.flyObjects.list, f.flyObject)
	each(&f, c.buffs.list, f.buff)
	h := fnv.New64a()
	h.Write(f.Bytes())
	return h.Sum64(), f.extended
}

type specWriter struct {
	protocol.Writer
	extended bool
}

// beginGroup writes the name of a group of version 2 keys if one of them is set, and
// returns set.
func (f *specWriter) beginGroup(group string, set bool) bool {
	if set {
		f.extended = true
		f.Text(group)
	}
	return set
}

func (f *specWriter) bools(v ...bool) { each(f, v, f.Bool) }

func each[T any](f *specWriter, items []T, write func(T)) {
	f.Count(len(items))
	for _, item := range items {
		write(item)
	}
}

func (f *specWriter) texts(v ...string)   { each(f, v, f.Text) }
func (f *specWriter) floats(v ...float32) { each(f, v, f.Float32) }
func (f *specWriter) ints(v ...int32)     { each(f, v, f.Varint32) }
func (f *specWriter) times(v ...time.Duration) {
	each(f, v, func(d time.Duration) { f.Varint64(int64(d)) })
}

func (f *specWriter) behavior(d *behaviorDef) {
	f.texts(d.ID, d.CooldownGroup)
	f.times(d.Duration, d.Cooldown)
	f.Bool(d.CanBeInterrupted)
	f.ints(int32(d.Input))
	f.floats(d.Range)
	f.texts(d.BlockedByTags...)
	each(f, d.Costs, func(c CostSpec) {
		f.texts(c.Attribute)
		f.floats(c.Value)
	})
	if f.beginGroup("limits", d.CooldownRate != "" || d.Charges > 1 || d.BreakRange > 0 || d.IgnoresTaunt || len(d.RequireTags) > 0) {
		f.texts(d.CooldownRate)
		f.ints(d.Charges)
		f.floats(d.BreakRange)
		f.bools(d.IgnoresTaunt)
		f.texts(d.RequireTags...)
	}
	if f.beginGroup("triggers", d.TickInterval > 0 || len(d.onTick)+len(d.onRelease) > 0) {
		f.times(d.TickInterval)
		f.contents(nil, d.onTick, d.onRelease)
	}
	f.contents(d.LogicEffects, d.timed)
}

func (f *specWriter) flyObject(d *flyDef) {
	f.texts(d.ID)
	f.times(d.Duration)
	m := d.Movement
	f.ints(int32(m.Kind))
	f.floats(m.Speed, m.Gravity, m.VerticalSpeed, m.TurnRate)
	f.Bool(d.Collision != nil)
	if c := d.Collision; c != nil {
		f.floats(c.Radius)
		f.ints(c.HitLimit, int32(c.Target))
		if f.beginGroup("rehit", c.RehitAfter > 0) {
			f.times(c.RehitAfter)
		}
	}
	if f.beginGroup("path", m.Kind == MoveOrbit || m.StopAtPoint || m.ReturnAfter > 0 || m.JumpRange > 0 || d.OnWall != WallStop) {
		f.floats(m.Radius, m.JumpRange)
		f.bools(m.Clockwise, m.StopAtPoint)
		f.times(m.ReturnAfter)
		f.ints(int32(d.OnWall), d.BounceLimit)
	}
	if f.beginGroup("triggers", d.TickInterval > 0 || len(d.onTick)+len(d.onWall)+len(d.onCatch) > 0) {
		f.times(d.TickInterval)
		f.contents(nil, d.onTick, d.onWall, d.onCatch)
	}
	f.contents(d.LogicEffects, d.timed, d.onCollision, d.onExpire)
}

func (f *specWriter) buff(d *buffDef) {
	f.texts(d.ID)
	f.times(d.Duration, d.TickInterval)
	f.ints(d.RepeatCount, d.MaxStacks, int32(d.Stacking), int32(d.StackBy))
	f.Bool(d.ResetTickOnRefresh)
	f.texts(d.Tags...)
	f.texts(d.ImmuneTags...)
	each(f, d.Modifiers, func(m ModifierSpec) {
		f.texts(m.Attribute)
		f.ints(int32(m.Op))
		f.floats(m.Value)
	})
	if f.beginGroup("powers", d.TickRate != "" || d.absorbs() || d.Taunts) {
		f.texts(d.TickRate)
		f.floats(d.Absorb)
		each(f, d.AbsorbScaling, f.scale)
		f.bools(d.Taunts)
	}
	f.contents(d.LogicEffects, d.timed)
}

func (f *specWriter) contents(effects []LogicEffectSpec, timelines ...[]entryDef) {
	for _, timeline := range timelines {
		each(f, timeline, func(e entryDef) {
			f.texts(e.Animation, e.Prefab, e.EffectID, e.FlyObjectID)
			f.times(e.Time, e.Duration)
			f.ints(int32(e.Kind), e.Count)
			f.floats(e.SpreadAngle)
			f.launch(e.Launch)
		})
	}
	each(f, effects, func(e LogicEffectSpec) {
		f.texts(e.ID)
		f.texts(e.ExcludeTags...)
		f.ints(int32(e.Shape), int32(e.Target), int32(e.HitTest), e.MaxTargets, int32(e.Origin), int32(e.Trigger))
		f.floats(e.Radius, e.MinRadius, e.Angle, e.Width, e.Offset)
		if f.beginGroup("choice", len(e.RequireTags) > 0 || e.LineOfSight || e.Trigger.isReaction()) {
			f.texts(e.RequireTags...)
			f.bools(e.LineOfSight, e.ChainReaction)
		}
		each(f, e.Effects, f.op)
	})
}

func (f *specWriter) op(op OpSpec) {
	f.texts(op.Attribute, op.BuffID, op.Tag, op.Name, op.Params)
	f.ints(int32(op.Type), int32(op.Direction))
	f.floats(op.Chance, op.Value, op.CritChance, op.CritMultiplier, op.Distance)
	f.times(op.Duration)
	if f.beginGroup("projectile", op.Type == OpProjectile) {
		f.texts(op.FlyObjectID)
		f.ints(op.Count)
		f.floats(op.SpreadAngle)
		f.launch(op.Launch)
	}
	if f.beginGroup("formula", op.Formula != nil) {
		each(f, op.Formula.Scaling, f.scale)
		each(f, op.Formula.Conditions, func(c ConditionSpec) {
			f.measure(c.Measure)
			f.floats(c.AtLeast, c.Below)
		})
	}
}

func (f *specWriter) launch(s LaunchSpec) {
	if f.beginGroup("launch", s != LaunchSpec{}) {
		f.ints(int32(s.Origin))
		f.floats(s.Angle, s.Offset, s.SideOffset)
		f.bools(s.InheritHits)
	}
}

func (f *specWriter) scale(s ScaleSpec) {
	f.measure(s.Measure)
	f.ints(int32(s.Op))
	f.floats(s.Value)
}

func (f *specWriter) measure(m Measure) {
	f.ints(int32(m.Of))
	f.texts(m.Attribute, m.Per, m.Tag)
}
