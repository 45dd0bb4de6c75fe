package rpc

import (
	"errors"
	"fmt"
)

var (
	// ErrClosed matches every error that is due to the end of a connection.
	// Such an error matches the reason for the end as well.
	ErrClosed = errors.New("rpc: connection closed")
	// ErrTimeout is the reason when the peer sent no packet, or took none,
	// for three times [Options.Heartbeat].
	ErrTimeout = errors.New("rpc: peer timed out")
	// ErrOverflow is the reason when more than [Options.MaxQueue] bytes of
	// pushes were waiting, for the peer to read them or for their handler.
	ErrOverflow = errors.New("rpc: queue overflow")
)

// The codes of failures that this package answers by itself. Negative codes
// are reserved for it: give a service's own failures positive ones.
const (
	CodeUnknownID  int32 = -1 // no handler has the proto id
	CodeBadRequest int32 = -2 // the body could not be decrypted, inflated or decoded
	CodeInternal   int32 = -3 // the handler panicked, or failed without a code
	CodeTooLarge   int32 = -4 // the request inflates past the limit, or the response does not fit
	CodeBusy       int32 = -5 // too many requests were waiting, and this one did not run
)

// Error is a response whose code is not zero. A handler returns a *Error to
// choose the code, and [Method.Call] returns one to the caller.
type Error struct {
	Code int32
	Msg  string
	_    struct{}
}

// Error gives the code and the message, quoted because a peer wrote it.
func (e *Error) Error() string { return fmt.Sprintf("rpc: code %d: %q", e.Code, e.Msg) }

// maxCause is how many characters of a decoder's complaint are passed on.
const maxCause = 256

// badBody is the error for a body that a codec refused. A codec may echo the
// peer's bytes at any length, so its text is cut and quoted.
func badBody(cause error) error {
	return malformed("the body does not decode: %.*q", maxCause, cause.Error())
}
