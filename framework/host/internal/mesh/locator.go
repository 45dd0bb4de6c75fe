package mesh

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/registry"
)

// The pause between look-ups of a moving room grows from firstLocatePause to maxLocatePause.
const (
	firstLocatePause = 10 * time.Millisecond
	maxLocatePause   = 100 * time.Millisecond
)

// locator batches the look-ups of rooms into one query. When a host dies, every player of its
// rooms asks at once.
type locator struct {
	mu           sync.Mutex
	searches     map[string]*search
	running      bool
	hasNewSearch bool // a search has begun since the last query
}

type search struct {
	done    chan struct{}
	link    *Link // nil if there is no such room
	waiters int
}

// LinkToRoom waits until a room has a host that can be reached. That host may still be
// claiming it, or be handing it over. An error is ctx's, message.ErrNoRoom or
// message.ErrClosed.
func (m *Mesh) LinkToRoom(ctx context.Context, id string) (*Link, error) {
	loc := &m.locator
	loc.mu.Lock()
	s := loc.searches[id]
	if s == nil {
		s = &search{done: make(chan struct{})}
		if loc.searches == nil {
			loc.searches = map[string]*search{}
		}
		loc.searches[id], loc.hasNewSearch = s, true
	}
	s.waiters++
	loc.running = loc.running || m.Go(m.locateAll)
	loc.mu.Unlock()
	defer func() {
		loc.mu.Lock()
		defer loc.mu.Unlock()
		s.waiters--
		if s.waiters == 0 && loc.searches[id] == s {
			delete(loc.searches, id)
		}
	}()
	select {
	case <-s.done:
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-m.ctx.Done():
		return nil, message.ErrClosed
	}
	if s.link == nil {
		return nil, message.ErrNoRoom
	}
	return s.link, nil
}

func (m *Mesh) locateAll() {
	loc := &m.locator
	for pause := firstLocatePause; m.ctx.Err() == nil; {
		loc.mu.Lock()
		asked := maps.Clone(loc.searches)
		loc.running, loc.hasNewSearch = len(asked) > 0, false
		loc.mu.Unlock()
		if len(asked) == 0 {
			return
		}
		rooms, err := m.Locate(m.ctx, slices.Collect(maps.Keys(asked)))
		if err == nil {
			m.endSearches(asked, rooms)
		}
		for waited := time.Duration(0); waited < pause && (err != nil || !loc.shouldWake()); waited += time.Millisecond {
			time.Sleep(time.Millisecond)
		}
		pause = min(pause+pause/4, maxLocatePause)
	}
}

// shouldWake reports whether there is a new search, or none at all.
func (loc *locator) shouldWake() bool {
	loc.mu.Lock()
	defer loc.mu.Unlock()
	return loc.hasNewSearch || len(loc.searches) == 0
}

func (m *Mesh) endSearches(asked map[string]*search, found []registry.Room) {
	for _, room := range found {
		asked[room.ID].link = m.Link(room.Host)
		if asked[room.ID].link == nil {
			delete(asked, room.ID)
		}
	}
	loc := &m.locator
	loc.mu.Lock()
	defer loc.mu.Unlock()
	for id, s := range asked {
		close(s.done)
		if loc.searches[id] == s {
			delete(loc.searches, id)
		}
	}
}
