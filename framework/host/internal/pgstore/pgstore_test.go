package pgstore

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/registry"
	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/framework/host/internal/store/storetest"
	"github.com/minigame/minigame/internal/pgtest"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/internal/tooltest"
	"github.com/minigame/minigame/protocol"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t *testing.T, url, schema string) *DB {
	db := must(Open(t.Context(), url, schema, true))
	t.Cleanup(db.Close)
	return db
}

func openNew(t *testing.T) *DB { return open(t, pgtest.Shared(t).URL(), pgtest.NewSchema()) }

func candidate(lease time.Duration) registry.JoinConfig {
	key, _, _ := ed25519.GenerateKey(nil)
	return registry.JoinConfig{Addr: "127.0.0.1:1", Key: key, Lease: lease, Status: func() registry.Status { return registry.Status{Loads: true} }, Log: slog.New(slog.DiscardHandler)}
}

func join(t *testing.T, db *DB, lease time.Duration) *member {
	m := must(db.Join(t.Context(), candidate(lease))).(*member)
	t.Cleanup(func() { m.Close() })
	return m
}

// hurried returns a member that does not wait for others' steps to share its writes.
func hurried(t *testing.T, db *DB) *member {
	m := must(db.join(t.Context(), candidate(time.Minute)))
	m.interval = 0
	go m.keepWriting()
	return m
}

func recordingOf(m *member, room string) []byte { return must(io.ReadAll(must(m.openRecording(room)))) }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came about that " + what)
		}
	}
}

func count(db *DB, from string) int {
	return must(queryOne(context.Background(), db, pgx.RowTo[int], `SELECT count(*) FROM `+from))
}

func TestItMeetsTheContract(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	db := openNew(t)
	storetest.Contract(t, func() func() (store.Store, error) {
		must(0, db.exec(t.Context(), `DELETE FROM rooms; DELETE FROM chunks; DELETE FROM recordings`))
		return func() (store.Store, error) { return hurried(t, db), nil }
	})
}

func TestBatchesBecomeChunksAndAreDeleted(t *testing.T) {
	t.Parallel()
	db := openNew(t)
	m := join(t, db, time.Minute)
	log := must(m.Create("A", store.Notes{}))
	var want []byte
	for began := time.Now(); count(db, "chunks") == 0 || count(db, "batches WHERE seq < 10") > 0; {
		step := fmt.Append(nil, len(want), ";")
		if want = append(want, step...); log.Append(step) != nil || time.Since(began) > time.Minute {
			t.Fatalf("%d batches", count(db, "batches"))
		}
	}
	large := bytes.Repeat([]byte("0123456"), maxChunkBytes/2)
	must(0, errors.Join(log.Append(large), m.Close()))
	if got := recordingOf(join(t, db, time.Minute), "A"); !bytes.Equal(got, append(want, large...)) || count(db, "batches") > 0 {
		t.Fatalf("%d bytes, and %d batches", len(got), count(db, "batches"))
	}
}

// One value that the database refuses would stop every room of its host.
func TestAnyTextIsStored(t *testing.T) {
	t.Parallel()
	db, ctx := openNew(t), t.Context()
	odd := "\x00\xff'\"\\{,}é" + strings.Repeat("long", 25)
	game, long := message.Game{ID: odd, Version: 1}, strings.Repeat(odd, 100)
	c := candidate(time.Minute)
	c.Status = func() registry.Status { return registry.Status{Games: []message.Game{game}} }
	m := must(db.Join(ctx, c))
	defer m.Close()
	log := must(m.Create("A", store.Notes{Game: game, Code: "CODE", Seats: []store.Seat{{ID: 1, User: long, Party: odd}}})).(store.SharedLog)
	must(0, log.AppendSaving(nil, []store.Save{{Key: long, Value: []byte(odd)}, {Key: "", Value: []byte{0}}}, store.SavePoint{Count: 2}))
	m.ReopenCode(message.Rematch{Code: "CODE", Game: game, Params: map[string]string{odd: long, "": ""}}, time.Minute)
	<-m.Publish()
	code, _, err := m.FindCode(ctx, "CODE")
	rooms := must(m.RoomsOfUser(ctx, long, false))
	if err != nil || code.Game != game || len(code.Params) != 2 || code.Params[odd] != long || len(rooms) != 1 || rooms[0].Game != game {
		t.Errorf("%+v, %+v, %v", code, rooms, err)
	}
	if string(must(m.Load(ctx, odd, long))) != odd || !must(m.TakeLobby(ctx, game)) || must(m.LobbyOwner(ctx, game)) != m.ID() {
		t.Error("the value or the lobby is missing")
	}
	if _, room, err := m.FindCode(ctx, odd); room != "" || err != nil || len(must(m.Locate(ctx, []string{odd}))) > 0 || must(m.Describe(ctx, odd)).ID != "" {
		t.Error(room, err)
	}
}

func TestALobbyAndACodeHaveOneOwner(t *testing.T) {
	t.Parallel()
	db, ctx, game := openNew(t), t.Context(), message.Game{ID: "g", Version: 1}
	a, b := join(t, db, time.Minute), join(t, db, time.Minute)
	if !must(a.TakeLobby(ctx, game)) || must(b.TakeLobby(ctx, game)) || !must(a.TakeLobby(ctx, game)) {
		t.Error("the lobby did not stay with the first")
	}
	must(b.Create("A", store.Notes{Code: "PLAYED"}))
	for code, want := range map[string]bool{"PLAYED": false, "FREE": true} {
		_, first, _ := a.ReserveCode(ctx, message.Rematch{Code: code}, true, time.Minute)
		if _, second, _ := b.ReserveCode(ctx, message.Rematch{Code: code}, true, time.Minute); first != want || second {
			t.Errorf("%s was reserved: %t, %t", code, first, second)
		}
	}
	if must(0, a.Close()); must(b.LobbyOwner(ctx, game)) != 0 || !must(b.TakeLobby(ctx, game)) {
		t.Error("the lobby has outlived its host")
	}
}

func TestPruneSparesWhatIsListedOrFailed(t *testing.T) {
	t.Parallel()
	db := openNew(t)
	m := join(t, db, time.Minute)
	for _, id := range []string{"listed", "failed", "old", "new"} {
		log, outcome := must(m.Create(id, store.Notes{})), store.Complete
		if id == "failed" {
			outcome = store.Failed
		}
		if must(0, errors.Join(log.Append(make([]byte, 10)), log.Finish(outcome))); id != "listed" {
			must(0, log.Forget())
		}
	}
	<-m.Publish()
	deleted := []int{must(m.Prune(time.Hour, 30)), must(m.Prune(0, 10)), count(db, "chunks WHERE room = 'new'"), must(m.Prune(time.Microsecond, 0)), count(db, "chunks")}
	if fmt.Sprint(deleted) != "[0 1 1 1 2]" {
		t.Error(deleted)
	}
}

func TestTheSchemaIsMadeOnceAndHasAVersion(t *testing.T) {
	t.Parallel()
	server, schema := pgtest.Shared(t), `odd "name", `+pgtest.NewSchema()
	if _, err := Open(t.Context(), server.URL(), schema, false); err == nil || !strings.Contains(err.Error(), "no host has used") {
		t.Error(err)
	}
	var opening sync.WaitGroup
	for range 4 {
		opening.Go(func() { must(Open(t.Context(), server.URL(), schema, true)).Close() })
	}
	opening.Wait()
	db := open(t, server.URL(), schema)
	must(0, db.exec(t.Context(), `UPDATE format SET version = version + 1`))
	if _, err := Open(t.Context(), server.URL(), schema, true); !errors.Is(err, framework.ErrNewerFormat) {
		t.Error(err)
	}
	role := pgtest.NewSchema()
	must(0, db.exec(t.Context(), `CREATE ROLE `+role))
	if _, err := Open(t.Context(), server.URL()+"&role="+role, schema, true); err == nil || !strings.Contains(err.Error(), "may not use") {
		t.Error(err)
	}
	must(0, db.exec(t.Context(), `DROP TABLE format`))
	if _, err := Open(t.Context(), server.URL(), schema, true); err == nil || !strings.Contains(err.Error(), "not minigame's") {
		t.Error(err)
	}
}

func TestSessionsWaitForTheDiskAndReadWhatIsCommitted(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t, "fsync=off", "synchronous_commit=off", "default_transaction_isolation=serializable")
	m := join(t, open(t, server.URL(), ""), time.Minute)
	var settings string
	must(0, m.surveyPool.QueryRow(t.Context(), `SELECT current_setting('synchronous_commit') || ', ' || current_setting('transaction_isolation')`).Scan(&settings))
	if settings != "on, read committed" {
		t.Error(settings)
	}
}

func TestNoErrorHasThePassword(t *testing.T) {
	t.Parallel()
	addr := pgtest.Shared(t).Addr
	_, port, _ := strings.Cut(addr, ":")
	for _, url := range []string{
		"postgres://tester:hush@" + addr + "/postgres",
		"postgres://tester:hush@" + addr + "/postgres?sslmode=no",
		"postgres://tester:hush%zz@" + addr + "/postgres",
		"postgres://tester:hush/hush@" + addr + "/postgres",
		"postgres://" + addr + "/hush@" + addr + "/postgres", // as if the password began with digits
		"postgres://" + addr + "?hush@" + addr + "/postgres",
		"postgres://tester:hush@" + addr + "/hush@" + addr + "/postgres", // as if it had @ and /
		"postgres://" + addr + "/postgres?password=hush&connect_timeout=x",
		"postgres://tester:p@hush@" + addr + "/postgres",
		"postgres://tester:p@hush?x=y@" + addr + "/postgres",
		"postgresql+driver://tester:hush@" + addr + "/postgres?sslmode=disable",
		"tester:hush@" + addr + "/postgres?sslmode=disable",
		"url=postgres://tester:hush@" + addr + "/postgres",
		`"postgres://tester:hush@` + addr + `/postgres?sslmode=disable"`,
		"postgres:/tester:hush@" + addr,
		"host=127.0.0.1 port=" + port + " password='hush",
		"host=127.0.0.1 port=" + port + " password=hush hush",
	} {
		if cfg, err := parseURL(url); err == nil && fmt.Sprint(cfg.ConnConfig.Host, ":", cfg.ConnConfig.Port) != addr {
			t.Errorf("%s leads elsewhere", url)
		} else if _, err := Open(t.Context(), url, "", true); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: %v", url, err)
		}
	}
	for _, url := range []string{" postgres://a:b%2F@h/d\r\n", "host=h dbname=d password=a@b", "postgres:///d", "postgresql://a%40b:c@h:5,i:6/d?target_session_attrs=read-write"} {
		if _, err := parseURL(url); err != nil {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestNamesAndPiecesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		game := message.Game{ID: string(rapid.SliceOf(rapid.Byte()).Draw(t, "id")), Version: rapid.Int32().Draw(t, "version")}
		p := piece{game.ID, rapid.Int64().Draw(t, "start"), rapid.SliceOf(rapid.Byte()).Draw(t, "data")}
		var w protocol.Writer
		p.write(&w)
		p.write(&w)
		if got := must(readPieces(w.Bytes())); fmt.Sprint(got) != fmt.Sprint([]piece{p, p}) || parseGame(gameName(game)) != game {
			t.Fatal(got, gameName(game))
		}
	})
}

func TestPiecesKeepTheirBytes(t *testing.T) {
	var w protocol.Writer
	piece{"AB", 3, []byte{9}}.write(&w)
	if got := fmt.Sprintf("%x %s", w.Bytes(), gameName(message.Game{ID: "rps", Version: 2})); got != `024142060109 2 "rps"` {
		t.Error(got)
	}
}

func FuzzStoredValues(f *testing.F) {
	f.Add([]byte("\x02AB\x06\x01\x09"))
	f.Add([]byte(`2 "rps"`))
	f.Fuzz(func(t *testing.T, data []byte) {
		proptest.BoundAlloc(t, len(data), 4096, func() {
			if _, err := readPieces(data); err != nil && !errors.Is(err, protocol.ErrMalformed) {
				t.Error(err)
			}
		})
		if game := parseGame(string(data)); parseGame(gameName(game)) != game {
			t.Error(game)
		}
	})
}
