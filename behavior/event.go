package behavior

import (
	"fmt"
	"strings"
	"time"

	"github.com/minigame/minigame/behavior/geom"
)

// EventKind says what an [Event] reports.
type EventKind uint8

// The kinds of event, with the fields that each sets beyond Time, Source,
// Instance, Catalog and ID. The three requests are for the game to carry out.
const (
	// BehaviorStarted has the input's Target and Point, the caster's Position,
	// the aim as Direction, Duration, and any "cooldownRate" as Value.
	BehaviorStarted EventKind = 1
	// BehaviorStopped has the caster's Position, and Reason. If OnRelease entries
	// follow, it has their aim as Direction and the Charge as Value.
	BehaviorStopped EventKind = 2
	// TimelineAnimation has the animation as Name, Duration, Position and
	// Direction; from a buff also its carrier, and from a collision the struck
	// actor, as Target.
	TimelineAnimation EventKind = 3
	// TimelineEffect is like TimelineAnimation, with the prefab as Name.
	TimelineEffect EventKind = 4
	// LogicEffectApplied comes for each Target before the effect's ops. It has
	// the target's Position, the shape's origin as Point, and the aim as
	// Direction, and Cause and Reactions. So do the requests.
	LogicEffectApplied EventKind = 5
	// AttributeEffectRequested asks to add Value to the attribute Name of
	// Target. Value includes stacks and, if Critical, the multiplier.
	AttributeEffectRequested EventKind = 6
	// ProjectileSpawned has the input's Target, Position, Direction and Duration.
	ProjectileSpawned EventKind = 7
	// ProjectileMoved has Position and Direction.
	ProjectileMoved EventKind = 8
	// ProjectileHit has Target, and the Position and Direction at contact.
	ProjectileHit EventKind = 9
	// ProjectileRemoved has Position, Direction and Reason.
	ProjectileRemoved EventKind = 10
	// BuffAdded has the carrier as Target, its Position, Stacks, and the
	// Duration left, which is 0 for a permanent buff. In this and the next three, Value is
	// the damage that the buff can still absorb.
	BuffAdded EventKind = 11
	// BuffRefreshed is like BuffAdded.
	BuffRefreshed EventKind = 12
	// BuffTicked has Target, Position and Stacks.
	BuffTicked EventKind = 13
	// BuffRemoved has Target, Position, Stacks and Reason.
	BuffRemoved EventKind = 14
	// LimitReached reports the first refusal by a cap, which Name gives as
	// "projectiles", "buffs" (with Target), "chain" or "work". ID is the
	// behavior, fly object or buff concerned, and Instance is 0.
	LimitReached EventKind = 15
	// CostPaid reports that Value was taken from the caster's amount Name.
	CostPaid EventKind = 16
	// DisplaceRequested asks to move Target by the distance Value along
	// Direction, over Duration.
	DisplaceRequested EventKind = 17
	// CustomRequested passes on a Custom op: Name, Params, Value and Critical.
	CustomRequested EventKind = 18
	// ProjectileTurned has the Position and Direction of a new leg, after a jump,
	// a turn toward an actor that is chased, or a bounce: then Reason is StopWall.
	ProjectileTurned EventKind = 19
	// DamageAbsorbed reports that a buff of Target took the damage Value. It also
	// has Position and Stacks.
	DamageAbsorbed EventKind = 20
	// DamageDealt repeats a [World.Report]: Target, at Position, lost Value. Source,
	// Instance, Catalog, ID, Cause, Name, Critical and Reactions are the request's.
	DamageDealt EventKind = 21
	// ActorKilled is like DamageDealt, and follows it if the report was of a kill.
	ActorKilled EventKind = 22

	lastEventKind = ActorKilled
)

const eventNames = "0 BehaviorStarted BehaviorStopped TimelineAnimation TimelineEffect LogicEffectApplied " +
	"AttributeEffectRequested ProjectileSpawned ProjectileMoved ProjectileHit ProjectileRemoved " +
	"BuffAdded BuffRefreshed BuffTicked BuffRemoved LimitReached CostPaid DisplaceRequested CustomRequested " +
	"ProjectileTurned DamageAbsorbed DamageDealt ActorKilled"

// String returns the constant's name.
func (k EventKind) String() string { return enumName(eventNames, k) }

// StopReason says why a behavior, projectile or buff ended. Numbers from 128 up
// are free for a game to pass to [World.StopBehavior].
type StopReason uint8

// The reasons for an end.
const (
	StopCompleted       StopReason = 1  // a behavior ran to its end
	StopCancelled       StopReason = 2  // the player gave a behavior up
	StopInterrupted     StopReason = 3  // something else broke a behavior off
	StopStunned         StopReason = 4  // the caster gained a blocking tag
	StopDied            StopReason = 5  // the caster or carrier died
	StopActorRemoved    StopReason = 6  // the caster or carrier left the world
	StopCatalogSwitched StopReason = 7  // the caster changed its catalog
	StopExpired         StopReason = 8  // a projectile or buff ran to its end
	StopHitLimit        StopReason = 9  // a projectile made its last hit
	StopDispelled       StopReason = 10 // an op or the game removed a buff, or the game a projectile
	StopReplaced        StopReason = 11 // a newer instance took its place
	StopReleased        StopReason = 12 // the player released a held behavior
	StopOutOfRange      StopReason = 13 // a behavior's target left its break range, or died
	StopDepleted        StopReason = 14 // a buff absorbed all that it could
	StopWall            StopReason = 15 // a projectile met a wall
	StopCaught          StopReason = 16 // a projectile came back to its caster
	StopSpent           StopReason = 17 // a jumping projectile found no next target
)

const reasonNames = "0 Completed Cancelled Interrupted Stunned Died ActorRemoved CatalogSwitched " +
	"Expired HitLimit Dispelled Replaced Released OutOfRange Depleted Wall Caught Spent"

// String returns the constant's name without "Stop".
func (r StopReason) String() string { return enumName(reasonNames, r) }

// Event is one thing that happened in a [World]. Fields that its kind does not
// use are zero. Events can be compared with ==, and kept for ever.
type Event struct {
	_         struct{}
	Kind      EventKind
	Reason    StopReason
	Critical  bool
	Reactions ReactionSet // the reactions that led to a logic effect; [World.Report] reads it
	Source    ActorID     // the caster or applier
	Target    ActorID     // the one struck, or carrying the buff
	Stacks    int32
	Time      time.Duration // on the world's clock, when it happened
	Duration  time.Duration

	// Instance numbers the cast, projectile or buff that the event is about or
	// comes from. The three share one sequence, which starts at 1.
	Instance uint64

	Catalog   string // the type of the catalog that defines ID
	ID        string // of the behavior, logic effect, fly object or buff
	Cause     string // the behavior, fly object or buff that holds the logic effect ID; needs Options.NameCauses
	Name      string // the attribute, animation, prefab or custom op
	Params    string // a JSON object, or empty
	Value     float32
	Position  geom.Vec3
	Direction geom.Vec3 // of length 1, in the XZ plane
	Point     geom.Vec3
}

// String returns one line with the fields that are not zero, for logs and
// transcripts.
func (e Event) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%v %v %q", e.Time, e.Kind, e.Catalog+"/"+e.ID)
	describe(&b, " #%d", e.Instance)
	describe(&b, " cause=%q", e.Cause)
	describe(&b, " reactions=%03b", e.Reactions)
	describe(&b, " source=%d", e.Source)
	describe(&b, " target=%d", e.Target)
	describe(&b, " name=%q", e.Name)
	describe(&b, " value=%v", e.Value)
	describe(&b, " critical=%v", e.Critical)
	describe(&b, " params=%q", e.Params)
	describe(&b, " stacks=%d", e.Stacks)
	describe(&b, " duration=%v", e.Duration)
	describe(&b, " reason=%v", e.Reason)
	describe(&b, " position=%v", e.Position)
	describe(&b, " direction=%v", e.Direction)
	describe(&b, " point=%v", e.Point)
	return b.String()
}

func describe[T comparable](b *strings.Builder, format string, v T) {
	var zero T
	if v != zero {
		fmt.Fprintf(b, format, v)
	}
}

// emit adds an event about o at the present time. The caller fills in the rest
// before anything else is emitted.
func (w *World) emit(kind EventKind, o eventHeader) *Event {
	w.events = append(w.events, Event{})
	e := &w.events[len(w.events)-1]
	e.Kind, e.Time = kind, w.now
	e.Source, e.Instance, e.Catalog, e.ID = o.source, o.key.instance(), o.catalog.typ, o.id
	return e
}

// eventHeader is the fields that every event about a cast, projectile or buff has.
type eventHeader struct {
	catalog *Catalog
	id      string
	key     key
	source  ActorID
}

// DrainEvents appends the events since the last call to dst, oldest first, and
// forgets them. Events pile up until they are drained.
func (w *World) DrainEvents(dst []Event) []Event {
	dst = append(dst, w.events...)
	w.events = w.events[:0]
	return dst
}
