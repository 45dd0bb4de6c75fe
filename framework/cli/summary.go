package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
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
	LeftOut    int            `json:"leftOut"` // not counted in Games, as they could not be replayed to their end
	Games      []*gameSummary `json:"games"`
	Caveat     string         `json:"caveat"`

	asked    replay.Comparison
	playOnly int  // how many of Verified had states that could not be compared
	brief    bool // only the count is printed
}

// gameSummary covers the recordings of one version of a game.
type gameSummary struct {
	Game       string `json:"game"`
	Version    int32  `json:"version"`
	ReplayedBy int32  `json:"replayedBy"`
	Recordings int    `json:"recordings"`
	// PlayChanges is nil if only results were compared.
	PlayChanges   *int `json:"playChanges"`
	OnlyState     int  `json:"onlyState"`     // the state differs, and play does not
	ResultChanges int  `json:"resultChanges"` // in anything: the reason, a score, a role, the data
	Outlasted     int  `json:"outlasted"`
	// Unfinished replays have no result, and Failed ones were aborted by a fault of the
	// game, so they are in none of what follows.
	Unfinished    fileList  `json:"unfinished,omitempty"`
	Failed        fileList  `json:"failed,omitempty"`
	WinnerChanges fileList  `json:"winnerChanges,omitempty"`
	Before        roleTable `json:"before"`
	After         roleTable `json:"after"`
}

// fileList names the recordings that are worth a look.
type fileList []string

func (l fileList) examples() string {
	if len(l) == 0 {
		return ""
	}
	return ", such as " + terminal.Line(strings.Join(l[:min(len(l), 3)], ", "))
}

func (s *summaryReport) add(v verdict) {
	s.Recordings++
	if v.Status == statusOK {
		s.Verified++
		if v.report.Incomparable != nil {
			s.playOnly++
		}
	}
	switch {
	case v.failure != nil:
		s.LeftOut++
	case v.report.Compared != replay.CompareNothing:
		s.game(v).add(v.File, v.report)
	}
}

func (s *summaryReport) game(v verdict) *gameSummary {
	if i := slices.IndexFunc(s.Games, func(g *gameSummary) bool { return g.Game == v.Game && g.Version == v.Version }); i >= 0 {
		return s.Games[i]
	}
	g := &gameSummary{Game: v.Game, Version: v.Version, ReplayedBy: v.ReplayedBy, Before: roleTable{}, After: roleTable{}}
	s.Games = append(s.Games, g)
	return g
}

// hasChanges reports whether play or a result has changed in any recording.
func (s *summaryReport) hasChanges() bool {
	return slices.ContainsFunc(s.Games, func(g *gameSummary) bool { return g.ResultChanges > 0 || g.PlayChanges != nil && *g.PlayChanges > 0 })
}

func (g *gameSummary) add(file string, r replay.Report) {
	g.Recordings++
	if r.Compared < replay.CompareResult {
		if g.PlayChanges == nil {
			g.PlayChanges = new(int)
		}
		if r.Play != nil {
			*g.PlayChanges++
		} else if r.Divergence() != nil {
			g.OnlyState++
		}
	}
	if r.ResultChanged() {
		g.ResultChanges++
	}
	switch {
	case r.Failure != nil:
		g.Failed = append(g.Failed, file)
		return
	case r.Replayed == nil:
		g.Unfinished = append(g.Unfinished, file)
		return
	case r.Outlasted:
		g.Outlasted++
	}
	if !slices.Equal(winners(r.Recorded), winners(r.Replayed)) {
		g.WinnerChanges = append(g.WinnerChanges, file)
	}
	g.Before.add(reportResult(r.Recorded))
	g.After.add(reportResult(r.Replayed))
}

func winners(r *framework.Result) (ids []framework.PlayerID) {
	for _, s := range r.Standings {
		if s.Outcome == framework.Win {
			ids = append(ids, s.Player)
		}
	}
	return ids
}

func (s summaryReport) writeText(w io.Writer) {
	if !s.brief {
		for _, g := range s.Games {
			g.writeText(w)
		}
		if s.LeftOut > 0 {
			fmt.Fprintf(w, "\nleft out, as they could not be replayed to their end: %d\n", s.LeftOut)
		}
		switch {
		case s.hasChanges():
			fmt.Fprintf(w, "\n%s\n", s.Caveat)
		case s.Verified == s.Recordings && !slices.ContainsFunc(s.Games, func(g *gameSummary) bool { return g.Version != g.ReplayedBy }):
			fmt.Fprint(w, "\nEach was replayed by the version that it names. To try another, give --version or --bundle.\n")
		}
	}
	passed := [...]string{"verified", "have the same play", "have the same result", "replayed, with nothing compared"}[s.asked]
	if s.playOnly > 0 {
		passed += fmt.Sprintf(", %d of them in play alone", s.playOnly)
	}
	fmt.Fprintf(w, "%d of %d %s\n", s.Verified, s.Recordings, passed)
}

func (g *gameSummary) writeText(w io.Writer) {
	fmt.Fprintf(w, "\n%s version %d, replayed by version %d, %d recorded:", terminal.Line(g.Game), g.Version, g.ReplayedBy, g.Recordings)
	if g.PlayChanges != nil {
		fmt.Fprintf(w, " play changes in %d,", *g.PlayChanges)
	}
	fmt.Fprintf(w, " the result changes in %d\n", g.ResultChanges)
	if g.OnlyState > 0 {
		fmt.Fprintf(w, "only the state differs in %d\n", g.OnlyState)
	}
	if g.Outlasted > 0 {
		fmt.Fprintf(w, "outlasted their recording, and ran on to an end with nobody playing: %d\n", g.Outlasted)
	}
	if len(g.Unfinished) > 0 {
		fmt.Fprintf(w, "came to no end, and are in no rate: %d%s\n", len(g.Unfinished), g.Unfinished.examples())
	}
	if len(g.Failed) > 0 {
		fmt.Fprintf(w, "the game fails in the replay, and they are in no rate: %d%s\n", len(g.Failed), g.Failed.examples())
	}
	if ended := g.Recordings - len(g.Unfinished) - len(g.Failed); ended > 0 {
		fmt.Fprintf(w, "who wins changes in %d of the %d that end%s\n", len(g.WinnerChanges), ended, g.WinnerChanges.examples())
		g.writeRates(w)
	}
}

func (g *gameSummary) writeRates(w io.Writer) {
	// A role may appear only before or only after, so give both tables every role.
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
