package catalog

import (
	"context"
	"fmt"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/internal/restoring"
)

const (
	maxGameIDBytes     = 128
	maxLoads           = 16   // at once, for players
	maxLoadsPerAccount = 4    // of those, for one account
	maxMisses          = 4096 // failed loads remembered
	loadTimeout        = 2 * time.Minute
)

// Acquire returns a lease of a version, which it loads if need be. The account is
// the player's, and empty for the embedder. An error is ctx's, or matches
// message.ErrUnknownGame, ErrBusy or ErrClosed.
func (c *Catalog) Acquire(ctx context.Context, key message.Game, account string) (Lease, error) {
	return c.acquire(ctx, key, requester{account: account}, c.cfg.Miss)
}

// AcquireForRoom is Acquire for a room that is being restored. Players' loads
// cannot crowd it out, and it loads again once a failure is older than missAge. It
// also loads a version that is retired, since the rooms of one finish.
func (c *Catalog) AcquireForRoom(ctx context.Context, key message.Game, missAge time.Duration) (Lease, error) {
	return c.acquire(ctx, key, requester{restoring: true}, min(missAge, c.cfg.Miss))
}

// requester is who wants a version: a player's account, a room that is being restored, or
// neither.
type requester struct {
	account   string
	restoring bool
}

func (c *Catalog) acquire(ctx context.Context, key message.Game, by requester, missAge time.Duration) (Lease, error) {
	// A load that fails during this call counts as a miss, however short missAge is.
	missedSince := time.Now().Add(-missAge)
	for {
		lease, loading, err := c.leaseOrLoad(key, by, missedSince)
		if loading == nil {
			return lease, err
		}
		select {
		case <-loading:
		case <-ctx.Done():
			return Lease{}, ctx.Err()
		case <-c.ctx.Done():
		}
	}
}

func (c *Catalog) leaseOrLoad(key message.Game, by requester, missedSince time.Time) (_ Lease, loading <-chan struct{}, _ error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if lease, ok := c.lease(key, by); ok {
		return lease, nil, nil
	}
	validKey := key.ID != "" && len(key.ID) <= maxGameIDBytes && key.Version > 0
	switch {
	case c.ctx.Err() != nil:
		return Lease{}, nil, message.ErrClosed
	case c.cfg.Load == nil || !validKey || c.retired[key] && !by.restoring || c.misses[key].After(missedSince):
		return Lease{}, nil, fmt.Errorf("%w: version %d of %.128q", message.ErrUnknownGame, key.Version, key.ID)
	case c.loads[key].done != nil:
	case !by.restoring && len(c.loads) >= maxLoads:
		return Lease{}, nil, fmt.Errorf("%w: %d games are being loaded", message.ErrBusy, maxLoads)
	case by.account != "" && c.loadsFor(by.account) >= maxLoadsPerAccount:
		return Lease{}, nil, fmt.Errorf("%w: %d games are being loaded for this client", message.ErrBusy, maxLoadsPerAccount)
	default:
		c.loads[key] = load{make(chan struct{}), by.account}
		c.work.Go(func() { c.load(key, by) })
	}
	return Lease{}, c.loads[key].done, nil
}

// load is a call of Config.Load that is under way.
type load struct {
	done    chan struct{}
	account string // that asked first
}

func (c *Catalog) loadsFor(account string) (n int) {
	for _, l := range c.loads {
		if l.account == account {
			n++
		}
	}
	return n
}

// load runs under the catalog's context, so that it outlives whoever asked first.
func (c *Catalog) load(key message.Game, by requester) {
	ctx, cancel := context.WithTimeout(c.ctx, loadTimeout)
	defer cancel()
	if by.restoring {
		ctx = restoring.Mark(ctx)
	}
	var game framework.Game
	var release func()
	err := framework.Guard(func() error {
		loaded, free, err := c.cfg.Load(ctx, key.ID, key.Version)
		if err != nil {
			return err
		}
		game, release = loaded, free
		if game.ID != key.ID || game.Version != key.Version {
			return fmt.Errorf("it returned version %d of %q", game.Version, game.ID)
		}
		return game.Validate()
	})
	if err != nil {
		c.logFor(key).Warn("loading a game failed", "error", err)
	} else {
		c.logFor(key).Info("game loaded", "content", game.ContentHash)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.loads[key].done)
	delete(c.loads, key)
	if err != nil || c.ctx.Err() != nil || c.retired[key] && !by.restoring || c.versions[key] != nil {
		c.rememberMiss(key)
		c.release(key, release)
		return
	}
	v := c.add(key, game, release)
	v.idle = time.AfterFunc(c.cfg.Idle, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if v.leases == 0 && !v.removed {
			c.remove(v)
		}
	})
}

func (c *Catalog) rememberMiss(key message.Game) {
	// Players choose the keys. Forgetting any one costs no more than a load.
	for old := range c.misses {
		if len(c.misses) < maxMisses {
			break
		}
		delete(c.misses, old)
	}
	c.misses[key] = time.Now()
}
