package behavior

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior/internal/jsondoc"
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

func (l *loader) behavior(o *jsondoc.Object) BehaviorSpec {
	var costs scope
	s := BehaviorSpec{
		ID:               l.behaviorIDs.define(o.Get("id").Required()),
		Location:         locate(o.Location()),
		Duration:         o.Get("duration").Required().PositiveSeconds(),
		CanBeInterrupted: o.Get("canBeInterrupted").Boolean(true),
		Input:            jsondoc.Enum(o.Get("input"), inputNames, InputNone),
		Range:            o.Get("range").Float(0, 0, MaxCoordinate),
		Cooldown:         o.Get("cooldown").Seconds(0),
		CooldownGroup:    o.Get("cooldownGroup").Text(maxNameLength),
		CooldownRate:     o.Get("cooldownRate").Name(),
		Charges:          o.Get("charges").Integer(1, 1, maxCharges),
		BreakRange:       o.Get("breakRange").Float(0, 0, MaxCoordinate),
		TickInterval:     period(o.Get("tickInterval")),
		IgnoresTaunt:     o.Get("ignoresTaunt").Boolean(false),
		RequireTags:      tagList(o.Get("requireTags")),
		BlockedByTags:    tagList(o.Get("blockedByTags")),
		Costs: objects(o.Get("costs"), maxTags, func(o *jsondoc.Object) CostSpec {
			return CostSpec{
				Attribute: costs.define(o.Get("attribute").Required()),
				Value:     o.Get("value").Required().Float(0, 0, maxValue),
			}
		}),
	}
	s.Timeline, s.LogicEffects = l.contents(o, inBehavior, s.Duration)
	return s
}

func (l *loader) flyObject(o *jsondoc.Object) FlyObjectSpec {
	s := FlyObjectSpec{
		ID:           l.flyIDs.define(o.Get("id").Required()),
		Location:     locate(o.Location()),
		Duration:     o.Get("duration").Required().PositiveSeconds(),
		Collision:    jsondoc.Fields(readCollision)(o.Get("collision")),
		TickInterval: period(o.Get("tickInterval")),
		OnWall:       jsondoc.Enum(o.Get("onWall"), wallNames, WallStop),
	}
	s.BounceLimit = o.Get("bounceLimit").When(s.OnWall == WallBounce).Integer(0, 0, math.MaxInt32)
	s.Movement = jsondoc.Fields(func(o *jsondoc.Object) MovementSpec { return readMovement(o, s.Duration) })(o.Get("movement"))
	s.Timeline, s.LogicEffects = l.contents(o, inFlyObject, s.Duration)
	return s
}

func readMovement(o *jsondoc.Object, flight time.Duration) MovementSpec {
	s := MovementSpec{
		Kind:  jsondoc.Enum(o.Get("kind"), movementNames, MoveLine),
		Speed: o.Get("speed").Required().Float(0, 0, MaxCoordinate),
	}
	s.TurnRate = o.Get("turnRate").When(s.Kind == MoveHoming).Float(0, 0, MaxCoordinate)
	orbits := s.Kind == MoveOrbit
	s.Radius = o.Get("radius").RequiredWhen(orbits).Float(0, 0, MaxCoordinate)
	s.Clockwise = o.Get("clockwise").When(orbits).Boolean(false)
	s.StopAtPoint = o.Get("stopAtPoint").When(!orbits).Boolean(false)
	s.ReturnAfter = period(o.Get("returnAfter").When(!orbits))
	s.JumpRange = o.Get("jumpRange").When(!orbits).Float(0, 0, MaxCoordinate)
	gravity, vertical := o.Get("gravity"), o.Get("verticalSpeed")
	if s.Kind == MoveParabola {
		s.Gravity = gravity.Float(9.8, -MaxCoordinate, MaxCoordinate)
		landing := float64(float64(float64(s.Gravity)*seconds(flight)) / 2)
		s.VerticalSpeed = vertical.Float(float32(landing), -MaxCoordinate, MaxCoordinate)
	}
	return s
}

func readCollision(o *jsondoc.Object) *CollisionSpec {
	jsondoc.Enum(o.Get("shape"), shapeNames, ShapeSphere, ShapeSphere)
	return &CollisionSpec{
		Radius:     o.Get("radius").Required().Float(0, 0, MaxCoordinate),
		HitLimit:   o.Get("hitLimit").Integer(1, 0, math.MaxInt32),
		Target:     jsondoc.Enum(o.Get("target"), filterNames, TargetEnemy, TargetEnemy, TargetAlly, TargetAllyOrSelf, TargetAll),
		RehitAfter: period(o.Get("rehitAfter")),
	}
}

func (l *loader) buff(o *jsondoc.Object) BuffSpec {
	s := BuffSpec{
		ID:                 l.buffIDs.define(o.Get("id").Required()),
		Location:           locate(o.Location()),
		Permanent:          o.Get("permanent").Boolean(false),
		TickInterval:       period(o.Get("tickInterval")),
		TickRate:           o.Get("tickRate").Name(),
		Absorb:             o.Get("absorb").Float(0, 0, maxValue),
		AbsorbScaling:      objects(o.Get("absorbScaling"), maxTags, readScale),
		Taunts:             o.Get("taunts").Boolean(false),
		RepeatCount:        o.Get("repeatCount").Integer(0, 0, math.MaxInt32),
		Stacking:           jsondoc.Enum(o.Get("stacking"), stackingNames, RefreshDuration),
		StackBy:            jsondoc.Enum(o.Get("stackBy"), stackByNames, StackByTarget),
		ResetTickOnRefresh: o.Get("resetTickOnRefresh").Boolean(false),
		Tags:               tagList(o.Get("tags")),
		ImmuneTags:         tagList(o.Get("immuneTags")),
		Modifiers:          objects(o.Get("modifiers"), maxTags, readModifier),
	}
	s.Duration = o.Get("duration").RequiredWhen(!s.Permanent).PositiveSeconds()
	v := o.Get("maxStacks")
	s.MaxStacks = v.Integer(0, 0, maxStacks)
	if s.MaxStacks > 1 && (s.Stacking == RefreshDuration || s.Stacking == IgnoreIfExists) {
		v.Faultf(`needs "stacking" to be StackCount or StackIndependent, not %v`, s.Stacking)
	}
	s.Timeline, s.LogicEffects = l.contents(o, inBuff, s.Duration)
	return s
}

func readModifier(o *jsondoc.Object) ModifierSpec {
	return ModifierSpec{
		Attribute: o.Get("attribute").Required().Name(),
		Op:        jsondoc.Enum(o.Get("op").Required(), modifierNames, ModifierAdd),
		Value:     o.Get("value").Required().Float(0, -maxValue, maxValue),
	}
}

func (l *loader) contents(o *jsondoc.Object, kind ownerKind, end time.Duration) ([]EntrySpec, []LogicEffectSpec) {
	w := &owner{loader: l, kind: kind, end: end}
	timeline := objects(o.Get("timeline"), maxItems, w.entry)
	effects := objects(o.Get("logicEffects"), maxItems, w.logicEffect)
	w.effectIDs.resolve("logic effect of " + o.Path())
	slices.SortStableFunc(timeline, func(a, b EntrySpec) int { return cmp.Compare(a.Time, b.Time) })
	return timeline, effects
}

func (w *owner) entry(o *jsondoc.Object) EntrySpec {
	var kinds []EntryKind
	triggers := []Trigger{OnTime}
	switch w.kind {
	case inBehavior:
		triggers = append(triggers, OnTick, OnRelease)
	case inFlyObject:
		triggers = append(triggers, OnCollision, OnExpire, OnTick, OnWall, OnCatch)
	case inBuff:
		kinds = []EntryKind{EntryAnimation, EntryEffect}
	}
	s := EntrySpec{
		Location: locate(o.Location()),
		Kind:     jsondoc.Enum(o.Get("kind").Required(), entryNames, jsondoc.Unknown, kinds...),
		Trigger:  jsondoc.Enum(o.Get("trigger"), triggerNames, OnTime, triggers...),
	}
	at := o.Get("time").When(s.Trigger == OnTime)
	s.Time = at.Seconds(0)
	if w.end > 0 && s.Time > w.end {
		at.Faultf("the entry at %v comes after the end at %v", s.Time, w.end)
	}
	s.Animation = o.Get("animation").RequiredWhen(s.Kind == EntryAnimation).NonEmpty(maxTextLength)
	s.Prefab = o.Get("prefab").RequiredWhen(s.Kind == EntryEffect).NonEmpty(maxTextLength)
	s.Duration = o.Get("duration").When(s.Kind == EntryAnimation || s.Kind == EntryEffect).Seconds(0)
	s.EffectID = w.effectIDs.refer(o.Get("effectId").RequiredWhen(s.Kind == EntryLogicEffect))
	s.FlyObjectID = w.flyIDs.refer(o.Get("flyObjectId").RequiredWhen(s.Kind == EntryProjectile))
	launches := s.Kind == EntryProjectile
	s.Count, s.SpreadAngle, s.Launch = readLaunch(o, launches)
	s.Launch.Origin = jsondoc.Enum(o.Get("origin").When(launches), originNames, OriginSelf, OriginSelf, OriginPoint, OriginTarget)
	return s
}

// readLaunch reads the keys that a Projectile entry and a Projectile op share.
func readLaunch(o *jsondoc.Object, launches bool) (count int32, spread float32, s LaunchSpec) {
	count = o.Get("count").When(launches).Integer(1, 1, maxVolley)
	if !launches {
		count = 0
	}
	return count, o.Get("spreadAngle").When(launches).Float(0, 0, 360), LaunchSpec{
		Angle:       o.Get("angle").When(launches).Float(0, -360, 360),
		Offset:      o.Get("offset").When(launches).Float(0, -MaxCoordinate, MaxCoordinate),
		SideOffset:  o.Get("sideOffset").When(launches).Float(0, -MaxCoordinate, MaxCoordinate),
		InheritHits: o.Get("inheritHits").When(launches).Boolean(false),
	}
}

// period reads the time between two things that can repeat.
func period(v jsondoc.Value) time.Duration { return v.Seconds(seconds(minDelay)) }

func toDuration(seconds float64) time.Duration {
	return time.Duration(math.Round(float64(seconds * 1e9)))
}

// seconds is d.Seconds with a single rounding.
func seconds(d time.Duration) float64 { return float64(float64(d) / 1e9) }
