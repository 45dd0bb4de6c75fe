package sample

import (
	"errors"
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/sample/cards"
	"github.com/minigame/minigame/rng"
)

// Cell is a key of several parts.
type Cell struct {
	At   [2]int8
	Open bool
}

// Vault is the state. It has what only Go can be given.
//
//minigame:wire state pointer
type Vault struct {
	players []framework.PlayerID `wire:"-"`
	board   map[Cell]Purse
	deck    cards.Pile
	dice    rng.SplitMix64
	log     []Event
}

func (s *Vault) restore(cfg framework.Config) error {
	if len(cfg.Seats) == 0 {
		return errors.New("nobody plays")
	}
	for _, seat := range cfg.Seats {
		s.players = append(s.players, seat.ID)
	}
	return nil
}

// Purse checks itself.
type Purse int32

// Validate refuses a debt, with a code of the game's own.
func (p Purse) Validate() error {
	if p < 0 {
		return framework.Refuse(7, "no debts")
	}
	return nil
}

// Sight is the view.
//
//minigame:wire view
type Sight struct{ Seat Seat }

// Bet is a command, with a field of its own name.
//
//minigame:wire command opcode=1
type Bet struct{ Bet Purse }

// Say is both a command and an event.
//
//minigame:wire command event opcode=2
type Say struct{ Message string }

// Dealt is an event for one player.
//
//minigame:wire event opcode=1
type Dealt struct {
	To   framework.PlayerID
	Card cards.Card
}

// Debit asks the server for chips, and is also its reply.
//
//minigame:wire ask reply opcode=1
type Debit struct{ Amount int32 }

// Credit asks the server to pay chips out.
//
//minigame:wire ask opcode=2
type Credit struct{ Amount int32 }

// Retire is the only signal.
//
//minigame:wire signal opcode=1
type Retire struct{ Why string }

func (s *Vault) viewFor(v framework.Viewer) Sight {
	return Sight{Seat: Seat(slices.Index(s.players, v.Player))}
}

func (*Vault) eventFor(e Event, v framework.Viewer) (Event, bool) {
	dealt, private := e.(Dealt)
	return e, !private || dealt.To == v.Player
}
