package behavior

import (
	"time"

	"github.com/minigame/minigame/behavior/geom"
)

// ReleaseBehavior releases a held behavior: one that has OnRelease entries. It stops with
// StopReleased, and those entries fire with the Charge that it has reached. An input that
// is not zero replaces the one of the start, and is checked like it. A taunt replaces
// either. Beyond mistakes in the arguments, it fails with [ErrNotHeld], [ErrInput] or
// [ErrRange], and then the behavior goes on.
func (w *World) ReleaseBehavior(id ActorID, in Input) error {
	if !in.valid() {
		return in.rangeError()
	}
	a, err := w.actor(id)
	if err != nil {
		return err
	}
	c := &a.cast
	if c.def == nil || len(c.def.onRelease) == 0 || c.key.isMirrored() {
		return ErrNotHeld
	}
	in = w.applyTaunt(a, c.def, in)
	if in != (Input{}) {
		if err := w.checkInput(a, c.def, in); err != nil {
			return err
		}
		c.input = in
	}
	w.beginCall()
	w.finishCast(a, StopReleased, w.now)
	w.endCall()
	return nil
}

// finishCast stops a cast that has completed or been released, and fires its OnRelease
// entries.
func (w *World) finishCast(a *actor, reason StopReason, at time.Duration) {
	c := &a.cast
	entries := c.def.onRelease
	if len(entries) == 0 {
		w.stopCast(a, reason, at)
		return
	}
	ctx := w.castContext(c, at)
	ctx.charge = float32(min(max(geom.Div(float64(at-c.start), float64(c.def.Duration)), 0), 1))
	w.stopCast(a, reason, at)
	stopped := &w.events[len(w.events)-1]
	stopped.Direction, stopped.Value = ctx.aim, ctx.charge
	w.fireAll(&ctx, entries)
}
