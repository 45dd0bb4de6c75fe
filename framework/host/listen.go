package host

import (
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/minigame/minigame/framework/host/internal/session"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/framework/transport/ws"
)

// acceptPause lets a listener that is out of file descriptors recover.
const acceptPause = 100 * time.Millisecond

// ServeHTTP upgrades a request to a WebSocket, and returns while the connection
// goes on. http.Server's Shutdown and Close therefore do not end it.
func (h *Host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.stopping.Load() {
		http.Error(w, ErrClosed.Error(), http.StatusServiceUnavailable)
		return
	}
	if h.Isolated() {
		http.Error(w, "the host is cut off from its cluster", http.StatusServiceUnavailable)
		return
	}
	conn, err := ws.Accept(w, r, ws.AcceptOptions{Origins: h.opts.Origins})
	if err != nil {
		// A request that was meant as a WebSocket is most often refused for the way
		// that a proxy or middleware is set up.
		level := slog.LevelDebug
		if r.Header.Get("Sec-WebSocket-Key") != "" {
			level = slog.LevelWarn
		}
		h.log.Log(r.Context(), level, "handshake refused", "addr", r.RemoteAddr, "error", err)
		return
	}
	login := &session.Login{Addr: r.RemoteAddr}
	if h.opts.Authenticate != nil {
		login.HTTP = r.Clone(r.Context())
	}
	h.sessions.Connect(conn, login, true)
}

// Serve takes streams of frames from l, such as TCP or TLS connections, until l
// fails or the host stops. It closes l, and returns [ErrClosed] in the second
// case.
func (h *Host) Serve(l net.Listener) error {
	h.listeners.Store(&l, nil)
	defer func() {
		h.listeners.Delete(&l)
		_ = l.Close() // stopping the host has closed it already
	}()
	for !h.stopping.Load() {
		conn, err := l.Accept()
		var temporary interface{ Temporary() bool }
		switch {
		case err == nil && h.Isolated():
			_ = conn.Close() // the client dials again, and may get another host
		case err == nil:
			h.sessions.Connect(transport.Stream(conn), &session.Login{Addr: conn.RemoteAddr().String()}, true)
		case h.stopping.Load():
		case errors.As(err, &temporary) && temporary.Temporary():
			h.log.Warn("accepting failed", "error", err)
			time.Sleep(acceptPause)
		default:
			return err
		}
	}
	return ErrClosed
}

func (h *Host) stopListening() {
	h.stopping.Store(true)
	for l := range h.listeners.Range {
		_ = (*l.(*net.Listener)).Close() // its owner may have closed it already
	}
}

// ServeConn takes over conn, and returns at once.
func (h *Host) ServeConn(conn transport.Conn) { h.sessions.Connect(conn, &session.Login{}, false) }

// maxConnections returns how many connections fit within a limit on file descriptors. Each
// recorded room takes one. Some are set aside for new rooms, for connections that are being
// refused, and for the embedding server.
func (h *Host) maxConnections(descriptors int) int {
	n := descriptors - min(max(descriptors/8, 64), descriptors*3/4)
	if h.store != nil {
		running, restoring, _ := h.standalone.Rooms.Count()
		n -= running + restoring
	}
	return n
}
