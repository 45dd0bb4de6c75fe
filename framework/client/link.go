package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

const (
	// maxInbound is above the most that one step of a match can send.
	maxInbound = 17 << 20
	// heartbeatEvery is the longest between heartbeats. After missedBeats of them
	// with nothing heard, the connection counts as lost.
	heartbeatEvery = 2 * time.Second
	missedBeats    = 3
	minHeartbeat   = 10 * time.Millisecond

	extras = protocol.ExtraDeltas | protocol.ExtraStandIns
)

// link is one connection of the several that a Conn may go through.
type link struct {
	conn    transport.Conn
	welcome protocol.Welcome
	wake    chan struct{}
	heard   atomic.Bool
	views   viewDecoder

	// The Conn's lock guards these.
	out           []byte
	pace          pacer
	evicted       bool      // a full host has closed it for being idle
	pendingLeaves int       // Leaves not yet echoed; until then, frames are of an earlier request
	heartbeatMs   int64     // the heartbeat that is being timed
	heartbeatAt   time.Time // when it was sent
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// send queues m. The caller holds the Conn's lock.
func (l *link) send(m protocol.Control) {
	l.out = protocol.AppendControl(l.out, m)
	l.pace.count()
	signal(l.wake)
}

// leave cancels the link's request or seat, and the wait or seat of token, if there is one.
func (l *link) leave(token string) {
	l.send(protocol.Leave{Token: token})
	l.pendingLeaves++
}

func (c *Conn) connect(ctx context.Context) (*link, error) {
	conn, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	welcome, err := greet(conn, protocol.Hello{Version: protocol.SessionVersion, Name: c.opts.Name, Credentials: c.opts.Credentials, Takes: extras})
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		_ = conn.Close() // err matters more
		return nil, fmt.Errorf("greeting the host: %w", err)
	}
	return &link{conn: conn, welcome: welcome, wake: make(chan struct{}, 1)}, nil
}

func greet(conn transport.Conn, hello protocol.Hello) (protocol.Welcome, error) {
	// A host that has refused already may be gone, and its reason still be there to read.
	writeErr := conn.WriteFrames(protocol.AppendControl(nil, hello))
	for {
		f, err := conn.ReadFrame(maxInbound)
		if err != nil {
			return protocol.Welcome{}, cmp.Or(writeErr, err)
		}
		switch m, _ := protocol.DecodeControl(f); m := m.(type) {
		case protocol.Welcome:
			return m, nil
		case protocol.Error:
			return protocol.Welcome{}, &framework.Refusal{Code: m.Code, Text: m.Message}
		}
	}
}

// serve uses l until it fails or the Conn ends.
func (c *Conn) serve(l *link) error {
	ctx, cancel := context.WithCancelCause(c.ctx)
	var helpers sync.WaitGroup
	written := make(chan struct{})
	helpers.Go(func() {
		defer close(written)
		cancel(c.write(ctx, l))
	})
	helpers.Go(func() {
		cancel(c.keepAlive(ctx, l))
		if c.ctx.Err() != nil {
			select {
			case <-written:
			case <-time.After(closeTimeout):
			}
		}
		_ = l.conn.Close() // it only makes the reader and the writer return
	})
	cancel(c.read(ctx, l))
	helpers.Wait()

	c.mu.Lock()
	defer c.mu.Unlock()
	l.pace.stop()
	c.link, c.status.Connected = nil, false
	if c.match != nil {
		c.match.suspend()
	}
	return context.Cause(ctx)
}

func (c *Conn) read(ctx context.Context, l *link) error {
	for {
		f, err := l.conn.ReadFrame(maxInbound)
		l.heard.Store(true)
		var backlogged *Match
		framed := err == nil
		if framed {
			backlogged, err = c.receive(l, f)
		}
		switch {
		case err == nil || errors.Is(err, protocol.ErrUnknownOpcode):
		case errors.Is(err, protocol.ErrMalformed) && !errors.Is(err, protocol.ErrFrameTooLarge):
			l.views.known = l.views.known && framed // a view may have been lost with a broken frame
			c.log.Warn("a malformed frame was dropped", "error", err)
		default:
			return err
		}
		// A game that is not pumped holds up the host, rather than filling memory.
		if backlogged != nil {
			select {
			case <-backlogged.drained:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

// write sends one frame in each message, so that none passes the host's limit.
func (c *Conn) write(ctx context.Context, l *link) error {
	var frames []byte
	for last := false; !last; {
		select {
		case <-l.wake:
		case <-ctx.Done():
			last = true
		}
		c.mu.Lock()
		frames, l.out = l.out, frames[:0]
		c.mu.Unlock()
		for rest := frames; len(rest) > 0; {
			_, n, err := protocol.DecodeFrame(rest)
			if err == nil {
				err = l.conn.WriteFrames(rest[:n])
			}
			if err != nil {
				// The host may have said why, so the reader has a moment to find out.
				select {
				case <-ctx.Done():
				case <-time.After(closeTimeout):
				}
				return err
			}
			rest = rest[n:]
		}
	}
	return ctx.Err()
}

func (c *Conn) keepAlive(ctx context.Context, l *link) error {
	period := heartbeatEvery
	if silence := time.Duration(l.welcome.SilenceMs) * time.Millisecond; silence > 0 {
		period = max(min(period, silence/3), minHeartbeat)
	}
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for missed := 0; missed < missedBeats; missed++ {
		c.mu.Lock()
		l.heartbeatAt = time.Now()
		l.heartbeatMs = l.heartbeatAt.Sub(c.opened).Milliseconds()
		l.send(protocol.Heartbeat{ClientTimeMs: l.heartbeatMs})
		c.mu.Unlock()
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return ctx.Err()
		}
		if l.heard.Swap(false) {
			missed = -1
		}
	}
	return fmt.Errorf("the host has been silent for %v", missedBeats*period)
}
