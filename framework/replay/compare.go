package replay

import (
	"fmt"
	"strings"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/codec"
)

// Comparison says how much of a replay must agree with its recording.
type Comparison uint8

// The comparisons, each of which asks less than the one before.
const (
	// CompareAll compares the state and the outputs after every step.
	CompareAll Comparison = 0
	// CompareOutputs compares play: what players and spectators are sent, when, and
	// the result. A recording has one hash for a step's messages, saves and asks, so
	// those count too. A timer may be renamed, one that sends nothing may come or go,
	// and the game's ContentStamp may differ.
	CompareOutputs Comparison = 1
	// CompareResult compares only the result. The game gets each recorded command,
	// change of presence and signal at its recorded time, whatever state the match is in: recorded
	// players do not react. A match that outlasts its recording runs on with nobody playing, for
	// 100,000 ticks and timers at most.
	CompareResult Comparison = 2
	// CompareNothing replays as CompareResult does, and accepts any result.
	CompareNothing Comparison = 3
)

// String returns "all", "outputs", "result" or "nothing".
func (c Comparison) String() string {
	if c > CompareNothing {
		return fmt.Sprintf("unknown(%d)", uint8(c))
	}
	return [...]string{"all", "outputs", "result", "nothing"}[c]
}

func (c Comparison) validate() error {
	if c > CompareNothing {
		return fmt.Errorf("%w: the comparison %v", framework.ErrInvalid, c)
	}
	return nil
}

// emptyOutputHash is the OutputHash of a step that sends and saves nothing.
const emptyOutputHash = 0x6064a37a_ff41d912

// compare returns nil if an attempt agrees with the record, as far as c asks.
func (r *runner) compare(c Comparison, rec *Record, try attempt) *Divergence {
	got := try.step
	all := c == CompareAll
	switch {
	case c >= CompareResult:
	case got == nil && (all || rec.OutputHash != emptyOutputHash):
		return r.diverge(DivergedInput, rec, nil, try.notTaken.Error())
	case got != nil && (all && !isStepOf(got, rec) || !try.done && got.OutputHash != emptyOutputHash):
		return r.diverge(DivergedInput, rec, got, fmt.Sprintf("the replay has %s at %v instead", r.game.InputText(got.Input), got.Time))
	case got == nil || !try.done:
	case got.Failure != nil && rec.Failure == "":
		return r.diverge(DivergedState, rec, got, "the game fails in the replay: "+got.Failure.Error())
	case got.Failure == nil && rec.Failure != "":
		line, _, _ := strings.Cut(rec.Failure, "\n")
		return r.diverge(DivergedState, rec, got, fmt.Sprintf("the game failed only when recorded: %.300q", line)) //minigame:allow only people read it
	// Loads are not compared after a failure, as a timeout can come between any two of them.
	case got.Failure == nil && (r.storage.unrecorded || all && (r.storage.outOfOrder || len(r.storage.loads) > 0)):
		return r.diverge(DivergedInput, rec, got, "the game loads other keys from storage")
	case all && got.StateHash != rec.StateHash:
		return r.diverge(DivergedState, rec, got, "the state differs"+answerChange(rec, got))
	case all && got.OutputHash != rec.OutputHash:
		return r.diverge(DivergedOutputs, rec, got, "the outputs differ"+answerChange(rec, got))
	case got.OutputHash != rec.OutputHash:
		if agrees, caveat := r.agreesRestamped(got, rec); !agrees {
			return r.diverge(DivergedOutputs, rec, got, "the outputs differ"+caveat+answerChange(rec, got))
		}
	}
	return nil
}

func answerChange(rec *Record, got *framework.Step) string {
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

// compareResult returns nil if the match has ended as the last record says.
func (r *runner) compareResult(rec *Record) *Divergence {
	what := "the result differs"
	switch got, over := r.match.Result(); {
	case !over:
		what = "the replay does not come to an end"
	case codec.SameResult(&got, rec.Result):
		return nil
	}
	text := fmt.Sprintf("diverged at the end, step %d, time %v: %s%s", rec.Index, rec.Time, what, r.versionHint())
	return &Divergence{Kind: DivergedResult, Index: rec.Index, Time: rec.Time, Reason: what, ReplayIndex: r.steps - 1, text: text}
}
