package room

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/protocol"
)

// errUnusable marks files that are missing or damaged beyond use.
var errUnusable = errors.New("the room's files are unusable")

// isFinal reports whether a failed replay says that the room cannot come back.
func isFinal(err error) bool {
	_, diverged := errors.AsType[*replay.Divergence](err)
	causes := []error{errNeverStarted, errUnusable, replay.ErrCorrupt, protocol.ErrMalformed, framework.ErrInvalid}
	return !isTemporary(err) && (diverged || slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) }))
}

// neverFinal takes the place of isFinal for a write, whose failure is no fault of the room.
func neverFinal(error) bool { return false }

// isTemporary reports whether a failure is the machine's, as when a sandbox runs
// out of time.
func isTemporary(err error) bool {
	if d, ok := errors.AsType[*replay.Divergence](err); ok {
		err = d.Failure
	}
	var temporary interface{ Temporary() bool }
	return errors.As(err, &temporary) && temporary.Temporary()
}

// retryRestore calls try until it succeeds or fails for good, or until the host drains
// or the room is aborted. Try has the room to itself, but for the inbox.
func (r *room) retryRestore(try func() error, final func(error) bool) error {
	a := r.adoption
	for {
		var err error
		tried := make(chan struct{})
		go func() {
			defer close(tried)
			err = try()
		}()
		r.holdRequests(tried)
		switch stop := a.interruption(); {
		case errors.Is(stop, errAborted):
			return stop
		case err == nil || final(err):
			return err
		case stop != nil:
			return stop
		case a.archived() && time.Since(a.began) >= r.cfg.Abandon:
			return err // its result would have been forgotten by now
		case err.Error() == a.lastErr:
		case a.archived():
			r.log.Warn("the room has ended, but its result cannot be restored for players who come back", "error", err)
		default:
			r.log.Error("the room cannot be restored yet; it is tried again, or left for the next start", "error", err)
		}
		a.lastErr = err.Error()
		a.markTried()
		pause, cancel := context.WithTimeout(a.ctx, min(max(time.Since(a.began)/2, minAdoptPause), maxAdoptPause))
		r.holdRequests(pause.Done())
		cancel()
		if stop := a.interruption(); stop != nil {
			return stop
		}
	}
}

// interruption returns why the room is not to be tried again, if it is not.
func (a *adoption) interruption() error {
	switch {
	case len(a.aborts) > 0:
		return fmt.Errorf("%w: %s", errAborted, a.aborts[0].Cause)
	case a.ctx.Err() != nil:
		return errLeftWaiting
	}
	return nil
}

// holdRequests keeps what comes for the room for as long as a client would wait,
// and acts on an abort. It returns when until is closed.
func (r *room) holdRequests(until <-chan struct{}) {
	a := r.adoption
	for {
		for _, e := range r.inbox.swap(nil) {
			if c := e.control; c != nil && c.Kind == message.Abort {
				a.aborts = append(a.aborts, c)
				a.cancel()
			} else {
				a.held = append(a.held, heldEvent{e, time.Now()})
			}
		}
		for len(a.held) > 0 && (time.Since(a.held[0].since) >= r.cfg.Silence || len(a.held) > r.cfg.Inbox) {
			refuseHeld(&a.held[0].event)
			a.held = a.held[1:]
		}
		var expired <-chan time.Time
		if len(a.held) > 0 {
			expired = time.After(r.cfg.Silence - time.Since(a.held[0].since))
		}
		select {
		case <-r.inbox.wake:
		case <-expired:
		case <-until:
			return
		}
	}
}

func refuseHeld(e *event) {
	if e.control != nil {
		e.control.done <- fmt.Errorf("%w: the room is being restored", message.ErrBusy)
	} else if e.request != nil {
		e.request.Ticket.Peer.Fail(message.NotBackYet)
	}
}
