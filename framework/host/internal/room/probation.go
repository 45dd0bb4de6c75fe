package room

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/minigame/minigame/framework/host/internal/store"
)

// A game can kill the process in ways that no recover catches, such as a stack
// overflow, and would do so again after each restart. From inside, that looks the
// same as kill -9. So a restored room writes down when its game is running, and
// only deaths that keep finding it running count against it.
const (
	maxStrikes = 4
	// probationSteps is how many steps clear a restored room.
	probationSteps = 256
	// botProbation is how long a new bot is watched. It runs many times a second,
	// however few steps its room takes.
	botProbation = 10 * time.Second
	// turnDelay is how long each rank of rooms has to queue for its replay before the next.
	turnDelay = 20 * time.Millisecond
	// maxTurnWait keeps a replay that never ends from holding up all others.
	maxTurnWait = 30 * time.Second
)

var errCrashLoop = errors.New("the process died several times while this room's game was running")

// probation is how far a restored room is trusted. Its bots call it too. A nil one
// is that of a room which began on this host.
type probation struct {
	stored   store.Log
	suspect  bool          // the last host died while this room's game was running
	repeated bool          // the last host died soon after restoring this room
	delay    time.Duration // before its replay is queued
	stepping bool          // the room's goroutine is counted in players

	mu        sync.Mutex
	trial     store.Trial // as last marked
	stepsLeft int
	players   int // goroutines that are running the game's code
}

// newProbation counts the strikes, from what the room was doing when the last host stopped.
func newProbation(stored store.Log, found store.Trial) *probation {
	p := &probation{stored: stored, trial: found, repeated: found.State != store.Cleared}
	switch found.State {
	case store.Alone, store.Playing:
		p.suspect = true
		p.trial.Strikes = min(found.Strikes, maxStrikes) + 1
	case store.Shared:
		p.suspect = true
	case store.Resting:
		p.trial.Strikes = max(found.Strikes, 1) - 1
	}
	return p
}

// rank orders the replays of a restart that has suspects. A suspect goes before
// the others and after them by turns, so that kills which keep coming at one moment
// of a restart do not keep hitting the same room.
func (p *probation) rank() int {
	const others = maxStrikes / 2
	switch strikes := int(p.trial.Strikes); {
	case !p.suspect:
		return others
	case strikes%2 == 0:
		return strikes / 2
	default:
		return others + 1 + strikes/2
	}
}

func (p *probation) mark(state store.TrialState) {
	p.trial.State = state
	_ = p.stored.Mark(p.trial) // a full disk is no reason to lose the room
}

// scheduleReplay runs a replay beside a few others or, for a suspect, alone.
func (p *probation) scheduleReplay(m *Manager, replay func() error) error {
	ctx, cancel := context.WithTimeout(m.ctx, maxTurnWait)
	defer cancel()
	weight, state := int64(1), store.Shared
	if p.suspect {
		weight, state = m.maxReplays, store.Alone
	}
	time.Sleep(p.delay)
	switch {
	case m.replays.Acquire(ctx, weight) == nil:
		defer m.replays.Release(weight)
	case m.ctx.Err() != nil:
		return m.ctx.Err()
	default:
		state = store.Shared
	}
	p.mark(state)
	defer p.mark(store.Resting)
	p.stepsLeft = probationSteps
	return replay()
}

// markRunning is called before and after the room's own calls of its game.
func (r *room) markRunning(running bool) {
	if p := r.probation; p != nil && p.stepping != running {
		p.stepping = running
		p.setRunning(running)
	}
}

// setRunning is called before and after the live play of a room that has lost two hosts in a row. A step
// that kills is never recorded, so its replay proves nothing.
func (p *probation) setRunning(begins bool) {
	if p == nil || !p.repeated {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	state := store.Resting
	if begins {
		p.players++
	} else {
		p.players--
	}
	if p.players > 0 {
		state = store.Playing
	}
	if p.stepsLeft > 0 && state != p.trial.State {
		p.mark(state)
	}
}

func (p *probation) countStep() { p.countDown(1) }

func (p *probation) clear() { p.countDown(probationSteps) }

func (p *probation) countDown(steps int) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stepsLeft > 0 && p.stepsLeft <= steps {
		p.trial.Strikes = 0
		p.mark(store.Cleared)
	}
	p.stepsLeft = max(p.stepsLeft-steps, 0)
}
