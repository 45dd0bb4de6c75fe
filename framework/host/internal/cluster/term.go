package cluster

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework/host/internal/link"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/registry"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/framework/host/internal/room"
	"github.com/minigame/minigame/framework/host/internal/runner"
)

// term is a host's state during one membership of the cluster, under one id. If it loses its
// lease, the whole term is dropped without sending anything, and the connections carry on in the
// next.
type term struct {
	*runner.Runner
	node       *Node
	mesh       *mesh.Mesh
	roomConfig *room.Config    // the limits and the shared parts
	hookCtx    context.Context // ends with the mesh

	peers       remotePeers
	vacancies   vacancies
	codes       codes
	recentRooms recentRooms
	orphans     orphans
	moves       moves
	preloads    preloads

	drainOnce, stopOnce sync.Once
	// muted silences the rooms' log once the host has left. What fails in them from then on is
	// never stored, and so does no harm.
	muted atomic.Bool
}

func newTerm(n *Node, member registry.Member, identity *link.Identity) *term {
	t := &term{node: n, roomConfig: &n.cfg.Runner.Rooms}
	t.mesh = mesh.New(mesh.Config{Member: member, Identity: identity, Lease: n.opts.Lease, OnLink: t.newInbound, OnSurvey: t.onSurvey, Log: n.log})
	var cancel context.CancelFunc
	t.hookCtx, cancel = context.WithCancel(n.hookCtx)
	context.AfterFunc(t.mesh.Context(), cancel)

	cfg := n.cfg.Runner
	cfg.Rooms.Store, cfg.Rooms.Cluster = member, &room.Cluster{HasAdopter: t.mayHaveAdopter, SavesInStore: cfg.Storage == nil}
	cfg.Rooms.Log = report.WithMute(n.log, &t.muted)
	if cfg.Storage == nil {
		cfg.Storage = member
	}
	cfg.Lobby.Rooms, cfg.Lobby.OnEmpty, cfg.Router.Cluster = roomBalancer{t}, member.CloseCode, t
	cfg.Lobby.RoomsMoving = t.roomsMoving
	t.Runner = runner.New(n.hookCtx, cfg)
	t.Rooms.Connect(remoteLobby{t}, nil) // a remotePeer needs no flush
	t.Rooms.Begin()
	return t
}

func (t *term) start() {
	t.mesh.Start()
	t.mesh.Go(t.keepCodes)
}

func (t *term) onSurvey(s registry.Survey) {
	t.recentRooms.reset()
	t.surveyMoves(s.Orphans)
	t.adoptOrphans(s.Orphans)
}

// isIsolated distinguishes a host that is cut off from one whose whole cluster is waiting for
// the database: the others close their links to a host when they take its rooms.
func (t *term) isIsolated() bool {
	return t.mesh.SinceLastWrite() > t.node.opts.Lease && len(t.mesh.Hosts()) > 1 && len(t.mesh.Links()) == 1
}

func (t *term) publish() {
	select {
	case <-t.mesh.Publish():
		t.mesh.Broadcast(&mesh.Envelope{Survey: true})
	case <-time.After(optionalTimeout):
	case <-t.mesh.Context().Done():
	}
}

func (t *term) drain(deadline time.Time) <-chan struct{} {
	t.drainOnce.Do(func() {
		t.mesh.Publish() // ahead of any room that is released
		t.closeVacancies()
		t.mesh.Go(t.handOverAll)
	})
	return t.Drain(deadline)
}

// abandon ends a term whose links have been cut.
func (t *term) abandon() {
	t.stopOnce.Do(func() {
		t.Dispatcher.Stop(0)
		t.leave()
		t.StopRooms(true)
	})
	t.wait()
}

func (t *term) stop(suspend bool) {
	t.stopOnce.Do(func() {
		t.mesh.Publish()
		if suspend {
			t.handOverBeforeSuspend()
		}
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			t.StopRooms(suspend)
			t.StopNotices()
		}()
		t.awaitUnlessStalled(stopped)
		t.leave()
		<-stopped
		ctx, cancel := context.WithTimeout(t.mesh.Context(), optionalTimeout)
		defer cancel()
		t.mesh.Broadcast(&mesh.Envelope{Survey: true})
		_, _ = mesh.CallAll(ctx, t.mesh.Links(), new(mesh.Envelope)) // a host that is late misses the last results
		t.mesh.Disconnect()
	})
}

// awaitUnlessStalled waits for done, but gives up if the database is down, since the rooms would
// wait for it for ever.
func (t *term) awaitUnlessStalled(done <-chan struct{}) {
	for t.mesh.SinceLastWrite() < t.node.opts.Lease {
		select {
		case <-done:
			return
		case <-t.mesh.Lost():
			return
		case <-time.After(watchEvery):
		}
	}
}

func (t *term) leave() {
	t.muted.Store(true)
	if err := t.mesh.Close(); err != nil {
		t.node.log.Warn("leaving the cluster failed, so other hosts will wait for this one's lease to end", "error", err)
	}
}

func (t *term) wait() {
	t.mesh.Wait()
	t.Wait()
}

func (t *term) count() int { return t.peers.count() + t.vacancies.count() }
