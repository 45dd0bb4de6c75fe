package doudizhu

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// State is a whole match, with what players must not see. It holds no pointer,
// so a copy shares nothing.
type State struct {
	Table
	// Hands is indexed by [Seat]. During the bidding, the three cards that are
	// in no hand lie face down.
	Hands [seats]cards.Set

	deadline time.Duration // match time

	// These come from the config, and so are not saved.
	players  [seats]framework.PlayerID
	turnTime time.Duration
}

func newState(cfg framework.Config) (State, error) {
	if len(cfg.Seats) != seats {
		return State{}, fmt.Errorf("%w: Dou Dizhu takes %d players, not %d", framework.ErrInvalid, seats, len(cfg.Seats))
	}
	set, err := readSettings(cfg.Params)
	s := State{Table: Table{Rounds: set.rounds}, turnTime: set.turnTime}
	for i := range s.players {
		s.players[i] = cfg.Seats[i].ID
	}
	return s, err
}

func (s *State) seatOf(id framework.PlayerID) Seat { return Seat(slices.Index(s.players[:], id)) }

func (rules) AppendState(dst []byte, s State) []byte {
	w := protocol.NewWriter(dst)
	s.write(w)
	for _, hand := range s.Hands {
		w.Uint64(uint64(hand))
	}
	w.Varint64(int64(s.deadline))
	return w.Bytes()
}

func (rules) DecodeState(cfg framework.Config, data []byte) (State, error) {
	s, err := newState(cfg)
	if err != nil {
		return State{}, err
	}
	rounds, r := s.Rounds, protocol.NewReader(data)
	s.Table = readTable(r)
	s.Hands = [seats]cards.Set{readSet(r), readSet(r), readSet(r)}
	s.deadline = time.Duration(r.Varint64())
	if r.Err() == nil {
		if err := s.checkHidden(rounds); err != nil {
			r.Fail(err)
		}
	}
	return s, r.End()
}

func (s *State) checkHidden(rounds uint16) error {
	var seen cards.Set
	for seat, hand := range s.Hands {
		if err := s.checkHand(Seat(seat), hand); err != nil {
			return err
		}
		if seen&hand != 0 {
			return errors.New("a card is in two hands")
		}
		seen |= hand
	}
	if s.Rounds != rounds || s.deadline < 0 {
		return fmt.Errorf("%d rounds or the deadline %v does not fit the match", s.Rounds, s.deadline)
	}
	return nil
}

// View is what one player, or a spectator, knows of a match.
type View struct {
	Table
	Seat     Seat          // the viewer's, or NoSeat
	Hand     cards.Set     // the viewer's
	TimeLeft time.Duration // for this turn when the view was made, in whole milliseconds
}

func (s *State) view(v framework.Viewer) View {
	view := View{Table: s.Table, Seat: s.seatOf(v.Player)}
	if view.Seat != NoSeat {
		view.Hand = s.Hands[view.Seat]
	}
	if s.deadline > v.Now {
		view.TimeLeft = min(s.deadline-v.Now, s.turnTime).Truncate(time.Millisecond)
	}
	return view
}

func (rules) AppendView(dst []byte, s State, v framework.Viewer) []byte {
	return s.view(v).append(dst)
}

func (v View) append(dst []byte) []byte {
	w := protocol.NewWriter(dst)
	v.write(w)
	w.Uint8(uint8(v.Seat))
	w.Uint64(uint64(v.Hand))
	w.Uint32(uint32(v.TimeLeft.Milliseconds()))
	return w.Bytes()
}

// DecodeView reads the payload of a view, all of it. It refuses one that no
// match could send, with an error that matches protocol.ErrMalformed.
func DecodeView(data []byte) (View, error) {
	r := protocol.NewReader(data)
	v := View{Table: readTable(r), Seat: Seat(r.Uint8()), Hand: readSet(r), TimeLeft: time.Duration(r.Uint32()) * time.Millisecond}
	if v.Seat != NoSeat && !v.Seat.seated() {
		r.Fail(fmt.Errorf("there is no seat %d", v.Seat))
	}
	if r.Err() == nil {
		if err := v.checkHand(v.Seat, v.Hand); err != nil {
			r.Fail(err)
		}
	}
	if err := r.End(); err != nil {
		return View{}, err
	}
	return v, nil
}

// MyTurn reports whether the viewer is to move.
func (v View) MyTurn() bool { return (v.Phase == Bidding || v.Phase == Playing) && v.Turn == v.Seat }
