package bundle

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/diskcache"
)

// plan is how a version gets from its staging folder into its place.
type plan int

const (
	create  plan = 0 // there is no folder: one rename
	repair  plan = 1 // the folder is damaged: only wrong files are staged and moved in
	replace plan = 2 // the base now has other files: the folders are exchanged
)

// install gathers x's files in a hidden folder and then puts them in place.
func (c *Cache) install(ctx context.Context, src source, x *index) (*Bundle, error) {
	if size := x.size(); c.MaxCacheBytes > 0 && size > c.MaxCacheBytes {
		return nil, errorOf(framework.ErrLimit, "the version has %d bytes in all, above the cache's size limit of %d", size, c.MaxCacheBytes)
	}
	r := x.manifest.ref()
	root, err := createRoot(c.Dir, r)
	if err != nil {
		return nil, err
	}
	defer closeRead(root)
	use, err := c.hold(ctx, r)
	if err != nil {
		return nil, err
	}
	var b *Bundle
	if err = c.download(ctx, src, x, root); err == nil {
		b, err = newBundle(filepath.Join(c.Dir, r.dir()), x, use)
	}
	if err != nil {
		c.trim(context.WithoutCancel(ctx), true)
		use.Release()
	}
	return b, err
}

func (c *Cache) download(ctx context.Context, src source, x *index, root *os.Root) error {
	r := x.manifest.ref()
	// The lock file is never deleted, since removing it would let two later fetches lock different files.
	unlock, err := diskcache.Lock(ctx, filepath.Join(c.Dir, r.beside("lock")))
	if err != nil {
		return fmt.Errorf("locking the cache: %w", err)
	}
	defer unlock()

	how, err := choosePlan(ctx, root, x)
	if err != nil {
		return err
	}
	// Named for the list, so that it holds no file of another list.
	digest := sha256.Sum256(signedText(x.listed))
	staging := r.beside(fmt.Sprintf("tmp-%x", digest[:8]))
	if err := removeTempDirs(root, r, staging); err != nil {
		return err
	}
	staged, err := c.stage(ctx, src, x, root, staging, how)
	if err != nil {
		return err
	}
	if err := commit(root, r, staging, staged, how); err != nil {
		return err
	}
	return removeTempDirs(root, r, "")
}

func choosePlan(ctx context.Context, root *os.Root, x *index) (plan, error) {
	r := x.manifest.ref()
	versionDir, err := root.OpenRoot(r.dir())
	if errors.Is(err, fs.ErrNotExist) {
		return create, nil
	} else if err != nil {
		return 0, err
	}
	defer closeRead(versionDir)

	switch old, err := readOwnList(ctx, root, r); {
	case err != nil:
		// A repair deletes nothing, so it suits a folder that is not known to be ours.
		return repair, ctx.Err()
	case isPublished(root, r, old):
		return 0, fmt.Errorf("%q is a published version: the cache needs a folder of its own", versionDir.Name())
	case slices.Equal(signedText(old), signedText(x.listed)):
		return repair, nil
	}
	return replace, nil
}

// readOwnList reads files.txt in the cache's folder of a version.
func readOwnList(ctx context.Context, root *os.Root, r ref) ([]entry, error) {
	list, err := readWhole(ctx, folder{root.FS()}, path.Join(r.dir(), listName))
	if err != nil {
		return nil, err
	}
	return parseList(list)
}

// isPublished reports whether the version's folder has its files under their
// remote names.
func isPublished(root *os.Root, r ref, listed []entry) bool {
	return slices.ContainsFunc(listed, func(e entry) bool {
		_, err := root.Lstat(path.Join(r.dir(), e.remoteName()))
		return err == nil && !hasName(listed, e.remoteName())
	})
}

func hasName(entries []entry, name string) bool {
	return slices.ContainsFunc(entries, func(e entry) bool { return e.name == name })
}

func commit(root *os.Root, r ref, staging string, staged []string, how plan) error {
	switch how {
	case repair:
		for _, name := range staged {
			to := path.Join(r.dir(), name)
			// Renaming over a file leaves no moment at which a reader misses it.
			if info, err := root.Lstat(to); err != nil || info.IsDir() {
				if err := clearPath(root, to); err != nil {
					return err
				}
			}
			if err := root.Rename(path.Join(staging, name), to); err != nil {
				return err
			}
		}
		return nil
	case replace:
		if err := root.Rename(r.dir(), r.beside("tmp-old")); err != nil {
			return err
		}
	}
	return root.Rename(staging, r.dir())
}

// removeTempDirs removes the version's temporary folders, except keep.
func removeTempDirs(root *os.Root, r ref, keep string) error {
	neighbours, err := fs.ReadDir(root.FS(), r.game)
	if err != nil {
		return err
	}
	for _, n := range neighbours {
		if name := path.Join(r.game, n.Name()); name != keep && strings.HasPrefix(name, r.beside("tmp-")) {
			if err := root.RemoveAll(name); err != nil {
				return err
			}
		}
	}
	return nil
}
