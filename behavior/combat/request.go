package combat

import (
	"fmt"
	"math"

	"github.com/minigame/minigame/behavior"
)

// carryOut acts on the world's events until there are none. A report or a death
// makes requests of its own, and those must not wait until the clock has moved.
func (b *Battle) carryOut() {
	if b.carrying {
		return // the loop further up will come to them
	}
	b.carrying = true
	defer func() { b.carrying = false }()
	for b.pending = b.pending[:0]; b.fetch(); b.pending = b.pending[:0] {
		for i := 0; i < len(b.pending); i++ { // dropRequests can add to them
			b.carryOutOne(&b.pending[i])
		}
	}
}

// fetch adds the world's events to the pending ones, and reports whether it had any.
func (b *Battle) fetch() bool {
	first := len(b.pending)
	b.pending = b.world.DrainEvents(b.pending)
	b.events = append(b.events, b.pending[first:]...)
	return len(b.pending) > first
}

// dropRequests keeps what was meant for an actor's last life from its next, when
// OnCustom brings it back while requests are waiting.
func (b *Battle) dropRequests(id behavior.ActorID) {
	b.fetch()
	for i := range b.pending {
		if e := &b.pending[i]; e.Target == id && e.Kind != behavior.CustomRequested {
			*e = behavior.Event{}
		}
	}
}

func (b *Battle) carryOutOne(e *behavior.Event) {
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
			b.change(u, e)
		}
	case behavior.CostPaid:
		b.boundHP(e.Source, e)
	case behavior.BuffAdded, behavior.BuffRefreshed, behavior.BuffRemoved:
		b.boundHP(e.Target, e)
	}
}

func (b *Battle) change(u *unit, request *behavior.Event) {
	if request.Name == HP && request.Value < 0 {
		b.hurt(u, request, -request.Value)
		return
	}
	sum := float64(b.world.Amount(u.id, request.Name)) + float64(request.Value)
	b.set(u, request.Name, float32(min(max(sum, -math.MaxFloat32), math.MaxFloat32)))
	b.boundHP(u.id, request)
}

// boundHP follows whatever can change hit points or their maximum without being
// damage. A unit that this leaves with none dies of that cause.
func (b *Battle) boundHP(id behavior.ActorID, cause *behavior.Event) {
	u := b.living(id)
	if u == nil {
		return
	}
	hp := max(min(b.world.Amount(id, HP), b.modified(u, MaxHP)), 0)
	if b.set(u, HP, hp); hp == 0 {
		blow := *cause
		blow.Target = id
		b.take(u, &blow, 0)
	}
}

func (b *Battle) hurt(u *unit, request *behavior.Event, damage float32) {
	w := b.world
	damage = max(w.Modified(request.Source, DamageDealt, damage), 0)
	if damage = w.Absorb(*request, w.Modified(u.id, DamageTaken, damage)); damage > 0 {
		b.take(u, request, damage)
	}
}

// take takes hit points, and reports that. A unit that has none left dies.
func (b *Battle) take(u *unit, request *behavior.Event, damage float32) {
	hp := max(b.world.Amount(u.id, HP), 0)
	lost := min(damage, hp)
	b.set(u, HP, hp-lost)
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
		b.hurt(u, &behavior.Event{Source: source, Target: target, Name: HP}, damage)
		b.carryOut()
	}
	return nil
}

// HP returns a unit's hit points, which are 0 for one that is dead or not there.
func (b *Battle) HP(id behavior.ActorID) float32 {
	b.carryOut()
	if b.living(id) == nil {
		return 0
	}
	return b.world.Amount(id, HP)
}

func isAmount(v float32) bool { return v >= 0 && v <= math.MaxFloat32 }

func (b *Battle) modified(u *unit, attribute string) float32 {
	return b.world.Modified(u.id, attribute, b.world.Amount(u.id, attribute))
}

func (b *Battle) set(u *unit, attribute string, value float32) {
	must(b.world.SetAmount(u.id, attribute, value))
}

// must takes the error of a call whose arguments the battle has checked.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
