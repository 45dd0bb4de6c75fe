package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/bundle"
	"github.com/minigame/minigame/framework/internal/keyfile"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/framework/wasm"
)

// gameLoader is the type of a host's Load option.
type gameLoader = func(ctx context.Context, id string, version int32) (framework.Game, func(), error)

// bundleFlags are the flags of a command that runs games from bundles.
type bundleFlags struct {
	cmd       *cobra.Command
	flag      string // the one that gives the base
	base      string
	keys      []string
	cacheDir  string
	memoryMiB uint16
	sandbox   wasm.Options
}

// addBundleFlags gives cmd the flag of a base, and those that go with it.
func addBundleFlags(cmd *cobra.Command, flag, usage string) *bundleFlags {
	f, flags := &bundleFlags{cmd: cmd, flag: flag}, cmd.Flags()
	flags.StringVar(&f.base, flag, "", usage)
	flags.StringArrayVar(&f.keys, "key", nil, "trust bundles signed by the public keys in this PEM `FILE` (may be repeated)")
	flags.StringVar(&f.cacheDir, "cache", "", "keep bundles and their machine code in `DIR` (default minigame in the user's cache folder)")
	flags.Uint16Var(&f.memoryMiB, "sandbox-memory", 0, "let each room or bot of a bundle have this many `MiB` (default 64)")
	flags.DurationVar(&f.sandbox.CallTimeout, "sandbox-timeout", 0, "let each call into a bundle's code run for this `TIME` (default 1s)")
	flags.IntVar(&f.sandbox.MaxInstances, "sandbox-instances", 0, "let each version of a bundle have `N` rooms and bots at once (default 1024)")
	return f
}

// loader returns nil, and no error, if the command was given no base.
func (f *bundleFlags) loader() (gameLoader, error) {
	loaderFor, err := f.loaders()
	if loaderFor == nil {
		return nil, err
	}
	return loaderFor(f.base), nil
}

// loaders checks the flags, and returns what makes the loader of a base. It
// returns nil, and no error, if the command was given none.
func (f *bundleFlags) loaders() (func(base string) gameLoader, error) {
	const maxMemoryMiB = 2047
	switch {
	case !f.cmd.Flags().Changed(f.flag) && len(f.keys) == 0:
		return nil, nil
	case f.base == "":
		return nil, fmt.Errorf("--%s is missing: give the URL or folder that bundles are published to", f.flag)
	case len(f.keys) == 0:
		return nil, fmt.Errorf("--%s needs --key: give the publisher's public key", f.flag)
	case f.memoryMiB > maxMemoryMiB || f.sandbox.CallTimeout < 0 || f.sandbox.MaxInstances < 0:
		return nil, fmt.Errorf("the sandbox's limits must not be negative, and --sandbox-memory is at most %d", maxMemoryMiB)
	}
	keys, err := keyfile.Public(f.keys)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(f.base, "://") {
		if f.base, err = filepath.Abs(f.base); err == nil {
			_, err = os.Stat(f.base)
		}
		if err != nil {
			return nil, fmt.Errorf("--%s is no URL, nor a folder: %w", f.flag, err)
		}
	}
	dir := f.cacheDir
	if dir == "" {
		if dir, err = os.UserCacheDir(); err != nil {
			return nil, fmt.Errorf("--cache is missing: %w", err)
		}
		dir = filepath.Join(dir, "minigame")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("--cache: %w", err)
	}
	opts := f.sandbox
	opts.MaxMemory, opts.CacheDir = int(f.memoryMiB)<<20, filepath.Join(dir, "compiled")
	return func(base string) gameLoader {
		// Each base has its own folder, or trying a candidate from a staging site
		// would replace the files under a server that runs the same version.
		name := fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.TrimRight(base, "/"))))
		return wasm.Loader(&bundle.Cache{Base: base, Dir: filepath.Join(dir, "bundles", name), Keys: keys}, opts)
	}, nil
}

// withGames calls use with the games that the flags name or, if they name none,
// with the program's own.
func (a *app) withGames(ctx context.Context, f *bundleFlags, use func(gameFinder) error) error {
	loaderFor, err := f.loaders()
	if err != nil {
		return err
	}
	if loaderFor == nil {
		return use(a.games.recorded)
	}
	loaded := bundleShelf{place: f.base, loaderFor: loaderFor, games: map[bundleRef]func() (framework.Game, error){}}
	defer loaded.close()
	return use(func(h replay.Header) (framework.Game, error) { return loaded.recorded(ctx, h) })
}

// bundleShelf loads each version once, however many recordings want it.
type bundleShelf struct {
	place     string // a base, or one version in a base
	loaderFor func(base string) gameLoader

	mu       sync.Mutex
	games    map[bundleRef]func() (framework.Game, error)
	releases []func()
}

type bundleRef struct {
	base, id string
	version  int32
}

// ref returns the version that place ends in, if that is one of the recording's
// game, and else the version that made the recording.
func (s *bundleShelf) ref(h replay.Header) bundleRef {
	place := strings.TrimRight(filepath.ToSlash(s.place), "/")
	folder, last := path.Split(place)
	base, named := strings.CutSuffix(folder, "/"+h.GameID+"/")
	if version, err := strconv.ParseInt(last, 10, 32); named && err == nil {
		return bundleRef{base + "/", h.GameID, int32(version)}
	}
	return bundleRef{s.place, h.GameID, h.GameVersion}
}

func (s *bundleShelf) recorded(ctx context.Context, h replay.Header) (framework.Game, error) {
	ref := s.ref(h)
	s.mu.Lock()
	load := s.games[ref]
	if load == nil {
		load = sync.OnceValues(func() (framework.Game, error) { return s.load(ctx, ref) })
		s.games[ref] = load
	}
	s.mu.Unlock()
	return load()
}

func (s *bundleShelf) load(ctx context.Context, ref bundleRef) (framework.Game, error) {
	game, release, err := s.loaderFor(ref.base)(ctx, ref.id, ref.version)
	if errors.Is(err, bundle.ErrNotFound) {
		return game, fmt.Errorf("%w (--bundle takes a base, or BASE/GAME/VERSION of the recording's game)", err)
	}
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.releases = append(s.releases, release)
	}
	return game, err
}

func (s *bundleShelf) close() {
	for _, release := range s.releases {
		release()
	}
}
