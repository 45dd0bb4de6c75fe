package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/minigame/minigame/protocol"
)

var errVarintRange = errors.New("varint is too long for its type")

// Reader reads what protocol's Reader does, and adds the limits that nested values
// need. It holds its first failure, and every later read returns zero. It is not safe
// for concurrent use.
//
// It is a type of its own for speed: a primitive makes no call even when it fails, so
// the compiler inlines it. The error is put together only when it is asked for.
//
// Where a method takes a name, that is the field's, for the text of a failure.
type Reader struct {
	data  []byte // nil after a failure, and only then
	off   int
	cause error // of the failure; nil if the input ended too soon
	// unclaimed is the input's size minus the minimum sizes of the values allocated so far.
	// Checking each count against the remaining bytes alone would let every level of a tree
	// claim the same bytes again.
	unclaimed int
	depth     int
	// window is a copy of the input from offset windowStart. Strings within it are slices of
	// it, which saves an allocation for each.
	window      string
	windowStart int
}

// NewReader returns a Reader at the start of data.
func NewReader(data []byte) *Reader {
	if data == nil {
		data = []byte{}
	}
	return &Reader{data: data, unclaimed: len(data)}
}

// OK reports whether nothing has failed.
func (r *Reader) OK() bool { return r.data != nil }

// More reports whether bytes remain. After a failure, none do.
func (r *Reader) More() bool { return r.off < len(r.data) }

// Err returns the first failure, which matches protocol.ErrMalformed, or nil.
func (r *Reader) Err() error {
	if r.OK() {
		return nil
	}
	return r.failure()
}

// End is [Reader.Err] for a type that allows nothing after its last field.
func (r *Reader) End() error {
	if r.off == len(r.data) && r.data != nil {
		return nil
	}
	return r.failure()
}

func (r *Reader) failure() error {
	if r.OK() {
		r.fail(fmt.Errorf("%d bytes follow the last field", len(r.data)-r.off))
	}
	if r.cause == nil {
		r.cause = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("%w at offset %d: %w", protocol.ErrMalformed, r.off, r.cause)
}

// fail records cause, unless a failure is held already.
func (r *Reader) fail(cause error) {
	if r.OK() {
		r.data, r.cause = nil, cause
	}
}

// Bool reads one byte. Anything but zero is true.
func (r *Reader) Bool() bool { return r.Uint8() != 0 }

// Uint8 reads one byte.
func (r *Reader) Uint8() uint8 {
	if data, off := r.data, r.off; uint(off) < uint(len(data)) {
		r.off++
		return data[off]
	}
	r.data = nil
	return 0
}

// Row reads n bytes, which alias the input. It returns none after a failure.
func (r *Reader) Row(n int) []byte {
	if off := r.off; off+n <= len(r.data) {
		r.off += n
		return r.data[off : off+n]
	}
	r.data = nil
	return nil
}

// Uint16 reads two bytes, little-endian.
func (r *Reader) Uint16() uint16 {
	if off := r.off; off+2 <= len(r.data) {
		r.off += 2
		return binary.LittleEndian.Uint16(r.data[off : off+2])
	}
	r.data = nil
	return 0
}

// Uint32 reads four bytes, little-endian.
func (r *Reader) Uint32() uint32 {
	if off := r.off; off+4 <= len(r.data) {
		r.off += 4
		return binary.LittleEndian.Uint32(r.data[off : off+4])
	}
	r.data = nil
	return 0
}

// Uint64 reads eight bytes, little-endian.
func (r *Reader) Uint64() uint64 {
	if off := r.off; off+8 <= len(r.data) {
		r.off += 8
		return binary.LittleEndian.Uint64(r.data[off : off+8])
	}
	r.data = nil
	return 0
}

// Float32 reads four bytes as IEEE 754 bits, which it keeps exactly.
func (r *Reader) Float32() float32 { return math.Float32frombits(r.Uint32()) }

// Float64 reads eight bytes as IEEE 754 bits, which it keeps exactly.
func (r *Reader) Float64() float64 { return math.Float64frombits(r.Uint64()) }

// Uvarint32 reads LEB128 of at most five bytes. Padded forms are valid.
func (r *Reader) Uvarint32() (v uint32) {
	for off, shift := r.off, 0; uint(off) < uint(len(r.data)); shift += 7 {
		b := r.data[off]
		if shift == 28 && b > 0x0f {
			r.cause = errVarintRange
			break
		}
		off++
		v |= uint32(b&0x7f) << (shift & 31)
		if b < 0x80 {
			r.off = off
			return v
		}
	}
	r.data = nil
	return 0
}

// Uvarint64 reads LEB128 of at most ten bytes. Padded forms are valid.
func (r *Reader) Uvarint64() (v uint64) {
	for off, shift := r.off, 0; uint(off) < uint(len(r.data)); shift += 7 {
		b := r.data[off]
		if shift == 63 && b > 1 {
			r.cause = errVarintRange
			break
		}
		off++
		v |= uint64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			r.off = off
			return v
		}
	}
	r.data = nil
	return 0
}

// take returns the next n bytes, or nil after a failure. It compares in 64 bits, so
// that a length cannot wrap where int has 32.
func (r *Reader) take(n uint64) []byte {
	start := r.off
	if int64(n) > int64(len(r.data)-start) {
		r.data = nil
		return nil
	}
	r.off += int(n)
	return r.data[start:r.off:r.off]
}
