// Package worldbench builds the battle that the benchmarks of package behavior
// measure, so that every module which compares them runs the same one.
package worldbench

import (
	"errors"
	"math"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/rng"
)

const (
	tick        = 50 * time.Millisecond
	areaPerHead = 40 // square units, so 1,000 actors share 200 by 200
	stride      = 0.2
	warmUp      = 100 // steps; over twice a projectile's life

	skills = `{"type":"bench","behaviors":[{"id":"shoot","duration":0.01,
		"timeline":[{"kind":"Projectile","flyObjectId":"arrow"}]}]}`
	flyObjects = `{"type":"bench","flyObjects":[{"id":"arrow","duration":2,
		"movement":{"speed":10},"collision":{"radius":0.2},
		"timeline":[{"trigger":"OnCollision","kind":"LogicEffect","effectId":"hit"}],
		"logicEffects":[{"id":"hit","shape":"Locked","target":"HitActor",
			"effects":[{"type":"Attribute","attribute":"hp","value":-10}]}]}]}`
	buffs = `{"type":"bench","buffs":[{"id":"poison","permanent":true,"tickInterval":1,"stacking":"StackIndependent",
		"logicEffects":[{"shape":"Locked","target":"Owner","effects":[{"type":"Attribute","attribute":"hp","value":-1}]}]}]}`
)

// Config is the size of a battle. The field grows with Actors, at equal density.
type Config struct {
	Actors, Projectiles, Buffs int
	Giant                      bool                  // the first actor has radius 20, not 0.5
	Prepare                    func(*behavior.World) // if not nil, is given the empty world
}

// Battle is two teams that walk about a square and shoot, in a server's world
// without move events.
type Battle struct {
	World *behavior.World

	config  Config
	side    float32
	actors  []behavior.Actor
	random  *rng.SplitMix64
	shooter int
	events  []behavior.Event
}

// New returns a battle that has run until its numbers are steady.
func New(c Config) (*Battle, error) {
	catalog, err := behavior.LoadCatalog("bench", []byte(skills), []byte(flyObjects), []byte(buffs))
	if err != nil {
		return nil, err
	}
	b := &Battle{
		World: behavior.NewWorld(behavior.Options{SkipMoveEvents: true}), config: c,
		side: float32(math.Sqrt(float64(c.Actors * areaPerHead))), random: rng.New(1),
	}
	if c.Prepare != nil {
		c.Prepare(b.World)
	}
	err = b.World.RegisterCatalog(catalog)
	for i := range c.Actors {
		a := behavior.Actor{
			ID: behavior.ActorID(i + 1), Catalog: "bench", Team: int32(i % 2), Radius: 0.5,
			Position: geom.Vec3{X: b.upTo(b.side), Z: b.upTo(b.side)}, Forward: b.direction(),
		}
		if c.Giant && i == 0 {
			a.Radius, a.Position = 20, geom.Vec3{X: b.side / 2, Z: b.side / 2}
		}
		b.actors = append(b.actors, a)
		err = errors.Join(err, b.World.AddActor(a))
	}
	for step := 0; step < warmUp && err == nil; step++ {
		// Spreading the buffs over the steps spreads their ticks.
		for i := step; i < c.Buffs; i += warmUp {
			err = errors.Join(err, b.World.ApplyBuff(b.actors[i%c.Actors].ID, "bench", "poison", 0))
		}
		_, stepErr := b.Step()
		err = errors.Join(err, stepErr)
	}
	return b, err
}

func (b *Battle) upTo(limit float32) float32 {
	return geom.Mul(geom.Div(float32(b.random.Uint64()>>40), 1<<24), limit)
}

func (b *Battle) direction() geom.Vec3 { return geom.Vec3{X: 1}.Rotate(b.upTo(360)) }

// Step moves every actor, replaces the projectiles that have ended, and ticks
// 50 ms. The events are valid until the next step.
func (b *Battle) Step() ([]behavior.Event, error) {
	for i := range b.actors {
		a := &b.actors[i]
		a.Position = a.Position.Add(a.Forward.Scale(stride))
		if a.Position.X < 0 || a.Position.X > b.side {
			a.Forward.X = -a.Forward.X
		}
		if a.Position.Z < 0 || a.Position.Z > b.side {
			a.Forward.Z = -a.Forward.Z
		}
		if err := b.World.UpdateActor(*a); err != nil {
			return nil, err
		}
	}
	for range min(b.config.Projectiles-b.World.ActiveProjectileCount(), len(b.actors)) {
		b.shooter = (b.shooter + 1) % len(b.actors)
		aim := behavior.FromDirection(b.upTo(2)-1, b.upTo(2)-1)
		if err := b.World.StartBehavior(b.actors[b.shooter].ID, "shoot", aim); err != nil {
			return nil, err
		}
	}
	b.World.Tick(tick)
	b.events = b.World.DrainEvents(b.events[:0])
	return b.events, nil
}
