package protocol

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
)

// Reader reads values from a byte slice. It holds its first failure, and every
// later read returns zero, so a decoder reads all of its fields and then checks
// [Reader.Err] once. It is not safe for concurrent use.
type Reader struct {
	data []byte
	off  int
	err  error
}

// NewReader returns a Reader at the start of data.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Err returns the first failure, which matches [ErrMalformed], or nil.
func (r *Reader) Err() error { return r.err }

// Offset returns the number of bytes read. A failure does not move it.
func (r *Reader) Offset() int { return r.off }

// Remaining returns the number of unread bytes. After a failure it is zero.
func (r *Reader) Remaining() int { return len(r.data) - r.off }

// Fail records cause as a failure at the current offset, unless one is held
// already. A decoder calls it for a value that is well formed but not allowed.
func (r *Reader) Fail(cause error) {
	if r.err == nil {
		r.err = &decodeError{offset: int64(r.off), cause: cause}
		r.data = r.data[:r.off]
	}
}

// End is [Reader.Err] for formats that allow nothing after their last field: it
// also fails if bytes remain.
func (r *Reader) End() error {
	if n := r.Remaining(); n > 0 {
		r.Fail(fmt.Errorf("%d bytes follow the last field", n))
	}
	return r.err
}

// Bool reads one byte. Anything but zero is true.
func (r *Reader) Bool() bool { return r.Uint8() != 0 }

// Uint8 reads one byte.
func (r *Reader) Uint8() uint8 {
	if off := r.off; off < len(r.data) {
		r.off++
		return r.data[off]
	}
	r.short(1)
	return 0
}

// Uint16 reads two bytes, little-endian.
func (r *Reader) Uint16() uint16 {
	if b := r.take(2); b != nil {
		return binary.LittleEndian.Uint16(b)
	}
	return 0
}

// Uint32 reads four bytes, little-endian.
func (r *Reader) Uint32() uint32 {
	if b := r.take(4); b != nil {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

// Uint64 reads eight bytes, little-endian.
func (r *Reader) Uint64() uint64 {
	if b := r.take(8); b != nil {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

// Float32 reads four bytes as IEEE 754 bits, which it keeps exactly. A game
// that reads one from a player must refuse NaN and the infinities itself.
func (r *Reader) Float32() float32 { return math.Float32frombits(r.Uint32()) }

// Uvarint32 reads LEB128 of at most five bytes. Padded forms are valid.
func (r *Reader) Uvarint32() uint32 {
	if v, ok := r.small(); ok {
		return v
	}
	v, n := uvarint32(r.data[r.off:])
	if n <= 0 {
		r.failVarint(n)
		return 0
	}
	r.off += n
	return v
}

// small reads a varint if it has one byte, as most do. It is short enough to be
// inlined, which saves each field a call.
func (r *Reader) small() (v uint32, ok bool) {
	if off := r.off; uint(off) < uint(len(r.data)) && r.data[off] < 0x80 {
		r.off++
		return uint32(r.data[off]), true
	}
	return 0, false
}

// Uvarint64 reads LEB128 of at most ten bytes. Padded forms are valid.
func (r *Reader) Uvarint64() uint64 {
	if v, ok := r.small(); ok {
		return uint64(v)
	}
	rest := r.data[r.off:]
	var v uint64
	for i, b := range rest {
		if i == 9 && b > 1 {
			r.failVarint(-1)
			return 0
		}
		v |= uint64(b&0x7f) << (7 * i & 63)
		if b < 0x80 {
			r.off += i + 1
			return v
		}
	}
	r.failVarint(0)
	return 0
}

// Varint32 reads zigzag LEB128 of at most five bytes.
func (r *Reader) Varint32() int32 {
	u, ok := r.small()
	if !ok {
		u = r.Uvarint32()
	}
	return int32(u>>1) ^ -int32(u&1)
}

// Varint64 reads zigzag LEB128 of at most ten bytes.
func (r *Reader) Varint64() int64 {
	u := r.Uvarint64()
	return int64(u>>1) ^ -int64(u&1)
}

// Count reads the number of elements that follow, each of at least minSize
// bytes, and fails if the remaining input cannot hold them. The result is
// therefore safe to allocate for. A minSize below 1 counts as 1.
func (r *Reader) Count(minSize int) int {
	n := uint64(r.Uvarint32())
	if size := uint64(min(max(minSize, 1), math.MaxInt32)); n*size > uint64(r.Remaining()) {
		r.short(n * size)
		return 0
	}
	return int(n)
}

// Blob reads a length and that many bytes. The result aliases the input, with
// its capacity clipped, and is nil when empty.
func (r *Reader) Blob() []byte {
	n, ok := r.small()
	if !ok {
		n = r.Uvarint32()
	}
	if n == 0 {
		return nil
	}
	return r.take(uint64(n))
}

// Text reads a length and that many bytes as a string, without checking that
// they are UTF-8.
func (r *Reader) Text() string { return string(r.Blob()) }

// take is where bounds are checked. It compares in 64 bits, so that a length
// cannot wrap where int has 32.
func (r *Reader) take(n uint64) []byte {
	rest := r.data[r.off:]
	if n > uint64(len(rest)) {
		r.short(n)
		return nil
	}
	r.off += int(n)
	return rest[:n:n]
}

func (r *Reader) short(need uint64) {
	if r.err == nil {
		r.Fail(errShort(need, r.Remaining()))
	}
}

func (r *Reader) failVarint(n int) {
	if n == 0 {
		r.Fail(io.ErrUnexpectedEOF)
	} else {
		r.Fail(errVarintRange)
	}
}

// uvarint32 returns the value at the start of data and its size, which is 0 if
// data ends first and -1 if the value overflows.
func uvarint32(data []byte) (v uint32, n int) {
	for i, b := range data {
		if i == 4 && b > 0x0f {
			return 0, -1
		}
		v |= uint32(b&0x7f) << (7 * i & 31)
		if b < 0x80 {
			return v, i + 1
		}
	}
	return 0, 0
}
