// Package matchmaker puts waiting players into matches. It is a function of its
// arguments: tickets and the time go in, and matches come out. Package host runs it
// for each queue, and docs/queues.md is the guide.
//
//minigame:deterministic
package matchmaker

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"time"
)

// ErrInvalid is matched when rules or a ticket cannot be used. The text says why.
var ErrInvalid = errors.New("invalid")

// maxSeats is the framework's limit for one match.
const maxSeats = 4096

// Ticket is a party of one or more players, who end up on one team.
type Ticket struct {
	_      struct{}
	Size   int           // players; 0 counts as 1
	Rating int32         // the mean of the players' ratings
	Since  time.Duration // when it joined the queue, on the clock that is given to [Rules.Round]
}

func (t *Ticket) size() int { return max(t.Size, 1) }

// Window is how far apart ratings in one match may be. The zero value is no limit.
type Window struct {
	_         struct{}
	Start     int32 // the distance allowed either way from a new ticket's rating
	PerSecond int32 // how much that grows for each second of waiting
	Max       int32 // the most that it grows to; 0 for no limit
}

// Width returns how far, either way, the window reaches after a wait.
func (w Window) Width(waited time.Duration) int64 {
	const beyondAnyRating = 1 << 32
	if w == (Window{}) {
		return beyondAnyRating
	}
	width := int64(beyondAnyRating)
	if high, low := bits.Mul64(uint64(max(waited, 0)), uint64(w.PerSecond)); high == 0 {
		width = min(width, int64(w.Start)+int64(low/uint64(time.Second)))
	}
	if w.Max > 0 {
		return min(width, int64(w.Max))
	}
	return width
}

// Rules say what makes a match.
type Rules struct {
	_ struct{}
	// Teams has the seats of each team. A game without teams has one.
	Teams  []int
	Window Window
	// Patience is how long a ticket waits for a full match. After that it accepts one with empty
	// seats and at least MinPlayers players. With 0, every match is full.
	Patience   time.Duration
	MinPlayers int
}

// Validate reports what is wrong with r, in an error that matches [ErrInvalid].
func (r Rules) Validate() error {
	var fault string
	switch w := r.Window; {
	case len(r.Teams) == 0 || slices.Min(r.Teams) < 1:
		fault = "there must be a team, and each needs a seat"
	case slices.Max(r.Teams) > maxSeats || r.seats() > maxSeats:
		fault = fmt.Sprintf("the teams have more than %d seats", maxSeats)
	case r.MinPlayers > r.seats():
		fault = fmt.Sprintf("MinPlayers is %d, and the teams have %d seats", r.MinPlayers, r.seats())
	case r.Patience < 0 || w.Start < 0 || w.PerSecond < 0 || w.Max < 0:
		fault = "Patience and the Window cannot be negative"
	case w.Max != 0 && w.Max < w.Start:
		fault = "the Window's Max is below its Start"
	default:
		return nil
	}
	return fmt.Errorf("%w rules: %s", ErrInvalid, fault)
}

func (r Rules) seats() (n int) {
	for _, size := range r.Teams {
		n += size
	}
	return n
}

// Match is a set of tickets that are to play together.
type Match struct {
	_ struct{}
	// Teams is parallel to Rules.Teams. It has each team's tickets, as indexes into the
	// slice that was given to [Rules.Round], oldest first.
	Teams [][]int
}

// Round returns the matches that can start now. It changes no ticket.
//
// Each ticket in turn, oldest first, gathers a match around itself: of the tickets
// within its window, those nearest in rating that fill the teams. So the oldest is
// matched as soon as it can be, and younger tickets never take what it needs. Of two with the same
// Since, the earlier in the slice is the older.
//
// The error matches [ErrInvalid]: the rules are invalid, or a party fits no team.
func (r Rules) Round(tickets []Ticket, now time.Duration) ([]Match, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	if len(tickets) > math.MaxInt32 {
		return nil, fmt.Errorf("%w: %d tickets", ErrInvalid, len(tickets))
	}
	largest := slices.Max(r.Teams)
	byAge := make([]int32, len(tickets))
	for i := range tickets {
		if size := tickets[i].Size; size < 0 || size > largest {
			return nil, fmt.Errorf("%w ticket %d: a party of %d, and the largest team has %d seats", ErrInvalid, i, size, largest)
		}
		byAge[i] = int32(i)
	}
	slices.SortStableFunc(byAge, func(a, b int32) int { return cmp.Compare(tickets[a].Since, tickets[b].Since) })

	pool, packer := newPool(tickets, byAge), newPacker(r.Teams)
	var matches []Match
	for age := range byAge {
		anchor := pool.byAge(age)
		if anchor == nil {
			continue
		}
		waited, least := now-tickets[byAge[age]].Since, packer.seats
		if r.Patience > 0 && waited >= r.Patience {
			least = r.MinPlayers
		}
		chosen := packer.pack(pool.candidates(anchor, r.Window.Width(waited), packer.seats), least)
		if chosen == nil {
			continue
		}
		slices.SortStableFunc(chosen, func(a, b placed) int { return cmp.Compare(a.age, b.age) })
		balance(chosen, r.Teams)
		match := Match{Teams: make([][]int, len(r.Teams))}
		for _, p := range chosen {
			pool.remove(p.entry)
			match.Teams[p.team] = append(match.Teams[p.team], int(byAge[p.age]))
		}
		matches = append(matches, match)
	}
	return matches, nil
}
