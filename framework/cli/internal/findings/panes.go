package findings

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli/internal/narrate"
	"github.com/minigame/minigame/framework/replay"
)

// statePanes shows the two states of a divergence, or says why it cannot.
func statePanes(d *replay.Divergence) []Pane {
	where := fmt.Sprintf("At the next keyframe, after step %d", d.KeyframeIndex)
	if d.OldStep != nil {
		where = "Side by side, after this step"
	}
	switch {
	case d.Kind == replay.DivergedResult, d.Failure != nil, isExtraStep(d): // a failed match keeps no state
		return nil
	case d.Unreadable != nil:
		return []Pane{{Title: fmt.Sprintf("%s, the states cannot be compared: %v", where, d.Unreadable)}}
	case d.Recorded == "":
		return []Pane{{Title: "No keyframe follows, so there is no recorded state to compare"}}
	case d.Recorded != d.Replayed:
		return []Pane{{Title: where, Compared: true, Old: prefixHeadings(d.Recorded), New: prefixHeadings(d.Replayed)}}
	case d.Kind != replay.DivergedState:
		return []Pane{{Title: where + ", both states print the same"}}
	case d.OldStep != nil:
		return []Pane{{Title: where + ", both states print the same: they differ in something that the game does not print"}}
	}
	return []Pane{{Title: where + ", both states print the same: the difference has passed by then, or the game does not print it. The old version, run side by side, would show this very step"}}
}

// isExtraStep reports whether the replay has taken a step before the old version's next.
func isExtraStep(d *replay.Divergence) bool {
	return d.Step != nil && d.OldStep != nil && d.Step.Time < d.OldStep.Time
}

// prefixHeadings starts each indented line with the label of the line that it belongs
// to, as a difference shows only the lines that differ.
func prefixHeadings(text string) string {
	var b strings.Builder
	var heading string
	for line := range strings.Lines(text) {
		if rest := strings.TrimLeft(line, " \t"); rest == line {
			heading, _, _ = strings.Cut(strings.TrimSpace(line), ":")
		} else if heading != "" {
			line = heading + " / " + rest
		}
		b.WriteString(line)
	}
	return b.String()
}

// sentPanes shows what the step of a divergence sends: as a difference if the old
// version ran beside it, and else the new side alone.
func (w *writer) sentPanes(d *replay.Divergence) []Pane {
	if d.OldStep == nil {
		return w.newSidePanes(d.Step)
	}
	const title = "Side by side, what is sent"
	if isExtraStep(d) {
		return []Pane{{Title: title, Compared: true, Old: w.sentText(w.old, nil), New: w.sentText(w.game, d.Step)}}
	}
	var panes []Pane
	if was, is := w.sentText(w.oldWithNewPrinters(d.Step), d.OldStep), w.sentText(w.game, d.Step); was != is {
		panes = append(panes, Pane{Title: title, Compared: true, Old: was, New: is})
	}
	if pane, ok := w.viewPane(d); ok {
		panes = append(panes, pane)
	}
	if was, is := bytesText(d.OldStep), bytesText(d.Step); panes == nil && was != is {
		panes = append(panes, Pane{Title: title + " prints the same, but its bytes differ", Compared: true, Old: was, New: is})
	}
	return panes
}

// oldWithNewPrinters returns the old version with the new one's printers for the input, and for
// each message that step also sends. The same bytes must not show as a difference because they are
// printed differently.
func (w *writer) oldWithNewPrinters(step *framework.Step) framework.Game {
	old := w.old
	if step == nil {
		return old
	}
	old.Text.Command = w.game.Text.Command
	old.Text.Event = func(m framework.Message) (string, error) {
		same := func(o framework.Output) bool { return o.Opcode == m.Opcode && bytes.Equal(o.Payload, m.Payload) }
		if slices.ContainsFunc(step.Outputs, same) {
			return w.game.EventText(m), nil
		}
		return w.old.EventText(m), nil
	}
	return old
}

// maxShortViewLines is how many lines a view may have, and be shown beside a step's events.
// A long one says little without the recorded one to compare it with.
const maxShortViewLines = 30

func (w *writer) newSidePanes(step *framework.Step) []Pane {
	if step == nil {
		return nil
	}
	const title = "The recording holds only hashes of what was sent. The replay sends this, of which any part may be what differs"
	panes := []Pane{{Title: title, New: w.sentText(w.game, step)}}
	if all := views(step); len(all) > 0 {
		text := w.game.ViewText(all[0].Payload)
		if strings.Count(text, "\n") <= maxShortViewLines || len(narrate.Perspective{All: true}.GroupEvents(w.game, step)) == 0 {
			panes = append(panes, Pane{Title: "Its view for " + w.recipientsText(all[0].To), New: text})
		}
	}
	return panes
}

// viewPane shows the first view that both versions send, and whose text differs.
func (w *writer) viewPane(d *replay.Divergence) (Pane, bool) {
	old := views(d.OldStep)
	for _, is := range views(d.Step) {
		i := slices.IndexFunc(old, func(o framework.Output) bool { return o.To == is.To })
		if i < 0 || bytes.Equal(old[i].Payload, is.Payload) {
			continue
		}
		if was, text := w.old.ViewText(old[i].Payload), w.game.ViewText(is.Payload); was != text {
			return Pane{Title: "Side by side, the view for " + w.recipientsText(is.To), Compared: true, Old: prefixHeadings(was), New: prefixHeadings(text)}, true
		}
	}
	return Pane{}, false
}

func views(step *framework.Step) (all []framework.Output) {
	if step == nil {
		return nil
	}
	for _, o := range step.Outputs {
		if o.Kind == framework.DeliveryView {
			all = append(all, o)
		}
	}
	return all
}

func (w *writer) sentText(game framework.Game, step *framework.Step) string {
	if step == nil {
		return "(no such step)\n"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "input: %s, at %v\n", w.names.Annotate(game.InputText(step.Input)), step.Time)
	if step.Refusal != nil {
		fmt.Fprintf(&b, "answer: %v\n", step.Refusal)
	}
	if step.Failure != nil {
		fmt.Fprintf(&b, "failure: %v\n", step.Failure)
	}
	for _, e := range (narrate.Perspective{All: true}).GroupEvents(game, step) {
		fmt.Fprintf(&b, "event for %s: %s\n", w.recipientsText(e.To...), w.names.Annotate(e.Text))
	}
	var viewers []framework.PlayerID
	for _, o := range views(step) {
		viewers = append(viewers, o.To)
	}
	if viewers != nil {
		fmt.Fprintf(&b, "views: for %s\n", w.recipientsText(viewers...))
	}
	for _, s := range step.Saves {
		fmt.Fprintf(&b, "save %q: %d bytes [%.64x]\n", s.Key, len(s.Value), s.Value)
	}
	for _, d := range (narrate.Perspective{All: true}).ServerActions(game, step) {
		b.WriteString(w.names.Annotate(d.Text) + "\n")
	}
	if step.Result != nil {
		b.WriteString(w.resultText(step.Result))
	}
	return b.String()
}

func bytesText(step *framework.Step) string {
	var b strings.Builder
	if step == nil {
		return ""
	}
	for _, o := range step.Outputs {
		for line := range strings.Lines(hex.Dump(o.Payload)) {
			fmt.Fprintf(&b, "%v 0x%04x for %d: %s", o.Kind, o.Opcode, o.To, line)
		}
	}
	for _, s := range step.Saves {
		for line := range strings.Lines(hex.Dump(s.Value)) {
			fmt.Fprintf(&b, "save %q: %s", s.Key, line)
		}
	}
	for _, a := range step.Asks {
		for line := range strings.Lines(hex.Dump(a.Payload)) {
			fmt.Fprintf(&b, "ask 0x%04x about %d: %s", a.Opcode, a.Player, line)
		}
	}
	return b.String()
}

func (w *writer) resultText(r *framework.Result) string {
	var b strings.Builder
	fmt.Fprintf(&b, "result: %v\n", r.Reason)
	if len(r.Data) > 0 {
		fmt.Fprintf(&b, "data: %x\n", r.Data)
	}
	for _, s := range r.Standings {
		fmt.Fprintf(&b, "%s: %v, score %d", w.recipientsText(s.Player), s.Outcome, s.Score)
		if s.Role != "" {
			fmt.Fprintf(&b, ", as %s", s.Role)
		}
		b.WriteString("\n")
	}
	return b.String()
}

// recipientsText names recipients.
func (w *writer) recipientsText(ids ...framework.PlayerID) string {
	missing := func(s framework.Seat) bool { return !slices.Contains(ids, s.ID) }
	if !w.game.LateJoin && slices.Contains(ids, 0) && !slices.ContainsFunc(w.Header.Config.Seats, missing) {
		return "everyone"
	}
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = "the spectators"
		if id != 0 {
			texts[i] = w.names.Annotate(fmt.Sprintf("player %d", id))
		}
	}
	return strings.Join(texts, ", ")
}
