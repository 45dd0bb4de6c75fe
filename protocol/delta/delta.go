// Package delta writes one byte string as its difference from another, and knows nothing of
// what they mean. A host sends views that way. docs/wire.md has the format.
//
//minigame:deterministic
package delta

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/minigame/minigame/protocol"
)

// A delta is the change in length, and then operations until the result has that length. Each is
// a Uvarint32 of a count and a kind. A cursor starts at the base's first byte, and moves on by one
// for each byte that is made. A count of 0 bytes is all that are left to make.
const (
	opCopy    = 0 // count bytes of the base
	opLiteral = 1 // count bytes that follow
	opMove    = 2 // moves the cursor by the count, as zigzag
	opPatch   = 3 // count bytes of the base, in groups: a mask, and the bytes that replace those of its bits

	kindBits  = 2
	groupSize = 8
)

// MaxSize is the most bytes that a base or a result may have.
const MaxSize = 1 << 28

// Apply applies delta to base, and appends the result to dst. base must not overlap dst's
// spare capacity. A delta that is damaged, or that makes more than limit bytes, fails
// with protocol.ErrMalformed. There is no checksum: the wrong base may give wrong bytes.
func Apply(dst, base, delta []byte, limit int) ([]byte, error) {
	r := protocol.NewReader(delta)
	size := int64(len(base)) + int64(r.Varint32())
	limit = min(limit, MaxSize)
	if size < 0 || size > int64(limit) {
		return dst, fmt.Errorf("%w: a delta makes %d bytes, and may make %d", protocol.ErrMalformed, size, limit)
	}
	out := dst
	for cursor, left := int64(0), size; left > 0 && r.Err() == nil; {
		op := r.Uvarint32()
		kind, count := op&(1<<kindBits-1), int64(op>>kindBits)
		if count == 0 && kind != opMove {
			count = left
		}
		switch {
		case kind == opMove:
			cursor += count>>1 ^ -(count & 1)
			continue
		case count > left || kind == opLiteral && count > int64(r.Remaining()):
			return dst, fmt.Errorf("%w: an operation of a delta goes past its end", protocol.ErrMalformed)
		case kind == opLiteral:
			out = slices.Grow(out, int(count))
			for range count {
				out = append(out, r.Uint8())
			}
		case cursor < 0 || cursor+count > int64(len(base)):
			return dst, fmt.Errorf("%w: a delta copies from outside its base", protocol.ErrMalformed)
		default:
			out = append(out, base[cursor:cursor+count]...)
			if kind == opPatch {
				patch(r, out[len(out)-int(count):])
			}
		}
		cursor, left = cursor+count, left-count
	}
	if r.Err() != nil {
		return dst, r.Err()
	} else if r.Remaining() > 0 {
		return dst, fmt.Errorf("%w: %d bytes follow a delta's last operation", protocol.ErrMalformed, r.Remaining())
	}
	return out, nil
}

func patch(r *protocol.Reader, copied []byte) {
	for group := range slices.Chunk(copied, groupSize) {
		mask := r.Uint8()
		if bits.Len8(mask) > len(group) {
			r.Fail(fmt.Errorf("%w: a mask of a delta goes past its bytes", protocol.ErrMalformed))
		}
		if r.Err() != nil {
			return
		}
		for ; mask != 0; mask &= mask - 1 {
			group[bits.TrailingZeros8(mask)] = r.Uint8()
		}
	}
}
