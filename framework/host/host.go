package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"slices"
	"sync"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/guard"
)

var (
	// ErrClosed is matched when the host is shutting down, or has stopped.
	ErrClosed = errors.New("the host is closed")
	// ErrNoRoom is matched when no running room has an id.
	ErrNoRoom = errors.New("no such room")
	// ErrUnknownGame is matched when the host does not have a version of a game,
	// and cannot load it.
	ErrUnknownGame = errors.New("unknown game")
	// ErrBusy is matched when the host, or a room's inbox, is at its limit.
	ErrBusy = errors.New("busy")
)

// The causes with which a host's context ends tell its rooms what to do.
var (
	errAbortRooms   = errors.New("the host shut down")
	errSuspendRooms = errors.New("the host was closed")
)

// Host serves games to connections. It is safe for concurrent use.
type Host struct {
	opts    Options
	limits  Limits
	log     *slog.Logger
	data    *dataDir // nil without a folder
	storage Storage
	saving  keyLocks
	courier courier
	counts  counters

	ctx      context.Context
	cancel   context.CancelCauseFunc
	running  sync.WaitGroup // rooms
	tasks    sync.WaitGroup // every other goroutine
	stopOnce sync.Once
	stopErr  error

	// mu guards who is where. It is never held across I/O, a hook or a game's code,
	// and no message of a running match needs it. It is taken before the lock of a
	// session or an inbox.
	mu        sync.Mutex
	draining  bool
	emptied   chan struct{} // closed once draining has left no room
	catalog   catalog
	sessions  map[*session]struct{}
	listeners map[*net.Listener]struct{}
	rooms     map[string]*room   // running, by id
	coded     map[string]*room   // running, by code
	lobbies   map[string]*lobby  // private rooms that have not begun, by code
	ended     map[*room]struct{} // whose result a player may yet come for
	tokens    map[tokenHash]*seat
	reserved  map[reservation]*seat
	waiting   int
}

// New returns a running host. With a data folder it first restores the rooms
// that were running there; ctx bounds only that. End the host with
// [Host.Shutdown] or [Host.Close].
func New(ctx context.Context, opts Options) (*Host, error) {
	limits, err := opts.Limits.withDefaults()
	if err != nil {
		return nil, err
	}
	h := &Host{
		opts: opts, limits: limits, log: opts.Logger, storage: opts.Storage, saving: newKeyLocks(),
		emptied: make(chan struct{}), catalog: newCatalog(),
		sessions: map[*session]struct{}{}, listeners: map[*net.Listener]struct{}{},
		rooms: map[string]*room{}, coded: map[string]*room{}, lobbies: map[string]*lobby{}, ended: map[*room]struct{}{},
		tokens: map[tokenHash]*seat{}, reserved: map[reservation]*seat{},
	}
	h.courier.tasks = &h.tasks
	if h.log == nil {
		h.log = slog.New(slog.DiscardHandler)
	}
	h.ctx, h.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	if err := h.open(ctx); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func (h *Host) open(ctx context.Context) (err error) {
	for _, game := range h.opts.Games {
		if err := h.AddGame(game, nil); err != nil {
			return err
		}
	}
	if h.opts.DataDir == "" {
		if h.storage == nil {
			h.storage = new(MemoryStorage)
		}
		return nil
	}
	if h.data, err = openDataDir(h.opts.DataDir, h.opts.Sync); err != nil {
		return fmt.Errorf("data folder: %w", err)
	}
	if h.storage == nil {
		h.storage = FolderStorage{Dir: h.data.folder(storageFolder), Sync: h.opts.Sync}
	}
	return h.restoreRooms(ctx)
}

// Shutdown stops matchmaking and waits for the running rooms, whose players can
// still resume. If ctx ends first, it aborts those rooms and returns ctx's
// error. It then stops the host as [Host.Close] does.
func (h *Host) Shutdown(ctx context.Context) error {
	h.mu.Lock()
	h.drain()
	for _, l := range h.allLobbies() {
		l.dissolve(refusalStopping)
	}
	h.mu.Unlock()
	var err error
	select {
	case <-h.emptied:
	case <-ctx.Done():
		if h.Stats().Rooms > 0 {
			err = ctx.Err()
		}
	}
	return errors.Join(err, h.stop(errAbortRooms))
}

// Close stops the host now. With a data folder, running rooms stay in it for the
// next host to restore; without one they are aborted. Close ends every
// connection and listener and releases every game. It returns when no goroutine
// is left, so it waits for hooks and games' code, and they must not call it.
func (h *Host) Close() error {
	if h.data == nil {
		return h.stop(errAbortRooms)
	}
	return h.stop(errSuspendRooms)
}

// drain stops new rooms. The caller holds h.mu.
func (h *Host) drain() {
	if !h.draining && len(h.rooms) == 0 {
		close(h.emptied)
	}
	h.draining = true
}

func (h *Host) stop(cause error) error {
	h.stopOnce.Do(func() {
		h.mu.Lock()
		h.drain()
		h.cancel(cause)
		listeners, sessions := slices.Collect(maps.Keys(h.listeners)), slices.Collect(maps.Keys(h.sessions))
		h.mu.Unlock()
		for _, l := range listeners {
			_ = (*l).Close() // its owner may have closed it already
		}
		h.running.Wait()
		for _, s := range sessions {
			s.hangUp(nil)
		}
		h.mu.Lock()
		for r := range h.ended {
			r.expiry.Stop()
		}
		clear(h.ended)
		for _, v := range h.catalog.versions {
			h.withdraw(v)
		}
		h.mu.Unlock()
		h.tasks.Wait()
		if h.data != nil {
			h.stopErr = h.data.close()
		}
	})
	return h.stopErr
}

func (h *Host) suspending() bool { return errors.Is(context.Cause(h.ctx), errSuspendRooms) }

// logFailure logs err, with the stack if it is a panic.
func logFailure(log *slog.Logger, what string, err error) {
	if p, ok := errors.AsType[*framework.PanicError](err); ok {
		log = log.With("stack", p.Stack)
	}
	log.Error(what, "error", err)
}

// notify calls a hook that has no way to fail but a panic.
func notify(log *slog.Logger, name string, hook func()) {
	if err := guard.Run(func() error { hook(); return nil }); err != nil {
		logFailure(log, name+" failed", err)
	}
}
