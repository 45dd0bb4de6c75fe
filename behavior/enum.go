package behavior

import (
	"strconv"
	"strings"
)

// enumName returns word v of names, which lists an enum's words in order of
// their numbers.
func enumName[E ~uint8](names string, v E) string {
	i := 0
	for name := range strings.FieldsSeq(names) {
		if i == int(v) {
			return name
		}
		i++
	}
	return strconv.Itoa(int(v))
}

// InputKind is the input that a behavior needs in order to start.
type InputKind uint8

// The values of a behavior's "input".
const (
	InputNone              InputKind = 0 // anything is accepted
	InputDirection         InputKind = 1 // a direction that is not zero
	InputTarget            InputKind = 2 // a living target
	InputDirectionOrTarget InputKind = 3 // either of those
	InputPoint             InputKind = 4 // a point on the ground
)

const inputNames = "None Direction Target DirectionOrTarget Point"

// String returns the word that a catalog uses.
func (v InputKind) String() string { return enumName(inputNames, v) }

// EntryKind is what a timeline entry does.
type EntryKind uint8

// The values of a timeline entry's "kind".
const (
	EntryAnimation   EntryKind = 0 // plays an animation
	EntryEffect      EntryKind = 1 // shows a prefab
	EntryLogicEffect EntryKind = 2 // runs one of its owner's logic effects
	EntryProjectile  EntryKind = 3 // spawns fly objects
)

const entryNames = "Animation Effect LogicEffect Projectile"

// String returns the word that a catalog uses.
func (v EntryKind) String() string { return enumName(entryNames, v) }

// Trigger is what fires a timeline entry or a buff's logic effect.
type Trigger uint8

// The values of "trigger".
const (
	OnTime      Trigger = 0 // its owner's timeline
	OnCollision Trigger = 1 // each hit of a projectile
	OnExpire    Trigger = 2 // the natural end of a projectile or buff
	OnApply     Trigger = 3 // a new buff, but not a refresh
	OnTick      Trigger = 4 // each tick of a buff, behavior or projectile
	OnRemove    Trigger = 5 // any end of a buff, after OnExpire

	OnDealDamage Trigger = 6 // a reaction: the carrier has hurt another; see [World.Report]
	OnTakeDamage Trigger = 7 // a reaction: the carrier has been hurt
	OnKill       Trigger = 8 // a reaction: the carrier has killed another

	OnRelease Trigger = 9  // a behavior is released, or runs to its end
	OnWall    Trigger = 10 // a projectile stops at a wall, or bounces off it
	OnCatch   Trigger = 11 // a projectile is back at its caster
)

const triggerNames = "OnTime OnCollision OnExpire OnApply OnTick OnRemove OnDealDamage OnTakeDamage OnKill OnRelease OnWall OnCatch"

func (v Trigger) isReaction() bool { return v >= OnDealDamage && v <= OnKill }

// String returns the word that a catalog uses.
func (v Trigger) String() string { return enumName(triggerNames, v) }

// Shape is the area that a logic effect covers in the XZ plane, bounds
// included. Below, d is the distance from the origin to an actor's centre, and
// r is the actor's radius.
type Shape uint8

// The values of a logic effect's "shape".
const (
	ShapeSphere Shape = 0 // d <= Radius + r
	ShapeRing   Shape = 1 // MinRadius <= d <= Radius + r
	ShapeSector Shape = 2 // d <= Radius, at most Angle/2 off the aim
	ShapeLine   Shape = 3 // within Width + r of a segment of length Radius along the aim
	ShapeLocked Shape = 4 // the one actor that the filter names
)

const shapeNames = "Sphere Ring Sector Line Locked"

// String returns the word that a catalog uses.
func (v Shape) String() string { return enumName(shapeNames, v) }

// Filter says whom a logic effect or a collision may select. The dead are never
// selected.
type Filter uint8

// The values of "target". The last four need ShapeLocked.
const (
	TargetEnemy      Filter = 0 // other teams
	TargetAlly       Filter = 1 // the same team, without the caster or applier
	TargetAllyOrSelf Filter = 2 // the same team
	TargetAll        Filter = 3 // every team
	TargetOwner      Filter = 4 // the caster, or a buff's carrier
	TargetSource     Filter = 5 // the caster, or a buff's applier
	TargetHitActor   Filter = 6 // a behavior's input target, or whom a projectile just struck
	TargetOther      Filter = 7 // in a reaction, whom the carrier hurt or was hurt by
)

const filterNames = "Enemy Ally AllyOrSelf All Owner Source HitActor Other"

// String returns the word that a catalog uses.
func (v Filter) String() string { return enumName(filterNames, v) }

// Origin is where a logic effect's shape stands, before its offset.
type Origin uint8

// The values of a logic effect's "origin".
const (
	OriginSelf   Origin = 0 // the caster, projectile or carrier
	OriginPoint  Origin = 1 // the input point, else as OriginTarget, else as OriginSelf
	OriginTarget Origin = 2 // the struck actor, input target or carrier; without one, nothing happens
	OriginOther  Origin = 3 // in a reaction, the other party, dead or alive
)

const originNames = "Self Point Target Other"

// String returns the word that a catalog uses.
func (v Origin) String() string { return enumName(originNames, v) }

// HitTest is how much of an actor must be inside a shape.
type HitTest uint8

// The values of a logic effect's "hitTest".
const (
	HitDefault HitTest = 0 // HitCenter for a sector, HitBody for other shapes
	HitCenter  HitTest = 1 // the actor's radius does not count
	HitBody    HitTest = 2 // the actor's radius counts
)

const hitTestNames = "Default Center Body"

// String returns the word that a catalog uses.
func (v HitTest) String() string { return enumName(hitTestNames, v) }

// OpKind is what a logic effect does to each of its targets.
type OpKind uint8

// The values of "type" in a logic effect's "effects".
const (
	OpAttribute  OpKind = 0 // asks the game to change an attribute
	OpBuff       OpKind = 1 // applies a buff
	OpRemoveBuff OpKind = 2 // removes buffs by id or tag
	OpDisplace   OpKind = 3 // asks the game to move the target
	OpCustom     OpKind = 4 // asks the game for anything else
	OpProjectile OpKind = 5 // launches fly objects at the target
)

const opNames = "Attribute Buff RemoveBuff Displace Custom Projectile"

// String returns the word that a catalog uses.
func (v OpKind) String() string { return enumName(opNames, v) }

// Displacement is the way in which OpDisplace moves its target.
type Displacement uint8

// The values of a Displace op's "direction".
const (
	DisplaceAway     Displacement = 0 // from the effect's origin
	DisplaceToward   Displacement = 1 // to the effect's origin
	DisplaceAim      Displacement = 2 // along the aim
	DisplaceToSource Displacement = 3 // toward the caster or applier, until the two touch
	DisplaceToOrigin Displacement = 4 // toward the effect's origin, and no further
)

const displacementNames = "Away Toward Aim ToSource ToOrigin"

// String returns the word that a catalog uses.
func (v Displacement) String() string { return enumName(displacementNames, v) }

// MovementKind is the path of a fly object.
type MovementKind uint8

// The values of a movement's "kind".
const (
	MoveLine     MovementKind = 0 // straight
	MoveParabola MovementKind = 1 // straight, with a height that is only for show
	MoveHoming   MovementKind = 2 // turns to the input target at each tick's start
	MoveOrbit    MovementKind = 3 // circles its caster, or the carrier of the buff that launched it
)

const movementNames = "Line Parabola Homing Orbit"

// String returns the word that a catalog uses.
func (v MovementKind) String() string { return enumName(movementNames, v) }

// Stacking is what applying a buff does when the actor already carries it.
type Stacking uint8

// The values of a buff's "stacking".
const (
	RefreshDuration  Stacking = 0 // restarts duration and count, and takes the new source
	IgnoreIfExists   Stacking = 1 // does nothing
	StackIndependent Stacking = 2 // adds an instance; at MaxStacks it replaces the oldest
	StackCount       Stacking = 3 // refreshes, and adds a stack that scales values
)

const stackingNames = "RefreshDuration IgnoreIfExists StackIndependent StackCount"

// String returns the word that a catalog uses.
func (v Stacking) String() string { return enumName(stackingNames, v) }

// StackBy says which instances of a buff count as the same for Stacking.
type StackBy uint8

// The values of a buff's "stackBy".
const (
	StackByTarget StackBy = 0 // all on one carrier
	StackBySource StackBy = 1 // those on one carrier from one applier
)

const stackByNames = "Target Source"

// String returns the word that a catalog uses.
func (v StackBy) String() string { return enumName(stackByNames, v) }

// ModifierOp is how a modifier enters [World.Modified].
type ModifierOp uint8

// The values of a modifier's "op".
const (
	ModifierAdd      ModifierOp = 0 // added to the base
	ModifierPercent  ModifierOp = 1 // a fraction, summed with other percents
	ModifierMultiply ModifierOp = 2 // a factor
)

const modifierNames = "Add Percent Multiply"

// String returns the word that a catalog uses.
func (v ModifierOp) String() string { return enumName(modifierNames, v) }

// WallRule is what a fly object does at a wall.
type WallRule uint8

// The values of a fly object's "onWall".
const (
	WallStop   WallRule = 0 // it is removed
	WallBounce WallRule = 1 // it is reflected
	WallPass   WallRule = 2 // it flies through
)

const wallNames = "Stop Bounce Pass"

// String returns the word that a catalog uses.
func (v WallRule) String() string { return enumName(wallNames, v) }

// Quantity is what a [Measure] reads.
type Quantity uint8

// The values of "of". The first three name an actor.
const (
	OfSource   Quantity = 0 // the caster or applier
	OfTarget   Quantity = 1 // the op's target
	OfOwner    Quantity = 2 // the caster or carrier
	OfDamage   Quantity = 3 // in a reaction, the damage that was reported
	OfHits     Quantity = 4 // a projectile's earlier hits, with those that it inherited
	OfCharge   Quantity = 5 // the part of its duration for which a behavior was held
	OfDistance Quantity = 6 // from the effect's origin to the target's centre
)

const quantityNames = "Source Target Owner Damage Hits Charge Distance"

// String returns the word that a catalog uses.
func (v Quantity) String() string { return enumName(quantityNames, v) }
