// Package gateway takes the router's place on a host of a cluster. It forwards each request of
// this host's connections to the request's holder: the host that has its lobby or its room. When
// that moves, the gateway follows, so that the client notices only a pause.
package gateway

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/quota"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/protocol"
)

// Sessions is the part of session.Server that a gateway uses.
type Sessions interface {
	message.Flusher
	HangUp(peer message.Peer, onlyIfGreeted bool) bool
}

// Config is a gateway's limits.
type Config struct {
	Lease time.Duration
	// PlaceTimeout is how long the gateway tries to find a holder for a request.
	PlaceTimeout time.Duration
	// ResendBytes is how much of one client's commands is buffered in case its room moves.
	ResendBytes int
	// Places is how many one account may hold on all hosts together.
	Places int
	Counts *report.Counters
}

// Gateway is a session.Router. It is safe for concurrent use.
type Gateway struct {
	cfg      Config
	sessions Sessions
	mesh     atomic.Pointer[mesh.Mesh]
	isolated atomic.Bool
	ctx      context.Context
	cancel   context.CancelFunc
	tasks    sync.WaitGroup

	// mu is taken after a relay's lock.
	mu            sync.RWMutex
	lastNumber    uint64
	byNumber      map[uint64]*relay
	byPeer        map[message.Peer]*relay
	pendingLeaves map[string][]pendingLeave // by user
}

// New returns a gateway, which needs Connect and SetMesh before any other call.
func New(cfg Config) *Gateway {
	g := &Gateway{cfg: cfg, byNumber: map[uint64]*relay{}, byPeer: map[message.Peer]*relay{}, pendingLeaves: map[string][]pendingLeave{}}
	g.ctx, g.cancel = context.WithCancel(context.Background())
	return g
}

// Connect gives the gateway the sessions, which are made after it.
func (g *Gateway) Connect(sessions Sessions) { g.sessions = sessions }

// SetMesh makes the gateway use m from now on.
func (g *Gateway) SetMesh(m *mesh.Mesh) { g.mesh.Store(m) }

// Close cancels all attempts to place tickets.
func (g *Gateway) Close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.cancel()
}

// Wait returns, after Close, when no goroutine is left.
func (g *Gateway) Wait() { g.tasks.Wait() }

func (g *Gateway) background(task func()) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if g.ctx.Err() == nil {
		g.tasks.Go(task)
	}
}

// Count returns how many entries the gateway holds.
func (g *Gateway) Count() int {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return len(g.byNumber) + len(g.byPeer) + len(g.pendingLeaves)
}

// Isolated reports what SetIsolated was last told.
func (g *Gateway) Isolated() bool { return g.isolated.Load() }

// SetIsolated records whether this host reaches neither the database nor another host. On
// becoming isolated, it disconnects the clients that can take their requests to another.
func (g *Gateway) SetIsolated(isolated bool) {
	if g.isolated.Swap(isolated) || !isolated {
		return
	}
	for _, r := range g.relays() {
		g.sessions.HangUp(r.client, true)
	}
}

func (g *Gateway) relays() []*relay {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return slices.Collect(maps.Values(g.byPeer))
}

func (g *Gateway) relayOf(peer message.Peer) *relay {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.byPeer[peer]
}

// Join returns once the ticket has been placed or refused.
func (g *Gateway) Join(ctx context.Context, t message.Ticket, join protocol.Join) *framework.Refusal {
	g.awaitPendingLeaves(ctx, t.User, join)
	if g.countPlaces(ctx, t.Account) > g.cfg.Places {
		g.cfg.Counts.Limited.Add(1)
		return quota.TooManyPlaces(g.cfg.Places)
	}
	if t.Token == "" && join.Mode != protocol.JoinWatch {
		t.Token, t.TokenUnknown = rand.Text(), true // a Unity client never sees it
	}
	g.newRelay(t, &join).placeLoop()
	return nil
}

// countPlaces asks every host how many places an account holds, including the present request. A
// seat counts on the host of its room.
func (g *Gateway) countPlaces(ctx context.Context, account string) (places int) {
	if !quota.IsShared(account) {
		return 0
	}
	ctx, cancel := context.WithTimeout(ctx, g.cfg.Lease/3)
	defer cancel()
	answers, _ := mesh.CallAll(ctx, g.mesh.Load().ResponsiveLinks(), &mesh.Envelope{Places: account}) // a host that does not answer is not counted
	for _, a := range answers {
		places += a.Places
	}
	return places
}

// Resume returns at once, and places the ticket in the background.
func (g *Gateway) Resume(t message.Ticket) *framework.Refusal {
	g.background(g.newRelay(t, nil).placeLoop)
	return nil
}

func (g *Gateway) newRelay(t message.Ticket, join *protocol.Join) *relay {
	now := time.Now()
	r := &relay{gateway: g, client: t.Peer, created: now, join: join, ticket: t, placing: true, lookUpToken: join == nil, lostAt: now}
	r.ctx, r.cancel = context.WithCancel(g.ctx)
	g.mu.Lock()
	g.byPeer[t.Peer] = r
	g.mu.Unlock()
	if !t.Peer.Active() { // Cancel came before the relay was registered
		r.depart(framework.Dropped)
	}
	return r
}

// Cancel tells the ticket's holder that the client has gone.
func (g *Gateway) Cancel(peer message.Peer, how framework.Presence) {
	if r := g.relayOf(peer); r != nil {
		r.depart(how)
	}
}

// Withdraw tells every host, since the token may be in any lobby or room.
func (g *Gateway) Withdraw(token, user string) {
	g.mesh.Load().Broadcast(&mesh.Envelope{Withdraw: &mesh.Withdrawal{Token: token, User: user}})
}

// HandleNews passes news from a holder to the ticket's relay.
func (g *Gateway) HandleNews(l *mesh.Link, news *mesh.News) {
	if r := g.lockRelay(news.Number); r != nil {
		r.handleNews(l, news)
	} else if news.Kind == mesh.Holding {
		sendDeparture(l, news.Number, framework.Dropped)
	}
}

// Deliver takes a frame for a client, and returns its peer if that needs a flush.
func (g *Gateway) Deliver(number uint64, f protocol.Frame) message.Peer {
	d, err := framework.DecodeDelivery(f)
	if err != nil {
		return nil // it is of a later release
	}
	r := g.lockRelay(number)
	if r == nil {
		return nil
	}
	defer r.mu.Unlock()
	if r.deliver(&d) {
		return r.client
	}
	return nil
}

// Flush sends what Deliver has queued.
func (g *Gateway) Flush(peers []message.Peer) { g.sessions.Flush(peers) }

// lockRelay locks and returns the relay whose current attempt has that number, or returns nil.
func (g *Gateway) lockRelay(number uint64) *relay {
	g.mu.RLock()
	r := g.byNumber[number]
	g.mu.RUnlock()
	if r == nil {
		return nil
	}
	r.mu.Lock()
	if r.number != number {
		r.mu.Unlock()
		return nil
	}
	return r
}

// LinkClosed places again the tickets that were held at the other end of l, which has dropped
// them.
func (g *Gateway) LinkClosed(l *mesh.Link) {
	for _, r := range g.relays() {
		r.mu.Lock()
		if r.holder == l {
			r.placeAgain(true)
		}
		r.mu.Unlock()
	}
}

func sendDeparture(l *mesh.Link, number uint64, how framework.Presence) {
	l.Send(&mesh.Envelope{Gone: &mesh.Departure{Number: number, How: how}})
}
