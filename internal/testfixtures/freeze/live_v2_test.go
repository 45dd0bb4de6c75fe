package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/bundle"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/postgres"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/pgtest"
	"github.com/minigame/minigame/internal/testfixtures/cashtable"
	"github.com/minigame/minigame/internal/testfixtures/tally"
)

const v2 folder = "../v2"

func (f folder) read(name string) []byte { return must(os.ReadFile(f.path(name))) }

// copyOf returns a copy of one of f's folders, which a test may change.
func (f folder) copyOf(t *testing.T, name string) folder {
	dir := t.TempDir()
	check(os.CopyFS(dir, os.DirFS(f.path(name))))
	return folder(dir)
}

func TestVersion2DataFolderCarriesOn(t *testing.T) {
	dir := v2.copyOf(t, "cash-host")
	finishRooms(t, host.Options{DataDir: string(dir)}, "cash-host-token")
	if got, err := (host.FolderStorage{Dir: dir.path("storage")}).Load(t.Context(), "tally", "a"); !bytes.Equal(got, []byte{3, 6}) {
		t.Errorf("the storage holds %v, %v", got, err)
	}
}

func TestVersion2DataFolderCarriesOnInACluster(t *testing.T) {
	t.Parallel()
	db := postgres.Options{URL: pgtest.Start(t, "fsync=off").URL()}
	if got := must(postgres.Import(t.Context(), db, string(v2.copyOf(t, "cash-host")))); got.Running != 1 || got.Recordings != 1 || got.Values != 1 {
		t.Errorf("imported %+v", got)
	}
	finishRooms(t, host.Options{Cluster: postgres.Cluster(db)}, "cash-host-token")
}

func TestVersion2DatabaseCarriesOn(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t, "fsync=off")
	conn := server.Connect(t)
	must(conn.Exec(t.Context(), string(v2.read("cluster.sql"))))
	// The dump's host is dead whatever this machine's clock says, and its port may be another program's by now.
	silent := must(net.Listen("tcp", "127.0.0.1:0"))
	defer silent.Close()
	must(conn.Exec(t.Context(), `UPDATE minigame.hosts SET expires = now() - interval '1 hour', addr = $1`, silent.Addr().String()))
	finishRooms(t, host.Options{Cluster: postgres.Cluster(postgres.Options{URL: server.URL()})}, "cluster-token")
	var got []byte
	if err := conn.QueryRow(t.Context(), `SELECT value FROM minigame.storage`).Scan(&got); !bytes.Equal(got, []byte{3, 6}) {
		t.Errorf("the storage holds %v, %v", got, err)
	}
}

// describeNotice leaves out what differs between the folder and the database.
func describeNotice(n host.Notice) string {
	text := fmt.Sprintf("%s %d %v", n.Room.GameID, n.Number, n.Kind)
	switch n.Kind {
	case host.NoticeAsk:
		text += fmt.Sprintf(": %d chips for %s in queue %s, %v", cashtable.Amount(n.Ask.Message), n.Seat.User, n.Room.Queue, n.Room.Params)
	case host.NoticeEnded:
		for i, s := range n.Result.Standings {
			text += fmt.Sprintf(", %s has %d", n.Room.Seats[i].Name, s.Score)
		}
	case host.NoticeRecorded:
		game := map[string]framework.Game{"cash": cashtable.Game(), "tally": tally.Game(nil)}[n.Room.GameID]
		summary, err := replay.Verify(game, n.Recording)
		text += fmt.Sprintf(", past a keyframe %t, error %v", summary.Steps > 256, err)
	}
	return text
}

// finishRooms takes up what leaveRooms left, and plays it to its end.
func finishRooms(t *testing.T, opts host.Options, tokenFile string) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	notices := make(chan string, 100)
	opts = cashOptions(opts)
	opts.OnNotice = func(_ context.Context, n host.Notice) (framework.Message, error) {
		notices <- describeNotice(n)
		return n.Ask.Message, nil
	}
	h := must(host.New(ctx, opts))
	defer h.Close()
	expect := func(want ...string) {
		t.Helper()
		var got []string
		for len(got) < len(want) && ctx.Err() == nil {
			select {
			case text := <-notices:
				got = append(got, text)
			case <-ctx.Done():
			}
		}
		slices.Sort(got) // rooms tell theirs side by side
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	}
	expect("cash 10 ask: 100 chips for user ann in queue high, map[blind:5]", "tally 3 ended, dee has -5", "tally 4 recorded, past a keyframe false, error <nil>")

	ann, err := resume(h, string(v2.read(tokenFile)))
	if err != nil {
		t.Fatalf("resuming with the stored token: %v", err)
	}
	defer ann.conn.Close()
	// Her rebuy was applied before it was stored, and must not apply again.
	check(ann.call(2, cashtable.OpRebuy, 0))
	table := h.Seats("user ann")[0].RoomID
	for strings.Contains(must(h.StateText(ctx, table)), "ask 5") {
		time.Sleep(time.Millisecond)
	}
	check(h.Abort(ctx, table, "enough"))
	expect("cash 11 ended, ann has 200, bob has 100", "cash 12 recorded, past a keyframe true, error <nil>")

	// A new tally adds to the stored value.
	room := must(h.StartRoom(ctx, host.RoomConfig{GameID: "tally", Version: 1, Seats: []host.Seat{{}}}))
	p := must(resume(h, room.Seats[0].Token))
	check(errors.Join(p.call(1, tally.OpStore, 6), p.conn.Close()))
}

func TestVersion2CacheAndRecordServeOffline(t *testing.T) {
	ctx, keys := t.Context(), must(bundle.ParsePublicKeys(v2.read("site-key.pem")))
	cache := &bundle.Cache{Base: t.TempDir(), Dir: string(v2.copyOf(t, "cache")), Keys: keys}
	kept := must(cache.Current(ctx))
	published := must((&bundle.Cache{Base: v2.path("site"), Dir: t.TempDir(), Keys: keys}).Current(ctx))
	for _, c := range []bundle.Current{kept, published} {
		if got := fmt.Sprint(c.Versions, c.Issued.Year(), c.Expires.Sub(c.Issued)); got != "map[duel:1] 2026 876000h0m0s" {
			t.Errorf("the record says %s", got)
		}
	}
	if !kept.Offline || published.Offline {
		t.Errorf("offline: the kept record %t, the published one %t", kept.Offline, published.Offline)
	}

	wantPond := func(b *bundle.Bundle, line string) {
		t.Helper()
		defer b.Release()
		if got, err := fs.ReadFile(b, "maps/pond.txt"); !bytes.Equal(got, bytes.Repeat([]byte(line), 100)) {
			t.Errorf("got %q, %v", got, err)
		}
	}
	wantPond(must(cache.Open(ctx, "duel", 1)), "pond 1\n")

	// Only a folder that is known as a fetch's own is evicted.
	cache = &bundle.Cache{Base: v2.path("site"), Dir: string(v2.copyOf(t, "cache")), Keys: keys, MaxCacheBytes: 2000}
	wantPond(must(cache.Fetch(ctx, "duel", 2)), "pond 2\n")
	if _, err := os.Stat(filepath.Join(cache.Dir, "duel", "1")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the stored version was not evicted: %v", err)
	}
}
