package rps

import (
	"errors"
	"fmt"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

const (
	opThrow  = 1 // from a player: round, hand
	opReveal = 2 // to everyone: round, the hand of each seat
)

// hidden stands in a view for a throw that is made but not yet shown.
const hidden Hand = 4

func (t Throw) message() framework.Message {
	return framework.Message{Opcode: opThrow, Payload: []byte{t.Round, byte(t.Hand)}}
}

func (rules) DecodeCommand(m framework.Message) (Throw, error) {
	r := protocol.NewReader(m.Payload)
	t := Throw{Round: r.Uint8(), Hand: Hand(r.Uint8())}
	if m.Opcode != opThrow || r.End() != nil || t.Hand < Rock || t.Hand > Scissors {
		return Throw{}, errors.New("a throw is opcode 1 with two bytes: the round, and a hand from 1 to 3")
	}
	return t, nil
}

func (rules) EncodeEvent(_ State, e Reveal, _ framework.Viewer) (framework.Message, bool) {
	return framework.Message{Opcode: opReveal, Payload: []byte{e.Round, byte(e.Hands[0]), byte(e.Hands[1])}}, true
}

// AppendView writes the state with the others' throws hidden.
func (r rules) AppendView(dst []byte, s State, v framework.Viewer) []byte {
	for seat, id := range s.Players {
		if id != v.Player && s.Hands[seat] != NoHand {
			s.Hands[seat] = hidden
		}
	}
	return r.AppendState(dst, s)
}

func (rules) AppendState(dst []byte, s State) []byte {
	return append(dst, s.Round, s.Wins[0], s.Wins[1], byte(s.Hands[0]), byte(s.Hands[1]))
}

func (rules) DecodeState(cfg framework.Config, data []byte) (State, error) {
	s, err := decode(data, Scissors)
	s.Players = newState(cfg).Players
	return s, err
}

// decode reads a state or a view, whose hands may be as high as top.
func decode(data []byte, top Hand) (State, error) {
	r := protocol.NewReader(data)
	s := State{Round: r.Uint8(), Wins: [2]uint8{r.Uint8(), r.Uint8()}, Hands: [2]Hand{Hand(r.Uint8()), Hand(r.Uint8())}}
	if s.Round < 1 || s.Round > maxRounds || max(s.Wins[0], s.Wins[1]) > winsNeeded || max(s.Hands[0], s.Hands[1]) > top {
		r.Fail(fmt.Errorf("round %d, wins %v and hands %v are out of range", s.Round, s.Wins, s.Hands))
	}
	return s, r.End()
}
