package gametest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/rng"
)

// alwaysCheckedMessages is how many events of one opcode, and refusals of one code, at
// the start of a match all get a scramble.
const alwaysCheckedMessages = 4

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
		wanted = t.sample(sampleKey{kind: onRefusal, code: step.Refusal.Code}, alwaysCheckedMessages)
	}
	counted := map[uint16]bool{}
	for _, o := range step.Outputs {
		if o.Kind == framework.DeliveryEvent && !counted[o.Opcode] {
			counted[o.Opcode] = true
			wanted = t.sample(sampleKey{kind: onEvent, code: int32(o.Opcode)}, alwaysCheckedMessages) || wanted
		}
	}
	return wanted
}

// checkLeaks scrambles a copy of the live match for one viewer: whoever was refused,
// or else anyone.
func (t *trial[S]) checkLeaks(step *framework.Step, decoded instance, saved []byte) error {
	if t.opts.Scramble == nil {
		return nil
	}
	scrambled, err := t.restore(saved)
	if err != nil {
		return err
	}
	defer scrambled.close()
	viewer, refused := refusedViewer(step)
	if !refused {
		viewer = t.drawViewer()
	}
	state := framework.StateOf[S](scrambled.Match)
	events := t.encodeEvents(*state, viewer)
	if err := t.scramble(state, viewer); err != nil {
		return err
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
		return t.checkRefusalLeak(step.Input, saved, scrambled)
	case step.Result != nil && !t.opts.StrictEnding:
		return nil // many games end by showing its hands
	}
	return t.checkEventLeak(viewer, events, t.encodeEvents(*state, viewer))
}

// refusedViewer returns the viewer who is sent the step's refusal, if any. A refused joiner counts
// as a spectator.
func refusedViewer(step *framework.Step) (viewer framework.PlayerID, refused bool) {
	if step.Refusal == nil {
		return 0, false
	}
	if step.Input.Kind == framework.InputCommand {
		return step.Input.Player, true
	}
	return 0, step.Input.Kind == framework.InputPresence
}

func (t *trial[S]) scramble(state *S, viewer framework.PlayerID) error {
	if err := framework.Guard(func() error { *state = t.opts.Scramble(*state, viewer, rng.New(t.rand.Uint64())); return nil }); err != nil {
		return &fault{headline: "Scramble failed: " + err.Error(), detail: stackOf(err)}
	}
	return nil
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
	// failed means that encoding panicked. That is no leak: an event need not fit a scrambled state.
	failed bool
}

// encodeEvents encodes the last step's events anew. A viewer who has left is
// sent none.
func (t *trial[S]) encodeEvents(after S, viewer framework.PlayerID) []encodedEvent {
	if viewer != 0 && !t.isSeated(viewer) {
		return nil
	}
	events := make([]encodedEvent, len(t.events))
	for i, encode := range t.events {
		events[i].failed = framework.Guard(func() error {
			if m, visible := encode(after, framework.Viewer{Player: viewer, Now: t.live.Now()}); visible {
				m.Payload = bytes.Clone(m.Payload)
				events[i] = encodedEvent{Message: m, visible: true}
			}
			return nil
		}) != nil
	}
	return events
}

func (t *trial[S]) isSeated(id framework.PlayerID) bool {
	return slices.ContainsFunc(t.live.Players(), func(p framework.Member) bool { return p.ID == id && p.Presence != framework.Left })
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
		if a.failed || b.failed || t.reveals(a) || t.reveals(b) {
			continue
		}
		if a.visible != b.visible || a.Opcode != b.Opcode || !bytes.Equal(a.Payload, b.Payload) {
			return leakFault("An event for", viewer, difference("as it is", text(a), "scrambled", text(b)),
				"EncodeEvent must not take from the state what differs above. If the event is meant to reveal it, list its opcode in Options.RevealingEvents.")
		}
	}
	return nil
}

func (t *trial[S]) reveals(e encodedEvent) bool {
	return e.visible && slices.Contains(t.opts.RevealingEvents, e.Opcode)
}

// checkRefusalLeak sends a refused input again, to the scrambled match and to a plain
// copy of what was saved.
func (t *trial[S]) checkRefusalLeak(in framework.Input[framework.Message], saved []byte, scrambled instance) error {
	plain, err := t.restore(saved)
	if err != nil {
		return err
	}
	defer plain.close()
	in.Seq = 0 // its own number is used up
	want, _ := plain.Apply(in)
	got, _ := scrambled.Apply(in)
	switch {
	case want == nil || want.Refusal == nil || got == nil || got.Failure != nil:
		return nil // the rules need not be able to play on from a scrambled state
	case got.Refusal == nil && !t.opts.StrictRefusals:
		t.refusedBySecret = want.Refusal
		return nil
	case got.Refusal == nil:
		return leakFault("The refusal for", in.Player, difference("as it is", want.Refusal.Error(), "scrambled", "accepted"),
			"refuse only for what the sender knows. If the game is played by trying, leave Options.StrictRefusals off.")
	case *got.Refusal == *want.Refusal:
		return nil
	case slices.Contains(t.opts.RevealingRefusals, want.Refusal.Code) && slices.Contains(t.opts.RevealingRefusals, got.Refusal.Code):
		return nil
	}
	return leakFault("The refusal for", in.Player, difference("as it is", want.Refusal.Error(), "scrambled", got.Refusal.Error()),
		"the code and the text of a refusal must come from what its sender knows. If it is meant as a hint, list its codes in Options.RevealingRefusals.")
}

// checkResultLeak takes the last step again, from a state scrambled for the spectators.
// Call it while the second run still has the state before that step.
func (t *trial[S]) checkResultLeak(last *framework.Step, take func(*framework.Match) *framework.Step) error {
	if !t.opts.StrictEnding || last.Result == nil || last.Index == 0 {
		return nil
	}
	saved, err := t.secondRun.AppendState(nil)
	if err != nil {
		return gameFault(err)
	}
	scrambled, err := t.restore(saved)
	if err != nil {
		return nil //nolint:nilerr // the check of snapshots explains it better
	}
	defer scrambled.close()
	if err := t.scramble(framework.StateOf[S](scrambled.Match), 0); err != nil {
		return err
	}
	// Secrets may decide who wins, and the data may follow from that.
	got := take(scrambled.Match)
	if got == nil || got.Result == nil || got.Result.Reason != last.Result.Reason ||
		!slices.Equal(got.Result.Standings, last.Result.Standings) || bytes.Equal(got.Result.Data, last.Result.Data) {
		return nil
	}
	return leakFault("The result for", 0, difference("as it is", fmt.Sprintf("%x", last.Result.Data), "scrambled", fmt.Sprintf("%x", got.Result.Data)),
		"everyone gets the result's Data. If the game ends by showing its secrets, leave Options.StrictEnding off.")
}

// audit shows each output of a step to the author's Audit.
func (t *trial[S]) audit(step *framework.Step) error {
	if t.opts.Audit == nil {
		return nil
	}
	for _, o := range step.Outputs {
		if err := framework.Guard(func() error { return t.opts.Audit(*framework.StateOf[S](t.live.Match), o) }); err != nil {
			return &fault{
				headline: fmt.Sprintf("The %v for %s does not pass Audit: %v", o.Kind, viewerName(o.To), err),
				detail:   fmt.Sprintf("%sIts frame is %.512x, among these outputs:\n%s", stackOf(err), o.AppendFrame(nil), outputsText(t.game, step)),
				fix:      "EncodeEvent can hide an event, or a part of it, from a viewer. A roster and the result go to everyone.",
			}
		}
	}
	return nil
}
