package delta

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	keySize = 6
	// maxIndexBits bounds an index to 256 KiB. A larger base has only some of its offsets in it.
	maxIndexBits = 16
)

// index finds a few bytes anywhere in a base. Most deltas need none, so it is built at its first use.
type index struct {
	offsets []int32 // by hash; empty until built
	bits    int
}

func (x *index) reset() { x.offsets = x.offsets[:0] }

// find returns an offset in base that may start with the same bytes as wanted.
func (x *index) find(base, wanted []byte) (offset int, ok bool) {
	if len(base) < 8 || len(wanted) < 8 {
		return 0, false
	}
	if len(x.offsets) == 0 {
		x.build(base)
	}
	return int(x.offsets[x.hash(wanted)]), true
}

func (x *index) build(base []byte) {
	x.bits = min(bits.Len(uint(len(base))), maxIndexBits)
	x.offsets = slices.Grow(x.offsets, 1<<x.bits)[:1<<x.bits]
	clear(x.offsets)
	for at, stride := 0, 1+len(base)>>x.bits; at+8 <= len(base); at += stride {
		x.offsets[x.hash(base[at:])] = int32(at)
	}
}

func (x *index) hash(data []byte) uint64 {
	return binary.LittleEndian.Uint64(data) << (64 - 8*keySize) * 0x9e3779b97f4a7c15 >> (64 - x.bits)
}
