package guess

import (
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/rng"
)

const turnTime = 10 * time.Second

type rules struct{ wireRules }

func (rules) Init(ctx *framework.Context, cfg framework.Config) (state, []Guess, error) {
	ctx.SetTimer("turn", turnTime)
	return state{players: seated(cfg), low: 1, high: 100, number: rng.Between[uint8](ctx.Secret(), 1, 100)}, nil, nil
}

func seated(cfg framework.Config) (ids []framework.PlayerID) {
	for _, seat := range cfg.Seats {
		ids = append(ids, seat.ID)
	}
	return ids
}

func (rules) Step(ctx *framework.Context, s state, in framework.Input[Guess]) (state, []Guess, error) {
	player, n := s.players[s.turn], in.Command.Number
	switch {
	case in.Kind == framework.InputTimer:
		n = s.low // the clock guesses for whoever does not
	case in.Kind != framework.InputCommand:
		return s, nil, nil
	case in.Player != player:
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
		ctx.End(framework.Result{Standings: []framework.Standing{{Player: player, Outcome: framework.Win}}})
	}
	s.turn = (s.turn + 1) % uint8(len(s.players))
	ctx.SetTimer("turn", turnTime)
	return s, []Guess{{Number: n}}, nil
}
