// Package cli makes a program of anyone's games. The program plays them between
// bots, records, verifies and inspects matches, and serves them. docs/cli.md
// lists its commands.
//
//	func main() { cli.Main(mygame.Game()) }
package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/terminal"
)

// Main runs the command named by the process's arguments, stops it cleanly on
// Ctrl-C, and exits: with 0 on success, and with 1 on any error or finding.
func Main(games ...framework.Game) {
	terminal.Main(func(ctx context.Context, args []string, stdout, stderr io.Writer) int {
		return Run(ctx, args, stdout, stderr, games...)
	})
}

// Run is [Main] without the process: it takes the arguments after the program's
// name, stops when ctx ends, and returns the exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer, games ...framework.Game) int {
	a := &app{games: games, stderr: stderr}
	root := &cobra.Command{
		Use:   filepath.Base(os.Args[0]),
		Short: "Play, record, check and serve " + a.games.names(),
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			a.stdout = cmd.OutOrStdout() // which notices a failed write
			return a.games.validate()
		},
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON instead of text")
	root.AddCommand(
		a.demoCommand(),
		a.simulateCommand(),
		a.verifyCommand(),
		a.inspectCommand(),
		a.eventsCommand(),
		a.viewCommand(),
		a.serveCommand(),
		a.loadCommand(),
		a.exportCommand(),
		a.importCommand(),
	)
	return terminal.Execute(ctx, root, args, stdout, stderr)
}

// app is what every command works with.
type app struct {
	games          gameList
	stdout, stderr io.Writer
	json           bool
	largeWarning   sync.Once // of many matches, only the first with a large file is named
}

// A report is what a command found. Its exported fields are its JSON.
type report interface{ writeText(w io.Writer) }

// print writes r as text, or as one line of JSON.
func (a *app) print(r report) error {
	if a.json {
		return json.NewEncoder(a.stdout).Encode(r)
	}
	w := bufio.NewWriter(a.stdout)
	r.writeText(w)
	return w.Flush()
}
