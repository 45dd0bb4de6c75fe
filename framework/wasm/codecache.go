package wasm

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/minigame/minigame/framework/internal/diskcache"
)

var hashName = regexp.MustCompile(`^[0-9a-f]{64}$`)

// newCachedProgram keeps the machine code in a folder of CacheDir that is named
// for the module's hash.
func newCachedProgram(ctx context.Context, metered []byte, hash string, opts Options) (*program, error) {
	if err := os.MkdirAll(opts.CacheDir, 0o700); err != nil {
		return nil, fmt.Errorf("the cache of compiled modules: %w", err)
	}
	entry := codeEntry(opts.CacheDir, hash)
	use, err := diskcache.Hold(ctx, entry.UseFile)
	if err != nil {
		return nil, err
	}
	_, statErr := os.Stat(entry.Folder)
	p, err := newProgram(ctx, metered, entry.Folder, opts)
	// wazero reports a damaged entry as it does a bad module, and keeps it.
	if errors.Is(err, ErrModule) && entry.Remove() == nil && statErr == nil {
		p, err = newProgram(ctx, metered, entry.Folder, opts)
	}
	if err != nil {
		use.Release()
		return nil, err
	}
	p.releases = append(p.releases, use.Release)
	if opts.MaxCacheBytes > 0 {
		diskcache.Trim(ctx, opts.CacheDir, opts.MaxCacheBytes, func() []diskcache.Entry { return codeEntries(opts.CacheDir) })
	}
	return p, nil
}

// wasCompiled reports whether the cache, if there is one, has machine code of a
// module. wazero writes it, to a folder of its own, only once it has compiled all.
func wasCompiled(cacheDir, hash string) bool {
	if cacheDir == "" {
		return false
	}
	found, _ := fs.Glob(os.DirFS(cacheDir), hash+"/*/*") // fails only for a bad pattern
	return len(found) > 0
}

func codeEntry(cacheDir, hash string) diskcache.Entry {
	folder := filepath.Join(cacheDir, hash)
	return diskcache.Entry{
		UseFile: filepath.Join(cacheDir, "."+hash+".use"),
		Folder:  folder,
		Remove:  func() error { return os.RemoveAll(folder) },
	}
}

func codeEntries(cacheDir string) (entries []diskcache.Entry) {
	found, _ := os.ReadDir(cacheDir) // what cannot be read is not evicted
	for _, f := range found {
		if f.IsDir() && hashName.MatchString(f.Name()) {
			entries = append(entries, codeEntry(cacheDir, f.Name()))
		}
	}
	return entries
}
