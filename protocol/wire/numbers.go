package wire

import (
	"errors"
	"fmt"

	"golang.org/x/exp/constraints"
)

// Narrow returns v as a T, and fails if T cannot hold it. That happens to an int
// or a uint on a CPU of 32 bits. T and W are both signed or both unsigned.
func Narrow[T, W constraints.Integer](r *Reader, v W) T {
	if W(T(v)) != v {
		r.failNarrow()
	}
	return T(v)
}

func (r *Reader) failNarrow() {
	r.Fail(errors.New("a number is too large for its type on this CPU"))
}

// InRange returns v, and fails unless it is from low to high. NaN never is.
func InRange[T constraints.Integer | constraints.Float](r *Reader, name string, v, low, high T) T {
	if !(v >= low && v <= high) && r.Err() == nil {
		r.Fail(fmt.Errorf("%s is %v, and must be from %v to %v", name, v, low, high))
	}
	return v
}

// Unknown fails because v is no value of an enum, or no tag of a union.
func Unknown[T constraints.Integer](r *Reader, name string, v T) {
	if r.Err() == nil {
		r.Fail(fmt.Errorf("%d is no %s", v, name))
	}
}

// Steps reads what [AppendSteps] wrote.
func Steps[T constraints.Float](r *Reader, perUnit float64) T {
	n := r.Varint64()
	if n < -MaxSteps || n > MaxSteps {
		r.Fail(fmt.Errorf("%d steps are more than a float can count", n))
		return 0
	}
	return T(float64(n) / perUnit)
}

// ReadEach reads one byte into each of values.
func ReadEach[T ~uint8 | ~int8](r *Reader, values []T) {
	data := r.Raw(len(values))
	values = values[:len(data)]
	for i, b := range data {
		values[i] = T(b)
	}
}
