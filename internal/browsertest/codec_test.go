//go:build unix

package browsertest

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/internal/testfixtures"
	"github.com/minigame/minigame/protocol"
)

// codecPage has the codec as wire, and helpers that spell values as the vectors do.
func codecPage(t testing.TB) *page {
	t.Helper()
	p := open(t, serve(t, rps.Game()))
	eval[bool](p, `void Object.assign(window, {
		wire: await import("/minigame/wire.js"),
		bytes: (hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16)),
		hex: (bytes) => [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join(""),
		spell: (value) => JSON.parse(JSON.stringify(value, (_, v) => v instanceof Uint8Array ? hex(v) : typeof v === "bigint" ? String(v) : v)),
		orRefused(decode) {
			try {
				return decode();
			} catch (error) {
				if (error instanceof wire.MalformedError) return {refused: true};
				throw error;
			}
		},
		control: (opcode, payload) => orRefused(() => {
			const message = wire.decodeControl({channel: 0, opcode, payload: bytes(payload)});
			const [frame] = message ? wire.decodeFrames(wire.encodeControl(message)) : [];
			return message ? {value: spell(message), canonical: hex(frame.payload), opcode: frame.opcode} : {};
		}),
	})`)
	return p
}

// vector is a row of what the C# implementation did, or the same of the page's.
type vector struct {
	Type, Hex, Canonical, Payload string
	Value                         any
	Used, Channel, Opcode         int
	Refused                       bool
}

func TestCodecAgainstTheVectors(t *testing.T) {
	t.Parallel()
	p := codecPage(t)
	var file struct{ Primitives, Frames, Messages []vector }
	p.decode(testfixtures.WireVectors, &file)
	check := func(rows []vector, expression string, compare func(want, got vector) bool) {
		t.Helper()
		got := eval[[]vector](p, "%s.map(({Type, Hex, Opcode}) => "+expression+")", rows)
		if len(rows) == 0 || len(got) != len(rows) {
			t.Fatalf("%d answers to %d vectors", len(got), len(rows))
		}
		for i, want := range rows {
			if want.Refused != got[i].Refused || !want.Refused && !compare(want, got[i]) {
				t.Errorf("got %+v\nwant %+v", got[i], want)
			}
		}
	}

	check(file.Primitives, `orRefused(() => {
		const method = {varuint32: "uvarint32", string: "text", bytes: "blob", float32bits: "float32"}[Type] ?? Type;
		const r = new wire.Reader(bytes(Hex)), value = r[method](), written = new wire.Writer()[method](value).bytes();
		// A float is spelled by its bits, and JavaScript need not keep those of a NaN.
		const bits = () => new wire.Reader(Number.isNaN(value) ? bytes(Hex) : new Uint8Array(Float32Array.of(value).buffer)).uint32();
		return {value: method === "float32" ? bits() : spell(value), used: r.offset, canonical: Number.isNaN(value) ? "NaN" : hex(written)};
	})`, func(want, got vector) bool {
		return want.Value == got.Value && want.Used == got.Used && got.Canonical == rewritten(t, want)
	})

	check(file.Frames, `orRefused(() => {
		const [frame] = wire.decodeFrames(bytes(Hex));
		return {...spell(frame), canonical: hex(wire.encodeFrame(frame))};
	})`, func(want, got vector) bool { got.Hex = want.Hex; return want == got })

	check(file.Messages, `control(Opcode, Hex)`, func(want, got vector) bool {
		fields, _ := got.Value.(map[string]any)
		if self, ok := fields["self"]; ok {
			fields["selfPlayerId"] = self
		}
		delete(fields, "self")
		delete(fields, "type")
		return cmp.Equal(want.Value, got.Value) && want.Canonical == got.Canonical && want.Opcode == got.Opcode
	})
}

// rewritten returns a primitive's bytes as a writer gives them: a padded varint,
// and a true other than 1, are read but never written.
func rewritten(t *testing.T, v vector) string {
	data, err := hex.DecodeString(v.Hex)
	if err != nil {
		t.Fatal(err)
	}
	var w protocol.Writer
	switch r := protocol.NewReader(data); v.Type {
	case "bool":
		w.Bool(r.Bool())
	case "varuint32", "varint32", "varint64":
		w.Uvarint64(r.Uvarint64())
	case "string", "bytes":
		w.Blob(r.Blob())
	default:
		if v.Type == "float32bits" && math.IsNaN(float64(r.Float32())) {
			return "NaN"
		}
		return v.Hex[:2*v.Used]
	}
	return hex.EncodeToString(w.Bytes())
}

func TestCodecBeyondTheVectors(t *testing.T) {
	t.Parallel()
	var w protocol.Writer
	w.Uint32(0xfedcba98)
	w.Uint64(math.MaxUint64 - 1)
	w.Uvarint64(math.MaxUint64)
	w.Text("\ufeffa")
	p, data := codecPage(t), hex.EncodeToString(w.Bytes())
	p.await(`hex(new wire.Writer().uint32(0xfedcba98).uint64(2n ** 64n - 2n).uvarint64(2n ** 64n - 1n).text("\ufeffa").bytes()) === %s`, data)
	p.await(`((r) => r.uint32() === 0xfedcba98 && r.uint64() === 2n ** 64n - 2n && r.uvarint64() === 2n ** 64n - 1n && r.text() === "\ufeffa")(new wire.Reader(bytes(%s)))`, data)
	for _, empty := range []protocol.Control{protocol.Join{}, protocol.Entered{}, protocol.View{}, protocol.Command{}} {
		p.await(`hex(wire.encodeControl({type: %s})) === %s`, reflect.TypeOf(empty).Name(), hex.EncodeToString(protocol.AppendControl(nil, empty)))
	}
}

// FuzzCodecsAgree has both codecs decode a control message. They must refuse the
// same bytes, and otherwise find the same fields under the same names.
func FuzzCodecsAgree(f *testing.F) {
	players := []protocol.Player{{ID: 1, Name: markup}, {ID: -2, Name: "世界", IsAI: true}}
	for _, m := range []protocol.Control{
		protocol.Heartbeat{ClientTimeMs: math.MinInt64},
		protocol.MatchFound{RoomID: "r", Version: 3, Self: 1, Players: players},
		protocol.Command{Seq: math.MaxUint32, Call: true, GameOpcode: 0x0102, Payload: []byte{7}},
		protocol.Answer{Seq: 9, Refused: true, Code: -100, Text: "no"},
		protocol.View{Tick: 5, Time: 1 << 60, Seq: 6, State: []byte{1, 2}},
		protocol.Roster{Players: players},
		protocol.Result{Reason: 2, Standings: []protocol.Standing{{Player: -1, Outcome: 3, Score: -7, Role: "mage"}}, Data: []byte{4}},
		protocol.Hello{Version: 1, Name: "Ann", Credentials: []byte{5}},
		protocol.Welcome{Version: 1, Name: "Ann", SilenceMs: 30_000, MaxPayload: 1 << 16},
		protocol.Join{Mode: 2, GameID: "g", Version: 3, Code: "c", Private: []byte{6}, Params: map[string]string{"a": "1", "b": "2"}},
		protocol.Waiting{GameID: "g", Version: 3, Code: "c", Taken: 4, Seats: 5, Owner: true, Names: []string{"Ann", ""}},
		protocol.Welcome{Version: 1, FrameRate: 120, FrameBurst: 240},
		protocol.Waiting{GameID: "g", Token: "t"},
		protocol.Begin{},
		protocol.Entered{RoomID: "r", GameID: "g", Version: 3, Code: "c", Self: 4, Token: "t", LastSeq: 5, Players: players},
		protocol.Resume{Token: "t"},
		protocol.Leave{},
		protocol.Leave{Token: "t"},
		protocol.Join{Queue: "q"},
		protocol.Waiting{Queue: "q"},
		protocol.Dismissed{Player: 1, Reason: 2, Code: 3, Text: "t"},
		protocol.Enqueue{Queue: "q", Cancel: true},
		protocol.Declined{Code: 3, Text: "t"},
	} {
		payload := m.Append(nil)
		f.Add(uint8(m.Opcode()), payload)
		f.Add(uint8(m.Opcode()), payload[:len(payload)/2])
	}
	f.Add(uint8(200), []byte{})
	p := codecPage(f)
	f.Fuzz(func(t *testing.T, opcode uint8, payload []byte) {
		data, err := p.try("control(%s, %s)", opcode, hex.EncodeToString(payload))
		var got vector
		if err != nil || json.Unmarshal(data, &got) != nil {
			t.Fatalf("%s: %v", data, err)
		}
		want, err := protocol.DecodeControl(protocol.Frame{Opcode: uint16(opcode), Payload: payload})
		if got.Refused != errors.Is(err, protocol.ErrMalformed) || (got.Value == nil) != (err != nil) {
			t.Fatalf("Go: %v; JavaScript: %s", err, data)
		}
		if fields, ok := got.Value.(map[string]any); ok {
			if name := reflect.TypeOf(want).Name(); fields["type"] != name || !sameValue(reflect.ValueOf(want), fields) {
				t.Fatalf("Go: %s %+v; JavaScript: %s", name, want, data)
			}
			// Go sorts params, and passes on text that is no UTF-8.
			if opcode != uint8(protocol.OpJoin) && !strings.Contains(got.Canonical, "efbfbd") && got.Canonical != hex.EncodeToString(want.Append(nil)) {
				t.Fatalf("Go writes %x, and JavaScript %s", want.Append(nil), got.Canonical)
			}
		}
	})
}

// sameValue reports whether a part of a Go message is what the page spelled.
func sameValue(v reflect.Value, spelled any) bool {
	list, _ := spelled.([]any)
	switch v.Kind() {
	case reflect.Struct:
		matched := 0
		for key, value := range spelled.(map[string]any) {
			field := v.FieldByNameFunc(func(name string) bool { return strings.EqualFold(name, key) })
			if field.IsValid() && sameValue(field, value) {
				matched++
			}
		}
		_, padded := v.Type().FieldByName("_")
		return matched == v.NumField() || padded && matched == v.NumField()-1
	case reflect.Slice:
		if data, ok := v.Interface().([]byte); ok {
			return spelled == hex.EncodeToString(data)
		}
		for i := range min(v.Len(), len(list)) {
			if !sameValue(v.Index(i), list[i]) {
				return false
			}
		}
		return v.Len() == len(list)
	case reflect.Map:
		pairs := map[any]any{}
		for _, pair := range list {
			pairs[pair.(map[string]any)["key"]] = pair.(map[string]any)["value"]
		}
		for key, value := range v.Seq2() {
			if utf8.ValidString(key.String()) && !strings.Contains(key.String(), "\ufffd") && !sameValue(value, pairs[key.String()]) {
				return false
			}
		}
		return true
	case reflect.String:
		return spelled == v.String() || !utf8.ValidString(v.String())
	}
	want, _ := json.Marshal(v.Interface())
	got, _ := json.Marshal(spelled)
	return string(want) == strings.Trim(string(got), `"`)
}
