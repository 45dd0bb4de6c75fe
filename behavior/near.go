package behavior

import (
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/behavior/internal/spatial"
)

// disc covers the actor all along its sweep.
func (a *actor) disc() spatial.Disc {
	if !a.sweep.active {
		return spatial.Disc{X: a.Position.X, Z: a.Position.Z, Radius: a.Radius}
	}
	half := a.Position.Sub(a.sweep.from).Flat().Scale(0.5)
	middle := a.sweep.from.Add(half)
	return spatial.Disc{X: middle.X, Z: middle.Z, Radius: a.Radius + half.Len()}
}

// Locate implements [spatial.Item].
func (a *actor) Locate() spatial.Disc {
	a.located = a.disc()
	return a.located
}

// near returns at least the actors whose discs come within reach of the segment
// from p to q, in no order. The result is valid until the next call.
func (w *World) near(p, q geom.Vec3, reach float32) []*actor {
	if !w.usesIndex() {
		return w.actors
	}
	return w.index.Near(w.actors, p, q, reach)
}

// usesIndex reports whether the world has enough actors for the index to beat a scan.
func (w *World) usesIndex() bool { return len(w.actors) > w.scanLimit }

// reindex tells the index that a's disc has changed.
func (w *World) reindex(a *actor) {
	if w.usesIndex() {
		w.index.Move(a.located, a.disc())
	}
}
