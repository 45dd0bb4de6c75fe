package bundle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/restoring"
)

const (
	defaultFollowInterval = 30 * time.Second
	followLoadTimeout     = 10 * time.Minute
)

// Host is the part of a *host.Host that a [Follower] uses.
type Host interface {
	AddGame(game framework.Game, release func()) error
	RetireGame(id string, version int32)
}

// Follower keeps a host on the versions that [Cache.Current] names. Give the host
// [Follower.Load] as its Load option, and then call [Follower.Run]. Cache and
// Loader are required. The fields must not change once it is in use.
type Follower struct {
	// Cache gives the record.
	Cache *Cache
	// Loader loads a version, as the result of wasm.Loader does.
	Loader func(ctx context.Context, id string, version int32) (game framework.Game, release func(), err error)
	// Games are those that the host has compiled in. They are retired like any
	// other, and used in place of a bundle of the same version.
	Games []framework.Game
	// Interval is the time between two reads of the record. Zero means 30 seconds.
	Interval time.Duration
	// Logger is told of each change and failure. Nil discards.
	Logger *slog.Logger

	mu      sync.Mutex
	current map[string]int32 // what the host has been moved to
	loaded  map[ref]bool     // through Load
	// spare holds a current version while the host has a copy of its own, which it
	// may unload when idle. Only Run uses it.
	spare map[string]loadedGame
}

type loadedGame struct {
	game    framework.Game
	release func() // may be nil
}

// Load is Loader, but fails with [ErrNotFound] for a version below the one that
// Run has made current. A higher one still loads, since a client may read a new
// record before the host does. So does a lower one for a room that the host is
// restoring, and Run then retires it. Load is safe for concurrent use.
func (f *Follower) Load(ctx context.Context, id string, version int32) (game framework.Game, release func(), err error) {
	r := ref{id, version}
	if err := f.admit(ctx, r, false); err != nil {
		return framework.Game{}, nil, err
	}
	if game, release, err = f.Loader(ctx, id, version); err != nil {
		return framework.Game{}, nil, err
	}
	// The record may have changed meanwhile.
	if err := f.admit(ctx, r, true); err != nil {
		loadedGame{game, release}.free()
		return framework.Game{}, nil, err
	}
	return game, release, nil
}

func (f *Follower) admit(ctx context.Context, r ref, loaded bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if current := f.current[r.game]; r.version < current && !restoring.Marked(ctx) {
		return refuse(ErrNotFound, "%v is older than the current version %d", r, current)
	}
	if loaded {
		f.note(r)
	}
	return nil
}

// note remembers a version that may need retiring. The caller holds f.mu.
func (f *Follower) note(r ref) {
	if f.loaded == nil {
		f.loaded, f.current = map[ref]bool{}, map[string]int32{}
	}
	f.loaded[r] = true
}

// Run reads the record at once and at each Interval, until ctx ends. When a game's
// version changes, it loads that one and adds it to h. Only then does it retire
// the version that was current, and all lower ones. Their running rooms finish.
//
// If the record is missing or expired, or a version does not load, h keeps what
// it has and Run tries again at the next Interval. Call Run once.
func (f *Follower) Run(ctx context.Context, h Host) {
	log := cmp.Or(f.Logger, slog.New(slog.DiscardHandler))
	f.spare = map[string]loadedGame{}
	defer func() {
		for _, spare := range f.spare {
			spare.free()
		}
	}()
	f.mu.Lock()
	for _, game := range f.Games {
		f.note(ref{game.ID, game.Version})
	}
	f.mu.Unlock()

	var lastFailure string
	for {
		var failure string
		if err := f.follow(ctx, h, log); err != nil && ctx.Err() == nil {
			if failure = err.Error(); failure != lastFailure {
				log.Warn("following the current versions failed", "error", err)
			}
		}
		lastFailure = failure
		select {
		case <-time.After(cmp.Or(max(f.Interval, 0), defaultFollowInterval)):
		case <-ctx.Done():
			return
		}
	}
}

func (f *Follower) follow(ctx context.Context, h Host, log *slog.Logger) error {
	rec, unconfirmed, err := f.Cache.current(ctx)
	if errors.Is(err, ErrNotFound) {
		return nil // this base has no record
	} else if err != nil {
		return err
	}
	var errs []error
	if unconfirmed != nil {
		errs = append(errs, fmt.Errorf("keeping to the record of %s: %w", rec.issued.Format(time.RFC3339), unconfirmed))
	}
	for _, id := range slices.Sorted(maps.Keys(rec.versions)) {
		r := ref{id, rec.versions[id]}
		if err := f.moveTo(ctx, h, r, log); err != nil {
			errs = append(errs, fmt.Errorf("%v: %w", r, err))
		}
	}
	return errors.Join(errs...)
}

func (f *Follower) moveTo(ctx context.Context, h Host, r ref, log *slog.Logger) error {
	f.mu.Lock()
	previous := f.current[r.game]
	f.mu.Unlock()
	spare, hasSpare := f.spare[r.game]
	if previous == r.version {
		if hasSpare && h.AddGame(spare.game, spare.release) == nil {
			delete(f.spare, r.game)
		}
		f.retireOlder(h, r, 0)
		return nil
	}

	next, err := f.obtain(ctx, r)
	if err != nil {
		return err
	}
	spare.free()
	delete(f.spare, r.game)
	// The game is valid, so the host refuses only if it has the version, or has stopped.
	if h.AddGame(next.game, next.release) != nil {
		f.spare[r.game] = next
	}
	f.retireOlder(h, r, previous)
	log.Info("a version is now current", "game", r.game, "version", r.version)
	return nil
}

func (f *Follower) obtain(ctx context.Context, r ref) (next loadedGame, err error) {
	if i := slices.IndexFunc(f.Games, func(g framework.Game) bool { return ref{g.ID, g.Version} == r }); i >= 0 {
		return loadedGame{game: f.Games[i]}, nil
	}
	// A download that crawls must not hold up every other game. The next one resumes it.
	ctx, cancel := context.WithTimeout(ctx, followLoadTimeout)
	defer cancel()
	if next.game, next.release, err = f.Loader(ctx, r.game, r.version); err != nil {
		return next, err
	}
	if err = next.game.Validate(); err != nil {
		next.free()
	}
	return next, err
}

func (f *Follower) retireOlder(h Host, r ref, previous int32) {
	for _, old := range f.advance(r, previous) {
		h.RetireGame(old.game, old.version)
	}
}

// advance makes r current, and returns the versions that are to be retired.
func (f *Follower) advance(r ref, previous int32) (retired []ref) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.note(r)
	f.current[r.game] = r.version
	for old := range f.loaded {
		if old.game == r.game && (old.version < r.version || old.version == previous) {
			retired = append(retired, old)
			delete(f.loaded, old)
		}
	}
	return retired
}

func (g loadedGame) free() {
	if g.release != nil {
		g.release()
	}
}
