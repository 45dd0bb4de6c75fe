package behavior

import (
	"fmt"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior/geom"
)

// Input is what a player aims a behavior with. The zero value gives nothing, and
// the parts may be combined. The aim is Direction, else toward Target, else
// toward Point, else the caster's Forward, else +X. It is worked out anew for
// each timeline entry, so it follows a target that moves.
type Input struct {
	_         struct{}
	Direction geom.Vec3 // of any length; Y is ignored
	Target    ActorID
	Point     geom.Vec3
	HasPoint  bool // whether Point is set, since (0, 0) is a valid point
}

// FromDirection aims along (x, z).
func FromDirection(x, z float32) Input { return Input{Direction: geom.Vec3{X: x, Z: z}} }

// FromTarget aims at an actor.
func FromTarget(id ActorID) Input { return Input{Target: id} }

// FromPoint aims at the point (x, z) on the ground.
func FromPoint(x, z float32) Input { return Input{Point: geom.Vec3{X: x, Z: z}, HasPoint: true} }

func (in Input) valid() bool {
	return inRange(in.Direction, 2*MaxCoordinate) && inRange(in.Point, MaxCoordinate)
}

func (in Input) rangeError() error {
	return fmt.Errorf("%w: the input has direction %v and point %v", ErrInvalid, in.Direction, in.Point)
}

func (in Input) aimTarget() aimTarget {
	if !in.HasPoint {
		return aimTarget{target: in.Target}
	}
	return aimTarget{in.Target, in.Point, true}
}

// Cast is a behavior under way.
type Cast struct {
	_           struct{}
	Instance    uint64
	Catalog, ID string
	Start, End  time.Duration // on the world's clock
	Direction   geom.Vec3     // the aim at the start
	Target      ActorID
	Point       geom.Vec3
}

type cast struct {
	timer
	def    *behaviorDef // nil while the actor is idle
	caster *actor
	input  Input
	aim    geom.Vec3 // at the start
}

// CanStart returns the error that [World.StartBehavior] would, and changes
// nothing.
func (w *World) CanStart(id ActorID, behavior string, in Input) error {
	_, _, err := w.checkStart(id, behavior, &in)
	return err
}

// StartBehavior starts a behavior of the actor's catalog, pays its costs, starts
// its cooldown and fires its entries at time 0. A failed start changes nothing.
// After mistakes in the arguments, it checks for [ErrDead], [ErrBusy],
// [ErrBlocked], [ErrCooldown], [ErrCost], [ErrInput] and [ErrRange], in that order.
// A taunt replaces the input; see [World.ForcedTarget].
func (w *World) StartBehavior(id ActorID, behavior string, in Input) error {
	a, def, err := w.checkStart(id, behavior, &in)
	if err != nil {
		return err
	}
	if !in.HasPoint {
		in.Point = geom.Vec3{}
	}
	w.beginCall()
	w.startCast(a, cast{timer: timer{key: w.newKey(), start: w.now}, def: def, input: in, aim: w.aim(a, in)}, a.rate(def.CooldownRate))
	w.payCosts(a)
	w.endCall()
	return nil
}

// checkStart checks whether a start would succeed, and sets *in to the input that it
// would use. It does not wrap the errors of ordinary play, which would allocate, since
// bots ask every tick.
func (w *World) checkStart(id ActorID, behavior string, in *Input) (*actor, *behaviorDef, error) {
	if !in.valid() {
		return nil, nil, in.rangeError()
	}
	a, err := w.actor(id)
	if err != nil {
		return nil, nil, err
	}
	if a.catalog == nil {
		return nil, nil, fmt.Errorf("%w: actor %d has none", ErrUnknownCatalog, id)
	}
	def, err := a.catalog.behaviors.find("behavior", behavior)
	switch {
	case err != nil:
	case a.Dead:
		err = ErrDead
	case a.cast.def != nil:
		err = ErrBusy
	case a.hasAnyTag(def.BlockedByTags), !a.hasAllTags(def.RequireTags):
		err = ErrBlocked
	case a.charges(def, w.now) == 0:
		err = ErrCooldown
	case slices.ContainsFunc(def.Costs, func(c CostSpec) bool { return a.amount(c.Attribute) < c.Value }):
		err = ErrCost
	default:
		*in = w.applyTaunt(a, def, *in)
		err = w.checkInput(a, def, *in)
	}
	return a, def, err
}

func (w *World) checkInput(a *actor, def *behaviorDef, in Input) error {
	target := w.living(in.Target)
	directed := in.Direction.Flat() != geom.Vec3{}
	switch {
	case def.Input == InputDirection && !directed,
		def.Input == InputTarget && target == nil,
		def.Input == InputDirectionOrTarget && !directed && target == nil,
		def.Input == InputPoint && !in.HasPoint:
		return ErrInput
	case def.BreakRange > 0 && in.Target != 0 && !w.inTether(a, def, in.Target):
		return ErrRange
	case def.Range == 0:
		return nil
	}
	// A dead target counts too, since an effect can take its position as origin.
	if t := w.find(in.Target); t != nil && !geom.InCircle(a.Position, def.Range+t.Radius, t.Position) ||
		in.HasPoint && !geom.InCircle(a.Position, def.Range, in.Point) {
		return ErrRange
	}
	return nil
}

func (w *World) aim(a *actor, in Input) geom.Vec3 { return w.aimFrom(a.Position, a.Forward, in) }

func (w *World) aimFrom(from, forward geom.Vec3, in Input) geom.Vec3 {
	toward := in.Direction.Flat()
	if t := w.find(in.Target); t != nil && toward == (geom.Vec3{}) {
		toward = t.Position.Sub(from).Flat()
	}
	if in.HasPoint && toward == (geom.Vec3{}) {
		toward = in.Point.Sub(from)
	}
	return heading(toward, forward)
}

// setCast makes c the actor's cast, without scheduling it.
func (a *actor) setCast(c cast) {
	c.caster, c.handle.Owner, c.end = a, &a.cast, c.start+c.def.Duration
	a.cast = c
}

// startCast starts c and its cooldown. rate is the cooldown's rate, or 0 if it has none.
func (w *World) startCast(a *actor, c cast, rate float32) {
	a.setCast(c)
	if c.def.Cooldown > 0 {
		a.spendCharge(c.def, c.start, atRate(c.def.Cooldown, rate))
	}
	w.emitCastStarted(&a.cast).Value = rate
	w.trackCast(a)
}

// trackCast adds a's cast to the agenda and to the other data derived from the state.
func (w *World) trackCast(a *actor) {
	w.targeted.include(a.cast.input.Target)
	if a.cast.tethered() {
		w.trackTether(a)
	}
	w.schedule(&a.cast.timer)
}

func (w *World) emitCastStarted(c *cast) *Event {
	e := w.emit(BehaviorStarted, c.header())
	e.Time, e.Duration = c.start, c.def.Duration
	e.Target, e.Point, e.Position, e.Direction = c.input.Target, c.input.Point, c.caster.Position, c.aim
	return e
}

// StopBehavior stops the actor's behavior and drops its unfired entries. Its
// projectiles, buffs and cooldown stay. It reports false if the actor runs none,
// or one that cannot be interrupted.
func (w *World) StopBehavior(id ActorID, reason StopReason) bool {
	a := w.find(id)
	if a == nil || a.cast.def == nil || !a.cast.def.CanBeInterrupted {
		return false
	}
	w.stopCast(a, reason, w.now)
	return true
}

func (w *World) stopCast(a *actor, reason StopReason, at time.Duration) {
	if a.cast.def == nil {
		return
	}
	e := w.emit(BehaviorStopped, a.cast.header())
	e.Time, e.Reason, e.Position = at, reason, a.Position
	a.cast.handle.Cancel()
	a.cast.def = nil
}

// HasActiveBehavior reports whether the actor is running a behavior.
func (w *World) HasActiveBehavior(id ActorID) bool {
	a := w.find(id)
	return a != nil && a.cast.def != nil
}

// ActiveBehavior returns the behavior that the actor is running.
func (w *World) ActiveBehavior(id ActorID) (Cast, bool) {
	a := w.find(id)
	if a == nil || a.cast.def == nil {
		return Cast{}, false
	}
	c := &a.cast
	return Cast{
		Instance: c.key.instance(), Catalog: c.def.catalog.typ, ID: c.def.ID, Start: c.start, End: c.end,
		Direction: c.aim, Target: c.input.Target, Point: c.input.Point,
	}, true
}

func (c *cast) header() eventHeader { return eventHeader{c.def.catalog, c.def.ID, c.key, c.caster.ID} }

func (c *cast) due() moment { return c.entryDue(&c.def.timetable).Earlier(c.endDue(phaseCompletion)) }

func (c *cast) run(w *World, p phase) {
	if p == phaseCompletion {
		w.finishCast(c.caster, StopCompleted, c.end)
		return
	}
	entries, at, tick := c.popEntries(&c.def.timetable)
	ctx := w.castContext(c, at)
	// An entry may stop this cast, so nothing of it is touched afterwards.
	w.schedule(&c.timer)
	w.fireNext(&ctx, entries, tick)
}

func (w *World) castContext(c *cast, at time.Duration) effectContext {
	a := c.caster
	ctx := effectContext{
		eventHeader: c.header(), time: at, owner: a.ID, subject: c.input.Target, team: a.Team, stacks: 1,
		position: a.Position, aim: c.aim, aimTarget: c.input.aimTarget(),
	}
	if !c.key.isMirrored() {
		ctx.aim = w.aim(a, c.input)
	}
	return ctx
}
