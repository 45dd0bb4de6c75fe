package matchmaker_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework/matchmaker"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/rng"
)

func TestMain(m *testing.M) { proptest.Main(m) }

type (
	rules  = matchmaker.Rules
	ticket = matchmaker.Ticket
)

const now = time.Minute

func sum(sizes []int) (n int) {
	for _, size := range sizes {
		n += size
	}
	return n
}

func drawQueue(t *rapid.T, maxTeams, maxTickets int) (rules, []ticket) {
	r := rules{Teams: rapid.SliceOfN(rapid.IntRange(1, 4), 1, maxTeams).Draw(t, "teams")}
	r.Window.Start, r.Window.PerSecond = rapid.Int32Range(0, 50).Draw(t, "start"), rapid.Int32Range(0, 3).Draw(t, "widening")
	if rapid.Bool().Draw(t, "impatient") {
		r.Patience, r.MinPlayers = now/2, rapid.IntRange(0, sum(r.Teams)).Draw(t, "least")
	}
	tickets := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) ticket {
		return ticket{
			Size: rapid.IntRange(1, slices.Max(r.Teams)).Draw(t, "size"), Rating: rapid.Int32Range(-60, 60).Draw(t, "rating"),
			Since: time.Duration(rapid.IntRange(0, 6).Draw(t, "since")) * now / 6,
		}
	}), maxTickets/2, maxTickets).Draw(t, "tickets")
	return r, tickets
}

func round(t interface{ Fatal(...any) }, r rules, tickets []ticket, now time.Duration) []matchmaker.Match {
	matches, err := r.Round(tickets, now)
	if err != nil {
		t.Fatal(err)
	}
	return matches
}

// reaches and least are the rules as one ticket has them.
func reaches(r rules, a, b ticket) bool {
	gap := int64(a.Rating) - int64(b.Rating)
	return r.Window == matchmaker.Window{} || max(gap, -gap) <= int64(r.Window.Start)+int64(r.Window.PerSecond)*int64((now-a.Since)/time.Second)
}

func least(r rules, a ticket) int {
	if r.Patience > 0 && now-a.Since >= r.Patience {
		return r.MinPlayers
	}
	return sum(r.Teams)
}

func TestMatchesKeepTheRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, tickets := drawQueue(t, 6, 80)
		given := slices.Clone(tickets)
		matches := round(t, r, tickets, now)
		if !slices.Equal(given, tickets) || !reflect.DeepEqual(matches, round(t, r, tickets, now)) {
			t.Fatal("the same call gave other matches, or changed its tickets")
		}
		used := map[int]bool{}
		for _, m := range matches {
			var all []ticket
			seated := 0
			for team, members := range m.Teams {
				players := 0
				for _, i := range members {
					if used[i] {
						t.Fatalf("ticket %d is used twice, or split", i)
					}
					used[i], all, players = true, append(all, tickets[i]), players+tickets[i].Size
				}
				if seated += players; players > r.Teams[team] {
					t.Fatalf("%v: team %d has %d players", m, team, players)
				}
			}
			if !slices.ContainsFunc(all, func(a ticket) bool {
				return seated >= least(r, a) && !slices.ContainsFunc(all, func(b ticket) bool { return !reaches(r, a, b) })
			}) {
				t.Fatalf("%v is within no ticket's window, or too small for it", m)
			}
		}
	})
}

// splits yields every way to put each of n tickets on a team or, with -1, on none.
func splits(r rules, tickets []ticket, yield func(teams, players []int)) {
	teams, players := make([]int, len(tickets)), make([]int, len(r.Teams))
	var place func(i int)
	place = func(i int) {
		if i == len(tickets) {
			yield(teams, players)
			return
		}
		teams[i] = -1
		place(i + 1)
		for team := range r.Teams {
			if players[team] += tickets[i].Size; players[team] <= r.Teams[team] {
				teams[i] = team
				place(i + 1)
			}
			players[team] -= tickets[i].Size
		}
	}
	place(0)
}

// A ticket is left waiting only if no match could be made around it from the tickets
// that no older one has taken. For the oldest, those are all.
func TestNoTicketIsPassedOver(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, tickets := drawQueue(t, 3, 8)
		slices.SortStableFunc(tickets, func(a, b ticket) int { return int(a.Since - b.Since) })
		oldestWith := map[int]int{} // of each matched ticket's match
		for _, m := range round(t, r, tickets, now) {
			all := slices.Concat(m.Teams...)
			for _, i := range all {
				oldestWith[i] = slices.Min(all)
			}
		}
		for i, a := range tickets {
			if _, matched := oldestWith[i]; matched {
				continue
			}
			open := []ticket{a}
			for j, b := range tickets {
				if oldest, matched := oldestWith[j]; j != i && reaches(r, a, b) && (!matched || oldest > i) {
					open = append(open, b)
				}
			}
			splits(r, open, func(teams, players []int) {
				if teams[0] >= 0 && sum(players) >= least(r, a) {
					t.Fatalf("ticket %d waits, although %v can play as %v", i, open, teams)
				}
			})
		}
	})
}

func TestAnOutlierIsMatchedAmidAStreamOfOthers(t *testing.T) {
	r := rules{Teams: []int{2, 2}, Window: matchmaker.Window{Start: 50, PerSecond: 100}}
	waiting := []ticket{{Rating: 3000}}
	for at := time.Second; ; at += time.Second {
		// They fill a match among themselves at once.
		waiting = append(waiting[:1], slices.Repeat([]ticket{{Rating: 1000, Since: at}}, 4)...)
		if slices.Contains(slices.Concat(round(t, r, waiting, at)[0].Teams...), 0) {
			if at != 20*time.Second {
				t.Fatalf("matched after %v", at)
			}
			return
		}
	}
}

// spread returns how much teams differ in empty seats, and in mean rating.
func spread(r rules, tickets []ticket, teams []int) (int, *big.Rat) {
	empty, sums := slices.Clone(r.Teams), make([]int64, len(r.Teams))
	for i, team := range teams {
		empty[team] -= tickets[i].Size
		sums[team] += int64(tickets[i].Size) * int64(tickets[i].Rating)
	}
	var means []*big.Rat
	for team, seats := range r.Teams {
		if players := seats - empty[team]; players > 0 {
			means = append(means, big.NewRat(sums[team], int64(players)))
		}
	}
	slices.SortFunc(means, (*big.Rat).Cmp)
	return slices.Max(empty) - slices.Min(empty), new(big.Rat).Sub(means[len(means)-1], means[0])
}

func members(m matchmaker.Match, tickets []ticket) (all []ticket, teams []int) {
	for team, indexes := range m.Teams {
		for _, i := range indexes {
			all, teams = append(all, tickets[i]), append(teams, team)
		}
	}
	return all, teams
}

func TestTeamsAreAsEvenAsTheTicketsAllow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, tickets := drawQueue(t, 3, 8)
		for _, m := range round(t, r, tickets, now) {
			all, teams := members(m, tickets)
			seats, rating := spread(r, all, teams)
			splits(r, all, func(other, _ []int) {
				if slices.Contains(other, -1) {
					return
				}
				if s, gap := spread(r, all, other); s < seats || s == seats && gap.Cmp(rating) < 0 {
					t.Fatalf("%v play as %v, and %v is more even", all, teams, other)
				}
			})
		}
	})
}

func TestLargeMatchesAreEvenToo(t *testing.T) {
	for name, r := range map[string]rules{
		"two sides": {Teams: []int{32, 32}},
		"squads":    {Teams: slices.Repeat([]int{4}, 16)},
		"half full": {Teams: []int{64, 64}, Patience: 1},
	} {
		tickets := make([]ticket, 64)
		for i := range tickets {
			tickets[i] = ticket{Size: 1, Rating: int32(10 * i)}
		}
		all, teams := members(round(t, r, tickets, now)[0], tickets)
		if seats, rating := spread(r, all, teams); len(all) != 64 || seats != 0 || rating.Cmp(big.NewRat(10, 1)) > 0 {
			t.Errorf("%s: the teams differ by %d seats and %v points", name, seats, rating)
		}
	}
}

func TestExtremes(t *testing.T) {
	w := matchmaker.Window{Start: 10, PerSecond: math.MaxInt32}
	if w.Width(-time.Hour) != 10 || w.Width(math.MaxInt64) < math.MaxUint32 {
		t.Error(w.Width(-time.Hour), w.Width(math.MaxInt64))
	}
	if w.Max = 99; w.Width(time.Hour) != 99 {
		t.Error(w.Width(time.Hour))
	}
	far := []ticket{{Rating: math.MinInt32, Size: 2048}, {Rating: math.MaxInt32, Size: 2048}}
	if got := round(t, rules{Teams: []int{2048, 2048}}, far, 0); len(got) != 1 {
		t.Error(got)
	}
	for _, r := range []rules{
		{}, {Teams: []int{1, 0}}, {Teams: []int{4096, 1}}, {Teams: []int{math.MaxInt, 2}}, {Teams: []int{2}, MinPlayers: 3}, {Teams: []int{2}, Patience: -1},
		{Teams: []int{2}, Window: matchmaker.Window{PerSecond: -1}}, {Teams: []int{2}, Window: matchmaker.Window{Start: 2, Max: 1}}, {Teams: []int{1, 1}},
	} {
		if _, err := r.Round([]ticket{{Size: 2}}, 0); !errors.Is(err, matchmaker.ErrInvalid) {
			t.Errorf("%+v: %v", r, err)
		}
	}
}

func BenchmarkRound(b *testing.B) {
	five := []int{5, 5}
	for _, c := range []struct {
		name  string
		rules rules
		sizes []int
	}{
		{"duels", rules{Teams: []int{1, 1}, Window: matchmaker.Window{Start: 50, PerSecond: 10}}, []int{1}},
		{"parties", rules{Teams: five, Window: matchmaker.Window{Start: 50, PerSecond: 10}}, []int{1, 1, 1, 1, 2, 2, 3, 5}},
		{"nothing fits", rules{Teams: five}, []int{2, 4}},
	} {
		for _, n := range []int{10_000, 100_000} {
			random, tickets := rng.New(1), make([]ticket, n)
			for i := range tickets {
				tickets[i] = ticket{Size: c.sizes[random.IntN(len(c.sizes))], Rating: int32(random.IntN(3000)), Since: now / time.Duration(n) * time.Duration(i)}
			}
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				for b.Loop() {
					round(b, c.rules, tickets, now)
				}
			})
		}
	}
}
