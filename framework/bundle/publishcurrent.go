package bundle

import (
	"context"
	"crypto"
	"crypto/rsa"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// PublishCurrent signs a record of the current versions, and writes it atomically to
// baseDir/current.txt. It starts from the existing record, and applies changes, which maps game ids
// to versions. A version must be completely published in baseDir, and may be lower than before; 0
// drops the game. With no changes the record is only renewed. It expires validFor from now, and key
// is as for [Publish].
// If this key did not sign the existing record, the error is [ErrSignature]. Delete
// the file to start afresh.
func PublishCurrent(ctx context.Context, baseDir string, changes map[string]int32, validFor time.Duration, key crypto.Signer) (Current, error) {
	rec, err := publishRecord(ctx, baseDir, changes, validFor, key)
	if err != nil {
		return Current{}, fmt.Errorf("publish the current versions: %w", err)
	}
	return rec.current(), nil
}

func publishRecord(ctx context.Context, baseDir string, changes map[string]int32, validFor time.Duration, key crypto.Signer) (*record, error) {
	public, err := publicKeyOf(key)
	if err != nil {
		return nil, err
	}
	if validFor <= 0 {
		return nil, errorOf(ErrInvalid, "a record must be valid for some time, not for %v", validFor)
	}
	if _, err := os.Stat(baseDir); err != nil {
		return nil, err
	}
	unlock, err := lockRecords(ctx, baseDir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	rec, err := previousRecord(ctx, baseDir, public)
	if err != nil {
		return nil, err
	}
	if rec.signature == nil && len(changes) == 0 {
		return nil, errorOf(ErrNotFound, "there is no %s to renew: name a game and its version", recordName)
	}
	for _, game := range slices.Sorted(maps.Keys(changes)) {
		if err := rec.change(ctx, baseDir, ref{game, changes[game]}); err != nil {
			return nil, err
		}
	}
	if len(rec.versions) > maxGames {
		return nil, errorOf(ErrInvalid, "a record names at most %d games", maxGames)
	}

	// The order of records must hold even if this clock is behind the last one.
	now := time.Now().UTC().Truncate(time.Millisecond)
	rec.issued = slices.MaxFunc([]time.Time{now, rec.issued.Add(time.Millisecond)}, time.Time.Compare)
	rec.expires = now.Add(validFor)
	if err := rec.sign(key, public); err != nil {
		return nil, err
	}
	return rec, replaceFile(baseDir, recordName, rec.encode())
}

// previousRecord returns an empty record if the base has none. It checks the
// signature, or whoever can write to the folder could get a version signed.
func previousRecord(ctx context.Context, baseDir string, key *rsa.PublicKey) (*record, error) {
	rec, err := readRecord(ctx, folder{os.DirFS(baseDir)}, recordName)
	if err == nil && !rec.signedBy(key) {
		err = errorOf(ErrSignature, "%s was changed, or signed with another key", recordName)
	}
	switch {
	case errors.Is(err, ErrNotFound):
		return &record{versions: map[string]int32{}}, nil
	case errors.Is(err, ErrSignature) || errors.Is(err, ErrInvalid):
		return nil, fmt.Errorf("%w; to start afresh, delete it and name every game", err)
	}
	return rec, err
}

func (rec *record) change(ctx context.Context, baseDir string, r ref) error {
	if r.version == 0 {
		if rec.versions[r.game] == 0 {
			return errorOf(ErrNotFound, "%s does not name the game %.80q", recordName, r.game)
		}
		delete(rec.versions, r.game)
		return nil
	}
	if err := r.check(); err != nil {
		return err
	}
	if err := checkPublished(ctx, baseDir, r); errors.Is(err, ErrNotFound) {
		return errorOf(ErrNotFound, "%v is not published in %s", r, baseDir)
	} else if err != nil {
		return fmt.Errorf("%v: %w", r, err)
	}
	rec.versions[r.game] = r.version
	return nil
}

// checkPublished reports whether the version is complete. An earlier key may have
// signed it, so its signature need only be there.
func checkPublished(ctx context.Context, baseDir string, r ref) error {
	published := os.DirFS(filepath.Join(baseDir, r.dir()))
	anyKey := Cache{MaxBytes: maxFiles * maxFileSize}
	x, err := anyKey.readIndex(ctx, folder{published}, r)
	if err != nil {
		return err
	}
	if _, err := readSignature(ctx, folder{published}); err != nil {
		return err
	}
	for _, e := range x.entries {
		e.name = e.remoteName()
		if err := e.verify(ctx, published); err != nil {
			return err
		}
	}
	return nil
}
