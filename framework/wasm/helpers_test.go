package wasm_test

import (
	"bytes"
	"context"
	"flag"
	"io"
	"log"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/moduletest"
	"github.com/minigame/minigame/framework/wasm"
)

func TestMain(m *testing.M) {
	defer moduletest.Cleanup()
	// Each check makes several instances, so there are fewer than rapid's 100.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "20"} {
		if err := flag.Set(name, value); err != nil {
			log.Panic(err)
		}
	}
	m.Run()
}

func examples() []framework.Game { return []framework.Game{rps.Game(), doudizhu.Game(), arena.Game()} }

func probeCode(t testing.TB) []byte {
	t.Helper()
	return moduletest.Build(t, "framework/wasm/testdata/probe/module")
}

// patient are options that a sound game stays within on the busiest machine.
func patient() wasm.Options {
	return wasm.Options{CallTimeout: time.Minute, CacheDir: moduletest.CacheDir()}
}

// load returns a module that the test's end closes, and must then find unused.
func load(t testing.TB, code []byte, opts wasm.Options) *wasm.Module {
	t.Helper()
	m := must(wasm.Load(context.Background(), code, nil, opts))(t)
	t.Cleanup(func() {
		if n := m.Instances(); n != 0 {
			t.Errorf("%d instances were left open", n)
		}
		check(t, m.Close())
	})
	return m
}

type fataler interface {
	Helper()
	Fatal(args ...any)
}

func check(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](v T, err error) func(fataler) T {
	return func(t fataler) T {
		t.Helper()
		check(t, err)
		return v
	}
}

func twoSeats() framework.Config {
	return framework.Config{Seed: 7, Secret: [32]byte{9}, Seats: []framework.Seat{
		{Player: framework.Player{ID: 1, Name: "one"}, Private: []byte("deck")},
		{Player: framework.Player{ID: -2, Name: "two", IsAI: true}},
	}}
}

// start returns a match that has taken its first step. The test's end closes it.
func start(t testing.TB, game framework.Game, opts framework.MatchOptions) *framework.Match {
	t.Helper()
	m := must(framework.NewMatch(game, twoSeats(), opts))(t)
	t.Cleanup(func() { check(t, m.Close()) })
	for step := range m.Advance(0) {
		check(t, step.Failure)
	}
	return m
}

func orders(text string) framework.Input[framework.Message] {
	return framework.Input[framework.Message]{Kind: framework.InputCommand, Player: 1, Command: framework.Message{Payload: []byte(text)}}
}

// see gives a probe orders, and returns what they saw.
func see(t testing.TB, m *framework.Match, text string) string {
	t.Helper()
	check(t, must(m.Apply(orders(text)))(t).Failure)
	view := must(m.View(0))(t).Payload
	return string(view[:bytes.LastIndex(view, []byte("0 "))])
}

// logBuffer holds log lines without their times.
type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func (b *logBuffer) logger() *slog.Logger {
	return slog.New(slog.NewTextHandler(b, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}}))
}

func closeRoom(t fataler, room framework.Room) {
	t.Helper()
	check(t, room.(io.Closer).Close())
}
