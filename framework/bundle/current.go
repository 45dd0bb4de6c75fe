package bundle

import (
	"bytes"
	"context"
	"crypto/rsa"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/minigame/minigame/framework/internal/diskcache"
)

const recordLockName = ".current.lock"

// Current is the publisher's signed record of which version of each game is to
// be played.
type Current struct {
	Versions map[string]int32 // by game id; the caller owns it
	Issued   time.Time        // the later of two records wins
	Expires  time.Time
	// Offline means that the record comes from the cache, and that the base did not confirm it.
	Offline bool

	_ struct{}
}

func (rec *record) current() Current {
	return Current{Versions: rec.versions, Issued: rec.issued, Expires: rec.expires}
}

// Current returns the newest record that the base has, or that any user of Dir
// has seen under a trusted key. An older record never replaces a newer one. If
// the base gives no good answer within 5 seconds, a cached record is used until it expires.
//
// The error is [ErrExpired] if the newest record has expired, and [ErrNotFound]
// if the base has none and none is cached.
func (c *Cache) Current(ctx context.Context) (Current, error) {
	rec, unconfirmed, err := c.current(ctx)
	if err != nil {
		return Current{}, fmt.Errorf("current versions: %w", err)
	}
	current := rec.current()
	current.Offline = unconfirmed != nil
	return current, nil
}

// CurrentVersion returns one game's version in [Cache.Current]. If the record
// does not name the game, the error is [ErrNotFound].
func (c *Cache) CurrentVersion(ctx context.Context, gameID string) (int32, error) {
	current, err := c.Current(ctx)
	if err == nil && current.Versions[gameID] == 0 {
		err = errorOf(ErrNotFound, "%s does not name the game %.80q", recordName, gameID)
	}
	return current.Versions[gameID], err
}

// current returns the newest record. If that is not the one which the base gave, unconfirmed says
// why. It may return a cached record together with an error.
func (c *Cache) current(ctx context.Context) (newest *record, unconfirmed, err error) {
	if err := c.checkFields(); err != nil {
		return nil, nil, err
	}
	src, err := c.source(".")
	if err != nil && !errors.Is(err, errUnavailable) {
		return nil, nil, err
	}
	newest = c.cachedRecord(ctx)
	var fetched *record
	var name string
	if err == nil {
		reqCtx, cancel := withOfflineTimeout(ctx, newest != nil && !newest.expired())
		defer cancel()
		fetched, err = readRecord(reqCtx, src, recordName)
	}
	if err == nil {
		name, err = c.verifyRecord(fetched)
	}
	if err == nil && fetched.supersedes(newest) {
		// A failure to store it is an error: an older record could otherwise be accepted later.
		cached, err := c.storeRecord(ctx, name, fetched)
		if err != nil {
			return newest, nil, err
		}
		newest = cached
	}
	if err == nil && !bytes.Equal(newest.signedText(), fetched.signedText()) {
		err = fmt.Errorf("the base's %s, issued at %s, is no newer than the kept one", recordName, fetched.issued.Format(time.RFC3339))
	}
	switch {
	case ctx.Err() != nil:
		return newest, nil, ctx.Err()
	case newest == nil:
		return nil, nil, err
	case newest.expired():
		why := "the publisher must renew it, or this machine's clock is wrong"
		if err != nil {
			why += fmt.Sprintf(" (%v)", err)
		}
		return newest, nil, errorOf(ErrExpired, "%s was valid until %s: %s", recordName, newest.expires.Format(time.RFC3339), why)
	}
	return newest, err, nil
}

func readRecord(ctx context.Context, src source, name string) (*record, error) {
	data, err := readWhole(ctx, src, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errorOf(ErrNotFound, "the base has no %s", name)
	} else if err != nil {
		return nil, err
	}
	return parseRecord(data)
}

// cachedRecordName is the file for the newest record signed by key, which is nil for unsigned ones.
// With a file for each key, Caches that trust other keys cannot overwrite it.
func cachedRecordName(key *rsa.PublicKey) string {
	if key == nil {
		return ".current-unsigned"
	}
	return fmt.Sprintf(".current-%.8x", sha256.Sum256(key.N.Bytes()))
}

// verifyRecord checks the signature, and returns the name to keep rec under.
func (c *Cache) verifyRecord(rec *record) (name string, err error) {
	if len(c.Keys) == 0 {
		return cachedRecordName(nil), nil
	}
	i := slices.IndexFunc(c.Keys, rec.signedBy)
	if i < 0 {
		return "", errorOf(ErrSignature, "no trusted key signed %s: it was changed, or the key is wrong", recordName)
	}
	return cachedRecordName(c.Keys[i]), nil
}

// cachedRecord returns the newest trusted record in the cache, or nil.
func (c *Cache) cachedRecord(ctx context.Context) (newest *record) {
	// A cancelled ctx must not make a cached record look missing.
	ctx = context.WithoutCancel(ctx)
	keys := c.Keys
	if len(keys) == 0 {
		keys = []*rsa.PublicKey{nil}
	}
	for _, key := range keys {
		rec, err := readRecord(ctx, folder{os.DirFS(c.Dir)}, cachedRecordName(key))
		if err == nil && (key == nil || rec.signedBy(key)) && rec.supersedes(newest) {
			newest = rec
		}
	}
	return newest
}

// storeRecord stores rec unless the cache has one as new, and returns the newest.
func (c *Cache) storeRecord(ctx context.Context, name string, rec *record) (*record, error) {
	unlock, err := lockRecords(ctx, c.Dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if cached := c.cachedRecord(ctx); !rec.supersedes(cached) {
		return cached, nil
	}
	return rec, replaceFile(c.Dir, name, rec.encode())
}

func lockRecords(ctx context.Context, dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	return diskcache.Lock(ctx, filepath.Join(dir, recordLockName))
}

// replaceFile writes a file atomically. The caller holds the lock of dir.
func replaceFile(dir, name string, data []byte) error {
	const temporary = ".current.new"
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer closeRead(root)
	if err := writeBytes(root, temporary, data); err != nil {
		return err
	}
	return root.Rename(temporary, name)
}
