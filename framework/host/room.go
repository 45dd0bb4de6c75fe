package host

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"log/slog"
	"math/bits"
	"sync"
	"time"

	"github.com/minigame/minigame/framework"
)

const (
	// maxBurst is how many due steps a room takes before it looks at its inbox.
	maxBurst = 8
	// maxLag is how far behind a room may fall. Time beyond that is given up, and
	// the match runs slow.
	maxLag = time.Second
)

// room is one live match. Its goroutine owns it, but for the inbox and where
// noted. Once the inbox is closed, nothing in it changes but the last group.
type room struct {
	host    *Host
	id      string
	key     gameKey
	code    string
	public  bool
	log     *slog.Logger
	inbox   inbox
	version *version
	game    *framework.Game
	params  map[string]string

	match      *framework.Match
	files      *roomFiles // nil without a data folder
	seats      []*seat
	seatOf     map[framework.PlayerID]*seat
	spectators []*ticket
	bots       sync.WaitGroup
	unsent     []*session // for the courier, at the end of the step

	epoch     time.Time // at which the match time was 0
	heldUntil time.Time // while set, the clock stands for players who were invited
	abandonAt time.Time
	due       time.Time // the earliest of those two and of the seats' takeovers
	open      bool      // to late joiners from the queue

	result *framework.Result
	fault  error // what stopped the room, if not its rules

	// These are under the host's lock.
	holds  int // its goroutine and each token that may come for the result
	expiry *time.Timer
}

// newRoom returns a room with a use of v. The caller holds h.mu.
func (h *Host) newRoom(v *version, id string, j journal) *room {
	v.uses++
	return &room{
		host: h, id: id, key: v.key, code: j.code, public: j.public, version: v, game: &v.game,
		log:    h.log.With("room", id, "game", v.key.id, "version", v.key.version),
		inbox:  inbox{limit: h.limits.Inbox, wake: make(chan struct{}, 1)},
		seatOf: map[framework.PlayerID]*seat{}, holds: 1,
	}
}

// launch lists r and starts its goroutine with begin. The caller holds h.mu.
func (h *Host) launch(r *room, begin func()) {
	h.rooms[r.id] = r
	if r.code != "" {
		h.coded[r.code] = r
	}
	for _, s := range r.seats {
		h.listToken(s)
	}
	h.running.Go(func() {
		begin()
		r.finish(r.run())
	})
}

// start takes a new match through its first step.
func (r *room) start() {
	h := r.host
	if r.fault = r.create(); r.fault != nil {
		logFailure(r.log, "the room could not start", r.fault)
		return
	}
	h.counts.started.Add(1)
	r.log.Info("room started", "content", r.game.ContentHash, "seats", len(r.seats))
	if h.opts.OnStart != nil {
		notify(r.log, "OnStart", func() { h.opts.OnStart(r.info()) })
	}
	for step := range r.match.Advance(0) {
		if r.commit(step) {
			for _, s := range r.seats {
				if s.ticket != nil {
					r.welcome(s.ticket, s)
				} else if s.IsAI && r.heldUntil.IsZero() {
					r.startBot(s, 0)
				}
			}
			for _, t := range r.spectators {
				r.welcome(t, nil)
			}
			r.dispatch(step)
		}
		break
	}
	r.setClock()
	r.review()
}

func (r *room) create() (err error) {
	cfg := framework.Config{Params: r.params}
	for _, s := range r.seats {
		cfg.Seats = append(cfg.Seats, framework.Seat{Player: s.Player, Private: s.private})
	}
	var seed [8]byte
	_, _ = rand.Read(seed[:]) // it never fails
	_, _ = rand.Read(cfg.Secret[:])
	cfg.Seed = binary.LittleEndian.Uint64(seed[:])
	data := r.host.data
	match, err := framework.NewMatch(*r.game, cfg, framework.MatchOptions{Load: r.load, Logger: r.log, SkipHashes: data == nil})
	if err != nil {
		return err
	}
	if data != nil {
		if r.files, err = data.create(r); err != nil {
			r.host.counts.diskErrors.Add(1)
			return errors.Join(err, match.Close())
		}
	}
	r.match = match
	return nil
}

// setClock lets the match time go on from where it stands. Rooms that start
// together would tick together, so each waits for its own share of one tick.
func (r *room) setClock() {
	r.epoch = time.Now().Add(-r.match.Now())
	if r.game.TickRate > 0 {
		const golden = 0x9E3779B97F4A7C15 // its multiples spread evenly however many there are
		phase, _ := bits.Mul64(r.host.counts.phases.Add(golden), uint64(time.Second)/uint64(r.game.TickRate))
		r.epoch = r.epoch.Add(time.Duration(phase))
	}
}

func (r *room) over() bool { return r.result != nil || r.fault != nil }

// run plays the match until it is over, and returns the events that it had taken
// from the inbox but not handled.
func (r *room) run() []event {
	timer := time.NewTimer(0)
	defer timer.Stop()
	// Every room would otherwise queue on the context's one channel at each wait.
	defer context.AfterFunc(r.host.ctx, r.inbox.rouse)()
	var events []event
	var timerAt time.Time // zero unless the timer is set for a wake
	for !r.over() {
		select {
		case <-r.inbox.wake:
		case <-timer.C:
			timerAt = time.Time{}
		}
		if r.host.ctx.Err() != nil {
			r.stop()
			break
		}
		now := time.Now()
		r.advance(now)
		events = r.inbox.swap(events)
		for i := range events {
			if r.over() {
				return events[i:]
			}
			r.handle(&events[i])
		}
		if !r.due.IsZero() && !now.Before(r.due) {
			r.meetDeadlines(now)
		}
		next := r.nextWake()
		if next.IsZero() {
			timer.Stop()
		} else if !next.Equal(timerAt) {
			timer.Reset(time.Until(next))
		}
		timerAt = next
	}
	return nil
}

func (r *room) stop() {
	if r.host.suspending() {
		r.fault = errSuspendRooms
		return
	}
	r.abort(errAbortRooms.Error())
}

func (r *room) nextWake() time.Time {
	at, ok := r.match.NextWake()
	if !ok || !r.heldUntil.IsZero() {
		return r.due
	}
	return earlier(r.due, r.epoch.Add(at))
}

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func (r *room) advance(now time.Time) {
	if !r.heldUntil.IsZero() {
		return
	}
	if at, ok := r.match.NextWake(); ok {
		if excess := now.Sub(r.epoch) - at - maxLag; excess > 0 {
			r.epoch = r.epoch.Add(excess)
			r.host.counts.timeLost.Add(int64(excess))
		}
	}
	began, steps := now, 0
	for step := range r.match.Advance(now.Sub(r.epoch)) {
		r.settle(step)
		ended := time.Now()
		if step.Input.Kind == framework.InputTick {
			r.host.counts.tick(ended.Sub(began))
		}
		if began, steps = ended, steps+1; steps == maxBurst || r.over() {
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
		r.settle(step)
	}
}
