package combat

import (
	"fmt"
	"math"

	"github.com/minigame/minigame/behavior"
)

// processEvents acts on the world's events until there are none. A report or a death
// makes requests of its own, and those must not wait until the clock has moved.
func (b *Battle) processEvents() {
	if b.processing {
		return // the outer call's loop will handle them
	}
	b.processing = true
	defer func() { b.processing = false }()
	for b.pending = b.pending[:0]; b.drainWorld(); b.pending = b.pending[:0] {
		for i := 0; i < len(b.pending); i++ { // dropRequests can add to them
			b.processEvent(&b.pending[i])
		}
	}
}

// drainWorld adds the world's events to the pending ones, and reports whether it had any.
func (b *Battle) drainWorld() bool {
	first := len(b.pending)
	b.pending = b.world.DrainEvents(b.pending)
	b.events = append(b.events, b.pending[first:]...)
	return len(b.pending) > first
}

// dropRequests drops the waiting requests for an actor that OnCustom revives, since they
// were made before its death.
func (b *Battle) dropRequests(id behavior.ActorID) {
	b.drainWorld()
	for i := range b.pending {
		if e := &b.pending[i]; e.Target == id && e.Kind != behavior.CustomRequested {
			*e = behavior.Event{}
		}
	}
}

func (b *Battle) processEvent(e *behavior.Event) {
	switch e.Kind {
	case behavior.CustomRequested:
		if b.onCustom != nil {
			b.onCustom(b, *e)
		}
	case behavior.DisplaceRequested:
		// One effect can make several requests, and an earlier one may have killed.
		if u := b.living(e.Target); u != nil {
			b.displace(u, e)
		}
	case behavior.AttributeEffectRequested:
		if u := b.living(e.Target); u != nil {
			b.changeAttribute(u, e)
		}
	case behavior.CostPaid:
		b.clampHP(e.Source, e)
	case behavior.BuffAdded, behavior.BuffRefreshed, behavior.BuffRemoved:
		b.clampHP(e.Target, e)
	}
}

func (b *Battle) changeAttribute(u *unit, request *behavior.Event) {
	if request.Name == HP && request.Value < 0 {
		b.applyDamage(u, request, -request.Value)
		return
	}
	sum := float64(b.world.Amount(u.id, request.Name)) + float64(request.Value)
	b.setAmount(u, request.Name, float32(min(max(sum, -math.MaxFloat32), math.MaxFloat32)))
	b.clampHP(u.id, request)
}

// clampHP keeps hit points from 0 to their maximum, after a change to either that is not
// damage. A unit that is left with none dies, and cause is reported as what killed it.
func (b *Battle) clampHP(id behavior.ActorID, cause *behavior.Event) {
	u := b.living(id)
	if u == nil {
		return
	}
	hp := max(min(b.world.Amount(id, HP), b.modified(u, MaxHP)), 0)
	b.setAmount(u, HP, hp)
	if hp == 0 {
		request := *cause
		request.Target = id
		b.loseHP(u, &request, 0)
	}
}

func (b *Battle) applyDamage(u *unit, request *behavior.Event, damage float32) {
	w := b.world
	damage = max(w.Modified(request.Source, DamageDealt, damage), 0)
	damage = w.Absorb(*request, w.Modified(u.id, DamageTaken, damage))
	if damage > 0 {
		b.loseHP(u, request, damage)
	}
}

// loseHP subtracts hit points and reports the damage. A unit that has none left dies.
func (b *Battle) loseHP(u *unit, request *behavior.Event, damage float32) {
	hp := max(b.world.Amount(u.id, HP), 0)
	lost := min(damage, hp)
	b.setAmount(u, HP, hp-lost)
	if lost == hp {
		u.halt()
	}
	must(b.world.Report(*request, behavior.Outcome{Damage: lost, Killed: lost == hp}))
}

// Damage hurts a living unit as a request for hit points would: modifiers, shields
// and reactions all apply. The source may be 0, for nobody.
func (b *Battle) Damage(source, target behavior.ActorID, damage float32) error {
	if !isAmount(damage) {
		return fmt.Errorf("%w: the damage is %v", behavior.ErrInvalid, damage)
	}
	u, err := b.unit(target)
	if err != nil {
		return err
	}
	if u.body.Dead {
		return behavior.ErrDead
	}
	if damage > 0 {
		b.applyDamage(u, &behavior.Event{Source: source, Target: target, Name: HP}, damage)
		b.processEvents()
	}
	return nil
}

// HP returns a unit's hit points, which are 0 for one that is dead or not there.
func (b *Battle) HP(id behavior.ActorID) float32 {
	b.processEvents()
	if b.living(id) == nil {
		return 0
	}
	return b.world.Amount(id, HP)
}

func isAmount(v float32) bool { return v >= 0 && v <= math.MaxFloat32 }

func (b *Battle) modified(u *unit, attribute string) float32 {
	return b.world.Modified(u.id, attribute, b.world.Amount(u.id, attribute))
}

func (b *Battle) setAmount(u *unit, attribute string, value float32) {
	must(b.world.SetAmount(u.id, attribute, value))
}

// must panics on the error of a call whose arguments the battle has already checked.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
