package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/terminal"
)

// ratesReport sums up many matches of one game.
type ratesReport struct {
	Game      string         `json:"game"`
	Version   int32          `json:"version"`
	FirstSeed uint64         `json:"firstSeed,string"`
	Matches   int            `json:"matches"`
	MeanTime  time.Duration  `json:"meanTimeNs"`
	Reasons   map[string]int `json:"reasons"`
	Roles     roleTable      `json:"roles"`

	time float64 // of all matches, which a Duration may not hold
}

// roleRates counts the players of one role or, in a game without roles, of one seat.
type roleRates struct {
	Role      string  `json:"role"`
	Players   int     `json:"players"`
	Wins      int     `json:"wins"`
	Draws     int     `json:"draws"`
	WinRate   float64 `json:"winRate"`
	MeanScore float64 `json:"meanScore"`

	score float64
}

func (a *app) winRates(ctx context.Context, game framework.Game, opts framework.PlayOptions, matches int, dir string) (ratesReport, error) {
	r := ratesReport{Game: game.ID, Version: game.Version, FirstSeed: opts.Seed, Reasons: map[string]int{}}
	if matches < 1 {
		return r, fmt.Errorf("--matches must be 1 or more, not %d", matches)
	}
	opts.SkipHashes = dir == ""
	if dir != "" {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return r, err
		}
	}
	play := func(ctx context.Context, i int) (matchReport, error) {
		opts, path := opts, ""
		opts.Seed += uint64(i)
		if dir != "" {
			path = filepath.Join(dir, fmt.Sprintf("%s-%d%s", url.PathEscape(game.ID), opts.Seed, recordingExt))
		}
		return a.playToFile(ctx, game, opts, path)
	}
	bar := a.progress(matches, "matches")
	defer bar.close()
	err := inOrder(ctx, matches, play, func(m matchReport) error { r.add(m); bar.advance(); return nil })
	return r, err
}

func (r *ratesReport) add(m matchReport) {
	r.Matches++
	r.Reasons[m.Result.Reason]++
	r.time += float64(m.Time)
	r.MeanTime = time.Duration(r.time / float64(r.Matches))
	r.Roles.add(m.Result)
}

// roleTable has each role once, in the order in which they are printed.
type roleTable []roleRates

func (t *roleTable) add(result *resultReport) {
	for seat, s := range result.Standings {
		role := t.role(cmp.Or(s.Role, fmt.Sprintf("seat %d", seat+1)))
		role.Players++
		role.score += float64(s.Score)
		switch s.Outcome {
		case framework.Win.String():
			role.Wins++
		case framework.Draw.String():
			role.Draws++
		}
		role.WinRate, role.MeanScore = float64(role.Wins)/float64(role.Players), role.score/float64(role.Players)
	}
}

func (t *roleTable) role(name string) *roleRates {
	// Shorter names come first, so that seat 10 follows seat 9.
	i, found := slices.BinarySearchFunc(*t, name, func(role roleRates, name string) int {
		return cmp.Or(cmp.Compare(len(role.Role), len(name)), strings.Compare(role.Role, name))
	})
	if !found {
		*t = slices.Insert(*t, i, roleRates{Role: name})
	}
	return &(*t)[i]
}

func (r ratesReport) writeText(w io.Writer) {
	fmt.Fprintf(w, "%s version %d: %d matches from seed %d, %v long on average\n",
		r.Game, r.Version, r.Matches, r.FirstSeed, r.MeanTime.Round(time.Millisecond))
	var ends []string
	for reason, n := range r.Reasons {
		ends = append(ends, fmt.Sprintf("%s %d", reason, n))
	}
	slices.Sort(ends)
	fmt.Fprintf(w, "ends: %s\n", strings.Join(ends, ", "))
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "role\tplayers\twins\tdraws\twin rate\tmean score\t\n")
	for _, role := range r.Roles {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%.1f%%\t%.2f\t\n", terminal.Line(role.Role), role.Players, role.Wins, role.Draws, 100*role.WinRate, role.MeanScore)
	}
	_ = table.Flush() // w keeps its error
}
