package protocol_test

import (
	"encoding/hex"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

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
		"001300 02 0154":                            protocol.Resume{Token: "T"},
		"001400 02 0154":                            protocol.Leave{Token: "T"},
		"001400 00":                                 protocol.Leave{},
		"000f00 08 00 00 00 00 00 00 0151":          protocol.Join{Queue: "Q"},
		"001000 0a 00 00 00 00 00 00 00 00 0151":    protocol.Waiting{Queue: "Q"},
		"001500 05 04 02 06 0174":                   protocol.Dismissed{Player: 2, Reason: 2, Code: 3, Text: "t"},
		"001600 03 0151 01":                         protocol.Enqueue{Queue: "Q", Cancel: true},
		"001700 03 06 0174":                         protocol.Declined{Code: 3, Text: "t"},
		"000d00 04 01 00 00 03":                     protocol.Hello{Version: 1, Takes: protocol.ExtraDeltas | protocol.ExtraStandIns},
		"001000 0b 00 00 00 00 00 00 00 00 00 ac02": protocol.Waiting{StartsInMs: 300},
		"001800 07 02 64 04 02 0028 03":             protocol.Delta{Ticks: 1, Ms: 50, Ns: -2, Seqs: 2, State: []byte{0, 0x28}},
		"001900 04 02 02 06 04":                     protocol.StandIns{Players: []protocol.PlayerID{1, 3}, Returned: 2},
	}
}

func TestGoldenSessionMessages(t *testing.T) {
	for text, m := range sessionVectors() {
		frame := protocol.AppendControl(nil, m)
		wantEqual(t, hex.EncodeToString(frame), strings.ReplaceAll(text, " ", ""))
	}
}

// forms returns m as it was before each addition of fields at its end, and last with
// all of them set.
func forms(m protocol.Control) []protocol.Control {
	switch m := m.(type) {
	case protocol.Welcome:
		first := m
		first.FrameRate, first.FrameBurst = 0, 0
		m.FrameRate |= 1
		return []protocol.Control{first, m}
	case protocol.Waiting:
		m.Token, m.Queue, m.StartsInMs = m.Token+"T", m.Queue+"Q", m.StartsInMs|1
		third := m
		third.StartsInMs = 0
		first, second := third, third
		first.Token, first.Queue, second.Queue = "", "", ""
		return []protocol.Control{first, second, third, m}
	case protocol.Delta:
		first := m
		first.Ns = 0
		m.Ns |= 1
		return []protocol.Control{first, m}
	case protocol.Hello:
		first := m
		first.Takes = 0
		m.Takes |= 1
		return []protocol.Control{first, m}
	case protocol.Join:
		first := m
		first.Queue = ""
		m.Queue += "Q"
		return []protocol.Control{first, m}
	case protocol.Leave:
		m.Token += "T"
		return []protocol.Control{protocol.Leave{}, m}
	}
	return []protocol.Control{m}
}

func TestSessionMessagesRoundTrip(t *testing.T) {
	messages := rapid.OneOf(
		message[protocol.Hello](), message[protocol.Welcome](), message[protocol.Join](), message[protocol.Waiting](),
		message[protocol.Begin](), message[protocol.Entered](), message[protocol.Resume](), message[protocol.Leave](),
		message[protocol.Dismissed](), message[protocol.Enqueue](), message[protocol.Declined](), message[protocol.Delta](), message[protocol.StandIns](),
	)
	rapid.Check(t, func(t *rapid.T) {
		all := forms(messages.Draw(t, "message"))
		m := all[len(all)-1]
		payload := m.Append(nil)
		for n := range payload {
			got, err := protocol.DecodeControl(protocol.Frame{Opcode: m.Opcode(), Payload: payload[:n]})
			if n == len(all[0].Append(nil)) {
				wantEqual(t, got, all[0])
				all = all[1:]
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

func TestDeltaLeadsFromOneViewToTheNext(t *testing.T) {
	views := rapid.Custom(func(t *rapid.T) protocol.View {
		return protocol.View{Tick: rapid.Int64().Draw(t, "tick"), Time: time.Duration(rapid.Int64().Draw(t, "time")), Seq: rapid.Uint32().Draw(t, "seq")}
	})
	rapid.Check(t, func(t *rapid.T) {
		last, next := views.Draw(t, "last"), views.Draw(t, "next")
		if got := protocol.DeltaBetween(last, next, nil).After(last, nil); got.Tick != next.Tick || got.Time != next.Time || got.Seq != next.Seq {
			t.Fatal(got)
		}
	})
}
