package ws

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"

	"github.com/coder/websocket"

	"github.com/minigame/minigame/framework/transport"
)

// AcceptOptions tunes [Accept].
type AcceptOptions struct {
	_ struct{}
	// Origins lists the sites, besides the server's own, whose pages may connect:
	// patterns of path.Match for a host, such as "*.example.com", or for a scheme
	// and a host. A client that is no browser sends no origin, and is let in.
	Origins []string
}

// Accept upgrades a request to a WebSocket. On failure it has answered the
// request. The connection outlives the handler, which should return so that the
// HTTP server can free its buffers.
func Accept(w http.ResponseWriter, r *http.Request, opts AcceptOptions) (transport.Conn, error) {
	h := &hijacker{ResponseWriter: w}
	socket, err := websocket.Accept(h, r, &websocket.AcceptOptions{OriginPatterns: opts.Origins})
	if err != nil && h.status == http.StatusForbidden {
		return nil, fmt.Errorf("the Host header %.256q and the Origin header %.256q differ, and no pattern of Origins matches; a proxy must pass Host on: %.256w",
			r.Host, r.Header.Get("Origin"), err)
	} else if err != nil {
		return nil, err
	}
	raw := h.sender.raw
	return accepted{sender: h.sender, conn: newConn(socket, func() error {
		// CloseNow alone would wait for a CloseWrite that is under way.
		err := raw.Close()
		_ = socket.CloseNow()
		return err
	})}, nil
}

// accepted adds what only a host needs.
type accepted struct {
	*conn
	sender *sender
}

func (a accepted) WriteFrames(frames []byte) error { return a.sender.send(frames) }

func (a accepted) Ping(ctx context.Context) error { return a.socket.Ping(ctx) }

func (a accepted) CloseWrite() error { return a.socket.Close(websocket.StatusNormalClosure, "") }

// The HTTP server's own buffers have 4 KiB each. Commands are short, and the
// library writes only control frames, which must each fit for [sender.Write].
const (
	readBufferSize  = 128
	writeBufferSize = 128
)

// hijacker hands the library smaller buffers, and keeps hold of the socket. The
// library would accept the handshake before it knows that it can have the socket,
// so that answer is held back until then.
type hijacker struct {
	http.ResponseWriter
	status int
	sender *sender
}

func (h *hijacker) WriteHeader(status int) {
	if h.status = status; status != http.StatusSwitchingProtocols {
		h.ResponseWriter.WriteHeader(status)
	}
}

func (h *hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	header := h.Header()
	raw, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		for _, name := range []string{"Upgrade", "Connection", "Sec-WebSocket-Accept"} {
			header.Del(name)
		}
		return nil, nil, fmt.Errorf("the ResponseWriter, a %T, cannot hijack; middleware that wraps one needs an Unwrap method: %w", h.ResponseWriter, err)
	}
	_, _ = buffers.WriteString("HTTP/1.1 101 Switching Protocols\r\n")
	_ = header.Write(buffers)
	_, _ = buffers.WriteString("\r\n")
	_ = buffers.Flush() // the first read meets any failure too

	h.sender = &sender{raw: raw}
	reader := buffers.Reader
	if reader.Buffered() == 0 {
		reader = bufio.NewReaderSize(raw, readBufferSize)
	}
	return raw, bufio.NewReadWriter(reader, bufio.NewWriterSize(h.sender, writeBufferSize)), nil
}
