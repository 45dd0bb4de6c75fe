package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/catalog"
	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/disk"
	"github.com/minigame/minigame/framework/host/internal/lobby"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/quota"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/framework/host/internal/room"
	"github.com/minigame/minigame/framework/host/internal/router"
	"github.com/minigame/minigame/framework/host/internal/saves"
	"github.com/minigame/minigame/framework/host/internal/session"
	"github.com/minigame/minigame/framework/host/internal/store"
)

var (
	// ErrClosed is matched when the host is shutting down, or has stopped.
	ErrClosed = message.ErrClosed
	// ErrNoRoom is matched when no running room has an id.
	ErrNoRoom = message.ErrNoRoom
	// ErrUnknownGame is matched when the host does not have a version of a game,
	// and cannot load it.
	ErrUnknownGame = message.ErrUnknownGame
	// ErrBusy is matched when the host, or a room's inbox, is at its limit.
	ErrBusy = message.ErrBusy
)

// Host serves games to connections. It is safe for concurrent use.
type Host struct {
	opts      Options      // with the limits' defaults filled in
	log       *slog.Logger // throttled, for what strangers can cause
	counts    report.Counters
	directory directory.Directory

	reserve  *disk.Reserve // nil if the host has no files
	store    store.Store   // nil without a folder
	saves    *saves.Keeper
	catalog  *catalog.Catalog
	quota    *quota.Book
	rooms    *room.Manager
	lobby    *lobby.Lobby
	sessions *session.Server

	listeners sync.Map // its keys are the *net.Listener of each Serve
	stopping  atomic.Bool
	stopOnce  sync.Once
	stopErr   error
	stopped   chan struct{} // closed when no goroutine is left
}

// New returns a running host. End it with [Host.Shutdown] or [Host.Close].
//
// With a data folder, it restores the rooms that were running there. Once it has
// read their tokens, it waits for them for a few seconds at most, and not past ctx's
// deadline. Any that need longer come back in the background, and their players
// wait. If ctx is cancelled, New fails, and leaves the rooms for the next host.
func New(ctx context.Context, opts Options) (*Host, error) { return newHost(ctx, opts, disk.OS{}) }

func newHost(ctx context.Context, opts Options, files disk.Disk) (*Host, error) {
	limits, err := opts.Limits.withDefaults()
	if err != nil {
		return nil, err
	}
	frames := opts.Limits.frameAllowance(limits)
	opts.Limits = limits
	if opts.Logger == nil {
		opts.Logger = slog.New(slog.DiscardHandler)
	}
	h := &Host{opts: opts, log: report.Throttle(opts.Logger), stopped: make(chan struct{})}
	if err := h.openFiles(files); err != nil {
		return nil, fmt.Errorf("data folder: %w", err)
	}
	h.connectParts(ctx, frames)
	if err := h.start(ctx); err != nil {
		defer h.waitUntil(ctx)
		return nil, errors.Join(err, h.stop(true))
	}
	return h, nil
}

// openFiles opens the store and the storage.
func (h *Host) openFiles(files disk.Disk) (err error) {
	dir, storage := h.opts.DataDir, h.opts.Storage
	if storage == nil && dir != "" {
		storage = FolderStorage{Dir: filepath.Join(dir, store.ValuesFolder), Sync: h.opts.Sync}
	} else if storage == nil {
		storage = new(MemoryStorage)
	}
	folder, inFolder := storage.(FolderStorage)
	if pointer, ok := storage.(*FolderStorage); ok {
		folder, inFolder = *pointer, true
	}
	if dir != "" || inFolder {
		h.reserve = disk.NewReserve(files)
	}
	if inFolder {
		storage = folder.on(h.reserve)
	}
	h.saves = saves.NewKeeper(storage)
	if dir == "" {
		return nil
	}
	if h.store, err = store.OpenFolder(store.FolderOptions{Dir: dir, Sync: h.opts.Sync, Disk: files, Brief: h.reserve}); err != nil {
		h.reserve.Close()
	}
	return err
}

// connectParts makes the parts, each from those before it. Hooks get the values of ctx.
func (h *Host) connectParts(ctx context.Context, frames quota.Rate) {
	l := h.opts.Limits
	h.catalog = catalog.New(ctx, catalog.Config{Load: h.opts.Load, Miss: l.Miss, Idle: l.Idle, Log: h.log})
	h.quota = quota.NewBook(quota.Limits{Places: l.Places, Joins: l.Joins, WrongCodes: l.WrongCodes, ByAddress: l.ByAddress})
	h.rooms = room.NewManager(room.Config{
		Rooms: l.Rooms, Spectators: l.Spectators, Inbox: l.Inbox, OutboxBytes: l.OutboxBytes, SeatBytes: l.seatAllowance(),
		Grace: l.Grace, Abandon: l.Abandon, Silence: l.Silence, OnStart: h.onStart, OnEnd: h.onEnd,
		Store: h.store, Saves: h.saves, Catalog: h.catalog, Directory: &h.directory, Quota: h.quota, Counts: &h.counts, Log: h.opts.Logger,
	})
	h.lobby = lobby.New(lobby.Config{
		BotWait: l.BotWait, KeepPlace: min(l.Grace, l.Abandon), Spectators: l.Spectators,
		Catalog: h.catalog, Directory: &h.directory, Quota: h.quota, Rooms: h.rooms,
	})
	descriptors := disk.MaxDescriptors()
	h.sessions = session.NewServer(ctx, session.Config{
		Connections: l.Connections, FrameBytes: l.FrameBytes, OutboxBytes: l.OutboxBytes, Frames: frames, Silence: l.Silence, Write: l.Write,
		Sockets: func() int { return h.socketsWithin(descriptors) }, SlowJoins: h.opts.Admit != nil || h.opts.Load != nil,
		Authenticate: h.authenticate, Quota: h.quota, Counts: &h.counts, Log: h.log,
		Router: &router.Router{Admit: h.admit, Catalog: h.catalog, Directory: &h.directory, Lobby: h.lobby, Counts: &h.counts},
	})
	h.rooms.Connect(h.lobby, h.sessions)
}

func (h *Host) start(ctx context.Context) error {
	for _, game := range h.opts.Games {
		if err := h.AddGame(game, nil); err != nil {
			return err
		}
	}
	if h.store == nil {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := h.rooms.Restore(ctx); err != nil {
		return fmt.Errorf("data folder: %w", err)
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return nil
}

// AddGame serves another game, or another version of one, even if that was
// retired. Release may be nil; it is called as described at Options.Load, unless
// AddGame fails. A version that is being served cannot be added again.
func (h *Host) AddGame(game framework.Game, release func()) error {
	return h.catalog.Add(game, release)
}

// RetireGame starts no more matches of a version, and does not load it again for
// one. Those who wait for one are refused. Its rooms finish, also those that are
// still being restored, and it is then released.
func (h *Host) RetireGame(id string, version int32) {
	h.catalog.Retire(message.Game{ID: id, Version: version})
	h.lobby.DismissRetired()
}

// Shutdown stops matchmaking and waits for the running rooms, whose players can
// still resume. If ctx ends first, it aborts those rooms and returns ctx's error.
// It then stops the host as [Host.Close] does.
//
// Once ctx has ended, Shutdown still waits for the games' code, for OnEnd, and for
// a storage that makes progress. For all else it waits only a moment: a failing
// storage, a slow client, a Load, or another hook. Close waits for those too.
func (h *Host) Shutdown(ctx context.Context) error {
	drained := h.rooms.Drain()
	h.lobby.Close()
	var err error
	select {
	case <-drained:
	case <-ctx.Done():
		if h.Stats().Rooms > 0 {
			err = ctx.Err()
		}
	}
	defer h.waitUntil(ctx)
	return errors.Join(err, h.stop(false))
}

// Close stops the host now. With a data folder, running rooms stay in it for the
// next host to restore; without one they are aborted. Close ends every
// connection and listener and releases every game. It returns when no goroutine
// is left, so it waits for hooks and games' code, and they must not call it.
func (h *Host) Close() error {
	err := h.stop(true)
	<-h.stopped
	return err
}

// stop ends the rooms and lets go of the folder. The other parts are told to stop,
// and not waited for.
func (h *Host) stop(suspend bool) error {
	h.stopOnce.Do(func() {
		if suspend && h.store != nil {
			h.sessions.Suspend()
		}
		h.stopListening()
		h.lobby.Close()
		h.rooms.Stop(suspend)
		h.sessions.Close()
		h.catalog.Close()
		if h.store != nil {
			h.stopErr = h.store.Close()
		}
		if h.reserve != nil {
			h.reserve.Close()
		}
		go func() {
			h.sessions.Wait()
			h.catalog.Wait()
			h.saves.Wait()
			close(h.stopped)
		}()
	})
	return h.stopErr
}

// lastWords is how long a host that is out of time lets results reach clients.
const lastWords = 250 * time.Millisecond

// waitUntil waits for the parts that were told to stop, until just after ctx ends.
func (h *Host) waitUntil(ctx context.Context) {
	select {
	case <-h.stopped:
		return
	case <-ctx.Done():
	}
	select {
	case <-h.stopped:
	case <-time.After(lastWords):
		h.sessions.Cut()
	}
}
