package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
)

// replayer is how a command replays one recording.
type replayer struct {
	game    framework.Game
	old     *framework.Game // the version that made the recording, if game is another
	compare replay.Comparison
}

// gameFinder returns the games to run a recording through.
type gameFinder func(replay.Header) (replayer, error)

func (r replayer) play(src io.Reader) (*replay.Playback, error) {
	return replay.NewPlayback(r.game, src, replay.PlaybackOptions{Compare: r.compare})
}

// addHint suggests --compare nothing for an error that a changed game has caused.
func (r replayer) addHint(h replay.Header, err error) error {
	_, diverged := errors.AsType[*replay.Divergence](err)
	otherContent := r.compare == replay.CompareAll && h.ContentHash != r.game.ContentHash && status(err) == statusError
	if diverged || otherContent {
		return fmt.Errorf("%w (--compare nothing goes on with what this game makes of the recorded inputs)", err)
	}
	return err
}

// replayFlags are the flags of a command that replays recordings.
type replayFlags struct {
	compare comparison
	version int32
	bundles *bundleFlags
}

func addReplayFlags(cmd *cobra.Command, compare replay.Comparison) *replayFlags {
	f := &replayFlags{compare: comparison(compare)}
	cmd.Flags().Var(&f.compare, "compare", "what must agree with the recording: all, outputs (what players were sent), result or nothing")
	cmd.Flags().Int32Var(&f.version, "version", 0, "replay with version `N` of the game (default the one that made the recording, or else the latest)")
	f.bundles = addBundleFlags(cmd, "bundle", "replay with the version from this base `URL` or folder that made the recording, or with the one at BASE/GAME/VERSION")
	return f
}

func (f *replayFlags) addOld() {
	f.bundles.cmd.Flags().StringVar(&f.bundles.old, "old", "",
		"run the version that made the recording side by side, from this base `URL` or folder (default the one compiled in, if any)")
}

// comparison is the flag --compare.
type comparison replay.Comparison

func (c *comparison) Set(text string) error {
	for known := range replay.CompareNothing + 1 {
		if strings.EqualFold(text, known.String()) {
			*c = comparison(known)
			return nil
		}
	}
	return errors.New("it is all, outputs, result or nothing")
}

func (c *comparison) String() string { return replay.Comparison(*c).String() }

func (*comparison) Type() string { return "WHAT" }

// withGames calls use with the games that the flags name or, if they name none,
// with the program's own.
func (a *app) withGames(ctx context.Context, f *replayFlags, use func(gameFinder) error) error {
	if f.version <= 0 && f.bundles.cmd.Flags().Changed("version") {
		return fmt.Errorf("--version must be 1 or more, not %d", f.version)
	}
	setup, err := f.bundles.setup()
	if err != nil {
		return err
	}
	if setup != nil && a.onTerminal() {
		setup.progress = logProgress(a.logger(slog.LevelInfo))
	}
	s := gameSources{own: a.games, version: f.version}
	if f.bundles.base != "" {
		s.bundles = setup.gamesAt(f.bundles.base, f.version)
		defer s.bundles.close()
	}
	if f.bundles.old != "" {
		s.oldBundles = setup.gamesAt(f.bundles.old, 0)
		defer s.oldBundles.close()
	}
	return use(func(h replay.Header) (r replayer, err error) {
		r.compare = replay.Comparison(f.compare)
		if r.game, err = s.game(ctx, h); err == nil && r.compare < replay.CompareResult {
			r.old, err = s.old(ctx, h, r.game)
		}
		return r, err
	})
}

// gameSources are the places that a command takes games from.
type gameSources struct {
	own                 gameList
	version             int32        // from --version, or 0
	bundles, oldBundles *bundleGames // or nil
}

func (s gameSources) game(ctx context.Context, h replay.Header) (framework.Game, error) {
	switch {
	case s.bundles != nil:
		game, err := s.bundles.recorded(ctx, h)
		if err == nil && s.version != 0 && game.Version != s.version {
			err = fmt.Errorf("--bundle names version %d, and --version %d", game.Version, s.version)
		}
		return game, err
	case s.version == 0:
		return s.own.recorded(h)
	}
	return s.own.exact(h.GameID, s.version)
}

// old returns the version to run beside game, or nil if there is none.
func (s gameSources) old(ctx context.Context, h replay.Header, game framework.Game) (*framework.Game, error) {
	if s.oldBundles != nil {
		old, err := s.oldBundles.recorded(ctx, h)
		if err != nil {
			return nil, fmt.Errorf("--old: %w", err)
		}
		return &old, nil
	}
	if old, err := s.own.recorded(h); err == nil && old.Version == h.GameVersion && (s.bundles != nil || old.Version != game.Version) {
		return &old, nil
	}
	return nil, nil
}
