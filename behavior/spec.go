package behavior

import (
	"slices"
	"time"
)

// BehaviorSpec describes a skill. Like every spec, it has its defaults filled
// in, and holds zero for keys that do not apply to its kind. Distances are in
// the game's units, and angles in degrees.
type BehaviorSpec struct {
	ID               string
	Location         Location
	Duration         time.Duration
	CanBeInterrupted bool
	Input            InputKind
	Range            float32       // to the input point or the target's edge; 0 is no limit
	Cooldown         time.Duration // from a successful start
	CooldownGroup    string        // shared by name, also across catalogs
	Costs            []CostSpec
	BlockedByTags    []string
	Timeline         []EntrySpec // by time, then in file order
	LogicEffects     []LogicEffectSpec
	_                struct{}
}

// CostSpec is an amount that starting a behavior takes; see [World.SetAmount].
type CostSpec struct {
	Attribute string
	Value     float32
	_         struct{}
}

// EntrySpec is one entry of a timeline.
type EntrySpec struct {
	Location    Location
	Time        time.Duration // on its owner's clock; 0 unless Trigger is OnTime
	Trigger     Trigger
	Kind        EntryKind
	Animation   string        // EntryAnimation
	Prefab      string        // EntryEffect
	Duration    time.Duration // EntryAnimation and EntryEffect; 0 if not given
	EffectID    string        // EntryLogicEffect
	FlyObjectID string        // EntryProjectile
	Count       int32         // EntryProjectile: how many, at least 1
	SpreadAngle float32       // EntryProjectile: from the first to the last; 360 is an even ring
	_           struct{}
}

// Area is a shape and the rules for choosing actors inside it.
type Area struct {
	Shape       Shape
	Target      Filter
	Radius      float32 // for ShapeLine, its length
	MinRadius   float32 // ShapeRing
	Angle       float32 // ShapeSector: the whole opening
	Width       float32 // ShapeLine: to each side
	HitTest     HitTest
	MaxTargets  int32    // nearest first; 0 is no limit
	ExcludeTags []string // leaves out carriers of a buff with one of these tags
	_           struct{}
}

// LogicEffectSpec chooses targets and runs ops on each. Its ID is local to the
// behavior, fly object or buff that holds it.
type LogicEffectSpec struct {
	ID       string
	Location Location
	Area
	Origin  Origin
	Offset  float32 // moves the origin along the aim
	Trigger Trigger // OnTime, except in a buff
	Effects []OpSpec
	_       struct{}
}

// OpSpec is one item of a logic effect's "effects".
type OpSpec struct {
	Location       Location
	Type           OpKind
	Chance         float32       // 0 to 1, rolled for each target
	Attribute      string        // OpAttribute
	Value          float32       // OpAttribute and OpCustom
	CritChance     float32       // OpAttribute and OpCustom: 0 to 1
	CritMultiplier float32       // OpAttribute and OpCustom
	BuffID         string        // OpBuff, and OpRemoveBuff without Tag
	Tag            string        // OpRemoveBuff without BuffID
	Direction      Displacement  // OpDisplace
	Distance       float32       // OpDisplace
	Duration       time.Duration // OpDisplace; 0 is at once
	Name           string        // OpCustom
	Params         string        // OpCustom: a compact JSON object, or empty
	_              struct{}
}

// FlyObjectSpec describes a projectile.
type FlyObjectSpec struct {
	ID           string
	Location     Location
	Duration     time.Duration
	Movement     MovementSpec
	Collision    *CollisionSpec // nil hits nothing
	Timeline     []EntrySpec    // by time, then in file order
	LogicEffects []LogicEffectSpec
	_            struct{}
}

// MovementSpec is the path of a fly object. The zero value stays put.
type MovementSpec struct {
	Kind          MovementKind
	Speed         float32 // units a second, in the XZ plane
	Gravity       float32 // MoveParabola
	VerticalSpeed float32 // MoveParabola, at spawn
	TurnRate      float32 // MoveHoming: degrees a second; 0 is no limit
	_             struct{}
}

// CollisionSpec says whom a fly object strikes. It strikes each actor once.
type CollisionSpec struct {
	Radius   float32
	HitLimit int32  // 0 is no limit
	Target   Filter // one of the four team filters
	_        struct{}
}

// BuffSpec describes a buff.
type BuffSpec struct {
	ID                 string
	Location           Location
	Duration           time.Duration // 0 if Permanent
	Permanent          bool
	TickInterval       time.Duration // 0 is no ticks
	RepeatCount        int32         // ends after this many ticks; 0 is no limit
	Stacking           Stacking
	StackBy            StackBy
	MaxStacks          int32 // 0 leaves only the world's own limits
	ResetTickOnRefresh bool
	Tags               []string
	ImmuneTags         []string
	Modifiers          []ModifierSpec
	Timeline           []EntrySpec // animations and prefabs, by time, then in file order
	LogicEffects       []LogicEffectSpec
	_                  struct{}
}

// ModifierSpec changes what [World.Modified] returns while its buff lasts.
type ModifierSpec struct {
	Attribute string
	Op        ModifierOp
	Value     float32
	_         struct{}
}

func (s BehaviorSpec) clone() BehaviorSpec {
	s.Costs = slices.Clone(s.Costs)
	s.BlockedByTags = slices.Clone(s.BlockedByTags)
	s.Timeline = slices.Clone(s.Timeline)
	s.LogicEffects = cloneEffects(s.LogicEffects)
	return s
}

func (s FlyObjectSpec) clone() FlyObjectSpec {
	if s.Collision != nil {
		s.Collision = new(*s.Collision)
	}
	s.Timeline = slices.Clone(s.Timeline)
	s.LogicEffects = cloneEffects(s.LogicEffects)
	return s
}

func (s BuffSpec) clone() BuffSpec {
	s.Tags = slices.Clone(s.Tags)
	s.ImmuneTags = slices.Clone(s.ImmuneTags)
	s.Modifiers = slices.Clone(s.Modifiers)
	s.Timeline = slices.Clone(s.Timeline)
	s.LogicEffects = cloneEffects(s.LogicEffects)
	return s
}

func cloneEffects(effects []LogicEffectSpec) []LogicEffectSpec {
	effects = slices.Clone(effects)
	for i := range effects {
		e := &effects[i]
		e.ExcludeTags = slices.Clone(e.ExcludeTags)
		e.Effects = slices.Clone(e.Effects)
	}
	return effects
}
