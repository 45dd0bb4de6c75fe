package lobby

import (
	"time"

	"github.com/minigame/minigame/framework/host/internal/message"
)

// restoringRooms is the public rooms that are being restored, by queue and id, and since when.
type restoringRooms map[queueKey]map[string]time.Time

func (all restoringRooms) update(v message.Vacancy) {
	key := queueKey{v.Game, v.Queue}
	if !v.Restoring {
		delete(all[key], v.RoomID)
		if len(all[key]) == 0 {
			delete(all, key)
		}
		return
	}
	if all[key] == nil {
		all[key] = map[string]time.Time{}
	}
	if _, known := all[key][v.RoomID]; !known {
		all[key][v.RoomID] = time.Now()
	}
}

// awaitsRoom reports whether a room that may have seats for the queue is on its way back. A new
// room with empty seats would then split the players between two tables.
func (q *queue) awaitsRoom() bool {
	if !q.lease.Game().LateJoin {
		return false
	}
	cfg := &q.lobby.cfg
	for _, since := range q.lobby.restoring[q.key] {
		if time.Since(since) < cfg.RoomWait {
			return true
		}
	}
	return cfg.RoomsMoving != nil && cfg.RoomsMoving(q.key.game)
}
