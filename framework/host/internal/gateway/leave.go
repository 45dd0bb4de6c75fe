package gateway

import (
	"context"
	"errors"
	"slices"

	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
)

// ensureLeft sees to it that a seat is given up, even if its room's host dies before it has
// stored that. Holder is the host to ask first, or nil.
func (g *Gateway) ensureLeft(account string, w mesh.Withdrawal, holder *mesh.Link) {
	done := make(chan struct{})
	g.mu.Lock()
	g.leaving[account] = append(g.leaving[account], done)
	g.mu.Unlock()
	g.background(func() {
		g.withdraw(w, holder)
		g.mu.Lock()
		defer g.mu.Unlock()
		close(done)
		if g.leaving[account] = slices.DeleteFunc(g.leaving[account], func(c chan struct{}) bool { return c == done }); len(g.leaving[account]) == 0 {
			delete(g.leaving, account)
		}
	})
}

func (g *Gateway) withdraw(w mesh.Withdrawal, holder *mesh.Link) {
	ctx, cancel := context.WithTimeout(g.ctx, g.cfg.Patience)
	defer cancel()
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

// awaitLeaving keeps a client's next request from reclaiming the seat that it has just left.
func (g *Gateway) awaitLeaving(ctx context.Context, account string) {
	g.mu.RLock()
	pending := slices.Clone(g.leaving[account])
	g.mu.RUnlock()
	for _, done := range pending {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}
