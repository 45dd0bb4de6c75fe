package behavior

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

type amount struct {
	attribute string
	value     float32
}

func (a *actor) findAmount(attribute string) (int, bool) {
	return slices.BinarySearchFunc(a.amounts, attribute, func(m amount, s string) int { return cmp.Compare(m.attribute, s) })
}

func (a *actor) amount(attribute string) float32 {
	if i, found := a.findAmount(attribute); found {
		return a.amounts[i].value
	}
	return 0
}

// setAmount keeps no zero, so that equal worlds save equal bytes.
func (a *actor) setAmount(attribute string, value float32) {
	switch i, found := a.findAmount(attribute); {
	case found && value == 0:
		a.amounts = slices.Delete(a.amounts, i, i+1)
	case found:
		a.amounts[i].value = value
	case value != 0:
		a.amounts = slices.Insert(a.amounts, i, amount{attribute, value})
	}
}

// SetAmount sets how much of an attribute, such as mana, the actor has for
// paying "costs". Only this call and a cost change an amount: an Attribute op
// remains a request to the game. Amounts are saved with the world.
func (w *World) SetAmount(id ActorID, attribute string, value float32) error {
	if !within(value, math.MaxFloat32) {
		return fmt.Errorf("%w: the amount of %.64q is %v", ErrInvalid, attribute, value)
	}
	a, err := w.actor(id)
	if err == nil {
		a.setAmount(attribute, value)
	}
	return err
}

// Amount returns what [World.SetAmount] set, less the costs paid since. It is 0
// if nothing was set.
func (w *World) Amount(id ActorID, attribute string) float32 {
	if a := w.find(id); a != nil {
		return a.amount(attribute)
	}
	return 0
}

func (w *World) pay(a *actor) {
	for _, c := range a.cast.def.Costs {
		a.setAmount(c.Attribute, a.amount(c.Attribute)-c.Value)
		e := w.emit(CostPaid, a.cast.label())
		e.Name, e.Value = c.Attribute, c.Value
	}
}

// Cooldown is a wait that has not ended: either for a Group, or for the behavior
// ID of a Catalog.
type Cooldown struct {
	_           struct{}
	Group       string
	Catalog, ID string
	End         time.Duration // on the world's clock; a start succeeds at exactly this time
}

// cooldownName is a behavior's catalog and id, or no catalog and a group.
type cooldownName struct{ catalog, id string }

type cooldown struct {
	cooldownName
	end time.Duration
}

func (c cooldown) compare(n cooldownName) int {
	return cmp.Or(cmp.Compare(c.catalog, n.catalog), cmp.Compare(c.id, n.id))
}

func (d *behaviorDef) cooldownName() cooldownName {
	if d.CooldownGroup != "" {
		return cooldownName{id: d.CooldownGroup}
	}
	return cooldownName{d.catalog.typ, d.ID}
}

func (a *actor) readyAt(name cooldownName) time.Duration {
	if i, found := slices.BinarySearchFunc(a.cooldowns, name, cooldown.compare); found {
		return a.cooldowns[i].end
	}
	return 0
}

func (a *actor) setCooldown(name cooldownName, end time.Duration) {
	i, found := slices.BinarySearchFunc(a.cooldowns, name, cooldown.compare)
	if !found {
		a.cooldowns = slices.Insert(a.cooldowns, i, cooldown{cooldownName: name})
	}
	a.cooldowns[i].end = end
}

// Cooldowns appends the actor's running cooldowns to dst: groups by name, then
// behaviors by catalog and id. Cooldowns run on through death.
func (w *World) Cooldowns(dst []Cooldown, id ActorID) []Cooldown {
	a := w.find(id)
	if a == nil {
		return dst
	}
	for _, c := range a.cooldowns {
		switch {
		case c.end <= w.now:
		case c.catalog == "":
			dst = append(dst, Cooldown{Group: c.id, End: c.end})
		default:
			dst = append(dst, Cooldown{Catalog: c.catalog, ID: c.id, End: c.end})
		}
	}
	return dst
}
