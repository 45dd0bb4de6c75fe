package main

import (
	"errors"
	"reflect"
	"testing"

	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/wiretest"
)

// The Go side is written by hand here, so this also holds it to the declarations.
func TestSessionMessagesAgree(t *testing.T) {
	set := wiretest.Set{Roots: []wiretest.Codec{
		&protocol.Heartbeat{}, &protocol.MatchRequest{}, &protocol.MatchFound{}, &protocol.GameInput{}, &protocol.Snapshot{},
		&protocol.RoomEnd{}, &protocol.Error{}, &protocol.Command{}, &protocol.Answer{}, &protocol.View{}, &protocol.Roster{},
		&protocol.Result{}, &protocol.Hello{}, &protocol.Welcome{}, &protocol.Join{}, &protocol.Waiting{}, &protocol.Begin{},
		&protocol.Entered{}, &protocol.Resume{}, &protocol.Leave{}, &protocol.Dismissed{}, &protocol.Enqueue{}, &protocol.Declined{},
		&protocol.Delta{}, &protocol.StandIns{},
	}}
	const clients = "../../../framework/client/"
	wiretest.Compare(t, clients+"js/messages.js", clients+"csharp/Messages.cs", set.Cases(20))

	opcodes := map[uint16]bool{}
	for _, m := range build(t, "../..").Messages.Types {
		opcodes[m.Decl.Opcode] = true
		got, err := protocol.DecodeControl(protocol.Frame{Opcode: m.Decl.Opcode, Payload: make([]byte, 16)})
		if err != nil || reflect.TypeOf(got).Name() != m.Decl.Name {
			t.Errorf("the directive of %s has the opcode of %T: %v", m.Decl.Name, got, err)
		}
	}
	for opcode := range uint16(256) {
		if _, err := protocol.DecodeControl(protocol.Frame{Opcode: opcode}); !errors.Is(err, protocol.ErrUnknownOpcode) && !opcodes[opcode] {
			t.Errorf("message %d has no directive", opcode)
		}
	}
	if len(opcodes) != len(set.Roots) {
		t.Errorf("%d of %d messages are compared", len(set.Roots), len(opcodes))
	}
}
