package behavior

import (
	"time"

	"github.com/minigame/minigame/behavior/geom"
)

// ReleaseBehavior lets go of a behavior that has OnRelease entries. It stops as
// released, and those entries fire with the Charge that it has reached. An input
// that is not zero replaces the one of the start, and is checked like it. A taunt
// replaces either. Beyond mistakes in the arguments, it fails with [ErrNotHeld],
// [ErrInput] or [ErrRange], and then the behavior goes on.
func (w *World) ReleaseBehavior(id ActorID, in Input) error {
	if !in.valid() {
		return in.invalid()
	}
	a, err := w.actor(id)
	if err != nil {
		return err
	}
	c := &a.cast
	if c.def == nil || len(c.def.onRelease) == 0 || c.key.isMirrored() {
		return ErrNotHeld
	}
	if in = w.forced(a, c.def, in); in != (Input{}) {
		if err := w.checkInput(a, c.def, in); err != nil {
			return err
		}
		c.input = in
	}
	w.begin()
	w.finishCast(a, StopReleased, w.now)
	w.settle()
	return nil
}

// finishCast stops a cast that has not been broken off, so that OnRelease follows.
func (w *World) finishCast(a *actor, reason StopReason, at time.Duration) {
	c := &a.cast
	entries := c.def.onRelease
	if len(entries) == 0 {
		w.stopCast(a, reason, at)
		return
	}
	s := w.castScene(c, at)
	s.charge = float32(min(max(geom.Div(float64(at-c.start), float64(c.def.Duration)), 0), 1))
	w.stopCast(a, reason, at)
	stopped := &w.events[len(w.events)-1]
	stopped.Direction, stopped.Value = s.aim, s.charge
	w.fireAll(&s, entries)
}
