package host

import (
	"context"
	"fmt"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/guard"
)

type gameKey struct {
	id      string
	version int32
}

// catalog is the games of a host, under its lock.
type catalog struct {
	versions map[gameKey]*version
	loads    map[gameKey]chan struct{} // each closed when its load ends
	misses   map[gameKey]time.Time     // until when
	retired  map[gameKey]bool
}

func newCatalog() catalog {
	return catalog{
		versions: map[gameKey]*version{}, loads: map[gameKey]chan struct{}{},
		misses: map[gameKey]time.Time{}, retired: map[gameKey]bool{},
	}
}

// version is one version of a game. What changes is under the host's lock.
type version struct {
	key     gameKey
	game    framework.Game
	release func()

	uses      int // by requests, lobbies and rooms
	withdrawn bool
	idle      *time.Timer // of a game that can be loaded again
	queue     *lobby
	open      map[*room]struct{} // public rooms that take a late joiner
}

// AddGame serves another game, or another version of one, even if that was
// retired. Release may be nil; it is called as described at Options.Load, unless
// AddGame fails. A version that is being served cannot be added again.
func (h *Host) AddGame(game framework.Game, release func()) error {
	if err := game.Validate(); err != nil {
		return err
	}
	key := gameKey{game.ID, game.Version}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.ctx.Err() != nil:
		return ErrClosed
	case h.catalog.versions[key] != nil:
		return fmt.Errorf("%w: version %d of %q is being served already", framework.ErrInvalid, game.Version, game.ID)
	}
	delete(h.catalog.retired, key)
	h.catalog.add(game, release)
	return nil
}

func (c *catalog) add(game framework.Game, release func()) *version {
	v := &version{key: gameKey{game.ID, game.Version}, game: game, release: release, open: map[*room]struct{}{}}
	c.versions[v.key] = v
	delete(c.misses, v.key)
	return v
}

// RetireGame starts no more matches of a version, and does not load it again.
// Those who wait for one are refused. Its running rooms finish, and it is then
// released.
func (h *Host) RetireGame(id string, version int32) {
	key := gameKey{id, version}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.opts.Load != nil {
		h.catalog.retired[key] = true
	}
	v := h.catalog.versions[key]
	if v == nil {
		return
	}
	for _, l := range h.allLobbies() {
		if l.version == v {
			l.dissolve(refusalRetired)
		}
	}
	h.withdraw(v)
}

// withdraw takes v out of the catalog. The caller holds h.mu.
func (h *Host) withdraw(v *version) {
	delete(h.catalog.versions, v.key)
	if v.idle != nil {
		v.idle.Stop()
	}
	v.withdrawn = true
	v.uses++
	h.letGo(v)
}

// letGo ends one use of v. The caller holds h.mu.
func (h *Host) letGo(v *version) {
	switch v.uses--; {
	case v.uses > 0:
	case v.withdrawn:
		h.release(v.key, v.release)
		v.release = nil
	case v.idle != nil:
		v.idle.Reset(h.limits.Idle)
	}
}

func (h *Host) release(key gameKey, release func()) {
	if release != nil {
		h.tasks.Go(func() {
			log := h.log.With("game", key.id, "version", key.version)
			notify(log, "releasing a game", release)
			log.Info("game released")
		})
	}
}

// acquire returns a version, loaded if need be, for the caller to let go of.
func (h *Host) acquire(ctx context.Context, key gameKey) (*version, error) {
	for {
		v, loading, err := h.lookUp(key)
		if loading == nil {
			return v, err
		}
		select {
		case <-loading:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (h *Host) lookUp(key gameKey) (_ *version, loading <-chan struct{}, _ error) {
	c := &h.catalog
	h.mu.Lock()
	defer h.mu.Unlock()
	possible := key.id != "" && len(key.id) <= maxGameIDBytes && key.version > 0
	switch v := c.versions[key]; {
	case h.ctx.Err() != nil:
		return nil, nil, ErrClosed
	case v != nil:
		v.uses++
		return v, nil, nil
	case h.opts.Load == nil || !possible || c.retired[key] || time.Now().Before(c.misses[key]):
		return nil, nil, fmt.Errorf("%w: version %d of %.128q", ErrUnknownGame, key.version, key.id)
	case c.loads[key] != nil:
	case len(c.loads) >= maxLoads:
		return nil, nil, fmt.Errorf("%w: %d games are being loaded", ErrBusy, maxLoads)
	default:
		c.loads[key] = make(chan struct{})
		h.tasks.Go(func() { h.load(key) })
	}
	return nil, c.loads[key], nil
}

// load runs under the host's context, so that it outlives whoever asked first.
func (h *Host) load(key gameKey) {
	ctx, cancel := context.WithTimeout(h.ctx, loadTimeout)
	defer cancel()
	var game framework.Game
	var release func()
	err := guard.Run(func() error {
		loaded, free, err := h.opts.Load(ctx, key.id, key.version)
		if err != nil {
			return err
		}
		if game, release = loaded, free; game.ID != key.id || game.Version != key.version {
			return fmt.Errorf("it returned version %d of %q", game.Version, game.ID)
		}
		return game.Validate()
	})
	if log := h.log.With("game", key.id, "version", key.version); err != nil {
		log.Warn("loading a game failed", "error", err)
	} else {
		log.Info("game loaded", "content", game.ContentHash)
	}

	c := &h.catalog
	h.mu.Lock()
	defer h.mu.Unlock()
	close(c.loads[key])
	delete(c.loads, key)
	if err != nil || h.ctx.Err() != nil || c.retired[key] || c.versions[key] != nil {
		c.miss(key, h.limits.Miss)
		h.release(key, release)
		return
	}
	v := c.add(game, release)
	v.idle = time.AfterFunc(h.limits.Idle, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if v.uses == 0 && !v.withdrawn {
			h.withdraw(v)
		}
	})
}

func (c *catalog) miss(key gameKey, period time.Duration) {
	// Players choose the keys. Forgetting any one costs no more than a load.
	for old := range c.misses {
		if len(c.misses) < maxMisses {
			break
		}
		delete(c.misses, old)
	}
	c.misses[key] = time.Now().Add(period)
}
