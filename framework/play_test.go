package framework_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

func TestOneSeedGivesOneMatch(t *testing.T) {
	hashes := func(seed uint64) (all []uint64) {
		must(framework.Play(rps.Game(), framework.PlayOptions{Seed: seed, OnStep: func(_ *framework.Match, s *framework.Step) error {
			all = append(all, s.StateHash, s.OutputHash)
			return nil
		}}))
		return all
	}
	rapid.Check(t, func(t *rapid.T) {
		seed := rapid.Uint64().Draw(t, "seed")
		wantEqual(t, hashes(seed), hashes(seed))
		if hashes(seed)[0] == hashes(seed + 1)[0] {
			t.Fatal("two seeds start alike")
		}
	})
}

// scribe is a client that notes its callbacks, and runs act in each update.
type scribe struct {
	ctx   *framework.ClientContext
	calls []string
	act   func(*framework.ClientContext)
}

func (s *scribe) OnEnter(ctx *framework.ClientContext) {
	s.ctx, s.calls = ctx, append(s.calls, "enter")
}
func (s *scribe) OnMessage(d framework.Delivery) { s.calls = append(s.calls, d.Kind.String()) }
func (s *scribe) OnUpdate(time.Duration)         { s.act(s.ctx) }
func (s *scribe) OnExit(r framework.Result)      { s.calls = append(s.calls, "exit "+r.Reason.String()) }
func (s *scribe) Close() error                   { s.calls = append(s.calls, "close"); return nil }

func TestPlayEndsWhateverTheBotsDo(t *testing.T) {
	broken := errors.New("broken")
	for name, c := range map[string]struct {
		act   func(*framework.ClientContext)
		err   error
		calls string
	}{
		"nothing": {func(*framework.ClientContext) {}, framework.ErrUnfinished, "enter view view exit aborted close"},
		"panic":   {func(*framework.ClientContext) { panic(broken) }, broken, "enter view exit exited close"},
		"exit":    {(*framework.ClientContext).Exit, framework.ErrUnfinished, "enter view exit exited close"},
	} {
		bot := &scribe{act: c.act}
		result, err := framework.Play(gameOf(framework.Callbacks{}.Room()), framework.PlayOptions{
			Players: 1, MaxTime: time.Second,
			NewBot: func(int, framework.Env) (framework.Client, error) { return bot, nil },
		})
		if calls := strings.Join(bot.calls, " "); !errors.Is(err, c.err) || result.Reason != framework.EndAborted || calls != c.calls {
			t.Errorf("%s: %v, %v, calls %q", name, err, result.Reason, calls)
		}
	}
}

func TestClientDriverNumbersCommands(t *testing.T) {
	payload := []byte{1}
	client := &scribe{act: func(ctx *framework.ClientContext) {
		must(ctx.Send(framework.Message{Opcode: 4, Payload: payload}))
		payload[0]++
		must(ctx.Call(framework.Message{Opcode: 5, Payload: payload}))
	}}
	d := framework.NewClientDriver(client, framework.ClientConfig{Self: 1})
	if err := errors.Join(d.Deliver(framework.Delivery{Kind: framework.DeliveryView, Seq: 10}), d.Update(time.Second)); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, d.Drain(nil), []protocol.Command{{Seq: 11, GameOpcode: 4, Payload: []byte{1}}, {Seq: 12, Call: true, GameOpcode: 5, Payload: []byte{2}}})

	result := framework.Delivery{Kind: framework.DeliveryResult, Result: &framework.Result{}}
	if err := errors.Join(d.Deliver(result), d.Deliver(result), d.Update(time.Second), d.Close()); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, client.calls, []string{"enter", "view", "exit finished", "close"})
	if _, err := client.ctx.Send(framework.Message{}); !errors.Is(err, framework.ErrOver) {
		t.Errorf("a send after the exit gave %v", err)
	}
}

func TestObserveNeedsTheRightTypes(t *testing.T) {
	game := framework.Observe(rps.Game(), func(framework.Transition[int, int, int]) {})
	if _, err := framework.Play(game, framework.PlayOptions{}); !errors.Is(err, framework.ErrInvalid) || !strings.Contains(err.Error(), "rps.State") {
		t.Errorf("got %v", err)
	}
}

// A seed gives the same match in every version. Unlike a recording, these digests
// also cover when, and in which order, the bots act.
func TestPlayKeepsItsMatches(t *testing.T) {
	for name, c := range map[string]struct {
		game   framework.Game
		params map[string]string
		want   string
	}{
		"turns": {rps.Game(), nil, "f5cadca77f0a4018"},
		"ticks": {arena.Game(), map[string]string{"time": "3s"}, "60a0061a549f8d88"},
	} {
		digest := sha256.New()
		for seed := range uint64(5) {
			must(framework.Play(c.game, framework.PlayOptions{Seed: seed, Params: c.params, OnStep: func(_ *framework.Match, s *framework.Step) error {
				fmt.Fprintln(digest, s.StateHash, s.OutputHash)
				return nil
			}}))
		}
		if got := fmt.Sprintf("%.8x", digest.Sum(nil)); got != c.want {
			t.Errorf("%s: the digest is %s, want %s", name, got, c.want)
		}
	}
}

func TestAnObserversPanicLeavesTheMatchAlone(t *testing.T) {
	var last framework.Transition[rps.State, rps.Throw, rps.Reveal]
	game := framework.Observe(rps.Game(), func(tr framework.Transition[rps.State, rps.Throw, rps.Reveal]) {
		if last = tr; tr.Index == 2 {
			panic("a slip")
		}
	})
	result, err := framework.Play(game, framework.PlayOptions{OnStep: func(_ *framework.Match, s *framework.Step) error {
		if s.Failure != nil || (s.ObserverFailure != nil) != (s.Index == 2) || last.Index != s.Index || len(last.Players) != 2 {
			t.Errorf("step %+v, observed as %+v", s, last)
		}
		return nil
	}})
	if err == nil || err.Error() != "an observer failed at step 2: panic: a slip" || result.Reason != framework.EndAborted {
		t.Errorf("%v, %v", result.Reason, err)
	}
}
