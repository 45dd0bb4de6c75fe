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
	a := w.find(id)
	if a == nil || len(a.buffs) == 0 || !within(base, math.MaxFloat32) {
		return base
	}
	sum, percent, factor := float64(base), 1.0, 1.0
	for _, b := range a.buffs {
		for _, m := range b.def.Modifiers {
			if m.Attribute != attribute {
				continue
			}
			switch v := float64(m.Value); m.Op {
			case ModifierAdd:
				sum += geom.Mul(v, float64(b.stacks))
			case ModifierPercent:
				percent += geom.Mul(v, float64(b.stacks))
			case ModifierMultiply:
				for n := b.stacks; n > 0; n >>= 1 {
					if n&1 == 1 {
						factor = product(factor, v)
					}
					v = product(v, v)
				}
			}
		}
	}
	return float32(product(product(sum, max(0, percent)), factor))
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
