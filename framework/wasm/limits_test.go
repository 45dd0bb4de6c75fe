package wasm_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/moduletest"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/framework/wasm"
)

func hasty() wasm.Options {
	opts := patient()
	opts.CallTimeout = 300 * time.Millisecond
	return opts
}

func TestAFaultEndsItsOwnRoomAndTheRecordingSaysSo(t *testing.T) {
	t.Parallel()
	small := patient()
	small.MaxMemory = 16 << 20
	games := map[bool]framework.Game{true: load(t, probeCode(t), hasty()).Game(), false: load(t, probeCode(t), small).Game()}
	for _, c := range []struct {
		orders string
		want   error
		says   string
	}{
		{"loop", wasm.ErrTimeout, "a call took more than 300ms"},
		{"view loop\nviews", wasm.ErrTimeout, "a call took more than 300ms"},
		{"eat", wasm.ErrMemory, "more than 16777216 bytes"},
		{"view eat\nviews", wasm.ErrMemory, "more than 16777216 bytes"},
		{"trap", wasm.ErrTrap, "out of bounds memory access"},
		{"exit", wasm.ErrTrap, "exited with status 3"},
		{"block", wasm.ErrTrap, "deadlock"},
	} {
		t.Run(c.orders, func(t *testing.T) {
			game := games[errors.Is(c.want, wasm.ErrTimeout)]
			neighbour := start(t, game, framework.MatchOptions{})
			m := must(framework.NewMatch(game, twoSeats(), framework.MatchOptions{}))(t)
			defer m.Close()
			var file bytes.Buffer
			recorder := replay.NewRecorder(&file, replay.RecorderOptions{})
			for step := range m.Advance(time.Second) {
				check(t, recorder.Record(m, step))
			}
			step := must(m.Apply(orders("draw\nbroadcast lost\n" + c.orders)))(t)
			check(t, recorder.Record(m, step))
			if !errors.Is(step.Failure, c.want) || !strings.Contains(step.Failure.Error(), c.says) || step.Result.Reason != framework.EndAborted {
				t.Fatalf("failure %v, result %v", step.Failure, step.Result)
			}
			if !bytes.Contains(file.Bytes(), []byte(c.want.Error())) {
				t.Error("the recording does not name the cause")
			}
			must(replay.Verify(game, &file))(t)
			if got := see(t, neighbour, "timer none"); got != "0s false\n" {
				t.Errorf("the other room saw %q", got)
			}
		})
	}
}

// announcer is assets that tell when they are looked at.
type announcer chan struct{}

func (a announcer) Open(string) (fs.File, error) {
	close(a)
	return nil, fs.ErrNotExist
}

// Go cannot preempt wazero's machine code. Without checkpoints this test would
// hang: the guest would keep the one thread, and a collection would wait for it.
func TestAnEndlessGuestHoldsUpNobody(t *testing.T) {
	neighbour := start(t, load(t, probeCode(t), patient()).Game(), framework.MatchOptions{})
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	ask := slices.Concat(moduletest.I32(moduletest.DataAt), moduletest.I32(3), []byte{0x10, 2, 0x1a})
	endless := moduletest.Handmade{Call: append(ask, spin...), Data: []byte("\x04\x01a")}.Bytes()
	ctx, stop := context.WithCancel(t.Context())
	looping, failure := make(announcer), make(chan error)
	go func() {
		_, err := wasm.Load(ctx, endless, looping, wasm.Options{CallTimeout: time.Hour})
		failure <- err
	}()
	<-looping
	runtime.Gosched()
	see(t, neighbour, "draw")
	runtime.GC()
	stop()
	if err := <-failure; !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestSlowStorageIsNotTheGuestsFault(t *testing.T) {
	t.Parallel()
	opts := hasty()
	m := start(t, load(t, probeCode(t), opts).Game(), framework.MatchOptions{Load: func(string) ([]byte, error) {
		time.Sleep(opts.CallTimeout + time.Millisecond)
		return []byte("x"), nil
	}})
	if got := see(t, m, "load a\nload b"); got != "1 x <nil>\n1 x <nil>\n" {
		t.Error(got)
	}
}

func TestGarbageIsCollectedAndLargeMessagesFit(t *testing.T) {
	t.Parallel()
	opts := patient()
	opts.MaxMemory = 32 << 20
	m := start(t, load(t, probeCode(t), opts).Game(), framework.MatchOptions{})
	see(t, m, "churn\nchurn") // 128 MiB
	see(t, m, strings.Repeat("x", 1<<20))
}

func TestAStepsLimitsHoldInTheSandbox(t *testing.T) {
	t.Parallel()
	m := start(t, load(t, probeCode(t), patient()).Game(), framework.MatchOptions{Load: func(string) ([]byte, error) { return make([]byte, 17<<20), nil }})
	if err := must(m.Apply(orders("load huge")))(t).Failure; !errors.Is(err, framework.ErrLimit) {
		t.Error(err)
	}
}

func TestAPanicKeepsTheGuestsStack(t *testing.T) {
	t.Parallel()
	game := load(t, probeCode(t), patient()).Game()
	for _, text := range []string{"panic", "view panic\nviews"} {
		failure := must(start(t, game, framework.MatchOptions{}).Apply(orders(text)))(t).Failure
		crash, ok := errors.AsType[*framework.PanicError](failure)
		if !ok || crash.Text != "as ordered" || !strings.Contains(crash.Stack, "probe.misbehave") {
			t.Errorf("%q: %v, %+v", text, failure, crash)
		}
	}
}

func TestAFaultyClientOrPrinterFailsAlone(t *testing.T) {
	t.Parallel()
	game := load(t, probeCode(t), hasty()).Game()
	for order, want := range map[string]error{"loop": wasm.ErrTimeout, "trap": wasm.ErrTrap} {
		d := framework.NewClientDriver(must(game.NewClient(game.Env(nil)))(t), framework.ClientConfig{Self: 1})
		err := d.Deliver(framework.Delivery{Kind: framework.DeliveryEvent, Message: framework.Message{Payload: []byte(order)}})
		if !errors.Is(err, want) || !d.Done() {
			t.Errorf("client: %v", err)
		}
		check(t, d.Close())

		if _, err := game.Text.Command(framework.Message{Opcode: 1, Payload: []byte(order)}); !errors.Is(err, want) {
			t.Errorf("printer: %v", err)
		}
		if got := must(game.Text.Command(framework.Message{Payload: []byte("next")}))(t); got != `"next"` {
			t.Errorf("printer afterwards: %s", got)
		}
	}
}

func TestAGuestReadsItsAssetsAndNothingElse(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	outside := filepath.Join(dir, "outside")
	check(t, os.WriteFile(outside, []byte("private"), 0o600))
	check(t, os.CopyFS(filepath.Join(dir, "assets"), fstest.MapFS{"own/b.txt": {Data: []byte("bundled")}, "c/huge": {}}))
	check(t, os.Truncate(filepath.Join(dir, "assets/c/huge"), 65<<20))
	game := load(t, probeCode(t), patient()).Game()
	game.Assets = os.DirFS(filepath.Join(dir, "assets"))
	m := start(t, game, framework.MatchOptions{})
	for text, want := range map[string]string{
		"read own/a.txt":  `"compiled in" missing=false failed=false`,
		"read own/b.txt":  `"bundled" missing=false failed=false`,
		"read none":       `"" missing=true failed=true`,
		"read c":          `"" missing=false failed=true`,
		"read c/huge":     `"" missing=false failed=true`,
		"read ../outside": `"" missing=false failed=true`,
		"read " + outside: `"" missing=false failed=true`,
		"os " + outside:   "true true true [] 1970",
		"walk":            ". true <nil>\nc true <nil>\nc/huge false <nil>\nown true <nil>\nown/a.txt false <nil>\nown/b.txt false <nil>",
	} {
		if got := see(t, m, text); got != want+"\n" {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestEachInstanceOrdersItsMapsDifferently(t *testing.T) {
	t.Parallel()
	game := load(t, probeCode(t), patient()).Game()
	if a, b := see(t, start(t, game, framework.MatchOptions{}), "order"), see(t, start(t, game, framework.MatchOptions{}), "order"); a == b {
		t.Errorf("both have %s", a)
	}
}

func TestLogLinesReachTheHost(t *testing.T) {
	t.Parallel()
	var log logBuffer
	m := start(t, load(t, probeCode(t), patient()).Game(), framework.MatchOptions{Logger: log.logger()})
	see(t, m, "log hello\nprint aside")
	want := `level=INFO msg="\"hello\\n\"" n=1 g.text="a b" g.ok=true g.f=1.5 g.d=1s g.h.u=2` + "\n" +
		`level=INFO msg="the guest printed" text="aside\n"` + "\n"
	if log.String() != want {
		t.Errorf("got\n%swant\n%s", log.String(), want)
	}
	see(t, m, "log flood 2000")
	if n := strings.Count(log.String(), "flood"); n < 100 || n > 1024 {
		t.Errorf("%d lines of one call were logged", n)
	}
	check(t, m.Close())
	if !strings.HasSuffix(log.String(), "msg=closed\n") {
		t.Error("the guest's rules were not closed")
	}
}
