package gateway

import (
	"context"
	"errors"
	"slices"

	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

// pendingLeave is a seat that its user has left, until the room has stored that.
type pendingLeave struct {
	game message.Game // zero if it is not known
	done chan struct{}
}

// ensureLeft keeps asking for a seat to be given up until that is stored, even if the room's
// host dies first. Holder is the host to ask first, or nil.
func (g *Gateway) ensureLeft(w mesh.Withdrawal, game message.Game, holder *mesh.Link) {
	seat := pendingLeave{game, make(chan struct{})}
	g.mu.Lock()
	g.pendingLeaves[w.User] = append(g.pendingLeaves[w.User], seat)
	g.mu.Unlock()
	g.background(func() {
		g.withdraw(g.ctx, w, holder)
		g.mu.Lock()
		defer g.mu.Unlock()
		close(seat.done)
		g.pendingLeaves[w.User] = slices.DeleteFunc(g.pendingLeaves[w.User], func(l pendingLeave) bool { return l == seat })
		if len(g.pendingLeaves[w.User]) == 0 {
			delete(g.pendingLeaves, w.User)
		}
	})
}

func (g *Gateway) withdraw(ctx context.Context, w mesh.Withdrawal, holder *mesh.Link) {
	for pause := pauseStep; ; pause, holder = min(2*pause, maxPause), nil {
		m := g.mesh.Load()
		var err error
		if w.RoomID == "" {
			w.RoomID, err = m.RoomOfToken(ctx, message.HashToken(w.Token))
		}
		if err == nil && holder == nil {
			holder, err = m.LinkToRoom(ctx, w.RoomID)
		}
		if errors.Is(err, message.ErrNoRoom) {
			return
		}
		if answer, err := mesh.Call(ctx, holder, &mesh.Envelope{Withdraw: &w}); err == nil && !answer.Again || !mesh.Sleep(ctx, pause) {
			return
		}
	}
}

// awaitPendingLeaves keeps a user's next request from reclaiming the seat that she has just
// left. It waits at most as long as a failover takes.
func (g *Gateway) awaitPendingLeaves(ctx context.Context, user string, join protocol.Join) {
	if user == "" {
		return
	}
	g.mu.RLock()
	pending := slices.Clone(g.pendingLeaves[user])
	g.mu.RUnlock()
	ctx, cancel := context.WithTimeout(ctx, 2*g.cfg.Lease)
	defer cancel()
	for _, seat := range pending {
		if join.Code == "" && seat.game.ID != "" && seat.game != (message.Game{ID: join.GameID, Version: join.Version}) {
			continue
		}
		select {
		case <-seat.done:
		case <-ctx.Done():
		}
	}
}
