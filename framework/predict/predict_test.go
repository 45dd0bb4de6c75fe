package predict_test

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/predict"
	"github.com/minigame/minigame/internal/lagtest"
	"github.com/minigame/minigame/internal/proptest"
)

func TestMain(m *testing.M) { proptest.Main(m) }

const ms = time.Millisecond

func anyTrial(t *rapid.T) lagtest.Trial[lagtest.Runner] {
	rtt := time.Duration(rapid.IntRange(1, 600).Draw(t, "rtt")) * ms
	trial := lagtest.RunnerTrial(rtt, rtt*time.Duration(rapid.IntRange(0, 50).Draw(t, "jitter in percent"))/100)
	trial.Length, trial.TellRTT, trial.Pumped = 4*time.Second, true, rapid.Bool().Draw(t, "pumped") // too short to reach the line's end
	return trial
}

func TestEqualCallsGiveEqualPositions(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		trial, seed := anyTrial(rt), rapid.Uint64().Draw(rt, "seed")
		if !reflect.DeepEqual(trial.Run(t, seed), trial.Run(t, seed)) {
			rt.Fatal("two runs differ")
		}
	})
}

func TestSteadyNetworkNeedsNoCorrection(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		trial := anyTrial(rt)
		trial.Jitter, trial.Pumped = 0, false
		if _, most := lagtest.Corrections(trial.Run(t, rapid.Uint64().Draw(rt, "seed"))); most > 1e-6 {
			rt.Fatalf("a correction of %v", most)
		}
	})
}

func TestPlayerNeverJumps(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		// She runs one step in a frame at most, and what is being corrected fades by a sixth.
		var last lagtest.Call
		var toFade float64
		for _, c := range anyTrial(rt).Run(t, rapid.Uint64().Draw(rt, "seed")) {
			switch toFade += c.Correction; c.Kind {
			case "sent":
				toFade++
			case "at":
				if moved := c.Position.Distance(last.Position); last.Kind != "" && moved > 1.1+toFade/6 {
					rt.Fatalf("at %v she moves by %v, with %v to fade", c.Now, moved, toFade)
				}
				last, toFade = c, toFade*0.9
			}
		}
	})
}

// standing is a predictor of the runner, who has stood at 10 for a second.
type standing struct {
	*predict.Predictor[lagtest.Runner]
	t    *testing.T
	now  time.Duration
	tick int64
	shown
}

// shown is what the views say.
type shown struct {
	x, speed byte
	seq      uint32
}

func stand(t *testing.T, rules predict.Rules[lagtest.Runner]) *standing {
	s := &standing{Predictor: predict.New(rules), t: t, shown: shown{x: 10}}
	if _, _, ok := s.At(0); ok {
		t.Fatal("there is a position before any view")
	}
	s.SetRTT(100 * ms)
	s.views(30)
	return s
}

func (s *standing) views(n int) {
	for range n {
		s.tick, s.now, s.x = s.tick+1, s.now+time.Second/30, s.x+s.speed
		view := framework.Delivery{Tick: s.tick, Time: time.Duration(s.tick) * time.Second / 30, Seq: s.seq, Message: framework.Message{Payload: []byte{s.x, s.speed}}}
		if _, err := s.View(s.now, view); err != nil {
			s.t.Fatal(err)
		}
	}
}

func (s *standing) xAfter(d time.Duration) float64 {
	s.now += d
	_, position, _ := s.At(s.now)
	return position.X
}

func (s *standing) wantNear(what string, got, want float64) {
	s.t.Helper()
	if !(math.Abs(got-want) < 0.1) {
		s.t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

var runner, run = lagtest.RunnerTrial(0, 0).Rules, framework.Message{Payload: []byte{2}}

func TestCommandShowsAtOnceWhereverItFallsInATick(t *testing.T) {
	for wait := time.Duration(0); wait < 34*ms; wait += ms {
		s := stand(t, runner)
		s.xAfter(wait)
		s.Sent(s.now, 1, run)
		s.wantNear("in that instant", s.xAfter(0), 10)
		if x := s.xAfter(ms); x < 10.045 || x > 10.075 {
			t.Fatalf("%v into a tick, she is at %v a ms later", wait, x)
		}
	}
}

func TestCorrectionFadesAndALeapDoesNot(t *testing.T) {
	s := stand(t, runner)
	s.x = 20
	s.views(1)
	s.wantNear("at once", s.xAfter(0), 10)
	s.views(3)
	s.wantNear("after 100 ms", s.xAfter(0), 16.35)
	s.views(30)
	s.wantNear("after a second", s.xAfter(0), 20)
	s.x = 200
	s.views(1)
	s.wantNear("a leap", s.xAfter(0), 200)
}

func TestLostCommandIsForgotten(t *testing.T) {
	s := stand(t, runner)
	s.Sent(s.now, 1, run)
	s.views(60)
	s.wantNear("her place", s.xAfter(0), 10)
}

func TestOneStallDoesNotSpoilTheLead(t *testing.T) {
	s := stand(t, runner)
	send := func(times int) (last uint32) {
		for last = s.seq; times > 0; times-- {
			last++
			s.Sent(s.now, last, framework.Message{Payload: []byte{1}})
		}
		return last
	}
	s.speed = 1
	for _, c := range []struct{ commands, views int }{{1, 3}, {1, 3}, {1, 3}, {40, 25}} {
		last := send(c.commands)
		s.views(c.views)
		s.seq = last
		s.views(1)
	}
	s.views(60)
	if ahead := s.xAfter(0) - float64(s.x); ahead > 4 {
		t.Fatalf("she is drawn %v ticks ahead", ahead)
	}
}

func TestCommandsDoNotPileUpWithoutViews(t *testing.T) {
	rules, applied := runner, 0
	rules.Command = func(s lagtest.Runner, _ framework.Message) lagtest.Runner { applied++; return s }
	s := stand(t, rules)
	for seq := range uint32(1000) {
		s.Sent(s.now, seq+1, run)
	}
	applied = 0
	if s.xAfter(0); applied != 512 {
		t.Fatalf("%d commands are kept", applied)
	}
}

func TestTickThatChangesItsStatePanics(t *testing.T) {
	p := predict.New(predict.Rules[*int]{
		TickRate: 10,
		View:     func([]byte, *int) (*int, error) { return new(int), nil },
		Command:  func(x *int, _ framework.Message) *int { return x },
		Tick:     func(x *int) *int { *x++; return x },
		Position: func(x *int) predict.Point { return predict.Point{X: float64(*x)} },
	})
	_, _ = p.View(0, framework.Delivery{})
	defer func() {
		if text, _ := recover().(string); !strings.Contains(text, "new state") {
			t.Fatal("it panics with", text)
		}
	}()
	p.At(time.Second)
}

func TestPredictionStopsASecondAfterTheLastViewAndFollowsAPause(t *testing.T) {
	s := stand(t, runner)
	s.speed = 1
	s.views(30)
	s.wantNear("three ticks ahead, less the half that is drawn behind", s.xAfter(0), 40+3-0.5)
	s.wantNear("an hour later", s.xAfter(time.Hour), 40+30-0.5)
	s.views(1) // the match has stood still meanwhile
	if now, _, _ := s.At(s.now + ms); now.X != 41+3 {
		t.Fatal("after the pause she is at", now.X)
	}
}

func TestViewIsToldWhatWasExpectedAndMayFail(t *testing.T) {
	rules, bad := runner, errors.New("bad")
	var expected lagtest.Runner
	rules.View = func(view []byte, e lagtest.Runner) (lagtest.Runner, error) {
		if expected = e; view == nil {
			return lagtest.Runner{}, bad
		}
		return runner.View(view, e)
	}
	s := stand(t, rules)
	s.Sent(s.now, 1, run)
	s.Sent(s.now, 2, framework.Message{Payload: []byte{9}})
	s.seq, s.speed = 1, 2 // sooner than it thought
	if s.views(1); expected != (lagtest.Runner{X: 12, Speed: 2}) {
		t.Fatal(expected)
	}
	before := s.xAfter(0)
	if _, err := s.View(s.now, framework.Delivery{Tick: 99, Seq: 2}); !errors.Is(err, bad) || s.xAfter(0) != before {
		t.Fatal(err, before, s.xAfter(0))
	}
	if rules.Tick = nil; !errors.Is(rules.Validate(), framework.ErrInvalid) {
		t.Fatal("rules without Tick are valid")
	}
}

func TestTimelineRunsEvenlyJustBehindTheViews(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		trial := lagtest.RunnerTrial(100*ms, time.Duration(rapid.IntRange(0, 60).Draw(rt, "jitter"))*ms)
		trial.Length = 10 * time.Second
		var timeline predict.Timeline[time.Duration]
		var newest, lastNow, lastShown time.Duration
		var frames, uneven int
		for _, c := range trial.Run(t, rapid.Uint64().Draw(rt, "seed")) {
			if c.Kind == "view" {
				newest = c.Delivery.Time
				timeline.Add(c.Now, newest, newest)
			} else if m, _ := timeline.At(c.Now); c.Kind == "at" {
				blended := m.From + time.Duration(float64(m.To-m.From)*m.Blend)
				if newest > time.Second {
					if m.Time < lastShown || (blended-m.Time).Abs() > time.Microsecond || newest-m.Time > 60*ms+2*trial.Jitter {
						rt.Fatalf("%+v after %v, with a view of %v", m, lastShown, newest)
					}
					if frames++; math.Abs(float64(m.Time-lastShown)/float64(c.Now-lastNow)-1) > 0.06 {
						uneven++
					}
				}
				lastNow, lastShown = c.Now, m.Time
			}
		}
		if uneven > frames/100 {
			rt.Fatalf("%d of %d frames are uneven", uneven, frames)
		}
	})
}
