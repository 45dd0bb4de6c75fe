package behavior

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// ownerKind is the kind of spec that holds a timeline and logic effects.
type ownerKind uint8

const (
	inBehavior ownerKind = iota
	inFlyObject
	inBuff
)

// owner reads the parts that behaviors, fly objects and buffs have in common.
type owner struct {
	*loader
	kind      ownerKind
	end       time.Duration // 0 if there is none
	effectIDs scope
}

func (l *loader) behavior(o *object) BehaviorSpec {
	var costs scope
	s := BehaviorSpec{
		ID:               l.behaviorIDs.define(o.get("id").required()),
		Location:         o.location(),
		Duration:         o.get("duration").required().lifetime(),
		CanBeInterrupted: o.get("canBeInterrupted").boolean(true),
		Input:            enum(o.get("input"), inputNames, InputNone),
		Range:            o.get("range").float(0, 0, MaxCoordinate),
		Cooldown:         o.get("cooldown").seconds(0),
		CooldownGroup:    o.get("cooldownGroup").text(maxNameLength),
		BlockedByTags:    list(o.get("blockedByTags"), maxTags, value.name),
		Costs: list(o.get("costs"), maxTags, fields(func(o *object) CostSpec {
			return CostSpec{
				Attribute: costs.define(o.get("attribute").required()),
				Value:     o.get("value").required().float(0, 0, maxValue),
			}
		})),
	}
	s.Timeline, s.LogicEffects = l.contents(o, inBehavior, s.Duration)
	return s
}

func (l *loader) flyObject(o *object) FlyObjectSpec {
	s := FlyObjectSpec{
		ID:        l.flyIDs.define(o.get("id").required()),
		Location:  o.location(),
		Duration:  o.get("duration").required().lifetime(),
		Collision: fields(readCollision)(o.get("collision")),
	}
	s.Movement = fields(func(o *object) MovementSpec { return readMovement(o, s.Duration) })(o.get("movement"))
	s.Timeline, s.LogicEffects = l.contents(o, inFlyObject, s.Duration)
	return s
}

func readMovement(o *object, flight time.Duration) MovementSpec {
	s := MovementSpec{
		Kind:  enum(o.get("kind"), movementNames, MoveLine),
		Speed: o.get("speed").required().float(0, 0, MaxCoordinate),
	}
	s.TurnRate = o.get("turnRate").when(s.Kind == MoveHoming).float(0, 0, MaxCoordinate)
	gravity, vertical := o.get("gravity"), o.get("verticalSpeed")
	if s.Kind == MoveParabola {
		s.Gravity = gravity.float(9.8, -MaxCoordinate, MaxCoordinate)
		landing := float64(float64(float64(s.Gravity)*seconds(flight)) / 2)
		s.VerticalSpeed = vertical.float(float32(landing), -MaxCoordinate, MaxCoordinate)
	}
	return s
}

func readCollision(o *object) *CollisionSpec {
	enum(o.get("shape"), shapeNames, ShapeSphere, ShapeSphere)
	return &CollisionSpec{
		Radius:   o.get("radius").required().float(0, 0, MaxCoordinate),
		HitLimit: o.get("hitLimit").integer(1, 0, math.MaxInt32),
		Target:   enum(o.get("target"), filterNames, TargetEnemy, TargetEnemy, TargetAlly, TargetAllyOrSelf, TargetAll),
	}
}

func (l *loader) buff(o *object) BuffSpec {
	s := BuffSpec{
		ID:                 l.buffIDs.define(o.get("id").required()),
		Location:           o.location(),
		Permanent:          o.get("permanent").boolean(false),
		TickInterval:       o.get("tickInterval").seconds(seconds(minDelay)),
		RepeatCount:        o.get("repeatCount").integer(0, 0, math.MaxInt32),
		Stacking:           enum(o.get("stacking"), stackingNames, RefreshDuration),
		StackBy:            enum(o.get("stackBy"), stackByNames, StackByTarget),
		ResetTickOnRefresh: o.get("resetTickOnRefresh").boolean(false),
		Tags:               list(o.get("tags"), maxTags, value.name),
		ImmuneTags:         list(o.get("immuneTags"), maxTags, value.name),
		Modifiers:          list(o.get("modifiers"), maxTags, fields(readModifier)),
	}
	s.Duration = o.get("duration").only(!s.Permanent).lifetime()
	v := o.get("maxStacks")
	s.MaxStacks = v.integer(0, 0, maxStacks)
	if s.MaxStacks > 1 && (s.Stacking == RefreshDuration || s.Stacking == IgnoreIfExists) {
		v.faultf(`needs "stacking" to be StackCount or StackIndependent, not %v`, s.Stacking)
	}
	s.Timeline, s.LogicEffects = l.contents(o, inBuff, s.Duration)
	return s
}

func readModifier(o *object) ModifierSpec {
	return ModifierSpec{
		Attribute: o.get("attribute").required().name(),
		Op:        enum(o.get("op").required(), modifierNames, ModifierAdd),
		Value:     o.get("value").required().float(0, -maxValue, maxValue),
	}
}

func (l *loader) contents(o *object, kind ownerKind, end time.Duration) ([]EntrySpec, []LogicEffectSpec) {
	w := &owner{loader: l, kind: kind, end: end}
	timeline := list(o.get("timeline"), maxItems, fields(w.entry))
	effects := list(o.get("logicEffects"), maxItems, fields(w.logicEffect))
	w.effectIDs.resolve("logic effect of " + o.prefix)
	slices.SortStableFunc(timeline, func(a, b EntrySpec) int { return cmp.Compare(a.Time, b.Time) })
	return timeline, effects
}

func (w *owner) entry(o *object) EntrySpec {
	var kinds []EntryKind
	triggers := []Trigger{OnTime}
	switch w.kind {
	case inFlyObject:
		triggers = append(triggers, OnCollision, OnExpire)
	case inBuff:
		kinds = []EntryKind{EntryAnimation, EntryEffect}
	}
	s := EntrySpec{
		Location: o.location(),
		Kind:     enum(o.get("kind").required(), entryNames, unknown, kinds...),
		Trigger:  enum(o.get("trigger"), triggerNames, OnTime, triggers...),
	}
	at := o.get("time").when(s.Trigger == OnTime)
	if s.Time = at.seconds(0); w.end > 0 && s.Time > w.end {
		at.faultf("the entry at %v comes after the end at %v", s.Time, w.end)
	}
	s.Animation = o.get("animation").only(s.Kind == EntryAnimation).word(maxTextLength)
	s.Prefab = o.get("prefab").only(s.Kind == EntryEffect).word(maxTextLength)
	s.Duration = o.get("duration").when(s.Kind == EntryAnimation || s.Kind == EntryEffect).seconds(0)
	s.EffectID = w.effectIDs.refer(o.get("effectId").only(s.Kind == EntryLogicEffect))
	s.FlyObjectID = w.flyIDs.refer(o.get("flyObjectId").only(s.Kind == EntryProjectile))
	count, spread := o.get("count"), o.get("spreadAngle")
	if s.Kind == EntryProjectile {
		s.Count, s.SpreadAngle = count.integer(1, 1, maxVolley), spread.float(0, 0, 360)
	}
	return s
}

func (w *owner) logicEffect(o *object) LogicEffectSpec {
	s := LogicEffectSpec{
		ID:       w.effectIDs.define(o.get("id").requiredIf(w.kind != inBuff)),
		Location: o.location(),
		Area:     w.area(o),
		Offset:   o.get("offset").float(0, -MaxCoordinate, MaxCoordinate),
		Effects:  list(o.get("effects"), maxItems, fields(w.op)),
	}
	origin, trigger := o.get("origin"), o.get("trigger")
	if w.kind == inBuff {
		s.Origin = enum(origin, originNames, OriginSelf, OriginSelf, OriginTarget)
		s.Trigger = enum(trigger, triggerNames, OnTick, OnApply, OnTick, OnExpire, OnRemove)
		return s
	}
	s.Origin = enum(origin, originNames, OriginSelf)
	if !trigger.absent {
		trigger.faultf("only a buff's logic effect has a trigger; this one is fired by a timeline entry")
	}
	return s
}

func (w *owner) area(o *object) Area {
	target := o.get("target").required()
	s := Area{
		Shape:       enum[Shape](o.get("shape").required(), shapeNames, unknown),
		Target:      enum[Filter](target, filterNames, unknown),
		HitTest:     enum(o.get("hitTest"), hitTestNames, HitDefault),
		MaxTargets:  o.get("maxTargets").integer(0, 0, math.MaxInt32),
		ExcludeTags: list(o.get("excludeTags"), maxTags, value.name),
	}
	sized := s.Shape < ShapeLocked
	s.Radius = o.get("radius").only(sized).size(MaxCoordinate)
	s.Angle = o.get("angle").only(s.Shape == ShapeSector).size(360)
	s.Width = o.get("width").only(s.Shape == ShapeLine).float(0, 0, MaxCoordinate)
	inner := o.get("minRadius").only(s.Shape == ShapeRing)
	if s.MinRadius = inner.float(0, 0, MaxCoordinate); s.Radius > 0 && s.MinRadius > s.Radius {
		inner.faultf("%v is more than the radius, %v", s.MinRadius, s.Radius)
	}
	switch {
	case s.Target == TargetHitActor && w.kind == inBuff:
		target.faultf("a buff has no HitActor; use Owner for its carrier")
	case s.Target > TargetAll && s.Target != unknown && sized:
		target.faultf("%v is one actor, so it needs the shape Locked, not %v", s.Target, s.Shape)
	}
	return s
}

func (w *owner) op(o *object) OpSpec {
	s := OpSpec{
		Location: o.location(),
		Type:     enum[OpKind](o.get("type").required(), opNames, unknown),
		Chance:   o.get("chance").float(1, 0, 1),
	}
	s.Attribute = o.get("attribute").only(s.Type == OpAttribute).name()
	amount := o.get("value").requiredIf(s.Type == OpAttribute)
	chance, multiplier := o.get("critChance"), o.get("critMultiplier")
	if s.Type == OpAttribute || s.Type == OpCustom {
		s.Value = amount.float(0, -maxValue, maxValue)
		s.CritChance, s.CritMultiplier = chance.float(0, 0, 1), multiplier.float(2, 0, MaxCoordinate)
	}

	buff := o.get("buffId").requiredIf(s.Type == OpBuff).when(s.Type == OpBuff || s.Type == OpRemoveBuff)
	tag := o.get("tag").when(s.Type == OpRemoveBuff)
	s.BuffID, s.Tag = w.buffIDs.refer(buff), tag.name()
	if s.Type == OpRemoveBuff && buff.absent == tag.absent {
		o.faultf(`RemoveBuff needs either "buffId" or "tag"`)
	}

	s.Direction = enum(o.get("direction").only(s.Type == OpDisplace), displacementNames, DisplaceAway)
	s.Distance = o.get("distance").only(s.Type == OpDisplace).float(0, 0, MaxCoordinate)
	s.Duration = o.get("duration").when(s.Type == OpDisplace).seconds(0)

	s.Name = o.get("name").only(s.Type == OpCustom).name()
	s.Params = readParams(o.get("params").when(s.Type == OpCustom))
	return s
}

func readParams(v value) string {
	if !v.is('{') {
		return ""
	}
	params := v.raw().Clone()
	// The text has parsed once already, so only a duplicate can fail here.
	if params.Format() != nil {
		v.faultf("has a duplicate key")
	} else if len(params) > maxTextLength {
		v.faultf("is longer than %d bytes", maxTextLength)
	}
	return string(params)
}

// seconds is d.Seconds with a single rounding.
func seconds(d time.Duration) float64 { return float64(float64(d) / 1e9) }
