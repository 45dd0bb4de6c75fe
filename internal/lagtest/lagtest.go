// Package lagtest plays a real match with one predicting player, across a network that is only arithmetic.
package lagtest

import (
	"slices"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/predict"
	"github.com/minigame/minigame/rng"
)

// Player is the id of the one who predicts.
const Player = 1

// Trial describes a run.
type Trial[S any] struct {
	Game   framework.Game
	Config framework.Config
	Rules  predict.Rules[S]
	Length time.Duration
	// Each direction takes half of RTT, give or take half of Jitter, and keeps its order.
	RTT, Jitter time.Duration
	// TellRTT gives the predictor one measured round trip.
	TellRTT bool
	// Pumped has views wait for the next frame, as in a game loop.
	Pumped bool
	// Play returns what the player sends in a frame. There are 60 a second, a little unevenly.
	Play func(r rng.Source) []framework.Message
	// OnStep may return commands of the other players.
	OnStep func(step *framework.Step) []framework.Input[framework.Message]
}

// Call is one call of the predictor, and what came of it.
type Call struct {
	Kind       string // "rtt", "sent", "view" or "at"
	Now        time.Duration
	Delivery   framework.Delivery // of "sent", it has the Seq and the Message
	Correction float64
	Position   predict.Point
}

// onItsWay is a command or a view in the network.
type onItsWay struct {
	due time.Duration
	framework.Delivery
}

// clockSkew is the player's clock less the match's.
const clockSkew = 7*time.Second + 3*time.Millisecond

type run[S any] struct {
	Trial[S]
	t         testing.TB
	r         rng.Source
	match     *framework.Match
	predictor *predict.Predictor[S]
	up, down  []onItsWay
	seq       uint32
	calls     []Call
}

// Run plays the match. Equal seeds give equal calls.
func (trial Trial[S]) Run(t testing.TB, seed uint64) []Call {
	t.Helper()
	match, err := framework.NewMatch(trial.Game, trial.Config, framework.MatchOptions{SkipHashes: true})
	if err != nil {
		t.Fatal(err)
	}
	defer match.Close() //nolint:errcheck // it has nothing to lose
	s := &run[S]{Trial: trial, t: t, r: rng.New(seed), match: match, predictor: predict.New(trial.Rules)}
	if trial.TellRTT {
		rtt := s.oneWay() + s.oneWay()
		s.predictor.SetRTT(rtt)
		s.calls = append(s.calls, Call{Kind: "rtt", Now: rtt})
	}
	for now := time.Duration(0); now < trial.Length; now += rng.Between(s.r, 16*time.Millisecond, 17333*time.Microsecond) {
		s.serve(now)
		s.frame(now)
	}
	return s.calls
}

func (s *run[S]) oneWay() time.Duration { return (s.RTT + rng.Between(s.r, -s.Jitter, s.Jitter)) / 2 }

func (s *run[S]) post(line *[]onItsWay, at time.Duration, d framework.Delivery) {
	due := at + s.oneWay()
	if n := len(*line); n > 0 {
		due = max(due, (*line)[n-1].due)
	}
	*line = append(*line, onItsWay{due, d.Clone()})
}

func (s *run[S]) serve(until time.Duration) {
	for ; len(s.up) > 0 && s.up[0].due <= until; s.up = s.up[1:] {
		s.advance(s.up[0].due)
		s.apply(framework.Input[framework.Message]{Kind: framework.InputCommand, Player: Player, Seq: s.up[0].Seq, Command: s.up[0].Message})
	}
	s.advance(until)
}

func (s *run[S]) advance(to time.Duration) {
	var others []framework.Input[framework.Message]
	for step := range s.match.Advance(to) {
		others = append(others, s.send(step)...)
	}
	for _, in := range others {
		s.apply(in)
	}
}

func (s *run[S]) apply(in framework.Input[framework.Message]) {
	step, err := s.match.Apply(in)
	if err != nil {
		s.t.Fatal(err)
	}
	s.send(step)
}

func (s *run[S]) send(step *framework.Step) []framework.Input[framework.Message] {
	for _, o := range step.Outputs {
		if o.To == Player && o.Kind == framework.DeliveryView {
			s.post(&s.down, o.Time, o.Delivery)
		}
	}
	if s.OnStep == nil {
		return nil
	}
	return s.OnStep(step)
}

func (s *run[S]) frame(now time.Duration) {
	for ; len(s.down) > 0 && s.down[0].due <= now; s.down = s.down[1:] {
		call := Call{Kind: "view", Now: s.down[0].due + clockSkew, Delivery: s.down[0].Delivery}
		if s.Pumped {
			call.Now = now + clockSkew
		}
		var err error
		if call.Correction, err = s.predictor.View(call.Now, call.Delivery); err != nil {
			s.t.Fatal(err)
		}
		s.calls = append(s.calls, call)
	}
	_, position, ok := s.predictor.At(now + clockSkew)
	if !ok {
		return
	}
	s.calls = append(s.calls, Call{Kind: "at", Now: now + clockSkew, Position: position})
	for _, m := range s.Play(s.r) {
		s.seq++
		command := framework.Delivery{Seq: s.seq, Message: m}
		s.post(&s.up, now, command)
		s.predictor.Sent(now+clockSkew, s.seq, m)
		s.calls = append(s.calls, Call{Kind: "sent", Now: now + clockSkew, Delivery: command})
	}
}

// Corrections returns the mean and the largest correction of the views.
func Corrections(calls []Call) (mean, most float64) {
	views := slices.DeleteFunc(slices.Clone(calls), func(c Call) bool { return c.Kind != "view" })
	for _, c := range views {
		mean, most = mean+c.Correction/float64(len(views)), max(most, c.Correction)
	}
	return mean, most
}
