package bundle

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
)

func duel(version int32) framework.Game {
	g := rps.Game()
	g.ID, g.Version = "duel", version
	return g
}

// following is a host with version 1 compiled in, and its Follower.
type following struct {
	*site
	host *host.Host
	log  bytes.Buffer

	mu       sync.Mutex
	open     []int32 // loaded and not released
	broken   int32   // does not load
	failures int
	slow     chan struct{} // if set, version 2 waits for it
}

func withFollower(t *testing.T, test func(f *following)) {
	withThreeVersions(t, func(t *testing.T, s *site) {
		f := &following{site: s}
		follower := &Follower{Cache: s.cache, Loader: f.load, Games: []framework.Game{duel(1)}, Logger: slog.New(slog.NewTextHandler(&f.log, nil))}
		f.host = must(host.New(t.Context(), host.Options{Games: follower.Games, Load: follower.Load}))
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { follower.Run(ctx, f.host) })
		synctest.Wait()
		test(f)
		stop()
		running.Wait()
		check(f.host.Close())
		equal(t, "left loaded", len(f.open), 0)
	})
}

func (f *following) load(_ context.Context, _ string, version int32) (framework.Game, func(), error) {
	if version == 2 && f.slow != nil {
		<-f.slow
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if version == f.broken {
		f.failures++
		return framework.Game{}, nil, errors.New("it does not load")
	}
	f.open = append(f.open, version)
	return duel(version), func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		i := slices.Index(f.open, version)
		f.open = slices.Delete(f.open, i, i+1)
	}, nil
}

func (f *following) setBroken(version int32) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.broken = version
}

func (f *following) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (f *following) moveTo(version int32) {
	f.makeCurrent(versions{"duel": version})
	f.pass(defaultFollowInterval)
}

func (f *following) starts(version int32) bool {
	seats := []host.Seat{{Player: framework.Player{IsAI: true}}, {Player: framework.Player{IsAI: true}}}
	_, err := f.host.StartRoom(f.t.Context(), host.RoomConfig{GameID: "duel", Version: version, Seats: seats})
	if err != nil && !errors.Is(err, host.ErrUnknownGame) {
		panic(err)
	}
	return err == nil
}

func (f *following) wantServed(want ...int32) {
	f.t.Helper()
	equal(f.t, "served", slices.DeleteFunc([]int32{1, 2, 3}, func(v int32) bool { return !f.starts(v) }), want)
}

func TestRoomOfAnOlderVersionIsRestoredAfterTheHostHasMovedOn(t *testing.T) {
	withThreeVersions(t, func(t *testing.T, s *site) {
		f, dir := &following{site: s}, t.TempDir()
		last := must(host.New(t.Context(), host.Options{Games: []framework.Game{duel(2)}, DataDir: dir}))
		must(last.StartRoom(t.Context(), host.RoomConfig{GameID: "duel", Version: 2, Seats: make([]host.Seat, 2)}))
		check(last.Close())

		f.setBroken(2)
		f.makeCurrent(versions{"duel": 3})
		follower := &Follower{Cache: s.cache, Loader: f.load}
		f.host = must(host.New(t.Context(), host.Options{Load: follower.Load, DataDir: dir}))
		defer f.host.Close()
		go follower.Run(t.Context(), f.host)
		f.pass(time.Second)
		f.setBroken(0)
		f.pass(followRetryInterval + defaultFollowInterval)
		equal(t, "restored", f.host.Stats().RoomsRestored, 1)
		f.wantServed(3)
	})
}

func TestHostFollowsTheRecord(t *testing.T) {
	withFollower(t, func(f *following) {
		equal(f.t, "log with no record", f.log.String(), "")
		f.moveTo(2)
		equal(f.t, "loaded before anyone asks", f.open, []int32{2})
		equal(f.t, "version 1 starts", f.starts(1), false)

		f.makeCurrent(versions{"duel": 3})
		f.wantServed(2, 3) // for clients that have read the record before Run does
		f.pass(defaultFollowInterval)
		f.wantServed(3)
		f.pass(30 * time.Minute)
		equal(f.t, "loaded when idle", f.open, []int32{3})
		f.setBroken(3) // it must need no loading
		f.wantServed(3)

		f.moveTo(1)
		f.wantServed(1)
	})
}

func TestClientReadsARollbackFirst(t *testing.T) {
	withFollower(t, func(f *following) {
		f.moveTo(3)
		f.makeCurrent(versions{"duel": 2})
		f.wantServed(2, 3)
		f.pass(defaultFollowInterval)
		f.wantServed(2)
	})
}

func TestOtherVersionsStayRefusedAfterARestart(t *testing.T) {
	for name, meantime := range map[string]func(*site){
		"at once":    func(*site) {},
		"new cache":  func(s *site) { s.cache.Dir = s.t.TempDir() },
		"no network": func(s *site) { s.on("", signInPage(200, 0)) },
		"expired":    func(*site) { time.Sleep(2 * time.Hour) },
		"expired, and a silent base": func(s *site) {
			time.Sleep(2 * time.Hour)
			s.on("", func(_ http.ResponseWriter, r *http.Request) bool { <-r.Context().Done(); return true })
		},
	} {
		t.Run(name, func(t *testing.T) {
			withThreeVersions(t, func(t *testing.T, s *site) {
				s.makeCurrent(versions{"duel": 2})
				s.wantCurrent(2, false)
				meantime(s)
				f := &following{site: s}
				follower := &Follower{Cache: s.cache, Loader: f.load}
				f.host = must(host.New(t.Context(), host.Options{Load: follower.Load}))
				defer f.host.Close()
				f.wantServed(2) // even before Run
			})
		})
	}
}

func TestGameThatTheRecordDoesNotNameIsLeftAlone(t *testing.T) {
	withFollower(t, func(f *following) {
		f.publish(files{manifestName: `{"gameId":"other","version":1,"module":"m"}`, "m": ""})
		f.setBroken(1)
		f.makeCurrent(versions{"other": 1})
		f.pass(defaultFollowInterval)
		f.wantServed(1, 2, 3)
	})
}

func TestRecordChangesDuringALoad(t *testing.T) {
	withFollower(t, func(f *following) {
		f.slow = make(chan struct{})
		started := make(chan bool)
		go func() { started <- f.starts(2) }()
		synctest.Wait()
		f.moveTo(3)
		close(f.slow)
		equal(f.t, "version 2 started", <-started, false)
	})
}

func TestHostKeepsWhatWorks(t *testing.T) {
	withFollower(t, func(f *following) {
		f.moveTo(2)
		f.setBroken(3)
		f.moveTo(3)
		f.pass(10 * time.Minute)
		equal(f.t, "tries in 10 minutes", f.failures, 21)
		f.wantServed(2)
		equal(f.t, "warnings", strings.Count(f.log.String(), "it does not load"), 1)

		f.setBroken(0)
		f.pass(2 * time.Hour)
		f.wantServed(3)
		equal(f.t, "warnings", strings.Count(f.log.String(), "record expired"), 1)
	})
}

func TestFollowerSaysWhyItKeepsAnEarlierRecord(t *testing.T) {
	withFollower(t, func(f *following) {
		first := f.makeCurrent(versions{"duel": 1})
		f.moveTo(2)
		for says, record := range map[string]string{
			"no trusted key signed": strings.Replace(first, "game 1", "game 3", 1),
			"is no newer":           first,
			"has no current.txt":    "",
		} {
			f.serveRecord(record)
			if record == "" {
				check(os.Remove(filepath.Join(f.base, recordName)))
			}
			f.pass(2 * defaultFollowInterval)
			equal(f.t, "warnings that "+says, strings.Count(f.log.String(), says), 1)
		}
		f.wantServed(2)
	})
}

func TestDeletingTheCacheLetsNoOlderRecordIn(t *testing.T) {
	withFollower(t, func(f *following) {
		first := f.makeCurrent(versions{"duel": 2})
		f.moveTo(3)
		check(os.RemoveAll(f.cache.Dir))
		f.serveRecord(first)
		f.pass(defaultFollowInterval)
		f.wantServed(3)
	})
}

func TestIdleVersionLoadsAgainWhileItsSuccessorIsBroken(t *testing.T) {
	withFollower(t, func(f *following) {
		f.makeCurrent(versions{"duel": 2})
		f.starts(2) // so the host has a copy of its own, which it unloads when idle
		f.pass(defaultFollowInterval)
		f.setBroken(3)
		f.moveTo(3)
		f.pass(30 * time.Minute)
		f.wantServed(2)
	})
}
