package server

import (
	"context"
	"errors"
	"maps"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/minigame/minigame/docs/internal/pot"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/postgres"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/internal/pgtest"
	"github.com/minigame/minigame/protocol"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newDatabase has a ledger in which Ann has 250 chips.
func newDatabase(t *testing.T) (*pgxpool.Pool, postgres.Options) {
	t.Parallel()
	url, schema := pgtest.Shared(t).URL(), pgtest.NewSchema()
	cfg, err := pgxpool.ParseConfig(url)
	must(t, err)
	cfg.ConnConfig.RuntimeParams["search_path"] = schema
	db, err := pgxpool.NewWithConfig(context.Background(), cfg)
	must(t, err)
	t.Cleanup(db.Close)
	_, err = db.Exec(t.Context(), `CREATE SCHEMA `+schema+`;`+Schema+`; INSERT INTO accounts VALUES ('user:ann', 250)`)
	must(t, err)
	return db, postgres.Options{URL: url, Schema: pgtest.NewSchema(), Lease: 15 * time.Second}
}

// balances leaves out the accounts that are empty.
func balances(t *testing.T, db *pgxpool.Pool) map[string]int64 {
	t.Helper()
	var name string
	var chips int64
	all := map[string]int64{}
	rows, _ := db.Query(t.Context(), `SELECT name, chips FROM accounts WHERE chips <> 0`) // the rows have its error
	_, err := pgx.ForEachRow(rows, []any{&name, &chips}, func() error { all[name] = chips; return nil })
	must(t, err)
	return all
}

func wantBalances(t *testing.T, db *pgxpool.Pool, want map[string]int64) {
	t.Helper()
	if got := balances(t, db); !maps.Equal(got, want) {
		t.Errorf("the accounts are %v, want %v", got, want)
	}
}

func askOf(chips int64) framework.Ask {
	return framework.Ask{Player: ann.ID, Message: framework.MessageOf(pot.Transfer{Chips: chips})}
}

var ann = host.Seat{Player: framework.Player{ID: 1}, User: "ann"}

func TestANoticeAppliesOnceAndKeepsItsAnswer(t *testing.T) {
	db, _ := newDatabase(t)
	ask := func(number uint64, chips int64) error {
		_, err := ledger{db}.onNotice(t.Context(), host.Notice{Kind: host.NoticeAsk, Number: number, Room: host.RoomInfo{ID: "a"}, Seat: ann, Ask: askOf(chips)})
		return err
	}
	wantRefusal := func(err error) {
		t.Helper()
		if r, ok := errors.AsType[*framework.Refusal](err); !ok || r.Code != 1 {
			t.Errorf("got %v, want a refusal", err)
		}
	}
	var hosts errgroup.Group
	for range 4 {
		hosts.Go(func() error { return ask(1, 200) })
	}
	must(t, hosts.Wait())
	wantRefusal(ask(2, 100))
	must(t, ask(3, -150))
	wantRefusal(ask(2, 100)) // though she could now afford it
	wantBalances(t, db, map[string]int64{"user:ann": 200, "table:a": 50})
}

func TestTheEndPaysWhatTheGameNeverHeardOf(t *testing.T) {
	db, _ := newDatabase(t)
	no := &framework.Refusal{Code: 1}
	end := host.Notice{
		Kind: host.NoticeEnded, Number: 9, Room: host.RoomInfo{ID: "a", Seats: []host.Seat{ann}},
		Result:     framework.Result{Standings: []framework.Standing{{Player: 1, Score: 1}}, Data: pot.Unclaimed{Chips: 32}.Append(nil)},
		Unreceived: []framework.Reply{{Ask: askOf(2)}, {Ask: askOf(4), Refusal: no}, {Ask: askOf(-8)}, {Ask: askOf(-16), Refusal: no}},
	}
	for range 2 {
		_, err := ledger{db}.onNotice(t.Context(), end)
		must(t, err)
	}
	wantBalances(t, db, map[string]int64{"user:ann": 250 + 1 + 2 + 16, house: 32, "table:a": -51})
}

// guest buys in, and calls withChips once she has them.
type guest struct {
	ctx       *framework.ClientContext
	withChips func(*framework.ClientContext)
}

func (g *guest) OnEnter(ctx *framework.ClientContext) {
	g.ctx = ctx
	_, _ = ctx.Call(framework.MessageOf(pot.BuyIn)) // or else the test times out
}

func (g *guest) OnMessage(d framework.Delivery) {
	var table pot.Table
	if d.Kind != framework.DeliveryView || table.Decode(d.Payload) != nil {
		return
	}
	for _, s := range table.Seats {
		if then := g.withChips; s.Player == g.ctx.Self() && s.Chips > 0 && then != nil {
			g.withChips = nil
			then(g.ctx)
		}
	}
}

func (*guest) OnUpdate(time.Duration)  {}
func (*guest) OnExit(framework.Result) {}

func visit(t *testing.T, rooms *host.Host, withChips func(*framework.ClientContext)) framework.Result {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 45*time.Second)
	defer cancel()
	conn, err := client.Dial(ctx, func(context.Context) (transport.Conn, error) {
		near, far := transport.Pipe()
		rooms.ServeConn(far)
		return near, nil
	}, client.Options{})
	must(t, err)
	defer conn.Close()
	match, err := conn.Join(ctx, client.Request{
		Join: protocol.Join{GameID: "pot", Version: 1},
		NewClient: func(framework.Game, framework.Env) (framework.Client, error) {
			return &guest{withChips: withChips}, nil
		},
	})
	must(t, err)
	result, err := match.Run(ctx)
	must(t, err)
	return result
}

func TestATablesLife(t *testing.T) {
	db, cluster := newDatabase(t)
	var hosts [2]*host.Host
	for i := range hosts {
		rooms, err := New(t.Context(), db, cluster, func(_ context.Context, login *host.Login) error { login.User = "ann"; return nil })
		must(t, err)
		t.Cleanup(func() { must(t, rooms.Close()) })
		hosts[i] = rooms
	}
	var starts errgroup.Group
	for _, rooms := range hosts {
		starts.Go(func() error { return KeepOpen(t.Context(), db, rooms) })
	}
	must(t, starts.Wait())
	tables := hosts[0].Rooms()
	if len(tables) != 1 {
		t.Fatalf("there are %d tables", len(tables))
	}
	wantAnnToHave := func(chips int64) {
		t.Helper()
		if got := balances(t, db)["user:ann"]; got != chips {
			t.Errorf("Ann has %d chips, want %d", got, chips)
		}
	}

	result := visit(t, hosts[0], func(ctx *framework.ClientContext) {
		wantAnnToHave(150)
		_, err := ctx.Call(framework.MessageOf(pot.CashOut))
		must(t, err)
	})
	if d := result.Dismissal; d == nil || d.Code != pot.CodePaid {
		t.Fatalf("her seat ended with %+v", result)
	}
	wantAnnToHave(250)

	result = visit(t, hosts[1], func(*framework.ClientContext) { must(t, Retire(t.Context(), hosts[1], tables[0].ID)) })
	if result.Reason != framework.EndFinished {
		t.Errorf("the table ended as %v", result.Reason)
	}
	settled := func() bool { return balances(t, db)["table:"+tables[0].ID] == 0 && len(hosts[0].Rooms()) == 0 }
	for deadline := time.Now().Add(45 * time.Second); !settled() && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	wantBalances(t, db, map[string]int64{"user:ann": 250})

	must(t, KeepOpen(t.Context(), db, hosts[0]))
	if next := hosts[0].Rooms(); len(next) != 1 || next[0].ID == tables[0].ID {
		t.Errorf("want one new table, got %v", next)
	}
}
