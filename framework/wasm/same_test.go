package wasm_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/gametest"
	"github.com/minigame/minigame/framework/internal/moduletest"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/framework/wasm/testdata/probe"
	"github.com/minigame/minigame/internal/tooltest"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/rng"
)

// record plays a match between bots, and returns its recording and what its
// printers make of some steps. Clients, where the game has them, watch as well.
func record(t *testing.T, game framework.Game, seed uint64) (recording []byte, text string) {
	var file bytes.Buffer
	var printed strings.Builder
	recorder := replay.NewRecorder(&file, replay.RecorderOptions{})
	var watcher *framework.ClientDriver
	if game.NewClient != nil {
		watcher = framework.NewClientDriver(must(game.NewClient(game.Env(nil)))(t), framework.ClientConfig{Env: game.Env(nil)})
		defer func() { check(t, watcher.Close()) }()
	}
	onStep := func(m *framework.Match, s *framework.Step) (err error) {
		shown := s.Index < 10 || s.Index%100 == 0 || s.Result != nil
		if shown {
			fmt.Fprintln(&printed, game.InputText(s.Input), m.StateText())
		}
		for _, o := range s.Outputs {
			switch {
			case shown && o.Kind == framework.DeliveryView:
				fmt.Fprintln(&printed, game.ViewText(o.Payload))
			case shown && o.Kind == framework.DeliveryEvent:
				fmt.Fprintln(&printed, game.EventText(o.Message))
			}
			if o.To == 0 && watcher != nil {
				err = errors.Join(err, watcher.Deliver(o.Delivery))
			}
		}
		return errors.Join(err, recorder.Record(m, s))
	}
	must(framework.Play(game, framework.PlayOptions{Seed: seed, Players: min(game.MaxPlayers, 4), OnStep: onStep}))(t)
	return file.Bytes(), printed.String()
}

func TestExamplesAreTheSameInTheSandbox(t *testing.T) {
	for _, native := range examples() {
		t.Run(native.ID, func(t *testing.T) {
			if native.ID != "rps" {
				tooltest.Long(t)
			}
			t.Parallel()
			sandboxed := load(t, moduletest.Example(t, native.ID), patient()).Game()
			sandboxed.ContentHash = native.ContentHash
			if sandboxed.Text.SeatsFromZero != native.Text.SeatsFromZero || sandboxed.Text.EventJSON == nil {
				t.Errorf("its printer is %+v", sandboxed.Text)
			}
			for seed := range uint64(2) {
				want, wantText := record(t, native, seed)
				got, gotText := record(t, sandboxed, seed)
				must(replay.Verify(sandboxed, bytes.NewReader(want)))(t)
				must(replay.Verify(native, bytes.NewReader(got)))(t)
				if !bytes.Equal(got, want) {
					t.Errorf("seed %d: the bots played another match in the sandbox", seed)
				}
				if diff := cmp.Diff(wantText, gotText); diff != "" {
					t.Errorf("seed %d prints differently:\n%s", seed, diff)
				}
			}
		})
	}
}

// The probe sets every field, so that one added to Game cannot be forgotten here.
func TestEveryFieldOfAGameCrosses(t *testing.T) {
	t.Parallel()
	native, sandboxed := probe.Game(), load(t, probeCode(t), patient()).Game()
	sandboxed.Assets, sandboxed.ContentHash = native.Assets, native.ContentHash
	for field, want := range reflect.ValueOf(native).Fields() {
		got := reflect.ValueOf(sandboxed).FieldByIndex(field.Index)
		// Web is for browsers, which never meet a module. Features would take the probe off
		// version 1 of the guest interface, and have a test of their own.
		if field.IsExported() && field.Name != "Web" && field.Name != "Features" && (got.IsZero() || want.Comparable() && !got.Equal(want)) {
			t.Errorf("%s is %v, want %v", field.Name, got, want)
		}
	}
	if got := sandboxed.ContentStamp([]byte("\xff\x00rest")); string(got) != "\xff\x00" {
		t.Errorf("the stamp is %q", got)
	}
	for _, params := range []map[string]string{nil, {"bad": "too slow"}, {"check": "panic"}} {
		if got, want := sandboxed.ValidateParams(params), native.ValidateParams(params); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%v: got %v, want %v", params, got, want)
		}
	}
}

func TestGametestTakesASandboxedGame(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	gametest.Check(t, load(t, moduletest.Example(t, "rps"), patient()).Game(), gametest.Options[struct{}]{})
}

func drawOrders(t *rapid.T) string {
	verbs := slices.Concat(
		slices.Repeat([]string{"set", "set", "set", "cancel", "timer", "draw", "secret", "save", "load", "send", "broadcast", "event", "views", "refuse"}, 8),
		[]string{"end", "fail", "panic"},
	)
	return strings.Join(rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string {
		// A shuffled draw, since rapid favours the ends of a range.
		verb := verbs[rng.New(rapid.Uint64().Draw(t, "verb")).IntN(len(verbs))]
		name := rapid.SampledFrom([]string{"a", "b", "c", "d", "broken"}).Draw(t, "name")
		return fmt.Sprint(verb, " ", name, " ", rapid.SampledFrom([]int{0, 1, -2, 3, 60, 60, 60}).Draw(t, "number"))
	}), 0, 6).Draw(t, "orders"), "\n")
}

func drawInput(t *rapid.T) framework.Input[framework.Message] {
	in := orders(drawOrders(t))
	in.Kind = rapid.SampledFrom([]framework.InputKind{in.Kind, in.Kind, framework.InputPresence, framework.InputSignal}).Draw(t, "kind")
	in.Player = rapid.SampledFrom([]framework.PlayerID{1, -2, 3}).Draw(t, "player")
	in.Presence = framework.Presence(rapid.IntRange(1, 5).Draw(t, "presence"))
	in.Call, in.Signal = rapid.Bool().Draw(t, "call"), in.Command
	in.Seat = framework.Seat{Player: framework.Player{ID: 3, Name: "late"}, Private: in.Command.Payload}
	return in
}

// transcript plays inputs, restoring the match half way, and tells all that came of them.
func transcript(t *rapid.T, game framework.Game, cfg framework.Config, inputs []framework.Input[framework.Message], pauses []time.Duration) (lines []string) {
	opts := framework.MatchOptions{Load: func(key string) ([]byte, error) {
		if key == "broken" {
			return nil, errors.New("the disk is gone")
		}
		return []byte("stored " + key), nil
	}}
	m := must(framework.NewMatch(game, cfg, opts))(t)
	defer func() { check(t, m.Close()) }()
	note := func(s *framework.Step, err error) {
		if err != nil {
			lines = append(lines, err.Error())
			return
		}
		_, panicked := errors.AsType[*framework.PanicError](s.Failure)
		lines = append(lines, fmt.Sprint(s.Index, s.Time, s.StateHash, s.OutputHash, s.Refusal, s.Result, s.Loads, s.Saves,
			s.Failure, panicked, errors.Is(s.Failure, errors.ErrUnsupported), errors.Is(s.Failure, framework.ErrInvalid)))
	}
	for i, in := range inputs {
		for s := range m.Advance(m.Now() + pauses[i%len(pauses)]) {
			note(s, nil)
		}
		note(m.Apply(in))
		if i == len(inputs)/2 {
			saved := must(m.AppendState(nil))(t)
			check(t, m.Close())
			m = must(framework.RestoreMatch(game, saved, opts))(t)
			lines = append(lines, m.StateText())
		}
	}
	note(m.Abort("enough"))
	return append(lines, m.StateText())
}

func TestAllOfAContextIsTheSameInTheSandbox(t *testing.T) {
	t.Parallel()
	sandboxed := load(t, probeCode(t), patient()).Game()
	rapid.Check(t, func(t *rapid.T) {
		for range 4 {
			cfg := twoSeats()
			cfg.Params = map[string]string{"start": "set a 60\nset b 60\ndraw", "end": drawOrders(t)}
			inputs := rapid.SliceOfN(rapid.Custom(drawInput), 10, 40).Draw(t, "inputs")
			pauses := rapid.SliceOfN(rapid.SampledFrom([]time.Duration{0, 0, time.Millisecond, 60 * time.Millisecond}), 1, 5).Draw(t, "pauses")
			if diff := cmp.Diff(transcript(t, probe.Game(), cfg, inputs, pauses), transcript(t, sandboxed, cfg, inputs, pauses)); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}

func TestAClientIsTheSameInTheSandbox(t *testing.T) {
	t.Parallel()
	sandboxed := load(t, probeCode(t), patient()).Game()
	players := []framework.Player{{ID: 1, Name: "one"}, {ID: -2, Name: "two", IsAI: true}}
	deliveries := rapid.Custom(func(t *rapid.T) framework.Delivery {
		text := rapid.SampledFrom([]string{"send", "call send", "", "send call", "call", "send leave send", "send panic"}).Draw(t, "orders")
		m := framework.Message{Payload: append([]byte(nil), text...)}
		return rapid.SampledFrom([]framework.Delivery{
			{Kind: framework.DeliveryEvent, Message: m},
			{Kind: framework.DeliveryView, Message: m, Seq: rapid.Uint32Range(0, 20).Draw(t, "seq"), Tick: 3, Time: time.Second},
			{Kind: framework.DeliveryAnswer, Seq: 2, Refusal: &framework.Refusal{Code: 4, Text: "no"}},
			{Kind: framework.DeliveryRoster, Players: players[:1]},
			{Kind: framework.DeliveryResult, Result: &framework.Result{Data: []byte{1}, Standings: []framework.Standing{{Player: 1, Score: 3}}}},
		}).Draw(t, "delivery")
	})
	rapid.Check(t, func(t *rapid.T) {
		self := rapid.SampledFrom([]framework.PlayerID{1, -2, 0}).Draw(t, "self")
		script := rapid.SliceOfN(deliveries, 4, 12).Draw(t, "deliveries")
		run := func(game framework.Game) string {
			var log logBuffer
			env := game.Env(log.logger())
			d := framework.NewClientDriver(must(game.NewClient(env))(t), framework.ClientConfig{Self: self, Players: players, LastSeq: 5, Rand: rng.New(1), Env: env})
			for _, delivery := range script {
				fmt.Fprintln(&log, d.Deliver(delivery), d.Update(time.Second), d.Drain([]protocol.Command{}), d.Done())
			}
			check(t, d.Close())
			return log.String()
		}
		if diff := cmp.Diff(run(probe.Game()), run(sandboxed)); diff != "" {
			t.Fatal(diff)
		}
	})
}
