package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/terminal"
	"github.com/minigame/minigame/protocol"
)

func (a *app) simulateCommand() *cobra.Command {
	var (
		name, out, reply string
		version          int32
		matches          int
		params           []string
		opts             framework.PlayOptions
	)
	cmd := &cobra.Command{
		Use:   "simulate --game G [--seed N] [--out FILE] [--matches K]",
		Short: "Play a match between bots, or many for their win rates",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			game, err := a.games.named(name)
			if err == nil && cmd.Flags().Changed("version") {
				game, err = a.games.exact(game.ID, version)
			}
			if err != nil {
				return err
			}
			if opts.Params, err = parseParams(params); err != nil {
				return err
			}
			if opts.Reply, err = standInServer(game, reply); err != nil {
				return err
			}
			if cmd.Flags().Changed("max-time") && opts.MaxTime <= 0 {
				return fmt.Errorf("--max-time must be more than 0, not %v", opts.MaxTime)
			}
			var r report
			if cmd.Flags().Changed("matches") {
				r, err = a.winRates(cmd.Context(), game, opts, matches, out)
			} else {
				r, err = a.playToFile(cmd.Context(), game, opts, out)
			}
			if errors.Is(err, framework.ErrUnfinished) && opts.MaxTime == 0 {
				return fmt.Errorf("%w; %s", err, endlessHint)
			} else if err != nil {
				return err
			}
			return a.print(r)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&name, "game", "", "one of "+a.games.names())
	flags.Int32Var(&version, "version", 0, "play version `N` of the game (default the latest)")
	flags.Uint64Var(&opts.Seed, "seed", 1, "decides the match; further matches count up from it")
	flags.StringVar(&out, "out", "", "record to this file or, with --matches, into this folder")
	flags.IntVar(&matches, "matches", 0, "play this many on every core, and print win rates")
	flags.IntVar(&opts.Players, "players", 0, "seats to fill (default all)")
	flags.StringArrayVar(&params, "param", nil, "a parameter of the game, as KEY=VALUE; may be repeated")
	flags.DurationVar(&opts.MaxTime, "max-time", 0, "stop a match at this match time, such as 10m, and count that as its end")
	flags.StringVar(&reply, "reply", "", "how to answer the game's asks: echo, empty or refuse")
	return cmd
}

const (
	endlessHint = "if the game has no end, give --max-time"
	// largeRecording is the size at which simulate warns that a file is still growing.
	largeRecording = 16 << 20
)

// standInServer returns what answers asks. Unless told how, it stops the match: a game
// whose asks are all refused may ask again for hours.
func standInServer(game framework.Game, how string) (func(framework.Ask) (framework.Message, error), error) {
	if !slices.Contains([]string{"", "echo", "empty", "refuse"}, how) {
		return nil, fmt.Errorf("--reply must be echo, empty or refuse, not %q", how)
	}
	return func(ask framework.Ask) (reply framework.Message, err error) {
		switch how {
		case "echo":
			reply = ask.Message
		case "refuse":
			err = framework.Refuse(protocol.CodeUnavailable, "no server answers asks")
		case "":
			err = fmt.Errorf("no server answers %s; give --reply echo, empty or refuse", game.AskText(ask))
		}
		return reply, err
	}, nil
}

func parseParams(pairs []string) (map[string]string, error) {
	params := map[string]string{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return nil, fmt.Errorf("--param %q is not KEY=VALUE", pair)
		}
		if _, twice := params[key]; twice {
			return nil, fmt.Errorf("--param %q is given twice", key)
		}
		params[key] = value
	}
	return params, nil
}

// playToFile plays a match, and records it unless path is empty. A match that
// fails is recorded too, but one that cannot start leaves the file alone.
func (a *app) playToFile(ctx context.Context, game framework.Game, opts framework.PlayOptions, path string) (matchReport, error) {
	if path == "" {
		return playMatch(ctx, game, opts)
	}
	var file *os.File
	buffer := bufio.NewWriter(nil)
	counted := &countingWriter{Writer: buffer}
	recorder := replay.NewRecorder(counted, replay.RecorderOptions{})
	opts.OnStep = func(m *framework.Match, s *framework.Step) (err error) {
		if file == nil {
			if s.Failure != nil {
				return nil
			}
			if file, err = os.Create(path); err != nil {
				return err
			}
			buffer.Reset(file)
		}
		if counted.bytes > largeRecording {
			a.largeWarning.Do(func() {
				warning := fmt.Sprintf("%s has passed %d MiB after %v of match time", terminal.Line(path), largeRecording>>20, s.Time)
				if opts.MaxTime == 0 {
					warning += "; " + endlessHint
				}
				fmt.Fprintln(a.stderr, warning)
			})
		}
		return recorder.Record(m, s)
	}
	r, err := playMatch(ctx, game, opts)
	if file != nil {
		err = errors.Join(err, buffer.Flush(), file.Close())
	}
	return r, err
}

type countingWriter struct {
	io.Writer
	bytes int64
}

func (w *countingWriter) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	w.bytes += int64(n)
	return n, err
}
