// Command parlour is a studio's own server: guests sign in, and play Dou Dizhu for
// chips at three stakes, alone or with a friend. docs/parlour.md walks through it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/minigame/minigame/framework/host/postgres"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "listen here")
	dir := flag.String("data", "parlour-data", "keep the chips and the matches in this `folder`")
	var db postgres.Options
	flag.StringVar(&db.URL, "postgres", "", "keep them in the database at this `URL` instead, with any other parlours; what -data has is moved there")
	flag.StringVar(&db.PeerAddr, "peer-addr", "", "listen at this `HOST:PORT` for the other parlours")
	s := settings{log: slog.Default()}
	flag.DurationVar(&s.botWait, "bot-wait", 10*time.Second, "how long a queue waits for guests before bots take the free seats")
	flag.IntVar(&s.turnSeconds, "turn-seconds", 30, "the time for a turn at the tables for chips")
	flag.Parse()
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	opener := func(ctx context.Context) (*parlour, error) {
		if !given["postgres"] && !given["peer-addr"] {
			return open(ctx, *dir, s)
		}
		if given["data"] {
			if err := importFolder(ctx, *dir, db); err != nil {
				return nil, err
			}
		}
		return openShared(ctx, db, s)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *addr, opener)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, addr string, open func(context.Context) (*parlour, error)) error {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	p, err := open(ctx)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	server := &http.Server{Handler: p.routes(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	fmt.Printf("listening on ws://%s/ws\n", listener.Addr())
	fmt.Printf("play at http://%s\n", listener.Addr())
	select {
	case <-ctx.Done():
	case err = <-failed:
	}
	// The tables go on in another parlour, or at the next start.
	return errors.Join(err, p.close(), server.Close())
}
