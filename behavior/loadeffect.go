package behavior

import (
	"math"

	"github.com/minigame/minigame/behavior/internal/jsondoc"
)

func (w *owner) logicEffect(o *jsondoc.Object) LogicEffectSpec {
	s := LogicEffectSpec{
		ID:       w.effectIDs.define(o.Get("id").RequiredIf(w.kind != inBuff)),
		Location: locate(o.Location()),
		Offset:   o.Get("offset").Float(0, -MaxCoordinate, MaxCoordinate),
		Effects:  objects(o.Get("effects"), maxItems, w.op),
	}
	origin, target, trigger := o.Get("origin"), o.Get("target").Required(), o.Get("trigger")
	s.Area = w.area(o, target)
	if w.kind == inBuff {
		s.Origin = jsondoc.Enum(origin, originNames, OriginSelf, OriginSelf, OriginTarget, OriginOther)
		s.Trigger = jsondoc.Enum(trigger, triggerNames, OnTick, OnApply, OnTick, OnExpire, OnRemove, OnDealDamage, OnTakeDamage, OnKill)
	} else {
		s.Origin = jsondoc.Enum(origin, originNames, OriginSelf, OriginSelf, OriginPoint, OriginTarget)
		if !trigger.Absent {
			trigger.Faultf("only a buff's logic effect has a trigger; this one is fired by a timeline entry")
		}
	}
	s.ChainReaction = o.Get("chainReaction").When(s.Trigger.isReaction()).Boolean(false)
	if !s.Trigger.isReaction() && s.Trigger != jsondoc.Unknown {
		const message = "only a reaction has an Other: a buff's effect with the trigger OnDealDamage, OnTakeDamage or OnKill"
		if s.Target == TargetOther {
			target.Faultf(message)
		}
		if s.Origin == OriginOther {
			origin.Faultf(message)
		}
	}
	return s
}

func (w *owner) area(o *jsondoc.Object, target jsondoc.Value) Area {
	s := Area{
		Shape:       jsondoc.Enum[Shape](o.Get("shape").Required(), shapeNames, jsondoc.Unknown),
		Target:      jsondoc.Enum[Filter](target, filterNames, jsondoc.Unknown),
		HitTest:     jsondoc.Enum(o.Get("hitTest"), hitTestNames, HitDefault),
		MaxTargets:  o.Get("maxTargets").Integer(0, 0, math.MaxInt32),
		ExcludeTags: tagList(o.Get("excludeTags")),
		RequireTags: tagList(o.Get("requireTags")),
		LineOfSight: o.Get("lineOfSight").Boolean(false),
	}
	sized := s.Shape < ShapeLocked
	s.Radius = o.Get("radius").RequiredWhen(sized).Positive(MaxCoordinate)
	s.Angle = o.Get("angle").RequiredWhen(s.Shape == ShapeSector).Positive(360)
	s.Width = o.Get("width").RequiredWhen(s.Shape == ShapeLine).Float(0, 0, MaxCoordinate)
	inner := o.Get("minRadius").RequiredWhen(s.Shape == ShapeRing)
	s.MinRadius = inner.Float(0, 0, MaxCoordinate)
	if s.Radius > 0 && s.MinRadius > s.Radius {
		inner.Faultf("%v is more than the radius, %v", s.MinRadius, s.Radius)
	}
	switch {
	case s.Target == TargetHitActor && w.kind == inBuff:
		target.Faultf("a buff has no HitActor; use Owner for its carrier")
	case s.Target > TargetAll && s.Target != jsondoc.Unknown && sized:
		target.Faultf("%v is one actor, so it needs the shape Locked, not %v", s.Target, s.Shape)
	}
	return s
}

func (w *owner) op(o *jsondoc.Object) OpSpec {
	s := OpSpec{
		Location: locate(o.Location()),
		Type:     jsondoc.Enum[OpKind](o.Get("type").Required(), opNames, jsondoc.Unknown),
		Chance:   o.Get("chance").Float(1, 0, 1),
	}
	s.Attribute = o.Get("attribute").RequiredWhen(s.Type == OpAttribute).Name()
	scaling := o.Get("scaling").When(s.Type == OpAttribute || s.Type == OpCustom || s.Type == OpDisplace)
	s.Formula = readFormula(scaling, o.Get("conditions"))
	amount := o.Get("value").RequiredIf(s.Type == OpAttribute && scaling.Absent)
	chance, multiplier := o.Get("critChance"), o.Get("critMultiplier")
	if s.Type == OpAttribute || s.Type == OpCustom {
		s.Value = amount.Float(0, -maxValue, maxValue)
		s.CritChance, s.CritMultiplier = chance.Float(0, 0, 1), multiplier.Float(2, 0, MaxCoordinate)
	}

	buff := o.Get("buffId").RequiredIf(s.Type == OpBuff).When(s.Type == OpBuff || s.Type == OpRemoveBuff)
	tag := o.Get("tag").When(s.Type == OpRemoveBuff)
	s.BuffID, s.Tag = w.buffIDs.refer(buff), tag.Name()
	if s.Type == OpRemoveBuff && buff.Absent == tag.Absent {
		o.Faultf(`RemoveBuff needs either "buffId" or "tag"`)
	}

	s.Direction = jsondoc.Enum(o.Get("direction").RequiredWhen(s.Type == OpDisplace), displacementNames, DisplaceAway)
	s.Distance = o.Get("distance").RequiredWhen(s.Type == OpDisplace).Float(0, 0, MaxCoordinate)
	s.Duration = o.Get("duration").When(s.Type == OpDisplace).Seconds(0)

	s.Name = o.Get("name").RequiredWhen(s.Type == OpCustom).Name()
	s.Params = o.Get("params").When(s.Type == OpCustom).Compact(maxTextLength)

	s.FlyObjectID = w.flyIDs.refer(o.Get("flyObjectId").RequiredWhen(s.Type == OpProjectile))
	s.Count, s.SpreadAngle, s.Launch = readLaunch(o, s.Type == OpProjectile)
	return s
}

func readFormula(scaling, conditions jsondoc.Value) *FormulaSpec {
	f := FormulaSpec{Scaling: objects(scaling, maxTags, readScale), Conditions: objects(conditions, maxTags, readCondition)}
	if len(f.Scaling)+len(f.Conditions) == 0 {
		return nil
	}
	return new(f)
}

func readMeasure(o *jsondoc.Object) Measure {
	m := Measure{Of: jsondoc.Enum[Quantity](o.Get("of").Required(), quantityNames, jsondoc.Unknown)}
	ofActor := m.Of <= OfOwner
	attribute, tag := o.Get("attribute").When(ofActor), o.Get("tag").When(ofActor)
	m.Attribute, m.Per, m.Tag = attribute.Name(), o.Get("per").When(ofActor).Name(), tag.Name()
	if ofActor && attribute.Absent == tag.Absent {
		o.Faultf(`%v needs either "attribute" or "tag"`, m.Of)
	}
	return m
}

func readScale(o *jsondoc.Object) ScaleSpec {
	return ScaleSpec{
		Measure: readMeasure(o),
		Op:      jsondoc.Enum(o.Get("op"), modifierNames, ModifierAdd),
		Value:   o.Get("value").Required().Float(0, -maxValue, maxValue),
	}
}

func readCondition(o *jsondoc.Object) ConditionSpec {
	least, below := o.Get("atLeast"), o.Get("below")
	s := ConditionSpec{
		Measure: readMeasure(o),
		AtLeast: least.Float(float32(math.Inf(-1)), -maxValue, maxValue),
		Below:   below.Float(float32(math.Inf(1)), -maxValue, maxValue),
	}
	if least.Absent && below.Absent {
		s.AtLeast = math.SmallestNonzeroFloat32
	}
	return s
}
