package wire_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/wire"
)

func TestMain(m *testing.M) { proptest.Main(m) }

// sameAsProtocol makes the reads that kinds name with both Readers, which must agree.
func sameAsProtocol(t rapid.TB, kinds, data []byte) {
	ours, theirs := wire.NewReader(data), protocol.NewReader(data)
	reads := []func() bool{
		func() bool { return ours.Bool() == theirs.Bool() },
		func() bool { return ours.Uint8() == theirs.Uint8() },
		func() bool {
			want := binary.LittleEndian.AppendUint16(nil, theirs.Uint16())
			return bytes.Equal(ours.Row(2), want) || theirs.Err() != nil
		},
		func() bool { return ours.Uint16() == theirs.Uint16() },
		func() bool { return math.Float32bits(ours.Float32()) == theirs.Uint32() },
		func() bool { return math.Float64bits(ours.Float64()) == theirs.Uint64() },
		func() bool { return ours.Uvarint32() == theirs.Uvarint32() },
		func() bool { return ours.Uvarint64() == theirs.Uvarint64() },
		func() bool { return wire.Zigzag[int32](ours.Uvarint32()) == theirs.Varint32() },
		func() bool { return wire.Zigzag[int64](ours.Uvarint64()) == theirs.Varint64() },
		func() bool { return ours.String("", 0) == theirs.Text() },
		func() bool { return bytes.Equal(ours.Bytes("", 0), theirs.Blob()) },
	}
	for i, kind := range kinds {
		if !reads[int(kind)%len(reads)]() || ours.OK() != (theirs.Err() == nil) || ours.More() != (theirs.Remaining() > 0) {
			t.Fatalf("the readers differ at read %d", i)
		}
	}
	got, want := ours.End(), theirs.End()
	for _, kind := range []error{nil, protocol.ErrMalformed, io.ErrUnexpectedEOF} {
		if errors.Is(got, kind) != errors.Is(want, kind) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestReaderAgreesWithProtocol(t *testing.T) {
	anyByte := rapid.OneOf(rapid.Byte(), rapid.SampledFrom([]byte{0x0f, 0x10, 0x80, 0xff, 0xff, 0xff}))
	rapid.Check(t, func(t *rapid.T) {
		sameAsProtocol(t, rapid.SliceOf(rapid.Byte()).Draw(t, "kinds"), rapid.SliceOfN(anyByte, 0, 100).Draw(t, "data"))
	})
}

func FuzzReader(f *testing.F) {
	f.Add([]byte{6, 10}, []byte{0xff, 0xff, 0xff, 0xff, 0x0f, 1, 'a'})
	f.Add([]byte{6}, []byte{0xff, 0xff, 0xff, 0xff, 0x10})
	f.Add([]byte{7}, append(bytes.Repeat([]byte{0xff}, 9), 2))
	f.Fuzz(func(t *testing.T, kinds, data []byte) { sameAsProtocol(t, kinds, data) })
}

func TestNamedNumbersGiveProtocolsBytes(t *testing.T) {
	type (
		chips int16
		id    uint32
		speed float32
	)
	rapid.Check(t, func(t *rapid.T) {
		c, i, s := rapid.Int16().Draw(t, "chips"), rapid.Uint32().Draw(t, "id"), rapid.Float32().Draw(t, "speed")
		var w protocol.Writer
		w.Varint32(int32(c))
		w.Uint16(uint16(c))
		w.Uvarint32(i)
		w.Uint32(i)
		w.Float32(s)
		got := wire.AppendFixed16(wire.AppendVarint(nil, chips(c)), chips(c))
		got = wire.AppendFloat32(wire.AppendFixed32(wire.AppendUvarint(got, id(i)), id(i)), speed(s))
		if !bytes.Equal(got, w.Bytes()) {
			t.Fatalf("got %x, want %x", got, w.Bytes())
		}
	})
}

func TestStringsOutliveTheirNeighboursAndTheInput(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOf(rapid.StringN(0, 80, -1)).Draw(t, "texts")
		var data []byte
		for _, text := range texts {
			data = wire.AppendText(data, text)
		}
		r, got := wire.NewReader(data), make([]string, len(texts))
		for i := range got {
			got[i] = r.String("", 0)
		}
		clear(data)
		if err := r.End(); err != nil || !slices.Equal(got, texts) {
			t.Fatalf("got %q: %v", got, err)
		}
	})
}

func TestALimitHoldsForAStringBesideAnother(t *testing.T) {
	r := wire.NewReader([]byte("\x01a\x02bc\x03def"))
	if got := r.String("A", 2) + r.String("B", 2) + r.String("C", 2); got != "abc" || !strings.Contains(r.End().Error(), "C has length 3") {
		t.Errorf("got %q: %v", got, r.End())
	}
}

func TestEachRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Int8(), 0, 40).Draw(t, "values")
		r, got := wire.NewReader(wire.AppendEach([]byte{7}, values)), make([]int8, len(values))
		first := r.Uint8()
		wire.ReadEach(r, got)
		if err := r.End(); err != nil || first != 7 || !slices.Equal(got, values) {
			t.Fatalf("got %d, %v: %v", first, got, err)
		}
	})
}

func TestKeysAreSortedHoweverMany(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := rapid.MapOf(rapid.String(), rapid.Bool()).Draw(t, "map")
		want := slices.Sorted(maps.Keys(m))
		if !slices.Equal(wire.SortedKeys(make([]string, 0, 2), m), want) || !slices.Equal(wire.SortedKeysFunc(nil, m, strings.Compare), want) {
			t.Fatal("the keys are out of order")
		}
	})
}

func TestSteps(t *testing.T) {
	const maxSteps = 1<<53 - 1
	for v, want := range map[float64]float64{
		0.125: 0, 0.375: 0.5, -0.375: -0.5, 0.3: 0.25, math.NaN(): 0, math.Inf(1): maxSteps / 4.0, -1e300: -maxSteps / 4.0,
	} {
		r := wire.NewReader(wire.AppendSteps(nil, v, 4))
		if got := wire.Steps[float64](r, 4); got != want || r.End() != nil {
			t.Errorf("%v reads back as %v, want %v: %v", v, got, want, r.End())
		}
	}
}

func TestTheFirstFailureIsKept(t *testing.T) {
	r := wire.NewReader([]byte{0x80, 0x02, 9})
	wire.Narrow[uint8](r, r.Uvarint32())
	r.Check("later", errors.New("another failure"))
	if r.Uint8() != 0 || r.Elements("", 1, 0) != 0 || r.Optional(0) || !strings.Contains(r.End().Error(), "offset 2: a number is too large") {
		t.Error(r.End())
	}
}

func TestOwnCodecs(t *testing.T) {
	broken := errors.New("broken")
	r := wire.NewReader(wire.AppendMarshaled(nil, func() ([]byte, error) { return []byte("own"), nil }))
	r.Nested("T.F", func(data []byte) error { return errors.Join(broken, errors.New(string(data))) })
	if err := r.End(); !errors.Is(err, broken) || !errors.Is(err, protocol.ErrMalformed) || !strings.HasSuffix(err.Error(), "T.F: broken\nown") {
		t.Error(err)
	}
	defer func() {
		if err, _ := recover().(error); !errors.Is(err, broken) {
			t.Errorf("a failure to encode gives %v", err)
		}
	}()
	wire.AppendBinary(nil, func([]byte) ([]byte, error) { return nil, broken })
}
