package protocol_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/protocol"
)

// readFrames returns the frames of a stream, and the error that ended it.
func readFrames(src io.Reader, limit int) ([]protocol.Frame, error) {
	var frames []protocol.Frame
	for fr := protocol.NewFrameReader(src, limit); ; {
		f, err := fr.Next()
		if err != nil {
			if _, again := fr.Next(); !errors.Is(again, err) {
				return frames, errors.New("the error did not stick")
			}
			return frames, err
		}
		f.Payload = slices.Clone(f.Payload)
		frames = append(frames, f)
	}
}

func TestAnyChunkingGivesTheSameFrames(t *testing.T) {
	frames := rapid.SliceOf(rapid.Custom(func(t *rapid.T) protocol.Frame {
		return protocol.Frame{Channel: protocol.Channel(rapid.Byte().Draw(t, "channel")), Opcode: rapid.Uint16().Draw(t, "opcode"), Payload: blobs().Draw(t, "payload")}
	}))
	rapid.Check(t, func(t *rapid.T) {
		want := frames.Draw(t, "frames")
		var stream []byte
		for _, f := range want {
			stream = protocol.AppendFrame(stream, f)
		}
		var chunks []io.Reader
		for _, n := range rapid.SliceOf(rapid.IntRange(0, 700)).Draw(t, "chunks") {
			n = min(n, len(stream))
			chunks, stream = append(chunks, bytes.NewReader(stream[:n])), stream[n:]
		}
		src := io.MultiReader(append(chunks, bytes.NewReader(stream))...)
		wrappers := []func(io.Reader) io.Reader{iotest.HalfReader, iotest.OneByteReader, iotest.DataErrReader}
		got, err := readFrames(wrappers[rapid.IntRange(0, 2).Draw(t, "reader")](src), 1<<20)
		if err != io.EOF { //nolint:errorlint // it must be io.EOF itself
			t.Fatal(err)
		}
		if !slices.EqualFunc(got, want, func(a, b protocol.Frame) bool {
			return a.Channel == b.Channel && a.Opcode == b.Opcode && bytes.Equal(a.Payload, b.Payload)
		}) {
			t.Fatalf("read %v", got)
		}
	})
}

type silentReader struct{}

func (silentReader) Read([]byte) (int, error) { return 0, nil }

func TestHowAStreamEnds(t *testing.T) {
	broken := errors.New("broken")
	frame := protocol.AppendFrame(nil, protocol.Frame{Payload: make([]byte, 10)})
	then := func(data []byte, rest io.Reader) io.Reader { return io.MultiReader(bytes.NewReader(data), rest) }
	for name, c := range map[string]struct {
		src           io.Reader
		limit, frames int
		want          error
	}{
		"at the limit":            {bytes.NewReader(frame), 10, 1, io.EOF},
		"past it, by header only": {then(frame[:4], iotest.ErrReader(broken)), 9, 0, protocol.ErrFrameTooLarge},
		"inside a frame":          {then(frame, bytes.NewReader(frame[:5])), 10, 1, io.ErrUnexpectedEOF},
		"with its own error":      {then(frame, iotest.ErrReader(broken)), 10, 1, broken},
		"never":                   {silentReader{}, 10, 0, io.ErrNoProgress},
	} {
		if got, err := readFrames(c.src, c.limit); len(got) != c.frames || !errors.Is(err, c.want) {
			t.Errorf("%s: %d frames and %v", name, len(got), err)
		}
	}
}

func FuzzFrames(f *testing.F) {
	for _, v := range loadVectors(f).Frames {
		f.Add([]byte(v.Hex))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var got []protocol.Frame
		var streamErr error
		proptest.BoundAlloc(t, len(data), 4096, func() { got, streamErr = readFrames(bytes.NewReader(data), math.MaxInt) })
		var want []protocol.Frame
		for len(data) > 0 {
			f, n, err := protocol.DecodeFrame(data)
			if err != nil {
				break
			}
			want, data = append(want, f), data[n:]
		}
		wantEqual(t, got, want)
		if (len(data) > 0) != errors.Is(streamErr, protocol.ErrMalformed) {
			t.Errorf("%d bytes remain, and the stream ended with %v", len(data), streamErr)
		}
	})
}
