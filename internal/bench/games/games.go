// Package games has three messages that games typically send, with codecs from wiregen
// and the same ones written by hand.
package games

import (
	"time"

	"github.com/minigame/minigame/protocol"
)

//go:generate go tool wiregen

// Raise is a small command.
//
//minigame:wire opcode=1
type Raise struct {
	Hand   uint32
	Amount int64
}

// Card is one of 52.
type Card uint8

// Seat is a player at a [Table].
type Seat struct {
	Player        protocol.PlayerID
	Name          string
	Stack, Bet    int64
	First, Second Card
	Folded, Acted bool
}

// Table is the state of a game of hold'em.
//
//minigame:wire opcode=2
type Table struct {
	Hand         uint32
	Button, Turn uint8
	Deadline     time.Duration
	Seats        []Seat
	Board, Deck  []Card
	Pots         []int64
}

// Entity is a cell or a pellet on a [Field].
type Entity struct {
	ID   uint32
	Kind uint8
	X, Y float32
	Mass uint32
}

// Field is the view of a game in which cells eat pellets.
//
//minigame:wire opcode=3
type Field struct {
	Tick     uint32
	Entities []Entity
}
