package mesh

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/minigame/minigame/framework/host/internal/link"
	"github.com/minigame/minigame/framework/host/internal/registry"
)

const redialPause = 100 * time.Millisecond

var (
	errLeft     = errors.New("this host has left the cluster")
	errRemoved  = errors.New("the other host has left the cluster")
	errReplaced = errors.New("the other host has made a new link")
)

// linkToSelf lets the other parts treat this host like any other, with no second code path. A
// room may move away, or the host lose its lease, and its own players must then follow like any
// others.
func (m *Mesh) linkToSelf() {
	l := link.New[Envelope](newLoopbackConn(), m.ID(), 0)
	if m.add(l) {
		m.Go(func() {
			if err := m.serve(l); !errors.Is(err, errLeft) {
				m.cfg.Log.Error("the host's link to itself is made again", "cause", err)
				m.linkToSelf()
			}
		})
	}
}

// loopbackConn is a connection that reads what is written to it.
type loopbackConn struct {
	net.Conn
	far net.Conn
}

func newLoopbackConn() loopbackConn {
	near, far := net.Pipe()
	return loopbackConn{near, far}
}

func (l loopbackConn) Write(p []byte) (int, error) { return l.far.Write(p) }

// updateHosts opens and closes links to match a survey's hosts. Of each pair, the later to join
// dials the other.
func (m *Mesh) updateHosts(hosts []registry.Host) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hosts = hosts
	for id, l := range m.links {
		if id != m.ID() && !m.knows(id) {
			l.Close(errRemoved)
		}
	}
	earlier := m.unlinkedSince
	m.unlinkedSince = map[int64]time.Time{}
	for _, h := range hosts {
		if m.links[h.ID] == nil {
			m.unlinkedSince[h.ID] = cmp.Or(earlier[h.ID], time.Now())
		}
		if h.ID < m.ID() && !m.dialing[h.ID] && m.ctx.Err() == nil {
			m.dialing[h.ID] = true
			m.tasks.Go(func() { m.keepLinked(h) })
		}
	}
}

// IsPartitioned reports whether some host is alive but unreachable: it has had no link for three
// leases, by when a dead one would have been removed.
func (m *Mesh) IsPartitioned() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, since := range m.unlinkedSince {
		if time.Since(since) > 3*m.cfg.Lease {
			return true
		}
	}
	return false
}

func (m *Mesh) knows(id int64) bool {
	return slices.ContainsFunc(m.hosts, func(h registry.Host) bool { return h.ID == id })
}

func (m *Mesh) keepLinked(h registry.Host) {
	// A host that has died is gone after a lease, and needs no warning.
	warnAt := time.Now().Add(2 * m.cfg.Lease)
	for m.stillDialing(h.ID) {
		conn, err := m.cfg.Identity.Dial(m.ctx, h.Addr, h.Key)
		if err == nil {
			m.run(conn, h.ID)
			warnAt = time.Now().Add(2 * m.cfg.Lease)
		} else if time.Now().After(warnAt) && m.SinceLastWrite() < m.cfg.Lease {
			m.cfg.Log.Error("another host cannot be reached at its peer address", "other", h.ID, "addr", h.Addr, "error", err)
			warnAt = time.Now().Add(time.Minute)
		}
		Sleep(m.ctx, redialPause)
	}
}

func (m *Mesh) stillDialing(id int64) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.ctx.Err() != nil || !m.knows(id) {
		delete(m.dialing, id)
	}
	return m.dialing[id]
}

// Accept takes over a connection to the peer address. It returns when that has become a
// link, or has been refused.
func (m *Mesh) Accept(raw net.Conn) {
	var id int64
	conn, err := m.cfg.Identity.Accept(m.ctx, raw, func(ctx context.Context, key ed25519.PublicKey) bool {
		id = m.hostWithKey(key)
		if id == 0 && m.Refresh(ctx) == nil {
			id = m.hostWithKey(key)
		}
		return id > m.ID()
	})
	if err != nil {
		m.cfg.Log.Debug("a connection to the peer address was refused", "addr", raw.RemoteAddr().String(), "error", err)
	} else if !m.Go(func() { m.run(conn, id) }) {
		_ = conn.Close() // there is nobody to tell of a failure
	}
}

func (m *Mesh) hostWithKey(key ed25519.PublicKey) int64 {
	for _, h := range m.Hosts() {
		if h.Key.Equal(key) {
			return h.ID
		}
	}
	return 0
}

func (m *Mesh) run(conn net.Conn, host int64) {
	if l := link.New[Envelope](conn, host, m.cfg.Lease); m.add(l) {
		m.cfg.Log.Info("linked to another host", "other", host)
		if err := m.serve(l); !errors.Is(err, errLeft) {
			m.cfg.Log.Info("the link to another host is closed", "other", host, "cause", err)
			m.SurveySoon()
		}
	}
}

func (m *Mesh) add(l *Link) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.ctx.Err() != nil {
		l.Close(errLeft)
		return false
	}
	if old := m.links[l.Host]; old != nil {
		old.Close(errReplaced)
	}
	m.links[l.Host] = l
	return true
}

func (m *Mesh) serve(l *Link) error {
	handler := m.cfg.OnLink(l)
	err := l.Run(handler)
	m.mu.Lock()
	if m.links[l.Host] == l {
		delete(m.links, l.Host)
	}
	m.mu.Unlock()
	handler.Closed()
	return err
}

// AwaitLinks returns when both ends of the link to every host are ready, or ctx ends.
func (m *Mesh) AwaitLinks(ctx context.Context) {
	for len(m.Links()) < len(m.Hosts()) && Sleep(ctx, time.Millisecond) {
		continue
	}
	_, _ = CallAll(ctx, m.Links(), new(Envelope)) // one that is late learns of it soon
}
