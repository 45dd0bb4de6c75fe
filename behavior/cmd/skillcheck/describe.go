package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/minigame/minigame/behavior"
)

// number writes at most three decimals, which hides the noise of float32.
func number[F float32 | float64](v F) string {
	return strconv.FormatFloat(math.Round(float64(v)*1000)/1000+0, 'f', -1, 64)
}

func signed[F float32 | float64](v F) string {
	if v > 0 {
		return "+" + number(v)
	}
	return number(v)
}

func seconds(d time.Duration) string { return number(d.Seconds()) }

// A phrase is a list of short facts.
type phrase []string

func (p *phrase) add(format string, args ...any) { *p = append(*p, fmt.Sprintf(format, args...)) }

func (p *phrase) addIf(applies bool, format string, args ...any) {
	if applies {
		p.add(format, args...)
	}
}

func (p phrase) String() string { return strings.Join(p, ", ") }

func describeCast(b behavior.BehaviorSpec) string {
	var p phrase
	p.add("%s s", seconds(b.Duration))
	p.addIf(!b.CanBeInterrupted, "cannot be interrupted")
	p.addIf(len(b.BlockedByTags) > 0, "blocked by %v", phrase(b.BlockedByTags))
	p.addIf(b.BreakRange > 0, "breaks beyond %s", number(b.BreakRange))
	p.addIf(hasTrigger(b.Timeline, behavior.OnRelease), "held")
	return p.String()
}

// describeStart gives what it takes to start the behavior.
func describeStart(b behavior.BehaviorSpec) string {
	var p phrase
	p.add("input %v", b.Input)
	p.addIf(b.Range > 0, "range %s", number(b.Range))
	p.addIf(b.Cooldown > 0, "cooldown %s s", seconds(b.Cooldown))
	p.addIf(b.CooldownRate != "", "at the rate of %s", b.CooldownRate)
	p.addIf(b.Charges > 1, "%d charges", b.Charges)
	p.addIf(len(b.RequireTags) > 0, "needs %v", phrase(b.RequireTags))
	p.addIf(b.CooldownGroup != "", "cooldown group %s", b.CooldownGroup)
	for _, cost := range b.Costs {
		p.add("costs %s %s", number(cost.Value), cost.Attribute)
	}
	return p.String()
}

func describeFly(f behavior.FlyObjectSpec) string {
	var p phrase
	p.add("%v, speed %s", f.Movement.Kind, number(f.Movement.Speed))
	p.addIf(f.Movement.TurnRate > 0, "%s°/s", number(f.Movement.TurnRate))
	p.addIf(f.Movement.Radius > 0, "%s away", number(f.Movement.Radius))
	p.addIf(f.Movement.StopAtPoint, "to a point")
	p.addIf(f.Movement.ReturnAfter > 0, "returns")
	p.addIf(f.Movement.JumpRange > 0, "jumps %s", number(f.Movement.JumpRange))
	p.addIf(f.OnWall == behavior.WallBounce, "bounces")
	p.addIf(f.OnWall == behavior.WallPass, "passes walls")
	switch c := f.Collision; {
	case c == nil:
		p.add("no collision")
	case c.HitLimit == 0:
		p.add("radius %s, no hit limit", number(c.Radius))
	default:
		p.add("radius %s, %s", number(c.Radius), plural(int(c.HitLimit), "hit"))
	}
	if c := f.Collision; c != nil && c.RehitAfter > 0 {
		p.add("again after %s s", seconds(c.RehitAfter))
	}
	return p.String()
}

func describeBuff(b behavior.BuffSpec, carrier string) string {
	var p phrase
	p.add("on %s", carrier)
	p.addIf(b.Permanent, "permanent")
	p.addIf(b.Absorb > 0 || len(b.AbsorbScaling) > 0, "absorbs %s%s", number(b.Absorb), describeScaling(b.AbsorbScaling))
	p.addIf(b.Taunts, "taunts")
	p.addIf(b.TickRate != "", "ticks at the rate of %s", b.TickRate)
	for _, m := range b.Modifiers {
		p.addIf(m.Op == behavior.ModifierAdd, "%s %s", m.Attribute, signed(m.Value))
		p.addIf(m.Op == behavior.ModifierPercent, "%s %s%%", m.Attribute, signed(100*m.Value))
		p.addIf(m.Op == behavior.ModifierMultiply, "%s ×%s", m.Attribute, number(m.Value))
	}
	p.addIf(len(b.Tags) > 0, "tags %v", phrase(b.Tags))
	p.addIf(len(b.ImmuneTags) > 0, "immune to %v", phrase(b.ImmuneTags))
	return p.String()
}

func describeEffect(e *behavior.LogicEffectSpec) string {
	var where string
	switch radius := number(e.Radius); e.Shape {
	case behavior.ShapeSphere:
		where = " in sphere " + radius
	case behavior.ShapeRing:
		where = fmt.Sprintf(" in ring %s to %s", number(e.MinRadius), radius)
	case behavior.ShapeSector:
		where = fmt.Sprintf(" in sector %s, %s°", radius, number(e.Angle))
	case behavior.ShapeLine:
		where = fmt.Sprintf(" in line %s ±%s", radius, number(e.Width))
	}
	if e.LineOfSight {
		where += " in sight"
	}
	if len(e.RequireTags) > 0 {
		where += fmt.Sprintf(" with %v", phrase(e.RequireTags))
	}
	var p phrase
	for _, op := range e.Effects {
		p.addIf(op.Type == behavior.OpAttribute, "%s %s", op.Attribute, signed(op.Value))
		p.addIf(op.Type == behavior.OpBuff, "%s", op.BuffID)
		p.addIf(op.Type == behavior.OpRemoveBuff, "removes %s%s", op.BuffID, op.Tag)
		p.addIf(op.Type == behavior.OpDisplace, "%v %s", op.Direction, number(op.Distance))
		p.addIf(op.Type == behavior.OpCustom, "%s", op.Name)
		p.addIf(op.Type == behavior.OpProjectile, "launches %s", op.FlyObjectID)
		if f := op.Formula; f != nil {
			p[len(p)-1] += describeScaling(f.Scaling) + describeConditions(f.Conditions)
		}
		if op.Chance < 1 && len(p) > 0 {
			p[len(p)-1] += fmt.Sprintf(" (%s%%)", number(100*op.Chance))
		}
	}
	return fmt.Sprintf("%v%s: %v", e.Target, where, p)
}

func describeMeasure(m behavior.Measure) string {
	text := strings.TrimSpace(fmt.Sprintf("%v %s%s", m.Of, m.Attribute, m.Tag))
	if m.Per != "" {
		text += "/" + m.Per
	}
	return text
}

func describeScaling(terms []behavior.ScaleSpec) (text string) {
	for _, s := range terms {
		by := signed(s.Value)
		switch s.Op {
		case behavior.ModifierPercent:
			by = signed(100*s.Value) + "%"
		case behavior.ModifierMultiply:
			by = "×" + number(s.Value)
		}
		text += fmt.Sprintf(" %s per %s", by, describeMeasure(s.Measure))
	}
	return text
}

func describeConditions(conditions []behavior.ConditionSpec) (text string) {
	for _, c := range conditions {
		text += " if " + describeMeasure(c.Measure)
		if c.AtLeast >= -math.MaxFloat32 && c.AtLeast != math.SmallestNonzeroFloat32 {
			text += " ≥ " + number(c.AtLeast)
		}
		if c.Below <= math.MaxFloat32 {
			text += " < " + number(c.Below)
		}
	}
	return text
}

func describeOutcome(f *stageActor) string {
	var p phrase
	for _, t := range f.totals {
		p.add("%s %s", t.attribute, signed(t.value))
	}
	p.addIf(f.at != f.start, "moved %s", number(f.at.Dist(f.start)))
	p.addIf(f.dead, "killed")
	return p.String()
}
