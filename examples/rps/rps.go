// Package rps is rock-paper-scissors, the smallest whole game on the framework.
// Two players throw in secret, and the first to win two rounds wins, within
// nine. A throw not made in five seconds loses the round.
//
//minigame:deterministic
package rps

import (
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
)

// Game returns rock-paper-scissors.
func Game() framework.Game {
	return framework.Game{
		ID: "rps", Version: 1, MinPlayers: 2, MaxPlayers: 2,
		NewRoom: func(framework.Env) (framework.Room, error) { return framework.Adapt(rules{}), nil },
		NewBot:  func(framework.Env) (framework.Client, error) { return &bot{}, nil },
		Text:    printer(),
	}
}

const (
	winsNeeded = 2
	maxRounds  = 9
	throwTime  = 5 * time.Second
	deadline   = "deadline"
)

// The codes of refusals.
const (
	codeWrongRound    = 1
	codeAlreadyThrown = 2
)

type hand uint8

const (
	none hand = iota
	rock
	paper
	scissors
)

func (h hand) beats(other hand) bool { return h != none && (other == none || h == other%3+1) }

// State is a match of rock-paper-scissors. Arrays are indexed by seat.
type State struct {
	players [2]framework.PlayerID
	round   uint8 // from 1
	wins    [2]uint8
	hands   [2]hand
}

// throw names its round, so that one delayed past the deadline is refused
// instead of being played in the next.
type throw struct {
	round uint8
	hand  hand
}

// reveal is the end of a round.
type reveal struct {
	round uint8
	hands [2]hand
}

type rules struct{}

func (rules) Init(ctx *framework.Context, cfg framework.Config) (State, []reveal, error) {
	ctx.SetTimer(deadline, throwTime)
	return newState(cfg), nil, nil
}

func newState(cfg framework.Config) State {
	return State{players: [2]framework.PlayerID{cfg.Seats[0].ID, cfg.Seats[1].ID}, round: 1}
}

func (rules) Step(ctx *framework.Context, s State, in framework.Input[throw]) (State, []reveal, error) {
	switch in.Kind {
	case framework.InputCommand:
		seat := slices.Index(s.players[:], in.Player)
		if in.Command.round != s.round {
			return s, nil, framework.Refuse(codeWrongRound, "this is round %d, not %d", s.round, in.Command.round)
		}
		if s.hands[seat] != none {
			return s, nil, framework.Refuse(codeAlreadyThrown, "you have thrown in this round")
		}
		if s.hands[seat] = in.Command.hand; s.hands[1-seat] != none {
			return endRound(ctx, s)
		}
	case framework.InputTimer:
		return endRound(ctx, s)
	}
	return s, nil, nil
}

func endRound(ctx *framework.Context, s State) (State, []reveal, error) {
	shown := reveal{round: s.round, hands: s.hands}
	for seat, h := range s.hands {
		if h.beats(s.hands[1-seat]) {
			s.wins[seat]++
		}
	}
	s.hands = [2]hand{}
	if max(s.wins[0], s.wins[1]) == winsNeeded || s.round == maxRounds {
		ctx.End(s.result())
	} else {
		s.round++
		ctx.SetTimer(deadline, throwTime)
	}
	return s, []reveal{shown}, nil
}

// result gives the match to whoever has more wins.
func (s State) result() framework.Result {
	r := framework.Result{Data: s.wins[:]}
	for seat, id := range s.players {
		outcome := framework.Draw
		if s.wins[seat] > s.wins[1-seat] {
			outcome = framework.Win
		} else if s.wins[seat] < s.wins[1-seat] {
			outcome = framework.Loss
		}
		r.Standings = append(r.Standings, framework.Standing{Player: id, Outcome: outcome, Score: int64(s.wins[seat])})
	}
	return r
}
