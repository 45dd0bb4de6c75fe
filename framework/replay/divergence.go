package replay

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/minigame/minigame/framework"
)

// DivergenceKind says what differs first.
type DivergenceKind uint8

// The kinds of divergence.
const (
	// DivergedState is a step after which the state differs.
	DivergedState DivergenceKind = 1
	// DivergedOutputs is a step with the same state, but other messages, views,
	// saves or answer.
	DivergedOutputs DivergenceKind = 2
	// DivergedInput is a step that does not happen as recorded: its timer does
	// not fire, its command is not admitted, or it loads other keys.
	DivergedInput DivergenceKind = 3
)

// String returns "state", "outputs" or "input".
func (k DivergenceKind) String() string {
	switch k {
	case DivergedState:
		return "state"
	case DivergedOutputs:
		return "outputs"
	case DivergedInput:
		return "input"
	}
	return fmt.Sprintf("unknown(%d)", uint8(k))
}

// Divergence is the error for the first step of a sound recording that the game
// does not reproduce.
type Divergence struct {
	_     struct{}
	Kind  DivergenceKind
	Index int64
	Time  time.Duration
	Input framework.Input[framework.Message] // as recorded
	// Failure is the game's, if it failed in the replay. A sandbox that ran out of
	// time may well reproduce the step on another try.
	Failure error

	// Recorded and Replayed are the two matches as text, at the next keyframe,
	// which follows the step KeyframeIndex. They are empty if there is none.
	Recorded, Replayed string
	KeyframeIndex      int64

	text string
}

// Error names the step, its time and input, and what differs.
func (d *Divergence) Error() string { return d.text }

// compare returns nil if what take gave agrees with the record.
func (p *Playback) compare(rec *Record, got *framework.Step, notTaken error) *Divergence {
	var kind DivergenceKind
	var what string
	switch {
	case notTaken != nil:
		kind, what = DivergedInput, notTaken.Error()
	case !isStepOf(got, rec):
		kind, what = DivergedInput, fmt.Sprintf("the replay has %s at %v instead", p.game.InputText(got.Input), got.Time)
	case got.Failure != nil && rec.Failure == "":
		kind, what = DivergedState, "the game fails in the replay: "+got.Failure.Error()
	case got.Failure == nil && rec.Failure != "":
		line, _, _ := strings.Cut(rec.Failure, "\n")
		kind, what = DivergedState, fmt.Sprintf("the game failed only when recorded: %.300q", line) //minigame:allow only people read it
	// A failure may have struck between two loads, where it was a matter of time.
	case got.Failure == nil && (p.storage.unrecorded || len(p.storage.loads) > 0):
		kind, what = DivergedInput, "the game loads other keys from storage"
	case got.StateHash != rec.StateHash:
		kind, what = DivergedState, "the state differs"+answers(rec, got)
	case got.OutputHash != rec.OutputHash:
		kind, what = DivergedOutputs, "the outputs differ"+answers(rec, got)
	default:
		return nil
	}
	in := rec.Input
	in.Command.Payload, in.Signal.Payload = slices.Clone(in.Command.Payload), slices.Clone(in.Signal.Payload)
	in.Seat.Private, in.Reply = slices.Clone(in.Seat.Private), in.Reply.Clone()
	text := fmt.Sprintf("diverged at step %d, time %v (%s): %s%s", rec.Index, rec.Time, p.game.InputText(in), what, p.versionHint())
	d := &Divergence{Kind: kind, Index: rec.Index, Time: rec.Time, Input: in, text: text}
	if got != nil {
		d.Failure = got.Failure
	}
	return d
}

func isStepOf(got *framework.Step, rec *Record) bool {
	a, b := &got.Input, &rec.Input
	return got.Time == rec.Time && a.Kind == b.Kind && a.Tick == b.Tick && a.Timer == b.Timer
}

func answers(rec *Record, got *framework.Step) string {
	describe := func(r *framework.Refusal) string {
		if r == nil {
			return "accepted"
		}
		return fmt.Sprintf("refused with code %d", r.Code)
	}
	if was, is := describe(rec.Refusal), describe(got.Refusal); was != is {
		return fmt.Sprintf("; it was %s, and is now %s", was, is)
	}
	return ""
}

func (p *Playback) versionHint() string {
	switch h := p.reader.header; {
	case h.GameVersion != p.game.Version:
		return fmt.Sprintf("; recorded with version %d, replayed with %d", h.GameVersion, p.game.Version)
	case h.EngineVersion != p.game.Engine():
		return fmt.Sprintf("; recorded on engine %d, but the game's Features select %d", h.EngineVersion, p.game.Engine())
	case h.ContentHash != p.game.ContentHash:
		return fmt.Sprintf("; recorded with content %.64q, replayed with %.64q", h.ContentHash, p.game.ContentHash) //minigame:allow only people read it
	}
	return ""
}

// maxExtraSteps bounds the ticks and timers, unknown to the recording, that are
// run to reach a keyframe.
const maxExtraSteps = 10_000

// explain feeds the match the recorded inputs, as well as it will take them, up
// to the next keyframe, and adds both states to d.
func (p *Playback) explain(d *Divergence, rec *Record) *Divergence {
	for extra := 0; rec.Kind == RecordStep; {
		var err error
		if rec, err = p.reader.next(); err != nil {
			return d
		}
		for rec.Kind == RecordStep && extra < maxExtraSteps {
			if got, _ := p.take(rec); got == nil || isStepOf(got, rec) {
				break
			}
			extra++
		}
	}
	if rec.Kind != RecordKeyframe {
		return d
	}
	d.KeyframeIndex, d.Replayed = rec.Index, p.match.StateText()
	// Another version may well read the old one's state, and it is worth a try.
	game := p.game
	game.Version = p.reader.header.GameVersion
	recorded, err := framework.RestoreMatch(game, rec.State, framework.MatchOptions{})
	if err != nil {
		d.Recorded = fmt.Sprintf("(the game cannot read the recorded state: %v)\n", err)
		return d
	}
	d.Recorded = recorded.StateText()
	_ = recorded.Close() // the divergence is the news
	return d
}
