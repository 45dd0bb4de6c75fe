package cli

import (
	"cmp"
	"context"
	"crypto/rsa"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/time/rate"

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
	old       string // the URL or folder that --old gives, if the command has that flag
	keys      []string
	cacheDir  string
	cacheMiB  uint32
	memoryMiB uint16
	sandbox   wasm.Options
}

// addBundleFlags gives cmd the flag of a base, and those that go with it.
func addBundleFlags(cmd *cobra.Command, flag, usage string) *bundleFlags {
	f, flags := &bundleFlags{cmd: cmd, flag: flag}, cmd.Flags()
	flags.StringVar(&f.base, flag, "", usage)
	flags.StringArrayVar(&f.keys, "key", nil, "trust bundles signed by the public keys in this PEM `FILE` (may be repeated)")
	flags.StringVar(&f.cacheDir, "cache", "", "keep bundles and their machine code in `DIR` (default minigame in the user's cache folder)")
	flags.Uint32Var(&f.cacheMiB, "cache-limit", 0, "keep at most this many `MiB` of a base's bundles, and as many of machine code (default no limit)")
	flags.BoolVar(&f.sandbox.AllowCostly, "sandbox-allow-costly", false, "compile a module even if that could take minutes or gigabytes")
	flags.Uint16Var(&f.memoryMiB, "sandbox-memory", 0, "let each room or bot of a bundle have this many `MiB` (default 64)")
	flags.DurationVar(&f.sandbox.CallTimeout, "sandbox-timeout", 0, "let each call into a bundle's code run for this `TIME` (default 1s)")
	flags.IntVar(&f.sandbox.MaxInstances, "sandbox-instances", 0, "let each version of a bundle have `N` rooms and bots at once (default 1024)")
	return f
}

// setup checks the flags. It returns nil, and no error, if the command was given
// no base.
func (f *bundleFlags) setup() (*bundleSetup, error) {
	const maxMemoryMiB = 2047
	given := f.cmd.Flags().Changed
	switch {
	case !given(f.flag) && !given("old") && len(f.keys) == 0:
		return nil, nil
	case given("old") && (f.old == "" || len(f.keys) == 0):
		return nil, errors.New("--old needs the URL or folder that the old version is published to, and --key")
	case f.base == "" && (given(f.flag) || f.old == ""):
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
	if f.base, err = resolveLocation(f.flag, f.base); err != nil {
		return nil, err
	}
	if f.old, err = resolveLocation("old", f.old); err != nil {
		return nil, err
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
	opts.MaxCacheBytes = int64(f.cacheMiB) << 20
	return &bundleSetup{dir: filepath.Join(dir, "bundles"), keys: keys, sandbox: opts}, nil
}

// resolveLocation checks the URL or folder that a flag gives, and makes a folder absolute.
func resolveLocation(flag, location string) (string, error) {
	if location == "" || strings.Contains(location, "://") {
		return location, nil
	}
	location, err := filepath.Abs(location)
	if err == nil {
		_, err = os.Stat(location)
	}
	if err != nil {
		return "", fmt.Errorf("--%s is no URL, nor a folder: %w", flag, err)
	}
	return location, nil
}

// bundleSetup is how a command fetches and loads bundles, from any base.
type bundleSetup struct {
	dir      string
	keys     []*rsa.PublicKey
	sandbox  wasm.Options
	progress func(bundle.Progress) // may be nil
}

func (b *bundleSetup) cache(base string) *bundle.Cache {
	// Each base has its own folder, or trying a candidate from a staging site
	// would replace the files under a server that runs the same version.
	name := fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.TrimRight(base, "/"))))
	return &bundle.Cache{Base: base, Dir: filepath.Join(b.dir, name), Keys: b.keys, MaxCacheBytes: b.sandbox.MaxCacheBytes, Progress: b.progress}
}

func (b *bundleSetup) loader(base string) gameLoader { return wasm.Loader(b.cache(base), b.sandbox) }

// logProgress logs unfinished downloads, with one line a second at most.
func logProgress(log *slog.Logger) func(bundle.Progress) {
	sometimes := rate.Sometimes{Interval: time.Second}
	return func(p bundle.Progress) {
		if p.Done < p.Total {
			sometimes.Do(func() {
				log.Info("downloading", "game", p.GameID, "version", p.Version, "bytes", p.Done, "of", p.Total)
			})
		}
	}
}

func (b *bundleSetup) gamesAt(location string, version int32) *bundleGames {
	return &bundleGames{location: location, version: version, loaderFor: b.loader, games: map[bundleRef]func() (framework.Game, error){}}
}

// bundleGames loads each version once, however many recordings want it.
type bundleGames struct {
	location  string // a base, or one version in a base
	version   int32  // from --version, or 0
	loaderFor func(base string) gameLoader

	mu       sync.Mutex
	games    map[bundleRef]func() (framework.Game, error)
	releases []func()
}

type bundleRef struct {
	base, id string
	version  int32
}

// ref chooses the version to load. If the location ends in GAME/VERSION of the recording's game, it
// is that one. Otherwise it is the one from --version, or else the one that made the recording.
func (s *bundleGames) ref(h replay.Header) bundleRef {
	location := strings.TrimRight(filepath.ToSlash(s.location), "/")
	folder, last := path.Split(location)
	base, named := strings.CutSuffix(folder, "/"+h.GameID+"/")
	if version, err := strconv.ParseInt(last, 10, 32); named && err == nil {
		return bundleRef{base + "/", h.GameID, int32(version)}
	}
	return bundleRef{s.location, h.GameID, cmp.Or(s.version, h.GameVersion)}
}

func (s *bundleGames) recorded(ctx context.Context, h replay.Header) (framework.Game, error) {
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

func (s *bundleGames) load(ctx context.Context, ref bundleRef) (framework.Game, error) {
	game, release, err := s.loaderFor(ref.base)(ctx, ref.id, ref.version)
	if errors.Is(err, bundle.ErrNotFound) {
		return game, fmt.Errorf("%w (give a base, or BASE/GAME/VERSION of the recording's game)", err)
	}
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.releases = append(s.releases, release)
	}
	return game, err
}

func (s *bundleGames) close() {
	for _, release := range s.releases {
		release()
	}
}
