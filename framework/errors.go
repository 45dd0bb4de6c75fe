package framework

import (
	"errors"
	"fmt"
	"time"

	"github.com/minigame/minigame/internal/guard"
)

var (
	// ErrInvalid is matched when a game, a config or an input is one that a
	// match cannot take. The text says why.
	ErrInvalid = errors.New("invalid")
	// ErrOver is matched when a match has ended, or a client has exited.
	ErrOver = errors.New("the match is over")
	// ErrDuplicate is matched when a command's Seq is not above the last one of
	// its seat, or an ask has had its reply.
	ErrDuplicate = errors.New("command was already applied")
	// ErrLimit is matched when a game or a client passes one of the limits in
	// docs/match.md.
	ErrLimit = errors.New("limit passed")
	// ErrStorage is what [Context.Load] returns when the storage failed.
	ErrStorage = errors.New("storage failed")
	// ErrNewerFormat is matched when stored bytes need a newer library.
	ErrNewerFormat = errors.New("written by a newer version")
)

// The limits are far above real use. They keep a faulty game, or a forged file,
// from taking the process with it.
const (
	maxNameBytes    = 128      // of a game id
	maxKeyBytes     = 1 << 10  // of a timer's or storage key, a player's name, a refusal's text
	maxTickRate     = 1000     // ticks a second
	maxSeats        = 4096     // in one match, those who left included until they are forgotten
	maxOpenAsks     = 1 << 14  // asks without a reply
	maxAskBytes     = 64 << 10 // of one ask
	maxTimers       = 4096     // set at once
	maxTimerBurst   = 10_000   // timers that fire with no time passing and no input between
	maxStepEffects  = 1 << 18  // outputs, loads and saves of one step
	maxStepBytes    = 16 << 20 // in those; also in a config, and in a room's state
	maxPayloadBytes = 1 << 20  // of a command, a signal or a seat's private bytes
	maxUnsent       = 1024     // commands that a client has made and nobody has drained
	maxTime         = time.Duration(1 << 62)
)

// Refusal is the error with which a step turns its input down. The match goes
// on, and the code and the text go to the sender alone.
type Refusal struct {
	// Code is above 0 for a game's own reasons. Negative codes are the library's.
	Code int32
	// Text is for people. It is cut at 1 KiB, and is not hashed, so rewording it
	// breaks no recording.
	Text string
}

// CodeUndecodable refuses a command that [Rules.DecodeCommand] could not read.
const CodeUndecodable int32 = -1

// Refuse returns a [*Refusal] whose text is formatted as by fmt.Sprintf.
func Refuse(code int32, format string, args ...any) error {
	return &Refusal{Code: code, Text: fmt.Sprintf(format, args...)}
}

// Error returns the code and the text.
func (r *Refusal) Error() string { return fmt.Sprintf("refused (%d): %s", r.Code, r.Text) }

// PanicError is a panic in a game's code, recovered.
type PanicError struct {
	_     struct{}
	Text  string // the panic's value, printed
	Stack string
	cause error
}

// Error returns the panic's value, without the stack.
func (p *PanicError) Error() string { return "panic: " + p.Text }

// Unwrap returns the panic's value, if that was an error.
func (p *PanicError) Unwrap() error { return p.cause }

// Guard calls f, and turns a panic in it into a [*PanicError]. A [Match] guards its room
// itself; this is for a tool that calls a game's other code, such as its bots or printers.
func Guard(f func() error) (err error) {
	p := guard.Catch(func() { err = f() })
	if p == nil {
		return err
	}
	// AppendView returns no error, so a room that wraps another panics again with the inner room's
	// PanicError. Do not wrap that twice.
	if _, passedOn := errors.AsType[*PanicError](p.Cause); passedOn {
		return p.Cause
	}
	return &PanicError{Text: p.Text, Stack: p.Stack, cause: p.Cause}
}

func errLimit(what string, limit int) error {
	return fmt.Errorf("%w: more than %d %s", ErrLimit, limit, what)
}
