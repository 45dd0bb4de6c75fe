package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/framework/bundle"
	"github.com/minigame/minigame/framework/cli/internal/admin"
	"github.com/minigame/minigame/framework/cli/internal/lag"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/internal/pages"
)

const headerTimeout = 10 * time.Second

// server is what the serve command runs.
type server struct {
	addr, tcpAddr, adminAddr string
	drain                    time.Duration
	suspend                  bool
	network                  lag.Network
	opts                     host.Options
	mux                      *http.ServeMux // gets the host at /ws, and the games' pages
	pages                    *pages.Registry
	follower                 *bundle.Follower // or nil
}

func (a *app) serveCommand() *cobra.Command {
	s := &server{opts: host.Options{Games: a.games}, mux: http.NewServeMux(), pages: pages.NewRegistry(a.games...)}
	var botWait, followEvery time.Duration
	var level slog.Level
	var recordingMiB uint32
	var bundles *bundleFlags
	var database *databaseFlags
	cmd := &cobra.Command{
		Use:   "serve [--addr HOST:PORT] [--bot-wait D] [--data DIR | --postgres URL --peer-addr HOST:PORT] [--bundles URL --key FILE]",
		Short: "Host live matches, over WebSocket at /ws",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if s.opts.Cluster, err = database.cluster(); err != nil {
				return err
			}
			switch recorded := s.opts.DataDir != "" || s.opts.Cluster != nil; {
			case s.opts.DataDir != "" && s.opts.Cluster != nil:
				return errors.New("--postgres takes the place of --data; the import command copies a folder into the database")
			case botWait < 0 || s.drain < 0 || followEvery < 0:
				return errors.New("--bot-wait, --drain and --follow-every cannot be negative")
			case s.network.Latency < 0 || s.network.Jitter < 0:
				return errors.New("--latency and --jitter cannot be negative")
			case s.opts.Limits.Vacate < 0 || s.opts.Limits.RecordingAge < 0:
				return errors.New("--vacate and --recording-age cannot be negative")
			case (s.opts.Limits.RecordingAge > 0 || recordingMiB > 0) && !recorded:
				return errors.New("--recording-age and --recording-limit need --data or --postgres")
			case s.opts.Sync && s.opts.Cluster != nil:
				return errors.New("--sync is for --data; with --postgres, every write waits for the database's disk")
			case (s.suspend || s.opts.Sync) && !recorded:
				return errors.New("--suspend and --sync need --data, or for the first --postgres")
			}
			setup, err := bundles.setup()
			if err != nil {
				return err
			}
			s.opts.Limits.BotWait = max(botWait, time.Nanosecond) // to the host, 0 is its default
			s.opts.Limits.RecordingBytes = int64(recordingMiB) << 20
			s.opts.Logger = a.logger(level)
			if setup != nil {
				s.useBundles(setup, bundles.base, followEvery)
			}
			return s.run(cmd.Context(), a)
		},
	}
	bundles = addBundleFlags(cmd, "bundles", "load any other game or version that a player asks for from this base `URL` or folder")
	database = addClusterFlags(cmd)
	flags := cmd.Flags()
	flags.DurationVar(&followEvery, "follow-every", 5*time.Second, "how often to read the record of current versions at --bundles; 0 is never")
	flags.StringVar(&s.addr, "addr", "127.0.0.1:8080", "listen here for HTTP; port 0 takes a free one")
	flags.StringVar(&s.tcpAddr, "tcp", "", "also listen here for frames over plain TCP")
	flags.StringVar(&s.adminAddr, "admin", "", "also listen here for /metrics, /healthz and a page of live rooms; keep it from players")
	flags.DurationVar(&s.opts.Limits.Vacate, "vacate", 0, "in a game with late joining, end a seat whose player has been away for so long (default never)")
	flags.DurationVar(&s.opts.Limits.RecordingAge, "recording-age", 0, "delete complete recordings that are older (default never)")
	flags.Uint32Var(&recordingMiB, "recording-limit", 0, "delete the oldest complete recordings beyond this many `MiB` (default no limit)")
	flags.DurationVar(&botWait, "bot-wait", 10*time.Second, "how long a player waits for others before bots fill the seats")
	flags.StringVar(&s.opts.DataDir, "data", "", "keep recordings and storage in this folder, and restore its running rooms")
	flags.BoolVar(&s.opts.Sync, "sync", false, "wait for the disk at each write to --data")
	flags.StringArrayVar(&s.opts.Origins, "origin", nil, "let pages of this other site connect, such as *.example.com; may be repeated")
	flags.DurationVar(&s.drain, "drain", 2*time.Second, "on Ctrl-C, how long matches that no other host takes may go on before they are aborted")
	flags.BoolVar(&s.suspend, "suspend", false, "on Ctrl-C, leave running matches in --data or --postgres for the next start instead")
	flags.DurationVar(&s.network.Latency, "latency", 0, "add so much to each round trip, to feel a bad network")
	flags.DurationVar(&s.network.Jitter, "jitter", 0, "and let it vary by up to so much either way")
	flags.BoolVar(&s.opts.WholeViews, "whole-views", false, "send no deltas, even to clients that take them")
	flags.TextVar(&level, "log", slog.LevelInfo, "the least `level` that is logged: debug, info, warn or error")
	return cmd
}

func (a *app) logger(level slog.Level) *slog.Logger {
	opts := &slog.HandlerOptions{Level: level}
	if a.json {
		return slog.New(slog.NewJSONHandler(a.stderr, opts))
	}
	return slog.New(slog.NewTextHandler(a.stderr, opts))
}

// listening is printed once the server takes connections.
type listening struct {
	HTTP      string `json:"http"`
	WebSocket string `json:"websocket"`
	TCP       string `json:"tcp,omitempty"`
	Admin     string `json:"admin,omitempty"`
	Restored  int64  `json:"roomsRestored"`
}

func (l listening) writeText(w io.Writer) {
	fmt.Fprintf(w, "listening on %s\nWebSocket    %s\n", l.HTTP, l.WebSocket)
	if l.TCP != "" {
		fmt.Fprintf(w, "TCP          %s\n", l.TCP)
	}
	if l.Admin != "" {
		fmt.Fprintf(w, "admin        %s\n", l.Admin)
	}
	if l.Restored > 0 {
		fmt.Fprintf(w, "rooms restored: %d\n", l.Restored)
	}
}

func (s *server) run(ctx context.Context, a *app) error {
	// The ports come first: a server that cannot have them must not touch the rooms.
	listener, err := net.Listen("tcp", s.addr)
	if err != nil {
		return fmt.Errorf("--addr: %w", err)
	}
	defer listener.Close() //nolint:errcheck // serving closes it too
	where := listening{HTTP: "http://" + listener.Addr().String(), WebSocket: "ws://" + listener.Addr().String() + "/ws"}
	var tcpListener net.Listener
	if s.tcpAddr != "" {
		if tcpListener, err = net.Listen("tcp", s.tcpAddr); err != nil {
			return fmt.Errorf("--tcp: %w", err)
		}
		defer tcpListener.Close() //nolint:errcheck // serving closes it too
		where.TCP = "tcp://" + tcpListener.Addr().String()
	}
	var adminListener net.Listener
	if s.adminAddr != "" {
		if adminListener, err = net.Listen("tcp", s.adminAddr); err != nil {
			return fmt.Errorf("--admin: %w", err)
		}
		defer adminListener.Close() //nolint:errcheck // serving closes it too
		where.Admin = "http://" + adminListener.Addr().String()
	}
	h, err := host.New(ctx, s.opts)
	if err != nil {
		return err
	}
	s.mux.Handle("/ws", h)
	pages.MountPages(s.mux, s.pages)
	failed := make(chan error, 3)
	httpServer := s.serveHTTP(s.network.Listen(listener), orWebSocket(s.mux, h), failed)
	if adminListener != nil {
		name, _, _ := net.SplitHostPort(s.adminAddr)                             // Listen has accepted it
		defer s.serveHTTP(adminListener, admin.Handler(h, name), failed).Close() //nolint:errcheck // it has nothing to lose
	}
	if tcpListener != nil {
		go func() { failed <- h.Serve(s.network.Listen(tcpListener)) }()
	}
	where.Restored = h.Stats().RoomsRestored
	stopFollowing := s.follow(ctx, h)
	if err = a.print(where); err == nil {
		select {
		case <-ctx.Done():
		case err = <-failed:
		}
	}
	stopFollowing()
	err = errors.Join(err, s.stop(h), httpServer.Close())
	time.Sleep(s.network.Latency + s.network.Jitter) // let delayed bytes arrive
	return err
}

// orWebSocket also takes a WebSocket at /, since Unity's loader dials with no path.
func orWebSocket(site, webSocket http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if (r.URL.Path == "/" || r.URL.Path == "") && strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
			webSocket.ServeHTTP(w, r)
		} else {
			site.ServeHTTP(w, r)
		}
	})
}

func (s *server) serveHTTP(l net.Listener, handler http.Handler, failed chan<- error) *http.Server {
	httpServer := &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, IdleTimeout: time.Minute,
		ErrorLog: slog.NewLogLogger(s.opts.Logger.Handler(), slog.LevelWarn),
	}
	go func() { failed <- httpServer.Serve(l) }()
	return httpServer
}

func (s *server) stop(h *host.Host) error {
	s.opts.Logger.Info("stopping", "rooms", h.Stats().Rooms)
	if s.suspend {
		return h.Close()
	}
	ctx, cancel := context.WithTimeout(context.Background(), s.drain)
	defer cancel()
	// Aborting what outlasts the drain is what was asked for.
	if err := h.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil
}
