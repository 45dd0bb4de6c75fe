package behavior

import (
	"slices"

	"github.com/minigame/minigame/behavior/geom"
)

// tethered reports whether the cast must stop when its target leaves its break range.
func (c *cast) tethered() bool {
	return c.def != nil && c.def.BreakRange > 0 && c.input.Target != 0 && !c.key.isMirrored()
}

// inTether reports whether the target is alive, and within the break range.
func (w *World) inTether(a *actor, def *behaviorDef, target ActorID) bool {
	t := w.living(target)
	return t != nil && geom.InCircle(a.Position, def.BreakRange+t.Radius, t.Position)
}

func (w *World) trackTether(a *actor) {
	if i, found := findActor(w.tethered, a.ID); found {
		w.tethered[i] = a
	} else {
		w.tethered = slices.Insert(w.tethered, i, a)
	}
}

// breakTethers stops the casts whose target is out of range. It runs as a tick starts or
// resumes, when the game has finished moving actors.
func (w *World) breakTethers() {
	w.tethered = slices.DeleteFunc(w.tethered, func(a *actor) bool {
		if c := &a.cast; c.tethered() && !w.inTether(a, c.def, c.input.Target) {
			w.stopCast(a, StopOutOfRange, w.now)
		}
		return !a.cast.tethered()
	})
}
