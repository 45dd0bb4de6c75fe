package host

import (
	"context"
	"errors"
	"time"
)

// Drain stops matchmaking and late joining for good, and returns at once. Running rooms go on
// until they end or [Host.Shutdown] aborts them, and their players can still resume. Games with
// framework.FeatureDrain are told the remaining time; 0 means that there is no deadline.
//
// In a cluster, the queues and all rooms that another host can run are handed over instead. This
// host's connections stay open, and are forwarded to those rooms.
func (h *Host) Drain(remaining time.Duration) {
	var deadline time.Time
	if remaining > 0 {
		deadline = time.Now().Add(remaining)
	}
	h.rooms.Drain(deadline)
}

// Draining reports whether the host has stopped taking new matches, for a health check.
func (h *Host) Draining() bool { return h.runner().Rooms.Draining() }

// Isolated reports whether a host of a cluster reaches neither its database nor another host,
// for a health check. It then refuses connections, and closes those that can resume elsewhere.
func (h *Host) Isolated() bool { return h.node != nil && h.node.Gateway.Isolated() }

// Shutdown drains the host until ctx's deadline, and waits for the running rooms and
// then for their notices. If ctx ends first, it aborts those rooms and returns ctx's
// error. It then stops the host as [Host.Close] does. It aborts no room that another host
// of its cluster takes.
//
// Once ctx has ended, Shutdown still waits for the games' code, for OnEnd, and for
// a storage or an OnNotice that makes progress. For all else it waits only a moment: a failing
// storage, a slow client, a Load, or another hook. Close waits for those too.
func (h *Host) Shutdown(ctx context.Context) error {
	deadline, _ := ctx.Deadline()
	select {
	case <-h.rooms.Drain(deadline):
		select {
		case <-h.runner().Dispatcher.Idle():
		case <-ctx.Done():
		}
	case <-ctx.Done():
	}
	var err error
	if s := h.Stats(); s.Rooms > 0 || s.NoticesPending > 0 && h.opts.OnNotice != nil {
		err = ctx.Err()
	}
	defer h.awaitStopped(ctx)
	return errors.Join(err, h.stop(false))
}

// Close stops the host now. With a data folder or a cluster, running rooms stay there for
// the next host to restore; otherwise they are aborted. A host with many rooms first spends up
// to 10 s on handing them to others of its cluster.
//
// Close ends every connection and listener and releases every game. It returns when no goroutine
// is left, so it waits for hooks and games' code, and they must not call it.
func (h *Host) Close() error {
	err := h.stop(true)
	<-h.stopped
	return err
}

// stop ends the rooms and unlocks the data folder. It tells the other parts to stop, and does
// not wait for them.
func (h *Host) stop(suspend bool) error {
	h.stopOnce.Do(func() {
		if h.node != nil || suspend && h.store != nil {
			h.sessions.Suspend()
		}
		close(h.closing)
		h.stopListening()
		if h.node != nil {
			h.node.Stop(suspend)
		} else {
			h.standalone.StopRooms(suspend)
		}
		h.sessions.Close()
		h.catalog.Close()
		if h.node == nil {
			h.standalone.StopNotices()
		}
		h.stopErr = h.closeFiles()
		go func() {
			h.sessions.Wait()
			h.catalog.Wait()
			if h.node != nil {
				h.node.Wait()
			} else {
				h.standalone.Wait()
			}
			h.pruning.Wait()
			close(h.stopped)
		}()
	})
	return h.stopErr
}

// finalFlushTime is how long past its deadline a stopping host lets results reach clients.
const finalFlushTime = 250 * time.Millisecond

// awaitStopped waits for the parts that were told to stop, until just after ctx ends.
func (h *Host) awaitStopped(ctx context.Context) {
	select {
	case <-h.stopped:
		return
	case <-ctx.Done():
	}
	select {
	case <-h.stopped:
	case <-time.After(finalFlushTime):
		h.sessions.Cut()
	}
}
