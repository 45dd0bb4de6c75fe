package bundle

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/minigame/minigame/framework/internal/diskcache"
)

// cacheFolder matches the folder of a version, and its temporary ones.
var cacheFolder = regexp.MustCompile(`^(?:([1-9][0-9]*)|\.([1-9][0-9]*)\.tmp-.+)$`)

// hold keeps a version and its temporary folders from eviction.
func (c *Cache) hold(ctx context.Context, r ref) (diskcache.Use, error) {
	return diskcache.Hold(ctx, c.useFile(r))
}

// needsHolding reports whether a Bundle is to keep its hold. On Windows an open
// lock file would stop a program that never calls Release from deleting its cache,
// so there it is kept only once some user of the folder has set a limit.
func (c *Cache) needsHolding(goos string) bool {
	if goos != "windows" || c.MaxCacheBytes > 0 {
		return true
	}
	_, err := os.Stat(filepath.Join(c.Dir, diskcache.TrimLockName))
	return err == nil
}

func (c *Cache) useFile(r ref) string { return filepath.Join(c.Dir, r.beside("use")) }

// trim evicts down to MaxCacheBytes. After a failed download it counts and evicts
// only unfinished downloads, so that a failure costs no version that works.
func (c *Cache) trim(ctx context.Context, failed bool) {
	if c.MaxCacheBytes <= 0 {
		return
	}
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return
	}
	defer closeRead(root)
	diskcache.Trim(ctx, c.Dir, c.MaxCacheBytes, func() (entries []diskcache.Entry) {
		// What cannot be read is neither counted nor evicted.
		games, _ := fs.ReadDir(root.FS(), ".")
		for _, game := range games {
			found, _ := fs.ReadDir(root.FS(), game.Name())
			for _, f := range found {
				if e, finished, ok := c.evictable(ctx, root, game.Name(), f); ok && (!failed || !finished) {
					entries = append(entries, e)
				}
			}
		}
		return entries
	})
}

// evictable describes a folder, if it is one that a Cache has made.
func (c *Cache) evictable(ctx context.Context, root *os.Root, game string, f fs.DirEntry) (e diskcache.Entry, finished, ok bool) {
	m := cacheFolder.FindStringSubmatch(f.Name())
	if m == nil || !f.IsDir() {
		return e, false, false
	}
	version, err := strconv.ParseInt(m[1]+m[2], 10, 32)
	r, dir, finished := ref{game, int32(version)}, path.Join(game, f.Name()), m[1] != ""
	if err != nil || finished && !isFetched(ctx, root, r) {
		return e, false, false
	}
	return diskcache.Entry{UseFile: c.useFile(r), Folder: filepath.Join(c.Dir, dir), Remove: func() error {
		if !finished {
			return root.RemoveAll(dir)
		}
		// Rename first, so that a crash cannot leave half a version.
		old := r.beside("tmp-old")
		if err := errors.Join(root.RemoveAll(old), root.Rename(dir, old)); err != nil {
			return err
		}
		return root.RemoveAll(old)
	}}, finished, true
}

// isFetched reports whether r's folder is a cached version, and not a published one or another
// folder that has a number for a name.
func isFetched(ctx context.Context, root *os.Root, r ref) bool {
	list, err := readOwnList(ctx, root, r)
	return err == nil && !isPublished(root, r, list)
}
