package abi

import (
	"fmt"
	"testing"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/codec"
	"github.com/minigame/minigame/protocol"
)

// Published modules of games with Features read and write these bytes.
func TestGoldenLayoutsOfVersion2(t *testing.T) {
	const (
		features = framework.FeatureAsk | framework.FeatureFreeSeats
		game     = "\x01g\x04\x02\x06\x00\x00\x00\x00\x00\x00\x00\x00" + "\x03"
		scene    = "\x06" + "\x01\x02" + "\x02\x00\x00\x00\x01\x00" + "\x04\x00\x00\x00\x04\x01" + "\x00\x00" + "\x07"
		effects  = "\x00\x00\x00\x00\x00\x00" + "\x01\x02\x09\x00\x01q" + "\x01\x02\x0a\x04bust"
	)
	newContext := func() *framework.Context {
		return framework.NewContext(framework.ContextConfig{Now: 3, Features: features, LastAsk: 7, Players: []framework.Member{
			{Seat: framework.Seat{Player: framework.Player{ID: 1}}, Presence: framework.Joined},
			{Seat: framework.Seat{Player: framework.Player{ID: 2}}, Presence: framework.Left, Freed: true},
		}})
	}
	writes := func(want string, write func(*protocol.Writer)) {
		t.Helper()
		var w protocol.Writer
		if write(&w); string(w.Bytes()) != want {
			t.Errorf("got %q, want %q", w.Bytes(), want)
		}
	}
	reads := func(data, want string, read func(*protocol.Reader) string) {
		t.Helper()
		r := protocol.NewReader([]byte(data))
		if got := read(r); got != want || r.End() != nil {
			t.Errorf("%q gave %s, %v; want %s", data, got, r.End(), want)
		}
	}

	reads(game, "g 3", func(r *protocol.Reader) string {
		g, _ := ReadGame(r, 6)
		writes(game, func(w *protocol.Writer) { WriteGame(w, &g) })
		return fmt.Sprintf("%s %d", g.ID, g.Features)
	})

	host, guest := Scene{Features: features}, Scene{Features: features}
	writes(scene, func(w *protocol.Writer) { host.Write(w, newContext()) })
	reads(scene, "false true 7", func(r *protocol.Reader) string {
		guest.Read(r)
		return fmt.Sprint(guest.Players[0].Freed, guest.Players[1].Freed, guest.LastAsk)
	})

	reads(effects, "ask 8 about 1: 9 q; 1 is freed: 5 bust", func(r *protocol.Reader) string {
		ctx := newContext()
		host.ApplyEffects(r, ctx)
		writes(effects, func(w *protocol.Writer) { guest.WriteEffects(w, ctx) })
		ask, freed := ctx.Effects().Asks[0], ctx.Effects().Freed[0]
		return fmt.Sprintf("ask %d about %d: %d %s; %d is freed: %d %s", ask.Number, ask.Player, ask.Opcode, ask.Payload, freed.Player, freed.Code, freed.Text)
	})

	ask := framework.Ask{Number: 8, Player: 1, Message: framework.Message{Opcode: 9, Payload: []byte("q")}}
	for data, in := range map[string]framework.Input[framework.Message]{
		"\x08\x08\x02\x09\x00\x01q" + "\x00\x04\x00\x01a": {Kind: framework.InputReply, Reply: &framework.Reply{Ask: ask, Message: framework.Message{Opcode: 4, Payload: []byte("a")}}},
		"\x08\x08\x02\x09\x00\x01q" + "\x01\x04\x02no":    {Kind: framework.InputReply, Reply: &framework.Reply{Ask: ask, Refusal: &framework.Refusal{Code: 2, Text: "no"}}},
		"\x09\x0a": {Kind: framework.InputDrain, Remaining: 5},
	} {
		writes(data, func(w *protocol.Writer) { codec.WriteInput(w, &in) })
		read := codec.ReadInput(protocol.NewReader([]byte(data)))
		writes(data, func(w *protocol.Writer) { codec.WriteInput(w, &read) })
	}
}
