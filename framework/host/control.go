package host

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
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
	// Err is the failure of the game, the disk or the storage that ended the room.
	Err error
}

func (r *room) info() RoomInfo {
	info := RoomInfo{
		ID: r.id, Code: r.code, GameID: r.key.id, Version: r.key.version, ContentHash: r.game.ContentHash,
		Params: maps.Clone(r.params), Err: r.fault,
	}
	for _, s := range r.seats {
		info.Seats = append(info.Seats, Seat{Player: s.Player, User: s.user})
	}
	if r.files != nil {
		info.Recording = r.files.destination()
	}
	return info
}

// reservation finds the seat that StartRoom keeps for a user.
type reservation struct {
	user string
	game gameKey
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
	// The host must not finish stopping while this call still has a use of the game.
	h.mu.Lock()
	if h.draining {
		h.mu.Unlock()
		return RoomInfo{}, ErrClosed
	}
	h.tasks.Add(1)
	h.mu.Unlock()
	defer h.tasks.Done()
	v, err := h.acquire(ctx, gameKey{cfg.GameID, cfg.Version})
	if err != nil {
		return RoomInfo{}, err
	}
	started := make(chan RoomInfo, 1)
	h.mu.Lock()
	if err = h.checkConfig(cfg, v); err == nil {
		r := h.invite(cfg, v)
		h.launch(r, func() {
			r.start()
			info := r.info()
			for i, s := range r.seats {
				info.Seats[i].Token = s.token
			}
			started <- info
		})
	}
	h.letGo(v)
	h.mu.Unlock()
	if err != nil {
		return RoomInfo{}, err
	}
	info := <-started
	if info.Err != nil {
		return RoomInfo{}, info.Err
	}
	return info, nil
}

func (h *Host) checkConfig(cfg RoomConfig, v *version) error {
	for _, s := range cfg.Seats {
		if refusal := checkName(s.Name); refusal != nil {
			return fmt.Errorf("%w: %s", framework.ErrInvalid, refusal.Text)
		}
		if s.IsAI && v.game.NewBot == nil {
			return fmt.Errorf("%w: game %q has no bot", framework.ErrInvalid, v.key.id)
		}
	}
	switch refusal := h.checkRoomFor(v); {
	case refusal == nil:
		return nil
	case refusal.Code == protocol.CodeBusy:
		return fmt.Errorf("%w: %s", ErrBusy, refusal.Text)
	case refusal.Code == protocol.CodeUnknownGame:
		return fmt.Errorf("%w: %s", ErrUnknownGame, refusal.Text)
	}
	return ErrClosed
}

func (h *Host) invite(cfg RoomConfig, v *version) *room {
	r := h.newRoom(v, randomName(idLength), journal{})
	r.params = maps.Clone(cfg.Params)
	var people, bots framework.PlayerID
	for _, want := range cfg.Seats {
		var s *seat
		if want.IsAI {
			bots--
			s = r.newSeat(bots, want.Name, "")
		} else {
			people++
			s = r.newSeat(people, want.Name, want.User)
			s.invited, r.heldUntil = true, time.Now().Add(h.limits.Grace)
			if s.makeToken(); s.user != "" {
				h.reserved[reservation{s.user, v.key}] = s
			}
		}
		s.private = slices.Clone(want.Private)
		r.addSeat(s)
	}
	return r
}

// claimReserved sends a ticket to the seat kept for its user, if there is one.
// The caller holds h.mu.
func (h *Host) claimReserved(t *ticket, v *version) bool {
	key := reservation{t.request.User, v.key}
	s := h.reserved[key]
	if s == nil {
		return false
	}
	r := s.room
	claim := func() bool {
		free := !r.over() && !s.left
		if free {
			r.resume(t, s)
		}
		return free
	}
	if r.refer(t, func() { r.takeFromQueue(t, v, claim) }) != nil {
		return false
	}
	delete(h.reserved, key)
	return true
}

// Signal gives a room's game a message from the embedding server, and waits until
// that step is recorded. An error is the game's [*framework.Refusal] or failure,
// or matches [ErrNoRoom], [ErrBusy] or framework.ErrInvalid. If ctx ends first,
// the signal may still be applied. The room's own OnStart must not wait for it.
func (h *Host) Signal(ctx context.Context, roomID string, m framework.Message) error {
	m.Payload = slices.Clone(m.Payload)
	return h.inRoom(ctx, roomID, func(r *room) error {
		step, err := r.match.Apply(input{Kind: framework.InputSignal, Signal: m})
		if err != nil {
			return err
		}
		if r.settle(step); r.fault == nil && step.Refusal != nil {
			return step.Refusal
		}
		return r.fault
	})
}

// Abort ends a room's match as aborted. The cause is recorded and logged, and not
// sent to players. It waits and fails as [Host.Signal] does.
func (h *Host) Abort(ctx context.Context, roomID, cause string) error {
	return h.inRoom(ctx, roomID, func(r *room) error {
		r.abort(cause)
		return r.fault
	})
}

func (h *Host) inRoom(ctx context.Context, id string, task func(*room) error) error {
	h.mu.Lock()
	r := h.rooms[id]
	h.mu.Unlock()
	if r == nil {
		return fmt.Errorf("%w: %.64q", ErrNoRoom, id)
	}
	done := make(chan error, 1)
	err := r.inbox.post(event{task: func() {
		if r.over() {
			done <- ErrNoRoom
		} else {
			done <- task(r)
		}
	}}, false)
	if err != nil {
		return err
	}
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
