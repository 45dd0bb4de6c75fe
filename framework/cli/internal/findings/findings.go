// Package findings puts a replay.Report into words. The verify command and the
// viewer both show its findings, so they cannot disagree.
package findings

import (
	"errors"
	"fmt"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli/internal/narrate"
	"github.com/minigame/minigame/framework/replay"
)

// Caveat goes with every result that a changed game makes of recorded inputs.
const Caveat = "Recorded players do not react to the change: they make the same moves at the same times."

// List is the findings of one recording, in reading order. It is empty if the recording simply verifies.
type List []Finding

// Finding is one sentence, and the evidence for it.
type Finding struct {
	Topic Topic  `json:"topic"`
	Text  string `json:"text"`
	// Public is Text without anything that a player could not know.
	Public string `json:"public"`
	// At is the step of the replay that it is about, if any.
	At    *Place `json:"at,omitempty"`
	Panes []Pane `json:"panes,omitempty"`
}

// Topic says what a finding is about.
type Topic string

// The topics.
const (
	State  Topic = "state"
	Play   Topic = "play"
	Result Topic = "result"
	Note   Topic = "note" // what could not be compared, and why
)

// Place is a step and its time.
type Place struct {
	Step int64         `json:"step"`
	Time time.Duration `json:"timeNs"`
}

// Pane is a text of the replay and, if Compared, the same text of the recorded match.
type Pane struct {
	Title    string `json:"title"`
	Compared bool   `json:"compared"`
	Old      string `json:"old"`
	New      string `json:"new"`
}

// Of returns the findings of a report. There are none if the recorded version agrees
// in all that was asked for. old may be nil. failure is the error that came with r.
func Of(r replay.Report, game framework.Game, old *framework.Game, failure error) List {
	w := writer{Report: r, game: game, old: game}
	if old != nil {
		w.old = *old
	}
	var members []framework.Member
	for _, seat := range r.Header.Config.Seats {
		members = append(members, framework.Member{Seat: seat})
	}
	w.names = narrate.NamesIn(game, members)
	otherVersion := failure == nil && game.Version != r.Header.GameVersion
	if !otherVersion && r.Incomparable == nil && !r.Restamped && r.State == nil && r.Play == nil && r.Failure == nil {
		return nil
	}
	w.addLimits()
	w.addState()
	w.addPlay(failure == nil)
	if r.Failure != nil && (r.Play == nil || r.Play.Failure == nil) { // otherwise the finding about play has reported it
		const text = "The game fails in the replay, which aborts the match"
		w.add(Finding{Topic: Note, Text: fmt.Sprintf("%s: %v.", text, r.Failure), Public: text + "."})
	}
	if failure != nil {
		w.add(Finding{Topic: Note, Text: fmt.Sprintf("The replay stops early, so there is no result to compare: %v.", failure), Public: "The replay stops early."})
	} else if r.Play != nil {
		w.addResult()
	}
	return w.list
}

type writer struct {
	replay.Report
	game, old framework.Game
	names     narrate.Names
	list      List
}

func (w *writer) add(f Finding) {
	if f.Public == "" {
		f.Public = f.Text
	}
	w.list = append(w.list, f)
}

func (w *writer) addLimits() {
	if w.Incomparable != nil {
		const text = "The states cannot be compared"
		w.add(Finding{Topic: Note, Text: fmt.Sprintf("%s: %v.", text, w.Incomparable), Public: text + "."})
	}
	if w.Restamped {
		w.add(Finding{Topic: Note, Text: "Some messages hold a fingerprint of the game's content, which has changed. That alone does not count as play."})
	}
	// A failure of the old version does not matter if it came after the last difference.
	if last := w.lastDivergence(); w.OldFailure != nil && (last != nil && last.OldStep == nil) {
		text := "The old version cannot run side by side"
		if _, diverged := errors.AsType[*replay.Divergence](w.OldFailure); diverged {
			text = "The old version does not reproduce the recording either, so it was set aside"
		}
		w.add(Finding{Topic: Note, Text: fmt.Sprintf("%s: %v.", text, w.OldFailure), Public: text + "."})
	}
}

func (w *writer) lastDivergence() *replay.Divergence {
	if w.Play != nil {
		return w.Play
	}
	return w.State
}

func (w *writer) addState() {
	d := w.State
	if d == nil || w.Play != nil && w.Play.Index == d.Index && w.Play.Kind != replay.DivergedResult {
		return
	}
	what := "The state first differs"
	if w.Incomparable != nil {
		what = "Side by side, the two versions first print other states"
	}
	f := w.findingAt(State, what, d)
	if d.Kind != replay.DivergedState {
		f.Text += ": " + d.Reason
	}
	f.Text += "."
	f.Panes = statePanes(d)
	w.add(f)
}

func (w *writer) addPlay(complete bool) {
	switch d := w.Play; {
	case w.Compared == replay.CompareResult && d == nil && complete:
		w.add(Finding{Topic: Result, Text: "The result would be the same. Play was not compared. " + Caveat})
	case w.Compared >= replay.CompareResult:
	case d == nil && complete:
		w.add(Finding{Topic: Play, Text: "Play does not change: every step sends what was recorded, and the result is the same."})
	case d == nil:
		w.add(Finding{Topic: Play, Text: "Play does not change as far as the replay gets."})
	case d.Kind == replay.DivergedResult:
		f := w.findingAt(Play, "Play first differs", d)
		f.Text += ": " + d.Reason + "."
		w.add(f)
	default:
		f := w.findingAt(Play, "Play first differs", d)
		f.Text += ": " + w.names.Annotate(d.Reason) + "."
		f.Panes = w.sentPanes(d)
		shownAlready := w.State != nil && w.State.Index != d.Index && w.State.KeyframeIndex == d.KeyframeIndex
		if d.OldStep != nil || w.Incomparable == nil && !shownAlready {
			f.Panes = append(f.Panes, statePanes(d)...)
		}
		w.add(f)
	}
}

// findingAt starts a finding about the step of a divergence.
func (w *writer) findingAt(topic Topic, what string, d *replay.Divergence) Finding {
	text := fmt.Sprintf("%s at step %d, time %v", what, d.Index, d.Time)
	if d.ReplayIndex != d.Index {
		text = fmt.Sprintf("%s at step %d of the recording (%d of the replay), time %v", what, d.Index, d.ReplayIndex, d.Time)
	}
	f := Finding{Topic: topic, Text: text, Public: text + ".", At: &Place{d.ReplayIndex, d.Time}}
	if d.Kind != replay.DivergedResult {
		f.Text += " (" + w.names.Annotate(w.game.InputText(d.Input)) + ")"
	}
	if d.Step != nil {
		f.At.Time = d.Step.Time
	}
	return f
}

func (w *writer) addResult() {
	f := Finding{Topic: Result}
	switch {
	case w.Replayed == nil:
		f.Text = "The match would outlast its recording, and with nobody playing it comes to no end."
	case w.Outlasted:
		f.Text = "The match would outlast its recording. Run on with nobody playing, it has another result."
		if !w.ResultChanged() {
			f.Text = "The match would outlast its recording. Run on with nobody playing, it has the same result."
		}
	case w.ResultChanged():
		f.Text = "The result would change."
	default:
		f.Text = "The result would be the same."
	}
	f.Text += " " + Caveat
	if w.Replayed != nil && w.ResultChanged() {
		f.Panes = []Pane{{Title: "The result", Compared: true, Old: w.resultText(w.Recorded), New: w.resultText(w.Replayed)}}
	}
	w.add(f)
}
