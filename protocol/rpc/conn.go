package rpc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// The two ends differ only in heartbeats: a client sends them and a server
// echoes them. If both echoed, one heartbeat would go round for ever.
type role uint8

const (
	client role = 0
	server role = 1
)

var errClosedHere = errors.New("by this side")

// Conn is one end of a connection: a client's from [NewClient], or a server's
// as handed to its handlers. Use it with [Method.Call] and [Topic.Send]. It is
// safe for concurrent use, and its pointer may serve as a map key for the state
// of a session.
type Conn struct {
	nc   net.Conn
	mux  *Mux
	opts *Options
	role role

	ctx     context.Context // its cause is why the connection ended
	cancel  context.CancelCauseFunc
	closed  chan struct{}  // closed once nc is
	running sync.WaitGroup // every goroutine of the connection, handlers too

	abandoned atomic.Bool // Close was called, maybe after the connection had ended

	calls    callTable
	out      outbox
	requests *inbox
	pushes   *inbox
}

// NewClient starts the client's end of a connection over nc, which it now owns.
// The handlers of its pushes are in mux, which may be nil. Call [Conn.Close]
// when done.
func NewClient(nc net.Conn, mux *Mux, opts Options) *Conn {
	c := newConn(context.Background(), nc, mux, opts.withDefaults(), client)
	c.running.Go(c.beatLoop)
	c.start()
	return c
}

// newConn returns a connection that writes, but does not read until start.
func newConn(ctx context.Context, nc net.Conn, mux *Mux, opts *Options, r role) *Conn {
	c := &Conn{
		nc: nc, mux: mux, opts: opts, role: r,
		closed: make(chan struct{}),
		out:    outbox{window: make(chan struct{}, sendWindow), ready: make(chan struct{}, 1)},
	}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	c.requests = newInbox(c, opts.MaxCalls, c.answer)
	c.pushes = newInbox(c, 1, c.deliver)

	flushed := make(chan struct{})
	c.running.Go(func() {
		defer close(flushed)
		c.writeLoop()
	})
	c.running.Add(1)
	context.AfterFunc(c.ctx, func() {
		defer c.running.Done()
		c.hangUp(flushed)
	})
	return c
}

func (c *Conn) start() {
	if c.opts.OnConnect != nil {
		runHandler(func() error {
			c.opts.OnConnect(c)
			return nil
		}, c.cancel)
	}
	c.running.Go(c.readLoop)
}

// Close ends the connection: waiting calls return, and the contexts of handlers
// are done. The peer gets up to a second to take what is already queued, such
// as a push that says why. Close does not wait for handlers, so one may call
// it. It may be called again, and always returns nil.
func (c *Conn) Close() error {
	c.abandoned.Store(true)
	c.cancel(errClosedHere)
	<-c.closed
	return nil
}

// Done returns a channel that is closed when the connection ends.
func (c *Conn) Done() <-chan struct{} { return c.ctx.Done() }

// Err returns nil until the connection ends. Then it returns an error that
// matches both [ErrClosed] and the reason: [io.EOF] if the peer hung up,
// [ErrTimeout], [ErrOverflow], protocol.ErrMalformed or the network's error.
func (c *Conn) Err() error {
	if c.ctx.Err() == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrClosed, context.Cause(c.ctx))
}

// RemoteAddr returns the address of the peer.
func (c *Conn) RemoteAddr() net.Addr { return c.nc.RemoteAddr() }

// hangUp closes nc, which is what releases a blocked Read or Write.
func (c *Conn) hangUp(flushed <-chan struct{}) {
	defer close(c.closed)
	if why := context.Cause(c.ctx); !errors.Is(why, ErrTimeout) && !errors.Is(why, ErrOverflow) {
		select {
		case <-flushed:
		case <-time.After(c.opts.grace()):
		}
	}
	_ = c.nc.Close() // the connection already has its reason for ending
}

// watchdog returns a running timer that ends the connection. Deadlines would be
// simpler, but not every net.Conn has them, or reports them alike.
func (c *Conn) watchdog(why string) *time.Timer {
	return time.AfterFunc(c.opts.timeout(), func() {
		c.cancel(fmt.Errorf("%w after %v: %s", ErrTimeout, c.opts.timeout(), why))
	})
}

func (c *Conn) readLoop() {
	silent := c.watchdog("it has sent no packet")
	defer silent.Stop()
	packets := NewPacketReader(c.nc)
	for {
		p, err := packets.Next()
		if err != nil {
			c.cancel(err)
			return
		}
		// After the end, reading goes on until nc is closed, so that two peers
		// that close at once do not wait for each other to flush.
		if c.ctx.Err() == nil {
			silent.Stop()
			p.Body = bytes.Clone(p.Body)
			c.dispatch(p)
			silent.Reset(c.opts.timeout())
		}
	}
}

func (c *Conn) dispatch(p Packet) {
	switch p.Type {
	case Heartbeat:
		if c.role == server {
			_ = c.sendNow(heartbeatBytes) // a failure ends the connection
		}
	case Request:
		if !c.requests.put(p) {
			c.refuse(p, &Error{Code: CodeBusy, Msg: "too many requests are waiting"})
		}
	case Response:
		c.calls.resolve(p)
	case Push:
		if !c.pushes.put(p) {
			c.cancel(fmt.Errorf("%w: the push handler is more than %d bytes behind", ErrOverflow, c.opts.MaxQueue))
		}
	}
}

func (c *Conn) report(err error) {
	if c.opts.OnError != nil {
		c.opts.OnError(c, err)
	}
}
