package behavior

import (
	"math"
	"slices"

	"github.com/minigame/minigame/behavior/geom"
)

// Modified returns base as the modifiers of the actor's buffs change it:
//
//	(base + adds) * max(0, 1 + percents) * multipliers
//
// Each stack counts as one more modifier. Nothing is accumulated, so without
// modifiers the result is base exactly. A finite base gives a finite result, and
// any other is returned as it is.
func (w *World) Modified(id ActorID, attribute string, base float32) float32 {
	if a := w.find(id); a != nil && within(base, math.MaxFloat32) {
		return a.modified(attribute, base)
	}
	return base
}

func (a *actor) modified(attribute string, base float32) float32 {
	if len(a.buffs) == 0 {
		return base
	}
	t := newModifierSum(base)
	for _, b := range a.buffs {
		for _, m := range b.def.Modifiers {
			if m.Attribute == attribute {
				t.add(m.Op, m.Value, float64(b.stacks))
			}
		}
	}
	return t.result()
}

// modifierSum accumulates modifiers, in the order in which they are added.
type modifierSum struct{ sum, percent, factor float64 }

func newModifierSum(base float32) modifierSum { return modifierSum{float64(base), 1, 1} }

// add applies a modifier the given number of times. For a factor that is rounded down, since
// math.Pow differs between CPUs.
func (t *modifierSum) add(op ModifierOp, value float32, times float64) {
	switch v := float64(value); op {
	case ModifierAdd:
		t.sum += geom.Mul(v, times)
	case ModifierPercent:
		t.percent += geom.Mul(v, times)
	case ModifierMultiply:
		for n := int32(min(max(times, 0), math.MaxInt32)); n > 0; n >>= 1 {
			if n&1 == 1 {
				t.factor = product(t.factor, v)
			}
			v = product(v, v)
		}
	}
}

func (t *modifierSum) result() float32 {
	return float32(product(product(t.sum, max(0, t.percent)), t.factor))
}

// product stays finite, since an infinity times zero would be a NaN, whose bits
// differ between CPUs.
func product(a, b float64) float64 {
	return min(max(geom.Mul(a, b), -math.MaxFloat32), math.MaxFloat32)
}

// HasTag reports whether one of the actor's buffs has the tag, which is how a
// game learns that an actor is stunned or rooted.
func (w *World) HasTag(id ActorID, tag string) bool {
	a := w.find(id)
	return a != nil && a.hasTag(tag)
}

func (d *buffDef) hasTag(tag string) bool { return slices.Contains(d.Tags, tag) }

func (a *actor) hasTag(tag string) bool {
	return slices.ContainsFunc(a.buffs, func(b *buff) bool { return b.def.hasTag(tag) })
}

func (a *actor) hasAnyTag(tags []string) bool { return slices.ContainsFunc(tags, a.hasTag) }

func (a *actor) hasAllTags(tags []string) bool {
	return !slices.ContainsFunc(tags, func(tag string) bool { return !a.hasTag(tag) })
}
