package behavior

import (
	"slices"
	"time"
)

// Tick advances the clock by dt, and runs everything that falls due, its end
// included, in order of exact time. Actors stand still meanwhile, but for those
// of [World.SweepActor]. A dt of 0 or
// less does nothing, except to finish a tick that [World.TickUntilRequest] or
// [World.Mirror] left open.
func (w *World) Tick(dt time.Duration) {
	if w.open(dt) {
		w.advance(false)
		w.close()
	}
}

// TickUntilRequest is [World.Tick], but pauses after each timeline entry, hit,
// buff tick or expiry that emits a request: AttributeEffectRequested,
// DisplaceRequested or CustomRequested. It returns how far the clock went.
//
// While paused is true the tick is open: drain the events, carry them out, and
// drain again until there are none, since a death or a report can make requests too.
// Then call again with what is left of dt, even if that is 0. An actor that the game
// marks dead in between strikes no later blow, not even at the same instant.
func (w *World) TickUntilRequest(dt time.Duration) (advanced time.Duration, paused bool) {
	start := w.now
	if !w.open(dt) {
		return 0, false
	}
	if paused = w.advance(true); !paused {
		w.close()
	}
	return w.now - start, paused
}

// open starts a tick, or resumes the open one, and reports whether there is one.
func (w *World) open(dt time.Duration) bool {
	if dt <= 0 && !w.ticking {
		return false
	}
	if w.retether {
		w.retether = false
		w.breakTethers()
	}
	horizon := w.now + min(max(dt, 0), maxTime-w.now)
	fresh := !w.ticking
	if fresh {
		w.ticking, w.tickStart = true, w.now
	} else if horizon == w.horizon && !w.replan {
		return true
	}
	w.horizon, w.tickEnd, w.replan = horizon, horizon, false
	w.index.Tune(w.actors)
	w.plan(fresh)
	return true
}

// plan steers the projectiles and solves their contacts. A large world's tick is
// mostly waiting for memory, so this is the only pass over them all. Each batch
// is swept first: in so short a loop its cache misses overlap.
func (w *World) plan(steer bool) {
	// Mirrored ones come last and need only steering, so following a server's
	// events does not take a pass for each.
	if !steer && len(w.projectiles) > 0 && w.projectiles[0].key.isMirrored() {
		return
	}
	const batchSize = 32
	live := w.projectiles[:0]
	for batch := range slices.Chunk(w.projectiles, batchSize) {
		first := len(live)
		live = w.appendLive(live, batch)
		for _, p := range live[first:] {
			if steer && p.homing {
				w.steer(p)
			}
			if p.def.hasCourse {
				w.follow(p)
			}
			if w.planContacts(p) {
				w.schedule(&p.timer)
			}
		}
	}
	w.projectiles = live
}

// advance runs the agenda up to the horizon, and reports whether it paused.
func (w *World) advance(untilRequest bool) bool {
	w.request = false
	for {
		next, due := w.agenda.main.First(w.horizon)
		if next == nil {
			break
		}
		w.now = due.At
		next.Owner.run(w, due.Phase)
		w.trimProjectiles()
		if untilRequest && w.request {
			return true
		}
	}
	w.now = w.horizon
	return false
}

func (w *World) close() {
	if !w.opts.SkipMoveEvents {
		w.sweepProjectiles()
		for _, p := range w.projectiles {
			w.reportMove(p, min(w.now, p.end))
		}
	}
	w.endSweeps()
	w.ticking = false
}

// begin and settle enclose every call from outside a tick that can make
// something due at once.
func (w *World) begin() { w.settling = true }

func (w *World) settle() {
	for {
		next, due := w.agenda.urgent.First(never)
		if next == nil {
			break
		}
		next.Owner.run(w, due.Phase)
	}
	w.settling = false
	w.trimProjectiles()
}

// trimProjectiles keeps removed projectiles from piling up until the next plan.
func (w *World) trimProjectiles() {
	if len(w.projectiles) > 2*w.liveProjectiles {
		w.sweepProjectiles()
	}
}
