package behavior

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior/internal/spatial"
	"github.com/minigame/minigame/behavior/internal/wall"
	"github.com/minigame/minigame/rng"
)

// Mode says which half of a catalog a [World] runs.
type Mode uint8

// The modes.
const (
	// ServerLogic runs logic effects, and emits no TimelineAnimation or
	// TimelineEffect.
	ServerLogic Mode = 0
	// ClientPresentation emits those two, and runs no logic effects. Its
	// projectiles still fly, hit and vanish, and its buffs tick and expire.
	ClientPresentation Mode = 1
	// Standalone does both.
	Standalone Mode = 2
)

// String returns the constant's name.
func (m Mode) String() string { return enumName("ServerLogic ClientPresentation Standalone", m) }

// Options configures a [World]. The zero value is a server's world.
type Options struct {
	_ [0]func() // not comparable, so that it can gain any field

	Mode Mode
	// Seed starts the stream that decides chances and critical hits.
	Seed uint64
	// SkipMoveEvents leaves out ProjectileMoved, which a server seldom needs.
	SkipMoveEvents bool
	// NameCauses fills in Event.Cause. That adds bytes to what AppendEvents writes,
	// so it is off for the sake of games whose recordings hash those.
	NameCauses bool
	// MaxProjectiles caps the live projectiles. 0 or less means 65,536.
	MaxProjectiles int
	// MaxBuffsPerActor caps the buffs on one actor. 0 or less means 64.
	MaxBuffsPerActor int
}

const (
	defaultMaxProjectiles = 1 << 16
	defaultMaxBuffs       = 64
	maxCap                = 1<<31 - 1 // so that saved options fit every platform's int
)

// World runs the behaviors, projectiles and buffs of a set of actors. It has no
// clock or goroutine of its own, and the same calls always give the same events
// and state. Make one with [NewWorld]. It is not safe for concurrent use.
type World struct {
	opts      Options
	catalogs  []*Catalog // by type
	hasTaunts bool       // some buff in them taunts; if not, the search for a taunter is skipped
	state

	events []Event

	// These fields are derived from the state, and are not saved.
	agenda         queues
	horizon        time.Duration // the end of the tick under way, else now
	contactsStale  bool          // actors have changed since contacts were solved
	inCall         bool          // between beginCall and endCall
	requestEmitted bool          // since advance began
	triggerDepth   int           // how deep buff triggers are nested
	index          spatial.Index[*actor]
	scanLimit      int      // the most actors for which the index is not used
	tethered       []*actor // by id; at least those whose cast has a break range
	tethersStale   bool     // actors have changed since tethered was checked
	targeted       idRange

	selected        []candidate // a stack, since effects nest
	conditionsMet   []bool      // a stack, of ops whose conditions hold
	viewActors      []*actor
	viewProjectiles []*projectile
	freeContacts    pool[[]contact]
	freeCourses     pool[course]
	freeProjectiles pool[projectile]
	freeBuffs       pool[buff]
}

// state is what AppendState saves.
type state struct {
	now       time.Duration
	tickStart time.Duration // of the tick under way
	tickEnd   time.Duration // likewise, but saved only for the sake of sweeps
	ticking   bool          // also while TickUntilRequest has paused
	lastKey   key
	random    rng.SplitMix64
	chain     chainCounter
	work      workBudget

	actors []*actor // by id
	byID   map[ActorID]*actor
	swept  []*actor // at least those whose sweep is active
	walls  wall.Set

	projectiles             []*projectile // by key, with removed ones until the next compaction
	liveProjectiles         int
	projectileLimitReported limitFlag
}

// NewWorld returns an empty world at time 0. It panics on an unknown Mode.
func NewWorld(opts Options) *World {
	if opts.Mode > Standalone {
		panic("behavior: unknown Mode " + opts.Mode.String())
	}
	opts.MaxProjectiles = capOr(opts.MaxProjectiles, defaultMaxProjectiles)
	opts.MaxBuffsPerActor = capOr(opts.MaxBuffsPerActor, defaultMaxBuffs)
	w := &World{opts: opts, scanLimit: spatial.ScanLimit}
	w.random = *rng.New(opts.Seed)
	w.byID = map[ActorID]*actor{}
	return w
}

func capOr(n, def int) int { return min(cmp.Or(max(n, 0), def), maxCap) }

// Now returns the world's clock: the sum of its ticks so far.
func (w *World) Now() time.Duration { return w.now }

// RegisterCatalog makes c available under its type. Registering the same
// catalog again does nothing, and another of that type is [ErrExists].
func (w *World) RegisterCatalog(c *Catalog) error {
	if c == nil || c.typ == "" {
		return fmt.Errorf("%w: the catalog was not loaded", ErrInvalid)
	}
	i, found := w.findCatalog(c.typ)
	switch {
	case !found:
		w.catalogs = slices.Insert(w.catalogs, i, c)
		w.hasTaunts = w.hasTaunts || slices.ContainsFunc(c.buffs.list, func(d *buffDef) bool { return d.Taunts })
	case w.catalogs[i] != c:
		return fmt.Errorf("%w: catalog %q", ErrExists, c.typ)
	}
	return nil
}

// Catalog returns the registered catalog of that type.
func (w *World) Catalog(typ string) (*Catalog, bool) {
	if i, found := w.findCatalog(typ); found {
		return w.catalogs[i], true
	}
	return nil, false
}

func (w *World) findCatalog(typ string) (int, bool) {
	return slices.BinarySearchFunc(w.catalogs, typ, func(c *Catalog, typ string) int { return cmp.Compare(c.typ, typ) })
}

func (w *World) catalog(typ string) (*Catalog, error) {
	i, found := w.findCatalog(typ)
	if !found {
		return nil, fmt.Errorf("%w %.64q", ErrUnknownCatalog, typ)
	}
	return w.catalogs[i], nil
}

func (t table[D]) find(kind, id string) (*D, error) {
	d := t.byID[id]
	if d == nil {
		return nil, fmt.Errorf("%w: no %s %.64q", ErrUnknownID, kind, id)
	}
	return d, nil
}
