package replay_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/testfixtures/tally"
	"github.com/minigame/minigame/internal/testfixtures/tally/script"
)

// atTick returns version 2 of tally, which does something more at one tick.
func atTick(tick int64, do func(*framework.Context, *uint64)) framework.Game {
	game := tally.Game(func(ctx *framework.Context, in input, sum *uint64) {
		if in.Tick == tick {
			do(ctx, sum)
		}
	})
	game.Version = 2
	return game
}

func wrapped(game framework.Game, wrap func(framework.Room) framework.Room) framework.Game {
	newRoom := game.NewRoom
	game.NewRoom = func(env framework.Env) (framework.Room, error) { return wrap(must(newRoom(env))), nil }
	return game
}

// padded has one more byte of state. If lenient, it also reads a state without.
type padded struct {
	framework.Room
	lenient bool
}

func (r padded) AppendState(dst []byte) []byte { return append(r.Room.AppendState(dst), 0) }

func (r padded) Restore(cfg framework.Config, data []byte) error {
	if r.lenient {
		return r.Room.Restore(cfg, data[:8])
	}
	return r.Room.Restore(cfg, data[:len(data)-1])
}

// tenTicks is a match whose step n is tick n, and whose step 11 ends it.
func tenTicks() []byte {
	file, _ := record(tally.Game(nil), []script.Move{{Wait: 3400 * time.Millisecond, Input: tally.Command(1, tally.OpEnd, 0)}}, 4)
	return file
}

func examine(game framework.Game, file []byte, opts replay.ExamineOptions) replay.Report {
	return must(replay.Examine(game, bytes.NewBuffer(file), opts))
}

func indexOf(d *replay.Divergence) int64 {
	if d == nil {
		return -1
	}
	return d.Index
}

// deaf does not pass on timers, so that one of them changes nothing.
type deaf struct{ framework.Room }

func (r deaf) Handle(ctx *framework.Context, in input) error {
	if in.Kind == framework.InputTimer {
		return nil
	}
	return r.Room.Handle(ctx, in)
}

func TestEachComparisonSeesItsOwn(t *testing.T) {
	file := tenTicks()
	draw := func(ctx *framework.Context, _ *uint64) { ctx.Secret().Uint64() }
	timer := func(ctx *framework.Context, _ *uint64) { ctx.SetTimer("new", time.Millisecond) }
	otherEnd := tally.Game(func(ctx *framework.Context, in input, _ *uint64) {
		if in.Kind == framework.InputEnd {
			ctx.End(framework.Result{})
		}
	})
	// The steps at which each comparison objects, from CompareAll on.
	for name, c := range map[string]struct {
		game framework.Game
		want [4]int64
	}{
		"nothing":        {tally.Game(nil), [4]int64{-1, -1, -1, -1}},
		"a draw":         {atTick(5, draw), [4]int64{5, -1, -1, -1}},
		"a silent timer": {wrapped(atTick(5, timer), func(r framework.Room) framework.Room { return deaf{r} }), [4]int64{5, -1, -1, -1}},
		"a loud timer":   {atTick(5, timer), [4]int64{5, 6, -1, -1}},
		"a view":         {atTick(5, func(_ *framework.Context, sum *uint64) { *sum++ }), [4]int64{5, 5, -1, -1}},
		"an early end":   {atTick(5, func(ctx *framework.Context, _ *uint64) { ctx.End(framework.Result{}) }), [4]int64{5, 5, 11, -1}},
		"another result": {otherEnd, [4]int64{11, 11, 11, -1}},
	} {
		for compare, want := range c.want {
			var last error
			for _, last = range must(replay.NewPlayback(c.game, bytes.NewReader(file), replay.PlaybackOptions{Compare: replay.Comparison(compare)})).Steps() {
			}
			d, _ := errors.AsType[*replay.Divergence](last)
			report := examine(c.game, file, replay.ExamineOptions{Compare: replay.Comparison(compare)})
			if indexOf(d) != want || d == nil && last != nil || indexOf(report.Divergence()) != want {
				t.Errorf("%s, comparing %v: want step %d, but a playback says %v, and Examine %v", name, replay.Comparison(compare), want, last, report.Divergence())
			}
			if compare == 0 && indexOf(report.Play) != c.want[1] {
				t.Errorf("%s: past the state, play differs at %v", name, report.Play)
			}
		}
	}
}

func TestASilentTimerMayGo(t *testing.T) {
	quiet := func(r framework.Room) framework.Room { return deaf{r} }
	with := wrapped(atTick(2, func(ctx *framework.Context, _ *uint64) { ctx.SetTimer("old", time.Millisecond) }), quiet)
	file, _ := record(with, []script.Move{{Wait: 2 * time.Second, Input: tally.Command(1, tally.OpEnd, 0)}}, 4)
	if r := examine(tally.Game(nil), file, replay.ExamineOptions{}); indexOf(r.State) != 2 || r.Play != nil {
		t.Errorf("state %v, play %v", r.State, r.Play)
	}
}

func TestStatesThatCannotBeComparedAreNot(t *testing.T) {
	file := tenTicks()
	for _, lenient := range []bool{false, true} {
		pad := func(r framework.Room) framework.Room { return padded{r, lenient} }
		same := wrapped(atTick(-1, nil), pad)
		if r := examine(same, file, replay.ExamineOptions{}); r.Incomparable == nil || r.Compared != replay.CompareOutputs || r.Divergence() != nil || r.State != nil || r.Steps != 12 {
			t.Errorf("the same rules: %+v", r)
		}
		other := wrapped(atTick(6, func(_ *framework.Context, sum *uint64) { *sum++ }), pad)
		if d := examine(other, file, replay.ExamineOptions{}).Divergence(); indexOf(d) != 6 || d.Recorded != "" || d.Replayed != "" || len(d.Step.Outputs) != 3 {
			t.Errorf("other rules: %+v", d)
		}
		// A game that claims to be the recorded one gets no such allowance.
		same.Version = 1
		if r := examine(same, file, replay.ExamineOptions{}); r.Incomparable != nil || indexOf(r.Divergence()) != 0 || r.State.Unreadable == nil || r.Play != nil {
			t.Errorf("the same version: %+v", r)
		}
		_, err := replay.Verify(same, bytes.NewReader(file))
		if d, _ := errors.AsType[*replay.Divergence](err); indexOf(d) != 0 || d.Recorded != "" || d.Replayed != "" || d.Unreadable == nil {
			t.Errorf("Verify: %+v", d)
		}
	}
}

func TestSideBySideShowsTheVeryStep(t *testing.T) {
	file, old := tenTicks(), tally.Game(nil)
	game := atTick(5, func(_ *framework.Context, sum *uint64) { *sum++ })
	d := examine(game, file, replay.ExamineOptions{Old: &old}).Play
	if d.KeyframeIndex != 5 || !strings.Contains(d.Recorded, "tick: 5\n") || d.Recorded == d.Replayed || d.OldStep.Outputs[0].Payload[0]+1 != d.Step.Outputs[0].Payload[0] {
		t.Errorf("%+v", d)
	}
	wrong := atTick(2, func(ctx *framework.Context, _ *uint64) { ctx.Rand().Uint64() })
	if r := examine(game, file, replay.ExamineOptions{Old: &wrong}); r.OldFailure == nil || r.Play.OldStep != nil || r.Play.KeyframeIndex != 7 {
		t.Errorf("beside a version that did not make it: %+v", r)
	}
}

func TestAContentStampIsNotPlay(t *testing.T) {
	file, game, old := must(io.ReadAll(recordArena(1))), healingMore(), arena.Game()
	r := examine(game, file, replay.ExamineOptions{})
	if !r.Restamped || indexOf(r.Play) < 1 || !strings.Contains(game.EventText(r.Play.Step.Outputs[0].Message), "value=60") {
		t.Fatalf("%+v", r)
	}
	var last error
	for _, last = range must(replay.NewPlayback(game, bytes.NewReader(file), replay.PlaybackOptions{Compare: replay.CompareOutputs})).Steps() {
	}
	if d, _ := errors.AsType[*replay.Divergence](last); indexOf(d) != r.Play.Index {
		t.Errorf("a playback says %v", last)
	}
	// Cut before its first keyframe, only the old version knows the recorded stamp.
	if r, _ := replay.Examine(game, bytes.NewReader(file[:2000]), replay.ExamineOptions{}); indexOf(r.Play) != 0 || !strings.Contains(r.Play.Reason, "if only in the stamp") {
		t.Errorf("without a keyframe: %v", r.Play)
	}
	if r, err := replay.Examine(game, bytes.NewReader(file[:2000]), replay.ExamineOptions{Old: &old}); r.Play != nil || !errors.Is(err, replay.ErrIncomplete) {
		t.Errorf("without a keyframe, side by side: %v, %v", r.Play, err)
	}
}

// stubborn ignores the command that ends a match.
type stubborn struct{ framework.Room }

func (r stubborn) Handle(ctx *framework.Context, in input) error {
	if in.Command.Opcode == tally.OpEnd {
		return nil
	}
	return r.Room.Handle(ctx, in)
}

func TestAMatchThatOutlastsItsRecordingRunsOn(t *testing.T) {
	end := func(ctx *framework.Context, _ *uint64) { ctx.End(framework.Result{Reason: framework.EndTimeLimit}) }
	for tick, ends := range map[int64]bool{100_010: true, 100_011: false} {
		game := wrapped(atTick(tick, end), func(r framework.Room) framework.Room { return stubborn{r} })
		if r := examine(game, tenTicks(), replay.ExamineOptions{Compare: replay.CompareResult}); !r.Outlasted || (r.Replayed != nil) != ends || !r.ResultChanged() {
			t.Errorf("ending at tick %d: %+v", tick, r)
		}
	}
}

func TestAJumpInTimeIsBounded(t *testing.T) {
	still := tally.Game(nil)
	still.TickRate = 0
	file, _ := record(still, []script.Move{{Wait: 1000 * time.Hour, Input: tally.Command(1, tally.OpEnd, 0)}}, 0)
	_, err := replay.Examine(tally.Game(nil), bytes.NewReader(file), replay.ExamineOptions{})
	p := must(replay.NewPlayback(tally.Game(nil), bytes.NewReader(file), replay.PlaybackOptions{Compare: replay.CompareNothing}))
	if seekErr := p.SeekTime(1000 * time.Hour); !errors.Is(err, framework.ErrLimit) || !errors.Is(seekErr, framework.ErrLimit) {
		t.Errorf("%v; %v", err, seekErr)
	}
}

func TestAnUnchangedGameAgreesUnderEveryComparison(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file, steps := record(tally.Game(nil), script.Moves().Draw(t, "moves"), rapid.IntRange(1, 9).Draw(t, "keyframes"))
		old, taken := tally.Game(nil), 0
		r, err := replay.Examine(tally.Game(nil), bytes.NewReader(file), replay.ExamineOptions{
			Compare: replay.Comparison(rapid.IntRange(0, 3).Draw(t, "comparison")), Old: &old,
			OnStep: func(m *framework.Match, s *framework.Step) error {
				if taken++; string(must(m.AppendState(nil))) != steps[s.Index].state || s.HashOutputs() != s.OutputHash {
					t.Fatalf("step %d differs", s.Index)
				}
				return nil
			},
		})
		if err != nil || r.State != nil || r.Play != nil || r.OldFailure != nil || r.ResultChanged() || r.Outlasted || taken != len(steps) {
			t.Fatalf("%+v, %v", r, err)
		}
	})
}

func TestSeeksUnderAChangedGameAgreeWithItsSteps(t *testing.T) {
	// It has timers of its own, loses some of the recorded ones, and may outlast the recording.
	game := wrapped(tally.Game(func(ctx *framework.Context, in input, _ *uint64) {
		switch {
		case in.Tick == 1200:
			ctx.End(framework.Result{})
		case in.Tick%5 == 1:
			ctx.CancelTimer("a")
			ctx.SetTimer("new", time.Duration(in.Tick%3)*time.Second/3)
		}
	}), func(r framework.Room) framework.Room { return stubborn{r} })
	rapid.Check(t, func(t *rapid.T) {
		wait := script.Move{Wait: time.Duration(rapid.IntRange(0, 200).Draw(t, "seconds")) * time.Second}
		file, _ := record(tally.Game(nil), append([]script.Move{wait}, script.Moves().Draw(t, "moves")...), 16)
		p := must(replay.NewPlayback(game, bytes.NewReader(file), replay.PlaybackOptions{Compare: replay.CompareNothing}))
		var steps []taken
		for step, err := range p.Steps() {
			steps = append(steps, taken{time: must(step, err).Time, state: stateOf(p)})
		}
		for range 8 {
			want := rapid.IntRange(0, len(steps)-1).Draw(t, "step")
			if err := p.SeekStep(int64(want)); err != nil || stateOf(p) != steps[want].state {
				t.Fatalf("seeking step %d reached %d: %v", want, p.Index(), err)
			}
			at := steps[rapid.IntRange(0, len(steps)-1).Draw(t, "time of step")].time
			want = slices.IndexFunc(append(steps, taken{time: at + 1}), func(s taken) bool { return s.time > at }) - 1
			if err := p.SeekTime(at); err != nil || int(p.Index()) != want {
				t.Fatalf("seeking %v reached step %d, want %d: %v", at, p.Index(), want, err)
			}
		}
	})
}

func TestOnlyAPlaybackThatComparesAllResumes(t *testing.T) {
	file := tenTicks()
	p := must(replay.NewPlayback(tally.Game(nil), bytes.NewReader(file[:len(file)/2]), replay.PlaybackOptions{Compare: replay.CompareOutputs}))
	for range p.Steps() {
	}
	if _, _, err := p.Resume(io.Discard, nil, replay.RecorderOptions{}); !errors.Is(err, framework.ErrInvalid) {
		t.Error(err)
	}
}

func TestSideBySidePrintsOnlyWhatIsNew(t *testing.T) {
	old, printed := tally.Game(nil), 0
	game := wrapped(atTick(9, func(ctx *framework.Context, _ *uint64) { ctx.Secret().Uint64() }), func(r framework.Room) framework.Room { return padded{Room: r} })
	game.Text.State = func(framework.Env, framework.Config, []byte) (string, error) { printed++; return "", nil }
	old.Text.State = func(framework.Env, framework.Config, []byte) (string, error) { return "", nil }
	if r := examine(game, tenTicks(), replay.ExamineOptions{Old: &old}); r.Incomparable == nil || indexOf(r.State) != 9 || r.Divergence() != nil || printed > 4 {
		t.Errorf("after printing %d states: %+v", printed, r)
	}
}

// unrestorable fails to restore with an error of the test's choice.
type unrestorable struct {
	framework.Room
	err error
}

func (r unrestorable) Restore(framework.Config, []byte) error { return r.err }

func TestOnlyARefusedStateExcusesAMismatch(t *testing.T) {
	game := atTick(5, func(ctx *framework.Context, _ *uint64) { ctx.Secret().Uint64() })
	for err, want := range map[error]int64{io.ErrUnexpectedEOF: -1, errors.ErrUnsupported: 5, context.DeadlineExceeded: 5} {
		game := wrapped(game, func(r framework.Room) framework.Room { return unrestorable{r, err} })
		if d := examine(game, tenTicks(), replay.ExamineOptions{}).Divergence(); indexOf(d) != want {
			t.Errorf("restoring fails with %q: %v", err, d)
		}
	}
}

func TestRunningOnStopsAtOneStepWhateverTheSeeks(t *testing.T) {
	endless := wrapped(tally.Game(nil), func(r framework.Room) framework.Room { return stubborn{r} })
	p := must(replay.NewPlayback(endless, bytes.NewReader(tenTicks()), replay.PlaybackOptions{Compare: replay.CompareNothing}))
	if err := errors.Join(p.SeekStep(90_000), p.SeekStep(80_000), p.SeekStep(1<<40)); err != nil || p.Index() != 100_011 {
		t.Errorf("it stops at step %d: %v", p.Index(), err)
	}
}
