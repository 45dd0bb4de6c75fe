package behavior

import (
	"slices"
	"time"
)

// Tick advances the clock by dt, and runs everything that falls due, its end
// included, in order of exact time. Actors stand still meanwhile. A dt of 0 or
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
// call again with what is left of dt, even if that is 0. An actor that the game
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
	horizon := w.now + min(max(dt, 0), maxTime-w.now)
	fresh := !w.ticking
	if fresh {
		w.ticking, w.tickStart = true, w.now
	} else if horizon == w.horizon && !w.replan {
		return true
	}
	w.horizon, w.replan = horizon, false
	w.index.tune(w.actors)
	for batch := range slices.Chunk(w.projectiles, planBatch) {
		w.plan(batch, fresh)
	}
	return true
}

const planBatch = 32

// plan steers a batch of projectiles and solves their contacts. It picks out
// those that need it first: in so short a loop their cache misses overlap, and
// in a large world those are most of a tick.
func (w *World) plan(batch []*projectile, steer bool) {
	active := make([]*projectile, 0, planBatch)
	for _, p := range batch {
		if !p.removed && (p.homing || p.collides()) {
			active = append(active, p)
		}
	}
	for _, p := range active {
		if steer && p.homing {
			w.steer(p)
		}
		if w.planContacts(p) {
			w.schedule(&p.timer)
		}
	}
}

// advance runs the agenda up to the horizon, and reports whether it paused.
func (w *World) advance(untilRequest bool) bool {
	w.request = false
	for q := &w.agenda.main; len(q.items) > 0 && q.items[0].at <= w.horizon; {
		next := q.items[0]
		w.now = next.at
		next.timer.runner.run(w, next.phase)
		w.trimProjectiles()
		if untilRequest && w.request {
			return true
		}
	}
	w.now = w.horizon
	return false
}

func (w *World) close() {
	w.sweepProjectiles()
	if !w.opts.SkipMoveEvents {
		for _, p := range w.projectiles {
			w.reportMove(p, min(w.now, p.end))
		}
	}
	w.ticking = false
}

// begin and settle enclose every call from outside a tick that can make
// something due at once.
func (w *World) begin() { w.settling = true }

func (w *World) settle() {
	for q := &w.agenda.urgent; len(q.items) > 0; {
		q.items[0].timer.runner.run(w, q.items[0].phase)
	}
	w.settling = false
	w.trimProjectiles()
}

// trimProjectiles keeps removed projectiles from piling up before a tick closes.
func (w *World) trimProjectiles() {
	if len(w.projectiles) > 2*w.liveProjectiles {
		w.sweepProjectiles()
	}
}
