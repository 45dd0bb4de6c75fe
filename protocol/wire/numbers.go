package wire

import (
	"encoding/binary"
	"errors"
	"fmt"

	"golang.org/x/exp/constraints"
)

var errNarrow = errors.New("a number is too large for its type on this CPU")

// Zigzag returns the signed number that the varint u stands for. T must be as wide as U.
func Zigzag[T constraints.Signed, U constraints.Unsigned](u U) T { return T(u>>1) ^ -T(u&1) }

// Narrow returns v as a T, and fails if T cannot hold it. That happens to an int
// or a uint on a CPU of 32 bits. T and W are both signed or both unsigned.
func Narrow[T, W constraints.Integer](r *Reader, v W) T {
	if W(T(v)) != v {
		r.fail(errNarrow)
	}
	return T(v)
}

// InRange returns v, and fails unless it is from low to high. NaN never is.
func InRange[T constraints.Integer | constraints.Float](r *Reader, name string, v, low, high T) T {
	if v >= low && v <= high {
		return v
	}
	if r.OK() {
		r.fail(fmt.Errorf("%s is %v, and must be from %v to %v", name, v, low, high))
	}
	return 0
}

// Unknown fails because v is no value of an enum, or no tag of a union.
func Unknown[T constraints.Integer](r *Reader, name string, v T) {
	if r.OK() {
		r.fail(fmt.Errorf("%d is no %s", v, name))
	}
}

// Steps reads what [AppendSteps] wrote.
func Steps[T constraints.Float](r *Reader, perUnit float64) T {
	n := Zigzag[int64](r.Uvarint64())
	if n < -maxSteps || n > maxSteps {
		r.fail(fmt.Errorf("%d steps are more than a float can count", n))
		return 0
	}
	return T(float64(n) / perUnit)
}

// ReadEach reads one byte into each of values.
func ReadEach[T ~uint8 | ~int8](r *Reader, values []T) {
	data := r.take(uint64(len(values)))
	values = values[:len(data)]
	// The compiler makes one move of these eight. Copying between the two types needs unsafe.
	for ; len(data) >= 8 && len(values) >= 8; data, values = data[8:], values[8:] {
		w := binary.LittleEndian.Uint64(data)
		values[0], values[1], values[2], values[3] = T(w), T(w>>8), T(w>>16), T(w>>24)
		values[4], values[5], values[6], values[7] = T(w>>32), T(w>>40), T(w>>48), T(w>>56)
	}
	for i, b := range data {
		values[i] = T(b)
	}
}
