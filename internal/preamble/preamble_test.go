package preamble_test

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/internal/preamble"
	"github.com/minigame/minigame/internal/proptest"
)

func TestMain(m *testing.M) { proptest.Main(m) }

var errMalformed, errNewer = errors.New("malformed"), errors.New("newer")

func format(wide bool) preamble.Format {
	return preamble.Format{Magic: "TEST", Latest: 2, Wide: wide, Malformed: errMalformed, Newer: errNewer}
}

func TestRefusalsNameTheCause(t *testing.T) {
	const noMagic = `malformed: it does not start with "TEST" and a version`
	const cutOff = noMagic + ": unexpected EOF"
	for _, c := range []struct {
		wide       bool
		data, text string
		want       error
	}{
		{false, "", cutOff, errMalformed},
		{false, "", cutOff, io.ErrUnexpectedEOF},
		{false, "TE", cutOff, io.ErrUnexpectedEOF},
		{false, "TEST", cutOff, io.ErrUnexpectedEOF},
		{true, "TEST\x01", cutOff, io.ErrUnexpectedEOF},
		{false, "TX", noMagic, errMalformed},
		{false, "TEXT\x01", noMagic, errMalformed},
		{false, "TEST\x00", "malformed: format version 0", errMalformed},
		{false, "TEST\x03", "newer: format 3, but this library reads up to 2", errNewer},
		{true, "TEST\x01\x01", "newer: format 257, but this library reads up to 2", errNewer},
	} {
		if _, _, err := format(c.wide).Read([]byte(c.data)); !errors.Is(err, c.want) || err.Error() != c.text {
			t.Errorf("%q: got %v, want %s", c.data, err, c.text)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := format(rapid.Bool().Draw(t, "wide"))
		version, body := rapid.IntRange(1, f.Latest).Draw(t, "version"), rapid.SliceOf(rapid.Byte()).Draw(t, "body")
		got, rest, err := f.Read(append(f.Append(nil, version), body...))
		if err != nil || got != version || !bytes.Equal(rest, body) {
			t.Fatalf("got %d, %x, %v", got, rest, err)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("TEST\x02\x00body"), true)
	f.Fuzz(func(t *testing.T, data []byte, wide bool) {
		version, rest, err := format(wide).Read(data)
		if err == nil && !bytes.Equal(append(format(wide).Append(nil, version), rest...), data) {
			t.Fatalf("version %d and %x are not what was read", version, rest)
		}
	})
}
