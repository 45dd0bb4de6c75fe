package behavior

import (
	"math"

	"github.com/minigame/minigame/behavior/geom"
)

// measure reads m for an impact. The result is finite.
func (w *World) measure(m *Measure, h *impact) float64 {
	ctx, a := &h.ctx, h.target
	switch m.Of {
	case OfDamage:
		return float64(ctx.damage)
	case OfHits:
		return float64(ctx.hitCount)
	case OfCharge:
		return float64(ctx.charge)
	case OfDistance:
		return float64(a.Position.Sub(h.origin).Flat().Len())
	case OfSource:
		a = w.find(ctx.actingID())
	case OfOwner:
		a = w.find(ctx.owner)
	}
	if a == nil {
		return 0
	}
	x := a.stacksOf(m.Tag)
	if m.Tag == "" {
		x = float64(a.modifiedAmount(m.Attribute))
	}
	if m.Per == "" {
		return x
	}
	if per := a.modifiedAmount(m.Per); per != 0 {
		return min(max(geom.Div(x, float64(per)), -math.MaxFloat32), math.MaxFloat32)
	}
	return 0
}

func (a *actor) modifiedAmount(attribute string) float32 {
	return a.modified(attribute, a.amount(attribute))
}

func (a *actor) stacksOf(tag string) (stacks float64) {
	for _, b := range a.buffs {
		if b.def.hasTag(tag) {
			stacks += float64(b.stacks)
		}
	}
	return stacks
}

// scaled returns base as the terms change it, within the range of a catalog's values.
func (w *World) scaled(base float32, terms []ScaleSpec, h *impact) float32 {
	if len(terms) == 0 {
		return base
	}
	t := newModifierSum(base)
	for i := range terms {
		t.add(terms[i].Op, terms[i].Value, w.measure(&terms[i].Measure, h))
	}
	return min(max(t.result(), -maxValue), maxValue)
}

func (op *opDef) scaling() []ScaleSpec {
	if op.Formula == nil {
		return nil
	}
	return op.Formula.Scaling
}

// conditionsHold reports whether all of an op's conditions do.
func (w *World) conditionsHold(op *opDef, h *impact) bool {
	if op.Formula == nil {
		return true
	}
	for i := range op.Formula.Conditions {
		c := &op.Formula.Conditions[i]
		if x := float32(w.measure(&c.Measure, h)); x < c.AtLeast || x >= c.Below {
			return false
		}
	}
	return true
}
