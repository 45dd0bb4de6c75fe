package host_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
)

type input = framework.Input[framework.Message]

// kill ends a host as kill -9 would: nothing more reaches its folder.
func (r *rig) kill() {
	r.disk.Kill()
	must(r.t, r.Close())
}

func TestZerosAfterTheLastWriteAreDropped(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		r := serve(t, host.Options{DataDir: dir, Sync: true})
		a, _ := r.pair()
		a.call(opCount, "")
		a.call(opSay, "answered")
		before, err := os.Stat(files(t, dir, "running")[0])
		must(t, err)
		a.call(opSay, "torn")
		r.kill()
		whole, err := os.ReadFile(files(t, dir, "running")[0])
		must(t, err)
		// The record's last bytes may be zeros anyway.
		for kept := int(before.Size()); kept < len(whole)-4; kept++ {
			for _, zeros := range []int{len(whole) - kept, 40, 100_000} {
				torn := crash(t, dir)
				must(t, os.WriteFile(files(t, torn, "running")[0], append(whole[:kept:kept], make([]byte, zeros)...), 0o600))
				appendTo(t, files(t, torn, "rooms")[0], append([]byte{1, 3, 0, 6, 2}[:kept%6], make([]byte, 41)...)...)
				r := serve(t, host.Options{DataDir: torn, Sync: true})
				p, view := r.resume(a)
				equal(t, "view", view, "1 says answered;1 dropped;2 dropped;")
				p.call(opWin, "")
				must(t, r.Close())
				verify(t, diaryGame(2), files(t, torn, "recordings")[0])
			}
		}
	})
}

func TestRoomKilledBeforeItsFirstStepIsToldOf(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		var left string
		r := serve(t, host.Options{DataDir: dir, Authenticate: userByName, OnStart: func(host.RoomInfo) { left = crash(t, dir) }})
		a, _ := r.pair()
		appendTo(t, files(t, left, "running")[0], make([]byte, 200)...)
		var told string
		r = serve(t, host.Options{DataDir: left, OnEnd: func(room host.RoomInfo, result framework.Result) {
			told += fmt.Sprintln(room.ID, room.Seats[1].User, result.Reason, room.Recording)
		}})
		equal(t, "told", told, a.RoomID+" bob aborted \n")
		equal(t, "what is left", r.Residue()+len(files(t, left, "r*"))+len(files(t, left, "failed")), 0)
	})
}

// outage is a storage whose saves fail, or hang, while it is down.
type outage struct {
	host.MemoryStorage
	down atomic.Bool
	hang time.Duration
}

func (s *outage) Save(ctx context.Context, game, key string, value []byte) error {
	if s.down.Load() {
		time.Sleep(s.hang)
		return errors.New("the database is down")
	}
	return s.MemoryStorage.Save(ctx, game, key, value)
}

func (s *outage) value(t *testing.T, key string) string {
	value, err := s.Load(t.Context(), "diary", key)
	must(t, err)
	return string(value)
}

func TestOnlyRoomsWithSavesWaitForTheStorage(t *testing.T) {
	for _, hang := range []time.Duration{0, time.Minute} {
		bubble(t, func(t *testing.T) {
			storage := new(outage)
			opts := host.Options{DataDir: t.TempDir(), Storage: storage}
			r := serve(t, opts)
			free, _ := r.pair()
			var waiting []*peer
			hook, open := gate("write")
			for range 5 {
				a, _ := r.pair()
				waiting = append(waiting, a)
			}
			storage.down.Store(true)
			r.disk.SetHook(hook)
			for i, a := range waiting {
				a.command(true, opStore, fmt.Sprint(i, " a"))
				a.command(true, opStore, fmt.Sprint(i, " b"))
			}
			synctest.Wait()
			open()
			synctest.Wait()
			must(t, r.Close())

			storage.hang = hang
			began := time.Now()
			r = serve(t, opts)
			if took := time.Since(began); took > time.Second {
				t.Fatalf("New took %v", took)
			}
			p, _ := r.resume(free)
			p.call(opSay, "not held up")
			early := r.greet("")
			early.send(protocol.Resume{Token: waiting[0].Token})
			pass(10 * time.Minute)
			early.refused(protocol.CodeUnavailable)
			equal(t, "rooms", fmt.Sprint(r.Stats().Rooms, r.Stats().Restoring), "1 5")

			storage.down.Store(false)
			pass(hang + 5*time.Second)
			for i, a := range waiting {
				p, _ := r.resume(a)
				for p.seq = 0; p.seq < 2; {
					p.call(opStore, fmt.Sprint(i, " ", string(rune('a'+p.seq))))
				}
				equal(t, "stored", storage.value(t, fmt.Sprint(i)), fmt.Sprint(i, " a", i, " b"))
			}
		})
	}
}

func TestSaveOfTheLastHostNeverUndoesANewerOne(t *testing.T) {
	bubble(t, func(t *testing.T) {
		storage := new(outage)
		opts := host.Options{DataDir: t.TempDir(), Storage: storage}
		r := serve(t, opts)
		a, _ := r.pair()
		storage.down.Store(true)
		a.command(true, opStore, "key old")
		synctest.Wait()
		r.kill()
		storage.down.Store(false)

		newer := diaryGame(2)
		newer.Version = 2
		r = serve(t, opts, newer)
		b, _ := r.pairFor(protocol.Join{GameID: "diary", Version: 2})
		b.call(opStore, "key new")
		must(t, r.AddGame(diaryGame(2), nil))
		r.resume(a)
		equal(t, "stored", storage.value(t, "key"), "key new")
	})
}

func TestGamesAreLoadedSideBySideAndAgain(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var failed sync.Map
		var flaky atomic.Bool
		opts := host.Options{DataDir: t.TempDir(), Load: func(_ context.Context, id string, _ int32) (framework.Game, func(), error) {
			time.Sleep(2 * time.Second)
			if _, before := failed.LoadOrStore(flaky.Load(), true); !before && flaky.Load() {
				return framework.Game{}, nil, errors.New("the network is down")
			}
			game := diaryGame(2)
			game.ID = id
			return game, nil, nil
		}}
		r := serve(t, opts)
		var players []*peer
		for _, id := range []string{"a", "b", "c"} {
			p, _ := r.pairFor(protocol.Join{GameID: id, Version: 1})
			players = append(players, p)
		}
		r.kill()
		began := time.Now()
		r = serve(t, opts)
		equal(t, "time, and rooms", fmt.Sprint(time.Since(began), r.Stats().RoomsRestored), "2s 3")

		must(t, r.Close())
		flaky.Store(true)
		r = serve(t, opts)
		equal(t, "rooms at first", r.Stats().RoomsRestored, 2)
		for _, p := range players {
			r.resume(p)
		}
	})
}

func TestNewKeepsToItsContext(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		r := serve(t, host.Options{DataDir: dir})
		a, _ := r.pair()
		r.kill()
		opts := host.Options{DataDir: dir, Load: func(context.Context, string, int32) (framework.Game, func(), error) {
			time.Sleep(20 * time.Second)
			return diaryGame(2), nil, nil
		}}
		cancelled, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		began := time.Now()
		if _, err := host.New(cancelled, opts); !errors.Is(err, context.Canceled) || time.Since(began) > 2*time.Second {
			t.Fatal(err, time.Since(began))
		}

		brief, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		began = time.Now()
		h, err := host.New(brief, opts)
		must(t, err)
		defer h.Close()
		equal(t, "time", time.Since(began), time.Second)
		(&rig{Host: h, t: t}).resume(a)
	})
}

type passingError struct{ error }

func (passingError) Temporary() bool { return true }

func TestSandboxTimeoutSaysNothingAgainstARoom(t *testing.T) {
	bubble(t, func(t *testing.T) {
		opts := host.Options{DataDir: t.TempDir()}
		r := serve(t, opts)
		a, _ := r.pair()
		a.call(opSay, "hello")
		r.kill()
		busyUntil := time.Now().Add(10 * time.Second)
		r = serve(t, opts, hookedGame(func(input) error {
			if time.Now().Before(busyUntil) {
				return fmt.Errorf("the guest: %w", passingError{errors.New("out of time")})
			}
			return nil
		}))
		_, view := r.resume(a)
		contains(t, view, "1 says hello;")
	})
}

func TestAbortGivesUpARoomThatWaits(t *testing.T) {
	bubble(t, func(t *testing.T) {
		ended := make(chan host.RoomInfo, 1)
		opts := host.Options{DataDir: t.TempDir(), OnEnd: func(room host.RoomInfo, _ framework.Result) { ended <- room }}
		r := serve(t, opts)
		a, _ := r.pair()
		r.kill()
		other := diaryGame(2)
		other.ID = "other"
		r = serve(t, opts, other)
		must(t, r.Shutdown(t.Context()))
		r = serve(t, opts, other)
		must(t, r.Abort(t.Context(), a.RoomID, "that game is gone"))
		contains(t, (<-ended).Err.Error(), "that game is gone")
	})
}

func TestRoomAnswersWhileItsGameIsLoading(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		a, _ := serve(t, host.Options{DataDir: dir}).pair()
		r := serve(t, host.Options{DataDir: crash(t, dir), Load: func(ctx context.Context, _ string, _ int32) (framework.Game, func(), error) {
			<-ctx.Done()
			return framework.Game{}, nil, ctx.Err()
		}})
		p := r.greet("ann")
		p.send(protocol.Resume{Token: a.Token})
		began := time.Now()
		p.refused(protocol.CodeUnavailable)
		equal(t, "told to try again after", time.Since(began), 30*time.Second)
		pass(90 * time.Second)
		began = time.Now()
		must(t, r.Abort(t.Context(), a.RoomID, "x"))
		equal(t, "Abort took", time.Since(began), 0)
	})
}

// waitingRoom leaves a room whose save will hang when it is restored.
func waitingRoom(t *testing.T) (host.Options, *outage, *peer) {
	storage := new(outage)
	opts := host.Options{DataDir: t.TempDir(), Storage: storage}
	r := serve(t, opts)
	a, _ := r.pair()
	storage.down.Store(true)
	a.command(true, opStore, "key old")
	synctest.Wait()
	r.kill()
	storage.hang = 9 * time.Second
	return opts, storage, a
}

func TestAbortOfAWaitingRoomOutlivesAKill(t *testing.T) {
	bubble(t, func(t *testing.T) {
		opts, storage, a := waitingRoom(t)
		r := serve(t, opts)
		must(t, r.Abort(t.Context(), a.RoomID, "x"))
		r.kill()
		storage.down.Store(false)
		equal(t, "rooms", serve(t, opts).Stats().Rooms, 0)
	})
}

func TestAbortOfAWaitingRoomIsHeededDuringShutdown(t *testing.T) {
	bubble(t, func(t *testing.T) {
		opts, storage, a := waitingRoom(t)
		r := serve(t, opts)
		done := make(chan error)
		go func() { done <- r.Shutdown(t.Context()) }()
		synctest.Wait()
		must(t, r.Abort(t.Context(), a.RoomID, "x"))
		must(t, <-done)
		storage.down.Store(false)
		equal(t, "rooms", serve(t, opts).Stats().Rooms, 0)
	})
}

func TestSeatThatWasLeftOpensNoResultAfterARestart(t *testing.T) {
	bubble(t, func(t *testing.T) {
		opts := host.Options{DataDir: t.TempDir()}
		r := serve(t, opts)
		a, b := r.pair()
		b.send(protocol.Leave{})
		pass(time.Second)
		a.call(opWin, "")
		synctest.Wait()
		must(t, r.Close())
		p := serve(t, opts).greet("")
		p.send(protocol.Resume{Token: b.Token})
		equal(t, "code", next[protocol.Error](p).Code, protocol.CodeNoSeat)
	})
}

func TestZerosAfterTheResultAreDropped(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		var left string
		r := serve(t, host.Options{DataDir: dir, OnEnd: func(host.RoomInfo, framework.Result) { left = crash(t, dir) }})
		a, _ := r.pair()
		a.call(opWin, "")
		synctest.Wait()
		appendTo(t, files(t, left, "running")[0], make([]byte, 40)...)
		serve(t, host.Options{DataDir: left})
		synctest.Wait()
		verify(t, diaryGame(2), files(t, left, "recordings")[0])
	})
}

func TestAnObserversPanicLosesNoFinishedRoom(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := framework.Observe(rps.Game(), func(framework.Transition[rps.State, rps.Throw, rps.Reveal]) { panic("a slip") })
		dir := t.TempDir()
		var left string
		serve(t, host.Options{DataDir: dir, OnEnd: func(host.RoomInfo, framework.Result) { left = crash(t, dir) }}, game).pairFor(protocol.Join{GameID: game.ID, Version: 1})
		pass(time.Minute)
		// Without its checkpoint, as under other content, the room is replayed whole.
		game.ContentHash = "other"
		ended := 0
		serve(t, host.Options{DataDir: left, OnEnd: func(host.RoomInfo, framework.Result) { ended++ }}, game)
		synctest.Wait()
		equal(t, "recordings", len(files(t, left, "recordings")), 1)
		equal(t, "ends", ended, 1)
	})
}
