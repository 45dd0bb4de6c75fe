// Package catalog holds the versions of games that a host serves. It loads a
// version when it is first asked for, and releases it after its last lease.
package catalog

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/report"
)

// Config is what a catalog needs of host.Options.
type Config struct {
	Load       func(ctx context.Context, id string, version int32) (framework.Game, func(), error)
	Miss, Idle time.Duration
	Log        *slog.Logger
	// KeepRetired keeps a retired version that has nothing to release, for the rooms that
	// other hosts leave behind.
	KeepRetired bool
}

// Catalog is safe for concurrent use. Its lock is never held across a call to
// the embedder or to another part.
type Catalog struct {
	cfg    Config
	ctx    context.Context // of loads; it ends with Close
	cancel context.CancelFunc
	work   sync.WaitGroup // loads, and versions that are not yet released

	mu       sync.Mutex
	versions map[message.Game]*version
	loads    map[message.Game]load
	misses   map[message.Game]time.Time // when the last load failed
	retired  map[message.Game]bool
}

// version is one version of a game. What changes is under the catalog's lock.
type version struct {
	key     message.Game
	game    framework.Game
	release func()

	leases  int
	removed bool
	kept    bool        // it is retired, and stays; see Config.KeepRetired
	idle    *time.Timer // of a game that can be loaded again
}

// New returns an empty catalog, whose loads get the values of ctx.
func New(ctx context.Context, cfg Config) *Catalog {
	c := &Catalog{
		cfg: cfg, versions: map[message.Game]*version{}, loads: map[message.Game]load{},
		misses: map[message.Game]time.Time{}, retired: map[message.Game]bool{},
	}
	c.ctx, c.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return c
}

// Add is host.Host.AddGame.
func (c *Catalog) Add(game framework.Game, release func()) error {
	if err := game.Validate(); err != nil {
		return err
	}
	key := message.Game{ID: game.ID, Version: game.Version}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.ctx.Err() != nil:
		return message.ErrClosed
	case c.versions[key] != nil && c.retired[key]:
		c.remove(c.versions[key]) // it was here only for restored rooms
	case c.versions[key] != nil:
		return fmt.Errorf("%w: version %d of %q is being served already", framework.ErrInvalid, game.Version, game.ID)
	}
	delete(c.retired, key)
	c.add(key, game, release)
	return nil
}

func (c *Catalog) add(key message.Game, game framework.Game, release func()) *version {
	v := &version{key: key, game: game, release: release}
	c.versions[key] = v
	delete(c.misses, key)
	c.work.Add(1)
	return v
}

// Retire gives out no more leases of a version, and does not load it again, except for rooms
// that are being restored.
func (c *Catalog) Retire(key message.Game) {
	c.mu.Lock()
	defer c.mu.Unlock()
	v := c.versions[key]
	keep := c.cfg.KeepRetired && v != nil && v.release == nil && v.idle == nil
	if c.cfg.Load != nil || keep {
		c.retired[key] = true
	}
	if keep {
		v.kept = true
	} else if v != nil {
		c.remove(v)
	}
}

// Close retires every version, and cancels the loads.
func (c *Catalog) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cancel()
	for _, v := range c.versions {
		c.remove(v)
	}
}

// Wait returns, after Close, when every load has ended and every version has
// been released.
func (c *Catalog) Wait() { c.work.Wait() }

// Count returns how many versions are served, and how many leases they have.
func (c *Catalog) Count() (versions, leases int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, v := range c.versions {
		if !v.kept {
			versions, leases = versions+1, leases+v.leases
		}
	}
	return versions, leases
}

// List returns the versions that are here, and those that are retired but here or
// loadable, each in order.
func (c *Catalog) List() (present, retired []message.Game) {
	c.mu.Lock()
	defer c.mu.Unlock()
	order := func(a, b message.Game) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Version, b.Version)) }
	return slices.SortedFunc(maps.Keys(c.versions), order), slices.SortedFunc(maps.Keys(c.retired), order)
}

func (c *Catalog) remove(v *version) {
	delete(c.versions, v.key)
	if v.idle != nil {
		v.idle.Stop()
	}
	v.removed = true
	c.releaseIfUnused(v)
}

func (c *Catalog) releaseIfUnused(v *version) {
	switch {
	case v.leases > 0:
	case v.removed:
		c.release(v.key, v.release)
		c.work.Done()
	case c.retired[v.key] && !v.kept:
		c.remove(v)
	case v.idle != nil:
		v.idle.Reset(c.cfg.Idle)
	}
}

func (c *Catalog) release(key message.Game, release func()) {
	if release == nil {
		return
	}
	c.work.Go(func() {
		log := c.logFor(key)
		report.CallHook(log, "releasing a game", release)
		log.Info("game released")
	})
}

func (c *Catalog) logFor(key message.Game) *slog.Logger {
	return c.cfg.Log.With("game", key.ID, "version", key.Version)
}

// Lease keeps a version from being released.
type Lease struct {
	catalog *Catalog
	version *version
}

// Lease returns a lease of a version that is being served. It loads nothing.
func (c *Catalog) Lease(key message.Game) (Lease, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lease(key, requester{})
}

func (c *Catalog) lease(key message.Game, by requester) (Lease, bool) {
	v := c.versions[key]
	if v == nil || c.retired[key] && !by.restoring {
		return Lease{}, false
	}
	v.leases++
	return Lease{c, v}, true
}

// Game returns the game, which nobody may change.
func (l Lease) Game() *framework.Game { return &l.version.game }

// Retired reports whether the version is no longer served.
func (l Lease) Retired() bool {
	l.catalog.mu.Lock()
	defer l.catalog.mu.Unlock()
	return l.version.removed || l.version.kept
}

// Release ends the lease. It is called once.
func (l Lease) Release() {
	l.catalog.mu.Lock()
	defer l.catalog.mu.Unlock()
	l.version.leases--
	l.catalog.releaseIfUnused(l.version)
}
