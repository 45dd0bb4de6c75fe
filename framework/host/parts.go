package host

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/minigame/minigame/framework/host/internal/catalog"
	"github.com/minigame/minigame/framework/host/internal/cluster"
	"github.com/minigame/minigame/framework/host/internal/disk"
	"github.com/minigame/minigame/framework/host/internal/lobby"
	"github.com/minigame/minigame/framework/host/internal/notice"
	"github.com/minigame/minigame/framework/host/internal/quota"
	"github.com/minigame/minigame/framework/host/internal/room"
	"github.com/minigame/minigame/framework/host/internal/router"
	"github.com/minigame/minigame/framework/host/internal/runner"
	"github.com/minigame/minigame/framework/host/internal/session"
	"github.com/minigame/minigame/framework/host/internal/store"
)

// openFiles opens the data folder, if there is one, and returns the games' storage. That is nil
// if the cluster's database is to be used.
func (h *Host) openFiles(files disk.Disk) (_ Storage, err error) {
	dir, storage := h.opts.DataDir, h.opts.Storage
	if storage == nil && dir != "" {
		storage = FolderStorage{Dir: filepath.Join(dir, store.ValuesFolder), Sync: h.opts.Sync}
	} else if storage == nil && h.opts.Cluster == nil {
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
		storage = folder.valuesOn(h.reserve)
	}
	if dir == "" {
		return storage, nil
	}
	if h.store, err = store.OpenFolder(store.FolderOptions{Dir: dir, Sync: h.opts.Sync, Disk: files, Brief: h.reserve}); err != nil {
		h.reserve.Close()
	}
	return storage, err
}

func (h *Host) closeFiles() (err error) {
	if h.store != nil {
		err = h.store.Close()
	}
	if h.reserve != nil {
		h.reserve.Close()
	}
	return err
}

// buildParts makes the parts, each from those before it. Hooks get the values of ctx.
func (h *Host) buildParts(ctx context.Context, storage Storage, frames quota.Rate) (err error) {
	l := h.opts.Limits
	h.catalog = catalog.New(ctx, catalog.Config{Load: h.opts.Load, Miss: l.Miss, Idle: l.Idle, Log: h.log, KeepRetired: h.opts.Cluster != nil})
	h.quota = quota.NewAccounts(quota.Limits{Places: l.Places, Joins: l.Joins, WrongCodes: l.WrongCodes, ByAddress: l.ByAddress})
	descriptors := disk.MaxDescriptors()
	sessions := session.Config{
		Connections: l.Connections, FrameBytes: l.FrameBytes, OutboxBytes: l.OutboxBytes, Frames: frames, Silence: l.Silence, Write: l.Write, WholeViews: h.opts.WholeViews,
		Sockets: func() int { return h.maxConnections(descriptors) }, SlowJoins: h.opts.Admit != nil || h.opts.Load != nil,
		Authenticate: h.authenticate, Quota: h.quota, Counts: &h.counts, Log: h.log,
	}
	if h.opts.Cluster == nil {
		h.standalone = runner.New(ctx, h.runnerConfig(storage))
		h.rooms, sessions.Router = h.standalone, h.standalone.Router
		h.sessions = session.NewServer(ctx, sessions)
		h.standalone.Rooms.Connect(h.standalone.Lobby, h.sessions)
		return nil
	}
	cfg := cluster.Config{Runner: h.runnerConfig(storage), Loads: h.opts.Load != nil, ResendBytes: max(l.OutboxBytes, l.FrameBytes), Places: l.Places}
	if h.node, err = cluster.Open(ctx, h.opts.Cluster, cfg); err != nil {
		return fmt.Errorf("cluster: %w", err)
	}
	h.rooms, sessions.Router = h.node, h.node.Gateway
	h.sessions = session.NewServer(ctx, sessions)
	h.node.Gateway.Connect(h.sessions)
	return nil
}

func (h *Host) runnerConfig(storage Storage) runner.Config {
	l := h.opts.Limits
	return runner.Config{
		Storage:    storage,
		Dispatcher: notice.Config{Hook: hookIf(h.opts.OnNotice != nil, h.onNotice), Timeout: l.Silence, Counts: &h.counts, Log: h.log},
		Rooms: room.Config{
			Rooms: l.Rooms, Spectators: l.Spectators, Inbox: l.Inbox, OutboxBytes: l.OutboxBytes, SeatBytes: l.seatByteRate(),
			Grace: l.Grace, Abandon: l.Abandon, Silence: l.Silence, Vacate: l.Vacate, Notices: l.Notices,
			OnStart: hookIf(h.opts.OnStart != nil, h.onStart), OnEnd: hookIf(h.opts.OnEnd != nil, h.onEnd),
			Store: h.store, Catalog: h.catalog, Quota: h.quota, Counts: &h.counts, Log: h.opts.Logger,
		},
		Lobby: lobby.Config{
			BotWait: l.BotWait, RoomWait: l.Silence, KeepPlace: min(l.Grace, l.Abandon), KeepCode: l.Abandon, Spectators: l.Spectators, Queues: h.queues,
			Catalog: h.catalog, Quota: h.quota,
		},
		Router: router.Router{Admit: hookIf(h.opts.Admit != nil, h.admit), Queues: h.queues, Catalog: h.catalog, Counts: &h.counts},
	}
}
