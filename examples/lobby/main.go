// Lobby is a small service of the request, response and push protocol, with its
// client. It lists games, keeps a leaderboard for each, and pushes every change.
//
//	go run ./examples/lobby
//
// starts the service on two free loopback ports, plays one client over TCP and
// one over WebSocket, and prints what they see. After a change to
// lobbypb/lobby.proto, run
//
//	go generate ./examples/lobby/...
package main

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/minigame/minigame/internal/terminal"
	"github.com/minigame/minigame/protocol/rpc"
	"github.com/minigame/minigame/protocol/rpc/protobody"
)

const timeLimit = 30 * time.Second

func main() {
	os.Exit(terminal.Execute(context.Background(), newCommand(), os.Args[1:], os.Stdout, os.Stderr))
}

func newCommand() *cobra.Command {
	var binary bool
	cmd := &cobra.Command{
		Use:          "lobby",
		Short:        "Run a lobby service with one client over TCP and one over WebSocket",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts := rpc.Options{Codec: protobody.JSON{}}
			if binary {
				opts.Codec = protobody.Binary{}
			}
			return run(cmd.Context(), cmd.OutOrStdout(), opts)
		},
	}
	cmd.Flags().BoolVar(&binary, "binary", false, "send binary protobuf bodies instead of JSON")
	return cmd
}

// run serves until the clients have finished.
func run(ctx context.Context, out io.Writer, opts rpc.Options) error {
	server, err := newServer(opts)
	if err != nil {
		return err
	}
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	web, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return errors.Join(err, tcp.Close())
	}
	httpServer := &http.Server{Handler: webSocketHandler(server), ReadHeaderTimeout: timeLimit}

	ctx, stop := context.WithTimeout(ctx, timeLimit)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return server.Serve(ctx, tcp) })
	group.Go(func() error {
		if err := httpServer.Serve(web); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		defer stop()
		err := runClients(ctx, out, tcp.Addr().String(), "ws://"+web.Addr().String(), opts)
		return errors.Join(err, httpServer.Close())
	})
	return group.Wait()
}

func runClients(ctx context.Context, out io.Writer, tcpAddr, wsURL string, opts rpc.Options) error {
	var players []*player
	for _, client := range []struct {
		name string
		dial func() (net.Conn, error)
	}{
		{"tcp-player", func() (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "tcp", tcpAddr) }},
		{"ws-player", func() (net.Conn, error) { return dialWebSocket(ctx, wsURL) }},
	} {
		nc, err := client.dial()
		if err != nil {
			return err
		}
		p, err := newPlayer(client.name, nc, opts)
		if err != nil {
			return err
		}
		defer p.conn.Close() //nolint:errcheck // always nil
		players = append(players, p)
	}
	return play(ctx, out, players...)
}
