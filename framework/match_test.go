package framework_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/testfixtures/tally"
	"github.com/minigame/minigame/internal/testfixtures/tally/script"
)

func TestOrderOfTicksAndTimers(t *testing.T) {
	game := funcGame(func(ctx *framework.Context, in input) error {
		switch {
		case in.Kind == framework.InputStart:
			ctx.SetTimer("moved", time.Millisecond)
			ctx.SetTimer("first", time.Second)
			ctx.SetTimer("cancelled", time.Second)
			ctx.SetTimer("moved", time.Second)
			ctx.SetTimer("early", 100*time.Millisecond)
			ctx.CancelTimer("cancelled")
			if due, ok := ctx.Timer("moved"); !ok || due != time.Second {
				t.Errorf("the timer reads %v, %t", due, ok)
			}
		case in.Timer == "first":
			ctx.SetTimer("at once", -time.Hour)
		}
		return nil
	})
	game.TickRate = 2
	m := started(game)
	if at, ok := m.NextWake(); !ok || at != 100*time.Millisecond {
		t.Errorf("next wake %v, %t", at, ok)
	}
	wantEqual(t, advance(m, 1200*time.Millisecond), []string{
		`100ms timer "early"`, "500ms tick 1", "1s tick 2", `1s timer "first"`, `1s timer "moved"`, `1s timer "at once"`,
	})
	if steps := advance(m, 0); steps != nil || m.Now() != 1200*time.Millisecond {
		t.Errorf("an earlier time gave %v, and the clock shows %v", steps, m.Now())
	}
}

func TestTicksGatherNoError(t *testing.T) {
	game := tally.Game(nil)
	game.TickRate = 60
	m := started(game)
	var elapsed time.Duration
	var last int64
	for m.Now() < 3*time.Second {
		for step := range m.Advance(3 * time.Second) {
			elapsed, last = elapsed+step.Input.Elapsed, step.Input.Tick
			break // catching up in bursts loses nothing
		}
	}
	if last != 180 || elapsed != 3*time.Second {
		t.Errorf("%d ticks in %v", last, elapsed)
	}
}

func TestRefusalTakesEverythingBack(t *testing.T) {
	refusing, plain := started(tally.Game(nil)), started(tally.Game(nil))
	for _, m := range []*framework.Match{refusing, plain} {
		must(m.Apply(tally.Command(1, tally.OpTimer, 3)))
	}
	step := must(refusing.Apply(tally.Command(1, tally.OpRefuse, 1)))
	if len(step.Outputs) != 1 || sentTo(step, 1) != "answer" || step.Outputs[0].Refusal.Code != 2 || len(step.Saves) != 0 || step.Result != nil {
		t.Errorf("the refused step left %+v", step)
	}
	// This refusal comes before the game has touched its context.
	other := must(plain.Apply(input{Kind: framework.InputCommand, Player: 1}))
	wantEqual(t, step.StateHash, other.StateHash)
	wantEqual(t, must(refusing.Apply(tally.Command(1, tally.OpAdd, 0))).StateHash, must(plain.Apply(tally.Command(1, tally.OpAdd, 0))).StateHash)
}

func TestWhoIsSentWhat(t *testing.T) {
	m := started(tally.Game(nil))
	numbered := tally.Command(1, tally.OpAdd, 0)
	numbered.Seq, numbered.Call = 8, false
	for _, c := range []struct {
		in                    input
		one, three, spectator string
	}{
		{numbered, "event", "", "event"},
		{tally.Command(1, tally.OpAdd, 0), "event answer", "", "event"},
		{script.Presence(3, framework.Joined), "roster", "roster view", "roster"},
		{script.Presence(1, framework.Dropped), "", "", ""},
		{script.Presence(1, framework.Returned), "view", "", ""},
		{script.Presence(3, framework.Left), "", "", ""},
		{tally.Command(1, tally.OpEnd, 0), "answer view result", "", "view result"},
	} {
		step := must(m.Apply(c.in))
		wantEqual(t, []string{sentTo(step, 1), sentTo(step, 3), sentTo(step, 0)}, []string{c.one, c.three, c.spectator})
	}
	wantEqual(t, must(m.View(1)).Seq, 8)
	result, _ := m.Result()
	wantEqual(t, result.Standings, []framework.Standing{{Player: 1, Outcome: framework.Win, Score: -5, Role: "ender"}, {Player: -2}, {Player: 3}})
	if _, err := m.Apply(numbered); !errors.Is(err, framework.ErrOver) || advance(m, time.Hour) != nil {
		t.Errorf("after the end: %v", err)
	}
}

func TestViewPolicies(t *testing.T) {
	ask := false
	game := onCommand(func(ctx *framework.Context) error {
		if ask {
			ctx.SendViews()
		}
		return nil
	})
	send := func(m *framework.Match) string { return sentTo(must(m.Apply(tally.Command(1, 0, 0))), 0) }
	wantEqual(t, send(started(game)), "view")
	game.Views = framework.ViewsOnRequest
	wantEqual(t, send(started(game)), "")
	ask = true
	wantEqual(t, send(started(game)), "view")
}

func TestSharedViewIsTheSpectatorsAndIsMadeOnce(t *testing.T) {
	var made int
	game := tally.Game(nil)
	game.TickRate, game.Views, game.NewRoom = 0, framework.ViewsShared, func(framework.Env) (framework.Room, error) {
		return framework.Callbacks{AppendView: func(dst []byte, v framework.Viewer) []byte {
			made++
			return append(dst, byte(v.Player), 7)
		}}.Room(), nil
	}
	m := started(game)
	made = 0
	command := tally.Command(1, 0, 0)
	command.Seq = 5
	seqs := map[framework.PlayerID]uint32{}
	for _, o := range must(m.Apply(command)).Outputs {
		if o.Kind == framework.DeliveryView {
			wantEqual(t, o.Payload, []byte{0, 7})
			seqs[o.To] = o.Seq
		}
	}
	wantEqual(t, []int{made, len(seqs), int(seqs[1]), int(seqs[2])}, []int{1, len(m.Players()) + 1, 5, 0})
	wantEqual(t, must(m.View(1)).Payload, []byte{0, 7})
}

func TestInputsThatAreNotAdmitted(t *testing.T) {
	m := started(tally.Game(nil))
	seq := func(in input, n uint32, byBot bool) input { in.Seq, in.ByBot = n, byBot; return in }
	add := func(id framework.PlayerID) input { return tally.Command(id, tally.OpAdd, 0) }
	huge := add(1)
	huge.Command.Payload = make([]byte, 1<<20+1)
	for i, c := range []struct {
		in   input
		want error
	}{
		{seq(add(1), 2, false), nil},
		{seq(add(1), 2, false), framework.ErrDuplicate},
		{add(9), framework.ErrInvalid},
		{add(0), framework.ErrInvalid},
		{huge, framework.ErrLimit},
		{input{Kind: framework.InputTick}, framework.ErrInvalid},
		{script.Presence(1, 99), framework.ErrInvalid},
		{script.Presence(1, framework.Joined), framework.ErrInvalid},
		{seq(add(1), 1, true), framework.ErrInvalid},
		{script.Presence(1, framework.TakenOver), nil},
		{seq(add(1), 3, false), framework.ErrInvalid},
		{seq(add(1), 50, true), nil}, // the bot counts for itself
		{script.Presence(1, framework.Returned), nil},
		{seq(add(1), 3, false), nil},
		{script.Presence(3, framework.Joined), nil},
		{script.Presence(4, framework.Joined), nil},
		{script.Presence(5, framework.Joined), framework.ErrInvalid}, // full
		{script.Presence(4, framework.Left), nil},
		{add(4), framework.ErrInvalid},
		{script.Presence(4, framework.Returned), framework.ErrInvalid},
		{script.Presence(5, framework.Joined), nil},
	} {
		before := must(m.AppendState(nil))
		if _, err := m.Apply(c.in); !errors.Is(err, c.want) {
			t.Errorf("input %d: %v, want %v", i, err, c.want)
		}
		if c.want != nil {
			wantEqual(t, must(m.AppendState(nil)), before)
		}
	}
}

func TestRefusedJoinLeavesNoSeat(t *testing.T) {
	m := started(funcGame(func(_ *framework.Context, in input) error {
		if in.Presence == framework.Joined {
			return framework.Refuse(1, "not now")
		}
		return nil
	}))
	step := must(m.Apply(script.Presence(3, framework.Joined)))
	if step.Refusal == nil || len(step.Outputs) != 0 || len(m.Players()) != 2 {
		t.Errorf("%+v, with %d players", step, len(m.Players()))
	}
}

func TestFailuresAbortTheMatch(t *testing.T) {
	broken := errors.New("broken")
	repeat := func(n int, do func(ctx *framework.Context, i int)) func(*framework.Context) error {
		return func(ctx *framework.Context) error {
			for i := range n {
				do(ctx, i)
			}
			return nil
		}
	}
	for name, c := range map[string]struct {
		do   func(*framework.Context) error
		want error
	}{
		"error": {func(*framework.Context) error { return broken }, broken},
		"panic": {func(*framework.Context) error { panic(broken) }, broken},
		"strange seat": {repeat(1, func(ctx *framework.Context, _ int) {
			ctx.End(framework.Result{Standings: make([]framework.Standing, 1)})
		}), framework.ErrInvalid},
		"long key":      {repeat(1, func(ctx *framework.Context, _ int) { ctx.Save(strings.Repeat("k", 1025), nil) }), framework.ErrLimit},
		"many timers":   {repeat(4097, func(ctx *framework.Context, i int) { ctx.SetTimer(fmt.Sprint(i), time.Hour) }), framework.ErrLimit},
		"many outputs":  {repeat(1<<18+1, func(ctx *framework.Context, _ int) { ctx.Send(1, framework.Message{}) }), framework.ErrLimit},
		"large outputs": {repeat(17, func(ctx *framework.Context, _ int) { ctx.Send(1, framework.Message{Payload: make([]byte, 1<<20)}) }), framework.ErrLimit},
	} {
		step := must(started(onCommand(c.do)).Apply(tally.Command(1, 7, 0xab)))
		if !errors.Is(step.Failure, c.want) || !strings.Contains(step.Failure.Error(), "player 1: 0x0007 [ab]") {
			t.Errorf("%s: failure %v", name, step.Failure)
			continue
		}
		if p, ok := errors.AsType[*framework.PanicError](step.Failure); ok != (name != "error") || ok && !strings.Contains(p.Stack, "match_test.go") {
			t.Errorf("%s: no stack of the game in %v", name, step.Failure)
		}
		wantEqual(t, step.Result.Reason, framework.EndAborted)
		wantEqual(t, sentTo(step, 1), "result")
	}
}

func TestTimersCannotStopTheClock(t *testing.T) {
	m := started(funcGame(func(ctx *framework.Context, _ input) error { ctx.SetTimer("again", 0); return nil }))
	var failure error
	steps := 0
	for step := range m.Advance(time.Second) {
		steps, failure = steps+1, step.Failure
	}
	if steps != 10_001 || !errors.Is(failure, framework.ErrLimit) {
		t.Errorf("%d steps, then %v", steps, failure)
	}
}

func TestAbortGivesTheGameALastWord(t *testing.T) {
	m := started(funcGame(func(ctx *framework.Context, in input) error {
		if in.Kind == framework.InputEnd {
			ctx.Save("cause", []byte(in.Cause))
			ctx.End(framework.Result{Data: []byte("scores")})
		}
		return nil
	}))
	step := must(m.Abort("shutdown"))
	wantEqual(t, step.Saves, []framework.Save{{Key: "cause", Value: []byte("shutdown")}})
	if r := step.Result; r.Reason != framework.EndAborted || string(r.Data) != "scores" {
		t.Errorf("result %+v", r)
	}
}

func TestGameNeverSeesTheSecretOrTheCallersBytes(t *testing.T) {
	var kept []byte
	m := started(gameOf(framework.Callbacks{
		OnStart: func(_ *framework.Context, cfg framework.Config) error {
			wantEqual(t, cfg.Secret, [32]byte{})
			cfg.Seats[0].Private[0], cfg.Params["a"] = 'X', "changed"
			return nil
		},
		OnMessage: func(_ *framework.Context, _ framework.PlayerID, m framework.Message) error {
			kept = m.Payload
			return nil
		},
	}.Room()))
	in := tally.Command(1, 0, 5)
	must(m.Apply(in))
	in.Command.Payload[0] = 6
	wantEqual(t, kept, []byte{5})
	wantEqual(t, m.Config(), tally.Config(1))
}

func TestBadGamesAndConfigs(t *testing.T) {
	for want, change := range map[string]func(*framework.Game, *framework.Config){
		"ID must have":   func(g *framework.Game, _ *framework.Config) { g.ID = "" },
		"Version must":   func(g *framework.Game, _ *framework.Config) { g.Version = 0 },
		"MinPlayers <=":  func(g *framework.Game, _ *framework.Config) { g.MinPlayers = 9 },
		"TickRate must":  func(g *framework.Game, _ *framework.Config) { g.TickRate = 1001 },
		"NewRoom is nil": func(g *framework.Game, _ *framework.Config) { g.NewRoom = nil },
		"parameters of \"tally\": 1": func(g *framework.Game, _ *framework.Config) {
			g.CheckParams = func(params map[string]string) error { return errors.New(params["a"]) }
		},
		"1 to 4 players, not 0": func(_ *framework.Game, c *framework.Config) { c.Seats = nil },
		"two seats have the id": func(_ *framework.Game, c *framework.Config) { c.Seats[1] = c.Seats[0] },
		"bots below":            func(_ *framework.Game, c *framework.Config) { c.Seats[0].IsAI = true },
	} {
		game, cfg := tally.Game(nil), tally.Config(1)
		change(&game, &cfg)
		if _, err := framework.NewMatch(game, cfg, framework.MatchOptions{}); !errors.Is(err, framework.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWarmTickAllocatesNothing(t *testing.T) {
	game := gameOf(framework.Callbacks{
		OnTick: func(ctx *framework.Context, _ time.Duration) error {
			ctx.Broadcast(framework.Message{Opcode: 1})
			return nil
		},
		AppendView: func(dst []byte, _ framework.Viewer) []byte { return append(dst, "view"...) },
	}.Room())
	game.TickRate = 10
	m := started(game)
	allocs := testing.AllocsPerRun(100, func() {
		for range m.Advance(m.Now() + 100*time.Millisecond) {
		}
	})
	wantEqual(t, allocs, 0)
}
