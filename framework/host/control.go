package host

import (
	"context"
	"fmt"
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
)

// RoomConfig describes a room for [Host.StartRoom].
type RoomConfig struct {
	_       struct{}
	GameID  string
	Version int32
	Seats   []Seat
	Params  map[string]string
	// WithCode gives the room a code, by which players can watch it, and join it if
	// its game has LateJoin.
	WithCode bool
	// Public lets the room take late joiners from Queue, or from the unnamed queue if that is
	// empty. With a Queue, the room gets that queue's Params, so leave Params nil.
	Public bool
	Queue  string
	// Lasting keeps the room running while no person is in it. It needs LateJoin.
	Lasting bool
}

// StartRoom starts a match between players of the caller's choice. A person
// takes their seat by resuming with its token or, if the seat has a User, by
// asking that version's queue for a match. The match's clock waits until all have
// come, or for Limits.Grace.
//
// An error matches [ErrUnknownGame], [ErrBusy], [ErrClosed] or
// framework.ErrInvalid, or is the game's, the disk's or ctx's. Ctx bounds only
// the loading of the game. In a cluster it bounds the whole call, and the room may start
// after ctx has ended, or after [ErrUncertain].
func (h *Host) StartRoom(ctx context.Context, cfg RoomConfig) (RoomInfo, error) {
	plan := message.Plan{
		Game: message.Game{ID: cfg.GameID, Version: cfg.Version}, Params: cfg.Params,
		WithCode: cfg.WithCode, Public: cfg.Public, Queue: cfg.Queue, Lasting: cfg.Lasting,
	}
	switch queue := h.queues[cfg.Queue]; {
	case cfg.Queue == "":
	case queue.GameID != cfg.GameID:
		return RoomInfo{}, fmt.Errorf("%w: %q has no queue %q", framework.ErrInvalid, cfg.GameID, cfg.Queue)
	case !cfg.Public || len(cfg.Params) > 0:
		return RoomInfo{}, fmt.Errorf("%w: a room with a Queue must be Public, and has that queue's Params", framework.ErrInvalid)
	default:
		plan.Params = queue.Params
	}
	for _, s := range cfg.Seats {
		plan.Seats = append(plan.Seats, s.toMessage())
	}
	info, err := h.rooms.StartRoom(ctx, plan)
	return publicInfo(info), err
}

func (s Seat) toMessage() message.Seat {
	return message.Seat{Player: s.Player, User: s.User, Private: slices.Clone(s.Private)}
}

// AddSeat seats a person or a bot in a running match whose game has LateJoin, and returns the
// seat with its ID and Token. A person takes the seat as after [Host.StartRoom], and until then
// counts as dropped. It waits and fails as [Host.Signal] does, or with [ErrRoomFull].
func (h *Host) AddSeat(ctx context.Context, roomID string, seat Seat) (Seat, error) {
	outcome, err := h.rooms.Order(ctx, roomID, message.Order{Kind: message.AddSeat, Seat: seat.toMessage()})
	if err != nil {
		return Seat{}, err
	}
	return publicSeat(roomID, outcome.Seat), nil
}

// Kick ends a seat, as if its player had left. The player gets the code and the text, cut to
// 1,024 characters, and may ask for another seat unless Admit refuses. It waits and fails as
// [Host.Signal] does, or with [ErrNoSeat].
func (h *Host) Kick(ctx context.Context, roomID string, player framework.PlayerID, code int32, text string) error {
	why := framework.Dismissal{Player: player, Reason: framework.SeatKicked, Code: code, Text: fmt.Sprintf("%.1024s", text)}
	_, err := h.rooms.Order(ctx, roomID, message.Order{Kind: message.Kick, Kick: why})
	return err
}

// Signal gives a room's game a message from the embedding server, and waits until
// that step is recorded. An error is the game's [*framework.Refusal] or failure,
// or matches [ErrNoRoom], [ErrBusy], [ErrUncertain] or framework.ErrInvalid. If ctx ends
// first, the signal may still be applied. The room's own OnStart must not wait for it.
func (h *Host) Signal(ctx context.Context, roomID string, m framework.Message) error {
	m.Payload = slices.Clone(m.Payload)
	_, err := h.rooms.Order(ctx, roomID, message.Order{Kind: message.Signal, Signal: m})
	return err
}

// Abort ends a room's match as aborted. The cause is recorded and logged, and not
// sent to players. It waits and fails as [Host.Signal] does. A room that is still
// waiting to be restored is set aside.
func (h *Host) Abort(ctx context.Context, roomID, cause string) error {
	_, err := h.rooms.Order(ctx, roomID, message.Order{Kind: message.Abort, Cause: cause})
	return err
}
