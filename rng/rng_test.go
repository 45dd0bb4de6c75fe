package rng_test

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/internal/testfixtures"
	"github.com/minigame/minigame/rng"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func TestGoldenUnityVectors(t *testing.T) {
	var file struct {
		Random []struct {
			Seed, StateAfter uint64 `json:",string"`
			Bounds, Values   []int
		}
	}
	if err := json.Unmarshal(testfixtures.WireVectors, &file); err != nil || len(file.Random) != 16 {
		t.Fatalf("%d rows, %v", len(file.Random), err)
	}
	for _, v := range file.Random {
		r, generic := rng.New(v.Seed), rng.New(v.Seed)
		for i, bound := range v.Bounds {
			if a, b := r.IntN(bound), rng.IntN(generic, bound); a != v.Values[i] || b != a {
				t.Errorf("seed %d, draw %d: %d and %d, want %d", v.Seed, i, a, b, v.Values[i])
			}
		}
		if r.State() != v.StateAfter {
			t.Errorf("seed %d: state %d, want %d", v.Seed, r.State(), v.StateAfter)
		}
	}
}

func wantDraws[T comparable](t *testing.T, name string, draw func(*rng.SplitMix64) T, want ...T) {
	t.Helper()
	r := rng.New(42)
	for i, w := range want {
		if got := draw(r); got != w {
			t.Errorf("%s, draw %d: %v, want %v", name, i, got, w)
		}
	}
}

// The values come from a separate program, written from docs/random.md.
func TestGoldenDraws(t *testing.T) {
	type stream = *rng.SplitMix64
	wantDraws(t, "Uint64", stream.Uint64, 0xbdd732262feb6e95, 0x28efe333b266f103)
	wantDraws(t, "Between", func(r stream) int8 { return rng.Between[int8](r, -5, 5) }, 4, 0, -3, -4, -3, 4)
	wantDraws(t, "Between, every value", func(r stream) uint64 { return rng.Between[uint64](r, 0, math.MaxUint64) }, 0xbdd732262feb6e95)
	wantDraws(t, "Choice", func(r stream) byte { return rng.Choice(r, []byte("abcdefghijk")) }, 'j', 'f', 'c')
	wantDraws(t, "Weighted", func(r stream) int { return rng.Weighted(r, []uint32{1, 0, 6, 3}) }, 2, 2, 3, 2, 0, 2, 2, 3)
	wantDraws(t, "Float32", func(r stream) float32 { return rng.Float32(r) }, 12441394.0/(1<<24))
	wantDraws(t, "Float64", func(r stream) float64 { return rng.Float64(r) }, 6679422623415661.0/(1<<53))
	wantDraws(t, "Child", func(r stream) uint64 { return r.Child("loot").State() }, 0x3af7e9e71d729d0a, 0x3af7e9e71d729d0a)
	wantDraws(t, "Child of no label", func(r stream) uint64 { return r.Child("").State() }, 0x03e137111aabff83)
	wantDraws(t, "Shuffle", func(r stream) [8]int {
		s := [8]int{0, 1, 2, 3, 4, 5, 6, 7}
		rng.Shuffle(r, s[:])
		return s
	}, [8]int{3, 1, 6, 2, 4, 0, 7, 5})
	wantDraws(t, "MarshalBinary", func(r stream) string { b, _ := r.MarshalBinary(); return string(b) }, "SM64\x01\x2a\x00\x00\x00\x00\x00\x00\x00")

	// With this bound half of all values are biased, and seed 3 draws one first.
	r := rng.New(3)
	got := [3]uint64{rng.Between[uint64](r, 0, 1<<63), rng.Between[uint64](r, 0, 1<<63), r.State()}
	if got != [3]uint64{3694763184872335752, 2084015055746161920, 0xdaa66d2c7ddf7442} {
		t.Errorf("with a rejected value: %v", got)
	}
}

func TestSavedAndSkippedStreamsGoOnAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed, n := rapid.Uint64().Draw(t, "seed"), rapid.Uint64Range(0, 500).Draw(t, "draws")
		drawn, skipped := rng.New(seed), rng.New(seed)
		for range n {
			drawn.Uint64()
		}
		skipped.Skip(n)
		var restored rng.SplitMix64
		if data, err := drawn.MarshalBinary(); err != nil || restored.UnmarshalBinary(data) != nil {
			t.Fatal("the state does not round-trip")
		}
		next := []uint64{rng.New(drawn.State()).Uint64(), drawn.Uint64(), skipped.Uint64(), restored.Uint64()}
		if len(slices.Compact(next)) != 1 {
			t.Fatalf("next values: %v", next)
		}
	})
}

func TestDrawsStayInRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rng.New(rapid.Uint64().Draw(t, "seed"))
		lo := rapid.Int64().Draw(t, "lo")
		hi := rapid.Int64Min(lo).Draw(t, "hi")
		if v := rng.Between(r, lo, hi); v < lo || v > hi {
			t.Fatalf("Between gave %d", v)
		}
		weights := append(rapid.SliceOf(rapid.Uint32()).Draw(t, "weights"), 0, 1, 0)
		if i := rng.Weighted(r, weights); weights[i] == 0 {
			t.Fatalf("Weighted chose %d, of weight 0", i)
		}
		shuffled := slices.Clone(weights)
		rng.Shuffle(r, shuffled)
		if slices.Sort(shuffled); !slices.Equal(shuffled, slices.Sorted(slices.Values(weights))) {
			t.Fatal("Shuffle lost an element")
		}
	})
	if rng.Float32(highest{}) >= 1 || rng.Float64(highest{}) >= 1 {
		t.Error("a float reaches 1")
	}
}

type highest struct{}

func (highest) Uint64() uint64 { return math.MaxUint64 }

func TestShuffleIsUniform(t *testing.T) {
	const each = 10_000
	counts, r := map[[3]int]int{}, rng.New(1)
	for range 6 * each {
		s := [3]int{0, 1, 2}
		rng.Shuffle(r, s[:])
		counts[s]++
	}
	for order, n := range counts {
		if len(counts) != 6 || n < each*96/100 || n > each*104/100 {
			t.Errorf("%v came %d times, of %d orders", order, n, len(counts))
		}
	}
}

func TestEmptyRangesPanic(t *testing.T) {
	r := rng.New(0)
	for name, draw := range map[string]func(){
		"IntN":     func() { r.IntN(0) },
		"negative": func() { rng.IntN(r, -1) },
		"Between":  func() { rng.Between(r, 1, 0) },
		"Choice":   func() { rng.Choice(r, []int{}) },
		"Weighted": func() { rng.Weighted(r, []uint32{0}) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			draw()
		})
	}
}

func FuzzUnmarshal(f *testing.F) {
	f.Add([]byte("SM64\x0112345678"))
	f.Add([]byte("SM64\x0212345678"))
	f.Add([]byte("SM64\x011234567"))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := rng.New(9)
		if err := r.UnmarshalBinary(data); err != nil {
			if !errors.Is(err, rng.ErrBadState) || r.State() != 9 {
				t.Errorf("%v, and the state is %d", err, r.State())
			}
		} else if again, _ := r.MarshalBinary(); !slices.Equal(again, data) {
			t.Errorf("%x became %x", data, again)
		}
	})
}

// fixed is a source of one value.
type fixed uint64

func (f fixed) Uint64() uint64 { return uint64(f) }

func TestIntNIsTheRemainderOfItsDraw(t *testing.T) {
	check := func(t interface{ Fatalf(string, ...any) }, v, bound uint64) {
		if got := rng.IntN(fixed(v), int(bound)); uint64(got) != v%bound {
			t.Fatalf("%d mod %d gave %d", v, bound, got)
		}
	}
	for bound := uint64(1); bound <= 2000; bound++ {
		lastMultiple := math.MaxUint64 / bound * bound
		for _, v := range []uint64{bound, 2*bound - 1, lastMultiple - 1, lastMultiple, math.MaxUint64} {
			check(t, v, bound)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		check(t, rapid.Uint64Min(2000).Draw(t, "v"), rapid.Uint64Range(1, 2000).Draw(t, "bound"))
	})
}
