package room

import (
	"time"

	"github.com/minigame/minigame/framework"
)

// warning tells games that the host is about to stop.
type warning struct{ deadline time.Time }

// Warn tells the games that listen for it when they will be aborted. The zero time
// says only that the host is draining, and is ignored after another warning.
func (m *Manager) Warn(deadline time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if deadline.IsZero() && m.warning.Load() != nil {
		return
	}
	m.warning.Store(&warning{deadline})
	m.wakeDrainListeners()
}

// Rewarn has rooms check again whether to warn their games. Call it when the last host
// that could take over a game may have gone.
func (m *Manager) Rewarn() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.wakeDrainListeners()
}

func (m *Manager) wakeDrainListeners() {
	for r := range m.drainListeners {
		r.inbox.wakeUp()
	}
}

// Draining reports whether Drain has been called.
func (m *Manager) Draining() bool { return m.open.Err() != nil }

func (m *Manager) listenForDrain(r *room) (stop func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.drainListeners[r] = struct{}{}
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.drainListeners, r)
	}
}

func (r *room) warnOfDrain() {
	w := r.manager.warning.Load()
	if w == r.warned || r.over() || !r.game.Features.Has(framework.FeatureDrain) {
		return
	}
	if r.manager.canHandOver(r.key) {
		return // its match will go on
	}
	r.warned = w
	in := input{Kind: framework.InputDrain}
	if !w.deadline.IsZero() {
		in.Remaining = max(time.Until(w.deadline), time.Nanosecond)
	}
	if step, err := r.match.Apply(in); err == nil {
		r.recordAndSend(step)
	}
}
