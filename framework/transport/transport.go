// Package transport carries frames between a host and a client: over any byte
// stream, such as TCP, or in memory. Package ws adds WebSocket.
package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/minigame/minigame/protocol"
)

// Conn is a connection of frames. One goroutine may read while another writes,
// and any may close. It has no deadlines: whoever tires of waiting closes it.
//
// A host also uses these methods where a Conn has them:
//
//	Ping(ctx context.Context) error // returns nil once the peer has shown life
//	CloseWrite() error              // tells the peer that nothing more will come
type Conn interface {
	// ReadFrame returns the next frame, whose payload is valid until the next
	// call. Every call passes the same maxPayload.
	//
	// After an error that matches protocol.ErrFrameTooLarge, the caller hangs up,
	// and may read on only to wait for the peer to do so. After any other that
	// matches protocol.ErrMalformed, the bad input has been skipped. Other errors
	// are final.
	ReadFrame(maxPayload int) (protocol.Frame, error)
	// WriteFrames sends one or more whole frames, as one message where the
	// transport has messages. It keeps no part of them.
	WriteFrames(frames []byte) error
	// Close ends the connection without waiting for the peer, and makes a blocked
	// read or write return. It may be called more than once.
	Close() error
}

// Dialer makes a new connection to one host. The context bounds only the dialing.
type Dialer func(ctx context.Context) (Conn, error)

// TCP returns a dialer of addr, which is HOST:PORT.
func TCP(addr string) Dialer {
	return func(ctx context.Context) (Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
		if err != nil {
			return nil, err
		}
		return Stream(conn), nil
	}
}

// Pipe returns the two ends of a connection in memory. It buffers next to
// nothing, so a write waits for the other end to read. It works under
// testing/synctest.
func Pipe() (Conn, Conn) {
	a, b := net.Pipe()
	return Stream(a), Stream(b)
}

// Stream returns a Conn whose frames follow each other on a byte stream, such as
// a TCP or TLS connection. It then owns the stream.
func Stream(rwc io.ReadWriteCloser) Conn { return &stream{rwc: rwc} }

type stream struct {
	rwc    io.ReadWriteCloser
	frames *protocol.FrameReader
	lost   bool // where the next frame starts is unknown
}

func (s *stream) ReadFrame(maxPayload int) (protocol.Frame, error) {
	if s.lost {
		// Closing a socket with bytes unread resets it, which can cost the peer the
		// error that says why.
		_, err := io.Copy(io.Discard, s.rwc)
		return protocol.Frame{}, errors.Join(err, io.ErrUnexpectedEOF)
	}
	if s.frames == nil {
		s.frames = protocol.NewFrameReader(s.rwc, maxPayload)
	}
	f, err := s.frames.Next()
	switch {
	case !errors.Is(err, protocol.ErrMalformed):
		return f, err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return f, io.ErrUnexpectedEOF
	case !errors.Is(err, protocol.ErrFrameTooLarge):
		// All else that a header can get wrong is a length beyond 32 bits.
		err = fmt.Errorf("%w: %w", protocol.ErrFrameTooLarge, err)
	}
	s.lost = true
	return f, err
}

func (s *stream) WriteFrames(frames []byte) error {
	_, err := s.rwc.Write(frames)
	return err
}

func (s *stream) CloseWrite() error {
	if half, ok := s.rwc.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return s.Close()
}

func (s *stream) Close() error { return s.rwc.Close() }
