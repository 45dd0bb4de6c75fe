package behavior

import (
	"slices"
	"time"

	"github.com/minigame/minigame/behavior/geom"
)

// sweep is an actor's straight move to its Position, which it reaches as the tick ends.
type sweep struct {
	active bool
	listed bool // in World.swept
	since  time.Duration
	from   geom.Vec3
}

// SweepActor is [World.UpdateActor] for an actor that moves in a line. It goes
// from where it is to a.Position at an even speed, over the next tick or what is
// left of a paused one, and projectiles meet it on the way. For all else, such as
// areas and casts, it stands at a.Position at once. An actor that is dead, or is revived
// by this call, moves at once.
func (w *World) SweepActor(a Actor) error {
	old := w.find(a.ID)
	if old == nil || old.Dead || a.Dead || a.Position == old.Position {
		return w.UpdateActor(a)
	}
	from := w.sweptPosition(old, w.now)
	if err := w.UpdateActor(a); err != nil {
		return err
	}
	if w.ticking && !w.anySweep() {
		w.tickEnd = w.now // as after a restore, until the tick goes on
	}
	w.startSweep(old, w.now, from)
	w.reindex(old)
	return nil
}

func (w *World) startSweep(a *actor, since time.Duration, from geom.Vec3) {
	if !a.sweep.listed {
		w.swept = append(w.swept, a)
	}
	a.sweep = sweep{true, true, since, from}
}

func (w *World) anySweep() bool {
	return slices.ContainsFunc(w.swept, func(a *actor) bool { return a.sweep.active })
}

// endSweeps runs as a tick closes.
func (w *World) endSweeps() {
	for _, a := range w.swept {
		a.sweep = sweep{}
	}
	w.swept = w.swept[:0]
}

// sweepVelocity is zero until the tick starts, since only then is its end known.
func (w *World) sweepVelocity(a *actor) geom.Vec3 {
	if !w.ticking || w.tickEnd <= a.sweep.since {
		return geom.Vec3{}
	}
	return a.Position.Sub(a.sweep.from).Scale(float32(geom.Div(1, seconds(w.tickEnd-a.sweep.since))))
}

// sweptPosition returns where projectiles find a at a time in the tick.
func (w *World) sweptPosition(a *actor, at time.Duration) geom.Vec3 {
	s := &a.sweep
	switch {
	case !s.active:
		return a.Position
	case !w.ticking || at <= s.since:
		return s.from
	case at >= w.tickEnd:
		return a.Position
	}
	part := geom.Div(float64(at-s.since), float64(w.tickEnd-s.since))
	return clamped(s.from.Add(a.Position.Sub(s.from).Scale(float32(part))), MaxCoordinate)
}
