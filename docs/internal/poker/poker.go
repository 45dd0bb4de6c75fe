// Package poker has the declarations that docs/wiregen.md shows.
package poker

import "github.com/minigame/minigame/framework"

//go:generate go tool wiregen

// State is a match.
//
//minigame:wire state
type State struct {
	Seats []Seat
	deck  []Card // unexported fields count
}

// Seat needs no directive, as State uses it.
type Seat struct {
	Player framework.PlayerID
	Chips  int32
	Hole   [2]Card
}

// Card is one of 52.
//
//minigame:wire range=0..51
type Card uint8

// Raise is a command.
//
//minigame:wire command opcode=1
type Raise struct{ Amount int32 }

// Say is a command, and also an event.
//
//minigame:wire command event opcode=2
type Say struct {
	Text string `wire:"max=200"`
}

// Dealt is an event.
//
//minigame:wire event opcode=3
type Dealt struct {
	To   framework.PlayerID
	Hole *[2]Card // nil for the other players
}

// View is what one player knows. It has gained a field since its first release.
//
//minigame:wire view extensible
type View struct {
	Hole  *[2]Card
	Chips []int32
	Left  int32 `wire:"added"`
}

func (s State) viewFor(v framework.Viewer) View {
	view := View{Left: int32(len(s.deck))}
	for _, seat := range s.Seats {
		view.Chips = append(view.Chips, seat.Chips)
		if seat.Player == v.Player {
			view.Hole = &seat.Hole
		}
	}
	return view
}

func (State) eventFor(e Event, v framework.Viewer) (shown Event, visible bool) {
	if dealt, ok := e.(Dealt); ok && dealt.To != v.Player {
		return Dealt{To: dealt.To}, true
	}
	return e, true
}

// Prize is a union.
type Prize interface{ isPrize() }

// Coins is a Prize.
//
//minigame:wire tag=1
type Coins int32

// Badge is a Prize.
//
//minigame:wire tag=2
type Badge struct{ Metal Metal }

func (Coins) isPrize() {}
func (Badge) isPrize() {}

// Metal is one of its constants.
//
//minigame:wire enum
type Metal uint8

// The metals.
const (
	Silver Metal = 0
	Gold   Metal = 1
)

// Award is the bytes of a match's result.
//
//minigame:wire client
type Award struct{ Prizes []Prize }
