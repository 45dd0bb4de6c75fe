package replay

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
)

// DivergenceKind says what differs first.
type DivergenceKind uint8

// The kinds of divergence.
const (
	// DivergedState is a step after which the state differs.
	DivergedState DivergenceKind = 1
	// DivergedOutputs is a step with other messages, views, saves or answer. If
	// states are compared, they are the same.
	DivergedOutputs DivergenceKind = 2
	// DivergedInput is a step that does not happen as recorded: its timer does
	// not fire, its command is not admitted, or it loads other keys.
	DivergedInput DivergenceKind = 3
	// DivergedResult is a match that ends otherwise, or not at all. Its step is the
	// last of the recording, and it has no Input.
	DivergedResult DivergenceKind = 4
)

// String returns "state", "outputs", "input" or "result".
func (k DivergenceKind) String() string {
	switch k {
	case DivergedState:
		return "state"
	case DivergedOutputs:
		return "outputs"
	case DivergedInput:
		return "input"
	case DivergedResult:
		return "result"
	}
	return fmt.Sprintf("unknown(%d)", uint8(k))
}

// Divergence is the error for the first step of a sound recording that the game
// does not reproduce.
type Divergence struct {
	_      struct{}
	Kind   DivergenceKind
	Index  int64
	Time   time.Duration
	Input  framework.Input[framework.Message] // as recorded
	Reason string                             // what differs, for people
	// Failure is the game's, if it failed in the replay. A sandbox that ran out of
	// time may well reproduce the step on another try.
	Failure error

	// Step is a copy of the step that the replay took, or nil if it took none. A
	// recording has only hashes of its steps, so OldStep is set only by
	// [Examine] with an old version.
	Step, OldStep *framework.Step
	// ReplayIndex is the step's index in the replay, which may have taken more steps or fewer.
	ReplayIndex int64

	// Recorded and Replayed are the two matches as text, after the step
	// KeyframeIndex. That is the next keyframe or, with an OldStep, this very step.
	// Both are empty if there is none, or the game cannot read it.
	Recorded, Replayed string
	KeyframeIndex      int64
	// Unreadable says why the game cannot read that keyframe, or get to it.
	Unreadable error

	text string
}

// Error names the step, its time and input, and what differs.
func (d *Divergence) Error() string { return d.text }

func (r *runner) diverge(kind DivergenceKind, rec *Record, got *framework.Step, reason string) *Divergence {
	in := cloneInput(rec.Input)
	text := fmt.Sprintf("diverged at step %d, time %v (%s): %s%s", rec.Index, rec.Time, r.game.InputText(in), reason, r.versionHint())
	d := &Divergence{Kind: kind, Index: rec.Index, Time: rec.Time, Input: in, Reason: reason, Step: cloneStep(got), ReplayIndex: r.steps, text: text}
	if got != nil {
		d.Failure, d.ReplayIndex = got.Failure, got.Index
	}
	return d
}

func cloneInput(in framework.Input[framework.Message]) framework.Input[framework.Message] {
	in.Command.Payload, in.Signal.Payload = slices.Clone(in.Command.Payload), slices.Clone(in.Signal.Payload)
	in.Seat.Private, in.Reply = slices.Clone(in.Seat.Private), in.Reply.Clone()
	return in
}

func cloneStep(step *framework.Step) *framework.Step {
	if step == nil {
		return nil
	}
	s := *step
	s.Input, s.Outputs, s.Loads, s.Saves = cloneInput(s.Input), slices.Clone(s.Outputs), slices.Clone(s.Loads), slices.Clone(s.Saves)
	s.Asks = slices.Clone(s.Asks) // whose payloads are never reused
	for i := range s.Outputs {
		s.Outputs[i].Delivery = s.Outputs[i].Clone()
	}
	for i := range s.Saves {
		s.Saves[i].Value = slices.Clone(s.Saves[i].Value)
	}
	return &s
}

// versionHint is empty if the game says that it is the one that was recorded.
func (r *runner) versionHint() string {
	switch h := r.header; {
	case h.GameVersion != r.game.Version:
		return fmt.Sprintf("; recorded with version %d, replayed with %d", h.GameVersion, r.game.Version)
	case h.EngineVersion != r.game.Engine():
		return fmt.Sprintf("; recorded on engine %d, but the game's Features select %d", h.EngineVersion, r.game.Engine())
	case h.ContentHash != r.game.ContentHash:
		return fmt.Sprintf("; recorded with content %.64q, replayed with %.64q", h.ContentHash, r.game.ContentHash) //minigame:allow only people read it
	}
	return ""
}

// explain feeds the match the recorded inputs, as well as it will take them, up
// to the next keyframe, and adds both states to d. try is the last attempt at rec.
func (p *Playback) explain(d *Divergence, rec *Record, try attempt) *Divergence {
	// One budget of extra steps covers all records, as this part only serves the explanation.
	extra := 0
	for ; rec.Kind == RecordStep; try.done = false {
		for !try.done && extra < maxExtraSteps {
			try = p.follow(rec)
			if !try.done {
				extra++
			}
		}
		var err error
		if rec, err = p.reader.next(); err != nil {
			return d
		}
	}
	switch {
	case rec.Kind != RecordKeyframe:
	case extra == maxExtraSteps:
		d.KeyframeIndex, d.Unreadable = rec.Index, errors.New("the replay takes too many ticks and timers to get there")
	default:
		p.addStates(d, rec)
	}
	return d
}

// addStates gives d the state of a keyframe and that of the match, if the two can
// be compared.
func (r *runner) addStates(d *Divergence, keyframe *Record) {
	d.KeyframeIndex = keyframe.Index
	d.Recorded, d.Unreadable = r.readKeyframe(keyframe)
	if d.Unreadable == nil {
		d.Replayed = r.match.StateText()
	}
}

func (r *runner) readKeyframe(keyframe *Record) (string, error) {
	// Another version can often read the old one's state, so bypass the version check.
	game := r.game
	game.Version = r.header.GameVersion
	recorded, err := framework.RestoreMatch(game, keyframe.State, framework.MatchOptions{})
	if err != nil {
		return "", fmt.Errorf("the game cannot read the recorded state: %w", err)
	}
	defer recorded.Close() //nolint:errcheck // the match was only looked at
	// A game that reads an old layout and writes a new one never gives the same hash.
	if again, err := recorded.AppendState(nil); err != nil || !bytes.Equal(again, keyframe.State) {
		return "", errors.New("the game saves the recorded state in other bytes")
	}
	return recorded.StateText(), nil
}
