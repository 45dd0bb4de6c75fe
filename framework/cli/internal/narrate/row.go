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
func (e Perspective) Row(m *framework.Match, step *framework.Step) (r Row, known bool) {
	r.Events = e.Events(m, step)
	for _, d := range e.ServerActions(m.Game(), step) {
		r.Events = append(r.Events, Event{Text: d.Text})
	}
	if e.SeesResult(step) {
		r.Events = append(r.Events, Event{Text: "result: " + step.Result.Reason.String()})
	}
	if step.Failure != nil && e.All {
		r.Fault = "the game failed: " + step.Failure.Error()
		if p, ok := errors.AsType[*framework.PanicError](step.Failure); ok {
			r.Fault += "\n" + p.Stack
		}
	}
	switch {
	case e.SeesInput(step):
		r.Input = m.Game().InputText(step.Input)
		if e.SeesRefusal(step) {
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

// Annotate puts names beside the ids in r.
func (r *Row) Annotate(n Names) {
	r.Input, r.Refusal = n.Annotate(r.Input), n.Annotate(r.Refusal)
	for i := range r.Events {
		r.Events[i].Text = n.Annotate(r.Events[i].Text)
	}
}

// Text returns the text to search. Call it before [Row.Annotate].
func (r *Row) Text() string {
	lines := []string{r.Input, r.Refusal, r.Fault}
	if r.Hidden {
		lines[0] = ""
	}
	for i := range r.Events {
		lines = append(lines, r.Events[i].Text)
	}
	return strings.Join(lines, "\n")
}
