package wire

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"golang.org/x/exp/constraints"

	"github.com/minigame/minigame/protocol"
)

// Bit returns the byte of a bool: 0 or 1.
func Bit[T ~bool](v T) byte {
	if v {
		return 1
	}
	return 0
}

// AppendFixed16 appends the low two bytes of v, little-endian.
func AppendFixed16[T constraints.Integer](dst []byte, v T) []byte {
	return binary.LittleEndian.AppendUint16(dst, uint16(v))
}

// AppendFixed32 appends the low four bytes of v, little-endian.
func AppendFixed32[T constraints.Integer](dst []byte, v T) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(v))
}

// AppendFixed64 appends eight bytes, little-endian.
func AppendFixed64[T constraints.Integer](dst []byte, v T) []byte {
	return binary.LittleEndian.AppendUint64(dst, uint64(v))
}

// AppendUvarint appends v as LEB128.
func AppendUvarint[T constraints.Unsigned](dst []byte, v T) []byte {
	return binary.AppendUvarint(dst, uint64(v))
}

// AppendVarint appends v as zigzag LEB128.
func AppendVarint[T constraints.Signed](dst []byte, v T) []byte {
	return binary.AppendUvarint(dst, uint64(int64(v)<<1^int64(v)>>63))
}

// AppendFloat32 appends the four bytes of v's IEEE 754 bits, little-endian. Every
// NaN gives the same bytes, as its own bits depend on the CPU that made it.
func AppendFloat32[T ~float32](dst []byte, v T) []byte {
	bits := math.Float32bits(float32(v))
	if bits<<1 > 0xff000000 { // a NaN: without its sign, above infinity
		bits = 0x7fc00000
	}
	return binary.LittleEndian.AppendUint32(dst, bits)
}

// AppendFloat64 is [AppendFloat32] for eight bytes.
func AppendFloat64[T ~float64](dst []byte, v T) []byte {
	bits := math.Float64bits(float64(v))
	if math.IsNaN(float64(v)) {
		bits = 0x7ff8000000000000
	}
	return binary.LittleEndian.AppendUint64(dst, bits)
}

// AppendSteps appends v as the nearest whole number of steps, of which perUnit
// make 1. A tie goes to the even number, NaN becomes 0, and the number is clamped to ±(2⁵³ − 1).
func AppendSteps[T constraints.Float](dst []byte, v T, perUnit float64) []byte {
	var n int64
	switch steps := math.RoundToEven(float64(v) * perUnit); {
	case math.Abs(steps) <= maxSteps:
		n = int64(steps)
	case steps > 0:
		n = maxSteps
	case steps < 0:
		n = -maxSteps
	}
	return AppendVarint(dst, n)
}

// AppendCount appends the number of elements that follow.
func AppendCount(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

// AppendTag appends the number that says which member of a union follows.
func AppendTag(dst []byte, tag uint32) []byte { return binary.AppendUvarint(dst, uint64(tag)) }

// AppendText appends the length of s in bytes, then its bytes, unchecked.
func AppendText[T ~string](dst []byte, s T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

// AppendBlob appends the length of b, then its bytes.
func AppendBlob(dst, b []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(b))), b...)
}

// AppendEach appends one byte for each value, and no count.
func AppendEach[T ~uint8 | ~int8](dst []byte, values []T) []byte {
	start := len(dst)
	dst = slices.Grow(dst, len(values))[:start+len(values)]
	added := dst[start:][:len(values)]
	for i, v := range values {
		added[i] = byte(v)
	}
	return dst
}

// AppendNested appends, as one blob, what a type's own Append method writes.
func AppendNested(dst []byte, encode func(dst []byte) []byte) []byte {
	w := protocol.NewWriter(dst)
	w.BlobFunc(encode)
	return w.Bytes()
}

// AppendBinary is [AppendNested] for an AppendBinary method. It panics if that fails.
func AppendBinary(dst []byte, encode func(dst []byte) ([]byte, error)) []byte {
	return AppendNested(dst, func(dst []byte) []byte { return mustEncode(encode(dst)) })
}

// AppendMarshaled is [AppendNested] for a MarshalBinary method. It panics if that fails.
func AppendMarshaled(dst []byte, encode func() ([]byte, error)) []byte {
	return AppendBlob(dst, mustEncode(encode()))
}

func mustEncode(data []byte, err error) []byte {
	if err != nil {
		panic(fmt.Errorf("wire: a value cannot encode itself: %w", err))
	}
	return data
}

// TrimAdded removes the trailing "added" fields that are zero from dst, so that the
// message has the bytes that it had before they were added. starts are the offsets in dst
// at which the message may end, in rising order.
func TrimAdded(dst []byte, starts ...int) []byte {
	end := len(dst)
	for end > 0 && len(starts) > 0 && end > starts[0] && dst[end-1] == 0 {
		end--
	}
	for _, start := range starts {
		if start >= end {
			return dst[:start]
		}
	}
	return dst
}

// Depth is how deep an encoder is within types that contain themselves.
type Depth int

// Deeper returns d+1. It panics past a depth of 256, which no decoder would read: a value
// that points to itself would otherwise overflow the stack.
func (d Depth) Deeper() Depth {
	if d >= maxDepth {
		panic(fmt.Errorf("wire: cannot encode: %w", errTooDeep))
	}
	return d + 1
}

// NotInUnion returns the error to panic with when v is not a member of the named union.
func NotInUnion[T any](union string, v T) error {
	return fmt.Errorf("wire: %T is no member of the union %s: give it a //minigame:wire tag, and generate again", v, union)
}
