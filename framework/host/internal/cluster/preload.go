package cluster

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/minigame/minigame/framework/host/internal/catalog"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/registry"
)

const (
	// preloadHold is how long a game that was loaded for rooms to come waits for them.
	preloadHold = 30 * time.Second
	// reloadPause is the wait after a load has failed for a room that exists.
	reloadPause = 5 * time.Second
)

// preloads is the games that hosts load ahead of their rooms. A room goes only to a host
// that has its game: one whose Load then failed would keep it from those that could run it.
type preloads struct {
	mu      sync.Mutex
	loading map[message.Game]bool
	asked   map[preloadKey]preloadAnswer // by this host, as it drains
}

type preloadKey struct {
	host int64
	game message.Game
}

type preloadAnswer struct {
	retryAt time.Time // zero while the call is under way
	refused bool
}

// preload loads a game and tells the other hosts. It reports whether the game is loaded.
func (t *term) preload(p mesh.Preload) bool {
	var lease catalog.Lease
	var err error
	if p.ForOldRooms {
		lease, err = t.roomConfig.Catalog.AcquireForRoom(t.hookCtx, p.Game, reloadPause)
	} else {
		lease, err = t.roomConfig.Catalog.Acquire(t.hookCtx, p.Game, "")
	}
	if err != nil {
		return false
	}
	if !t.mesh.Go(func() { mesh.Sleep(t.mesh.Context(), preloadHold); lease.Release() }) {
		lease.Release()
	}
	t.publish()
	return true
}

// preloadSoon runs preload in the background, unless it is running for that game already.
func (t *term) preloadSoon(p mesh.Preload) {
	all := &t.preloads
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.loading[p.Game] {
		return
	}
	if all.loading == nil {
		all.loading = map[message.Game]bool{}
	}
	all.loading[p.Game] = true
	t.mesh.Go(func() {
		t.preload(p)
		all.mu.Lock()
		defer all.mu.Unlock()
		delete(all.loading, p.Game)
	})
}

// loaders returns the other hosts that could load a game for a room of this one.
func (t *term) loaders() []registry.Host {
	return t.mesh.ResponsiveHosts(func(h *registry.Host) bool { return h.ID != t.mesh.ID() && h.Loads && h.HasSpace() })
}

// requestPreloads asks the other hosts to load a game, so that they can adopt its rooms.
func (t *term) requestPreloads(ctx context.Context, game message.Game) {
	loaders, all := t.loaders(), &t.preloads
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.asked == nil {
		all.asked = map[preloadKey]preloadAnswer{}
	}
	for _, h := range loaders {
		key := preloadKey{h.ID, game}
		last, asked := all.asked[key]
		if asked && (last.retryAt.IsZero() || time.Now().Before(last.retryAt)) {
			continue
		}
		all.asked[key] = preloadAnswer{refused: last.refused}
		t.mesh.Go(func() {
			a, err := mesh.Call(ctx, t.mesh.Link(h.ID), &mesh.Envelope{Preload: &mesh.Preload{Game: game, ForOldRooms: true, Answer: true}})
			all.mu.Lock()
			defer all.mu.Unlock()
			all.asked[key] = preloadAnswer{time.Now().Add(reloadPause), err != nil || !a.Loaded}
		})
	}
}

// mayHaveAdopter reports whether another host would adopt a room of a game, or has yet to try
// loading it.
func (t *term) mayHaveAdopter(game message.Game) bool {
	if t.spaceFor(game) > 0 {
		return true
	}
	loaders, all := t.loaders(), &t.preloads
	all.mu.Lock()
	defer all.mu.Unlock()
	return slices.ContainsFunc(loaders, func(h registry.Host) bool { return !all.asked[preloadKey{h.ID, game}].refused })
}
