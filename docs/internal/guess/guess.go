// Package guess is a race to find a hidden number from 1 to 100.
//
//minigame:deterministic
package guess

import (
	"errors"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/rng"
)

// Game returns the game.
func Game() framework.Game {
	return framework.Game{
		ID: "guess", Version: 1, MinPlayers: 2, MaxPlayers: 4,
		NewRoom: func(framework.Env) (framework.Room, error) { return framework.Adapt(rules{}), nil },
		NewBot:  func(framework.Env) (framework.Client, error) { return &bot{}, nil },
	}
}

type state struct {
	players   []framework.PlayerID
	turn      uint8 // an index into players
	low, high uint8 // what everyone knows of the number
	number    uint8 // what nobody knows
}

// guess is the only command, and the only event.
type guess uint8

const turnTime = 10 * time.Second

type rules struct{}

func (rules) Init(ctx *framework.Context, cfg framework.Config) (state, []guess, error) {
	ctx.SetTimer("turn", turnTime)
	return state{players: seated(cfg), low: 1, high: 100, number: rng.Between[uint8](ctx.Secret(), 1, 100)}, nil, nil
}

func seated(cfg framework.Config) (ids []framework.PlayerID) {
	for _, seat := range cfg.Seats {
		ids = append(ids, seat.ID)
	}
	return ids
}

func (rules) Step(ctx *framework.Context, s state, in framework.Input[guess]) (state, []guess, error) {
	n := uint8(in.Command)
	switch {
	case in.Kind == framework.InputTimer:
		n = s.low // the clock guesses for whoever does not
	case in.Kind != framework.InputCommand:
		return s, nil, nil
	case in.Player != s.players[s.turn]:
		return s, nil, framework.Refuse(1, "it is not your turn")
	case n < s.low || n > s.high:
		return s, nil, framework.Refuse(2, "guess from %d to %d", s.low, s.high)
	}

	switch {
	case n < s.number:
		s.low = n + 1
	case n > s.number:
		s.high = n - 1
	default:
		ctx.End(framework.Result{Standings: []framework.Standing{{Player: s.players[s.turn], Outcome: framework.Win}}})
	}
	s.turn = (s.turn + 1) % uint8(len(s.players))
	ctx.SetTimer("turn", turnTime)
	return s, []guess{guess(n)}, nil
}

func (rules) AppendState(dst []byte, s state) []byte {
	return append(dst, s.turn, s.low, s.high, s.number)
}

func (rules) DecodeState(cfg framework.Config, data []byte) (state, error) {
	r := protocol.NewReader(data)
	s := state{players: seated(cfg), turn: r.Uint8(), low: r.Uint8(), high: r.Uint8(), number: r.Uint8()}
	if int(s.turn) >= len(s.players) {
		r.Fail(errors.New("it is nobody's turn"))
	}
	return s, r.End()
}

func (rules) DecodeCommand(m framework.Message) (guess, error) {
	r := protocol.NewReader(m.Payload)
	return guess(r.Uint8()), r.End()
}

func (rules) EncodeEvent(_ state, e guess, _ framework.Viewer) (framework.Message, bool) {
	return framework.Message{Opcode: 1, Payload: []byte{byte(e)}}, true
}

func (rules) AppendView(dst []byte, s state, v framework.Viewer) []byte {
	w := protocol.NewWriter(dst)
	w.Bool(slices.Index(s.players, v.Player) == int(s.turn))
	w.Uint8(s.low)
	w.Uint8(s.high)
	return w.Bytes()
}
