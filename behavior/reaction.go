package behavior

import (
	"fmt"
	"math"
)

// ReactionSet is the triggers of the reactions that led to something, however
// many buffs and projectiles lie in between. The zero value is empty.
type ReactionSet uint8

const allReactions ReactionSet = 1<<(OnKill-OnDealDamage+1) - 1

// Has reports whether a reaction with the trigger t is in the set.
func (s ReactionSet) Has(t Trigger) bool { return t.isReaction() && s.with(t) == s }

func (s ReactionSet) with(t Trigger) ReactionSet { return s | 1<<(t-OnDealDamage) }

// Outcome is what a game made of a request for damage.
type Outcome struct {
	_      struct{}
	Damage float32 // the hit points that the target lost; not negative
	Killed bool
}

// Absorb lets the shields of request.Target take what they can of damage, oldest
// first, and returns the rest. Each emits DamageAbsorbed, and one that is used up
// is removed. Damage that is not above 0, or not finite, is returned as it is.
func (w *World) Absorb(request Event, damage float32) float32 {
	a := w.find(request.Target)
	if a == nil || len(a.buffs) == 0 || !within(damage, math.MaxFloat32) {
		return damage
	}
	w.begin()
	for b := range w.presentBuffs(a) {
		if damage <= 0 {
			break
		}
		if b.shield == 0 || b.key.isMirrored() {
			continue
		}
		taken := min(damage, b.shield)
		damage, b.shield = damage-taken, b.shield-taken
		w.emitBuff(DamageAbsorbed, b, w.now).Value = taken
		if b.shield == 0 {
			w.removeBuff(b, StopDepleted, w.now)
		}
	}
	w.settle()
	return damage
}

func (d *buffDef) absorbs() bool { return d.Absorb > 0 || len(d.AbsorbScaling) > 0 }

// shieldOf returns what b absorbs when s applies or refreshes it.
func (w *World) shieldOf(b *buff, s *scene) float32 {
	if !b.def.absorbs() {
		return 0
	}
	h := impact{scene: *s, origin: s.position, target: b.carrier}
	h.scene.owner = b.carrier.ID
	return float32(max(w.scaled(b.def.Absorb, b.def.AbsorbScaling, &h), 0) * float32(b.stacks))
}

// Report tells the world what a request for damage did, and runs the reactions to
// it. Call it as you carry the request out, and then drain the events again
// before the clock moves: reactions make requests of their own. For damage that
// no catalog asked for, pass an Event with only a Target and perhaps a Source.
//
// Damage above 0 emits DamageDealt, and runs the source's OnDealDamage effects
// and then the target's OnTakeDamage. A kill then emits ActorKilled, marks the
// target dead as [World.UpdateActor] would, and runs the source's OnKill. An actor
// that hurts itself runs only OnTakeDamage, without an Other.
func (w *World) Report(request Event, outcome Outcome) error {
	if outcome.Damage < 0 || !within(outcome.Damage, math.MaxFloat32) || request.Reactions > allReactions {
		return fmt.Errorf("%w: a report of %v damage, after the reactions %d", ErrInvalid, outcome.Damage, request.Reactions)
	}
	victim, err := w.actor(request.Target)
	if err != nil {
		return err
	}
	blow := blow{request.Source, outcome.Damage, request.Reactions}
	if blow.other == victim.ID {
		blow.other = 0
	}
	attacker, dealt := w.find(blow.other), blow
	dealt.other = victim.ID

	w.begin()
	if outcome.Damage > 0 {
		w.echo(DamageDealt, &request, victim, outcome.Damage)
		w.react(attacker, OnDealDamage, dealt)
		w.react(victim, OnTakeDamage, blow)
	}
	if outcome.Killed {
		w.echo(ActorKilled, &request, victim, outcome.Damage)
		if !victim.Dead {
			w.retire(victim, StopDied)
		}
		w.react(attacker, OnKill, dealt)
	}
	w.settle()
	return nil
}

// blow is reported damage, as one of its two parties sees it.
type blow struct {
	other     ActorID
	damage    float32
	reactions ReactionSet
}

// echo emits an event that names what the request named.
func (w *World) echo(kind EventKind, r *Event, victim *actor, damage float32) {
	w.events = append(w.events, Event{
		Kind: kind, Time: w.now, Source: r.Source, Target: victim.ID, Value: damage, Position: victim.Position,
		Instance: r.Instance, Catalog: r.Catalog, ID: r.ID, Cause: r.Cause, Name: r.Name, Critical: r.Critical, Reactions: r.Reactions,
	})
}

// react runs the effects with that trigger of a's buffs, oldest buff first.
func (w *World) react(a *actor, trigger Trigger, hit blow) {
	if a == nil {
		return
	}
	again := hit.reactions.Has(trigger)
	for b := range w.presentBuffs(a) {
		effects := b.def.effects[trigger]
		if len(effects) == 0 {
			continue
		}
		s := w.buffScene(b, w.now)
		s.source, s.blow = s.agent(), blow{hit.other, hit.damage, hit.reactions.with(trigger)}
		if other := w.find(hit.other); other != nil {
			s.target, s.aim = other.ID, heading(other.Position.Sub(a.Position), a.Forward)
		}
		for i, effect := range effects {
			// The game's loop hides how deep this is, so each link counts toward the cap.
			if !again || effect.ChainReaction && w.extendChain(s.label) {
				w.trigger(s, effects[i:i+1])
			}
		}
	}
}
