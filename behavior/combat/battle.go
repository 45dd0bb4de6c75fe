// Package combat is a ready-made game around a [behavior.World]: hit points,
// shields, death, knockback, walking, sliding along walls and keeping bodies
// apart. It carries out each request at its exact moment, and reports it so that
// reactions run. It is optional: a game with other rules drives a world itself.
//
// A [Battle] moves in steps of a fixed length, however it is ticked. So the
// length of a tick changes nothing, even for actors that move.
//
//minigame:deterministic
package combat

import (
	"cmp"
	"fmt"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/internal/spatial"
)

// The attributes that a battle gives a meaning to. The first three are amounts of
// the world, so "scaling" and "conditions" can read them.
const (
	HP        = "hp"        // a request below 0 is damage, and one above 0 heals
	MaxHP     = "maxHp"     // the most hit points, before modifiers
	MoveSpeed = "moveSpeed" // units a second, before modifiers

	DamageDealt = "damageDealt" // its modifiers change the damage that their carrier deals
	DamageTaken = "damageTaken" // its modifiers change the damage that their carrier takes, before shields
)

const (
	defaultStep = 10 * time.Millisecond
	minStep     = time.Millisecond
	maxStep     = time.Minute
)

// Options configures a [Battle].
type Options struct {
	// World configures the world. NameCauses is always turned on. Its Mode is
	// ServerLogic or Standalone: a client follows with a plain world.
	World    behavior.Options
	Catalogs []*behavior.Catalog
	Walls    []behavior.Wall
	// Step is how often bodies move, from 1 ms to a minute. 0 means 10 ms.
	Step time.Duration
	// OnCustom, if not nil, carries out each CustomRequested event at its moment.
	// It may call anything but Tick, AppendState and Restore, which would panic.
	OnCustom func(*Battle, behavior.Event)

	_ struct{}
}

// Battle owns a world and the units in it. Like a world, it moves only when it is
// called, and is not safe for concurrent use. Make one with [New].
type Battle struct {
	world    *behavior.World
	step     time.Duration
	onCustom func(*Battle, behavior.Event)

	units    []*unit       // by id
	leftover time.Duration // of the time ticked; less than a step

	events     []behavior.Event // carried out, and not yet drained
	pending    []behavior.Event
	processing bool // inside processEvents

	alive, touching []*unit
	index           spatial.Index[*unit]
	saved           []byte
}

// New returns a battle without units, at time 0.
func New(opts Options) (*Battle, error) {
	step, mode := cmp.Or(opts.Step, defaultStep), opts.World.Mode
	if step < minStep || step > maxStep {
		return nil, fmt.Errorf("%w: a step of %v, not from %v to %v", behavior.ErrInvalid, step, minStep, maxStep)
	}
	if mode != behavior.ServerLogic && mode != behavior.Standalone {
		return nil, fmt.Errorf("%w: a battle runs logic effects, which a %v world does not", behavior.ErrInvalid, mode)
	}
	opts.World.NameCauses = true
	w := behavior.NewWorld(opts.World)
	for _, c := range opts.Catalogs {
		if err := w.RegisterCatalog(c); err != nil {
			return nil, err
		}
	}
	if err := w.SetWalls(opts.Walls); err != nil {
		return nil, err
	}
	return &Battle{world: w, step: step, onCustom: opts.OnCustom}, nil
}

// World returns the battle's world, for all that the battle has no method for.
// Do not tick, drain or restore it. Requests that result from a call on it are carried
// out by the next call on the battle.
func (b *Battle) World() *behavior.World { return b.world }

// Start is [behavior.World.StartBehavior], and carries out what that asks for at once.
func (b *Battle) Start(id behavior.ActorID, behaviorID string, in behavior.Input) error {
	b.processEvents()
	defer b.processEvents()
	return b.world.StartBehavior(id, behaviorID, in)
}

// Release is [behavior.World.ReleaseBehavior], and carries out what that asks for at once.
func (b *Battle) Release(id behavior.ActorID, in behavior.Input) error {
	b.processEvents()
	defer b.processEvents()
	return b.world.ReleaseBehavior(id, in)
}

// Tick runs as many whole steps as fit into dt and what earlier ticks left over.
// It takes time in proportion to dt.
func (b *Battle) Tick(dt time.Duration) {
	b.requireBetweenSteps("Tick")
	dt = max(dt, 0)
	b.leftover += dt % b.step
	steps := dt/b.step + b.leftover/b.step
	b.leftover %= b.step
	for range steps {
		b.startAttacks()
		b.move()
		for left, paused := b.step, true; paused; {
			var advanced time.Duration
			advanced, paused = b.world.TickUntilRequest(left)
			left -= advanced
			b.processEvents()
		}
		b.removeGone()
	}
}

// requireBetweenSteps panics if the method is called from OnCustom, and otherwise handles
// the waiting events.
func (b *Battle) requireBetweenSteps(method string) {
	if b.processing {
		panic("combat: " + method + " called from OnCustom")
	}
	b.processEvents()
}

// DrainEvents appends the world's events since the last call to dst, oldest first,
// and forgets them. Their requests have been carried out: DamageDealt and
// ActorKilled say what came of those. Events pile up until they are drained.
func (b *Battle) DrainEvents(dst []behavior.Event) []behavior.Event {
	b.processEvents()
	dst = append(dst, b.events...)
	b.events = b.events[:0]
	return dst
}
