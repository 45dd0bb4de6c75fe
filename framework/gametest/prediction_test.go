package gametest_test

import (
	"cmp"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/gametest"
	"github.com/minigame/minigame/framework/predict"
	"github.com/minigame/minigame/internal/lagtest"
	"github.com/minigame/minigame/rng"
)

// jogger changes its speed now and then.
type jogger struct{ ctx *framework.ClientContext }

func (j *jogger) OnEnter(ctx *framework.ClientContext) { j.ctx = ctx }
func (*jogger) OnMessage(framework.Delivery)           {}
func (*jogger) OnExit(framework.Result)                {}

func (j *jogger) OnUpdate(time.Duration) {
	if rng.Between(j.ctx.Rand(), 1, 10) == 1 {
		_, _ = j.ctx.Send(framework.Message{Opcode: 1, Payload: []byte{rng.Between[byte](j.ctx.Rand(), 0, 2)}})
	}
}

func TestPrediction(t *testing.T) {
	type runner = lagtest.Runner
	trial := lagtest.RunnerTrial(0, 0)
	trial.Game.NewBot = func(framework.Env) (framework.Client, error) { return &jogger{}, nil }
	for want, flaw := range map[string]func(*predict.Rules[runner], *gametest.PredictionOptions){
		"":                          func(*predict.Rules[runner], *gametest.PredictionOptions) {},
		"the prediction is 256 off": func(_ *predict.Rules[runner], opts *gametest.PredictionOptions) { opts.Excuse = nil },
		"0x0001 [02]\npredicted: {X:": func(r *predict.Rules[runner], _ *gametest.PredictionOptions) {
			r.Command = func(s runner, m framework.Message) runner { return runner{X: s.X, Speed: min(int(m.Payload[0]), 1)} }
		},
		// Each tick is within the tolerance, and a few in a row are not.
		"the prediction is 3 off": func(r *predict.Rules[runner], opts *gametest.PredictionOptions) {
			r.Tick, opts.Tolerance = func(s runner) runner { return runner{X: s.X + s.Speed + 1, Speed: s.Speed} }, 2
		},
		// A View that trusts the prediction must not hide its faults.
		"the prediction is 7 off": func(r *predict.Rules[runner], _ *gametest.PredictionOptions) {
			r.Tick = func(s runner) runner { return runner{X: s.X + s.Speed + 7, Speed: s.Speed} }
			r.View = func(view []byte, expected runner) (runner, error) {
				return cmp.Or(expected, runner{X: int(view[0]), Speed: int(view[1])}), nil
			}
		},
		"panics at step": func(r *predict.Rules[runner], _ *gametest.PredictionOptions) {
			r.Command = func(s runner, m framework.Message) runner { return runner{X: s.X, Speed: int(m.Payload[1])} }
		},
		"were excused, and only": func(_ *predict.Rules[runner], opts *gametest.PredictionOptions) {
			opts.Excuse = func(_ framework.PlayerID, _, after []byte) bool { return after[0] != 100 }
		},
		"is NaN off": func(r *predict.Rules[runner], _ *gametest.PredictionOptions) {
			r.Position = func(runner) predict.Point { return predict.Point{Y: math.NaN()} }
		},
		"for player -1 at tick 0: unreadable": func(r *predict.Rules[runner], _ *gametest.PredictionOptions) {
			r.View = func([]byte, runner) (runner, error) { return runner{}, errors.New("unreadable") }
		},
		"20 ticks a second, and the game 30": func(r *predict.Rules[runner], _ *gametest.PredictionOptions) { r.TickRate = 20 },
		"no player moved": func(_ *predict.Rules[runner], opts *gametest.PredictionOptions) {
			opts.Excuse = func(_ framework.PlayerID, before, after []byte) bool { return before[0] != after[0] }
		},
	} {
		rules, opts := trial.Rules, gametest.PredictionOptions{Excuse: func(_ framework.PlayerID, before, after []byte) bool { return after[0] < before[0] }}
		flaw(&rules, &opts)
		got := complaint(t, func(t testing.TB) {
			gametest.Prediction(t, trial.Game, func(framework.PlayerID) predict.Rules[runner] { return rules }, opts)
		})
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
