package delta_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/internal/deltatest"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/delta"
	"github.com/minigame/minigame/rng"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func Example() {
	base, next := []byte("Ann has 10 chips, and Bob has 250."), []byte("Ann has 15 chips, and Bob has 245.")
	var encoder delta.Encoder
	difference := encoder.Append(nil, base, next)
	made, err := delta.Apply(nil, base, difference, 1<<20)
	fmt.Printf("%d bytes make %q, %v\n", len(difference), made, err)
	// Output: 10 bytes make "Ann has 15 chips, and Bob has 245.", <nil>
}

func TestGoldenDeltas(t *testing.T) {
	for _, v := range deltatest.Vectors {
		got, err := delta.Apply([]byte(">"), []byte(deltatest.Base), v.Delta, deltatest.Limit)
		if v.Refused != errors.Is(err, protocol.ErrMalformed) || string(got) != ">"+v.Makes {
			t.Errorf("%s makes %q, %v", hex.EncodeToString(v.Delta), got, err)
		}
	}
}

func roundTrip(t interface{ Fatalf(string, ...any) }, used *delta.Encoder, base, next []byte) []byte {
	d := used.Append([]byte{9}, base, next)[1:]
	if fresh := new(delta.Encoder).Append(nil, base, next); !bytes.Equal(d, fresh) {
		t.Fatalf("a used encoder gives %x, and a new one %x", d, fresh)
	}
	if got, err := delta.Apply(nil, base, d, len(next)); err != nil || !bytes.Equal(got, next) || len(d) > len(next)+10 {
		t.Fatalf("%x of %x makes %x, %v; want %x", d, base, got, err, next)
	}
	return d
}

func TestAnyTwoStringsRoundTrip(t *testing.T) {
	var used delta.Encoder
	for range 20 {
		rapid.Check(t, func(t *rapid.T) {
			pair := deltatest.Pairs().Draw(t, "pair")
			d := roundTrip(t, &used, pair.Base, pair.Next)
			if _, err := delta.Apply(nil, pair.Base, d, len(pair.Next)-1); !errors.Is(err, protocol.ErrMalformed) {
				t.Fatalf("one byte above the limit gives %v", err)
			}
			cut := rapid.IntRange(0, len(d)-1).Draw(t, "cut")
			for _, damaged := range [][]byte{d[:cut], append(d, 0)} {
				if _, err := delta.Apply(nil, pair.Base, damaged, delta.MaxSize); !errors.Is(err, protocol.ErrMalformed) {
					t.Fatalf("%x, of %x, gives %v", damaged, d, err)
				}
			}
		})
	}
}

func noise(seed uint64, size int) []byte {
	source, data := rng.New(seed), make([]byte, size)
	for i := range data {
		data[i] = byte(source.Uint64())
	}
	return data
}

func TestSmallChangesGiveSmallDeltas(t *testing.T) {
	for _, size := range []int{4000, 1 << 20} {
		base := noise(1, size)
		for name, c := range map[string]struct {
			next []byte
			most int
		}{
			"nothing":            {base, 5},
			"a byte more":        {slices.Concat(base[:1000], []byte{1}, base[1000:]), 16},
			"a byte less":        {slices.Concat(base[:1000], base[1001:]), 12},
			"a long part gone":   {slices.Concat(base[:1000], base[2000:]), 16},
			"a long part more":   {slices.Concat(base[:1000], noise(2, 500), base[1000:]), 520},
			"a long part other":  {slices.Concat(base[:1000], noise(2, 500), base[1500:]), 540},
			"the halves swapped": {slices.Concat(base[size/2:], base[:size/2]), 24},
		} {
			if d := roundTrip(t, new(delta.Encoder), base, c.next); len(d) > c.most {
				t.Errorf("%s, of %d bytes: the delta has %d, want %d at most", name, size, len(d), c.most)
			}
		}
	}
}

func FuzzApply(f *testing.F) {
	for _, v := range deltatest.Vectors {
		f.Add([]byte(deltatest.Base), v.Delta)
	}
	f.Fuzz(func(t *testing.T, base, d []byte) {
		const limit = 1 << 12
		var made []byte
		var err error
		proptest.BoundAlloc(t, 0, 8*limit, func() { made, err = delta.Apply(nil, base, d, limit) })
		if len(made) > limit || err != nil && (made != nil || !errors.Is(err, protocol.ErrMalformed)) {
			t.Fatalf("%d bytes, %v", len(made), err)
		}
	})
}

func FuzzRoundTrip(f *testing.F) {
	f.Add([]byte("a base that is long enough to be indexed"), []byte("to be indexed, a base that is very long"))
	f.Fuzz(func(t *testing.T, base, next []byte) { roundTrip(t, new(delta.Encoder), base, next) })
}

func BenchmarkNoise(b *testing.B) {
	for _, size := range []int{4000, 1 << 20} {
		for _, letters := range []byte{0xff, 3, 1} {
			b.Run(fmt.Sprintf("%d bytes of %d values", size, int(letters)+1), func(b *testing.B) {
				base, next := noise(1, size), noise(2, size)
				for i := range size {
					base[i], next[i] = base[i]&letters, next[i]&letters
				}
				var e delta.Encoder
				var d []byte
				for b.SetBytes(int64(size)); b.Loop(); {
					d = e.Append(d[:0], base, next)
				}
			})
		}
	}
}
