package message

import (
	"errors"
	"fmt"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// Package host exports these under the same names.
var (
	ErrClosed      = errors.New("the host is closed")
	ErrNoRoom      = errors.New("no such room")
	ErrUnknownGame = errors.New("unknown game")
	ErrBusy        = errors.New("busy")
	ErrNoSeat      = errors.New("no such seat")
	ErrRoomFull    = errors.New("the room is full")
	ErrUncertain   = errors.New("the room's host was lost before it answered, so the call may have been applied")
)

// ErrMoving fails an order that has not been applied, and is for the room's next host.
var ErrMoving = errors.New("the room is moving to another host")

// The refusals that more than one part gives.
var (
	Stopping   = Refuse(protocol.CodeUnavailable, "the host is shutting down")
	RoomBusy   = Refuse(protocol.CodeBusy, "the room has too much to do")
	NoRoom     = Refuse(protocol.CodeNoRoom, "no room has that code or id")
	RoomFull   = Refuse(protocol.CodeRoomFull, "the room is full")
	NoSeat     = Refuse(protocol.CodeNoSeat, "the token opens no seat")
	NotBackYet = Refuse(protocol.CodeUnavailable, "the room is being restored; try again")
	Moving     = Refuse(protocol.CodeUnavailable, "the room is moving to another host; try again")
	SeatTaken  = Refuse(protocol.CodeUnavailable, "another connection has the seat")
	Retired    = Refuse(protocol.CodeUnknownGame, "that version of the game has been retired")
)

// Overflow refuses a client to whom a game sends more at once than a limit.
func Overflow(limit int) *framework.Refusal {
	return Refuse(protocol.CodeOverflow, "the game sends more at once than the %d bytes that the host holds for a client", limit)
}

// Refuse is framework.Refuse with a precise type.
func Refuse(code int32, format string, args ...any) *framework.Refusal {
	return &framework.Refusal{Code: code, Text: fmt.Sprintf(format, args...)}
}

// RefusalIn finds the refusal in what [framework.Guard] returned for a hook. It is nil, with ok
// true, if the hook returned just a nil *Refusal, which refuses nothing. A panic never counts as a
// refusal, even if its value is one.
func RefusalIn(err error) (_ *framework.Refusal, ok bool) {
	switch outer := err.(type) { //nolint:errorlint // further in, neither is all that the hook has to say
	case *framework.PanicError:
		return nil, false
	case *framework.Refusal:
		return outer, true
	}
	refusal, _ := errors.AsType[*framework.Refusal](err)
	return refusal, refusal != nil
}
