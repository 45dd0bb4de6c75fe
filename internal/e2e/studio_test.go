package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/postgres"
)

// With this variable set to a studioConfig, the test binary is a studio's own server: one
// host of a cluster, which keeps chips in the same database.
const beStudio = "E2E_BE_STUDIO"

type studioConfig struct {
	Addr, URL string
	Lease     time.Duration
}

const (
	arenaPlayers = 4
	ledgerTables = `CREATE TABLE settled (room text, notice bigint, PRIMARY KEY (room, notice)); CREATE TABLE chips (name text PRIMARY KEY, won bigint)`
)

func runStudio(config string) error {
	var cfg studioConfig
	if err := json.Unmarshal([]byte(config), &cfg); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ledger, poolErr := pgxpool.New(ctx, cfg.URL+"&idle_in_transaction_session_timeout=2s")
	listener, listenErr := net.Listen("tcp", cfg.Addr)
	if err := errors.Join(poolErr, listenErr); err != nil {
		return err
	}
	// No bot and no clock moves for a player, so each move that is refused shows a fault.
	rooms, err := host.New(ctx, host.Options{
		Cluster: postgres.Cluster(postgres.Options{URL: cfg.URL, Lease: cfg.Lease}),
		Games:   []framework.Game{doudizhu.Game(), arena.Game()},
		Queues: []host.Queue{
			{Name: "doudizhu", GameID: "doudizhu", Params: map[string]string{"turn_seconds": "3600"}},
			{Name: "arena", GameID: "arena", Teams: []int{arenaPlayers}, Params: map[string]string{"time": "20s"}},
		},
		Limits:       host.Limits{Grace: time.Hour, BotWait: time.Hour, Abandon: time.Hour},
		Authenticate: func(_ context.Context, login *host.Login) error { login.User = login.Name; return nil },
		Admit: func(_ context.Context, req *host.Request) error {
			req.Queue, req.Reclaim = req.GameID, true
			return nil
		},
		OnNotice: func(ctx context.Context, n host.Notice) (framework.Message, error) {
			return framework.Message{}, settle(ctx, ledger, n)
		},
		Logger: slog.New(slog.NewTextHandler(os.Stdout, nil)),
	})
	if err != nil {
		return err
	}
	go http.Serve(listener, rooms) //nolint:errcheck // it ends with the process
	fmt.Println("listening")
	<-ctx.Done()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return rooms.Shutdown(ctx)
}

// settle trusts the notice's number, so a repeat under another would count twice.
func settle(ctx context.Context, ledger *pgxpool.Pool, n host.Notice) error {
	if n.Kind != host.NoticeEnded || n.Room.GameID != "doudizhu" {
		return nil
	}
	slices.SortFunc(n.Room.Seats, func(a, b host.Seat) int { return strings.Compare(a.User, b.User) })
	return pgx.BeginFunc(ctx, ledger, func(tx pgx.Tx) error {
		first, err := tx.Exec(ctx, `INSERT INTO settled VALUES ($1, $2) ON CONFLICT DO NOTHING`, n.Room.ID, n.Number)
		for _, s := range n.Room.Seats {
			if err == nil && first.RowsAffected() > 0 {
				_, err = tx.Exec(ctx, `INSERT INTO chips VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET won = chips.won + $2`, s.User, n.Result.Standing(s.ID).Score)
			}
		}
		return err
	})
}
