package wiretest

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/protocol"
)

// equal is reflect.DeepEqual for which nil equals empty, and NaN itself. go-cmp would
// take exponential time on deeply nested slices.
func equal(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() || a.Type() != b.Type() {
		return !a.IsValid() && !b.IsValid()
	}
	same := true
	switch a.Kind() {
	case reflect.Float32, reflect.Float64:
		return a.Float() == b.Float() || math.IsNaN(a.Float()) && math.IsNaN(b.Float())
	case reflect.Pointer, reflect.Interface:
		return equal(a.Elem(), b.Elem())
	case reflect.Func: // a skipped field
		return a.IsNil() && b.IsNil()
	case reflect.Struct:
		for i := range a.NumField() {
			same = same && equal(a.Field(i), b.Field(i))
		}
	case reflect.Array, reflect.Slice:
		same = a.Len() == b.Len()
		for i := range a.Len() {
			same = same && equal(a.Index(i), b.Index(i))
		}
	case reflect.Map:
		same = a.Len() == b.Len()
		for key, value := range a.Seq2() {
			same = same && equal(value, b.MapIndex(key))
		}
	default:
		return a.Equal(b)
	}
	return same
}

func wantEqual(t rapid.TB, got, want Codec, when string) {
	t.Helper()
	if !equal(reflect.ValueOf(got), reflect.ValueOf(want)) {
		t.Fatalf("%s, the value is\n%+v, want\n%+v", when, got, want)
	}
}

func name(root Codec) string { return reflect.TypeOf(root).Elem().Name() }

// damaged draws data with bytes changed, added or cut off.
func damaged(data []byte) *rapid.Generator[[]byte] {
	odd := rapid.SampledFrom([][]byte{{0}, {1}, {2}, {0x7f}, {0x80}, {0xff}, {0x80, 0}, {0xff, 0xff, 0x03}, {0xff, 0xff, 0xff, 0xff, 0x0f}, bytes.Repeat([]byte{0xff}, 9)})
	return rapid.Custom(func(t *rapid.T) []byte {
		data := slices.Clone(data)
		for range rapid.IntRange(1, 2).Draw(t, "edits") {
			// A remainder spreads the edits evenly, where rapid would favour the start.
			at := int(rapid.Uint32().Draw(t, "at") * 2654435761 >> 8 % uint32(len(data)+1))
			end := min(at+rapid.SampledFrom([]int{1, 1, 1, 0, len(data)}).Draw(t, "length"), len(data))
			data = slices.Replace(data, at, end, rapid.OneOf(odd, rapid.SliceOfN(rapid.Byte(), 0, 1)).Draw(t, "bytes")...)
		}
		return data
	})
}

// Check runs the properties of every type in Go.
func (s Set) Check(t *testing.T) {
	for _, root := range s.Roots {
		t.Run(name(root), rapid.MakeCheck(func(t *rapid.T) {
			v := s.values(root).Draw(t, "value")
			data := v.Append([]byte("before"))[len("before"):]
			back := s.values(root).Draw(t, "what Decode must replace")
			input := slices.Clone(data)
			if err := back.Decode(input); err != nil {
				t.Fatalf("%x does not decode: %v", data, err)
			}
			clear(input)
			wantEqual(t, back, v, "after a round trip")
			// The copy's maps were filled in another order.
			if again := back.Append(nil); !bytes.Equal(again, data) {
				t.Fatalf("equal values give %x and %x", data, again)
			}
			if !s.Extensible(root) {
				cut := rapid.IntRange(-1, len(data)-1).Draw(t, "cut")
				if cut >= 0 && back.Decode(data[:cut]) == nil || back.Decode(append(data, 0)) == nil {
					t.Fatalf("%x is accepted when cut at %d, or with a byte after it", data, cut)
				}
				wantEqual(t, back, v, "after a failure")
			}
			CheckInput(t, root, damaged(data).Draw(t, "damaged"))
		}))
	}
}

// CheckInput decodes any bytes as root's type. They must be refused as malformed or
// give a value that round-trips, and take no more memory than they can account for.
func CheckInput(t rapid.TB, root Codec, data []byte) {
	// A byte can stand for an empty map, and a map's smallest table has 8 entries.
	const slack, perByte = 4096, 512
	v := fresh(root)
	var err error
	used := uint64(math.MaxUint64)
	// The counter covers the whole process, so a run may be charged for another's work.
	for try := 0; used > slack+perByte*uint64(len(data)); try++ {
		if try == 3 {
			t.Fatalf("decoding %.100x... of %d bytes allocated %d", data, len(data), used)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err = v.Decode(data)
		runtime.ReadMemStats(&after)
		used = after.TotalAlloc - before.TotalAlloc
	}
	if err != nil {
		if !errors.Is(err, protocol.ErrMalformed) {
			t.Fatalf("%v does not match ErrMalformed", err)
		}
		return
	}
	back := fresh(root)
	if err := back.Decode(v.Append(nil)); err != nil {
		t.Fatalf("%x is accepted, and its value does not decode: %v", data, err)
	}
	wantEqual(t, back, v, "after a round trip of what was accepted")
}
