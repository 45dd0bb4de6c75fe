package cluster

import (
	"maps"
	"sync"
	"time"

	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/registry"
)

// adoptionLag is how long a room that has found a host may take to tell the lobbies so.
const adoptionLag = time.Second

// moves is the games whose rooms may be between hosts. It goes by games, as a survey does not
// tell the queues of rooms.
type moves struct {
	mu       sync.Mutex
	orphaned map[message.Game]bool // as of the last survey
	since    map[move]time.Time
	until    map[message.Game]time.Time
}

// move is the rooms of one game on a host that is silent or draining or, for host 0, on none.
type move struct {
	game message.Game
	host int64
}

// roomsMoving is lobby.Config.RoomsMoving.
func (t *term) roomsMoving(game message.Game) bool {
	t.moves.mu.Lock()
	defer t.moves.mu.Unlock()
	t.updateMoves() // a link may have been lost since the last survey
	_, moving := t.moves.until[game]
	return moving
}

func (t *term) surveyMoves(orphans []registry.Room) {
	t.moves.mu.Lock()
	defer t.moves.mu.Unlock()
	t.moves.orphaned = map[message.Game]bool{}
	for _, r := range orphans {
		if !r.Finished {
			t.moves.orphaned[r.Game] = true
		}
	}
	t.updateMoves()
}

// updateMoves needs the lock of t.moves.
func (t *term) updateMoves() {
	m, now := &t.moves, time.Now()
	var current []move
	for game := range m.orphaned {
		current = append(current, move{game: game})
	}
	for _, h := range t.mesh.Hosts() {
		if l := t.mesh.Link(h.ID); h.Rooms > 0 && (h.Draining || l == nil || !l.Responsive()) {
			for _, game := range h.Games {
				current = append(current, move{game, h.ID})
			}
		}
	}
	if m.until == nil {
		m.until = map[message.Game]time.Time{}
	}
	maps.DeleteFunc(m.until, func(_ message.Game, until time.Time) bool { return now.After(until) })
	since := map[move]time.Time{}
	for _, c := range current {
		began, known := m.since[c]
		if !known {
			began = now
		}
		since[c] = began
		if now.Sub(began) < t.node.cfg.Runner.Lobby.RoomWait {
			m.until[c.game] = now.Add(adoptionLag)
		}
	}
	m.since = since
}
