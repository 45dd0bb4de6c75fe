package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/minigame/minigame/framework/bundle"
	"github.com/minigame/minigame/framework/internal/keyfile"
	"github.com/minigame/minigame/internal/terminal"
)

func fetchCommand() *cobra.Command {
	var cache bundle.Cache
	var keyPaths []string
	cmd := &cobra.Command{
		Use:   "fetch --key PUBLIC.pem --out CACHE_DIR BASE_URL GAME VERSION",
		Short: "Download and verify a version",
		Long: `Download a version to CACHE_DIR/GAME/VERSION and verify it. Files that are there
and right are not transferred again. BASE_URL may also be a local folder. If it
gives no signed answer, a copy that was fetched before is verified and accepted.
The VERSION "current" is the one that the base's signed record names.`,
		Args: arguments("BASE_URL", "GAME", "VERSION"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(keyPaths) == 0 && !cache.InsecureAllowUnsigned {
				return errors.New("missing --key: give the publisher's public key")
			}
			var err error
			if cache.Keys, err = keyfile.Public(keyPaths); err != nil {
				return err
			}
			version, err := parseVersion(args[2], "current")
			if err != nil {
				return err
			}
			if cache.MaxCacheBytes < 0 {
				return errors.New("--max-cache-bytes cannot be negative")
			}
			cache.Base = args[0]
			if version == 0 {
				if version, err = currentVersion(cmd, &cache, args[1]); err != nil {
					return err
				}
			}
			return fetch(cmd, &cache, args[1], version)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&keyPaths, "key", nil, "trust the public keys in this PEM `FILE` (may be repeated)")
	flags.StringVar(&cache.Dir, "out", "", "keep versions in `CACHE_DIR`")
	flags.Int64Var(&cache.MaxBytes, "max-bytes", 0, "refuse a version of more than `N` bytes (default 2 GiB)")
	flags.Int64Var(&cache.MaxCacheBytes, "max-cache-bytes", 0, "evict unused versions from CACHE_DIR down to `N` bytes (default no limit)")
	flags.BoolVar(&cache.InsecureAllowUnsigned, "insecure-allow-unsigned", false, "with no --key, skip the signature; for development only")
	return cmd
}

// currentVersion is Cache.CurrentVersion, with a note if the record comes from the cache.
func currentVersion(cmd *cobra.Command, cache *bundle.Cache, game string) (int32, error) {
	current, err := cache.Current(cmd.Context())
	if err != nil {
		return 0, err
	}
	if current.Offline {
		fmt.Fprintln(cmd.ErrOrStderr(), "bundle: the base gave no newer signed record; using the one of", current.Issued.Format(time.RFC3339))
	}
	if current.Versions[game] == 0 {
		return 0, fmt.Errorf("the record of current versions does not name the game %q", game)
	}
	return current.Versions[game], nil
}

func fetch(cmd *cobra.Command, cache *bundle.Cache, game string, version int32) error {
	stderr := cmd.ErrOrStderr()
	erase := func() {}
	cache.Progress = newLines(stderr)
	if f, ok := stderr.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		cache.Progress, erase = newBar(f)
	}
	b, err := cache.Fetch(cmd.Context(), game, version)
	erase()
	if err != nil {
		return err
	}
	defer b.Release()
	if b.Offline() {
		fmt.Fprintln(stderr, "bundle: the base gave no signed answer; using the cached copy")
	}
	verdict := "verified"
	if len(cache.Keys) == 0 {
		verdict = "fetched, with no signature check,"
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), terminal.Line(fmt.Sprintf("%s %s version %d in %s", verdict, game, version, b.Dir())))
	return err
}

// newLines writes progress for a log: a line after each second.
func newLines(w io.Writer) func(bundle.Progress) {
	last := time.Now()
	return func(p bundle.Progress) {
		if time.Since(last) >= time.Second && p.Done < p.Total {
			last = time.Now()
			fmt.Fprintf(w, "bundle: %d of %d bytes\n", p.Done, p.Total)
		}
	}
}

// newBar draws progress on a terminal. A bar that fails to draw is no reason
// to stop a download, so its errors are dropped.
func newBar(w io.Writer) (report func(bundle.Progress), erase func()) {
	var bar *progressbar.ProgressBar
	report = func(p bundle.Progress) {
		if bar == nil {
			bar = progressbar.NewOptions64(p.Total, progressbar.OptionSetWriter(w),
				progressbar.OptionShowBytes(true), progressbar.OptionThrottle(100*time.Millisecond))
		}
		_ = bar.Set64(p.Done)
	}
	return report, func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
}
