package arena

import (
	"errors"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/framework"
)

const (
	maxHealth     = 400
	maxEnergy     = 100
	energyPerTick = 0.5
)

// The codes with which a cast is refused.
const (
	codeNoSuchSlot = 1
	codeDead       = 2
	codeBusy       = 3
	codeStunned    = 4
	codeCooldown   = 5
	codeNoEnergy   = 6
	codeNoTarget   = 7
)

// fight runs the world for one tick. It pauses at each blow to apply it, so that
// a death counts from its exact moment. After a plain Tick it would be too late:
// the world would have let the victim strike, and be struck, to the tick's end.
func (s *State) fight(dt time.Duration) error {
	for {
		advanced, paused := s.world.TickUntilRequest(dt)
		if err := s.carryOutRequests(); err != nil || !paused {
			return err
		}
		dt -= advanced // 0 does not end the tick: more may be due at this instant
	}
}

// carryOutRequests acts on the world's new events, and keeps them for clients.
// Acting can cause more, as a death ends a cast, so it drains after each.
func (s *State) carryOutRequests() error {
	next := len(s.events)
	for s.events = s.world.DrainEvents(s.events); next < len(s.events); next++ {
		if err := s.carryOut(&s.events[next]); err != nil {
			return err
		}
		s.events = s.world.DrainEvents(s.events)
	}
	return nil
}

func (s *State) carryOut(e *behavior.Event) error {
	source, target := s.playerOfActor(e.Source), s.playerOfActor(e.Target)
	switch {
	case e.Kind == behavior.BehaviorStarted:
		s.markAreas(source, e)
	case e.Kind == behavior.BehaviorStopped && e.Reason != behavior.StopCompleted:
		s.cancelAreas(source, e.Time)
	case target == nil || target.body.Dead:
		// One effect can make several requests, and an earlier one has killed.
	case e.Kind == behavior.DisplaceRequested:
		target.shove(e.Direction, e.Value, e.Duration)
	case e.Kind == behavior.AttributeEffectRequested && e.Name == attrEnergy:
		return s.addEnergy(target, e.Value)
	case e.Kind == behavior.AttributeEffectRequested && e.Name == attrHealth:
		target.health = min(target.health+e.Value, maxHealth)
		if target.health <= 0 {
			return s.kill(target, source)
		}
	}
	return nil
}

// kill tells the world of a death, which ends the victim's cast and buffs. The
// killer may be nil.
func (s *State) kill(victim, killer *player) error {
	if killer != nil && killer.body.Team != victim.body.Team {
		killer.kills++
	}
	victim.health, victim.body.Dead, victim.diedAt = 0, true, s.world.Now()
	victim.push, victim.pushTicks = geom.Vec3{}, 0
	s.emitDeath(victim, killer)
	return s.world.UpdateActor(victim.body)
}

// addEnergy changes the amount that the world keeps, and takes costs from.
func (s *State) addEnergy(p *player, amount float32) error {
	energy := s.world.Amount(p.body.ID, attrEnergy) + amount
	return s.world.SetAmount(p.body.ID, attrEnergy, min(max(energy, 0), maxEnergy))
}

func (s *State) enter(p *player, class Class) error {
	p.class, p.body.Catalog = class, class.String()
	if err := s.world.AddActor(p.body); err != nil {
		return err
	}
	return s.spawn(p)
}

func (s *State) spawn(p *player) error {
	p.health, p.body.Dead, p.diedAt = maxHealth, false, 0
	p.body.Position, p.body.Forward = s.home(p)
	if err := s.world.UpdateActor(p.body); err != nil {
		return err
	}
	return s.addEnergy(p, maxEnergy)
}

func (s *State) mayRespawn(p *player) bool { return s.respawnDelay > 0 && !p.left }

// regenerateAndRespawn gives the living energy, and brings back the dead whose time has come.
func (s *State) regenerateAndRespawn() (err error) {
	for i := 0; i < len(s.players) && err == nil; i++ {
		if p := &s.players[i]; !p.body.Dead {
			err = s.addEnergy(p, energyPerTick)
		} else if s.mayRespawn(p) && s.world.Now() >= p.diedAt+s.respawnDelay {
			err = s.spawn(p)
		}
	}
	return err
}

// cast starts a skill at the time of the last tick, or refuses and changes nothing.
func (s *State) cast(p *player, slot uint8, aim geom.Vec3) error {
	if slots := len(s.content.skills[p.class]); slot < 1 || int(slot) > slots {
		return framework.Refuse(codeNoSuchSlot, "a %v has slots 1 to %d, not %d", p.class, slots, slot)
	}
	skill := s.content.skill(p.class, slot)
	in := s.inputFor(p, skill, aim)
	if err := s.world.StartBehavior(p.body.ID, skill.ID, in); err != nil {
		return refusal(err, skill.ID)
	}
	p.body.Forward = in.Direction
	if err := s.world.UpdateActor(p.body); err != nil {
		return err
	}
	// A skill's entries at time 0 have fired already.
	return s.carryOutRequests()
}

// inputFor turns the one point that a player aims at into any input that a
// skill may need.
func (s *State) inputFor(p *player, skill *skill, aim geom.Vec3) behavior.Input {
	var in behavior.Input
	if skill.Input == behavior.InputTarget {
		if target := s.enemyNearest(aim, p, skill.Range); target != nil {
			in.Target, aim = target.body.ID, target.body.Position
		}
	}
	from := p.body.Position
	in.Direction = aim.Sub(from).Unit()
	if in.Direction == (geom.Vec3{}) {
		in.Direction = p.body.Forward
	}
	if skill.Range > 0 && !geom.InCircle(from, skill.Range, aim) {
		// A little short, lest rounding put the point out of range again.
		aim = from.Add(in.Direction.Scale(max(skill.Range-0.001, 0)))
	}
	in.Point, in.HasPoint = aim, true
	return in
}

// enemyNearest returns the living enemy nearest to aim among those within reach
// of p, where 0 is no limit, or nil.
func (s *State) enemyNearest(aim geom.Vec3, p *player, reach float32) (nearest *player) {
	for i := range s.players {
		other := &s.players[i]
		at := other.body.Position
		if other.body.Dead || other.body.Team == p.body.Team || reach > 0 && !geom.InCircle(p.body.Position, reach+bodyRadius, at) {
			continue
		}
		if nearest == nil || at.Dist(aim) < nearest.body.Position.Dist(aim) {
			nearest = other
		}
	}
	return nearest
}

// refusal turns the world's reason for not starting a skill into the player's.
func refusal(err error, skill string) error {
	switch {
	case errors.Is(err, behavior.ErrDead):
		return framework.Refuse(codeDead, "you are dead")
	case errors.Is(err, behavior.ErrBusy):
		return framework.Refuse(codeBusy, "you are casting already")
	case errors.Is(err, behavior.ErrBlocked):
		return framework.Refuse(codeStunned, "you are stunned")
	case errors.Is(err, behavior.ErrCooldown):
		return framework.Refuse(codeCooldown, "%s is on cooldown", skill)
	case errors.Is(err, behavior.ErrCost):
		return framework.Refuse(codeNoEnergy, "too little energy for %s", skill)
	case errors.Is(err, behavior.ErrInput), errors.Is(err, behavior.ErrRange):
		return framework.Refuse(codeNoTarget, "no enemy is in range of %s", skill)
	}
	return err
}
