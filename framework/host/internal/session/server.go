// Package session is the host's end of each connection: its login, its limits,
// what waits to be written to it, and which dialect it speaks. To a lobby or a
// room, each request of a session is a message.Peer.
package session

import (
	"cmp"
	"container/list"
	"context"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/quota"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

// Router takes requests where they belong. A refusal ends the ticket; whatever
// else comes of a request goes to the ticket's peer.
type Router interface {
	// Join may block, until ctx ends.
	Join(ctx context.Context, t message.Ticket, join protocol.Join) *framework.Refusal
	Resume(t message.Ticket) *framework.Refusal
	// Begin also reports whether the peer is waiting for a match at all.
	Begin(peer message.Peer) (waiting bool, _ *framework.Refusal)
	// Recall takes the party that peer owns out of any queue, and Enqueue, which may
	// block, sends it to one. Their refusals end no ticket.
	Recall(peer message.Peer) (message.Party, *framework.Refusal)
	Enqueue(ctx context.Context, party message.Party, wish string) *framework.Refusal
	// Cancel tells that a peer which is in no room has Left or Dropped.
	Cancel(peer message.Peer, how framework.Presence)
	// Withdraw cancels a wait that an earlier connection began.
	Withdraw(token, user string)
}

// Login is host.Login.
type Login struct {
	Credentials      []byte
	HTTP             *http.Request
	Addr, Name, User string
}

// Config is a server's limits and neighbours. host.Limits says what the limits
// mean.
type Config struct {
	Connections, FrameBytes, OutboxBytes int
	Frames                               quota.Rate
	Silence, Write                       time.Duration
	// Sockets returns how many connections there are file descriptors for.
	Sockets func() int
	// SlowJoins is set if Router.Join can take long.
	SlowJoins bool
	// WholeViews is as in host.Options.
	WholeViews bool

	Authenticate func(ctx context.Context, login *Login) *framework.Refusal
	Router       Router
	Quota        *quota.Accounts
	Counts       *report.Counters
	Log          *slog.Logger
}

const (
	// maxLeaving is how many connections may wait at once for their final error to
	// be delivered. Any more are closed at once, as each holds a file descriptor.
	maxLeaving = 16
	// maxEvictions is how many idle connections one newcomer may displace.
	maxEvictions = 2
	// minIdle gives a newcomer the time to log in, and then to ask for something.
	minIdle = 3 * time.Second
)

var refusalEvicted = message.Refuse(protocol.CodeBusy, "the host is full, and this connection was idle")

// Server holds all connections. It is safe for concurrent use.
type Server struct {
	cfg         Config
	ctx         context.Context // of hooks; it ends with Close
	cancel      context.CancelFunc
	tasks       sync.WaitGroup
	writers     writerPool
	deltaCaches deltaCaches
	suspended   atomic.Bool

	// mu is taken after a session's lock, and no message of a running match needs it.
	mu          sync.Mutex
	sessions    map[*session]struct{}
	leaving     int       // of the sessions: refused or evicted, and no longer counted
	notLoggedIn list.List // sessions that have not logged in, oldest first
	idle        list.List // those that have, and ask for nothing
}

// admission says whether a session counts against the limit, and may be evicted. It is under the server's lock.
type admission struct {
	leaving   bool
	waitList  *list.List // notLoggedIn, idle or nil
	waitEntry *list.Element
}

// waiter is a session in one of the server's lists, from which it may be evicted.
type waiter struct {
	session *session
	since   time.Time
}

// NewServer returns a server whose hooks get the values of ctx.
func NewServer(ctx context.Context, cfg Config) *Server {
	srv := &Server{cfg: cfg, sessions: map[*session]struct{}{}}
	srv.writers.tasks, srv.deltaCaches.byRoom = &srv.tasks, map[string]*deltaCache{}
	srv.ctx, srv.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return srv
}

// Connect takes over conn, and returns at once. A socket is a connection that
// takes a file descriptor.
func (srv *Server) Connect(conn transport.Conn, login *Login, socket bool) {
	limit := srv.cfg.Connections
	if socket {
		limit = min(limit, srv.cfg.Sockets())
	}
	s := newSession(srv, conn, login)
	srv.mu.Lock()
	if srv.ctx.Err() != nil {
		srv.mu.Unlock()
		_ = conn.Close() // there is nobody to tell of a failure
		return
	}
	defer srv.mu.Unlock()
	admitted := srv.count() < limit
	for range maxEvictions {
		if srv.count() >= limit && srv.evictOne() {
			admitted = true
		}
	}
	srv.sessions[s] = struct{}{}
	if admitted {
		srv.moveTo(s, &srv.notLoggedIn)
	} else {
		s.refused = true
		srv.turnAway(s, message.Refuse(protocol.CodeBusy, "the host is at its limit of %d connections", limit))
	}
	srv.tasks.Go(s.run)
}

func (srv *Server) count() int { return len(srv.sessions) - srv.leaving }

// evictOne makes way for a newcomer. A client may sit in its menu for hours, so
// an idle connection has no deadline, and goes only when its place is needed.
func (srv *Server) evictOne() bool {
	s := cmp.Or(oldest(&srv.notLoggedIn, minIdle), oldest(&srv.idle, minIdle), oldest(&srv.notLoggedIn, 0))
	if s != nil {
		srv.turnAway(s, refusalEvicted)
	}
	return s != nil
}

// oldest returns the first session of a list, if it has been there for at least age.
func oldest(waitList *list.List, age time.Duration) *session {
	if first := waitList.Front(); first != nil && time.Since(first.Value.(waiter).since) >= age {
		return first.Value.(waiter).session
	}
	return nil
}

// turnAway closes a session for which the host has no room, and stops counting it at once.
func (srv *Server) turnAway(s *session, why *framework.Refusal) {
	srv.moveTo(s, nil)
	s.leaving = true
	srv.leaving++
	crowded := srv.leaving > maxLeaving
	srv.tasks.Go(func() {
		srv.cfg.Counts.Expelled.Add(1)
		srv.cfg.Log.Warn("the host is full, and a connection is closed", "addr", s.addr, "cause", why.Text)
		s.hangUp(why)
		if crowded {
			s.closeSoon()
		}
	})
}

func (srv *Server) moveTo(s *session, waitList *list.List) {
	if s.waitList != nil {
		s.waitList.Remove(s.waitEntry)
	}
	s.waitList, s.waitEntry = nil, nil
	if _, open := srv.sessions[s]; open && waitList != nil && !s.leaving {
		s.waitList, s.waitEntry = waitList, waitList.PushBack(waiter{s, time.Now()})
	}
}

// setIdle notes whether a session that has sent its first frame asks for nothing.
func (srv *Server) setIdle(s *session, idle bool) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	if idle {
		srv.moveTo(s, &srv.idle)
	} else {
		srv.moveTo(s, nil)
	}
}

func (srv *Server) remove(s *session) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	srv.moveTo(s, nil)
	delete(srv.sessions, s)
	if s.leaving {
		srv.leaving--
	}
}

// Flush sends what has been delivered to peers, which are this server's.
func (srv *Server) Flush(peers []message.Peer) { srv.writers.schedulePeers(peers) }

// HangUp closes the connection of a peer that is this server's, unless its ticket has
// ended. With onlyIfSaidHello it spares a client that cannot resume. It reports whether
// the peer is now gone.
func (*Server) HangUp(peer message.Peer, onlyIfSaidHello bool) bool {
	t := peer.(*ticket)
	if !t.lock() {
		return true
	}
	defer t.unlock()
	if onlyIfSaidHello && !t.session.saidHello {
		return false
	}
	t.session.hangUpLocked(nil)
	return true
}

// Count returns the number of connections.
func (srv *Server) Count() int {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	return srv.count()
}

// Suspend stops the refusals that say the host is stopping. Clients lose their
// connections at Close instead, and so retry their requests with the next host.
func (srv *Server) Suspend() { srv.suspended.Store(true) }

// Close takes no more connections, cancels the hooks, and hangs up on everyone
// after what is queued for them.
func (srv *Server) Close() {
	for _, s := range srv.stop() {
		s.hangUp(nil)
	}
}

// Cut is Close without waiting for what is queued.
func (srv *Server) Cut() {
	for _, s := range srv.stop() {
		s.mu.Lock()
		s.closeNow("")
		s.mu.Unlock()
	}
}

func (srv *Server) stop() []*session {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	srv.cancel()
	return slices.Collect(maps.Keys(srv.sessions))
}

// Wait returns, after Close, when no connection or hook is left.
func (srv *Server) Wait() { srv.tasks.Wait() }
