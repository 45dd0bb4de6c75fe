// Package ws carries frames over WebSocket. Each binary message holds one or
// more whole frames. Under GOOS=js it dials through the browser, and cannot
// accept.
package ws

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/coder/websocket"

	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

// DialOptions tunes [Dialer]. A browser ignores them.
type DialOptions struct {
	_      struct{}
	Header http.Header  // sent with the handshake
	Client *http.Client // nil means http.DefaultClient
}

// Dialer returns a dialer of a ws:// or wss:// URL.
func Dialer(url string, opts DialOptions) transport.Dialer {
	return func(ctx context.Context) (transport.Conn, error) { return dial(ctx, url, opts) }
}

const (
	maxHeaderSize = 8 // of a frame
	// A host holds a buffer for each connection, so it starts small, and one that
	// a rare message has grown is let go.
	firstBufferSize = 64
	keptBufferSize  = 16 << 10
)

// conn passes context.Background to the library, for which any other context
// costs allocations in each read and write.
type conn struct {
	socket  *websocket.Conn
	close   func() error
	message io.Reader // the unread rest of one that was too large
	buf     []byte
	rest    []byte // frames of buf not yet returned
}

func newConn(socket *websocket.Conn, closeNow func() error) *conn {
	// At its own limit the library would close before anyone could say why.
	socket.SetReadLimit(-1)
	return &conn{socket: socket, close: closeNow}
}

func (c *conn) ReadFrame(maxPayload int) (protocol.Frame, error) {
	if len(c.rest) == 0 {
		if err := c.readMessage(maxPayload); err != nil {
			return protocol.Frame{}, err
		}
	}
	return cutFrame(&c.rest, maxPayload)
}

// cutFrame takes the first frame off a message. After a bad one, nothing is left.
func cutFrame(rest *[]byte, maxPayload int) (protocol.Frame, error) {
	f, n, err := protocol.DecodeFrame(*rest)
	if err == nil && len(f.Payload) > maxPayload {
		err = errTooLarge(maxPayload)
	}
	if err != nil {
		*rest = nil
		return protocol.Frame{}, err
	}
	*rest = (*rest)[n:]
	return f, nil
}

func (c *conn) readMessage(maxPayload int) error {
	if c.rest = nil; cap(c.buf) > keptBufferSize {
		c.buf = nil
	}
	if c.message != nil {
		if _, err := io.Copy(io.Discard, c.message); err != nil {
			return err
		}
		c.message = nil
	}
	kind, message, err := c.socket.Reader(context.Background())
	for c.buf = c.buf[:0]; err == nil; {
		if len(c.buf) == cap(c.buf) {
			c.buf = slices.Grow(c.buf, max(len(c.buf), firstBufferSize))
		}
		var n int
		n, err = message.Read(c.buf[len(c.buf):cap(c.buf)])
		if c.buf = c.buf[:len(c.buf)+n]; len(c.buf)-maxHeaderSize > maxPayload {
			c.message = message
			return errTooLarge(maxPayload)
		}
	}
	switch {
	case message == nil || !errors.Is(err, io.EOF):
		return err
	case kind != websocket.MessageBinary:
		return errText()
	}
	c.rest = c.buf
	return nil
}

func errText() error {
	return fmt.Errorf("%w: frames go in binary messages, not in text", protocol.ErrMalformed)
}

func errTooLarge(limit int) error {
	return fmt.Errorf("%w: %w: the limit is %d bytes", protocol.ErrMalformed, protocol.ErrFrameTooLarge, limit)
}

func (c *conn) WriteFrames(frames []byte) error {
	return c.socket.Write(context.Background(), websocket.MessageBinary, frames)
}

func (c *conn) Close() error { return c.close() }
