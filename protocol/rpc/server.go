package rpc

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

// acceptRetry is the pause after a passing failure to accept, such as running
// out of file descriptors.
const acceptRetry = 50 * time.Millisecond

// Server answers requests on any number of connections, which
// [Topic.Broadcast] reaches all at once. It is safe for concurrent use.
type Server struct {
	mux  *Mux
	opts *Options

	mu    sync.Mutex
	conns map[*Conn]struct{}
}

// NewServer returns a server whose handlers are in mux.
func NewServer(mux *Mux, opts Options) *Server {
	return &Server{mux: mux, opts: opts.withDefaults(), conns: make(map[*Conn]struct{})}
}

// Serve serves every connection that ln accepts, until ctx ends or ln fails.
// Then it closes ln and those connections, and waits for their handlers. It
// returns nil if ctx ended.
func (s *Server) Serve(ctx context.Context, ln net.Listener) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	running.Go(func() {
		<-ctx.Done()
		_ = ln.Close() // only to release Accept
	})
	for {
		nc, err := ln.Accept()
		switch {
		case err == nil:
			running.Go(func() {
				if c, err := s.serve(ctx, nc); err != nil {
					c.report(err)
				}
			})
		case ctx.Err() != nil:
			return nil
		case isTemporary(err):
			time.Sleep(acceptRetry)
		default:
			return err
		}
	}
}

// ServeConn serves one connection, such as an accepted WebSocket, and closes
// it. Handlers see the values of ctx. ServeConn returns once the connection has
// ended and its handlers have returned: nil if either side hung up or ctx
// ended, and otherwise [Conn.Err].
func (s *Server) ServeConn(ctx context.Context, nc net.Conn) error {
	_, err := s.serve(ctx, nc)
	return err
}

func (s *Server) serve(ctx context.Context, nc net.Conn) (*Conn, error) {
	c := newConn(ctx, nc, s.mux, s.opts, server)
	s.mu.Lock()
	s.conns[c] = struct{}{}
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.conns, c)
	}()

	c.start()
	c.running.Wait()

	why := context.Cause(c.ctx)
	if errors.Is(why, io.EOF) || errors.Is(why, errClosedHere) || errors.Is(why, context.Cause(ctx)) {
		return c, nil
	}
	return c, c.Err()
}

// isTemporary is true of errors after which Accept may work again. A listener
// whose deadline has passed calls that temporary too, but never recovers.
func isTemporary(err error) bool {
	var e interface {
		Temporary() bool
		Timeout() bool
	}
	return errors.As(err, &e) && e.Temporary() && !e.Timeout()
}
