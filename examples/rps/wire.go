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
const hidden hand = 4

func (t throw) message() framework.Message {
	return framework.Message{Opcode: opThrow, Payload: []byte{t.round, byte(t.hand)}}
}

func (rules) DecodeCommand(m framework.Message) (throw, error) {
	r := protocol.NewReader(m.Payload)
	t := throw{round: r.Uint8(), hand: hand(r.Uint8())}
	if m.Opcode != opThrow || r.End() != nil || t.hand < rock || t.hand > scissors {
		return throw{}, errors.New("a throw is opcode 1 with two bytes: the round, and a hand from 1 to 3")
	}
	return t, nil
}

func (rules) EncodeEvent(_ State, e reveal, _ framework.Viewer) (framework.Message, bool) {
	return framework.Message{Opcode: opReveal, Payload: []byte{e.round, byte(e.hands[0]), byte(e.hands[1])}}, true
}

// AppendView writes the state with the others' throws hidden.
func (r rules) AppendView(dst []byte, s State, v framework.Viewer) []byte {
	for seat, id := range s.players {
		if id != v.Player && s.hands[seat] != none {
			s.hands[seat] = hidden
		}
	}
	return r.AppendState(dst, s)
}

func (rules) AppendState(dst []byte, s State) []byte {
	return append(dst, s.round, s.wins[0], s.wins[1], byte(s.hands[0]), byte(s.hands[1]))
}

func (rules) DecodeState(cfg framework.Config, data []byte) (State, error) {
	s, err := decode(data, scissors)
	s.players = newState(cfg).players
	return s, err
}

// decode reads a state or a view, whose hands may be as high as top.
func decode(data []byte, top hand) (State, error) {
	r := protocol.NewReader(data)
	s := State{round: r.Uint8(), wins: [2]uint8{r.Uint8(), r.Uint8()}, hands: [2]hand{hand(r.Uint8()), hand(r.Uint8())}}
	if s.round < 1 || s.round > maxRounds || max(s.wins[0], s.wins[1]) > winsNeeded || max(s.hands[0], s.hands[1]) > top {
		r.Fail(fmt.Errorf("round %d, wins %v and hands %v are out of range", s.round, s.wins, s.hands))
	}
	return s, r.End()
}
