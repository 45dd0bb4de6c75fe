package rpc

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// sendWindow is how many requests and responses may be queued for writing.
const sendWindow = 32

var heartbeatBytes = []byte{magic, 0}

// outbox holds the packets that wait for the writer, in order. Requests and
// responses wait for a place in the window, and pushes and heartbeats, which
// may not wait, count against MaxQueue. The budgets are apart so that a burst
// of responses cannot make a push overflow.
type outbox struct {
	window chan struct{}
	ready  chan struct{}

	mu    sync.Mutex
	queue []outgoing
	size  int
}

type outgoing struct {
	data     []byte // read only: a broadcast shares it between connections
	windowed bool
}

func (o *outbox) put(item outgoing, limit int) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !item.windowed {
		if !fits(o.size, item.data, limit) {
			return false
		}
		o.size += cost(item.data)
	}
	o.queue = append(o.queue, item)
	signal(o.ready)
	return true
}

// take returns the oldest packet, or nil.
func (o *outbox) take() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.queue) == 0 {
		o.queue = nil
		return nil
	}
	item := o.queue[0]
	o.queue[0] = outgoing{}
	o.queue = o.queue[1:]
	if item.windowed {
		<-o.window
	} else {
		o.size -= cost(item.data)
	}
	return item.data
}

// sendWaiting queues a request or response once there is room.
func (c *Conn) sendWaiting(ctx context.Context, data []byte) error {
	if err := c.Err(); err != nil {
		return err
	}
	select {
	case c.out.window <- struct{}{}:
		c.out.put(outgoing{data: data, windowed: true}, 0)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-c.Done():
		return c.Err()
	}
}

// sendNow queues a push or heartbeat, or ends the connection.
func (c *Conn) sendNow(data []byte) error {
	if err := c.Err(); err != nil {
		return err
	}
	if !c.out.put(outgoing{data: data}, c.opts.MaxQueue) {
		c.cancel(fmt.Errorf("%w: the peer is more than %d bytes behind", ErrOverflow, c.opts.MaxQueue))
		return c.Err()
	}
	return nil
}

// writeLoop is the only writer. It returns when a Write fails, or when the
// connection has ended and nothing is queued.
func (c *Conn) writeLoop() {
	stalled := c.watchdog("it has stopped reading")
	defer stalled.Stop()
	for ended := false; ; {
		data := c.out.take()
		if data == nil {
			if ended {
				return
			}
			stalled.Stop()
			select {
			case <-c.out.ready:
			case <-c.Done():
				ended = true
			}
			continue
		}
		stalled.Reset(c.opts.timeout())
		if _, err := c.nc.Write(data); err != nil {
			c.cancel(err)
			return
		}
	}
}

// beatLoop sends a client's heartbeats. It sends them on a busy connection too,
// because their echoes may be all that comes back while handlers are slow.
func (c *Conn) beatLoop() {
	ticker := time.NewTicker(c.opts.Heartbeat)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_ = c.sendNow(heartbeatBytes) // a failure ends the connection
		case <-c.Done():
			return
		}
	}
}
