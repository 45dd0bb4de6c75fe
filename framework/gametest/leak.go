package gametest

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/guard"
	"github.com/minigame/minigame/rng"
)

// denseMessages is how many events of one opcode, and refusals of one code, at
// the start of a match all get a scramble.
const denseMessages = 4

// An eventEncoder is the rules' EncodeEvent for one event.
type eventEncoder[S any] = func(after S, v framework.Viewer) (framework.Message, bool)

func viewerName(id framework.PlayerID) string {
	if id == 0 {
		return "the spectators"
	}
	return fmt.Sprintf("player %d", id)
}

// watchEvents has the live room, which comes from framework.Adapt, fill t.events.
func (t *trial[S]) watchEvents() {
	if t.opts.Scramble != nil {
		room := t.live.room.(interface{ WatchEvents(func(eventEncoder[S])) })
		room.WatchEvents(func(encode eventEncoder[S]) { t.events = append(t.events, encode) })
	}
}

// wantsLeakCheck chooses steps by what they send, so that an event that comes
// once in a long match is not passed over.
func (t *trial[S]) wantsLeakCheck(step *framework.Step) (wanted bool) {
	if t.opts.Scramble == nil {
		return false
	}
	if step.Refusal != nil {
		wanted = t.sample(occasion{kind: onRefusal, code: step.Refusal.Code}, denseMessages)
	}
	counted := map[uint16]bool{}
	for _, o := range step.Outputs {
		if o.Kind == framework.DeliveryEvent && !counted[o.Opcode] {
			counted[o.Opcode] = true
			wanted = t.sample(occasion{kind: onEvent, code: int32(o.Opcode)}, denseMessages) || wanted
		}
	}
	return wanted
}

// checkLeaks scrambles a copy of the live match for one viewer: the sender of a
// refused command, or else anyone.
func (t *trial[S]) checkLeaks(step *framework.Step, decoded instance, saved []byte) error {
	if t.opts.Scramble == nil {
		return nil
	}
	scrambled, err := t.restore(saved)
	if err != nil {
		return err
	}
	defer scrambled.close()
	viewer, state := t.drawViewer(), framework.StateOf[S](scrambled.Match)
	refused := step.Refusal != nil && step.Input.Kind == framework.InputCommand
	if refused {
		viewer = step.Input.Player
	}
	events := t.encodeEvents(*state, viewer)
	if err := guard.Run(func() error { *state = t.opts.Scramble(*state, viewer, rng.New(t.rand.Uint64())); return nil }); err != nil {
		return &fault{headline: "Scramble failed: " + err.Error(), detail: stackOf(err)}
	}
	if !t.scrambled {
		after, _ := scrambled.AppendState(nil) // a state too scrambled to save has changed
		t.scrambled = !bytes.Equal(saved, after)
	}
	switch diff, same, err := t.compareViews(viewer, "as it is", decoded, "scrambled", scrambled); {
	case err != nil:
		return err
	case !same:
		return leakFault("The view of", viewer, diff, "AppendView must leave out what differs above.")
	case refused:
		return t.checkRefusalLeak(step, scrambled)
	}
	return t.checkEventLeak(viewer, events, t.encodeEvents(*state, viewer))
}

func leakFault(what string, viewer framework.PlayerID, diff, fix string) error {
	return &fault{
		headline: fmt.Sprintf("%s %s leaks what they must not know.", what, viewerName(viewer)),
		detail:   diff,
		fix:      fix + " If this viewer may know it, Scramble must leave it alone.",
	}
}

// An encodedEvent is what a viewer would be sent of one event.
type encodedEvent struct {
	framework.Message
	visible bool
	// failed tells nothing of a leak: an event need not fit a scrambled state.
	failed bool
}

// encodeEvents encodes the last step's events anew. A viewer who has left is
// sent none.
func (t *trial[S]) encodeEvents(after S, viewer framework.PlayerID) []encodedEvent {
	for _, p := range t.live.Players() {
		if p.ID == viewer && p.Presence == framework.Left {
			return nil
		}
	}
	events := make([]encodedEvent, len(t.events))
	for i, encode := range t.events {
		events[i].failed = guard.Run(func() error {
			if m, visible := encode(after, framework.Viewer{Player: viewer, Now: t.live.Now()}); visible {
				m.Payload = bytes.Clone(m.Payload)
				events[i] = encodedEvent{Message: m, visible: true}
			}
			return nil
		}) != nil
	}
	return events
}

func (t *trial[S]) checkEventLeak(viewer framework.PlayerID, plain, scrambled []encodedEvent) error {
	text := func(e encodedEvent) string {
		if !e.visible {
			return "not sent"
		}
		return fmt.Sprintf("%s\nopcode %d, bytes: %x", strings.TrimSuffix(t.game.EventText(e.Message), "\n"), e.Opcode, e.Payload)
	}
	for i, a := range plain {
		b := scrambled[i]
		if !a.failed && !b.failed && (a.visible != b.visible || a.Opcode != b.Opcode || !bytes.Equal(a.Payload, b.Payload)) {
			return leakFault("An event for", viewer, difference("as it is", text(a), "scrambled", text(b)),
				"EncodeEvent must not take from the state what differs above. An event that reveals something carries it itself.")
		}
	}
	return nil
}

// checkRefusalLeak sends a refused command again, to the scrambled match. That it
// is accepted there is no fault, as some games are played by trying.
func (t *trial[S]) checkRefusalLeak(step *framework.Step, scrambled instance) error {
	in := step.Input
	in.Seq = 0 // its own number is used up
	again, _ := scrambled.Apply(in)
	if again == nil || again.Refusal == nil || *again.Refusal == *step.Refusal {
		return nil
	}
	return leakFault("The refusal for", in.Player, difference("as it is", step.Refusal.Error(), "scrambled", again.Refusal.Error()),
		"the code and the text of a refusal must come from what its sender knows.")
}

// audit shows each output of a step to the author's Audit.
func (t *trial[S]) audit(step *framework.Step) error {
	if t.opts.Audit == nil {
		return nil
	}
	for _, o := range step.Outputs {
		if err := guard.Run(func() error { return t.opts.Audit(*framework.StateOf[S](t.live.Match), o) }); err != nil {
			return &fault{
				headline: fmt.Sprintf("The %v for %s does not pass Audit: %v", o.Kind, viewerName(o.To), err),
				detail:   fmt.Sprintf("%sIts frame is %.512x, among these outputs:\n%s", stackOf(err), o.AppendFrame(nil), outputsText(t.game, step)),
				fix:      "EncodeEvent can hide an event, or a part of it, from a viewer. A roster and the result go to everyone.",
			}
		}
	}
	return nil
}
