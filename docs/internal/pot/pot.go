// Package pot is a drop-in table: players bet ten chips each, and one of them wins the pot.
//
//minigame:deterministic
package pot

import "github.com/minigame/minigame/framework"

//go:generate go tool wiregen

// Game returns the game.
func Game() framework.Game {
	return framework.Game{
		ID: "pot", Version: 1, MinPlayers: 2, MaxPlayers: 6, LateJoin: true,
		Features: framework.FeatureAsk | framework.FeatureFreeSeats | framework.FeatureForgetLeavers | framework.FeatureBotsYield,
		NewRoom:  func(framework.Env) (framework.Room, error) { return framework.Adapt(rules{}), nil },
		NewBot:   func(framework.Env) (framework.Client, error) { return &bot{}, nil },
		Text:     rules{}.Printer(),
	}
}

// Table is the state. It has no secrets, so it is also the view.
//
//minigame:wire state view
type Table struct {
	Seats []Seat
	Pot   int64
}

// Seat is a player at the table.
type Seat struct {
	Player  framework.PlayerID
	Chips   int64
	Bet     int64 // her part of the pot
	Here    bool  // a person, and connected
	Waiting bool  // for the server's reply
}

func (t Table) viewFor(framework.Viewer) Table { return t }

// Action is what a player sends.
//
//minigame:wire command enum opcode=1
type Action uint8

// The actions.
const (
	BuyIn   Action = 1
	Bet     Action = 2
	CashOut Action = 3
)

// Declined tells a player why her buy-in was refused.
//
//minigame:wire event opcode=1
type Declined struct {
	Player framework.PlayerID
	Why    string
}

func (Table) eventFor(e Declined, v framework.Viewer) (Declined, bool) {
	return e, v.Player == e.Player
}

// Transfer asks the server to move chips: to the table if above 0, and to the player if below.
//
//minigame:wire ask opcode=1
type Transfer struct{ Chips int64 }

// Retire tells the table to end.
//
//minigame:wire signal opcode=1
type Retire struct{}

// Unclaimed is the result's Data: what is left of bets whose players have gone.
//
//minigame:wire
type Unclaimed struct{ Chips int64 }
