package protocol

import (
	"errors"
	"fmt"
	"io"
)

var (
	// ErrMalformed is matched by every decode failure, whose text gives the
	// offset and the cause. Input that ends too soon matches
	// [io.ErrUnexpectedEOF] as well.
	ErrMalformed = errors.New("malformed input")

	// ErrFrameTooLarge is matched, beside [ErrMalformed], when a frame states a
	// payload above a [FrameReader]'s limit.
	ErrFrameTooLarge = errors.New("frame too large")

	// ErrUnknownOpcode is matched when [DecodeControl] is given a frame that is
	// no control message of this version. A receiver ignores such a frame.
	ErrUnknownOpcode = errors.New("unknown control opcode")
)

var errVarintRange = errors.New("varint is too long for its type")

// decodeError is a failure at an offset from the start of the input.
type decodeError struct {
	offset int64
	cause  error
}

func (e *decodeError) Error() string {
	return fmt.Sprintf("%v at offset %d: %v", ErrMalformed, e.offset, e.cause)
}

func (e *decodeError) Unwrap() []error { return []error{ErrMalformed, e.cause} }

func errShort(need uint64, have int) error {
	return fmt.Errorf("need %d bytes, have %d: %w", need, have, io.ErrUnexpectedEOF)
}
