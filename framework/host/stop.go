package host

import (
	"context"
	"errors"
	"time"
)

// Drain stops matchmaking and late joining for good, and returns at once. Running rooms go on, and
// their players can still resume. Games with framework.FeatureDrain are told that they
// have so much time left, or with 0 that none is set. Ending them is for [Host.Shutdown].
func (h *Host) Drain(remaining time.Duration) {
	var deadline time.Time
	if remaining > 0 {
		deadline = time.Now().Add(remaining)
	}
	h.drain(deadline)
}

func (h *Host) drain(deadline time.Time) (drained <-chan struct{}) {
	drained = h.rooms.Drain()
	h.rooms.Warn(deadline)
	h.lobby.Close()
	return drained
}

// Draining reports whether the host has stopped taking new matches, for a health check.
func (h *Host) Draining() bool { return h.rooms.Draining() }

// Shutdown drains the host until ctx's deadline, and waits for the running rooms and
// then for their notices. If ctx ends first, it aborts those rooms and returns ctx's
// error. It then stops the host as [Host.Close] does.
//
// Once ctx has ended, Shutdown still waits for the games' code, for OnEnd, and for
// a storage or an OnNotice that makes progress. For all else it waits only a moment: a failing
// storage, a slow client, a Load, or another hook. Close waits for those too.
func (h *Host) Shutdown(ctx context.Context) error {
	deadline, _ := ctx.Deadline()
	select {
	case <-h.drain(deadline):
		select {
		case <-h.post.Idle():
		case <-ctx.Done():
		}
	case <-ctx.Done():
	}
	var err error
	if s := h.Stats(); s.Rooms > 0 || s.NoticesPending > 0 && h.post.HasHook() {
		err = ctx.Err()
	}
	defer h.waitUntil(ctx)
	return errors.Join(err, h.stop(false))
}

// Close stops the host now. With a data folder, running rooms stay in it for the
// next host to restore; without one they are aborted. Close ends every
// connection and listener and releases every game. It returns when no goroutine
// is left, so it waits for hooks and games' code, and they must not call it.
func (h *Host) Close() error {
	err := h.stop(true)
	<-h.stopped
	return err
}

// stop ends the rooms and lets go of the folder. The other parts are told to stop,
// and not waited for.
func (h *Host) stop(suspend bool) error {
	h.stopOnce.Do(func() {
		if suspend && h.store != nil {
			h.sessions.Suspend()
		}
		close(h.closing)
		h.stopListening()
		h.lobby.Close()
		h.rooms.Stop(suspend)
		h.sessions.Close()
		h.catalog.Close()
		h.post.Stop(h.rooms.Patience())
		if h.store != nil {
			h.stopErr = h.store.Close()
		}
		if h.reserve != nil {
			h.reserve.Close()
		}
		go func() {
			h.sessions.Wait()
			h.catalog.Wait()
			h.saves.Wait()
			h.post.Wait()
			h.pruning.Wait()
			close(h.stopped)
		}()
	})
	return h.stopErr
}

// lastWords is how long a host that is out of time lets results reach clients.
const lastWords = 250 * time.Millisecond

// waitUntil waits for the parts that were told to stop, until just after ctx ends.
func (h *Host) waitUntil(ctx context.Context) {
	select {
	case <-h.stopped:
		return
	case <-ctx.Done():
	}
	select {
	case <-h.stopped:
	case <-time.After(lastWords):
		h.sessions.Cut()
	}
}
