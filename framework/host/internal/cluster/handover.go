package cluster

import (
	"context"
	"time"

	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
)

// statusLag is how long a host may take to tell that it has adopted rooms.
const statusLag = 600 * time.Millisecond

// spaceFor returns how many more rooms of a game the other hosts would adopt now.
func (t *term) spaceFor(game message.Game) (rooms int) {
	for _, h := range t.heirs(game) {
		if h.ID != t.mesh.ID() {
			rooms += min(h.MaxRooms-h.Rooms, 100*wave)
		}
	}
	return rooms
}

// handOverAll goes on for as long as the term, since a host with the game may yet join.
func (t *term) handOverAll() {
	t.publish()
	for ctx := t.mesh.Context(); ctx.Err() == nil; {
		pause := watchEvery
		if t.mesh.Refresh(ctx) == nil {
			pause = t.handOverWave(ctx)
		}
		mesh.Sleep(ctx, pause)
	}
}

// handOverWave releases no more rooms than the others have space for, as this host can still
// play the rest. It returns the pause before the next wave.
func (t *term) handOverWave(ctx context.Context) (pause time.Duration) {
	t.orphans.mu.Lock()
	waiting := t.orphans.takable
	t.orphans.mu.Unlock()
	if waiting > 0 {
		t.mesh.Broadcast(&mesh.Envelope{Survey: true})
	}
	space, sent := map[message.Game]int{}, waiting
	leaving := t.Rooms.HandOver(wave-waiting, func(game message.Game) bool {
		if _, known := space[game]; !known {
			if space[game] = t.spaceFor(game); space[game] == 0 {
				t.seekHeir(ctx, game)
			}
		}
		if sent >= space[game] {
			return false
		}
		if sent++; space[game] < 8*wave {
			pause = statusLag
		}
		return true
	})
	if !leaving && waiting == 0 {
		t.Rooms.Rewarn()
		return watchEvery
	}
	return pause
}
