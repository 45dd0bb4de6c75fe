package mesh

import (
	"context"
	"errors"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
)

// Failure is an error on its way to another host. There it still matches the errors that
// the host documents.
type Failure struct {
	Text    string
	Causes  []int // indexes into knownCauses
	Refusal *framework.Refusal
}

// knownCauses may only be appended to, as hosts of different releases exchange its indexes.
var knownCauses = []error{
	message.ErrClosed, message.ErrNoRoom, message.ErrUnknownGame, message.ErrBusy, message.ErrNoSeat, message.ErrRoomFull,
	message.ErrUncertain, framework.ErrInvalid, framework.ErrOver, context.DeadlineExceeded,
}

// FailureOf returns nil for nil.
func FailureOf(err error) *Failure {
	if err == nil {
		return nil
	}
	f := &Failure{Text: err.Error()}
	f.Refusal, _ = errors.AsType[*framework.Refusal](err)
	for i, cause := range knownCauses {
		if errors.Is(err, cause) {
			f.Causes = append(f.Causes, i)
		}
	}
	return f
}

// Err undoes [FailureOf].
func (f *Failure) Err() error {
	switch {
	case f == nil:
		return nil
	case f.Refusal != nil && f.Refusal.Error() == f.Text:
		return f.Refusal
	}
	return remoteError{f}
}

type remoteError struct{ failure *Failure }

func (e remoteError) Error() string { return e.failure.Text }

func (e remoteError) Unwrap() (causes []error) {
	for _, i := range e.failure.Causes {
		if i >= 0 && i < len(knownCauses) {
			causes = append(causes, knownCauses[i])
		}
	}
	if e.failure.Refusal != nil {
		causes = append(causes, e.failure.Refusal)
	}
	return causes
}

// RoomInfo is a message.RoomInfo with its Err in a form that can be sent.
type RoomInfo struct {
	Info    message.RoomInfo
	Failure *Failure
}

// PackRoom returns info in the form that is sent to another host.
func PackRoom(info message.RoomInfo) RoomInfo {
	failure := FailureOf(info.Err)
	info.Err = nil
	return RoomInfo{info, failure}
}

// Unpack undoes [PackRoom].
func (r RoomInfo) Unpack() message.RoomInfo {
	r.Info.Err = r.Failure.Err()
	return r.Info
}
