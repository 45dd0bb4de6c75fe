package behavior

import "slices"

// ForcedTarget returns the actor that id must attack because of a taunt, or 0. That is
// the applier of its newest taunting buff, leaving out appliers that have died since.
func (w *World) ForcedTarget(id ActorID) ActorID {
	if t := w.taunter(w.find(id)); t != nil {
		return t.ID
	}
	return 0
}

func (w *World) taunter(a *actor) *actor {
	if a == nil || !w.hasTaunts {
		return nil
	}
	for _, b := range slices.Backward(a.buffs) {
		if b.taunting && b.source != a.ID {
			if t := w.living(b.source); t != nil {
				return t
			}
		}
	}
	return nil
}

// applyTaunt returns the input as a taunt changes it.
func (w *World) applyTaunt(a *actor, def *behaviorDef, in Input) Input {
	if def.IgnoresTaunt {
		return in
	}
	t := w.taunter(a)
	if t == nil {
		return in
	}
	in = FromTarget(t.ID)
	switch def.Input {
	case InputDirection:
		in.Direction = w.aim(a, in)
	case InputPoint:
		in.Point, in.HasPoint = t.Position, true
	}
	return in
}
