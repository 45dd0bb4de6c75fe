package host_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/internal/disk/disktest"
	"github.com/minigame/minigame/internal/testfixtures/cashtable"
)

// The bank checks each notice as it comes, and each table's chips at its end.
func TestChipsAreConserved(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { bubble(t, func(t *testing.T) { simulateChips(t, seed) }) })
	}
}

// casino is a machine whose server has a bank, with troubles of its own.
type casino struct {
	*machine
	bank                                 *bank
	downUntil, hungUntil, forgetfulUntil atomic.Int64
	kicks                                int
}

func (c *casino) trouble(ctx context.Context, _ host.Notice, taken bool) error {
	left := func(until *atomic.Int64) time.Duration { return time.Until(time.Unix(0, until.Load())) }
	switch {
	case taken && left(&c.forgetfulUntil) > 0:
		return errors.New("the commit was not acknowledged")
	case !taken && left(&c.downUntil) > 0:
		return errors.New("the database is down")
	case left(&c.hungUntil) > 0:
		select {
		case <-time.After(left(&c.hungUntil)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (c *casino) harm(connections int) {
	rooms := c.host.Rooms()
	until := time.Now().Add(time.Duration(1+c.random.IntN(12)) * time.Second).UnixNano()
	n := c.random.IntN(16)
	if n < 3 {
		[]*atomic.Int64{&c.downUntil, &c.hungUntil, &c.forgetfulUntil}[n].Store(until)
		return
	}
	if n > 9 || len(rooms) == 0 {
		c.machine.harm(connections)
		return
	}
	// Any of these may find the room gone.
	switch room := rooms[c.random.IntN(len(rooms))]; {
	case n == 3:
		_ = c.host.Abort(c.t.Context(), room.ID, "by the operator")
	case n == 4:
		_ = c.host.Signal(c.t.Context(), room.ID, framework.Message{Opcode: cashtable.OpFail})
	case len(room.Seats) > 0 && c.host.Kick(c.t.Context(), room.ID, room.Seats[c.random.IntN(len(room.Seats))].ID, 1, "") == nil:
		c.kicks++
	}
}

// loseRoom ruins one running recording, while no host runs.
func (c *casino) loseRoom() {
	paths, _ := filepath.Glob(filepath.Join(c.opts.DataDir, "running", "*"))
	if len(paths) > 0 && c.random.IntN(2) == 0 {
		must(c.t, os.WriteFile(paths[c.random.IntN(len(paths))], []byte("this is no recording"), 0o600))
	}
}

func simulateChips(t *testing.T, seed uint64) {
	const users, connections, duration = 4, 10, 2 * time.Minute
	b := newBank(t)
	c := &casino{bank: b, machine: &machine{t: t, random: rand.New(rand.NewPCG(seed, users)), game: cashtable.Game(), opts: b.options()}}
	c.opts.DataDir, c.opts.Sync, c.whileDown = t.TempDir(), seed%2 == 1, c.loseRoom
	c.opts.Limits = host.Limits{BotWait: time.Second, Grace: 2 * time.Second, Vacate: 6 * time.Second, Notices: 1 + int(seed%3)*8, Joins: 1000}
	b.setTrouble(c.trouble)
	dead := c.start(new(disktest.Disk))
	defer func() { c.host.Close() }()

	ctx, stop := context.WithTimeout(t.Context(), duration)
	defer stop()
	var playing sync.WaitGroup
	for i := range connections {
		conn, err := client.Dial(t.Context(), c.net.dial, client.Options{Name: fmt.Sprint("user ", i%users), Games: []framework.Game{c.game}})
		must(t, err)
		playing.Go(func() {
			defer conn.Close()
			newBot := func(game framework.Game, env framework.Env) (framework.Client, error) { return game.NewBot(env) }
			for ; ctx.Err() == nil; time.Sleep(time.Second) {
				if match, err := conn.Join(ctx, client.Request{Join: anyCash, NewClient: newBot}); err == nil {
					_, _ = match.Run(ctx) // however a seat ends, the bank must get it right
				}
			}
		})
	}
	for round := 1; ctx.Err() == nil; round++ {
		time.Sleep(time.Duration(c.random.Int64N(int64(2 * time.Second))))
		if round%12 == 0 {
			dead = c.restart(dead)
		} else {
			c.harm(connections)
		}
	}
	playing.Wait()
	pass(5 * time.Minute)
	equal(t, "what the host holds", c.host.Residue()+c.host.Stats().NoticesPending+goroutines(), 0)
	equal(t, "files left", fmt.Sprint(files(t, c.opts.DataDir, "running"), files(t, c.opts.DataDir, "rooms")), "[] []")

	var total int64
	for _, chips := range b.won {
		total += chips
	}
	equal(t, "all that was won and lost", total, 0)
	ends := map[host.NoticeKind]int{}
	for id, a := range b.tables {
		_, err := os.Stat(filepath.Join(c.opts.DataDir, "recordings", id+".mgr"))
		if ends[a.end]++; a.end == 0 || a.recorded != (err == nil) {
			t.Errorf("room %s: the last notice was %q, and its recording: %v", id, a.lastLine, err)
		}
	}
	for _, path := range files(t, c.opts.DataDir, "recordings") {
		verify(t, c.game, path)
		if b.tables[strings.TrimSuffix(filepath.Base(path), ".mgr")] == nil {
			t.Errorf("the bank never heard of %s", path)
		}
	}
	t.Logf("%d rooms ended, %d lost, %d restored, %d kills while restoring, %d kicks, %d notices",
		ends[host.NoticeEnded], ends[host.NoticeLost], c.restored, c.killedRestoring, c.kicks, len(b.lines))
	if ends[host.NoticeEnded] == 0 || len(b.lines) < 50 {
		t.Error("too little happened to show anything")
	}
}
