package main

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/framework/bundle"
	"github.com/minigame/minigame/internal/terminal"
)

func currentCommand() *cobra.Command {
	var keyPath, out string
	var validFor time.Duration
	cmd := &cobra.Command{
		Use:   "current --key PRIVATE.pem --out BASE_DIR [GAME VERSION]...",
		Short: "Sign the record of which version of each game is current",
		Long: `Make VERSION the current one of GAME in BASE_DIR/current.txt, which hosts and
clients follow. Other games keep their versions, and the VERSION "none" drops a
game. The record expires: to renew it, run this again with no GAME.`,
		Args: func(cmd *cobra.Command, args []string) error {
			pairs := slices.Repeat([]string{"GAME", "VERSION"}, (len(args)+1)/2)
			return arguments(pairs...)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			changes, err := parseChanges(args)
			if err != nil {
				return err
			}
			key, err := privateKey(keyPath)
			if err != nil {
				return err
			}
			current, err := bundle.PublishCurrent(cmd.Context(), out, changes, validFor, key)
			if err != nil {
				return err
			}
			for _, game := range slices.Sorted(maps.Keys(current.Versions)) {
				fmt.Fprintf(cmd.OutOrStdout(), "%s is at version %d\n", terminal.Line(game), current.Versions[game])
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "the record expires at", current.Expires.Format(time.RFC3339))
			return err
		},
	}
	addSigningFlags(cmd, &keyPath, &out)
	cmd.Flags().DurationVar(&validFor, "valid-for", 30*24*time.Hour, "let the record expire after this `TIME`, such as 168h for a week")
	return cmd
}

func parseChanges(args []string) (map[string]int32, error) {
	changes := map[string]int32{}
	for pair := range slices.Chunk(args, 2) {
		if _, twice := changes[pair[0]]; twice {
			return nil, fmt.Errorf("the game %q is given twice", pair[0])
		}
		var err error
		if changes[pair[0]], err = parseVersion(pair[1], "none"); err != nil {
			return nil, err
		}
	}
	return changes, nil
}
