package replay

import (
	"io"
	"iter"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
)

// TypedStep is one step of a match in the game's own types. It is valid until the
// next, and State and Events belong to the game: change nothing in them.
type TypedStep[S, C, E any] struct {
	_       struct{}
	Index   int64
	Time    time.Duration
	Players []framework.Member // after the step, in seat order; then those whom the step has forgotten
	// Input has a zero Command if the game could not decode that.
	Input  framework.Input[C]
	State  S // after the step
	Events []E

	// These are as in framework.Step.
	Refusal *framework.Refusal
	Failure error
	Result  *framework.Result
}

// TypedSteps plays a recording through game, and yields each step once it has been
// compared. The game's rooms must come from framework.Adapt with exactly these types.
// Errors are those of [NewPlayback] and [Playback.Steps], and end the sequence. The
// loop's body runs outside the game, so a panic there is the caller's own.
func TypedSteps[S, C, E any](game framework.Game, src io.Reader, opts PlaybackOptions) iter.Seq2[*TypedStep[S, C, E], error] {
	return func(yield func(*TypedStep[S, C, E], error) bool) {
		var t TypedStep[S, C, E]
		observed := framework.Observe(game, func(call framework.Transition[S, C, E]) {
			if call.Input.Kind == framework.InputCommand {
				t.Input.Command = call.Input.Command
			}
			t.State, t.Events = call.State, append(t.Events, call.Events...)
		})
		p, err := NewPlayback(observed, src, opts)
		if err != nil {
			yield(nil, err)
			return
		}
		defer p.Close() //nolint:errcheck // the match was only looked at
		before := p.match.Players()
		for step, err := range p.Steps() {
			if err != nil {
				yield(nil, err)
				return
			}
			t.Index, t.Time, t.Players = step.Index, step.Time, p.match.Players()
			for _, m := range before {
				if slices.Contains(step.Forgotten, m.ID) { // the step is still about them
					m.Presence = framework.Left
					t.Players = append(t.Players, m)
				}
			}
			before = t.Players
			t.Refusal, t.Failure, t.Result = step.Refusal, step.Failure, step.Result
			t.Input = withCommand(step.Input, t.Input.Command)
			if !yield(&t, nil) {
				return
			}
			t = TypedStep[S, C, E]{State: t.State, Events: t.Events[:0]}
		}
	}
}

func withCommand[C any](in framework.Input[framework.Message], command C) framework.Input[C] {
	return framework.Input[C]{
		Kind: in.Kind, Player: in.Player, Command: command, Seq: in.Seq, Call: in.Call, ByBot: in.ByBot,
		Tick: in.Tick, Elapsed: in.Elapsed, Timer: in.Timer, Presence: in.Presence, Seat: in.Seat, Signal: in.Signal, Cause: in.Cause,
		Reply: in.Reply, Remaining: in.Remaining,
	}
}
