package behavior

import (
	"hash/fnv"
	"time"

	"github.com/minigame/minigame/protocol"
)

// fingerprint hashes what a catalog does, and not how its files are written.
// Saved state holds the result, so a key added later must write nothing while
// it has its default.
func fingerprint(c *Catalog) uint64 {
	var f specWriter
	f.Varint32(c.version)
	each(&f, c.behaviors.list, f.behavior)
	each(&f, c.flyObjects.list, f.flyObject)
	each(&f, c.buffs.list, f.buff)
	h := fnv.New64a()
	h.Write(f.Bytes())
	return h.Sum64()
}

type specWriter struct{ protocol.Writer }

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
	f.contents(d.LogicEffects, d.timed)
}

func (f *specWriter) contents(effects []LogicEffectSpec, timelines ...[]entryDef) {
	for _, timeline := range timelines {
		each(f, timeline, func(e entryDef) {
			f.texts(e.Animation, e.Prefab, e.EffectID, e.FlyObjectID)
			f.times(e.Time, e.Duration)
			f.ints(int32(e.Kind), e.Count)
			f.floats(e.SpreadAngle)
		})
	}
	each(f, effects, func(e LogicEffectSpec) {
		f.texts(e.ID)
		f.texts(e.ExcludeTags...)
		f.ints(int32(e.Shape), int32(e.Target), int32(e.HitTest), e.MaxTargets, int32(e.Origin), int32(e.Trigger))
		f.floats(e.Radius, e.MinRadius, e.Angle, e.Width, e.Offset)
		each(f, e.Effects, func(op OpSpec) {
			f.texts(op.Attribute, op.BuffID, op.Tag, op.Name, op.Params)
			f.ints(int32(op.Type), int32(op.Direction))
			f.floats(op.Chance, op.Value, op.CritChance, op.CritMultiplier, op.Distance)
			f.times(op.Duration)
		})
	})
}
