package cluster

import (
	"context"
	"time"

	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
)

const (
	// statusLag is how long a host may take to tell that it has adopted rooms.
	statusLag = 600 * time.Millisecond
	// handOverTimeout is how long a host that is being closed hands its rooms over in batches.
	handOverTimeout = 10 * time.Second
)

// spaceFor returns how many more rooms of a game the other hosts would adopt now.
func (t *term) spaceFor(game message.Game) (rooms int) {
	for _, h := range t.adopters(game) {
		if h.ID != t.mesh.ID() {
			rooms += min(h.MaxRooms-h.Rooms, 100*batchSize)
		}
	}
	return rooms
}

// handOverAll keeps handing rooms over until the term ends, since a host with their game may yet
// join.
func (t *term) handOverAll() {
	t.publish()
	for ctx := t.mesh.Context(); ctx.Err() == nil; {
		pause := watchEvery
		if t.mesh.Refresh(ctx) == nil {
			pause, _ = t.handOverBatch(ctx)
		}
		mesh.Sleep(ctx, pause)
	}
}

// handOverBeforeSuspend hands rooms over in batches, since the suspend that follows releases all
// that are left at once. It sends games no InputDrain.
func (t *term) handOverBeforeSuspend() {
	t.closeVacancies()
	t.Lobby.Close()
	t.Rooms.Drain()
	ctx, cancel := context.WithTimeout(t.mesh.Context(), handOverTimeout)
	defer cancel()
	for moving := true; moving && t.mesh.SinceLastWrite() < t.node.opts.Lease; {
		if running, _, _ := t.Rooms.Count(); running <= batchSize || t.mesh.Refresh(ctx) != nil {
			return
		}
		_, moving = t.handOverBatch(ctx)
	}
}

// handOverBatch releases no more rooms than the others have space for, as this host can still
// run the rest. It returns the pause before the next batch, and whether any room is moving.
func (t *term) handOverBatch(ctx context.Context) (pause time.Duration, moving bool) {
	t.orphans.mu.Lock()
	waiting := t.orphans.adoptable
	t.orphans.mu.Unlock()
	if waiting > 0 {
		t.mesh.Broadcast(&mesh.Envelope{Survey: true})
	}
	space, sent := map[message.Game]int{}, waiting
	leaving := t.Rooms.HandOver(batchSize-waiting, func(game message.Game) bool {
		if _, known := space[game]; !known {
			space[game] = t.spaceFor(game)
			if space[game] == 0 {
				t.requestPreloads(ctx, game)
			}
		}
		if sent >= space[game] {
			return false
		}
		sent++
		if space[game] < 8*batchSize {
			pause = statusLag
		}
		return true
	})
	if !leaving && waiting == 0 {
		t.Rooms.Rewarn()
		return watchEvery, false
	}
	return pause, true
}
