package protocol_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/internal/testfixtures"
	"github.com/minigame/minigame/protocol"
)

func TestMain(m *testing.M) { proptest.Main(m) }

type hexBytes []byte

func (h *hexBytes) UnmarshalText(text []byte) (err error) {
	*h, err = hex.DecodeString(string(text))
	return err
}

// vector is one row of what the C# implementation wrote, read or refused.
type vector struct {
	Type                    string
	Hex, Canonical, Payload hexBytes
	Value                   json.RawMessage
	Used                    int
	Channel                 protocol.Channel
	Opcode                  uint16
	Refused                 bool
}

type vectorFile struct{ Primitives, Frames, Messages []vector }

func loadVectors(t testing.TB) vectorFile {
	t.Helper()
	var v vectorFile
	if err := json.Unmarshal(testfixtures.WireVectors, &v); err != nil {
		t.Fatal(err)
	}
	if got := [3]int{len(v.Primitives), len(v.Frames), len(v.Messages)}; got != [3]int{181, 23, 141} {
		t.Fatalf("the vectors have %v rows", got)
	}
	return v
}

// accepted checks err against the row, and reports whether there is a value to compare.
func (v vector) accepted(t *testing.T, err error) bool {
	t.Helper()
	if v.Refused != (err != nil) || v.Refused && !errors.Is(err, protocol.ErrMalformed) {
		t.Errorf("%s %x: error %v, want refused %t", v.Type, v.Hex, err, v.Refused)
	}
	return err == nil && !v.Refused
}

// copyPrimitive reads a value, writes it again, and returns it as the vectors spell it.
func copyPrimitive(typ string, r *protocol.Reader, w *protocol.Writer) string {
	switch typ {
	case "bool":
		return copyWith(r.Bool, w.Bool, "%t")
	case "uint8":
		return copyWith(r.Uint8, w.Uint8, "%d")
	case "uint16":
		return copyWith(r.Uint16, w.Uint16, "%d")
	case "varuint32":
		return copyWith(r.Uvarint32, w.Uvarint32, "%d")
	case "varint32":
		return copyWith(r.Varint32, w.Varint32, "%d")
	case "varint64":
		return copyWith(r.Varint64, w.Varint64, "%d")
	case "string":
		return copyWith(r.Text, w.Text, "%s")
	case "bytes":
		return copyWith(r.Blob, w.Blob, "%x")
	case "float32bits":
		v := r.Float32()
		w.Float32(v)
		return fmt.Sprint(math.Float32bits(v))
	}
	panic("no such type: " + typ)
}

func copyWith[T any](read func() T, write func(T), format string) string {
	v := read()
	write(v)
	return fmt.Sprintf(format, v)
}

func TestGoldenPrimitives(t *testing.T) {
	for _, v := range loadVectors(t).Primitives {
		var w protocol.Writer
		r := protocol.NewReader(v.Hex)
		got := copyPrimitive(v.Type, r, &w)
		if !v.accepted(t, r.Err()) {
			continue
		}
		want := string(v.Value)
		if strings.HasPrefix(want, `"`) {
			if err := json.Unmarshal(v.Value, &want); err != nil {
				t.Fatal(err)
			}
		}
		if got != want || r.Offset() != v.Used {
			t.Errorf("%s %x: %q in %d bytes, want %q in %d", v.Type, v.Hex, got, r.Offset(), want, v.Used)
		}
		// A padded varint, and a true other than 1, are read but never written.
		used := v.Hex[:v.Used]
		lenient := len(w.Bytes()) < v.Used && bytes.Contains(used, []byte{0}) || v.Type == "bool" && used[0] > 1
		if !lenient && !bytes.Equal(w.Bytes(), used) {
			t.Errorf("%s %s: wrote %x, want %x", v.Type, want, w.Bytes(), used)
		}
	}
}

func TestGoldenFrames(t *testing.T) {
	for _, v := range loadVectors(t).Frames {
		want := protocol.Frame{Channel: v.Channel, Opcode: v.Opcode, Payload: v.Payload}
		got, _, err := protocol.DecodeFrame(v.Hex)
		if v.accepted(t, err) {
			wantEqual(t, got, want)
			wantEqual(t, protocol.AppendFrame(nil, want), v.Canonical)
		}
		got, err = protocol.NewFrameReader(bytes.NewReader(v.Hex), math.MaxInt).Next()
		if len(v.Hex) == 0 && errors.Is(err, io.EOF) {
			continue
		}
		if v.Refused && errors.Is(err, protocol.ErrFrameTooLarge) {
			continue // where int has 32 bits, the limit comes before the end of the input
		}
		if v.accepted(t, err) {
			wantEqual(t, got, want)
		}
	}
}

func TestGoldenMessages(t *testing.T) {
	for _, v := range loadVectors(t).Messages {
		got, err := protocol.DecodeControl(protocol.Frame{Opcode: v.Opcode, Payload: v.Hex})
		if !v.accepted(t, err) {
			continue
		}
		var f struct {
			ClientTimeMs            int64 `json:",string"`
			GameID, RoomID, Message string
			Version, Tick, Code     int32
			SelfPlayerID, Winner    protocol.PlayerID
			Players                 []protocol.Player
			GameOpcode              uint16
			Payload, State, Result  hexBytes
		}
		if err := json.Unmarshal(v.Value, &f); err != nil {
			t.Fatal(err)
		}
		want := []protocol.Control{
			1: protocol.Heartbeat{ClientTimeMs: f.ClientTimeMs},
			2: protocol.MatchRequest{GameID: f.GameID, Version: f.Version},
			3: protocol.MatchFound{RoomID: f.RoomID, Version: f.Version, Self: f.SelfPlayerID, Players: f.Players},
			4: protocol.GameInput{GameOpcode: f.GameOpcode, Payload: f.Payload},
			5: protocol.Snapshot{Tick: f.Tick, State: f.State},
			6: protocol.RoomEnd{Winner: f.Winner, Result: f.Result},
			7: protocol.Error{Code: f.Code, Message: f.Message},
		}[v.Opcode]
		wantEqual(t, got, want)
		wantEqual(t, want.Append(nil), v.Canonical)
		wantEqual(t, want.Opcode(), v.Opcode)
	}
}

// TestGoldenAdditions pins the bytes that the C# vectors do not cover.
func TestGoldenAdditions(t *testing.T) {
	var w protocol.Writer
	w.Uint32(0x01020304)
	w.Uint64(0x0102030405060708)
	w.Uvarint64(math.MaxUint64)
	w.Count(300)
	wantEqual(t, hex.EncodeToString(w.Bytes()), "04030201"+"0807060504030201"+"ffffffffffffffffff01"+"ac02")

	for want, m := range map[string]protocol.Control{
		"000800" + "07" + "ac02" + "01" + "0201" + "01aa": protocol.Command{Seq: 300, Call: true, GameOpcode: 0x0102, Payload: []byte{0xaa}},
		"000900" + "06" + "05" + "01" + "01" + "026e6f":   protocol.Answer{Seq: 5, Refused: true, Code: -1, Text: "no"},
		"000a00" + "06" + "04" + "8001" + "07" + "01bb":   protocol.View{Tick: 2, Time: 64, Seq: 7, State: []byte{0xbb}},
		"000b00" + "05" + "01" + "01" + "0162" + "01":     protocol.Roster{Players: []protocol.Player{{ID: -1, Name: "b", IsAI: true}}},
		"000c00" + "09" + "03" + "01" + "0201050172" + "01cc": protocol.Result{
			Reason: 3, Standings: []protocol.Standing{{Player: 1, Outcome: 1, Score: -3, Role: "r"}}, Data: []byte{0xcc},
		},
	} {
		wantEqual(t, hex.EncodeToString(protocol.AppendControl(nil, m)), want)
	}
}

type failer interface {
	Helper()
	Errorf(format string, args ...any)
}

func wantEqual[T any](t failer, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
