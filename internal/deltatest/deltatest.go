// Package deltatest has the deltas and the byte strings that the decoders of all languages are tested with.
package deltatest

import (
	"slices"

	"pgregory.net/rapid"
)

// Base and Limit are what each of the [Vectors] is applied with.
const (
	Base  = "0123456789"
	Limit = 17 << 20
)

// Vector is a delta that was worked out from docs/wire.md, and what it makes.
type Vector struct {
	Delta   []byte
	Makes   string
	Refused bool
}

// Vectors has each operation, and each way to be damaged.
var Vectors = []Vector{
	{Delta: []byte{0, 10 << 2}, Makes: Base},
	{Delta: []byte{0, 0}, Makes: Base},
	{Delta: []byte{13, 1 << 2, 1, 'a', 'b'}, Makes: "0ab"},
	{Delta: []byte{19}, Makes: ""},
	{Delta: []byte{11, 2<<2 | 1, 'a', 'b', 2 << 2}, Makes: "ab23"},
	{Delta: []byte{9, 14<<2 | 2, 3 << 2, 19<<2 | 2, 2 << 2}, Makes: "78901"},
	{Delta: []byte{0, 10<<2 | 3, 0x81, 'a', 'b', 0x02, 'c'}, Makes: "a123456b8c"},
	{Delta: []byte{15, 1<<2 | 2, 1<<2 | 1, 'a', 0<<2 | 2, 1 << 2}, Makes: "a0"}, // the cursor may be outside the base meanwhile

	{Refused: true},
	{Delta: []byte{0}, Refused: true},
	{Delta: []byte{21}, Refused: true},                                        // a length below 0
	{Delta: []byte{0xee, 0xff, 0xff, 0x10, 10 << 2}, Refused: true},           // one above the limit
	{Delta: []byte{0xfe, 0xff, 0xff, 0xff, 0x0f, 10 << 2}, Refused: true},     // the longest
	{Delta: []byte{0x80, 0x80, 0x80, 0x80, 0x10, 10 << 2}, Refused: true},     // beyond 32 bits
	{Delta: []byte{0, 0xa8, 0x80, 0x80, 0x80, 0x10}, Refused: true},           // and so an operation
	{Delta: []byte{0, 0xfc, 0xff, 0xff, 0xff, 0x0f}, Refused: true},           // the longest copy
	{Delta: []byte{0, 10 << 2, 0}, Refused: true},                             // a byte too many
	{Delta: []byte{1, 10 << 2}, Refused: true},                                // more than the length
	{Delta: []byte{2, 11 << 2}, Refused: true},                                // past the base
	{Delta: []byte{17, 1<<2 | 2, 1 << 2}, Refused: true},                      // before it
	{Delta: []byte{15, 2<<2 | 1, 'a'}, Refused: true},                         // a literal that is cut off
	{Delta: []byte{0, 10<<2 | 3, 0, 0x02}, Refused: true},                     // and a patch
	{Delta: []byte{0, 10<<2 | 3, 0}, Refused: true},                           // a mask is missing
	{Delta: []byte{2, 10<<2 | 3, 0, 0x04, 'a', 1<<2 | 1, 'b'}, Refused: true}, // a mask past its bytes
}

// Pair is two byte strings.
type Pair struct{ Base, Next []byte }

// Pairs draws strings that have nothing in common, or of which the second is the first with edits.
func Pairs() *rapid.Generator[Pair] {
	return rapid.Custom(func(t *rapid.T) Pair {
		letters := rapid.ByteMax(rapid.SampledFrom([]byte{1, 3, 255, 255}).Draw(t, "alphabet"))
		text := func(most int) []byte {
			size := rapid.IntRange(0, most).Draw(t, "size")
			return rapid.SliceOfN(letters, size, size).Draw(t, "bytes")
		}
		base := text(600)
		if rapid.IntRange(0, 9).Draw(t, "unrelated") == 9 {
			return Pair{base, text(600)}
		}
		next := slices.Clone(base)
		for range rapid.IntRange(0, 12).Draw(t, "edits") {
			at := rapid.IntRange(0, len(next)).Draw(t, "at")
			end := at + rapid.IntRange(0, min(len(next)-at, 80)).Draw(t, "removed")
			added := text(40)
			if rapid.Bool().Draw(t, "from elsewhere") {
				from := rapid.IntRange(0, len(base)).Draw(t, "from")
				added = base[from:min(from+4*len(added), len(base))]
			}
			next = slices.Concat(next[:at], added, next[end:])
		}
		return Pair{base, next}
	})
}
