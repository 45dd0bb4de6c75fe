package framework_test

import (
	"errors"
	"testing"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/internal/testfixtures/tally"
	"github.com/minigame/minigame/internal/testfixtures/tally/script"
	"github.com/minigame/minigame/protocol"
)

func frameOf(wire []byte) protocol.Frame {
	f, _, err := protocol.DecodeFrame(wire)
	return must(f, err)
}

func TestEveryOutputSurvivesTheWire(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		script.Storage{}.Play(started(tally.Game(nil)), script.Moves().Draw(t, "moves"), func(s *framework.Step) {
			for _, o := range s.Outputs {
				wantEqual(t, must(framework.DecodeDelivery(frameOf(o.AppendFrame(nil)))), o.Delivery)
			}
		})
	})
}

func TestUnityFrames(t *testing.T) {
	plain, routed := framework.Game{}, framework.Game{ViewOpcode: 0x10, RefusalOpcode: 0x11}
	win := framework.Standing{Player: 4, Outcome: framework.Win}
	for _, c := range []struct {
		d             framework.Delivery
		plain, routed string
	}{
		{framework.Delivery{Kind: framework.DeliveryEvent, Message: framework.Message{Opcode: 2, Payload: []byte{1}}}, "game 0x0002 [01]", "game 0x0002 [01]"},
		{framework.Delivery{Kind: framework.DeliveryView, Tick: 3, Message: framework.Message{Payload: []byte{1}}}, "Snapshot tick=3 state=[01]", "game 0x0010 [01]"},
		{framework.Delivery{Kind: framework.DeliveryAnswer, Refusal: &framework.Refusal{Code: 1, Text: "a"}}, `Error code=1 message="a"`, "game 0x0011 [020161]"},
		{framework.Delivery{Kind: framework.DeliveryAnswer}, "", ""},
		{framework.Delivery{Kind: framework.DeliveryRoster}, "", ""},
		{framework.Delivery{Kind: framework.DeliveryResult, Result: &framework.Result{Standings: []framework.Standing{win}}}, "RoomEnd winner=4 result=[]", "RoomEnd winner=4 result=[]"},
		{framework.Delivery{Kind: framework.DeliveryResult, Result: &framework.Result{Standings: []framework.Standing{win, win}}}, "RoomEnd winner=0 result=[]", "RoomEnd winner=0 result=[]"},
	} {
		text := func(game *framework.Game) string {
			if wire := c.d.AppendUnityFrame(nil, game); wire != nil {
				return frameOf(wire).String()
			}
			return ""
		}
		wantEqual(t, []string{text(&plain), text(&routed)}, []string{c.plain, c.routed})
	}
}

func TestThreeWaysToSendACommand(t *testing.T) {
	want := input{Kind: framework.InputCommand, Command: framework.Message{Opcode: 7, Payload: []byte{1}}}
	wantEqual(t, must(framework.DecodeCommand(protocol.Frame{Channel: protocol.ChannelGame, Opcode: 7, Payload: []byte{1}})), want)
	wantEqual(t, must(framework.DecodeCommand(frameOf(protocol.AppendControl(nil, protocol.GameInput{GameOpcode: 7, Payload: []byte{1}})))), want)
	want.Seq, want.Call = 3, true
	wantEqual(t, must(framework.DecodeCommand(frameOf(protocol.AppendControl(nil, protocol.Command{Seq: 3, Call: true, GameOpcode: 7, Payload: []byte{1}})))), want)
}

func FuzzFrames(f *testing.F) {
	script.Storage{}.Play(started(tally.Game(nil)), script.Everything(), func(s *framework.Step) {
		for _, o := range s.Outputs[:min(len(s.Outputs), 2)] {
			f.Add(o.AppendFrame(nil))
		}
	})
	f.Fuzz(func(t *testing.T, wire []byte) {
		frame, _, err := protocol.DecodeFrame(wire)
		if err != nil {
			return
		}
		var d framework.Delivery
		var commandErr error
		proptest.BoundAlloc(t, len(wire), 4096, func() {
			d, err = framework.DecodeDelivery(frame)
			_, commandErr = framework.DecodeCommand(frame)
		})
		for _, err := range []error{err, commandErr} {
			if err != nil && !errors.Is(err, protocol.ErrMalformed) && !errors.Is(err, protocol.ErrUnknownOpcode) {
				t.Error(err)
			}
		}
		if err == nil {
			wantEqual(t, must(framework.DecodeDelivery(frameOf(d.AppendFrame(nil)))), d)
		}
	})
}
