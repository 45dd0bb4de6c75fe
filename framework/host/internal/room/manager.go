// Package room runs matches. Each room has one goroutine, which owns its match,
// seats and clock. Messages come in through its inbox, and all that goes out
// waits, in order, until the step that caused it has been stored.
package room

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/catalog"
	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/notice"
	"github.com/minigame/minigame/framework/host/internal/quota"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/framework/host/internal/saves"
	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/protocol"
)

// Config is the rooms' limits and neighbours. host.Limits says what the limits
// mean.
type Config struct {
	Rooms, Spectators, Inbox, OutboxBytes, Notices int
	SeatBytes                                      quota.Rate
	Grace, Vacate, Abandon, Silence                time.Duration

	OnStart func(message.RoomInfo) // may be nil, as may OnEnd
	OnEnd   func(message.RoomInfo, framework.Result)

	Cluster *Cluster // nil for a host on its own

	Store      store.Store // nil records nothing
	Saves      *saves.Keeper
	Dispatcher *notice.Dispatcher
	Catalog    *catalog.Catalog
	Directory  *directory.Directory
	Quota      *quota.Accounts
	Counts     *report.Counters
	Log        *slog.Logger
}

// Queue is where a room reports its free seats and its end, and returns a ticket
// that it has no seat for.
type Queue interface {
	// Reserve lists a seat under the user of a ticket that reclaims, or else deals with
	// the ticket and reports false.
	Reserve(t message.Ticket, seat directory.UserSeat) bool
	Vacancy(v message.Vacancy)
	Queue(t message.Ticket, game message.Game)
	Rematch(r message.Rematch)
}

// The causes with which a manager's context ends tell its rooms what to do.
var (
	errAbortRooms   = errors.New("the host shut down")
	errSuspendRooms = errors.New("the host was closed")
)

// Manager starts, restores, counts and stops rooms. It is safe for concurrent
// use.
type Manager struct {
	cfg     Config
	queue   Queue
	flusher message.Flusher

	ctx        context.Context
	stop       context.CancelCauseFunc
	open       context.Context // ends at Drain
	drain      context.CancelFunc
	slots      tickSlots
	replays    *semaphore.Weighted // a replay takes one, or all to run alone
	maxReplays int64
	begun      chan struct{}           // closed once restored rooms may run
	warning    atomic.Pointer[warning] // the latest; nil before a drain

	mu             sync.Mutex
	counts         [stages]int   // of rooms
	idle           chan struct{} // closed once draining has left no goroutine
	endings        map[*ending]struct{}
	drainListeners map[*room]struct{}
}

// NewManager returns a manager, which needs [Manager.Connect] before any other call.
func NewManager(cfg Config) *Manager {
	m := &Manager{
		cfg: cfg, maxReplays: 4 * int64(runtime.GOMAXPROCS(0)), slots: tickSlots{began: time.Now()},
		begun: make(chan struct{}), idle: make(chan struct{}), endings: map[*ending]struct{}{}, drainListeners: map[*room]struct{}{},
	}
	if cfg.Cluster != nil {
		m.maxReplays = max(m.maxReplays, minSharedReplays)
	}
	m.replays = semaphore.NewWeighted(m.maxReplays)
	m.ctx, m.stop = context.WithCancelCause(context.Background())
	m.open, m.drain = context.WithCancel(m.ctx)
	return m
}

// Connect gives the rooms the parts that are made after the manager.
func (m *Manager) Connect(queue Queue, flusher message.Flusher) { m.queue, m.flusher = queue, flusher }

// Check says why no room could start now.
func (m *Manager) Check() *framework.Refusal {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.check()
}

func (m *Manager) check() *framework.Refusal {
	switch {
	case m.open.Err() != nil:
		return message.Stopping
	case m.counts[running]+m.counts[restoring] >= m.cfg.Rooms:
		return message.Refuse(protocol.CodeBusy, "the host is at its limit of %d rooms", m.cfg.Rooms)
	case m.counts[running]+m.counts[restoring]+m.cfg.Dispatcher.EndedRooms() >= m.cfg.Rooms:
		return message.Refuse(protocol.CodeBusy, "the server has yet to hear how too many matches ended")
	}
	return nil
}

// newRoom returns a room of a game in the catalog, which the caller launches.
func (m *Manager) newRoom(game message.Game) (*room, *framework.Refusal) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if refusal := m.check(); refusal != nil {
		return nil, refusal
	}
	lease, served := m.cfg.Catalog.Lease(game)
	if !served {
		return nil, message.Retired
	}
	r := m.makeRoom(directory.NewRoomID(), game, running)
	r.useLease(lease)
	return r, nil
}

// stage is how a manager counts a room that has a goroutine.
type stage uint8

const (
	restoring stage = iota
	running
	finished
	stages
)

// makeRoom returns a room that is counted. The caller holds m.mu.
func (m *Manager) makeRoom(id string, game message.Game, at stage) *room {
	r := &room{
		manager: m, cfg: &m.cfg, stage: at, id: id, key: game,
		log:    m.cfg.Log.With("room", id, "game", game.ID, "version", game.Version),
		inbox:  inbox{limit: m.cfg.Inbox, wake: make(chan struct{}, 1)},
		seatOf: map[framework.PlayerID]*seat{}, tokens: tokens{},
	}
	m.counts[at]++
	return r
}

func (m *Manager) moveTo(r *room, next stage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.counts[r.stage]--
	m.counts[next]++
	r.stage = next
}

// launch runs r from begin to its end.
func (m *Manager) launch(r *room, begin func()) {
	go func() {
		begin()
		r.finish(r.run())
		m.mu.Lock()
		defer m.mu.Unlock()
		m.counts[r.stage]--
		m.closeIfIdle()
	}()
}

func (m *Manager) closeIfIdle() {
	select {
	case <-m.idle:
	default:
		if m.counts == [stages]int{} && m.open.Err() != nil {
			close(m.idle)
		}
	}
}

// Drain starts no more rooms, and leaves those that cannot be restored yet for
// the next host. It returns a channel that is closed when no room is left.
func (m *Manager) Drain() <-chan struct{} {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.drain()
	m.closeIfIdle()
	return m.idle
}

// StopTimeout is how long a stopping host waits for a storage or a hook that is stuck.
// With a store, the next host does what this one gives up.
func (m *Manager) StopTimeout() time.Duration {
	if m.cfg.Store != nil {
		return 300 * time.Millisecond
	}
	return time.Second
}

// Stop ends all rooms and waits for them. With suspend they stay in the store for
// the next host, if there is a store; otherwise they are aborted.
func (m *Manager) Stop(suspend bool) {
	stored := m.cfg.Store != nil
	if suspend && stored {
		m.stop(errSuspendRooms)
	} else {
		m.stop(errAbortRooms)
	}
	switch idle := m.Drain(); {
	case stored:
		// A load that is given up fails in the game, which a suspended match must not.
		// A cluster's own storage ends its loads when the host leaves.
		m.cfg.Saves.WaitOrGiveUp(idle, m.StopTimeout(), !suspend && (m.cfg.Cluster == nil || !m.cfg.Cluster.SavesInStore))
	case !suspend:
		m.cfg.Saves.WaitOrGiveUp(idle, m.StopTimeout(), true)
	default:
		<-idle // the caller has set no deadline, and these saves get no second chance
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for e := range m.endings {
		e.expiry.Stop()
	}
	clear(m.endings)
}

func (m *Manager) suspending() bool { return errors.Is(context.Cause(m.ctx), errSuspendRooms) }

// Count returns how many rooms are running, how many are being restored, and how
// many have ended and keep their result for a player.
func (m *Manager) Count() (runningRooms, restoringRooms, endedRooms int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.counts[running], m.counts[restoring], len(m.endings)
}
