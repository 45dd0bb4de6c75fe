// Package cluster makes a host one of several that share a database. The host's gateway
// sends each ticket to a holder; this package is that other end. It also spreads new rooms,
// adopts those that no host has, and hands its own over.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework/host/internal/gateway"
	"github.com/minigame/minigame/framework/host/internal/link"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/registry"
	"github.com/minigame/minigame/framework/host/internal/runner"
)

const (
	rejoinPause = 250 * time.Millisecond
	watchEvery  = 100 * time.Millisecond
	// optionalTimeout bounds each wait for another host or the database that the caller can do
	// without.
	optionalTimeout = time.Second
	// maxHandshakes is how many connections to the peer address may be in their handshake at
	// once.
	maxHandshakes = 256
)

// Config is what a node needs of its host.
type Config struct {
	// Runner has no Store, and its Storage is nil unless the embedder has one.
	Runner              runner.Config
	Loads               bool // the catalog can load games
	ResendBytes, Places int  // as in gateway.Config
}

// Node is a host's part in a cluster. It is safe for concurrent use.
type Node struct {
	Gateway *gateway.Gateway

	cfg      Config
	opts     Options
	log      *slog.Logger
	hookCtx  context.Context // has the values that hooks get
	db       registry.Database
	listener net.Listener
	term     atomic.Pointer[term] // the latest, which may have ended
	ctx      context.Context      // ends when the node begins to stop
	cancel   context.CancelFunc
	watching sync.WaitGroup
	tasks    sync.WaitGroup

	mu       sync.Mutex // keeps a new term from missing a drain
	draining atomic.Bool
	deadline time.Time
}

// Open listens at the peer address and opens the database. The caller connects the Gateway,
// and then calls Start. Stop follows even if that fails.
func Open(ctx context.Context, setup *Setup, cfg Config) (*Node, error) {
	opts, err := setup.options()
	if err != nil {
		return nil, err
	}
	n := &Node{cfg: cfg, opts: opts, log: cfg.Runner.Rooms.Log, hookCtx: context.WithoutCancel(ctx)}
	if n.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", opts.PeerAddr); err != nil {
		return nil, fmt.Errorf("the peer address: %w", err)
	}
	if n.db, err = opts.Open(ctx); err != nil {
		return nil, errors.Join(err, n.listener.Close())
	}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	n.Gateway = gateway.New(gateway.Config{
		Lease: opts.Lease, PlaceTimeout: cfg.Runner.Rooms.Silence, ResendBytes: cfg.ResendBytes, Places: cfg.Places, Counts: cfg.Runner.Rooms.Counts,
	})
	return n, nil
}

// Start joins the cluster, and waits briefly for the links to the other hosts.
func (n *Node) Start(ctx context.Context) error {
	t, err := n.join(ctx)
	if err != nil {
		return err
	}
	n.tasks.Go(n.accept)
	n.watching.Go(n.watch)
	if n.opts.Advertise != "" {
		n.tasks.Go(n.checkAdvertised)
	}
	ctx, cancel := context.WithTimeout(ctx, optionalTimeout)
	defer cancel()
	if t.mesh.Refresh(ctx) == nil {
		t.mesh.AwaitLinks(ctx)
	}
	return nil
}

// checkAdvertised dials the advertised address, as a wrong one would otherwise show only when a
// later host joins. It only warns, as not every NAT lets a host reach itself.
func (n *Node) checkAdvertised() {
	conn, err := (&net.Dialer{Timeout: n.opts.Lease}).DialContext(n.ctx, "tcp", n.opts.Advertise)
	if err == nil {
		_ = conn.Close() // nothing was written to it
	} else if n.ctx.Err() == nil {
		n.log.Warn("this host cannot reach the address that it advertises", "error", err)
	}
}

// Runner returns the parts that have this host's rooms now, or nil before Start.
func (n *Node) Runner() *runner.Runner {
	if t := n.term.Load(); t != nil {
		return t.Runner
	}
	return nil
}

// Member returns the host's present membership.
func (n *Node) Member() registry.Member { return n.term.Load().mesh.Member }

// Hosts returns how many hosts this one is linked to, itself included.
func (n *Node) Hosts() int { return len(n.term.Load().mesh.Links()) }

// Count returns how many entries the node holds for tickets and rooms.
func (n *Node) Count() int { return n.Gateway.Count() + n.term.Load().count() }

func (n *Node) join(ctx context.Context) (*term, error) {
	identity, err := link.NewIdentity()
	if err != nil {
		return nil, err
	}
	addr := cmp.Or(n.opts.Advertise, n.listener.Addr().String())
	member, err := n.db.Join(ctx, registry.JoinConfig{Addr: addr, Key: identity.Key, Lease: n.opts.Lease, Status: n.status, Log: n.log})
	if err != nil {
		return nil, err
	}
	n.log.Info("joined the cluster", "host", member.ID(), "peer", addr)
	t := newTerm(n, member, identity)
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.draining.Load() {
		t.drain(n.deadline)
	}
	n.term.Store(t)
	n.Gateway.SetMesh(t.mesh)
	t.start()
	return t, nil
}

func (n *Node) status() registry.Status {
	rooms := &n.cfg.Runner.Rooms
	s := registry.Status{Gateway: n.opts.Gateway, Draining: n.draining.Load(), MaxRooms: rooms.Rooms, Loads: n.cfg.Loads}
	s.Games, s.Retired = rooms.Catalog.List()
	if r := n.Runner(); r != nil {
		running, restoring, _ := r.Rooms.Count()
		s.Rooms = running + restoring
	}
	return s
}

// Publish tells the other hosts that the games or the drain have changed.
func (n *Node) Publish() {
	if t := n.term.Load(); t != nil {
		t.publish()
	}
}

func (n *Node) accept() {
	handshakes := make(chan struct{}, maxHandshakes)
	for {
		conn, err := n.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(watchEvery) // as when file descriptors have run out
			continue
		}
		select {
		case handshakes <- struct{}{}:
			n.tasks.Go(func() {
				n.term.Load().mesh.Accept(conn)
				<-handshakes
			})
		default:
			_ = conn.Close() // a host dials again
		}
	}
}

// watch starts a new term whenever one is lost.
func (n *Node) watch() {
	for {
		t := n.term.Load()
		select {
		case <-n.ctx.Done():
			return
		case <-time.After(watchEvery):
			n.setIsolated(t.isIsolated())
		case <-t.mesh.Lost():
			n.log.Error("this host has lost its lease, and its rooms; it joins again", "host", t.mesh.ID())
			n.cfg.Runner.Rooms.Counts.LeasesLost.Add(1)
			t.mesh.Disconnect()
			n.tasks.Go(t.abandon)
			n.rejoin()
		}
	}
}

func (n *Node) rejoin() {
	for n.ctx.Err() == nil {
		ctx, cancel := context.WithTimeout(n.ctx, n.opts.Lease)
		_, err := n.join(ctx)
		cancel()
		if err == nil {
			return
		}
		if !n.Gateway.Isolated() && n.ctx.Err() == nil {
			n.log.Error("joining the cluster failed, and is tried again", "error", err)
			n.setIsolated(true)
		}
		mesh.Sleep(n.ctx, rejoinPause)
	}
}

func (n *Node) setIsolated(isolated bool) {
	if isolated && !n.Gateway.Isolated() {
		n.log.Error("this host reaches neither the database nor another host, and turns its clients away")
	}
	n.Gateway.SetIsolated(isolated)
}

// Drain hands the rooms over to hosts that can run their games. The channel is closed when no
// room is left.
func (n *Node) Drain(deadline time.Time) <-chan struct{} {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.draining.Store(true)
	n.deadline = deadline
	return n.term.Load().drain(deadline)
}

// Stop ends the rooms, and leaves the cluster. What they have sent has reached the sessions
// when it returns.
func (n *Node) Stop(suspend bool) {
	n.draining.Store(true)
	n.cancel()
	n.watching.Wait()
	if t := n.term.Load(); t != nil {
		t.stop(suspend)
	}
	n.Gateway.Close()
	_ = n.listener.Close() // nothing was written to it
}

// Wait returns, after Stop, when no goroutine is left.
func (n *Node) Wait() {
	if t := n.term.Load(); t != nil {
		t.wait()
	}
	n.tasks.Wait()
	n.Gateway.Wait()
	n.db.Close()
}
