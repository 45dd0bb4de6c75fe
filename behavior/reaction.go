package behavior

import (
	"fmt"
	"math"
)

// ReactionSet is the set of reaction triggers that led to an event, through any number of
// buffs and projectiles. The zero value is empty.
type ReactionSet uint8

const allReactions ReactionSet = 1<<(OnKill-OnDealDamage+1) - 1

// Has reports whether a reaction with the trigger t is in the set.
func (s ReactionSet) Has(t Trigger) bool { return t.isReaction() && s.with(t) == s }

func (s ReactionSet) with(t Trigger) ReactionSet { return s | 1<<(t-OnDealDamage) }

// Outcome is the result of a request for damage, as the game tells it to [World.Report].
type Outcome struct {
	_      struct{}
	Damage float32 // the hit points that the target lost; not negative
	Killed bool
}

// Absorb applies damage to the shields of request.Target, oldest first, and returns what
// is left. Each shield emits DamageAbsorbed, and one that is used up is removed. Damage
// that is not above 0, or not finite, is returned as it is.
func (w *World) Absorb(request Event, damage float32) float32 {
	a := w.find(request.Target)
	if a == nil || len(a.buffs) == 0 || !within(damage, math.MaxFloat32) {
		return damage
	}
	w.beginCall()
	for b := range w.stableBuffs(a) {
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
	w.endCall()
	return damage
}

func (d *buffDef) absorbs() bool { return d.Absorb > 0 || len(d.AbsorbScaling) > 0 }

// shieldAmount returns what b absorbs when ctx applies or refreshes it.
func (w *World) shieldAmount(b *buff, ctx *effectContext) float32 {
	if !b.def.absorbs() {
		return 0
	}
	h := impact{ctx: *ctx, origin: ctx.position, target: b.carrier}
	h.ctx.owner = b.carrier.ID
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
	taken := damageReport{request.Source, outcome.Damage, request.Reactions}
	if taken.other == victim.ID {
		taken.other = 0
	}
	attacker, dealt := w.find(taken.other), taken
	dealt.other = victim.ID

	w.beginCall()
	if outcome.Damage > 0 {
		w.emitReport(DamageDealt, &request, victim, outcome.Damage)
		w.runReactions(attacker, OnDealDamage, dealt)
		w.runReactions(victim, OnTakeDamage, taken)
	}
	if outcome.Killed {
		w.emitReport(ActorKilled, &request, victim, outcome.Damage)
		if !victim.Dead {
			w.markDead(victim, StopDied)
		}
		w.runReactions(attacker, OnKill, dealt)
	}
	w.endCall()
	return nil
}

// damageReport is reported damage, as one of its two parties sees it.
type damageReport struct {
	other     ActorID
	damage    float32
	reactions ReactionSet
}

// emitReport emits DamageDealt or ActorKilled, with the identifying fields of the request
// r.
func (w *World) emitReport(kind EventKind, r *Event, victim *actor, damage float32) {
	w.events = append(w.events, Event{
		Kind: kind, Time: w.now, Source: r.Source, Target: victim.ID, Value: damage, Position: victim.Position,
		Instance: r.Instance, Catalog: r.Catalog, ID: r.ID, Cause: r.Cause, Name: r.Name, Critical: r.Critical, Reactions: r.Reactions,
	})
}

// runReactions runs the effects with that trigger of a's buffs, oldest buff first.
func (w *World) runReactions(a *actor, trigger Trigger, hit damageReport) {
	if a == nil {
		return
	}
	again := hit.reactions.Has(trigger)
	for b := range w.stableBuffs(a) {
		effects := b.def.effects[trigger]
		if len(effects) == 0 {
			continue
		}
		ctx := w.buffContext(b, w.now)
		ctx.source, ctx.damageReport = ctx.actingID(), damageReport{hit.other, hit.damage, hit.reactions.with(trigger)}
		if other := w.find(hit.other); other != nil {
			ctx.target, ctx.aim = other.ID, heading(other.Position.Sub(a.Position), a.Forward)
		}
		for i, effect := range effects {
			// A chain of reactions goes through the game's loop, where triggerDepth cannot see it,
			// so each link counts toward the cap.
			if !again || effect.ChainReaction && w.extendChain(ctx.eventHeader) {
				w.runTriggered(ctx, effects[i:i+1])
			}
		}
	}
}
