// Package guess is a race to find a hidden number from 1 to 100.
//
//minigame:deterministic
package guess

import (
	"errors"

	"github.com/minigame/minigame/framework"
)

//go:generate go tool wiregen -js web/guess.js

// Game returns the game.
func Game() framework.Game {
	return framework.Game{
		ID: "guess", Version: 1, MinPlayers: 2, MaxPlayers: 4,
		NewRoom: func(framework.Env) (framework.Room, error) { return framework.Adapt(rules{}), nil },
		NewBot:  func(framework.Env) (framework.Client, error) { return &bot{}, nil },
		Text:    rules{}.Printer(),
	}
}

//minigame:wire state
type state struct {
	players []framework.PlayerID `wire:"-"` // not saved, as the config has them

	turn      uint8 // an index into players
	low, high uint8 // what everyone knows of the number
	number    uint8 // what nobody knows
}

// restore completes a state that has just been decoded, and refuses a damaged one.
func (s *state) restore(cfg framework.Config) error {
	if int(s.turn) >= len(cfg.Seats) {
		return errors.New("it is nobody's turn")
	}
	s.players = seated(cfg)
	return nil
}

// Guess is what a player sends, and what everyone is then told.
//
//minigame:wire command event opcode=1
type Guess struct{ Number uint8 }

// View is what one player knows.
//
//minigame:wire view
type View struct {
	MyTurn    bool
	Low, High uint8
}

func (s state) viewFor(v framework.Viewer) View {
	return View{MyTurn: v.Player == s.players[s.turn], Low: s.low, High: s.high}
}

func (state) eventFor(e Guess, _ framework.Viewer) (shown Guess, visible bool) { return e, true }
