package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
)

func (a *app) demoCommand() *cobra.Command {
	var seed uint64
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Play each game between bots, record the match, and verify its replay",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var all demoReport
			for _, game := range a.games {
				m, err := demonstrate(cmd.Context(), game, seed)
				if errors.Is(err, framework.ErrUnfinished) {
					return fmt.Errorf("%w; if the game has no end, use simulate with --max-time", err)
				} else if err != nil {
					return err
				}
				all.Matches = append(all.Matches, m)
			}
			return a.print(all)
		},
	}
	cmd.Flags().Uint64Var(&seed, "seed", 1, "decides each match")
	return cmd
}

type demoReport struct {
	Matches []demoMatch `json:"matches"`
}

type demoMatch struct {
	matchReport
	Bytes      int  `json:"recordingBytes"`
	ReplayHash hash `json:"replayHash"`
}

func demonstrate(ctx context.Context, game framework.Game, seed uint64) (demoMatch, error) {
	var file bytes.Buffer
	recorder := replay.NewRecorder(&file, replay.RecorderOptions{})
	live, err := playMatch(ctx, game, framework.PlayOptions{Seed: seed, OnStep: recorder.Record})
	if err != nil {
		return demoMatch{}, err
	}
	size := file.Len()
	summary, err := replay.Verify(game, &file)
	if err != nil {
		return demoMatch{}, fmt.Errorf("%s, seed %d: %w%s", game.ID, seed, err, difference(err))
	}
	return demoMatch{matchReport: live, Bytes: size, ReplayHash: hash(summary.StateHash)}, nil
}

func (r demoReport) writeText(w io.Writer) {
	for i, m := range r.Matches {
		if i > 0 {
			fmt.Fprintln(w)
		}
		m.writeText(w)
		fmt.Fprintf(w, "state hash, replayed: %v (every step matches; the recording has %d bytes)\n", m.ReplayHash, m.Bytes)
	}
}
