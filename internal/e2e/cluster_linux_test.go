package e2e

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/internal/tooltest"
	"github.com/minigame/minigame/protocol"
)

var (
	faults   = flag.Int("faults", 3, "how often a host of the cluster is killed, paused or cut off; after each ten, and the last, come the other faults")
	arenas   = flag.Int("arenas", 1, "arenas that play in the cluster, beside -tables")
	lease    = flag.Duration("lease", time.Second, "of the cluster's hosts")
	showLogs = flag.Bool("warnings", false, "show the hosts' warnings")
)

// crowd is the players of a fleet, who play one match after another.
type crowd struct {
	t        *testing.T
	ctx      context.Context
	waits    context.Context // of those who are left over at the end
	enough   atomic.Bool     // nobody is to ask for another match
	seated   atomic.Int64
	progress atomic.Int64
	playing  sync.WaitGroup

	mu       sync.Mutex
	players  []*player
	won      map[string]int64
	lastView map[string]time.Time     // of each room, at any of its players
	longest  map[string]time.Duration // between two of those, by game
}

// watched is a client that tells the crowd of its views.
type watched struct {
	framework.Client
	crowd *crowd
	game  string
	room  string
	tick  int64
}

func (w *watched) OnMessage(d framework.Delivery) {
	if c := w.crowd; d.Kind == framework.DeliveryView {
		if d.Tick < w.tick {
			c.t.Errorf("room %s went back from tick %d to %d", w.room, w.tick, d.Tick)
		}
		c.mu.Lock()
		if last, seen := c.lastView[w.room]; seen {
			c.longest[w.game] = max(c.longest[w.game], time.Since(last))
		}
		w.tick, c.lastView[w.room] = d.Tick, time.Now()
		c.mu.Unlock()
	}
	w.Client.OnMessage(d)
}

func (c *crowd) add(f *fleet, game string, n int) {
	dial := func(ctx context.Context) (transport.Conn, error) {
		conn, err := ws.Dialer("ws://"+f.balancer.Addr, ws.DialOptions{})(ctx)
		if game == "doudizhu" {
			conn = paced{conn}
		}
		return conn, err
	}
	for i := range n {
		name := fmt.Sprint(game, i)
		conn, err := client.Dial(c.ctx, dial, client.Options{Name: name, Games: []framework.Game{arena.Game()}, Load: anyGame})
		must(c.t, err)
		c.playing.Go(func() {
			defer conn.Close()
			for !c.enough.Load() && c.ctx.Err() == nil && !c.t.Failed() {
				c.play(conn, game, name)
			}
		})
	}
}

func anyGame(_ context.Context, id string, version int32) (framework.Game, func(), error) {
	return framework.Game{ID: id, Version: version}, nil, nil
}

func (c *crowd) play(conn *client.Conn, game, name string) {
	p := &player{progress: &c.progress}
	w := &watched{Client: p, crowd: c, game: game}
	match, err := conn.Join(c.waits, client.Request{
		Join: protocol.Join{GameID: game, Version: 1},
		NewClient: func(g framework.Game, env framework.Env) (_ framework.Client, err error) {
			if game == "arena" {
				w.Client, err = g.NewBot(env)
			}
			return w, err
		},
	})
	if err != nil {
		if c.waits.Err() == nil {
			c.t.Errorf("%s: %v", name, err)
		}
		return
	}
	c.seated.Add(1)
	defer c.seated.Add(-1)
	p.room, w.room = match.Info().RoomID, match.Info().RoomID
	result, err := match.Run(c.ctx)
	if err != nil || result.Reason == framework.EndAborted {
		c.t.Errorf("%s in room %s: %v, %v", name, p.room, result.Reason, err)
	} else if game == "doudizhu" {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.players, c.won[name] = append(c.players, p), c.won[name]+result.Standing(p.ctx.Self()).Score
	}
}

// awaitPlay waits until every table can have made some moves.
func (c *crowd) awaitPlay() {
	for target := c.progress.Load() + int64(*tables*(15+rand.N(30))); c.progress.Load() < target; time.Sleep(time.Millisecond) {
		if c.ctx.Err() != nil || c.t.Failed() {
			c.t.Fatal("play has stopped")
		}
	}
}

// finish waits until no match can form any more. A wait that was given up just as its match
// began would leave a seat to a bot.
func (c *crowd) finish() {
	c.enough.Store(true)
	for busy := time.Now(); time.Since(busy) < 2*time.Second && c.ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		if c.seated.Load() > 0 {
			busy = time.Now()
		}
	}
}

// takePauses waits until no room is still in its pause, and returns the longest of each game.
func (c *crowd) takePauses(f *fleet) map[string]time.Duration {
	for since, deadline := time.Now(), time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		conn := f.db.Connect(c.t)
		rows, _ := conn.Query(c.ctx, `SELECT id FROM minigame.rooms WHERE NOT finished`)
		running, err := pgx.CollectRows(rows, pgx.RowTo[string])
		conn.Close(c.ctx)
		must(c.t, err)
		c.mu.Lock()
		paused := slices.DeleteFunc(running, func(room string) bool { return c.lastView[room].After(since) })
		longest := maps.Clone(c.longest)
		if len(paused) == 0 {
			clear(c.longest)
		}
		c.mu.Unlock()
		if len(paused) == 0 {
			return longest
		} else if time.Now().After(deadline) {
			c.t.Fatal("these rooms do not play on:", paused)
		}
	}
}

func TestClusterOutlivesItsHosts(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	f := newFleet(t, *lease)
	f.exec(`CREATE TABLE written (pieces bytea);
		CREATE FUNCTION note_write() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO public.written VALUES (NEW.pieces); RETURN NULL; END $$;
		CREATE TRIGGER note_write AFTER INSERT ON minigame.batches FOR EACH ROW EXECUTE FUNCTION note_write()`)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute+time.Duration(*faults)*30*time.Second)
	waits, endWaits := context.WithCancel(ctx)
	c := &crowd{t: t, ctx: ctx, waits: waits, won: map[string]int64{}, lastView: map[string]time.Time{}, longest: map[string]time.Duration{}}
	defer c.playing.Wait()
	defer cancel()
	defer endWaits()
	c.add(f, "doudizhu", 3**tables)
	c.add(f, "arena", arenaPlayers**arenas)

	pauses := map[string][]time.Duration{}
	befall := func(fault fault, m *machine) {
		c.awaitPlay()
		fault.do(f, m)
		f.awaitHosts(3)
		for game, pause := range c.takePauses(f) {
			pauses[fault.name+", "+game] = append(pauses[fault.name+", "+game], pause.Round(10*time.Millisecond))
		}
		time.Sleep(f.lease) // a host that has just joined takes nobody's rooms
	}
	for i := range *faults {
		befall([]fault{faultKill, faultPause, faultCutOff}[(i+i/3)%3], &f.machines[i%3])
		if i%10 == 9 || i == *faults-1 {
			for _, fault := range []fault{faultKillAdopter, faultDatabase, faultDeploy} {
				befall(fault, &f.machines[rand.N(3)])
			}
		}
	}
	c.finish()
	endWaits()
	c.playing.Wait()
	f.await(`NOT EXISTS (SELECT FROM minigame.rooms WHERE NOT finished OR notices IS NOT NULL)`)

	dir := t.TempDir()
	if out, err := exec.Command(arcade, "export", "--postgres", f.db.URL(), "--out", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	verifyAll(t, dir)
	checkMoves(t, dir, c.players)
	rooms := checkWriters(t, f, dir)
	checkChips(t, f, c)
	if f.count("set aside")+f.count("aborting the room") > 0 || f.count("room restored") == 0 || f.count("left to the cluster") == 0 {
		t.Error("the logs have", f.counts)
	}
	t.Logf("%d rooms, %d moves; in the logs: %v", rooms, c.progress.Load(), f.counts)
	for _, name := range slices.Sorted(maps.Keys(pauses)) {
		all := slices.Sorted(slices.Values(pauses[name]))
		t.Logf("%-32s %3d times, the longest pause of a room: median %v, at most %v", name, len(all), all[len(all)/2], all[len(all)-1])
	}
}

// checkWriters wants all that any host has ever stored of a room to be its recording, each
// byte once. A second writer's bytes would overlap.
func checkWriters(t *testing.T, f *fleet, dir string) (rooms int) {
	written := map[string]map[int64][]byte{}
	rows, _ := f.db.Connect(t).Query(t.Context(), `SELECT pieces FROM written`)
	batches, err := pgx.CollectRows(rows, pgx.RowTo[[]byte])
	must(t, err)
	for _, batch := range batches {
		for r := protocol.NewReader(batch); r.Remaining() > 0; must(t, r.Err()) {
			room, start, data := r.Text(), r.Varint64(), r.Blob()
			if written[room] == nil {
				written[room] = map[int64][]byte{}
			}
			if written[room][start] != nil {
				t.Errorf("room %s was written twice at byte %d", room, start)
			}
			written[room][start] = data
		}
	}
	for room, pieces := range written {
		var all []byte
		for _, start := range slices.Sorted(maps.Keys(pieces)) {
			all = append(all, pieces[start]...)
		}
		if recording, err := os.ReadFile(filepath.Join(dir, room+".mgr")); !bytes.Equal(all, recording) {
			t.Errorf("room %s: %d bytes were written, and its recording has %d: %v", room, len(all), len(recording), err)
		}
	}
	return len(written)
}

// checkChips wants the ledger to have what the players were told.
func checkChips(t *testing.T, f *fleet, c *crowd) {
	var name string
	var won, sum int64
	ledger := map[string]int64{}
	rows, _ := f.db.Connect(t).Query(t.Context(), `SELECT name, won FROM chips`)
	_, err := pgx.ForEachRow(rows, []any{&name, &won}, func() error { ledger[name], sum = won, sum+won; return nil })
	if must(t, err); sum != 0 || !maps.Equal(ledger, c.won) {
		t.Errorf("the ledger has %d in all\n%v\nand the players won\n%v", sum, ledger, c.won)
	}
}
