package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/minigame/minigame/framework/cli/internal/viewer"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/terminal"
)

func (a *app) viewCommand() *cobra.Command {
	var addr string
	cmd := &cobra.Command{
		Use:   "view FILE [--addr HOST:PORT] [--compare WHAT] [--bundle URL --key FILE]",
		Short: "Scrub through a recording in a browser",
		Args:  cobra.ExactArgs(1),
	}
	flags := addReplayFlags(cmd, replay.CompareAll)
	flags.addOld()
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		return a.withGames(ctx, flags, func(find gameFinder) error { return a.view(ctx, args[0], addr, find) })
	}
	cmd.Flags().StringVar(&addr, "addr", "127.0.0.1:0", "listen here; port 0 takes a free one")
	return cmd
}

// viewing is printed once the page can be opened.
type viewing struct {
	File string `json:"file"`
	HTTP string `json:"http"`
}

func (v viewing) writeText(w io.Writer) {
	fmt.Fprintf(w, "viewing %s at %s\nCtrl-C stops.\n", terminal.Line(v.File), v.HTTP)
}

func (a *app) view(ctx context.Context, path, addr string, find gameFinder) error {
	file, err := copyRecording(ctx, path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer file.remove()
	v, err := openViewer(ctx, file, find)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer v.Close() //nolint:errcheck // the match was only looked at

	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return fmt.Errorf("--addr: %w", err)
	}
	defer listener.Close() //nolint:errcheck // serving closes it too
	if tcp, ok := listener.Addr().(*net.TCPAddr); ok && !tcp.IP.IsLoopback() {
		fmt.Fprintln(a.stderr, "warning: whoever can reach this address sees everything in the recording")
	}
	if err := a.print(viewing{path, "http://" + listener.Addr().String()}); err != nil {
		return err
	}

	host, _, _ := net.SplitHostPort(addr) // Listen has accepted it
	server := &http.Server{Handler: v.Handler(host), ReadHeaderTimeout: headerTimeout}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { v.Check(ctx); return nil })
	group.Go(func() error { <-ctx.Done(); return server.Close() })
	group.Go(func() error { return server.Serve(listener) })
	if err := group.Wait(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func openViewer(ctx context.Context, file *recordingCopy, find gameFinder) (*viewer.Viewer, error) {
	rep, err := find(file.header)
	if err != nil {
		return nil, err
	}
	return viewer.Open(ctx, io.NewSectionReader(file.copy, 0, file.size), viewer.Options{
		Name: filepath.Base(file.path), Game: rep.game, Old: rep.old, Compare: rep.compare, FileChanged: file.originalChanged,
	})
}
