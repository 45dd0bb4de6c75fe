// Package diskcache keeps a folder that processes share within a size limit,
// without removing what any of them is using.
//
// Each entry has an empty use file. Its users hold a shared lock on that file,
// and its modification time is that of the last use. A use file is never removed, since two
// processes could then lock different files of one name.
package diskcache

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// TrimLockName is the lock file that [Trim] leaves in its folder.
const TrimLockName = ".trim.lock"

const lockPoll = 25 * time.Millisecond

// newLock returns the lock of a file, which is created when it is first locked.
// The system releases it when its holder dies.
func newLock(path string) *flock.Flock { return flock.New(path, flock.SetPermissions(0o644)) }

// Lock waits for an exclusive lock on a file.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	lock := newLock(path)
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil // closing the file releases the lock anyway
}

// Use keeps an entry from eviction until it is released or garbage collected.
type Use struct{ lock *flock.Flock }

// Hold starts a use of an entry, after waiting for an eviction that is under way.
// The entry may be gone by then. Hold fails only when ctx ends: a cache that
// cannot be locked, such as a read-only one, must still be readable.
func Hold(ctx context.Context, useFile string) (Use, error) {
	u := Use{newLock(useFile)}
	if locked, _ := u.lock.TryRLockContext(ctx, lockPoll); !locked {
		return u, ctx.Err()
	}
	u.touch()
	return u, nil
}

// Release ends the use. Releasing again does nothing.
func (u Use) Release() {
	if u.lock.RLocked() {
		u.touch()
		_ = u.lock.Unlock() // closing the file releases the lock anyway
	}
}

func (u Use) touch() {
	_ = os.Chtimes(u.lock.Path(), time.Time{}, time.Now()) // the time only orders evictions
}

// Entry is what is evicted as a whole.
type Entry struct {
	UseFile string
	Folder  string
	// Remove deletes the folder. It is called while nobody uses it.
	Remove func() error
}

// Trim evicts the entries that list returns, the least recently used first, until
// their files take limit bytes or less. It passes over those that are in use or
// cannot be removed. Trims of one dir take turns, so that together they evict no
// more than one would.
func Trim(ctx context.Context, dir string, limit int64, list func() []Entry) {
	unlock, err := Lock(ctx, filepath.Join(dir, TrimLockName))
	if err != nil {
		return
	}
	defer unlock()

	type measured struct {
		Entry
		size int64
		used time.Time
	}
	var all []measured
	var total int64
	for _, e := range list() {
		m := measured{Entry: e, size: e.size()}
		if info, err := os.Stat(e.UseFile); err == nil {
			m.used = info.ModTime()
		}
		all, total = append(all, m), total+m.size
	}
	slices.SortStableFunc(all, func(a, b measured) int { return a.used.Compare(b.used) })
	for _, m := range all {
		if total > limit && m.evict() {
			total -= m.size
		}
	}
}

func (e Entry) evict() bool {
	lock := newLock(e.UseFile)
	defer lock.Close() //nolint:errcheck // closing the file releases the lock anyway
	unused, _ := lock.TryLock()
	return unused && e.Remove() == nil
}

// size leaves out what it cannot read, since files come and go meanwhile.
func (e Entry) size() (total int64) {
	_ = filepath.WalkDir(e.Folder, func(_ string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			if info, err := d.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}
