package abi

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

const (
	outcomeDone    = 0
	outcomeRefusal = 1
	outcomeError   = 2
	outcomePanic   = 3

	maxErrorText = 16 << 10
)

// kinds are the errors that errors.Is still finds across the boundary. The index
// of each is its bit.
func kinds() []error {
	return []error{
		framework.ErrInvalid, framework.ErrOver, framework.ErrLimit, framework.ErrStorage, framework.ErrNewerFormat,
		protocol.ErrMalformed, errors.ErrUnsupported, io.ErrUnexpectedEOF, fs.ErrNotExist, fs.ErrInvalid,
	}
}

// WriteOutcome writes how a call or an ask went. err may be nil.
func WriteOutcome(w *protocol.Writer, err error) {
	if err == nil {
		w.Uint8(outcomeDone)
		return
	}
	crash, panicked := errors.AsType[*framework.PanicError](err)
	refusal, refused := errors.AsType[*framework.Refusal](err)
	switch {
	case panicked:
		w.Uint8(outcomePanic)
		w.Text(crash.Text)
		w.Text(crash.Stack)
	case refused:
		w.Uint8(outcomeRefusal)
		w.Varint32(refusal.Code)
		w.Text(refusal.Text)
		return
	default:
		w.Uint8(outcomeError)
		w.Text(err.Error())
	}
	var bits uint32
	for bit, kind := range kinds() {
		if errors.Is(err, kind) {
			bits |= 1 << bit
		}
	}
	w.Uvarint32(bits)
}

// ReadOutcome reads what WriteOutcome wrote, and returns r's error if it cannot.
func ReadOutcome(r *protocol.Reader) error {
	var err error
	switch outcome := r.Uint8(); outcome {
	case outcomeDone:
	case outcomeRefusal:
		err = &framework.Refusal{Code: r.Varint32(), Text: readErrorText(r)}
	case outcomeError:
		err = &carriedError{readErrorText(r), readKinds(r)}
	case outcomePanic:
		crash := &framework.PanicError{Text: readErrorText(r), Stack: readErrorText(r)}
		err = &carriedError{crash.Error(), append(readKinds(r), crash)}
	default:
		r.Fail(fmt.Errorf("outcome %d", outcome))
	}
	if r.Err() != nil {
		return r.Err()
	}
	return err
}

func readErrorText(r *protocol.Reader) string {
	text := r.Blob()
	if len(text) > maxErrorText {
		return strings.ToValidUTF8(string(text[:maxErrorText]), "")
	}
	return string(text)
}

func readKinds(r *protocol.Reader) (found []error) {
	bits := r.Uvarint32()
	for bit, kind := range kinds() {
		if bits&(1<<bit) != 0 {
			found = append(found, kind)
		}
	}
	return found
}

// carriedError is an error from the other side.
type carriedError struct {
	text  string
	kinds []error
}

func (e *carriedError) Error() string   { return e.text }
func (e *carriedError) Unwrap() []error { return e.kinds }
