package host_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
)

// hurry shuts a host down with 100 ms, and fails if that takes a second.
func (r *rig) hurry() error {
	r.t.Helper()
	synctest.Wait()
	ctx, cancel := context.WithTimeout(r.t.Context(), 100*time.Millisecond)
	defer cancel()
	began := time.Now()
	err := r.Shutdown(ctx)
	if took := time.Since(began); took >= time.Second {
		r.t.Fatalf("Shutdown took %v", took)
	}
	return err
}

func TestShutdownGivesUpOnAFailingStorage(t *testing.T) {
	for _, hang := range []time.Duration{0, 100 * time.Millisecond, time.Minute} {
		bubble(t, func(t *testing.T) {
			var ended atomic.Int32
			storage := &outage{hang: hang}
			opts := host.Options{DataDir: t.TempDir(), Storage: storage, OnEnd: func(host.RoomInfo, framework.Result) { ended.Add(1) }}
			r := serve(t, opts)
			storage.down.Store(true)
			var players []*peer
			for range 30 {
				a, _ := r.pair()
				a.command(true, opStore, "key x")
				players = append(players, a)
			}
			if err := r.hurry(); !errors.Is(err, context.DeadlineExceeded) {
				t.Fatal(err)
			}
			equal(t, "rooms told of", ended.Load(), 30)
			for _, a := range players {
				equal(t, "reason", framework.EndReason(next[protocol.Result](a).Reason), framework.EndAborted)
			}

			storage.down.Store(false)
			must(t, serve(t, opts).Shutdown(t.Context()))
			equal(t, "what the next host has stored", storage.value(t, "key"), "key x")
			equal(t, "recordings", len(files(t, opts.DataDir, "recordings")), 30)
		})
	}
}

func TestShutdownWaitsForAStorageThatWorks(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var saves atomic.Int32
		r := serve(t, host.Options{Storage: &spyStorage{before: func() error {
			time.Sleep(200 * time.Millisecond)
			saves.Add(1)
			return nil
		}}})
		for range 20 {
			a, _ := r.pair()
			a.command(true, opCount, "")
		}
		synctest.Wait()
		must(t, r.Close())
		equal(t, "saves", saves.Load(), 20)
	})
}

func TestShutdownLeavesSlowHooksAndClientsBehind(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var released atomic.Bool
		r := serve(t, host.Options{
			Load: func(context.Context, string, int32) (framework.Game, func(), error) {
				time.Sleep(8 * time.Second) // a compiler, which heeds no context
				return framework.Game{}, func() { released.Store(true) }, nil
			},
			Authenticate: func(_ context.Context, login *host.Login) error {
				if login.Name == "slow" {
					time.Sleep(8 * time.Second)
				}
				return nil
			},
		}, diaryGame(2))
		a, deaf := r.pair()
		close(deaf.deaf)
		a.call(opSay, "one")
		r.greet("").send(protocol.Join{GameID: "big", Version: 1})
		r.connect().send(protocol.Hello{Version: 1, Name: "slow"})
		if err := r.hurry(); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatal(err)
		}
		await[protocol.Result](a)
		must(t, r.Close())
		equal(t, "after Close, released and goroutines", fmt.Sprint(released.Load(), goroutines()), "true 0")
	})
}

type slowStorage struct {
	host.MemoryStorage
	takes time.Duration
}

func (s *slowStorage) Save(ctx context.Context, game, key string, value []byte) error {
	select {
	case <-time.After(s.takes):
		return s.MemoryStorage.Save(ctx, game, key, value)
	case <-ctx.Done():
		return ctx.Err()
	}
}

type savesAtEnd struct{ diary }

func (d *savesAtEnd) Handle(ctx *framework.Context, in framework.Input[framework.Message]) error {
	if in.Kind == framework.InputEnd {
		ctx.Save("count", []byte("final"))
	}
	return d.diary.Handle(ctx, in)
}

func TestCloseWithoutAFolderWaitsForASlowStorage(t *testing.T) {
	bubble(t, func(t *testing.T) {
		storage, g := &slowStorage{takes: 5 * time.Second}, diaryGame(2)
		g.NewRoom = func(framework.Env) (framework.Room, error) { return &savesAtEnd{}, nil }
		r := serve(t, host.Options{Storage: storage}, g)
		r.pair()
		must(t, r.Close())
		equal(t, "stored", stored(t, storage), "final")
	})
}

func TestOneClientsSavesDoNotHoldUpShutdown(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{DataDir: t.TempDir(), Storage: &slowStorage{takes: 50 * time.Millisecond}})
		a, _ := r.pair()
		pass(10 * time.Second)
		for range 1000 {
			a.command(false, opCount, "")
		}
		_ = r.hurry() // the time is what counts
	})
}

func TestSignalWhoseSaveIsLeftForTheNextHostHasNotFailed(t *testing.T) {
	bubble(t, func(t *testing.T) {
		storage := &slowStorage{takes: 400 * time.Millisecond}
		opts := host.Options{DataDir: t.TempDir(), Storage: storage}
		r := serve(t, opts)
		a, _ := r.pair()
		done := make(chan error, 1)
		go func() { done <- r.Signal(t.Context(), a.RoomID, framework.Message{Opcode: opCount}) }()
		synctest.Wait()
		must(t, r.Close())
		must(t, <-done)
		serve(t, opts)
		equal(t, "stored", stored(t, storage), "i")
	})
}
