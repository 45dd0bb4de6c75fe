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
	"github.com/minigame/minigame/framework/host/internal/notice"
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
	// ErrNoSeat is matched when a room has no such player, or they have left.
	ErrNoSeat = message.ErrNoSeat
	// ErrRoomFull is matched when a room has no seat free.
	ErrRoomFull = message.ErrRoomFull
)

// Host serves games to connections. It is safe for concurrent use.
type Host struct {
	opts      Options      // with the limits' defaults filled in
	log       *slog.Logger // throttled, for what strangers can cause
	counts    report.Counters
	directory directory.Directory
	queues    map[string]lobby.QueueRules

	reserve  *disk.Reserve // nil if the host has no files
	store    store.Store   // nil without a folder
	saves    *saves.Keeper
	catalog  *catalog.Catalog
	quota    *quota.Book
	post     *notice.Post
	rooms    *room.Manager
	lobby    *lobby.Lobby
	sessions *session.Server

	listeners sync.Map // its keys are the *net.Listener of each Serve
	stopping  atomic.Bool
	closing   chan struct{} // closed when the host begins to stop
	pruning   sync.WaitGroup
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
	h := &Host{opts: opts, log: report.Throttle(opts.Logger), closing: make(chan struct{}), stopped: make(chan struct{})}
	if h.queues, err = queueRules(opts.Queues, opts.Games); err != nil {
		return nil, err
	}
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
	h.post = notice.NewPost(ctx, notice.Config{Give: when(h.opts.OnNotice != nil, h.onNotice), Timeout: l.Silence, Counts: &h.counts, Log: h.log})
	h.rooms = room.NewManager(room.Config{
		Rooms: l.Rooms, Spectators: l.Spectators, Inbox: l.Inbox, OutboxBytes: l.OutboxBytes, SeatBytes: l.seatAllowance(),
		Grace: l.Grace, Abandon: l.Abandon, Silence: l.Silence, Vacate: l.Vacate, Notices: l.Notices,
		OnStart: when(h.opts.OnStart != nil, h.onStart), OnEnd: when(h.opts.OnEnd != nil, h.onEnd), Post: h.post,
		Store: h.store, Saves: h.saves, Catalog: h.catalog, Directory: &h.directory, Quota: h.quota, Counts: &h.counts, Log: h.opts.Logger,
	})
	h.lobby = lobby.New(lobby.Config{
		BotWait: l.BotWait, KeepPlace: min(l.Grace, l.Abandon), KeepCode: l.Abandon, Spectators: l.Spectators, Queues: h.queues,
		Catalog: h.catalog, Directory: &h.directory, Quota: h.quota, Rooms: h.rooms,
	})
	descriptors := disk.MaxDescriptors()
	h.sessions = session.NewServer(ctx, session.Config{
		Connections: l.Connections, FrameBytes: l.FrameBytes, OutboxBytes: l.OutboxBytes, Frames: frames, Silence: l.Silence, Write: l.Write,
		Sockets: func() int { return h.socketsWithin(descriptors) }, SlowJoins: h.opts.Admit != nil || h.opts.Load != nil,
		Authenticate: h.authenticate, Quota: h.quota, Counts: &h.counts, Log: h.log,
		Router: &router.Router{
			Admit: when(h.opts.Admit != nil, h.admit), Queues: h.queues, Catalog: h.catalog, Directory: &h.directory, Lobby: h.lobby, Counts: &h.counts,
		},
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
	if l := h.opts.Limits; l.RecordingAge > 0 || l.RecordingBytes > 0 {
		h.pruning.Go(h.pruneRecordings)
	}
	return nil
}

const pruneEvery = time.Minute

func (h *Host) pruneRecordings() {
	for {
		deleted, err := h.store.Prune(h.opts.Limits.RecordingAge, h.opts.Limits.RecordingBytes)
		h.counts.RecordingsDeleted.Add(int64(deleted))
		if err != nil {
			h.log.Warn("deleting old recordings failed", "error", err)
		}
		select {
		case <-time.After(pruneEvery):
		case <-h.closing:
			return
		}
	}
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
