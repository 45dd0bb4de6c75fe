package room

import (
	"context"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/catalog"
	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/notice"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/framework/replay"
)

const (
	// maxBurst is how many due steps a room takes before it looks at its inbox.
	maxBurst = 8
	// maxLag is how far a room may fall behind the clock, or its store behind the
	// room. Time beyond that is given up, and the match runs slow.
	maxLag = time.Second
)

// input is what a room's match takes.
type input = framework.Input[framework.Message]

// room is one live match, and a message.Room. Its goroutine owns all of it but
// the inbox and, once that is closed, the ending.
type room struct {
	manager *Manager
	cfg     *Config
	stage   stage // under the manager's lock
	log     *slog.Logger
	inbox   inbox
	ending  *ending
	leaving atomic.Bool // it is to be handed over

	id        string
	key       message.Game
	code      string
	public    bool // it takes late joiners from its queue
	queue     string
	rating    int32
	fromLobby bool // it was not made by the server, and so has a rating
	lasting   bool // it goes on without people
	params    map[string]string
	lease     catalog.Lease
	game      *framework.Game         // nil without a lease
	stats     *report.Game            // likewise
	summary   atomic.Pointer[summary] // nil once it is over

	match        *framework.Match
	seats        []*seat
	seatOf       map[framework.PlayerID]*seat
	players      []framework.Player // parallel to seats; shared, and so only appended to
	tokens       tokens
	dismissed    []endedSeat          // seats whose players were dismissed, oldest first
	forgotten    []framework.PlayerID // since the last checkpoint
	seatsChanged bool                 // by the game; see reactToSeatChanges
	spectators   []message.Peer
	standIns     []framework.PlayerID             // as last sent to clients
	overflowedAt map[framework.PlayerID]time.Time // when a resume last failed for the size of its view
	bots         sync.WaitGroup
	stalled      bool // it has waited for the store for long, and takes nobody from the queue
	vacant       int  // free seats, as last reported to the queue

	stored     store.Log        // nil without a store
	recorder   *replay.Recorder // likewise
	outgoing   outgoing
	notices    *notice.Outbox // nil if the server is told nothing
	unsentAsks []unsentAsk
	warned     *warning   // the last drain warning that the game got
	adoption   *adoption  // nil for a room that began on this host
	probation  *probation // likewise

	epoch         time.Time // at which the match time was 0
	heldUntil     time.Time // while set, the clock stands for players who were invited
	abandonAt     time.Time
	refillAt      time.Time
	expectedUntil time.Time // after a move, by when players must have been attached again
	due           time.Time // the earliest of those, and of the seats' and the asks' deadlines

	result     *framework.Result
	fault      error // what stopped the room, if not its rules
	gameFailed bool  // the game failed, so its result means nothing
	incomplete bool  // the recording lacks a step
	savesLeft  bool  // it has its result, but the next host must apply its last saves
	suspended  bool  // the room stays in the store, for another host
}

// list makes the room known by its id and its code.
func (r *room) list() {
	listing := directory.Listing{Game: r.key, Room: r}
	r.cfg.Directory.Rooms.Put(r.id, listing)
	if r.code != "" {
		r.cfg.Directory.Codes.Put(r.code, listing)
	}
}

func (r *room) unlist() {
	r.summary.Store(nil)
	listing := directory.Listing{Game: r.key, Room: r}
	r.cfg.Directory.Rooms.Remove(r.id, listing)
	r.cfg.Directory.Codes.Remove(r.code, listing)
	r.manager.moveTo(r, finished)
}

func (r *room) useLease(lease catalog.Lease) {
	r.lease, r.game, r.stats = lease, lease.Game(), r.cfg.Counts.Game(report.Key{Game: r.key.ID, Version: r.key.Version})
}

func (r *room) over() bool { return r.result != nil || r.fault != nil }

// fail stops the room. Only the first cause is kept.
func (r *room) fail(err error) {
	if r.fault == nil {
		r.fault = err
	}
}

// run plays the match until it is over, and returns the events that it had taken
// from the inbox but not handled.
func (r *room) run() []event {
	timer := time.NewTimer(math.MaxInt64)
	defer timer.Stop()
	r.inbox.wakeUp()
	// Every room would otherwise queue on the context's one channel at each wait.
	defer context.AfterFunc(r.manager.ctx, r.inbox.wakeUp)()
	if !r.over() && r.game.Features.Has(framework.FeatureDrain) {
		defer r.manager.listenForDrain(r)()
	}
	var events []event
	var timerAt time.Time // zero unless the timer is set for a wake
	for !r.over() {
		r.markRunning(false)
		select {
		case <-r.inbox.wake:
		case <-timer.C:
			timerAt = time.Time{}
		}
		r.markRunning(true)
		if !r.keepRunning() {
			break
		}
		now := time.Now()
		r.advance(now)
		r.applyServerInput()
		r.finishBatch()
		events = r.inbox.swap(events)
		for i := range events {
			if !r.keepRunning() {
				return events[i:]
			}
			r.handle(&events[i])
			r.finishBatch()
		}
		if !r.due.IsZero() && !now.Before(r.due) {
			r.handleDeadlines(now)
			r.finishBatch()
		}
		if next := r.nextWake(); !next.Equal(timerAt) {
			timerAt = r.wakeAt(timer, next)
		}
	}
	return nil
}

func (r *room) finishBatch() {
	r.reactToSeatChanges()
	if r.draftCanWaitForTick() {
		r.outgoing.unflushed.flush(r.manager)
	} else {
		r.submit()
	}
}

// reactToSeatChanges acts on what the game has done to its seats. That may take further
// steps, so it must wait until the game's own is no longer in use.
func (r *room) reactToSeatChanges() {
	for r.seatsChanged {
		r.seatsChanged = false
		r.abortIfDeserted()
		r.updateDeadlines()
	}
}

// wakeAt has the room wake at a time, or with the zero time not at all. It returns
// what the timer is set for.
func (r *room) wakeAt(timer *time.Timer, at time.Time) time.Time {
	if wait := time.Until(at); wait > 0 {
		timer.Reset(wait)
		return at
	}
	timer.Stop()
	if !at.IsZero() {
		r.inbox.wakeUp()
	}
	return time.Time{}
}

// keepRunning waits for a store that is behind, ends the match if the host is stopping, and
// reports whether the match is still running.
func (r *room) keepRunning() bool {
	if !r.over() && r.storeIsBehind() {
		r.pauseForStore()
	}
	switch {
	case r.over():
	case r.manager.ctx.Err() == nil && !r.leaving.Load():
		return true
	case r.leaving.Load() || r.manager.suspending() || r.manager.canHandOver(r.key):
		r.suspended = true
		r.fail(errSuspendRooms)
	default:
		r.abort(errAbortRooms.Error())
	}
	return false
}

// setClock lets the match time go on from where it stands.
func (r *room) setClock() {
	r.epoch = time.Now().Add(-r.match.Now())
	if r.game.TickRate > 0 {
		r.epoch = r.manager.slots.place(r.epoch, r.game.TickRate)
	}
}

func (r *room) nextWake() time.Time {
	at, ok := r.match.NextWake()
	if !ok || !r.heldUntil.IsZero() {
		return r.due
	}
	return earlier(r.due, r.epoch.Add(at))
}

// earlier returns the earlier of two deadlines. The zero time means none.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// advance takes the ticks and timers that are due.
func (r *room) advance(now time.Time) {
	if !r.heldUntil.IsZero() {
		return
	}
	if at, ok := r.match.NextWake(); ok {
		if excess := now.Sub(r.epoch) - at - maxLag; excess > 0 {
			r.epoch = r.epoch.Add(excess)
			r.cfg.Counts.TimeLost.Add(int64(excess))
		}
	}
	began, steps := now, 0
	for step := range r.match.Advance(now.Sub(r.epoch)) {
		r.recordAndSend(step)
		r.submit()
		ended := time.Now()
		if step.Input.Kind == framework.InputTick {
			r.cfg.Counts.AddTick(r.stats, ended.Sub(began))
		}
		began = ended
		steps++
		if steps == maxBurst || r.over() {
			break
		}
	}
}

func (r *room) abort(cause string) {
	if r.over() {
		return
	}
	if step, err := r.match.Abort(cause); err == nil {
		r.log.Info("aborting the room", "cause", cause)
		r.recordAndSend(step)
	}
}
