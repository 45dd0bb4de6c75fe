package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
)

func (a *app) simulateCommand() *cobra.Command {
	var (
		name, out string
		matches   int
		params    []string
		opts      framework.PlayOptions
	)
	cmd := &cobra.Command{
		Use:   "simulate --game G [--seed N] [--out FILE] [--matches K]",
		Short: "Play a match between bots, or many for their win rates",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			game, err := a.games.named(name)
			if err != nil {
				return err
			}
			if opts.Params, err = parseParams(params); err != nil {
				return err
			}
			var r report
			if cmd.Flags().Changed("matches") {
				r, err = a.winRates(cmd.Context(), game, opts, matches, out)
			} else {
				r, err = playToFile(cmd.Context(), game, opts, out)
			}
			if err != nil {
				return err
			}
			return a.print(r)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&name, "game", "", "one of "+a.games.names())
	flags.Uint64Var(&opts.Seed, "seed", 1, "decides the match; further matches count up from it")
	flags.StringVar(&out, "out", "", "record to this file or, with --matches, into this folder")
	flags.IntVar(&matches, "matches", 0, "play this many on every core, and print win rates")
	flags.IntVar(&opts.Players, "players", 0, "seats to fill (default all)")
	flags.StringArrayVar(&params, "param", nil, "a parameter of the game, as KEY=VALUE; may be repeated")
	return cmd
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
func playToFile(ctx context.Context, game framework.Game, opts framework.PlayOptions, path string) (matchReport, error) {
	if path == "" {
		return playMatch(ctx, game, opts)
	}
	var file *os.File
	buffer := bufio.NewWriter(nil)
	recorder := replay.NewRecorder(buffer, replay.RecorderOptions{})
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
		return recorder.Record(m, s)
	}
	r, err := playMatch(ctx, game, opts)
	if file != nil {
		err = errors.Join(err, buffer.Flush(), file.Close())
	}
	return r, err
}
