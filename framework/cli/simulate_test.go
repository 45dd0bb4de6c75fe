package cli_test

import (
	"strings"
	"testing"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/testfixtures/cashtable"
)

// hooked calls before ahead of each input.
type hooked struct {
	framework.Room
	before func(*framework.Context, framework.Input[framework.Message])
}

func (r hooked) Handle(ctx *framework.Context, in framework.Input[framework.Message]) error {
	r.before(ctx, in)
	return r.Room.Handle(ctx, in)
}

func cashTableWith(before func(*framework.Context, framework.Input[framework.Message])) []framework.Game {
	game := cashtable.Game()
	game.NewRoom = func(env framework.Env) (framework.Room, error) {
		room, err := cashtable.Game().NewRoom(env)
		return hooked{room, before}, err
	}
	return []framework.Game{game}
}

func TestSimulateAnswersAsksOnlyAsTold(t *testing.T) {
	t.Chdir(t.TempDir())
	games := []framework.Game{cashtable.Game()}
	expect(t, games, "simulate --max-time 1s", 1, "no server answers ask 1 about player -1", "give --reply")
	expect(t, games, "simulate --reply yes", 1, `not "yes"`)
	for how, want := range map[string]string{"echo": "reply to ask 1: 0x000a [c801]", "empty": "reply to ask 1: 0x0000 []", "refuse": "no server answers asks"} {
		expect(t, games, "simulate --max-time 1s --out a.mgr --reply "+how, 0)
		expect(t, games, "inspect a.mgr", 0, want)
	}
}

func TestSimulateStopsAnEndlessGame(t *testing.T) {
	t.Chdir(t.TempDir())
	games := []framework.Game{cashtable.Game()}
	expect(t, games, "simulate --reply echo --max-time 2s --out a.mgr", 0, "in 2s of match time", "aborted")
	expect(t, games, "verify a.mgr", 0)
	expect(t, games, "simulate --reply echo --max-time 2s --matches 3", 0, "aborted 3")
	expect(t, games, "simulate --reply echo --max-time 0", 1, "must be more than 0")
	expect(t, games, "simulate --reply echo", 1, "did not finish", "give --max-time")
	expect(t, games, "demo", 1, "did not finish", "use simulate with --max-time")

	failing := cashTableWith(func(_ *framework.Context, in framework.Input[framework.Message]) {
		if in.Kind == framework.InputEnd {
			panic("no result")
		}
	})
	expect(t, failing, "simulate --reply echo --max-time 2s", 1, "no result")
}

func TestSimulatePlaysTheVersionAskedFor(t *testing.T) {
	old, latest := cashtable.Game(), cashtable.Game()
	latest.Version = 2
	const simulate = "simulate --reply echo --max-time 1s --json"
	games := []framework.Game{old, latest}
	expect(t, games, simulate, 0, `"version":2`)
	expect(t, games, simulate+" --version 1", 0, `"version":1`)
	expect(t, games, simulate+" --version 3", 1, "no version 3", "its latest is 2")
}

func TestSimulateWarnsOnceOfALargeFile(t *testing.T) {
	t.Chdir(t.TempDir())
	insistent := cashTableWith(func(ctx *framework.Context, in framework.Input[framework.Message]) {
		if in.Reply != nil {
			ctx.Ask(0, framework.Message{Opcode: cashtable.OpCashOut, Payload: make([]byte, 16<<10)})
		}
	})
	for limit, want := range map[string]int{"1s": 0, "10s": 1} {
		out := expect(t, insistent, "simulate --reply echo --out a.mgr --max-time "+limit, 0)
		if strings.Count(out, "a.mgr has passed 16 MiB") != want || strings.Contains(out, "give --max-time") {
			t.Errorf("want %d warnings in %s:\n%s", want, limit, out)
		}
	}
}
