package wasm_test

import (
	"slices"
	"testing"
	"time"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/moduletest"
	"github.com/minigame/minigame/framework/wasm"
)

// BenchmarkArenaTick times one tick of a ten-player match as a host runs it: the
// commands since the last tick, the tick, eleven views, and each step's hashes.
func BenchmarkArenaTick(b *testing.B) {
	var cfg framework.Config
	var ticks [][]framework.Input[framework.Message] // the commands after each tick
	must(framework.Play(arena.Game(), framework.PlayOptions{
		Seed: 1, Params: map[string]string{"time": "3m", "respawn": "3s"},
		OnStep: func(m *framework.Match, s *framework.Step) error {
			switch in := s.Input; in.Kind {
			case framework.InputStart, framework.InputTick:
				cfg, ticks = m.Config(), append(ticks, nil)
			case framework.InputCommand:
				in.Command.Payload = slices.Clone(in.Command.Payload)
				ticks[len(ticks)-1] = append(ticks[len(ticks)-1], in)
			}
			return nil
		},
	}))(b)
	run := func(b *testing.B, game framework.Game) {
		b.ReportAllocs()
		var m *framework.Match
		for i := 0; b.Loop(); i = (i + 1) % len(ticks) {
			if i == 0 {
				b.StopTimer()
				match := must(framework.NewMatch(game, cfg, framework.MatchOptions{}))(b)
				b.Cleanup(func() { check(b, match.Close()) })
				m = match
				b.StartTimer()
			}
			for step := range m.Advance(time.Duration(i) * time.Second / time.Duration(game.TickRate)) {
				if step.Failure != nil {
					b.Fatal(step.Failure)
				}
			}
			for _, in := range ticks[i] {
				if _, err := m.Apply(in); err != nil {
					b.Fatal(err)
				}
			}
		}
	}
	b.Run("native", func(b *testing.B) { run(b, arena.Game()) })
	b.Run("sandboxed", func(b *testing.B) { run(b, load(b, moduletest.Example(b, "arena"), patient()).Game()) })
}

// BenchmarkCall times the boundary itself, on a state of a few bytes.
func BenchmarkCall(b *testing.B) {
	game := load(b, moduletest.Example(b, "rps"), patient()).Game()
	room := must(game.NewRoom(game.Env(nil)))(b)
	defer closeRoom(b, room)
	ctx := framework.NewContext(framework.ContextConfig{})
	check(b, room.Start(ctx, twoSeats()))
	b.Run("state", func(b *testing.B) {
		b.ReportAllocs()
		var state []byte
		for b.Loop() {
			state = room.AppendState(state[:0])
		}
	})
	b.Run("step", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if err := room.Handle(ctx, framework.Input[framework.Message]{Kind: framework.InputSignal}); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkNewRoom(b *testing.B) {
	for _, native := range examples() {
		b.Run(native.ID, func(b *testing.B) {
			game := load(b, moduletest.Example(b, native.ID), patient()).Game()
			b.ReportAllocs()
			for b.Loop() {
				closeRoom(b, must(game.NewRoom(game.Env(nil)))(b))
			}
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	code := moduletest.Example(b, "arena")
	load(b, code, patient())
	for name, opts := range map[string]wasm.Options{"cached": patient(), "compiled": {}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				check(b, must(wasm.Load(b.Context(), code, nil, opts))(b).Close())
			}
		})
	}
}
