package framework

import (
	"slices"

	"github.com/minigame/minigame/protocol"
)

// Outcome is how a match went for one player.
type Outcome uint8

// The outcomes.
const (
	Undecided Outcome = 0
	Win       Outcome = 1
	Loss      Outcome = 2
	Draw      Outcome = 3
)

// String returns the outcome's name, such as "win".
func (o Outcome) String() string { return enumName(o, "undecided", "win", "loss", "draw") }

// EndReason says why a match ended.
type EndReason uint8

// The reasons for an end.
const (
	EndFinished  EndReason = 0 // by the rules
	EndTimeLimit EndReason = 1 // the game's own clock ran out
	EndForfeit   EndReason = 2 // someone gave up or left
	EndAborted   EndReason = 3 // the game failed, or was stopped from outside
	// EndExited is seen only by a client, which left or lost the match before
	// its end.
	EndExited EndReason = 4
)

// String returns the reason's name, such as "time limit".
func (r EndReason) String() string {
	return enumName(r, "finished", "time limit", "forfeit", "aborted", "exited")
}

// Standing is one player's part in a result.
type Standing struct {
	_       struct{}
	Player  PlayerID
	Outcome Outcome
	Score   int64
	Role    string // a class or side, by which tools group their statistics; optional
}

// Result is how a match ended. Players and spectators all see the whole of it.
type Result struct {
	_      struct{}
	Reason EndReason
	// Standings has one entry for each seat, in seat order. A game may give them
	// in any order, and leave out players who are Undecided.
	Standings []Standing
	Data      []byte // the game's own bytes
	// Dismissal is set only for a client whose seat was ended, with EndExited.
	Dismissal *Dismissal
}

// Winner returns the sole player who won, or 0 when none or several did.
func (r Result) Winner() PlayerID {
	var winner PlayerID
	for _, s := range r.Standings {
		if s.Outcome == Win {
			if winner != 0 {
				return 0
			}
			winner = s.Player
		}
	}
	return winner
}

// Standing returns the entry of a player, which is Undecided if there is none.
func (r Result) Standing(id PlayerID) Standing {
	for _, s := range r.Standings {
		if s.Player == id {
			return s
		}
	}
	return Standing{Player: id}
}

func (r Result) clone() Result {
	r.Standings, r.Data = slices.Clone(r.Standings), slices.Clone(r.Data)
	return r
}

func (r Result) message() protocol.Result {
	m := protocol.Result{Reason: uint8(r.Reason), Data: r.Data}
	for _, s := range r.Standings {
		m.Standings = append(m.Standings, protocol.Standing{Player: s.Player, Outcome: uint8(s.Outcome), Score: s.Score, Role: s.Role})
	}
	return m
}

func decodeResult(data []byte) (*Result, error) {
	var m protocol.Result
	if err := m.Decode(data); err != nil {
		return nil, err
	}
	r := &Result{Reason: EndReason(m.Reason), Data: slices.Clone(m.Data)}
	r.Standings = slices.Grow(r.Standings, len(m.Standings))
	for _, s := range m.Standings {
		r.Standings = append(r.Standings, Standing{Player: s.Player, Outcome: Outcome(s.Outcome), Score: s.Score, Role: s.Role})
	}
	return r, nil
}
