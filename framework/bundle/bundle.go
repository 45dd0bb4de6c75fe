package bundle

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/minigame/minigame/framework/internal/diskcache"
)

// Bundle is a verified version in a [Cache]. As an [fs.FS] it holds the version's
// files under their plain names, and game.json. It shows nothing else that lies
// in the folder, and no real times or permissions, so it looks the same on
// every machine.
//
// A Bundle is safe for concurrent use, and only a Cache makes one. Its version is
// not evicted until [Bundle.Release], or until the Bundle is garbage collected.
// On Windows it is protected only if the Cache, or an earlier one with the same Dir, has MaxCacheBytes.
type Bundle struct {
	dir     string
	index   *index
	nodes   map[string]*node
	use     diskcache.Use
	offline bool
}

func newBundle(dir string, x *index, use diskcache.Use) (*Bundle, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	entries := x.entries
	if data, unlisted := x.raw[manifestName]; unlisted {
		entries = append(slices.Clip(entries), entryOf(manifestName, data))
	}
	return &Bundle{dir: dir, index: x, nodes: newTree(entries), use: use}, nil
}

// Release lets the version be evicted, once no other Bundle in any process holds
// it. Reading files may fail from then on. Releasing again does nothing.
func (b *Bundle) Release() { b.use.Release() }

// Manifest returns a copy of the bundle's manifest.
func (b *Bundle) Manifest() Manifest {
	m := b.index.manifest.Manifest
	m.Assets = slices.Clone(m.Assets)
	return m
}

// Dir returns the absolute path of the folder that holds the files, for
// programs that cannot take an [fs.FS]. The caller must not change them, and
// must keep the Bundle for as long as they are needed.
func (b *Bundle) Dir() string { return b.dir }

// Offline reports whether the bundle came from the cache without the base
// confirming that it still publishes it.
func (b *Bundle) Offline() bool { return b.offline }

// Module reads and verifies the WebAssembly module. It returns the bytes, which
// the caller owns, and a hash of the bundle's whole content: the SHA-256 of
// game.json in lower-case hex, which changes with the module or any other file.
//
// The error is [ErrNoModule] if the manifest names none, and [ErrUnprotected]
// unless game.json is in the signed list and gives the SHA-256 of every other
// file, since a module may read any of them.
func (b *Bundle) Module() (code []byte, contentHash string, err error) {
	if code, err = b.module(); err != nil {
		return nil, "", fmt.Errorf("%v: %w", b.index.manifest.ref(), err)
	}
	return code, b.nodes[manifestName].entry.sha256, nil
}

func (b *Bundle) module() ([]byte, error) {
	name := b.index.manifest.Module
	if name == "" {
		return nil, ErrNoModule
	}
	if !hasName(b.index.entries, manifestName) {
		return nil, errorOf(ErrUnprotected, "%s does not list %s, so the signature does not cover it", listName, manifestName)
	}
	for _, e := range b.index.entries {
		if e.sha256 == "" {
			return nil, errorOf(ErrUnprotected, "%s gives no sha256 for %q", manifestName, e.name)
		}
	}
	f, err := b.Open(name)
	if err != nil {
		return nil, err
	}
	defer closeRead(f)
	want := b.nodes[name].entry
	code := make([]byte, want.size)
	if _, err := io.ReadFull(f, code); err != nil {
		return nil, err
	}
	// Open trusts a file that looks untouched, which is not enough for code.
	return code, want.check(entryOf(name, code))
}

// Open implements [fs.FS]. A file also implements [io.Seeker] and
// [io.ReaderAt]. If a file's size, time or identity on disk has changed since
// it was verified, Open verifies it again, and fails with [ErrCorrupt] if it is
// wrong.
func (b *Bundle) Open(name string) (fs.File, error) {
	f, err := b.open(name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return f, nil
}

func (b *Bundle) open(name string) (fs.File, error) {
	n := b.nodes[name]
	switch {
	case !fs.ValidPath(name):
		return nil, fs.ErrInvalid
	case n == nil:
		return nil, fs.ErrNotExist
	case n.IsDir():
		return &openDir{node: n, unread: n.children}, nil
	}
	root, err := os.OpenRoot(b.dir)
	if err != nil {
		return nil, corruptIfMissing(n.entry, err)
	}
	defer closeRead(root)
	return n.open(context.Background(), root)
}

func (n *node) open(ctx context.Context, root *os.Root) (fs.File, error) {
	f, err := openRegular(root.FS(), n.entry.name)
	if err != nil {
		return nil, corruptIfMissing(n.entry, err)
	}
	disk, ok := f.(io.ReaderAt)
	if !ok {
		err = errors.ErrUnsupported
	} else {
		err = n.verify(ctx, f)
	}
	if err != nil {
		closeRead(f)
		return nil, err
	}
	return &openFile{io.NewSectionReader(disk, 0, n.entry.size), f, n}, nil
}
