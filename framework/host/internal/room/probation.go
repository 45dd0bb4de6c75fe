package room

import (
	"context"
	"errors"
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
	// turnDelay is how long each rank of rooms has to get in line before the next.
	turnDelay = 20 * time.Millisecond
	// maxTurnWait keeps a replay that never ends from holding up all others.
	maxTurnWait = 30 * time.Second
)

var errKiller = errors.New("the process died several times while this room's game was running, and no other was being restored")

// probation is how far a restored room is trusted.
type probation struct {
	trial     store.Trial // as last marked
	suspect   bool        // the last host died while this room's game was running
	repeated  bool        // the last host died soon after restoring this room
	stepsLeft int
	delay     time.Duration // before its replay gets in line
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

// newProbation judges the trial that the last host left.
func newProbation(found store.Trial) probation {
	p := probation{trial: found, repeated: found.State != store.Cleared}
	switch found.State {
	case store.Alone:
		p.suspect = true
		p.trial.Strikes = min(found.Strikes, maxStrikes) + 1
	case store.Shared:
		p.suspect = true
	case store.Resting:
		p.trial.Strikes = max(found.Strikes, 1) - 1
	}
	return p
}

func (r *room) mark(state store.TrialState) {
	r.probation.trial.State = state
	_ = r.stored.Mark(r.probation.trial) // a full disk is no reason to lose the room
}

// inTurn runs a replay beside a few others or, for a suspect, alone.
func (r *room) inTurn(replay func() error) error {
	m, p := r.manager, &r.probation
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
	r.mark(state)
	defer r.mark(store.Resting)
	p.stepsLeft = probationSteps
	return replay()
}

// markRunning brackets the steps of a room that has lost two hosts in a row. A
// step that kills is never recorded, so its replay proves nothing.
func (r *room) markRunning(running bool) {
	p := &r.probation
	switch {
	case p.stepsLeft == 0 || !p.repeated:
	case running && p.trial.State != store.Alone:
		r.mark(store.Alone)
	case !running && p.trial.State != store.Resting:
		r.mark(store.Resting)
	}
}

func (r *room) countStep() {
	if p := &r.probation; p.stepsLeft > 1 {
		p.stepsLeft--
	} else {
		r.clearProbation()
	}
}

func (r *room) clearProbation() {
	if r.probation.stepsLeft > 0 {
		r.probation = probation{}
		r.mark(store.Cleared)
	}
}
