package host

import (
	"context"
	"fmt"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/room"
)

// RoomConfig describes a room for [Host.StartRoom].
type RoomConfig struct {
	_       struct{}
	GameID  string
	Version int32
	Seats   []Seat
	Params  map[string]string
}

// Seat is a player as the embedding server knows them.
type Seat struct {
	_ struct{}
	// Player has the Name and IsAI that the embedder chooses. The host gives the ID.
	framework.Player
	User    string // as Options.Authenticate set it
	Private []byte // for the rules; not given back
	Token   string // only in what StartRoom returns, for a person
}

// RoomInfo describes a room. It is the receiver's to keep.
type RoomInfo struct {
	_           struct{}
	ID          string
	Code        string // of a private room
	GameID      string
	Version     int32
	ContentHash string
	Seats       []Seat
	Params      map[string]string
	// Recording is where the recording is moved once Options.OnEnd has returned,
	// or empty without a data folder.
	Recording string
	// Err is the failure of the game, the disk or the storage that ended the room,
	// or why it could not be restored.
	Err error
}

func publicInfo(r room.Info) RoomInfo {
	info := RoomInfo{
		ID: r.ID, Code: r.Code, GameID: r.Game.ID, Version: r.Game.Version, ContentHash: r.ContentHash,
		Params: r.Params, Recording: r.Recording, Err: r.Err,
	}
	for _, s := range r.Seats {
		info.Seats = append(info.Seats, Seat{Player: s.Player, User: s.User, Token: s.Token})
	}
	return info
}

// StartRoom starts a match between players of the caller's choice. A person
// takes their seat by resuming with its token or, if the seat has a User, by
// asking that version's queue for a match. The match's clock waits until all have
// come, or for Limits.Grace.
//
// An error matches [ErrUnknownGame], [ErrBusy], [ErrClosed] or
// framework.ErrInvalid, or is the game's, the disk's or ctx's. Ctx bounds only
// the loading of the game.
func (h *Host) StartRoom(ctx context.Context, cfg RoomConfig) (RoomInfo, error) {
	seats := make([]room.Seat, len(cfg.Seats))
	for i, s := range cfg.Seats {
		seats[i] = room.Seat{Player: s.Player, User: s.User, Private: s.Private}
	}
	info, err := h.rooms.Invite(ctx, message.Game{ID: cfg.GameID, Version: cfg.Version}, seats, cfg.Params)
	return publicInfo(info), err
}

// Signal gives a room's game a message from the embedding server, and waits until
// that step is recorded. An error is the game's [*framework.Refusal] or failure,
// or matches [ErrNoRoom], [ErrBusy] or framework.ErrInvalid. If ctx ends first,
// the signal may still be applied. The room's own OnStart must not wait for it.
func (h *Host) Signal(ctx context.Context, roomID string, m framework.Message) error {
	r, err := h.findRoom(roomID)
	if err != nil {
		return err
	}
	return r.Signal(ctx, m)
}

// Abort ends a room's match as aborted. The cause is recorded and logged, and not
// sent to players. It waits and fails as [Host.Signal] does. A room that is still
// waiting to be restored is set aside.
func (h *Host) Abort(ctx context.Context, roomID, cause string) error {
	r, err := h.findRoom(roomID)
	if err != nil {
		return err
	}
	return r.Abort(ctx, cause)
}

func (h *Host) findRoom(id string) (message.Room, error) {
	listing, running := h.directory.Rooms.Get(id)
	if !running {
		return nil, fmt.Errorf("%w: %.64q", ErrNoRoom, id)
	}
	return listing.Room, nil
}
