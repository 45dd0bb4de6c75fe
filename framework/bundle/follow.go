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
	defaultFollowInterval = 5 * time.Second
	followRetryInterval   = 30 * time.Second // for a version that did not load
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
	// Interval is the time between two reads of the record. Zero means 5 seconds.
	Interval time.Duration
	// Logger is told of each change and failure. Nil discards.
	Logger *slog.Logger

	mu         sync.Mutex
	recordRead bool             // a read of the record has been tried
	record     *record          // the newest, even if it has expired; or nil
	current    map[string]int32 // by game id: the version that the host has been moved to
	loaded     map[ref]bool     // the versions that the host may have loaded

	// Only Run uses these, which are by game id. pendingAdd has the current versions that AddGame
	// refused because the host had loaded them itself. The host may unload its own copy when that
	// is idle, so each poll tries to add them again.
	pendingAdd map[string]loadedGame
	failed     map[string]failedLoad
}

type failedLoad struct {
	version int32
	at      time.Time
	err     error
}

type loadedGame struct {
	game    framework.Game
	release func() // may be nil
}

// Load calls Loader, but refuses with [ErrNotFound] any version other than the current one of a
// game that the record names. It reads the record again before it refuses, since a client may have
// read a newer one. A room that the host is restoring gets any version, which Run then retires.
// Load is safe for concurrent use.
func (f *Follower) Load(ctx context.Context, id string, version int32) (game framework.Game, release func(), err error) {
	r := ref{id, version}
	if !restoring.Marked(ctx) && f.needsFreshRecord(r) {
		reqCtx, cancel := context.WithTimeout(ctx, offlineTimeout)
		_, _, _ = f.read(reqCtx) // Run reports a failure
		cancel()
	}
	if err := f.checkAllowed(ctx, r, false); err != nil {
		return framework.Game{}, nil, err
	}
	if game, release, err = f.Loader(ctx, id, version); err != nil {
		return framework.Game{}, nil, err
	}
	// The record may have changed meanwhile.
	if err := f.checkAllowed(ctx, r, true); err != nil {
		loadedGame{game, release}.free()
		return framework.Game{}, nil, err
	}
	return game, release, nil
}

// read calls Cache.current, and remembers the record, since the cache may be deleted.
func (f *Follower) read(ctx context.Context) (rec *record, unconfirmed, err error) {
	rec, unconfirmed, err = f.Cache.current(ctx)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.recordRead = true
	if rec != nil && rec.supersedes(f.record) {
		f.record = rec
	}
	if err == nil && f.record.supersedes(rec) {
		err = fmt.Errorf("%s is older than one that was read before", recordName)
	}
	return rec, unconfirmed, err
}

// needsFreshRecord reports whether the record must be read before r is loaded or refused.
func (f *Follower) needsFreshRecord(r ref) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return !f.recordRead || !f.allows(r)
}

// allows reports whether new matches may use r. The caller holds f.mu.
func (f *Follower) allows(r ref) bool {
	if f.record == nil {
		return true
	}
	named, ok := f.record.versions[r.game]
	return !ok || r.version == named || r.version == f.current[r.game]
}

func (f *Follower) checkAllowed(ctx context.Context, r ref, loaded bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.allows(r) && !restoring.Marked(ctx) {
		return errorOf(ErrNotFound, "%v is not the current version, which is %d", r, f.record.versions[r.game])
	}
	if loaded {
		f.markLoaded(r)
	}
	return nil
}

// markLoaded remembers a version that may need retiring. The caller holds f.mu.
func (f *Follower) markLoaded(r ref) {
	if f.loaded == nil {
		f.loaded, f.current = map[ref]bool{}, map[string]int32{}
	}
	f.loaded[r] = true
}

// Run reads the record at once and at each Interval, until ctx ends. When a game's
// version changes, it loads that one and adds it to h. Only then does it retire
// the game's other versions. Their running rooms finish.
//
// If the record is missing or expired, h keeps its versions. The same holds if a version does not
// load, and Run tries that again after 30 seconds. Call Run once.
func (f *Follower) Run(ctx context.Context, h Host) {
	log := cmp.Or(f.Logger, slog.New(slog.DiscardHandler))
	f.pendingAdd, f.failed = map[string]loadedGame{}, map[string]failedLoad{}
	defer func() {
		for _, pending := range f.pendingAdd {
			pending.free()
		}
	}()
	f.mu.Lock()
	for _, game := range f.Games {
		f.markLoaded(ref{game.ID, game.Version})
	}
	f.mu.Unlock()

	var lastFailure string
	for {
		var failure string
		if err := f.poll(ctx, h, log); err != nil && ctx.Err() == nil {
			failure = err.Error()
			if failure != lastFailure {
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

func (f *Follower) poll(ctx context.Context, h Host, log *slog.Logger) error {
	rec, unconfirmed, err := f.read(ctx)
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
	pending, hasPending := f.pendingAdd[r.game]
	if previous == r.version {
		if hasPending && h.AddGame(pending.game, pending.release) == nil {
			delete(f.pendingAdd, r.game)
		}
		f.retireOthers(h, r)
		return nil
	}

	// Each try hashes the whole bundle, and may compile it.
	if last := f.failed[r.game]; last.version == r.version && time.Since(last.at) < followRetryInterval {
		return last.err
	}
	next, err := f.loadVersion(ctx, r)
	if err != nil {
		f.failed[r.game] = failedLoad{r.version, time.Now(), err}
		return err
	}
	pending.free()
	delete(f.pendingAdd, r.game)
	// The game is valid, so the host refuses only if it has the version, or has stopped.
	if h.AddGame(next.game, next.release) != nil {
		f.pendingAdd[r.game] = next
	}
	f.retireOthers(h, r)
	log.Info("a version is now current", "game", r.game, "version", r.version, "compiledIn", f.compiledIn(r) >= 0)
	return nil
}

// compiledIn returns the index of r in Games, or -1.
func (f *Follower) compiledIn(r ref) int {
	return slices.IndexFunc(f.Games, func(g framework.Game) bool { return ref{g.ID, g.Version} == r })
}

func (f *Follower) loadVersion(ctx context.Context, r ref) (next loadedGame, err error) {
	if i := f.compiledIn(r); i >= 0 {
		return loadedGame{game: f.Games[i]}, nil
	}
	// A slow download must not hold up every other game. The next one resumes it.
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

func (f *Follower) retireOthers(h Host, r ref) {
	for _, old := range f.setCurrent(r) {
		h.RetireGame(old.game, old.version)
	}
}

// setCurrent makes r current, and returns the versions that are to be retired.
func (f *Follower) setCurrent(r ref) (retired []ref) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.markLoaded(r)
	f.current[r.game] = r.version
	for old := range f.loaded {
		if old.game == r.game && !f.allows(old) {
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
