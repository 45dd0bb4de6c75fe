package host_test

import (
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
)

func withTicks(game framework.Game, tickRate int) framework.Game {
	game.TickRate, game.Features, game.Views = tickRate, framework.FeatureFreeSeats, framework.ViewsOnRequest
	return game
}

// slowTicks starts a recorded room that has just ticked, and ticks again in most of a second.
func slowTicks(t *testing.T, dir string, tickRate int) (r *rig, a, b *peer, writes func() int32) {
	ticked := make(chan struct{}, 1)
	game := hookedGame(func(in framework.Input[framework.Message]) error {
		if in.Kind == framework.InputTick && len(ticked) == 0 {
			ticked <- struct{}{}
		}
		return nil
	})
	r = serve(t, host.Options{DataDir: dir}, withTicks(game, tickRate))
	a, b = r.pair()
	if tickRate > 0 {
		<-ticked
	}
	return r, a, b, countWrites(r)
}

// countWrites returns a function that tells how often recordings were written since its last call.
func countWrites(r *rig) func() int32 {
	synctest.Wait()
	var count atomic.Int32
	r.disk.SetHook(func(op, path string) error {
		if op == "write" && filepath.Ext(path) == ".mgr" {
			count.Add(1)
		}
		return nil
	})
	return func() int32 {
		synctest.Wait()
		return count.Swap(0)
	}
}

func TestSilentCommandsAreStoredWithTheNextTick(t *testing.T) {
	bubble(t, func(t *testing.T) {
		_, a, _, writes := slowTicks(t, t.TempDir(), 1)
		for range 3 {
			a.command(false, opAlarm, "1h")
			equal(t, "writes for a silent command", writes(), 0)
		}
		pass(time.Second)
		equal(t, "writes for the tick", writes(), 1)
	})
}

func TestWhatCannotWaitForATick(t *testing.T) {
	for name, test := range map[string]struct {
		tickRate int
		act      func(a *peer)
	}{
		"a call":            {1, func(a *peer) { a.command(true, opAlarm, "1h") }},
		"an event":          {1, func(a *peer) { a.command(false, opSay, "hi") }},
		"a save":            {1, func(a *peer) { a.command(false, opCount, "") }},
		"a freed seat":      {1, func(a *peer) { a.command(false, opEject, "") }},
		"a drop":            {1, func(a *peer) { a.drop() }},
		"a game of turns":   {0, func(a *peer) { a.command(false, opAlarm, "1h") }},
		"20 KiB of records": {1, func(a *peer) { sendSilent(a, 20) }},
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, func(t *testing.T) {
				_, a, b, writes := slowTicks(t, t.TempDir(), test.tickRate)
				b.drop() // so that nobody hears of a's drop
				writes()
				test.act(a)
				equal(t, "writes", writes(), 1)
			})
		})
	}
}

func TestNothingWaitsForATickWhileTheClockIsHeld(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{DataDir: t.TempDir()}, withTicks(diaryGame(2), 1))
		room, err := r.StartRoom(t.Context(), host.RoomConfig{GameID: "diary", Version: 1, Seats: make([]host.Seat, 2)})
		must(t, err)
		first := r.greet("ann")
		first.send(protocol.Resume{Token: room.Seats[0].Token})
		first.enter()
		writes := countWrites(r)
		first.command(false, opAlarm, "1h")
		equal(t, "writes", writes(), 1)
	})
}

// sendSilent sends n commands of 1 KiB that have no output.
func sendSilent(p *peer, n int) {
	for range n {
		p.command(false, opAlarm, strings.Repeat("0", 1024)+"1h")
	}
}

func TestSilentCommandsOutliveAHostThatCloses(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		r, a, _, writes := slowTicks(t, dir, 1)
		a.command(false, opAlarm, "500ms")
		equal(t, "writes", writes(), 0)
		must(t, r.Close())
		next := serve(t, host.Options{DataDir: dir}, withTicks(diaryGame(2), 1))
		pass(3 * time.Second)
		_, diary := next.resume(a)
		contains(t, diary, "alarm at")
	})
}
