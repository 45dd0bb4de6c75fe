package host

import (
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/protocol"
)

// acceptPause lets a listener that is out of file descriptors recover.
const acceptPause = 100 * time.Millisecond

// ServeHTTP upgrades a request to a WebSocket, and returns while the connection
// goes on. http.Server's Shutdown and Close therefore do not end it.
func (h *Host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.ctx.Err() != nil {
		http.Error(w, ErrClosed.Error(), http.StatusServiceUnavailable)
		return
	}
	conn, err := ws.Accept(w, r, ws.AcceptOptions{Origins: h.opts.Origins})
	if err != nil {
		h.log.Debug("handshake refused", "addr", r.RemoteAddr, "error", err)
		return
	}
	login := &Login{Addr: r.RemoteAddr}
	if h.opts.Authenticate != nil {
		login.HTTP = r.Clone(r.Context())
	}
	h.connect(conn, login)
}

// Serve takes streams of frames from l, such as TCP or TLS connections, until l
// fails or the host stops. It closes l, and returns [ErrClosed] in the second
// case.
func (h *Host) Serve(l net.Listener) error {
	h.mu.Lock()
	h.listeners[&l] = struct{}{}
	h.mu.Unlock()
	defer func() {
		h.mu.Lock()
		delete(h.listeners, &l)
		h.mu.Unlock()
		_ = l.Close() // stopping the host has closed it already
	}()
	for h.ctx.Err() == nil {
		conn, err := l.Accept()
		var passing interface{ Temporary() bool }
		switch {
		case err == nil:
			h.connect(transport.Stream(conn), &Login{Addr: conn.RemoteAddr().String()})
		case h.ctx.Err() != nil:
		case errors.As(err, &passing) && passing.Temporary():
			h.log.Warn("accepting failed", "error", err)
			time.Sleep(acceptPause)
		default:
			return err
		}
	}
	return ErrClosed
}

// ServeConn takes over conn, and returns at once.
func (h *Host) ServeConn(conn transport.Conn) { h.connect(conn, &Login{}) }

func (h *Host) connect(conn transport.Conn, login *Login) {
	h.mu.Lock()
	if h.ctx.Err() != nil {
		h.mu.Unlock()
		_ = conn.Close() // there is nobody to tell of a failure
		return
	}
	defer h.mu.Unlock()
	s := newSession(h, conn, login)
	if len(h.sessions) < h.limits.Connections {
		h.sessions[s] = struct{}{}
		h.tasks.Go(s.run)
		return
	}
	h.tasks.Go(func() {
		s.expel(refuse(protocol.CodeBusy, "the host is at its limit of %d connections", h.limits.Connections))
		s.run()
	})
}
