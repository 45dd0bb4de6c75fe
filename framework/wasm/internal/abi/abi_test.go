package abi

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/protocol"
)

func TestMain(m *testing.M) { proptest.Main(m) }

// Published modules read and write these bytes.
func TestGoldenLayouts(t *testing.T) {
	ctx := framework.NewContext(framework.ContextConfig{
		Now:     3,
		Players: []framework.Member{{Seat: framework.Seat{Player: framework.Player{ID: 1, Name: "n"}, Private: []byte("p")}, Presence: framework.Dropped}},
		Timers:  []framework.Timer{{Key: "t", Due: 4}},
	})
	var scene Scene
	for _, c := range []struct {
		write func(w *protocol.Writer)
		want  string
	}{
		{func(w *protocol.Writer) { scene.Write(w, ctx) }, "\x06" + "\x01\x01\x02\x01n\x00\x01p\x02" + "\x01\x01\x01t\x08" + "\x00"},
		{func(w *protocol.Writer) { scene.Write(w, ctx) }, "\x06\x00\x00\x00"},
		{func(w *protocol.Writer) {
			ctx.Broadcast(framework.Message{Opcode: 7, Payload: []byte("e")})
			ctx.Save("k", []byte("v"))
			ctx.SetTimer("t", 2)
			ctx.End(framework.Result{Reason: framework.EndForfeit})
			scene.WriteEffects(w, ctx)
		}, "\x02\x02\x00\x07\x00\x01e\x00\x01" + "\x01\x01k\x01v" + "\x01\x01t" + "\x01\x01t\x0a" + "\x00" + "\x01\x02\x01\x02\x00\x00\x00\x00"},
		{func(w *protocol.Writer) {
			WriteGame(w, &framework.Game{ID: "g", Version: 2, MinPlayers: 1, MaxPlayers: 3, TickRate: 20, ViewOpcode: 9, CheckParams: func(map[string]string) error { return nil }})
		}, "\x01g\x04\x02\x06\x00\x28\x00\x09\x00\x00\x00\x40"},
		{func(w *protocol.Writer) { WriteOutcome(w, framework.Refuse(2, "no")) }, "\x01\x04\x02no"},
		{func(w *protocol.Writer) { WriteOutcome(w, fs.ErrNotExist) }, "\x02\x13file does not exist\x80\x02"},
		{func(w *protocol.Writer) { WriteOutcome(w, &framework.PanicError{Text: "t", Stack: "s"}) }, "\x03\x01t\x01s\x00"},
	} {
		var w protocol.Writer
		if c.write(&w); string(w.Bytes()) != c.want {
			t.Errorf("got %q, want %q", w.Bytes(), c.want)
		}
	}
}

func TestErrorsKeepTheirKind(t *testing.T) {
	for i, kind := range kinds() {
		var w protocol.Writer
		WriteOutcome(&w, fmt.Errorf("because: %w", kind))
		got := ReadOutcome(protocol.NewReader(w.Bytes()))
		for j, other := range kinds() {
			if errors.Is(got, other) != (i == j) || got.Error() != "because: "+kind.Error() {
				t.Errorf("%v came back as %v, which is wrong about %v", kind, got, other)
			}
		}
	}
}

func TestTimersKeepTheirOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		host, guest := framework.NewContext(framework.ContextConfig{}), framework.NewContext(framework.ContextConfig{})
		for range 10 {
			scene := Scene{Timers: slices.Clone(guest.Effects().Timers)}
			for range rapid.IntRange(0, 5).Draw(t, "changes") {
				key := rapid.StringMatching("[a-f]").Draw(t, "key")
				if delay := rapid.IntRange(-1, 2).Draw(t, "delay"); delay < 0 {
					guest.CancelTimer(key)
				} else {
					guest.SetTimer(key, time.Duration(delay))
				}
			}
			var w protocol.Writer
			scene.WriteEffects(&w, guest)
			new(Scene).ApplyEffects(protocol.NewReader(w.Bytes()), host)
			if got, want := host.Effects().Timers, guest.Effects().Timers; !slices.Equal(got, want) {
				t.Fatalf("from %v: got %v, want %v", scene.Timers, got, want)
			}
		}
	})
}
