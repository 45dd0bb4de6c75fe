package narrate

import (
	"errors"
	"fmt"
	"strings"

	"github.com/minigame/minigame/framework"
)

// Row is one step in words.
type Row struct {
	Input   string  `json:"input"`
	Hidden  bool    `json:"hidden,omitempty"` // Input only says that it may not be shown
	Refusal string  `json:"refusal,omitempty"`
	Fault   string  `json:"fault,omitempty"`
	Events  []Event `json:"events,omitempty"`
}

// Row puts the step that m has just taken into words. It reports false if the viewer
// could not even know that there was such a step.
func (e Eyes) Row(m *framework.Match, step *framework.Step) (r Row, known bool) {
	r.Events = e.Events(m, step)
	if step.Result != nil && (e.Whole || e.isSent(step, framework.DeliveryResult)) {
		r.Events = append(r.Events, Event{Text: "result: " + step.Result.Reason.String()})
	}
	if step.Failure != nil && e.Whole {
		r.Fault = "the game failed: " + step.Failure.Error()
		if p, ok := errors.AsType[*framework.PanicError](step.Failure); ok {
			r.Fault += "\n" + p.Stack
		}
	}
	switch {
	case e.SeesInput(step):
		r.Input = m.Game().InputText(step.Input)
		// The refusal of a tick or of a change of presence is sent to nobody.
		if step.Refusal != nil && (e.Whole || step.Input.Kind == framework.InputCommand) {
			r.Refusal = fmt.Sprintf("refused (%d): %s", step.Refusal.Code, step.Refusal.Text)
		}
	case len(r.Events) > 0:
		r.Input, r.Hidden = "(an input that this seat does not see)", true
	case e.isSent(step, framework.DeliveryView):
		r.Input, r.Hidden = "(a new view, after an input that this seat does not see)", true
	default:
		return Row{Input: "(nothing reaches this seat)", Hidden: true}, false
	}
	return r, true
}

// Name puts names beside the ids in r.
func (r *Row) Name(n Names) {
	r.Input, r.Refusal = n.Beside(r.Input), n.Beside(r.Refusal)
	for i := range r.Events {
		r.Events[i].Text = n.Beside(r.Events[i].Text)
	}
}

// Query is a phrase to look for, in any letter case.
type Query struct {
	phrase string
	names  Names
}

// NewQuery returns a query that finds players by id, by name, or by both as the log
// shows them.
func NewQuery(phrase string, names Names) Query {
	return Query{strings.ToLower(strings.Join(strings.Fields(phrase), " ")), names}
}

// Finds reports whether the phrase is in a row that has yet to be named.
func (q Query) Finds(r *Row) bool {
	for i := range r.Events {
		if q.isIn(r.Events[i].Text) {
			return true
		}
	}
	return !r.Hidden && q.isIn(r.Input) || q.isIn(r.Refusal) || q.isIn(r.Fault)
}

func (q Query) isIn(text string) bool {
	if q.isInPlain(text) {
		return true
	}
	named := q.names.Beside(text)
	return named != text && (q.isInPlain(named) || q.isInPlain(q.names.Instead(text)))
}

// isInPlain keeps a number at the phrase's end whole, so that "player 1" does not
// find player 10.
func (q Query) isInPlain(text string) bool {
	if q.phrase == "" {
		return false
	}
	for text = strings.ToLower(text); ; {
		at := strings.Index(text, q.phrase)
		if at < 0 {
			return false
		}
		end := at + len(q.phrase)
		if end == len(text) || !isDigit(text[end-1]) || !isDigit(text[end]) {
			return true
		}
		text = text[at+1:]
	}
}
