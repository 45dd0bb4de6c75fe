package protocol

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Writer appends values to a buffer. The zero Writer is ready to use. It is not
// safe for concurrent use.
type Writer struct {
	buf []byte
}

// NewWriter returns a Writer that appends to buf.
func NewWriter(buf []byte) *Writer { return &Writer{buf: buf} }

// Bytes returns the buffer with all that was written. It is not a copy.
func (w *Writer) Bytes() []byte { return w.buf }

// Bool writes one byte, 0 or 1.
func (w *Writer) Bool(v bool) { w.buf = appendBool(w.buf, v) }

// Uint8 writes one byte.
func (w *Writer) Uint8(v uint8) { w.buf = append(w.buf, v) }

// Uint16 writes two bytes, little-endian.
func (w *Writer) Uint16(v uint16) { w.buf = binary.LittleEndian.AppendUint16(w.buf, v) }

// Uint32 writes four bytes, little-endian.
func (w *Writer) Uint32(v uint32) { w.buf = binary.LittleEndian.AppendUint32(w.buf, v) }

// Uint64 writes eight bytes, little-endian.
func (w *Writer) Uint64(v uint64) { w.buf = binary.LittleEndian.AppendUint64(w.buf, v) }

// Uvarint32 writes v as LEB128, in one to five bytes.
func (w *Writer) Uvarint32(v uint32) { w.buf = binary.AppendUvarint(w.buf, uint64(v)) }

// Uvarint64 writes v as LEB128, in one to ten bytes.
func (w *Writer) Uvarint64(v uint64) { w.buf = binary.AppendUvarint(w.buf, v) }

// Varint32 writes v as zigzag LEB128, so that small negative numbers are short.
func (w *Writer) Varint32(v int32) { w.buf = appendVarint32(w.buf, v) }

// Varint64 writes v as zigzag LEB128.
func (w *Writer) Varint64(v int64) { w.buf = appendVarint64(w.buf, v) }

// Float32 writes the IEEE 754 bits of v, little-endian.
func (w *Writer) Float32(v float32) { w.Uint32(math.Float32bits(v)) }

// Count writes the number of elements that follow, for [Reader.Count].
func (w *Writer) Count(n int) { w.buf = appendLength(w.buf, n) }

// Text writes the length of s in bytes, then its bytes, unchecked.
func (w *Writer) Text(s string) { w.buf = append(appendLength(w.buf, len(s)), s...) }

// Blob writes the length of b, then its bytes. Nil and empty are the same.
func (w *Writer) Blob(b []byte) { w.buf = append(appendLength(w.buf, len(b)), b...) }

// BlobFunc writes what fill appends to its argument as one blob, with no buffer
// in between. It nests one encoding inside another.
func (w *Writer) BlobFunc(fill func(dst []byte) []byte) {
	start := len(w.buf)
	w.buf = closeBlob(fill(append(w.buf, 0)), start)
}

// closeBlob writes the length of buf[start+1:] over the placeholder byte at
// start, and moves the body along if the length needs more than that byte.
func closeBlob(buf []byte, start int) []byte {
	n := len(buf) - start - 1
	if n < 0x80 {
		buf[start] = byte(n)
		return buf
	}
	var room [binary.MaxVarintLen32]byte
	extra := (bits.Len(uint(n)) - 1) / 7
	buf = append(buf, room[:extra]...)
	copy(buf[start+1+extra:], buf[start+1:])
	appendLength(buf[:start], n)
	return buf
}

func appendBool(dst []byte, v bool) []byte {
	var b byte
	if v {
		b = 1
	}
	return append(dst, b)
}

func appendVarint32(dst []byte, v int32) []byte {
	return binary.AppendUvarint(dst, uint64(zigzag32(v)))
}

func zigzag32(v int32) uint32 { return uint32(v<<1) ^ uint32(v>>31) }

func appendVarint64(dst []byte, v int64) []byte {
	return binary.AppendUvarint(dst, zigzag64(v))
}

func zigzag64(v int64) uint64 { return uint64(v<<1) ^ uint64(v>>63) }

func appendLength(dst []byte, n int) []byte {
	if uint64(n) > math.MaxUint32 {
		panic("protocol: a length or count is negative or does not fit 32 bits")
	}
	return binary.AppendUvarint(dst, uint64(n))
}
