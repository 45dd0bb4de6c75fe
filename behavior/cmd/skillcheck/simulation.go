package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/combat"
)

// fullHealth is the hit points that conditions read when --hp is not given.
const fullHealth = 100

// A simulation is a run under way. It stands in for the game more simply than package
// combat does, so that the dummies stay exactly where they were put.
type simulation struct {
	*trace
	world  *behavior.World
	events []behavior.Event // of this tick
}

func (s stage) run() (*trace, error) {
	p := &simulation{trace: newTrace(s), world: behavior.NewWorld(behavior.Options{Mode: behavior.Standalone, MaxProjectiles: maxProjectiles})}
	w := p.world
	if err := p.setUp(); err != nil {
		return nil, err
	}
	for held := s.hold > 0; ; {
		var err error
		if held && w.Now() >= s.hold {
			held = false
			if err = w.ReleaseBehavior(casterID, behavior.Input{}); errors.Is(err, behavior.ErrNotHeld) {
				err = nil // it has ended by itself
			}
		}
		err = errors.Join(err, p.applyDamage())
		p.record(p.events, w.Now())
		p.events = p.events[:0]
		if err = errors.Join(err, p.moveActors()); err != nil {
			return nil, err
		}
		if !p.busy() || w.Now() >= s.limit || p.work > maxWork {
			p.finish(w.Now())
			return p.trace, nil
		}
		if err := p.tick(min(step, s.limit-w.Now())); err != nil {
			return nil, err
		}
	}
}

func (p *simulation) setUp() error {
	w, typ := p.world, p.catalog.Type()
	err := errors.Join(w.RegisterCatalog(p.catalog), w.SetWalls(p.walls))
	for i, f := range p.actors {
		id, hp := casterID+behavior.ActorID(i), p.hp
		if hp == 0 {
			hp = fullHealth
		}
		if err = errors.Join(err, w.AddActor(p.actor(id, f))); err != nil {
			return err
		}
		err = errors.Join(w.SetAmount(id, combat.HP, hp), w.SetAmount(id, combat.MaxHP, hp))
		for _, m := range p.amounts {
			err = errors.Join(err, w.SetAmount(id, m.attribute, float32(m.value)))
		}
	}
	for i, f := range p.actors {
		id, buffs := casterID+behavior.ActorID(i), p.enemyBuffs
		if id == casterID {
			buffs = p.buffs
		} else if f.team != enemyTeam {
			continue
		}
		for _, buff := range buffs {
			err = errors.Join(err, w.ApplyBuff(id, typ, buff, id))
		}
	}
	for _, cost := range p.spec.Costs {
		err = errors.Join(err, w.SetAmount(casterID, cost.Attribute, max(cost.Value, w.Amount(casterID, cost.Attribute))))
	}
	if err != nil || p.passive {
		return err
	}
	return w.StartBehavior(casterID, p.spec.ID, p.input)
}

func (p *simulation) tick(dt time.Duration) error {
	for paused := true; paused && len(p.events) <= maxWork; {
		var advanced time.Duration
		advanced, paused = p.world.TickUntilRequest(dt)
		dt -= advanced
		if err := p.applyDamage(); err != nil {
			return err
		}
	}
	return nil
}

// applyDamage reports the damage that is asked for, so that shields and reactions work.
func (p *simulation) applyDamage() error {
	w, next := p.world, len(p.events)
	for p.events = w.DrainEvents(p.events); next < min(len(p.events), maxWork); next++ {
		e := p.events[next]
		if e.Kind != behavior.AttributeEffectRequested || e.Name != combat.HP || e.Value >= 0 || p.actorByID(e.Target).dead {
			continue
		}
		damage := max(w.Modified(e.Target, combat.DamageTaken, max(w.Modified(e.Source, combat.DamageDealt, -e.Value), 0)), 0)
		p.events[next].Value = -damage // for the totals
		damage = w.Absorb(e, damage)
		hp := max(w.Amount(e.Target, combat.HP)-damage, 0)
		dead := p.hp > 0 && hp == 0
		p.actorByID(e.Target).dead = dead
		if err := errors.Join(w.SetAmount(e.Target, combat.HP, hp), w.Report(e, behavior.Outcome{Damage: damage, Killed: dead})); err != nil {
			return err
		}
		p.events = w.DrainEvents(p.events)
	}
	return nil
}

func (p *simulation) moveActors() error {
	for i, f := range p.actors {
		f.move(p.world, p.radius)
		if err := p.world.UpdateActor(p.actor(casterID+behavior.ActorID(i), f)); err != nil {
			return fmt.Errorf("%s was displaced out of the world: %w", f.name, err)
		}
	}
	return nil
}
