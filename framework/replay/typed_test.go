package replay_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
)

var rpsSteps = replay.TypedSteps[rps.State, rps.Throw, rps.Reveal]

func TestEachStepIsTypedOnce(t *testing.T) {
	var file bytes.Buffer
	recorder := replay.NewRecorder(&file, replay.RecorderOptions{})
	seats := []framework.Seat{{Player: framework.Player{ID: 4, Name: "Ann"}}, {Player: framework.Player{ID: 9}}}
	m := must(framework.NewMatch(rps.Game(), framework.Config{Seats: seats}, framework.MatchOptions{}))
	for step := range m.Advance(0) {
		must(0, recorder.Record(m, step))
	}
	throws := []rps.Throw{{}, {Round: 1, Hand: rps.Rock}, {}, {Round: 1, Hand: rps.Scissors}, {Round: 2, Hand: rps.Paper}, {Round: 2, Hand: rps.Rock}}
	for i, player := range []framework.PlayerID{4, 9, 9, 4, 9} {
		command := framework.Message{Opcode: 1, Payload: []byte{throws[i+1].Round, byte(throws[i+1].Hand)}}
		must(0, recorder.Record(m, must(m.Apply(input{Kind: framework.InputCommand, Player: player, Command: command}))))
	}
	var next int64
	for step, err := range rpsSteps(rps.Game(), &file, replay.PlaybackOptions{}) {
		i := must(step, err).Index
		if i != next || step.Players[0].Name != "Ann" || step.Input.Command != throws[i] || (step.Refusal != nil) != (i == 2) ||
			(len(step.Events) == 1) != (i == 3 || i == 5) || (step.Result != nil) != (i == 5) || int64(step.State.Wins[0]) != max(i-1, 0)/2 {
			t.Errorf("step %d is %+v", next, step)
		}
		next++
	}
	if next != 6 {
		t.Errorf("%d steps", next)
	}
}

func TestTypedStepsNeedTheRightTypes(t *testing.T) {
	var last error
	for _, last = range replay.TypedSteps[int, int, int](rps.Game(), recordRPS(1), replay.PlaybackOptions{}) {
	}
	if !errors.Is(last, framework.ErrInvalid) {
		t.Error(last)
	}
}

func TestAPanicInTheLoopIsTheCallers(t *testing.T) {
	defer func() {
		if v := recover(); v != "a slip" {
			t.Errorf("recovered %v", v)
		}
	}()
	for range rpsSteps(rps.Game(), recordRPS(1), replay.PlaybackOptions{}) {
		panic("a slip")
	}
}

func TestAnObserversPanicIsNoDivergence(t *testing.T) {
	game := framework.Observe(rps.Game(), func(tr framework.Transition[rps.State, rps.Throw, rps.Reveal]) {
		if tr.Index == 2 {
			panic("a slip")
		}
	})
	_, verifyErr := replay.Verify(game, recordRPS(1))
	report, examineErr := replay.Examine(game, recordRPS(1), replay.ExamineOptions{})
	for _, err := range []error{verifyErr, examineErr} {
		if p, ok := errors.AsType[*framework.PanicError](err); !ok || p.Text != "a slip" || errors.As(err, new(*replay.Divergence)) || report.Divergence() != nil {
			t.Errorf("%v; %v", err, report.Divergence())
		}
	}
	// A match that was recorded with that observer verifies without it.
	var file bytes.Buffer
	_, _ = framework.Play(game, framework.PlayOptions{OnStep: replay.NewRecorder(&file, replay.RecorderOptions{}).Record})
	if _, err := replay.Verify(rps.Game(), &file); err != nil {
		t.Error(err)
	}
}
