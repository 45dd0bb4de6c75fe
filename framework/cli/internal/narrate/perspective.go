// Package narrate puts the steps of a match into words, for the viewer's log and
// for the events command: all of a step, or only what one player could know of it,
// with names beside the ids.
package narrate

import (
	"slices"

	"github.com/minigame/minigame/framework"
)

// Perspective says whose knowledge is shown.
type Perspective struct {
	All    bool               // everything, as the server knows it
	Viewer framework.PlayerID // used unless All is set; 0 is the spectators
}

// SeesInput reports whether the input of a step may be shown.
// Of the others' commands and presence, and of timers, signals and the cause of an
// abort, a player knows only what the game has sent them.
func (e Perspective) SeesInput(step *framework.Step) bool {
	switch in := &step.Input; {
	case e.All, in.Kind == framework.InputStart, in.Kind == framework.InputTick:
		return true
	case in.Kind == framework.InputPresence && in.Presence == framework.Joined:
		return in.Player == e.Viewer || step.Refusal == nil && e.isSent(step, framework.DeliveryRoster)
	case in.Kind == framework.InputCommand, in.Kind == framework.InputPresence:
		return in.Player == e.Viewer
	}
	return false
}

// SeesRefusal reports whether a step has a refusal that may be shown. That of a tick
// or of a change of presence is sent to nobody.
func (e Perspective) SeesRefusal(step *framework.Step) bool {
	return step.Refusal != nil && (e.All || e.isSent(step, framework.DeliveryAnswer))
}

// SeesResult reports whether a step has a result that may be shown. A player who has
// left is not sent it.
func (e Perspective) SeesResult(step *framework.Step) bool {
	return step.Result != nil && (e.All || e.isSent(step, framework.DeliveryResult) && !e.isSent(step, framework.DeliveryDismissal))
}

// HasLeft reports whether the viewer has left m, and so is sent nothing more.
func (e Perspective) HasLeft(m *framework.Match) bool {
	if e.All || e.Viewer == 0 {
		return false
	}
	for _, p := range m.Players() {
		if p.ID == e.Viewer {
			return p.Presence == framework.Left
		}
	}
	return m.Game().Features.Has(framework.FeatureForgetLeavers) && m.NextID(true) < e.Viewer && e.Viewer < m.NextID(false)
}

// ViewNote says why the view that m gives may not be what the viewer had, or is empty.
func (e Perspective) ViewNote(m *framework.Match) string {
	switch {
	case e.HasLeft(m):
		return "(this player has left, and is sent nothing more)\n"
	case m.Game().Views == framework.ViewsOnRequest:
		return "(the game sends views only on request, so this one may never have been sent)\n"
	}
	return ""
}

func (e Perspective) isSent(step *framework.Step, kind framework.DeliveryKind) bool {
	return slices.ContainsFunc(step.Outputs, func(o framework.Output) bool { return o.To == e.Viewer && o.Kind == kind })
}

// Event is one event of a step, with all of its recipients.
type Event struct {
	Text    string               `json:"text"`
	To      []framework.PlayerID `json:"to,omitempty"` // unless it is everyone, or one seat is shown
	Message framework.Message    `json:"-"`            // valid as long as the step
}

// Events returns the events of the step that m has just taken.
func (e Perspective) Events(m *framework.Match, step *framework.Step) []Event {
	events := e.GroupEvents(m.Game(), step)
	if len(events) == 0 {
		return nil
	}
	audience := 1 // the spectators
	for _, p := range m.Players() {
		if p.Presence != framework.Left {
			audience++
		}
	}
	for i := range events {
		if !e.All || len(events[i].To) >= audience {
			events[i].To = nil
		}
	}
	return events
}

// GroupEvents is [Perspective.Events] with every recipient listed.
func (e Perspective) GroupEvents(game framework.Game, step *framework.Step) []Event {
	type message struct {
		opcode  uint16
		payload string
	}
	var events []Event
	latest := map[message]int{}
	for i := range step.Outputs {
		o := &step.Outputs[i]
		if o.Kind != framework.DeliveryEvent || !e.All && o.To != e.Viewer {
			continue
		}
		key := message{o.Opcode, string(o.Payload)}
		at, seen := latest[key]
		if !seen || slices.Contains(events[at].To, o.To) { // a repeat to the same player is a second event
			at, latest[key] = len(events), len(events)
			events = append(events, Event{Text: game.EventText(o.Message), Message: o.Message})
		}
		events[at].To = append(events[at].To, o.To)
	}
	return events
}
