package behavior

import (
	"slices"
	"time"
)

// Tick advances the clock by dt, and runs everything that falls due, its end included, in
// order of exact time. Actors stand still meanwhile, except those moved with
// [World.SweepActor]. A dt of 0 or less does nothing, except to finish a tick that
// [World.TickUntilRequest] or [World.Mirror] left open.
func (w *World) Tick(dt time.Duration) {
	if w.openTick(dt) {
		w.advance(false)
		w.closeTick()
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
	if !w.openTick(dt) {
		return 0, false
	}
	paused = w.advance(true)
	if !paused {
		w.closeTick()
	}
	return w.now - start, paused
}

// openTick starts a tick, or resumes the open one, and reports whether there is one.
func (w *World) openTick(dt time.Duration) bool {
	if dt <= 0 && !w.ticking {
		return false
	}
	if w.tethersStale {
		w.tethersStale = false
		w.breakTethers()
	}
	horizon := w.now + min(max(dt, 0), maxTime-w.now)
	fresh := !w.ticking
	if fresh {
		w.ticking, w.tickStart = true, w.now
	} else if horizon == w.horizon && !w.contactsStale {
		return true
	}
	w.horizon, w.tickEnd, w.contactsStale = horizon, horizon, false
	w.index.Tune(w.actors)
	w.planProjectiles(fresh)
	return true
}

// planProjectiles steers the projectiles and solves their contacts. A large world's tick is
// mostly waiting for memory, so this is the only pass over them all. Each batch is
// compacted first: in so short a loop its cache misses overlap.
func (w *World) planProjectiles(steer bool) {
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
				w.followActor(p)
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
	w.requestEmitted = false
	for {
		next, due := w.agenda.main.First(w.horizon)
		if next == nil {
			break
		}
		w.now = due.At
		next.Owner.run(w, due.Phase)
		w.compactIfSparse()
		if untilRequest && w.requestEmitted {
			return true
		}
	}
	w.now = w.horizon
	return false
}

func (w *World) closeTick() {
	if !w.opts.SkipMoveEvents {
		w.compactProjectiles()
		for _, p := range w.projectiles {
			w.emitMoved(p, min(w.now, p.end))
		}
	}
	w.endSweeps()
	w.ticking = false
}

// beginCall and endCall enclose every public call, other than a tick, that can make
// something due at once. endCall runs those things.
func (w *World) beginCall() { w.inCall = true }

func (w *World) endCall() {
	for {
		next, due := w.agenda.urgent.First(never)
		if next == nil {
			break
		}
		next.Owner.run(w, due.Phase)
	}
	w.inCall = false
	w.compactIfSparse()
}

// compactIfSparse keeps removed projectiles from piling up until the next planProjectiles.
func (w *World) compactIfSparse() {
	if len(w.projectiles) > 2*w.liveProjectiles {
		w.compactProjectiles()
	}
}
