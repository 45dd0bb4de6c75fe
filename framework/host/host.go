package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/catalog"
	"github.com/minigame/minigame/framework/host/internal/cluster"
	"github.com/minigame/minigame/framework/host/internal/disk"
	"github.com/minigame/minigame/framework/host/internal/lobby"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/quota"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/framework/host/internal/runner"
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
	// ErrUncertain is matched when a room's host in a cluster was lost during a call, which
	// may or may not have been applied.
	ErrUncertain = message.ErrUncertain
)

// Host serves games to connections. It is safe for concurrent use.
type Host struct {
	opts   Options      // with the limits' defaults filled in
	log    *slog.Logger // throttled, for lines that any client can cause
	counts report.Counters
	queues map[string]lobby.QueueRules

	reserve    *disk.Reserve // nil if the host has no files
	store      store.Store   // nil without a folder
	catalog    *catalog.Catalog
	quota      *quota.Accounts
	sessions   *session.Server
	standalone *runner.Runner // nil in a cluster
	node       *cluster.Node  // nil outside a cluster
	rooms      roomService    // standalone or node, whichever is set

	listeners sync.Map // its keys are the *net.Listener of each Serve
	stopping  atomic.Bool
	started   chan struct{} // closed as New returns; hooks wait for it, as other hosts may send requests earlier
	closing   chan struct{} // closed when the host begins to stop
	pruning   sync.WaitGroup
	stopOnce  sync.Once
	stopErr   error
	stopped   chan struct{} // closed when no goroutine is left
}

// roomService reaches the rooms of a standalone host, or of a whole cluster.
type roomService interface {
	StartRoom(ctx context.Context, plan message.Plan) (message.RoomInfo, error)
	Order(ctx context.Context, roomID string, o message.Order) (message.Outcome, error)
	Describe(id string) (message.RoomInfo, bool)
	DescribeAll() []message.RoomInfo
	SeatsOf(user string) []message.RoomSeat
	Drain(deadline time.Time) (drained <-chan struct{})
}

// runner returns the parts that hold this host's own rooms and lobby.
func (h *Host) runner() *runner.Runner {
	if h.node != nil {
		return h.node.Runner()
	}
	return h.standalone
}

// New returns a running host. End it with [Host.Shutdown] or [Host.Close].
//
// With a data folder, it restores the rooms that were running there. Once it has
// read their tokens, it waits for them for a few seconds at most, and not past ctx's
// deadline. Any that need longer come back in the background, and their players
// wait. If ctx is cancelled, New fails, and leaves the rooms for the next host.
//
// In a cluster, it fails if the database cannot be reached, and waits for no room.
func New(ctx context.Context, opts Options) (*Host, error) { return newHost(ctx, opts, disk.OS{}) }

func newHost(ctx context.Context, opts Options, files disk.Disk) (*Host, error) {
	limits, err := opts.Limits.withDefaults()
	if err != nil {
		return nil, err
	}
	if opts.Cluster != nil && opts.DataDir != "" {
		return nil, fmt.Errorf("%w: a host has a Cluster or a DataDir, not both", framework.ErrInvalid)
	}
	frames := opts.Limits.frameRate(limits)
	opts.Limits = limits
	if opts.Logger == nil {
		opts.Logger = slog.New(slog.DiscardHandler)
	}
	h := &Host{opts: opts, log: report.Throttle(opts.Logger), started: make(chan struct{}), closing: make(chan struct{}), stopped: make(chan struct{})}
	if h.queues, err = queueRules(opts.Queues, opts.Games); err != nil {
		return nil, err
	}
	storage, err := h.openFiles(files)
	if err != nil {
		return nil, fmt.Errorf("data folder: %w", err)
	}
	if err := h.buildParts(ctx, storage, frames); err != nil {
		h.catalog.Close()
		return nil, errors.Join(err, h.closeFiles())
	}
	if err := h.start(ctx); err != nil {
		defer h.awaitStopped(ctx)
		return nil, errors.Join(err, h.stop(true))
	}
	return h, nil
}

func (h *Host) start(ctx context.Context) error {
	defer close(h.started)
	for _, game := range h.opts.Games {
		if err := h.AddGame(game, nil); err != nil {
			return err
		}
	}
	switch {
	case h.node != nil:
		if err := h.node.Start(ctx); err != nil {
			return fmt.Errorf("cluster: %w", err)
		}
	case h.store == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		if err := h.standalone.Rooms.Restore(ctx); err != nil {
			return fmt.Errorf("data folder: %w", err)
		}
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
		recordings := h.store
		if h.node != nil {
			recordings = h.node.Member()
		}
		deleted, err := recordings.Prune(h.opts.Limits.RecordingAge, h.opts.Limits.RecordingBytes)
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
	err := h.catalog.Add(game, release)
	if err == nil && h.node != nil {
		h.node.Publish()
	}
	return err
}

// RetireGame starts no more matches of a version, and does not load it again for one. Players
// who wait for one are refused. Its rooms finish, including those still being restored, and it
// is then released. In a cluster it affects only this host: waiting players move to another that
// has the version. There a version without a release function still serves the rooms that other
// hosts leave behind.
func (h *Host) RetireGame(id string, version int32) {
	h.catalog.Retire(message.Game{ID: id, Version: version})
	if h.node != nil {
		h.node.Publish()
	}
	h.runner().Lobby.DismissRetired()
}
