package cli

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli/internal/findings"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/terminal"
)

const caveat = findings.Caveat + " These are not the rates of people who know the new rules; simulate --matches has bots play under them."

// summaryReport tells how the results of many recordings would move.
type summaryReport struct {
	Recordings int            `json:"recordings"`
	Verified   int            `json:"verified"`
	LeftOut    int            `json:"leftOut"` // of Games, as they could not be replayed to their end
	Games      []*gameSummary `json:"games"`
	Caveat     string         `json:"caveat"`

	asked     replay.Comparison
	playAlone int  // of Verified, as their states could not be compared
	brief     bool // only the count is printed
}

type gameSummary struct {
	Game       string `json:"game"`
	Recordings int    `json:"recordings"`
	// PlayChanges is nil if only results were compared.
	PlayChanges    *int `json:"playChanges"`
	ResultChanges  int  `json:"resultChanges"`  // in anything: the reason, a score, a role, the data
	OutcomeChanges int  `json:"outcomeChanges"` // in who wins, loses or draws
	Outlasted      int  `json:"outlasted"`
	// Unfinished replays have no result, and Failed ones were aborted by a fault of the
	// game, so they are in neither table.
	Failed     int       `json:"failed"`
	Unfinished int       `json:"unfinished"`
	Before     roleTable `json:"before"`
	After      roleTable `json:"after"`
}

func (s *summaryReport) add(v verdict) {
	s.Recordings++
	if v.Status == statusOK {
		s.Verified++
		if v.report.Incomparable != nil {
			s.playAlone++
		}
	}
	switch {
	case v.failure != nil:
		s.LeftOut++
	case v.report.Compared != replay.CompareNothing:
		s.game(v.Game).add(v.report)
	}
}

func (s *summaryReport) game(id string) *gameSummary {
	if i := slices.IndexFunc(s.Games, func(g *gameSummary) bool { return g.Game == id }); i >= 0 {
		return s.Games[i]
	}
	g := &gameSummary{Game: id, Before: roleTable{}, After: roleTable{}}
	s.Games = append(s.Games, g)
	return g
}

// isNews reports whether play or a result has changed in any recording.
func (s *summaryReport) isNews() bool {
	return slices.ContainsFunc(s.Games, func(g *gameSummary) bool { return g.ResultChanges > 0 || g.PlayChanges != nil && *g.PlayChanges > 0 })
}

func (g *gameSummary) add(r replay.Report) {
	g.Recordings++
	if r.Compared < replay.CompareResult {
		if g.PlayChanges == nil {
			g.PlayChanges = new(int)
		}
		if r.Play != nil {
			*g.PlayChanges++
		}
	}
	if r.ResultChanged() {
		g.ResultChanges++
	}
	switch {
	case r.Failure != nil:
		g.Failed++
		return
	case r.Replayed == nil:
		g.Unfinished++
		return
	case r.Outlasted:
		g.Outlasted++
	}
	sameOutcome := func(a, b framework.Standing) bool { return a.Player == b.Player && a.Outcome == b.Outcome }
	if !slices.EqualFunc(r.Recorded.Standings, r.Replayed.Standings, sameOutcome) {
		g.OutcomeChanges++
	}
	g.Before.add(reportResult(r.Recorded))
	g.After.add(reportResult(r.Replayed))
}

func (s summaryReport) writeText(w io.Writer) {
	if !s.brief {
		for _, g := range s.Games {
			g.writeText(w)
		}
		if s.LeftOut > 0 {
			fmt.Fprintf(w, "\nleft out, as they could not be replayed to their end: %d\n", s.LeftOut)
		}
		fmt.Fprintf(w, "\n%s\n", s.Caveat)
	}
	passed := [...]string{"verified", "have the same play", "have the same result", "replayed, with nothing compared"}[s.asked]
	if s.playAlone > 0 {
		passed += fmt.Sprintf(", %d of them in play alone", s.playAlone)
	}
	fmt.Fprintf(w, "%d of %d %s\n", s.Verified, s.Recordings, passed)
}

func (g *gameSummary) writeText(w io.Writer) {
	fmt.Fprintf(w, "\n%s, %d recorded:", terminal.Line(g.Game), g.Recordings)
	if g.PlayChanges != nil {
		fmt.Fprintf(w, " play changes in %d,", *g.PlayChanges)
	}
	fmt.Fprintf(w, " the result changes in %d, who wins in %d\n", g.ResultChanges, g.OutcomeChanges)
	if g.Outlasted > 0 {
		fmt.Fprintf(w, "outlasted their recording, and ran on to an end with nobody playing: %d\n", g.Outlasted)
	}
	if g.Unfinished > 0 {
		fmt.Fprintf(w, "came to no end, and are in no rate: %d\n", g.Unfinished)
	}
	if g.Failed > 0 {
		fmt.Fprintf(w, "the game fails in the replay, and they are in no rate: %d\n", g.Failed)
	}
	// A role may be on one side only.
	before, after := slices.Clone(g.Before), slices.Clone(g.After)
	for _, role := range slices.Concat(g.Before, g.After) {
		before.role(role.Role)
		after.role(role.Role)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "role\twin rate before\tafter\tmean score before\tafter\t\n")
	for i, was := range before {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t\n", terminal.Line(was.Role), was.winsText(), after[i].winsText(), was.scoreText(), after[i].scoreText())
	}
	_ = table.Flush() // w keeps its error
}

func (r roleRates) winsText() string {
	if r.Players == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%% (%d of %d)", 100*r.WinRate, r.Wins, r.Players)
}

func (r roleRates) scoreText() string {
	if r.Players == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f", r.MeanScore)
}
