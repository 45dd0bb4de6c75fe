package viewer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/minigame/minigame/framework"
)

const (
	logRows = 30 // on each side of the present
	// The present step is shown in full, and the others up to these limits.
	otherEvents = 6
	otherRunes  = 200
)

// row is one step of the log, or the last of a run of ticks that told nothing.
type row struct {
	place
	Input   string  `json:"input"`
	Ticks   int     `json:"ticks,omitempty"` // in the run
	Refusal string  `json:"refusal,omitempty"`
	Fault   string  `json:"fault,omitempty"`
	Events  []event `json:"events,omitempty"`
	More    int     `json:"more,omitempty"` // events left out
}

type event struct {
	Text string               `json:"text"`
	To   []framework.PlayerID `json:"to,omitempty"` // unless it is everyone, or one seat is shown
}

func (w *window) log(step *framework.Step, match *framework.Match) {
	r := row{place: place{step.Index, step.Time}, Input: w.game.InputText(step.Input), Events: w.events(step, match)}
	if step.Refusal != nil {
		r.Refusal = fmt.Sprintf("refused (%d): %s", step.Refusal.Code, step.Refusal.Text)
	}
	if step.Failure != nil {
		r.Fault = "the game failed: " + step.Failure.Error()
		if p, ok := errors.AsType[*framework.PanicError](step.Failure); ok {
			r.Fault += "\n" + p.Stack
		}
	}
	if step.Result != nil {
		r.Events = append(r.Events, event{Text: "result: " + step.Result.Reason.String()})
	}
	log := w.result.Log
	if step.Index != w.Step {
		r.shorten()
		if step.Input.Kind == framework.InputTick && len(r.Events) == 0 && step.Refusal == nil {
			if r.Ticks = 1; len(log) > 0 && log[len(log)-1].Ticks > 0 {
				r.Ticks, log = log[len(log)-1].Ticks+1, log[:len(log)-1]
			}
		}
	}
	w.result.Log = append(log, r) //nolint:gocritic // log is that slice, perhaps less its last row
}

// events lists each different event once, however many were sent it.
func (w *window) events(step *framework.Step, match *framework.Match) []event {
	type message struct {
		opcode  uint16
		payload string
	}
	var events []event
	latest := map[message]int{}
	for i := range step.Outputs {
		o := &step.Outputs[i]
		if o.Kind != framework.DeliveryEvent || !w.whole && o.To != w.viewer {
			continue
		}
		key := message{o.Opcode, string(o.Payload)}
		at, seen := latest[key]
		if !seen || slices.Contains(events[at].To, o.To) { // the same again is another event
			at, latest[key] = len(events), len(events)
			events = append(events, event{Text: w.game.EventText(o.Message)})
		}
		events[at].To = append(events[at].To, o.To)
	}
	for i := range events {
		if !w.whole || len(events[i].To) > len(match.Players()) {
			events[i].To = nil
		}
	}
	return events
}

func (r *row) shorten() {
	r.More = max(len(r.Events)-otherEvents, 0)
	r.Input, r.Events = clip(r.Input), r.Events[:len(r.Events)-r.More]
	for i := range r.Events {
		r.Events[i].Text = clip(r.Events[i].Text)
	}
}

func clip(text string) string {
	if short := fmt.Sprintf("%.*s", otherRunes, text); short != text {
		return short + "…"
	}
	return text
}

// around returns the rows nearest to a step.
func around(rows []row, step int64) []row {
	i := slices.IndexFunc(rows, func(r row) bool { return r.Step == step })
	return rows[max(i-logRows, 0):min(i+logRows+1, len(rows))]
}
