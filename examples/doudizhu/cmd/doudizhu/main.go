// Command doudizhu plays Dou Dizhu in a terminal: against two bots or, with
// --server, on a host. docs/doudizhu.md describes it.
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/internal/terminal"
	"github.com/minigame/minigame/protocol"
)

func main() {
	terminal.Main(func(ctx context.Context, args []string, stdout, stderr io.Writer) int {
		return run(ctx, args, input{Reader: os.Stdin, live: term.IsTerminal(int(os.Stdin.Fd()))}, stdout, stderr)
	})
}

type options struct {
	server, name        string
	credentials, queue  string
	create, again       bool
	room, watch         string
	rounds, turnSeconds int
}

func run(ctx context.Context, args []string, in input, stdout, stderr io.Writer) int {
	var o options
	cmd := &cobra.Command{
		Use:   "doudizhu",
		Short: "Play Dou Dizhu against two bots, or on a server",
		Long:  "Play Dou Dizhu against two bots, or on a server.\n\n" + help,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			join, err := o.join(cmd.Flags().Changed)
			if err != nil {
				return err
			}
			return play(ctx, o, join, in, cmd.OutOrStdout())
		},
	}
	f := cmd.Flags()
	f.StringVar(&o.server, "server", "", "join the queue of the host at this ws://, wss:// or tcp:// `URL`")
	f.BoolVar(&o.create, "create", false, "create a private room instead, and print its code")
	f.StringVar(&o.room, "room", "", "sit down in the private room with this `CODE` instead")
	f.StringVar(&o.watch, "watch", "", "watch the room with this `CODE` or id instead")
	f.StringVar(&o.name, "name", "", "what other players call you")
	f.StringVar(&o.credentials, "credentials", "", "sign in to the server with this `text`")
	f.StringVar(&o.queue, "queue", "", "ask for the queue of this `name`")
	f.BoolVar(&o.again, "again", false, "after each match play again, with the same friends, until you quit")
	f.IntVar(&o.rounds, "rounds", 3, "rounds to play, offline or with --create")
	f.IntVar(&o.turnSeconds, "turn-seconds", 0, "time for a move (default 3600 offline, 30 with --create)")
	cmd.MarkFlagsMutuallyExclusive("create", "room", "watch", "queue")
	cmd.MarkFlagsMutuallyExclusive("again", "watch")
	return terminal.Execute(ctx, cmd, args, stdout, stderr)
}

// join turns the flags into a request. An offline game is a private room too.
func (o options) join(given func(flag string) bool) (protocol.Join, error) {
	game := doudizhu.Game()
	j := protocol.Join{GameID: game.ID, Version: game.Version, Queue: o.queue}
	switch {
	case o.server == "" && (given("queue") || given("credentials")):
		return j, errors.New("--queue and --credentials need --server")
	case o.server == "" && (o.create || given("room") || given("watch")):
		return j, errors.New("--create, --room and --watch need --server")
	case o.server == "" || o.create:
		j.Mode, j.Params = protocol.JoinCreate, map[string]string{"rounds": strconv.Itoa(o.rounds)}
		if given("turn-seconds") {
			j.Params["turn_seconds"] = strconv.Itoa(o.turnSeconds)
		} else if o.server == "" {
			j.Params["turn_seconds"] = "3600" // bots do not mind waiting
		}
		return j, game.ValidateParams(j.Params)
	case given("rounds") || given("turn-seconds"):
		return j, errors.New("--rounds and --turn-seconds are chosen by whoever creates the room: add --create, or leave them out")
	case given("room"):
		j.Mode, j.Code = protocol.JoinCode, strings.TrimSpace(o.room)
	case given("watch"):
		j.Mode, j.Code = protocol.JoinWatch, strings.TrimSpace(o.watch)
	}
	return j, nil
}
