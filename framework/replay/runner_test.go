package replay_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/testfixtures/tally"
	"github.com/minigame/minigame/internal/testfixtures/tally/script"
)

// withTimers sets timers for one instant. All but "quiet" send the same event.
func withTimers(keys ...string) framework.Game {
	return tally.Game(func(ctx *framework.Context, in input, sum *uint64) {
		*sum = 0
		if in.Tick == 2 {
			for _, key := range keys {
				ctx.SetTimer(key, time.Millisecond)
			}
		}
		if in.Kind == framework.InputTimer && in.Timer != "quiet" {
			ctx.Broadcast(framework.Message{Opcode: 1})
		}
	})
}

func TestTimersAreNoPlayButForWhatTheySend(t *testing.T) {
	for _, c := range []struct {
		was, is []string
		want    int64
	}{
		{[]string{"loud"}, []string{"renamed"}, -1},
		{[]string{"quiet", "loud"}, []string{"loud"}, -1},
		{[]string{"loud"}, []string{"quiet", "loud"}, -1},
		{[]string{"quiet"}, []string{"loud"}, 4},
		{[]string{"loud"}, []string{"quiet"}, 3},
		{[]string{"loud"}, []string{"loud", "again"}, 4},
	} {
		file, _ := record(withTimers(c.was...), []script.Move{{Wait: 2 * time.Second, Input: tally.Command(1, tally.OpEnd, 0)}}, 4)
		if r := examine(withTimers(c.is...), file, replay.ExamineOptions{}); indexOf(r.State) != 2 || indexOf(r.Play) != c.want {
			t.Errorf("%v for %v: state %v, play %v", c.is, c.was, r.State, r.Play)
		}
	}
}

func TestManyJumpsInTimeAreBounded(t *testing.T) {
	still := tally.Game(nil)
	still.TickRate = 0
	moves := make([]script.Move, 30)
	for i := range moves {
		moves[i] = script.Move{Wait: 9 * time.Hour, Input: tally.Command(1, tally.OpAdd, 0)}
	}
	file, _ := record(still, moves, 0)
	_, err := replay.Examine(tally.Game(nil), bytes.NewReader(file), replay.ExamineOptions{})
	p := must(replay.NewPlayback(tally.Game(nil), bytes.NewReader(file), replay.PlaybackOptions{Compare: replay.CompareNothing}))
	if seekErr := p.SeekTime(1000 * time.Hour); !errors.Is(err, framework.ErrLimit) || !errors.Is(seekErr, framework.ErrLimit) {
		t.Errorf("%v; %v", err, seekErr)
	}
}

func TestAKeyframeThatIsNotReachedIsNotCompared(t *testing.T) {
	still := tally.Game(nil)
	still.TickRate = 0
	file, _ := record(still, []script.Move{{Wait: 1000 * time.Hour, Input: tally.Command(1, tally.OpEnd, 0)}}, 0)
	fast := wrapped(still, func(r framework.Room) framework.Room { return restless{r} })
	_, err := replay.Verify(fast, bytes.NewReader(file))
	if d, _ := errors.AsType[*replay.Divergence](err); d == nil || d.Recorded != "" || d.Replayed != "" {
		t.Errorf("%+v", d)
	}
}

// restless has a timer every second.
type restless struct{ framework.Room }

func (r restless) Start(ctx *framework.Context, cfg framework.Config) error {
	ctx.SetTimer("again", time.Second)
	return r.Room.Start(ctx, cfg)
}

func (r restless) Handle(ctx *framework.Context, in input) error {
	ctx.SetTimer("again", time.Second)
	return r.Room.Handle(ctx, in)
}
