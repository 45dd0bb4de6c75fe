package behavior

import (
	"cmp"
	"fmt"
	"math"
	"slices"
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

// SetAmount sets how much of an attribute, such as mana, the actor has. "costs" are paid
// from it, and "scaling" and "conditions" read it. Only this call and a cost change an
// amount: an Attribute op remains a request to the game. Amounts are saved with the
// world.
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

func (w *World) payCosts(a *actor) {
	for _, c := range a.cast.def.Costs {
		a.setAmount(c.Attribute, a.amount(c.Attribute)-c.Value)
		e := w.emit(CostPaid, a.cast.header())
		e.Name, e.Value = c.Attribute, c.Value
	}
}
