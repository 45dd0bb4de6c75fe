package matchmaker

import (
	"cmp"
	"math"
	"slices"
)

const (
	// maxExact is the most tickets for which every split into teams is tried.
	maxExact = 12
	// maxSwapWork bounds the moves and swaps that are tried for a larger match.
	maxSwapWork = 1 << 17
	// meanScale has every team size up to 16 as a factor, so those means are exact.
	meanScale = 720720
)

// unevenness is how much a match's teams differ: first in empty seats, and then in
// mean rating.
type unevenness struct{ seats, rating int64 }

func (u unevenness) less(v unevenness) bool {
	return cmp.Or(cmp.Compare(u.seats, v.seats), cmp.Compare(u.rating, v.rating)) < 0
}

type team struct{ seats, players, ratings int64 }

// split is a match's tickets, on their teams.
type split struct {
	tickets []placed
	teams   []team
}

// balance moves tickets between the teams, to make those as even as it can.
func balance(tickets []placed, seats []int) {
	if len(seats) == 1 || slices.Max(seats) == 1 {
		return
	}
	s := split{tickets: tickets, teams: make([]team, len(seats))}
	for i, n := range seats {
		s.teams[i].seats = int64(n)
	}
	if len(tickets) > maxExact {
		s.improve()
		return
	}
	best := bestSplit{teams: make([]int, len(tickets)), unevenness: unevenness{seats: math.MaxInt64}}
	s.tryAll(0, &best)
	for i, team := range best.teams {
		tickets[i].team = team
	}
}

// count adds a ticket to its team or, with -1, takes it off.
func (s *split) count(t *placed, sign int64) {
	team := &s.teams[t.team]
	team.players += sign * int64(t.size)
	team.ratings += sign * int64(t.size) * int64(t.rating)
}

// measure reports false if a team has more players than seats.
func (s *split) measure() (_ unevenness, fits bool) {
	low, high := unevenness{math.MaxInt64, math.MaxInt64}, unevenness{math.MinInt64, math.MinInt64}
	for _, t := range s.teams {
		empty := t.seats - t.players
		low.seats, high.seats = min(low.seats, empty), max(high.seats, empty)
		if t.players > 0 {
			mean := t.ratings * meanScale / t.players
			low.rating, high.rating = min(low.rating, mean), max(high.rating, mean)
		}
	}
	return unevenness{high.seats - low.seats, high.rating - low.rating}, low.seats >= 0
}

type bestSplit struct {
	teams []int
	unevenness
}

// tryAll tries each team for the ticket at next, and for those after it.
func (s *split) tryAll(next int, best *bestSplit) {
	if next == len(s.tickets) {
		if u, _ := s.measure(); u.less(best.unevenness) {
			best.unevenness = u
			for i, t := range s.tickets {
				best.teams[i] = t.team
			}
		}
		return
	}
	t := &s.tickets[next]
	for i, team := range s.teams {
		// A team that is like an earlier one leads to the same splits.
		if best.unevenness == (unevenness{}) || team.players+int64(t.size) > team.seats || slices.Contains(s.teams[:i], team) {
			continue
		}
		t.team = i
		s.count(t, 1)
		s.tryAll(next+1, best)
		s.count(t, -1)
	}
}

// improve moves one ticket, or swaps two, for as long as that helps. It judges a
// change by the two teams concerned, as no one change narrows the gap among many.
func (s *split) improve() {
	for i := range s.tickets {
		s.count(&s.tickets[i], 1)
	}
	for work, better := maxSwapWork, true; better && work > 0; {
		better = false
		for i := 0; i < len(s.tickets) && work > 0; i++ {
			for to := range s.teams {
				better = s.tryChange(&s.tickets[i], nil, to) || better
			}
			for j := range i {
				better = s.tryChange(&s.tickets[i], &s.tickets[j], s.tickets[j].team) || better
			}
			work -= len(s.teams) + i
		}
	}
}

// tryChange moves a to another team, and b, if there is one, the other way. It takes
// that back unless the two teams are more even.
func (s *split) tryChange(a, b *placed, to int) bool {
	from := a.team
	if from == to {
		return false
	}
	measure := func() (unevenness, bool) {
		pair := split{teams: []team{s.teams[from], s.teams[to]}}
		return pair.measure()
	}
	before, _ := measure()
	s.move(a, to)
	s.move(b, from)
	if after, fits := measure(); fits && after.less(before) {
		return true
	}
	s.move(a, from)
	s.move(b, to)
	return false
}

func (s *split) move(t *placed, to int) {
	if t != nil {
		s.count(t, -1)
		t.team = to
		s.count(t, 1)
	}
}
