package rng

// Source is a stream of uniform 64-bit values. It has the shape of
// math/rand/v2's Source, so ChaCha8 and PCG from there are sources too.
type Source interface {
	Uint64() uint64
}

// IntN draws an unbiased value in [0, n). It draws even when n is 1, and panics
// when n <= 0.
func IntN(src Source, n int) int { return int(below(src, positive(n))) }

// Between draws an unbiased value from lo to hi, both included. It panics when
// hi < lo. The result depends on the values of the bounds, not on their type.
func Between[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64](src Source, lo, hi T) T {
	if hi < lo {
		panic("rng: Between needs lo <= hi")
	}
	// Sign extension and wrapping make this right for signed types too.
	span := uint64(hi) - uint64(lo) + 1
	if span == 0 {
		return lo + T(src.Uint64())
	}
	return lo + T(below(src, span))
}

// Shuffle puts s in a uniform random order, with one [IntN] for each element
// but the first.
func Shuffle[T any](src Source, s []T) {
	for i := len(s) - 1; i > 0; i-- {
		j := IntN(src, i+1)
		s[i], s[j] = s[j], s[i]
	}
}

// Choice draws one element of s. It panics when s is empty.
func Choice[T any](src Source, s []T) T { return s[IntN(src, len(s))] }

// Weighted draws an index of weights, each with a chance in proportion to its
// weight. It panics when no weight is above zero.
func Weighted(src Source, weights []uint32) int {
	var total uint64
	for _, w := range weights {
		total += uint64(w)
	}
	if total == 0 {
		panic("rng: Weighted needs a weight above zero")
	}
	i := 0
	for v := below(src, total); v >= uint64(weights[i]); i++ {
		v -= uint64(weights[i])
	}
	return i
}

// Float32 draws a multiple of 2^-24 in [0, 1).
func Float32(src Source) float32 { return float32(float32(src.Uint64()>>40) * 0x1p-24) }

// Float64 draws a multiple of 2^-53 in [0, 1).
func Float64(src Source) float64 { return float64(float64(src.Uint64()>>11) * 0x1p-53) }

func below(src Source, bound uint64) uint64 {
	for {
		if v := src.Uint64(); unbiased(v, bound) {
			return v % bound
		}
	}
}

// unbiased rejects the lowest 2^64 mod bound values, which leaves a whole
// number of runs of length bound. That threshold is itself below bound, so the
// usual case skips the division that finds it.
func unbiased(v, bound uint64) bool { return v >= bound || v >= -bound%bound }

func positive(n int) uint64 {
	if n <= 0 {
		panic("rng: the bound must be above zero")
	}
	return uint64(n)
}
