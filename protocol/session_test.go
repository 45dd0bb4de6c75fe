package protocol_test

import (
	"encoding/hex"
	"errors"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/protocol"
)

// sessionVectors are whole frames, worked out from docs/session.md.
func sessionVectors() map[string]protocol.Control {
	return map[string]protocol.Control{
		"000d00 07 01 02616e 02aabb":                        protocol.Hello{Version: 1, Name: "an", Credentials: []byte{0xaa, 0xbb}},
		"000e00 0a 01 02616e b0ea01 808004":                 protocol.Welcome{Version: 1, Name: "an", SilenceMs: 30_000, MaxPayload: 64 << 10},
		"000f00 10 01 0167 04 0143 0107 02 016100 01620178": protocol.Join{Mode: 1, GameID: "g", Version: 2, Code: "C", Private: []byte{7}, Params: map[string]string{"b": "x", "a": ""}},
		"001000 0b 0167 02 0143 01 03 01 01 0161":           protocol.Waiting{GameID: "g", Version: 1, Code: "C", Taken: 1, Seats: 3, Owner: true, Names: []string{"a"}},
		"001100 00":                           protocol.Begin{},
		"000e00 07 01 00 00 00 78 f001":       protocol.Welcome{Version: 1, FrameRate: 120, FrameBurst: 240},
		"001000 09 00 00 00 00 00 00 00 0154": protocol.Waiting{Token: "T"},
		"001200 10 0152 0167 02 0143 04 0154 05 01 01 0162 01": protocol.Entered{
			RoomID: "R", GameID: "g", Version: 1, Code: "C", Self: 2, Token: "T", LastSeq: 5, Players: []protocol.Player{{ID: -1, Name: "b", IsAI: true}},
		},
		"001300 02 0154": protocol.Resume{Token: "T"},
		"001400 02 0154": protocol.Leave{Token: "T"},
		"001400 00":      protocol.Leave{},
	}
}

func TestGoldenSessionMessages(t *testing.T) {
	for text, m := range sessionVectors() {
		frame := protocol.AppendControl(nil, m)
		wantEqual(t, hex.EncodeToString(frame), strings.ReplaceAll(text, " ", ""))
	}
}

// firstAndFullForm returns m without the fields that were added at its end, and
// with all of them set.
func firstAndFullForm(m protocol.Control) (first, full protocol.Control) {
	switch m := m.(type) {
	case protocol.Welcome:
		first := m
		first.FrameRate, first.FrameBurst = 0, 0
		m.FrameRate |= 1
		return first, m
	case protocol.Waiting:
		first := m
		first.Token = ""
		m.Token += "T"
		return first, m
	case protocol.Leave:
		m.Token += "T"
		return protocol.Leave{}, m
	}
	return m, m
}

func TestSessionMessagesRoundTrip(t *testing.T) {
	messages := rapid.OneOf(
		message[protocol.Hello](), message[protocol.Welcome](), message[protocol.Join](), message[protocol.Waiting](),
		message[protocol.Begin](), message[protocol.Entered](), message[protocol.Resume](), message[protocol.Leave](),
	)
	rapid.Check(t, func(t *rapid.T) {
		m := messages.Draw(t, "message")
		first, m := firstAndFullForm(m)
		payload := m.Append(nil)
		for n := range payload {
			got, err := protocol.DecodeControl(protocol.Frame{Opcode: m.Opcode(), Payload: payload[:n]})
			if n == len(first.Append(nil)) {
				wantEqual(t, got, first)
			} else if !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("a cut at %d gave %v", n, err)
			}
		}
		got, err := protocol.DecodeControl(protocol.Frame{Opcode: m.Opcode(), Payload: append(payload, "later fields"...)})
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, got, m)
	})
}

func TestSessionSecretsAreNotPrinted(t *testing.T) {
	const secret = "hunter2"
	for _, m := range []protocol.Control{
		protocol.Hello{Credentials: []byte(secret)}, protocol.Join{Code: secret, Private: []byte(secret)},
		protocol.Waiting{Code: secret, Token: secret}, protocol.Entered{Code: secret, Token: secret}, protocol.Resume{Token: secret}, protocol.Leave{Token: secret},
	} {
		text := protocol.Frame{Opcode: m.Opcode(), Payload: m.Append(nil)}.String()
		if strings.Contains(text, secret) || strings.Contains(text, hex.EncodeToString([]byte(secret))) || strings.HasPrefix(text, "control") {
			t.Errorf("%T is printed as %s", m, text)
		}
	}
}

func FuzzSessionMessages(f *testing.F) {
	for _, m := range sessionVectors() {
		f.Add(uint8(m.Opcode()-protocol.OpHello), m.Append(nil))
	}
	f.Fuzz(func(t *testing.T, index uint8, payload []byte) {
		frame := protocol.Frame{Opcode: protocol.OpHello + uint16(index)%(protocol.OpLeave-protocol.OpHello+1), Payload: payload}
		var m protocol.Control
		var err error
		proptest.BoundAlloc(t, len(payload), 4096, func() { m, err = protocol.DecodeControl(frame) })
		if errors.Is(err, protocol.ErrMalformed) {
			return
		}
		frame.Payload = m.Append(nil)
		again, err := protocol.DecodeControl(frame)
		if err != nil || strings.Contains(frame.String(), "\n") {
			t.Fatalf("%v: %v", frame, err)
		}
		wantEqual(t, again, m)
	})
}
