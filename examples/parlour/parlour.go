package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strconv"
	"time"

	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/postgres"
)

// stakes has the chips that a point is worth in each queue.
var stakes = map[string]int64{"low": 2, "middle": 20, "high": 200}

const (
	minPoints = 12 // what a guest must be able to lose, to sit down
	minSecret = 12 // bytes

	chipsFile = "chips.jsonl"

	// seatQueue is not a real queue. A guest asks for it to get her seat back without risking a
	// new one.
	seatQueue = "seat"

	codeSignIn    = 1
	codeTooPoor   = 2
	codeNoTable   = 3
	codeUnsettled = 4
)

// settings are a parlour's, wherever it keeps its data. Zero times are the host's and the game's defaults.
type settings struct {
	log         *slog.Logger
	botWait     time.Duration
	turnSeconds int // at the tables for chips
}

type parlour struct {
	rooms  *host.Host
	ready  chan struct{} // closed once rooms is set; another parlour may forward a request before that
	ledger ledger
	log    *slog.Logger

	ctx    context.Context // ends with close
	cancel context.CancelFunc
}

// open returns a parlour on its own, which keeps everything in a folder.
func open(ctx context.Context, dir string, s settings) (*parlour, error) {
	ledger, err := openFileLedger(filepath.Join(dir, chipsFile))
	if err != nil {
		return nil, err
	}
	return start(ctx, ledger, s, host.Options{DataDir: dir, Sync: true})
}

// openShared returns one of several parlours, which keep everything in one database.
func openShared(ctx context.Context, db postgres.Options, s settings) (*parlour, error) {
	ledger, err := newSQLLedger(ctx, db.URL)
	if err != nil {
		return nil, err
	}
	// The host connects first, as its errors are sure not to show the password.
	p, err := start(ctx, ledger, s, host.Options{Cluster: postgres.Cluster(db)})
	if err != nil {
		return nil, err
	}
	if err := ledger.makeTables(ctx); err != nil {
		return nil, errors.Join(err, p.close())
	}
	return p, nil
}

// importFolder copies the tables and the chips of a parlour's folder into a database. It may be repeated.
func importFolder(ctx context.Context, dir string, db postgres.Options) error {
	if _, err := postgres.Import(ctx, db, dir); err != nil {
		return err
	}
	from, err := openFileLedger(filepath.Join(dir, chipsFile))
	if err != nil {
		return err
	}
	to, err := newSQLLedger(ctx, db.URL)
	if err != nil {
		return errors.Join(err, from.close())
	}
	if err = to.makeTables(ctx); err == nil {
		err = to.copyFrom(ctx, from)
	}
	return errors.Join(err, from.close(), to.close())
}

func start(ctx context.Context, ledger ledger, s settings, opts host.Options) (_ *parlour, err error) {
	p, game := &parlour{ready: make(chan struct{}), ledger: ledger, log: s.log}, doudizhu.Game()
	p.ctx, p.cancel = context.WithCancel(context.WithoutCancel(ctx))
	opts.Games = []framework.Game{game}
	opts.Authenticate, opts.Admit, opts.OnStart, opts.OnNotice = signIn, p.admit, p.onStart, p.onNotice
	opts.Limits.RecordingAge = 30 * 24 * time.Hour
	opts.Logger, opts.Limits.BotWait = s.log, s.botWait
	var params map[string]string
	if s.turnSeconds != 0 {
		params = map[string]string{"turn_seconds": strconv.Itoa(s.turnSeconds)}
	}
	for name := range stakes {
		opts.Queues = append(opts.Queues, host.Queue{Name: name, GameID: game.ID, Params: params, MaxParty: 2, PlayOut: true})
	}
	if p.rooms, err = host.New(ctx, opts); err != nil {
		p.cancel()
		return nil, errors.Join(err, ledger.close())
	}
	close(p.ready)
	return p, nil
}

func (p *parlour) close() error {
	p.cancel()
	return errors.Join(p.rooms.Close(), p.ledger.close())
}

// userOf returns the user id for a secret, which a guest's device makes up once and keeps.
func userOf(secret string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(secret))) }

func signIn(_ context.Context, login *host.Login) error {
	if len(login.Credentials) < minSecret {
		return framework.Refuse(codeSignIn, "sign in with a secret of your own, of %d characters or more", minSecret)
	}
	login.User = userOf(string(login.Credentials))
	return nil
}
