package room

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/protocol"
)

// Invite is host.Host.StartRoom.
func (m *Manager) Invite(ctx context.Context, plan message.Plan) (message.RoomInfo, error) {
	if m.open.Err() != nil {
		return message.RoomInfo{}, message.ErrClosed
	}
	lease, err := m.cfg.Catalog.Acquire(ctx, plan.Game, "")
	if err != nil {
		return message.RoomInfo{}, err
	}
	defer lease.Release()
	if err := checkSeats(lease.Game(), plan.Seats...); err != nil {
		return message.RoomInfo{}, err
	}
	if (plan.Public || plan.Lasting) && !lease.Game().LateJoin {
		return message.RoomInfo{}, errNoLateJoin(lease.Game())
	}
	r, refusal := m.newRoom(plan.Game)
	if refusal != nil {
		return message.RoomInfo{}, errorFor(refusal)
	}
	r.params, r.queue, r.public, r.lasting = maps.Clone(plan.Params), plan.Queue, plan.Public, plan.Lasting
	if plan.WithCode {
		r.code = m.cfg.Directory.ListCode(plan.Game, plan.Code)
	}
	r.invite(plan.Seats)
	r.publish()
	r.list()
	var info message.RoomInfo
	started := make(chan error, 1)
	m.launch(r, func() {
		seats := r.seats // of which the first step may forget some
		r.start()
		info = r.info(store.Complete)
		info.Seats = nil
		for _, s := range seats {
			info.Seats = append(info.Seats, s.infoWithToken())
		}
		r.reply(started, r.fault)
		r.submit()
	})
	if err := <-started; err != nil {
		return message.RoomInfo{}, err
	}
	return info, nil
}

func (s *seat) infoWithToken() message.Seat {
	info := s.summary().info()
	info.Token = s.token
	return info
}

func checkSeats(game *framework.Game, seats ...message.Seat) error {
	for _, s := range seats {
		if refusal := message.CheckName(s.Name); refusal != nil {
			return fmt.Errorf("%w: %s", framework.ErrInvalid, refusal.Text)
		}
		if s.IsAI && game.NewBot == nil {
			return fmt.Errorf("%w: game %q has no bot", framework.ErrInvalid, game.ID)
		}
	}
	return nil
}

func errNoLateJoin(game *framework.Game) error {
	return fmt.Errorf("%w: game %q takes no late joiners", framework.ErrInvalid, game.ID)
}

func errorFor(refusal *framework.Refusal) error {
	switch refusal.Code {
	case protocol.CodeBusy:
		return fmt.Errorf("%w: %s", message.ErrBusy, refusal.Text)
	case protocol.CodeUnknownGame:
		return fmt.Errorf("%w: %s", message.ErrUnknownGame, refusal.Text)
	}
	return message.ErrClosed
}

func (r *room) invite(seats []message.Seat) {
	var people, bots framework.PlayerID
	for _, want := range seats {
		id := people + 1
		if want.IsAI {
			bots--
			id = bots
		} else {
			people, r.heldUntil = id, time.Now().Add(r.cfg.Grace)
		}
		s := r.guestSeat(id, want)
		r.addSeat(s)
		r.register(s)
	}
}

// guestSeat returns a seat of the embedder's choice.
func (r *room) guestSeat(id framework.PlayerID, want message.Seat) *seat {
	s := newSeat(id, want.Name, "")
	if s.private = slices.Clone(want.Private); !want.IsAI {
		s.user, s.token, s.reserved = want.User, rand.Text(), want.User != ""
		if !r.heldUntil.IsZero() {
			s.invitation = new(invitation)
		}
	}
	return s
}

// addGuest is host.Host.AddSeat. Until a person comes, the seat counts as dropped.
func (r *room) addGuest(want message.Seat) (message.Seat, error) {
	if !r.game.LateJoin {
		return message.Seat{}, errNoLateJoin(r.game)
	}
	if err := checkSeats(r.game, want); err != nil {
		return message.Seat{}, err
	}
	s := r.guestSeat(r.match.NextID(want.IsAI), want)
	step, refusal := r.seatLate(s)
	switch refusal {
	case nil:
	case message.RoomFull:
		return message.Seat{}, message.ErrRoomFull
	case refusalBacklog:
		return message.Seat{}, errorFor(refusal)
	case refusalFault:
		return message.Seat{}, errors.Join(message.ErrNoRoom, r.fault)
	default:
		return message.Seat{}, refusal
	}
	if s.IsAI && r.heldUntil.IsZero() {
		r.startBot(s, 0)
	}
	r.send(step)
	if !s.IsAI && s.invitation == nil {
		r.drop(s)
	}
	r.updateDeadlines()
	return s.infoWithToken(), r.fault
}
