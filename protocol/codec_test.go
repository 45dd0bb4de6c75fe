package protocol_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/protocol"
)

// field is a drawn value that writes itself, and checks that it reads back.
type field struct {
	write func(*protocol.Writer)
	check func(*rapid.T, *protocol.Reader)
}

func fieldOf[T any](values *rapid.Generator[T], write func(*protocol.Writer, T), read func(*protocol.Reader) T) *rapid.Generator[field] {
	return rapid.Map(values, func(v T) field {
		return field{
			write: func(w *protocol.Writer) { write(w, v) },
			check: func(t *rapid.T, r *protocol.Reader) {
				if got := read(r); r.Err() == nil {
					wantEqual(t, got, v)
				}
			},
		}
	})
}

// blobs have lengths on both sides of where the length gains a byte.
func blobs() *rapid.Generator[[]byte] {
	return rapid.OneOf(rapid.SliceOf(rapid.Byte()), rapid.Custom(func(t *rapid.T) []byte {
		n := rapid.SampledFrom([]int{127, 128, 129, 600, 16383, 16384}).Draw(t, "length")
		return bytes.Repeat(rapid.SliceOfN(rapid.Byte(), 3, 3).Draw(t, "pattern"), n)[:n]
	}))
}

func TestPrimitivesRoundTripAndAnyCutFails(t *testing.T) {
	type w = protocol.Writer
	type r = protocol.Reader
	fields := rapid.SliceOfN(rapid.OneOf(
		fieldOf(rapid.Bool(), (*w).Bool, (*r).Bool),
		fieldOf(rapid.Uint8(), (*w).Uint8, (*r).Uint8),
		fieldOf(rapid.Uint16(), (*w).Uint16, (*r).Uint16),
		fieldOf(rapid.Uint32(), (*w).Uint32, (*r).Uint32),
		fieldOf(rapid.Uint64(), (*w).Uint64, (*r).Uint64),
		fieldOf(rapid.Uint32(), (*w).Uvarint32, (*r).Uvarint32),
		fieldOf(rapid.Uint64(), (*w).Uvarint64, (*r).Uvarint64),
		fieldOf(rapid.Int32(), (*w).Varint32, (*r).Varint32),
		fieldOf(rapid.Int64(), (*w).Varint64, (*r).Varint64),
		fieldOf(rapid.Uint32(), func(w *w, v uint32) { w.Float32(math.Float32frombits(v)) }, func(r *r) uint32 { return math.Float32bits(r.Float32()) }),
		fieldOf(rapid.String(), (*w).Text, (*r).Text),
		fieldOf(blobs(), (*w).Blob, (*r).Blob),
		fieldOf(blobs(), func(w *w, v []byte) { w.BlobFunc(func(dst []byte) []byte { return append(dst, v...) }) }, (*r).Blob),
	), 1, 12)
	rapid.Check(t, func(t *rapid.T) {
		var out protocol.Writer
		all := fields.Draw(t, "fields")
		for _, f := range all {
			f.write(&out)
		}
		read := func(data []byte) error {
			in := protocol.NewReader(data)
			for _, f := range all {
				f.check(t, in)
			}
			return in.End()
		}
		if err := read(out.Bytes()); err != nil {
			t.Fatal(err)
		}
		err := read(out.Bytes()[:rapid.IntRange(0, len(out.Bytes())-1).Draw(t, "cut")])
		if !errors.Is(err, protocol.ErrMalformed) || !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatalf("a cut gave %v", err)
		}
	})
}

func TestReaderKeepsItsFirstFailure(t *testing.T) {
	r := protocol.NewReader([]byte{7, 0xff, 0xff, 0xff, 0xff, 0x10, 1, 2})
	r.Uint8()
	r.Uvarint32()
	first := r.Err()
	if first == nil || !strings.Contains(first.Error(), "offset 1") || errors.Is(first, io.ErrUnexpectedEOF) {
		t.Fatalf("an overflow gave %v", first)
	}
	r.Fail(errors.New("later"))
	if r.Uint8() != 0 || r.Blob() != nil || r.Remaining() != 0 || r.Offset() != 1 || !errors.Is(r.End(), first) {
		t.Errorf("after a failure: offset %d, %d remaining, %v", r.Offset(), r.Remaining(), r.Err())
	}
}

func TestReaderLimits(t *testing.T) {
	for name, c := range map[string]struct {
		data []byte
		read func(*protocol.Reader)
		ok   bool
	}{
		"count that fits":        {[]byte{2, 0, 0, 0, 0}, func(r *protocol.Reader) { r.Count(2) }, true},
		"count one byte short":   {[]byte{2, 0, 0, 0}, func(r *protocol.Reader) { r.Count(2) }, false},
		"count of empty things":  {[]byte{1}, func(r *protocol.Reader) { r.Count(0) }, false},
		"count that would wrap":  {[]byte{0x80, 0x80, 0x80, 0x80, 0x08}, func(r *protocol.Reader) { r.Count(math.MaxInt) }, false},
		"largest 64-bit varint":  {append(bytes.Repeat([]byte{0xff}, 9), 1), func(r *protocol.Reader) { r.Uvarint64() }, true},
		"65-bit varint":          {append(bytes.Repeat([]byte{0xff}, 9), 2), func(r *protocol.Reader) { r.Uvarint64() }, false},
		"bytes after last field": {[]byte{1, 2}, func(r *protocol.Reader) { r.Uint8(); _ = r.End() }, false},
	} {
		r := protocol.NewReader(c.data)
		if c.read(r); (r.Err() == nil) != c.ok {
			t.Errorf("%s: %v", name, r.Err())
		}
	}
}

func TestBlobCannotGrowIntoItsNeighbour(t *testing.T) {
	data := []byte{1, 'a', 'b'}
	_ = append(protocol.NewReader(data).Blob(), 'x')
	wantEqual(t, data, []byte{1, 'a', 'b'})
}

func controlMessages() *rapid.Generator[protocol.Control] {
	return rapid.OneOf(
		message[protocol.Heartbeat](), message[protocol.MatchRequest](), message[protocol.MatchFound](), message[protocol.GameInput](),
		message[protocol.Snapshot](), message[protocol.RoomEnd](), message[protocol.Error](), message[protocol.Command](),
		message[protocol.Answer](), message[protocol.View](), message[protocol.Roster](), message[protocol.Result](),
	)
}

func message[M protocol.Control]() *rapid.Generator[protocol.Control] {
	return rapid.Map(rapid.Make[M](), func(m M) protocol.Control { return m })
}

func TestMessagesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := controlMessages().Draw(t, "message")
		frame := protocol.Frame{Opcode: m.Opcode(), Payload: m.Append(nil)}
		wantEqual(t, protocol.AppendControl([]byte("x"), m), protocol.AppendFrame([]byte("x"), frame))

		cut := frame
		cut.Payload = cut.Payload[:rapid.IntRange(0, len(cut.Payload)-1).Draw(t, "cut")]
		if _, err := protocol.DecodeControl(cut); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatalf("a cut gave %v", err)
		}
		frame.Payload = append(frame.Payload, rapid.SliceOf(rapid.Byte()).Draw(t, "later fields")...)
		got, err := protocol.DecodeControl(frame)
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, got, m)
	})
}

func TestFramesPrintOnOneLine(t *testing.T) {
	for want, f := range map[string]protocol.Frame{
		`game 0x0102 [aa]`:                  {Channel: 1, Opcode: 0x0102, Payload: []byte{0xaa}},
		`channel 9 0x0001 []`:               {Channel: 9, Opcode: 1},
		`Error code=1 message="a\n\x1b[2J"`: {Opcode: 7, Payload: protocol.Error{Code: 1, Message: "a\n\x1b[2J"}.Append(nil)},
	} {
		wantEqual(t, f.String(), want)
	}
	rapid.Check(t, func(t *rapid.T) {
		m := controlMessages().Draw(t, "message")
		if text := (protocol.Frame{Opcode: m.Opcode(), Payload: m.Append(nil)}).String(); strings.ContainsAny(text, "\n\r\x1b") || strings.HasPrefix(text, "control") {
			t.Fatalf("printed as %q", text)
		}
	})
	if _, err := protocol.DecodeControl(protocol.Frame{Opcode: 0xffff}); !errors.Is(err, protocol.ErrUnknownOpcode) {
		t.Errorf("an unknown opcode gave %v", err)
	}
}

func TestAllocations(t *testing.T) {
	found := protocol.MatchFound{RoomID: "room", Players: []protocol.Player{{ID: 1, Name: "ann"}, {ID: -1, Name: "bot", IsAI: true}}}
	snapshot := protocol.Snapshot{Tick: 9, State: make([]byte, 300)}
	buf, foundBytes, frame := make([]byte, 0, 1024), found.Append(nil), protocol.AppendControl(nil, snapshot)
	stream := bytes.NewReader(nil)
	frames := protocol.NewFrameReader(stream, 1024)
	for name, c := range map[string]struct {
		want float64
		run  func()
	}{
		"encode a message":  {0, func() { buf = protocol.AppendControl(buf[:0], found) }},
		"encode a long one": {0, func() { buf = protocol.AppendControl(buf[:0], snapshot) }},
		"encode by Writer":  {0, func() { w := protocol.NewWriter(buf[:0]); w.Text("a"); w.Varint64(-1); buf = w.Bytes() }},
		"decode a frame":    {0, func() { f, _, _ := protocol.DecodeFrame(frame); _ = snapshot.Decode(f.Payload) }},
		"read a stream":     {0, func() { stream.Reset(frame); _, _ = frames.Next() }},
		"decode MatchFound": {2, func() { _ = found.Decode(foundBytes) }},
	} {
		if got := testing.AllocsPerRun(50, c.run); got > c.want {
			t.Errorf("%s: %v allocations, want %v", name, got, c.want)
		}
	}
}

func FuzzControl(f *testing.F) {
	for _, v := range loadVectors(f).Messages {
		f.Add(uint8(v.Opcode), []byte(v.Hex))
	}
	f.Fuzz(func(t *testing.T, opcode uint8, payload []byte) {
		frame := protocol.Frame{Opcode: uint16(opcode), Payload: payload}
		var m protocol.Control
		var err error
		proptest.BoundAlloc(t, len(payload), 4096, func() { m, err = protocol.DecodeControl(frame) })
		if text := frame.String(); strings.Contains(text, "\n") {
			t.Errorf("printed as %q", text)
		}
		if err != nil {
			if !errors.Is(err, protocol.ErrMalformed) && !errors.Is(err, protocol.ErrUnknownOpcode) {
				t.Fatal(err)
			}
			return
		}
		again, err := protocol.DecodeControl(protocol.Frame{Opcode: m.Opcode(), Payload: m.Append(nil)})
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, again, m)
	})
}

func FuzzPrimitives(f *testing.F) {
	types := []string{"bool", "uint8", "uint16", "varuint32", "varint32", "varint64", "string", "bytes", "float32bits"}
	for i, v := range loadVectors(f).Primitives {
		f.Add([]byte{byte(i)}, []byte(v.Hex))
	}
	f.Fuzz(func(t *testing.T, layout, data []byte) {
		var first, second protocol.Writer
		r := protocol.NewReader(data)
		for _, b := range layout {
			copyPrimitive(types[int(b)%len(types)], r, &first)
		}
		if r.Err() == nil && len(first.Bytes()) > r.Offset() {
			t.Errorf("%d bytes were read and %d written", r.Offset(), len(first.Bytes()))
		}
		r = protocol.NewReader(first.Bytes())
		for _, b := range layout {
			copyPrimitive(types[int(b)%len(types)], r, &second)
		}
		if r.End() != nil || !bytes.Equal(first.Bytes(), second.Bytes()) {
			t.Errorf("%x became %x: %v", first.Bytes(), second.Bytes(), r.Err())
		}
	})
}

func TestUvarint64AgreesWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := rapid.SliceOfN(rapid.ByteMin(0x80), 0, 10).Draw(t, "start")
		data = append(data, rapid.SliceOfN(rapid.Byte(), 0, 10).Draw(t, "rest")...)
		for cut := range len(data) + 1 {
			want, size := binary.Uvarint(data[:cut])
			r := protocol.NewReader(data[:cut])
			if got := r.Uvarint64(); got != want || r.Offset() != max(size, 0) || (r.Err() == nil) != (size > 0) {
				t.Fatalf("%x gave %d in %d bytes (%v), not %d in %d", data[:cut], got, r.Offset(), r.Err(), want, size)
			}
		}
	})
}
