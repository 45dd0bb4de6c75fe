// Package rps is rock-paper-scissors, the smallest whole game on the framework.
// Two players throw in secret, and the first to win two rounds wins, within
// nine. A throw not made in five seconds loses the round.
//
// A tool watches matches with the types [State], [Throw] and [Reveal].
//
//minigame:deterministic
package rps

import (
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
)

//go:generate go tool wiregen -cs csharp/Rps.cs

// Game returns rock-paper-scissors.
func Game() framework.Game {
	return framework.Game{
		ID: "rps", Version: 1, MinPlayers: 2, MaxPlayers: 2,
		NewRoom: func(framework.Env) (framework.Room, error) { return framework.Adapt(rules{}), nil },
		NewBot:  func(framework.Env) (framework.Client, error) { return &bot{}, nil },
		Text:    printer(),

		ViewOpcode: opView, RefusalOpcode: opRefusal, Unity: framework.UnityBothChannels,
	}
}

// The opcodes under which a game in Unity's loader gets views and refusals.
const (
	opView    = 32
	opRefusal = 33
)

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

// Hand is what a player throws.
type Hand uint8

// The hands.
const (
	NoHand   Hand = 0 // nothing has been thrown
	Rock     Hand = 1
	Paper    Hand = 2
	Scissors Hand = 3
)

func (h Hand) beats(other Hand) bool { return h != NoHand && (other == NoHand || h == other%3+1) }

// State is a match of rock-paper-scissors. Arrays are indexed by seat.
//
//minigame:wire state
type State struct {
	_       struct{}
	Players [2]framework.PlayerID `wire:"-"` // from the config
	Round   uint8                 `wire:"range=1..9"`
	Wins    [2]uint8              `wire:"range=0..2"`
	Hands   [2]Hand               `wire:"range=0..3"`
}

func (s *State) restore(cfg framework.Config) error {
	s.Players = newState(cfg).Players
	return nil
}

// Throw is a player's command. It names its round, so that one delayed past the
// deadline is refused instead of being played in the next.
//
//minigame:wire command opcode=1
type Throw struct {
	_     struct{}
	Round uint8
	Hand  Hand `wire:"range=1..3"`
}

// Reveal is the game's one event: the end of a round, with the hand of each seat.
//
//minigame:wire event opcode=2
type Reveal struct {
	_     struct{}
	Round uint8
	Hands [2]Hand
}

type rules struct{ wireRules }

func (rules) Init(ctx *framework.Context, cfg framework.Config) (State, []Reveal, error) {
	ctx.SetTimer(deadline, throwTime)
	return newState(cfg), nil, nil
}

func newState(cfg framework.Config) State {
	return State{Players: [2]framework.PlayerID{cfg.Seats[0].ID, cfg.Seats[1].ID}, Round: 1}
}

func (rules) Step(ctx *framework.Context, s State, in framework.Input[Throw]) (State, []Reveal, error) {
	switch in.Kind {
	case framework.InputCommand:
		seat := slices.Index(s.Players[:], in.Player)
		if in.Command.Round != s.Round {
			return s, nil, framework.Refuse(codeWrongRound, "this is round %d, not %d", s.Round, in.Command.Round)
		}
		if s.Hands[seat] != NoHand {
			return s, nil, framework.Refuse(codeAlreadyThrown, "you have thrown in this round")
		}
		s.Hands[seat] = in.Command.Hand
		if s.Hands[1-seat] != NoHand {
			return endRound(ctx, s)
		}
	case framework.InputTimer:
		return endRound(ctx, s)
	}
	return s, nil, nil
}

func endRound(ctx *framework.Context, s State) (State, []Reveal, error) {
	shown := Reveal{Round: s.Round, Hands: s.Hands}
	for seat, h := range s.Hands {
		if h.beats(s.Hands[1-seat]) {
			s.Wins[seat]++
		}
	}
	s.Hands = [2]Hand{}
	if max(s.Wins[0], s.Wins[1]) == winsNeeded || s.Round == maxRounds {
		ctx.End(s.result())
	} else {
		s.Round++
		ctx.SetTimer(deadline, throwTime)
	}
	return s, []Reveal{shown}, nil
}

// result gives the match to whoever has more wins.
func (s State) result() framework.Result {
	r := framework.Result{Data: s.Wins[:]}
	for seat, id := range s.Players {
		outcome := framework.Draw
		if s.Wins[seat] > s.Wins[1-seat] {
			outcome = framework.Win
		} else if s.Wins[seat] < s.Wins[1-seat] {
			outcome = framework.Loss
		}
		r.Standings = append(r.Standings, framework.Standing{Player: id, Outcome: outcome, Score: int64(s.Wins[seat])})
	}
	return r
}
