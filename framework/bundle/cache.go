package bundle

import (
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/minigame/minigame/framework/internal/diskcache"
)

// offlineTimeout is how long to wait for the base before using a cached copy.
const offlineTimeout = 5 * time.Second

// Cache is a local folder of verified versions, and the base that fills it.
// Dir and Keys are required, and Base for [Cache.Fetch]. Its methods are safe
// for concurrent use while its fields do not change, and any number of Caches
// and processes may share one Dir.
type Cache struct {
	// Base is where versions are published: an http or https URL, or the path
	// of a local folder.
	Base string
	// Dir holds each version in Dir/{gameId}/{version}. Fetch creates it.
	Dir string
	// Keys are the trusted keys. A version must be signed by one of them.
	Keys []*rsa.PublicKey
	// InsecureAllowUnsigned lets a Cache with no Keys skip the signature, so
	// that whoever controls the base or the network chooses the content. It is
	// for development, and has no effect when there are Keys.
	InsecureAllowUnsigned bool
	// MaxBytes limits the sum of a version's file sizes. Zero means 2 GiB.
	MaxBytes int64
	// MaxCacheBytes limits the size of Dir, and zero means no limit. After each
	// Fetch, the versions used least recently are evicted until the rest fit. One
	// that a [Bundle] or a Fetch holds, in any process, stays even past the limit.
	// A version that is larger by itself is refused with framework.ErrLimit.
	MaxCacheBytes int64
	// HTTPClient makes the requests. Nil means [http.DefaultClient].
	HTTPClient *http.Client
	// Progress, if not nil, is told as a Fetch advances. The calls for one Fetch
	// do not overlap, and the download waits for each.
	Progress func(Progress)

	_ struct{}
}

// Fetch returns a version after making the cache's copy match the base's. It
// checks the signature before it asks for any listed file, and transfers only
// files of which neither this version nor a nearby one has a right copy.
//
// If the cache holds the version intact and the base gives no signed answer
// within 5 seconds, Fetch returns that copy: see [Bundle.Offline]. The exception
// is an https base or a folder that has no such version, which is [ErrNotFound].
//
// A new version's folder appears only once it is complete. A failed Fetch does
// not harm a copy that was there, and leaves what has arrived for the next.
// Fetches of one version take turns.
func (c *Cache) Fetch(ctx context.Context, gameID string, version int32) (*Bundle, error) {
	b, err := c.run(ctx, "fetch", ref{gameID, version}, c.fetch)
	if err == nil {
		c.trim(ctx, false)
	}
	return b, err
}

// Open returns a version from the cache, and neither asks the base nor changes
// the version. It verifies the signature and every file afresh, so a version
// signed by a key that is no longer trusted does not open. A version that is not
// in the cache is [ErrNotFound].
func (c *Cache) Open(ctx context.Context, gameID string, version int32) (*Bundle, error) {
	return c.run(ctx, "open", ref{gameID, version}, c.open)
}

func (c *Cache) run(ctx context.Context, verb string, r ref, do func(context.Context, ref) (*Bundle, error)) (*Bundle, error) {
	var b *Bundle
	err := c.check(r)
	if err == nil {
		b, err = do(ctx, r)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %v: %w", verb, r, err)
	}
	if !c.needsHolding(runtime.GOOS) {
		b.Release()
	}
	return b, nil
}

func (c *Cache) check(r ref) error {
	if err := c.checkFields(); err != nil {
		return err
	}
	if err := r.check(); err != nil {
		// The id and version come from players, for whom an invalid one is simply not found.
		return fmt.Errorf("%w: %w", ErrNotFound, err)
	}
	return nil
}

func (c *Cache) checkFields() error {
	if c.Dir == "" {
		return errors.New("no cache folder is given")
	}
	if len(c.Keys) == 0 && !c.InsecureAllowUnsigned {
		return errorOf(ErrSignature, "no trusted key is given")
	}
	for i, key := range c.Keys {
		if err := checkKey(key); err != nil {
			return fmt.Errorf("trusted key %d: %w", i+1, err)
		}
	}
	return nil
}

var errNotCached = errorOf(ErrNotFound, "not in the cache")

func (c *Cache) open(ctx context.Context, r ref) (*Bundle, error) {
	// Asking for a version that is not there must leave no file behind.
	if _, err := os.Stat(filepath.Join(c.Dir, r.dir())); errors.Is(err, fs.ErrNotExist) {
		return nil, errNotCached
	}
	use, err := c.hold(ctx, r)
	if err != nil {
		return nil, err
	}
	b, err := c.openHeld(ctx, r, use)
	if err != nil {
		use.Release()
	}
	return b, err
}

func (c *Cache) openHeld(ctx context.Context, r ref, use diskcache.Use) (*Bundle, error) {
	root, err := os.OpenRoot(filepath.Join(c.Dir, r.dir()))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNotCached
	} else if err != nil {
		return nil, err
	}
	defer closeRead(root)
	x, err := c.readIndex(ctx, folder{root.FS()}, r)
	if err != nil {
		return nil, err
	}
	b, err := newBundle(root.Name(), x, use)
	if err != nil {
		return nil, err
	}
	for _, e := range x.entries {
		f, err := b.nodes[e.name].open(ctx, root)
		if err != nil {
			return nil, err
		}
		closeRead(f)
	}
	b.offline = true
	return b, nil
}

func (c *Cache) fetch(ctx context.Context, r ref) (*Bundle, error) {
	// Whatever is wrong with the cached copy, a download is the remedy.
	cached, _ := c.open(ctx, r)
	b, err := c.update(ctx, r, cached)
	switch {
	case cached == nil:
	case b == cached:
		total := b.index.size()
		newProgressCounter(c.Progress, r, total).add(total)
	default:
		cached.Release()
	}
	return b, err
}

// update returns cached, which may be nil, unless the base has something else.
func (c *Cache) update(ctx context.Context, r ref, cached *Bundle) (*Bundle, error) {
	src, err := c.source(r.dir())
	if cached != nil && errors.Is(err, errUnavailable) {
		return cached, nil
	} else if err != nil {
		return nil, err
	}
	reqCtx, cancel := withOfflineTimeout(ctx, cached != nil)
	defer cancel()
	x, err := c.readIndex(reqCtx, src, r)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && (cached == nil || errors.Is(err, ErrNotFound) && src.authentic()):
		return nil, err
	case err != nil:
		// The answer is not signed, so anyone could have sent it, such as a captive portal.
		return cached, nil
	case cached != nil && x.equal(cached.index):
		cached.offline = false
		return cached, nil
	}
	b, err := c.install(ctx, src, x)
	if err != nil && ctx.Err() == nil && cached != nil && x.sameList(cached.index) {
		return cached, nil // the answer differed only in what is not signed, such as a size
	}
	return b, err
}

// withOfflineTimeout bounds the wait for the base, if there is something to fall back on.
func withOfflineTimeout(ctx context.Context, hasCopy bool) (context.Context, context.CancelFunc) {
	if hasCopy {
		return context.WithTimeout(ctx, offlineTimeout)
	}
	return ctx, func() {}
}
