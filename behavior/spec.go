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
	CooldownRate     string        // an attribute that divides Cooldown
	Charges          int32         // how many starts can be stored, at least 1
	BreakRange       float32       // to the target's edge, while it runs; 0 is no limit
	TickInterval     time.Duration // of OnTick entries; 0 is no ticks
	IgnoresTaunt     bool
	RequireTags      []string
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
	Launch      LaunchSpec    // EntryProjectile
	_           struct{}
}

// LaunchSpec is where projectiles start, and in which direction.
type LaunchSpec struct {
	Origin      Origin  // of an entry; an op starts them at its effect's origin
	Angle       float32 // turns the aim, from +X toward +Z
	Offset      float32 // along each projectile's own direction
	SideOffset  float32 // at 90 degrees to that
	InheritHits bool    // they skip the actors that the launching projectile has hit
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
	RequireTags []string // keeps only those who have all of these
	LineOfSight bool     // leaves out those behind a wall
	_           struct{}
}

// LogicEffectSpec chooses targets and runs ops on each. Its ID is local to the
// behavior, fly object or buff that holds it.
type LogicEffectSpec struct {
	ID       string
	Location Location
	Area
	Origin        Origin
	Offset        float32 // moves the origin along the aim
	Trigger       Trigger // OnTime, except in a buff
	ChainReaction bool    // a reaction also runs for damage that its own trigger led to
	Effects       []OpSpec
	_             struct{}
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
	FlyObjectID    string        // OpProjectile
	Count          int32         // OpProjectile: as in an EntrySpec
	SpreadAngle    float32       // OpProjectile: as in an EntrySpec
	Launch         LaunchSpec    // OpProjectile
	Formula        *FormulaSpec  // nil without "scaling" and "conditions"
	_              struct{}
}

// FormulaSpec is an op's "scaling" and "conditions", which are evaluated as it runs.
type FormulaSpec struct {
	Scaling    []ScaleSpec     // of Value or Distance
	Conditions []ConditionSpec // all must hold
	_          struct{}
}

// Measure is a number that is read from the world. If Of is an actor, it is either that
// actor's amount of Attribute, or the stacks of its buffs with Tag.
type Measure struct {
	Of        Quantity
	Attribute string
	Per       string // an amount that divides Attribute, or empty
	Tag       string
	_         struct{}
}

// ScaleSpec is a modifier that counts once for each unit of a measure.
type ScaleSpec struct {
	Measure
	Op    ModifierOp
	Value float32
	_     struct{}
}

// ConditionSpec holds if AtLeast <= the measure < Below. A bound that the file
// leaves out is infinite; without either, AtLeast is the least float above 0.
type ConditionSpec struct {
	Measure
	AtLeast, Below float32
	_              struct{}
}

// FlyObjectSpec describes a projectile.
type FlyObjectSpec struct {
	ID           string
	Location     Location
	Duration     time.Duration
	TickInterval time.Duration // of OnTick entries; 0 is no ticks
	OnWall       WallRule
	BounceLimit  int32 // WallBounce: it stops at the wall after this many; 0 is no limit
	Movement     MovementSpec
	Collision    *CollisionSpec // nil hits nothing
	Timeline     []EntrySpec    // by time, then in file order
	LogicEffects []LogicEffectSpec
	_            struct{}
}

// MovementSpec is the path of a fly object. The zero value stays put.
type MovementSpec struct {
	Kind          MovementKind
	Speed         float32       // units a second, in the XZ plane
	Gravity       float32       // MoveParabola
	VerticalSpeed float32       // MoveParabola, at spawn
	TurnRate      float32       // MoveHoming: degrees a second; 0 is no limit
	Radius        float32       // MoveOrbit
	Clockwise     bool          // MoveOrbit: from +Z toward +X
	StopAtPoint   bool          // it expires on reaching the input point or target
	ReturnAfter   time.Duration // until it turns back to its caster; 0 is never
	JumpRange     float32       // after a hit it turns to the nearest actor within this; 0 is no jumps
	_             struct{}
}

// CollisionSpec says whom a fly object strikes.
type CollisionSpec struct {
	Radius     float32
	HitLimit   int32         // 0 is no limit
	Target     Filter        // one of the four team filters
	RehitAfter time.Duration // until it can strike an actor again; 0 is never
	_          struct{}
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
	TickRate           string  // an attribute of the carrier that divides TickInterval
	Absorb             float32 // the damage that it absorbs for its carrier, for each stack
	AbsorbScaling      []ScaleSpec
	Taunts             bool // the carrier must aim at the applier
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
	s.RequireTags = slices.Clone(s.RequireTags)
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
	s.AbsorbScaling = slices.Clone(s.AbsorbScaling)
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
		e.RequireTags = slices.Clone(e.RequireTags)
		e.Effects = slices.Clone(e.Effects)
		for j, op := range e.Effects {
			if f := op.Formula; f != nil {
				e.Effects[j].Formula = &FormulaSpec{Scaling: slices.Clone(f.Scaling), Conditions: slices.Clone(f.Conditions)}
			}
		}
	}
	return effects
}
