package room

import (
	"context"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/store"
)

const (
	// reattachTime is how long a room that has moved waits for the hosts that forward its
	// players, before the game hears that those have dropped.
	reattachTime = 2 * time.Second
	// minSharedReplays is how many rooms may be replayed at once. Most are waiting for the database.
	minSharedReplays = 32
	// noticeTimeout is how long a room that is leaving waits for a call of OnNotice.
	noticeTimeout = 200 * time.Millisecond
)

// Cluster is what rooms know of the other hosts. The store's logs are store.SharedLog.
type Cluster struct {
	// HasAdopter reports whether another host may take a room of a game. It does not block.
	HasAdopter func(message.Game) bool
	// SavesInStore is set if the storage is the store's own.
	SavesInStore bool
}

// Begin takes the place of Restore in a cluster.
func (m *Manager) Begin() { close(m.begun) }

// Adopt claims rooms that no host has, and calls listed once they are. It returns when each
// has been tried once, or after a second, so that the caller claims no faster than it restores.
func (m *Manager) Adopt(ids []string, listed func()) {
	tried, claimed := make(chan struct{}, len(ids)), 0
	if m.ctx.Err() == nil {
		claimed = m.adoptAll(m.open, ids, tried)
	}
	listed()
	ctx, cancel := context.WithTimeout(m.open, time.Second)
	defer cancel()
	awaitTries(ctx, tried, claimed)
}

// IsLeaving reports whether a room may be on its way to another host.
func (m *Manager) IsLeaving(id string) bool {
	listing, listed := m.cfg.Directory.Rooms.Get(id)
	return listed && (listing.Room.(*room).leaving.Load() || m.ctx.Err() != nil)
}

// HandOver has up to n rooms leave for a host that is ready for their games, counting those
// that are leaving already. It reports whether there are any.
func (m *Manager) HandOver(n int, ready func(message.Game) bool) bool {
	var staying []*room
	left := n
	for _, listing := range m.cfg.Directory.Rooms.Values() {
		if r := listing.Room.(*room); r.leaving.Load() {
			left--
		} else {
			staying = append(staying, r)
		}
	}
	for _, r := range staying {
		if left > 0 && ready(r.key) {
			left--
			r.leaving.Store(true)
			r.inbox.wakeUp()
		}
	}
	return left < n
}

func (m *Manager) canHandOver(game message.Game) bool {
	return m.cfg.Cluster != nil && m.cfg.Cluster.HasAdopter(game)
}

// moved reports whether a room that is over here goes on elsewhere in a cluster.
func (r *room) moved() bool { return r.cfg.Cluster != nil && r.suspended && r.result == nil }

// releaseToCluster lets another host claim the room, and reports whether it was stored.
func (r *room) releaseToCluster() bool {
	if r.stored == nil {
		return false
	}
	if r.notices != nil {
		r.notices.Leave(noticeTimeout)
	}
	if r.stored.(store.SharedLog).Release() == nil { // or else the room was lost already
		r.cfg.Counts.HandedOver.Add(1)
		r.log.Info("room left to the cluster")
	}
	return true
}

func (r *room) dropExpected() {
	r.expectedUntil = time.Time{}
	for _, s := range r.seats {
		if s.expected {
			s.expected = false
			r.drop(s)
		}
	}
}

// whyDraining refuses a late joiner on a host that drains. Unlike message.Stopping, which
// sends a ticket to another host, it is final for a room that stays.
func (r *room) whyDraining() *framework.Refusal {
	if r.manager.canHandOver(r.key) {
		return message.Moving
	}
	return new(*message.Stopping)
}
