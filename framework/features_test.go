package framework_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/testfixtures/cashtable"
	"github.com/minigame/minigame/protocol"
)

func withFeatures(game framework.Game, features framework.Features) framework.Game {
	game.Features = features
	return game
}

var poke = input{Kind: framework.InputCommand, Player: 1, Seq: 1, Call: true}

func replyTo(number uint64) input {
	return input{Kind: framework.InputReply, Reply: &framework.Reply{Ask: framework.Ask{Number: number}, Message: framework.Message{Opcode: 9}}}
}

func joining(id framework.PlayerID) input {
	return input{Kind: framework.InputPresence, Presence: framework.Joined, Seat: framework.Seat{Player: framework.Player{ID: id}}}
}

func presence(id framework.PlayerID, p framework.Presence) input {
	return input{Kind: framework.InputPresence, Player: id, Presence: p}
}

func wantError(t *testing.T, m *framework.Match, in input, want error) {
	t.Helper()
	if _, err := m.Apply(in); !errors.Is(err, want) {
		t.Errorf("%s: got %v, want %v", m.Game().InputText(in), err, want)
	}
}

func TestFeaturesMustBeDeclared(t *testing.T) {
	for _, use := range []func(*framework.Context){
		func(ctx *framework.Context) { ctx.Ask(0, framework.Message{}) },
		func(ctx *framework.Context) { ctx.FreeSeat(1, 0, "") },
	} {
		m := started(onCommand(func(ctx *framework.Context) error { use(ctx); return nil }))
		wantError(t, m, input{Kind: framework.InputDrain}, framework.ErrInvalid)
		if step := must(m.Apply(poke)); !errors.Is(step.Failure, framework.ErrInvalid) {
			t.Errorf("got %v", step.Failure)
		}
	}
	for _, features := range []framework.Features{framework.FeatureForgetLeavers, framework.FeatureBotsYield, 1 << 31} {
		game := withFeatures(onCommand(nil), features)
		if game.LateJoin = features == 1<<31; !errors.Is(game.Validate(), framework.ErrInvalid) {
			t.Errorf("%b is valid", features)
		}
	}
}

func TestAnAskHasOneReply(t *testing.T) {
	var got *framework.Reply
	var refusal error
	m := started(withFeatures(funcGame(func(ctx *framework.Context, in input) error {
		if got = in.Reply; in.Kind == framework.InputCommand {
			ctx.Ask(in.Player, framework.Message{Opcode: 7, Payload: []byte("chips")})
		}
		return refusal
	}), framework.FeatureAsk))
	refusal = framework.Refuse(1, "no")
	wantEqual(t, len(must(m.Apply(input{Kind: framework.InputCommand, Player: 1})).Asks), 0)
	refusal = nil
	ask := framework.Ask{Number: 1, Player: 1, Message: framework.Message{Opcode: 7, Payload: []byte("chips")}}
	wantEqual(t, must(m.Apply(poke)).Asks, []framework.Ask{ask})

	m = must(framework.RestoreMatch(m.Game(), must(m.AppendState(nil)), framework.MatchOptions{}))
	wantError(t, m, replyTo(2), framework.ErrInvalid)
	wantError(t, m, input{Kind: framework.InputReply}, framework.ErrInvalid)
	wantEqual(t, must(m.Apply(replyTo(1))).Input.Player, 1)
	wantEqual(t, got, &framework.Reply{Ask: ask, Message: framework.Message{Opcode: 9}})
	wantError(t, m, replyTo(1), framework.ErrDuplicate)

	must(m.Apply(input{Kind: framework.InputCommand, Player: 1}))
	refusal = framework.Refuse(1, "no")
	if step := must(m.Apply(replyTo(2))); step.Failure == nil || len(m.OpenAsks()) != 1 {
		t.Errorf("a refused reply: %v, with %v open", step.Failure, m.OpenAsks())
	}
}

func TestLimitsOfAsks(t *testing.T) {
	for _, c := range []struct{ steps, asks, size int }{{1, 1, 64<<10 + 1}, {1, 1<<14 + 1, 0}, {2, 1<<13 + 1, 0}, {2, 129, 64 << 10}} {
		m := started(withFeatures(onCommand(func(ctx *framework.Context) error {
			for range c.asks {
				ctx.Ask(0, framework.Message{Payload: make([]byte, c.size)})
			}
			return nil
		}), framework.FeatureAsk))
		for left := c.steps; left > 0; left-- {
			if step := must(m.Apply(input{Kind: framework.InputCommand, Player: 1})); errors.Is(step.Failure, framework.ErrLimit) != (left == 1) {
				t.Errorf("%+v: %v", c, step.Failure)
			}
		}
	}
}

func TestAFreedSeatIsToldWhyAndTheGameHearsOfItsLeaving(t *testing.T) {
	var heard []string
	m := started(withFeatures(funcGame(func(ctx *framework.Context, in input) error {
		heard = append(heard, fmt.Sprint(in.Kind, " ", in.Player))
		if in.Kind == framework.InputCommand {
			ctx.FreeSeat(1, 5, "bust")
			ctx.FreeSeat(1, 6, "again")
			ctx.FreeSeat(77, 0, "")
		}
		ctx.Broadcast(framework.Message{})
		return nil
	}), framework.FeatureFreeSeats))
	step := must(m.Apply(poke))
	wantEqual(t, heard, []string{"start 0", "command 1", "presence 1"})
	wantEqual(t, step.Dismissed, []framework.Dismissal{{Player: 1, Reason: framework.SeatFreed, Code: 5, Text: "bust"}})
	wantEqual(t, sentTo(step, 1), "event answer dismissal result")
	wantEqual(t, sentTo(step, -2), "event event view")

	last := step.Dismissed[0].Deliveries()
	frame, _, _ := protocol.DecodeFrame(last[0].AppendFrame(nil))
	wantEqual(t, must(framework.DecodeDelivery(frame)), last[0])
	wantEqual(t, last[0].AppendUnityFrame(nil, &framework.Game{}), protocol.AppendControl(nil, protocol.Error{Code: 5, Message: "bust"}))

	m = must(framework.RestoreMatch(m.Game(), must(m.AppendState(nil)), framework.MatchOptions{}))
	wantError(t, m, presence(1, framework.TakenOver), framework.ErrInvalid)
}

// A sandbox may stop a game anywhere in a step, and a replay must give the same hash.
func TestAFailedStepKeepsNoAskAndFreesNoSeat(t *testing.T) {
	var hashes []uint64
	for _, failOn := range []framework.InputKind{framework.InputCommand, framework.InputPresence} {
		m := started(withFeatures(funcGame(func(ctx *framework.Context, in input) error {
			if in.Kind == failOn {
				return errors.New("out of time")
			}
			if in.Kind == framework.InputCommand {
				ctx.Ask(1, framework.Message{})
				ctx.FreeSeat(1, 0, "")
			}
			return nil
		}), framework.FeatureAsk|framework.FeatureFreeSeats))
		step := must(m.Apply(poke))
		wantEqual(t, len(step.Asks)+len(step.Dismissed), 0)
		wantEqual(t, sentTo(step, 1), "result")
		hashes = append(hashes, step.StateHash)
	}
	wantEqual(t, hashes[0], hashes[1])
}

func TestALeaverIsForgottenOnceNoAskIsAboutThem(t *testing.T) {
	m := started(withFeatures(funcGame(func(ctx *framework.Context, in input) error {
		if in.Presence == framework.Left && in.Player == 1 {
			ctx.Ask(1, framework.Message{})
		}
		return nil
	}), framework.FeatureAsk|framework.FeatureForgetLeavers))
	wantEqual(t, must(m.Apply(presence(1, framework.Left))).Forgotten, nil)
	wantError(t, m, presence(1, framework.TakenOver), framework.ErrInvalid)
	step := must(m.Apply(replyTo(1)))
	wantEqual(t, step.Forgotten, []framework.PlayerID{1})
	wantEqual(t, sentTo(step, -2), "roster view")

	size := len(must(m.AppendState(nil)))
	for range 5000 {
		id := m.NextID(false)
		must(m.Apply(joining(id)))
		must(m.Apply(presence(id, framework.Left)))
	}
	saved := must(m.AppendState(nil))
	if len(saved) > size+4 {
		t.Errorf("the state has grown from %d bytes to %d", size, len(saved))
	}
	m = must(framework.RestoreMatch(m.Game(), saved, framework.MatchOptions{}))
	wantEqual(t, must(m.AppendState(nil)), saved)
	wantError(t, m, joining(1), framework.ErrInvalid)
	wantError(t, m, joining(5001), framework.ErrInvalid)
	wantEqual(t, []framework.PlayerID{m.NextID(false), m.NextID(true)}, []framework.PlayerID{5002, -3})
	if _, err := framework.RestoreMatch(withFeatures(m.Game(), 0), saved, framework.MatchOptions{}); !errors.Is(err, framework.ErrInvalid) {
		t.Errorf("restoring on another engine: %v", err)
	}
}

func playCash(seed uint64, onStep func(*framework.Match, *framework.Step) error) {
	_, _ = framework.Play(cashtable.Game(), framework.PlayOptions{ // it has no end
		Seed: seed, MaxTime: time.Minute, OnStep: onStep,
		Reply: func(ask framework.Ask) (framework.Message, error) { return ask.Message, nil },
	})
}

// Recordings of engine 2 depend on these hashes.
func TestGoldenEngine2(t *testing.T) {
	var file bytes.Buffer
	var outputs uint64
	var asks, freed, forgotten int
	recorder := replay.NewRecorder(&file, replay.RecorderOptions{})
	playCash(1, func(m *framework.Match, s *framework.Step) error {
		outputs, asks, freed, forgotten = outputs*31+s.OutputHash+s.StateHash, asks+len(s.Asks), freed+len(s.Dismissed), forgotten+len(s.Forgotten)
		return recorder.Record(m, s)
	})
	summary := must(replay.Verify(cashtable.Game(), &file))
	wantEqual(t, fmt.Sprintf("engine %d, %d asks, %d freed, %d forgotten, %016x", summary.Header.EngineVersion, asks, freed, forgotten, outputs), "engine 2, 12 asks, 4 freed, 4 forgotten, 91c71b15fb8135ce")
}

func FuzzRestoreOnEngine2(f *testing.F) {
	playCash(1, func(m *framework.Match, s *framework.Step) error {
		if len(s.Asks) > 0 {
			saved := must(m.AppendState(nil))
			f.Add(saved[:len(saved)-4])
		}
		return nil
	})
	f.Fuzz(func(t *testing.T, body []byte) {
		data := binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
		m, err := framework.RestoreMatch(cashtable.Game(), data, framework.MatchOptions{})
		if err != nil {
			return
		}
		for _, ask := range m.OpenAsks() {
			_, _ = m.Apply(replyTo(ask.Number)) // it must only not panic
		}
		if _, err := framework.RestoreMatch(cashtable.Game(), must(m.AppendState(nil)), framework.MatchOptions{}); err != nil {
			t.Fatal(err)
		}
	})
}

func TestTheOutputHashCoversTheCodeOfADismissal(t *testing.T) {
	hashWith := func(code int32) uint64 {
		game := onCommand(func(ctx *framework.Context) error { ctx.FreeSeat(1, code, ""); return nil })
		return must(started(withFeatures(game, framework.FeatureFreeSeats)).Apply(poke)).OutputHash
	}
	if hashWith(1) == hashWith(2) {
		t.Error("a replay would not notice another code")
	}
}
