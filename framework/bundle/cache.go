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
	"time"
)

// offlineTimeout is how long a base may keep a cached version waiting.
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
	// HTTPClient makes the requests. Nil means [http.DefaultClient].
	HTTPClient *http.Client
	// Progress, if not nil, is told as a Fetch advances. The calls for one Fetch
	// do not overlap, and the download waits for each.
	Progress func(Progress)

	_ struct{}
}

// Progress is the state of one [Cache.Fetch]. Its counts never fall.
type Progress struct {
	GameID  string
	Version int32
	Done    int64 // bytes that have arrived or were found on disk
	Total   int64 // bytes in all listed files; Done reaches it on success

	_ struct{}
}

// Fetch returns a version after making the cache's copy match the base's. It
// checks the signature before it asks for any listed file, and transfers only
// files of which neither this version nor a nearby one has a right copy.
//
// If the cache holds the version intact and the base fails to answer within 5
// seconds, Fetch returns that copy: see [Bundle.Offline]. If the base answers
// that it has no such version, the error is [ErrNotFound], cached or not.
//
// A new version's folder appears only once it is complete. A failed Fetch does
// not harm a copy that was there, and an interrupted one leaves its finished
// files for the next. Fetches of one version take turns.
func (c *Cache) Fetch(ctx context.Context, gameID string, version int32) (*Bundle, error) {
	return c.run(ctx, "fetch", ref{gameID, version}, c.fetch)
}

// Open returns a version from the cache, and neither asks the base nor writes.
// It verifies the signature and every file afresh, so a version signed by a
// key that is no longer trusted does not open. A version that is not in the
// cache is [ErrNotFound].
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
	return b, nil
}

func (c *Cache) check(r ref) error {
	if c.Dir == "" {
		return errors.New("no cache folder is given")
	}
	if len(c.Keys) == 0 && !c.InsecureAllowUnsigned {
		return refuse(ErrSignature, "no trusted key is given")
	}
	for i, key := range c.Keys {
		if err := checkKey(key); err != nil {
			return fmt.Errorf("trusted key %d: %w", i+1, err)
		}
	}
	if err := r.check(); err != nil {
		// Players choose what is asked for, and to them this is one more miss.
		return fmt.Errorf("%w: %w", ErrNotFound, err)
	}
	return nil
}

func (c *Cache) open(ctx context.Context, r ref) (*Bundle, error) {
	root, err := os.OpenRoot(filepath.Join(c.Dir, r.dir()))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, refuse(ErrNotFound, "not in the cache")
	} else if err != nil {
		return nil, err
	}
	defer closeRead(root)
	x, err := c.readIndex(ctx, folder{root.FS()}, r)
	if err != nil {
		return nil, err
	}
	b, err := newBundle(root.Name(), x)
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
	asking := ctx
	if cached != nil {
		var cancel context.CancelFunc
		asking, cancel = context.WithTimeout(ctx, offlineTimeout)
		defer cancel()
	}
	var x *index
	src, err := c.source(r)
	if err == nil {
		x, err = c.readIndex(asking, src, r)
	}
	unanswered := errors.Is(err, errUnavailable) || errors.Is(err, context.DeadlineExceeded)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case cached != nil && (unanswered || err == nil && x.equal(cached.index)):
		cached.offline = unanswered
		total := cached.index.size()
		newMeter(c.Progress, r, total).add(total)
		return cached, nil
	case err != nil:
		return nil, err
	}
	if err := c.install(ctx, src, x); err != nil {
		return nil, err
	}
	return newBundle(filepath.Join(c.Dir, r.dir()), x)
}
