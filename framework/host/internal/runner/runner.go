// Package runner joins the parts of a host that hold its lobby and its rooms. A host has
// one runner, and in a cluster a new one after each time that it has lost its lease.
package runner

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/lobby"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/notice"
	"github.com/minigame/minigame/framework/host/internal/room"
	"github.com/minigame/minigame/framework/host/internal/router"
	"github.com/minigame/minigame/framework/host/internal/saves"
)

// Config has each part's config. New fills in the fields by which the parts refer to each other.
type Config struct {
	Storage    saves.Storage
	Dispatcher notice.Config
	Rooms      room.Config
	Lobby      lobby.Config // whose Rooms, if nil, are this runner's
	Router     router.Router
}

// Runner is safe for concurrent use.
type Runner struct {
	Directory  directory.Directory
	Saves      *saves.Keeper
	Dispatcher *notice.Dispatcher
	Rooms      *room.Manager
	Lobby      *lobby.Lobby
	Router     *router.Router
}

// New makes the parts, each from those before it. Hooks get the values of ctx. The caller
// then connects the Rooms.
func New(ctx context.Context, cfg Config) *Runner {
	r := &Runner{Saves: saves.NewKeeper(cfg.Storage), Dispatcher: notice.NewDispatcher(ctx, cfg.Dispatcher), Router: &cfg.Router}
	cfg.Rooms.Saves, cfg.Rooms.Dispatcher, cfg.Rooms.Directory = r.Saves, r.Dispatcher, &r.Directory
	r.Rooms = room.NewManager(cfg.Rooms)
	cfg.Lobby.Directory = &r.Directory
	if cfg.Lobby.Rooms == nil {
		cfg.Lobby.Rooms = r.Rooms
	}
	r.Lobby = lobby.New(cfg.Lobby)
	r.Router.Directory, r.Router.Lobby = &r.Directory, r.Lobby
	return r
}

// Drain is host.Host.Drain. The channel is closed when no room is left.
func (r *Runner) Drain(deadline time.Time) <-chan struct{} {
	drained := r.Rooms.Drain()
	r.Rooms.Warn(deadline)
	r.Lobby.Close()
	return drained
}

// StopRooms closes the lobby, and stops the rooms as room.Manager.Stop does. Call StopNotices
// next.
func (r *Runner) StopRooms(suspend bool) {
	r.Lobby.Close()
	r.Rooms.Stop(suspend)
}

// StopNotices delivers the remaining notices for as long as the hook makes progress.
func (r *Runner) StopNotices() { r.Dispatcher.Stop(r.Rooms.StopTimeout()) }

// Wait returns, after StopRooms and StopNotices, when no call of the storage or of OnNotice is
// left.
func (r *Runner) Wait() {
	r.Saves.Wait()
	r.Dispatcher.Wait()
}

// StartRoom is host.Host.StartRoom.
func (r *Runner) StartRoom(ctx context.Context, plan message.Plan) (message.RoomInfo, error) {
	return r.Rooms.Invite(ctx, plan)
}

// Order sends an order to a room, and waits for its outcome.
func (r *Runner) Order(ctx context.Context, roomID string, o message.Order) (message.Outcome, error) {
	listing, running := r.Directory.Rooms.Get(roomID)
	if !running {
		return message.Outcome{}, fmt.Errorf("%w: %.64q", message.ErrNoRoom, roomID)
	}
	return listing.Room.Order(ctx, o)
}

// Describe is host.Host.Room.
func (r *Runner) Describe(id string) (message.RoomInfo, bool) {
	listing, listed := r.Directory.Rooms.Get(id)
	if !listed {
		return message.RoomInfo{}, false
	}
	return listing.Room.Describe()
}

// DescribeAll returns the rooms that are gathering, and then the others. A room that has only
// just begun may be listed twice.
func (r *Runner) DescribeAll() []message.RoomInfo {
	all := r.Lobby.DescribeAll()
	for _, listing := range r.Directory.Rooms.Values() {
		if info, ok := listing.Room.Describe(); ok {
			all = append(all, info)
		}
	}
	return all
}

// SeatsOf is host.Host.Seats.
func (r *Runner) SeatsOf(user string) (seats []message.RoomSeat) {
	for _, listed := range r.Directory.Users.Get(user) {
		info, _ := listed.Room.Describe()
		i := slices.IndexFunc(info.Seats, func(s message.Seat) bool { return s.ID == listed.Player })
		if i >= 0 && !slices.ContainsFunc(seats, func(s message.RoomSeat) bool { return s.RoomID == info.ID && s.ID == listed.Player }) {
			seats = append(seats, message.RoomSeat{RoomID: info.ID, Seat: info.Seats[i]})
		}
	}
	return seats
}
