package rpc_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"flag"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/rpc"
)

// TestMain seeds the properties. The flag -rapid.seed still overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func unhex(s string) []byte {
	return must(hex.DecodeString(strings.ReplaceAll(s, " ", "")))
}

var vectors = []struct {
	bytes  string
	packet rpc.Packet
}{
	{"01 00", rpc.Packet{}},
	{"01 40 00 00 00 01 00 00 27 11 00 02 7b 7d", rpc.Packet{Type: rpc.Request, Seq: 1, ProtoID: 10001, Body: []byte("{}")}},
	{"01 80 00 00 00 01 00 00 27 11 00 02 7b 7d", rpc.Packet{Type: rpc.Response, Seq: 1, ProtoID: 10001, Body: []byte("{}")}},
	{"01 c0 00 00 27 13 00 02 7b 7d", rpc.Packet{Type: rpc.Push, ProtoID: 10003, Body: []byte("{}")}},
	{"01 60 f1 02 03 04 f5 06 07 08 00 00", rpc.Packet{Type: rpc.Request, Compressed: true, Seq: 0xf1020304, ProtoID: 0xf5060708}},
	{"01 d0 00 00 00 00 00 01 aa", rpc.Packet{Type: rpc.Push, Encrypted: true, Body: []byte{0xaa}}},
}

func TestVectors(t *testing.T) {
	for _, v := range vectors {
		want := unhex(v.bytes)
		if got, err := rpc.AppendPacket([]byte{9}, v.packet); err != nil || !bytes.Equal(got, append([]byte{9}, want...)) {
			t.Errorf("AppendPacket(09, %+v) = % x, %v; want 09 %s", v.packet, got, err, v.bytes)
		}
		p, n, err := rpc.DecodePacket(append(want, 0xff))
		if err != nil || n != len(want) || !cmp.Equal(p, v.packet) || cap(p.Body) != len(p.Body) {
			t.Errorf("DecodePacket(%s ff) = %+v, %d, %v", v.bytes, p, n, err)
		}
	}
}

func TestEveryPrefixIsTruncated(t *testing.T) {
	for _, v := range vectors {
		data := unhex(v.bytes)
		for n := range len(data) {
			_, _, err := rpc.DecodePacket(data[:n])
			wantErr(t, err, protocol.ErrMalformed, io.ErrUnexpectedEOF)
			if _, err = rpc.NewPacketReader(bytes.NewReader(data[:n])).Next(); n == 0 {
				wantErr(t, err, io.EOF)
			} else {
				wantErr(t, err, protocol.ErrMalformed, io.ErrUnexpectedEOF)
			}
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	for input, want := range map[string]string{
		"02":    "at offset 0: the magic is 0x02",
		"00 00": "at offset 0: the magic is 0x00",
		"01 41": "at offset 1: flags 0x41 set reserved bits",
		"01 08": "at offset 1: flags 0x08 set reserved bits",
		"01 20": "at offset 1: a heartbeat has flags 0x20",
		"01 10": "at offset 1: a heartbeat has flags 0x10",
	} {
		_, n, err := rpc.DecodePacket(unhex(input))
		wantErr(t, err, protocol.ErrMalformed)
		if n != 0 || errors.Is(err, io.ErrUnexpectedEOF) || !strings.Contains(err.Error(), want) {
			t.Errorf("DecodePacket(%s) = %d, %v; want %q", input, n, err, want)
		}
	}
}

func TestAppendRefuses(t *testing.T) {
	for _, p := range []rpc.Packet{
		{Type: 4}, {Compressed: true}, {Encrypted: true}, {Seq: 1}, {ProtoID: 1}, {Body: []byte{1}}, {Type: rpc.Push, Seq: 1},
	} {
		if dst, err := rpc.AppendPacket([]byte{9}, p); !errors.Is(err, protocol.ErrMalformed) || len(dst) != 1 {
			t.Errorf("AppendPacket(09, %+v) = % x, %v", p, dst, err)
		}
	}
}

func TestLongestBody(t *testing.T) {
	data := must(rpc.AppendPacket(nil, rpc.Packet{Type: rpc.Push, Body: make([]byte, 65535)}))
	if p, err := rpc.NewPacketReader(bytes.NewReader(data)).Next(); err != nil || len(p.Body) != 65535 {
		t.Errorf("read %d bytes, %v", len(p.Body), err)
	}
	if dst, err := rpc.AppendPacket(nil, rpc.Packet{Type: rpc.Push, Body: make([]byte, 65536)}); !errors.Is(err, rpc.ErrTooLarge) || dst != nil {
		t.Errorf("one byte more gave %d bytes, %v", len(dst), err)
	}
}

func TestReaderErrorsStick(t *testing.T) {
	broken := errors.New("broken")
	for want, stream := range map[string]io.Reader{
		"at offset 2: the magic": bytes.NewReader(unhex("01 00 07 01 00")),
		"broken":                 io.MultiReader(bytes.NewReader(unhex("01 00 01 40")), iotest.ErrReader(broken)),
	} {
		r := rpc.NewPacketReader(stream)
		must(r.Next())
		for range 2 {
			if _, err := r.Next(); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

var anyPacket = rapid.Custom(func(t *rapid.T) rpc.Packet {
	p := rpc.Packet{Type: rpc.Type(rapid.IntRange(0, 3).Draw(t, "type"))}
	if p.Type == rpc.Heartbeat {
		return p
	}
	if p.Type != rpc.Push {
		p.Seq = rapid.Uint32().Draw(t, "seq")
	}
	p.Compressed, p.Encrypted = rapid.Bool().Draw(t, "compressed"), rapid.Bool().Draw(t, "encrypted")
	p.ProtoID = rapid.Uint32().Draw(t, "id")
	unit := rapid.SliceOfN(rapid.Byte(), 0, 16).Draw(t, "unit")
	if len(unit) > 0 {
		p.Body = bytes.Repeat(unit, rapid.SampledFrom([]int{1, 1, 20, 4095}).Draw(t, "repeats"))
	}
	return p
})

func TestRoundTripUnderAnyChunking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		packets := rapid.SliceOfN(anyPacket, 0, 8).Draw(t, "packets")
		var stream []byte
		for _, p := range packets {
			stream = must(rpc.AppendPacket(stream, p))
		}
		var chunks []io.Reader
		for len(stream) > 0 {
			n := rapid.IntRange(1, len(stream)).Draw(t, "chunk")
			chunks, stream = append(chunks, bytes.NewReader(stream[:n])), stream[n:]
		}
		r := rpc.NewPacketReader(iotest.DataErrReader(io.MultiReader(chunks...)))
		for _, want := range packets {
			if got, err := r.Next(); err != nil || !cmp.Equal(got, want, cmp.Comparer(bytes.Equal)) {
				t.Fatalf("got %+v, %v; want %+v", got, err, want)
			}
		}
		if _, err := r.Next(); !errors.Is(err, io.EOF) {
			t.Fatalf("after the last packet: %v", err)
		}
	})
}

// FuzzDecodePacket checks that the decoder and the stream reader agree, and
// that each packet has only one spelling.
func FuzzDecodePacket(f *testing.F) {
	for _, v := range vectors {
		f.Add(unhex(v.bytes + v.bytes))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r := rpc.NewPacketReader(iotest.OneByteReader(bytes.NewReader(data)))
		for len(data) > 0 {
			p, n, err := rpc.DecodePacket(data)
			streamed, streamErr := r.Next()
			if err != nil {
				wantErr(t, err, protocol.ErrMalformed)
				wantErr(t, streamErr, protocol.ErrMalformed)
				if errors.Is(err, io.ErrUnexpectedEOF) != errors.Is(streamErr, io.ErrUnexpectedEOF) {
					t.Fatalf("decoder: %v; reader: %v", err, streamErr)
				}
				return
			}
			if streamErr != nil || !cmp.Equal(p, streamed, cmp.Comparer(bytes.Equal)) {
				t.Fatalf("decoder: %+v; reader: %+v, %v", p, streamed, streamErr)
			}
			if again := must(rpc.AppendPacket(nil, p)); !bytes.Equal(again, data[:n]) {
				t.Fatalf("% x encodes again as % x", data[:n], again)
			}
			data = data[n:]
		}
	})
}

func BenchmarkPacket(b *testing.B) {
	p := rpc.Packet{Type: rpc.Request, Seq: 1, ProtoID: 10001, Body: make([]byte, 64)}
	var buf []byte
	b.ReportAllocs()
	for b.Loop() {
		buf = must(rpc.AppendPacket(buf[:0], p))
		if _, _, err := rpc.DecodePacket(buf); err != nil {
			b.Fatal(err)
		}
	}
}
