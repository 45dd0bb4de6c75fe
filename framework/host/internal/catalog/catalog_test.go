package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/catalog"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/message/messagetest"
)

// newCatalog takes a second to load "game", and fails for any other.
func newCatalog(t *testing.T, ear *messagetest.FakePeer) *catalog.Catalog {
	c := catalog.New(t.Context(), catalog.Config{
		Miss: time.Minute, Idle: time.Hour, Log: slog.New(slog.DiscardHandler),
		Load: func(_ context.Context, id string, _ int32) (framework.Game, func(), error) {
			ear.Hear("load")
			if time.Sleep(time.Second); id != "game" {
				return framework.Game{}, nil, errors.New("not published")
			}
			game, _ := messagetest.Game(1)
			return game, func() { ear.Hear("release") }, nil
		},
	})
	t.Cleanup(func() { c.Close(); c.Wait() })
	return c
}

func TestLeaseOutlivesRetiring(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ear messagetest.FakePeer
		c, key := newCatalog(t, &ear), message.Game{ID: "game", Version: 1}
		lease, err := c.Acquire(t.Context(), key, "")
		if err != nil {
			t.Fatal(err)
		}
		c.Retire(key)
		if _, err := c.Acquire(t.Context(), key, ""); !errors.Is(err, message.ErrUnknownGame) || !lease.Retired() {
			t.Fatal(err)
		}
		ear.Want(t, "load")
		lease.Release()
		ear.Want(t, "release")
	})
}

func TestPlayersLoadsCannotCrowdOutARoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ear messagetest.FakePeer
		c, key := newCatalog(t, &ear), message.Game{ID: "game", Version: 1}
		for i := range 16 {
			go func() { _, _ = c.Acquire(t.Context(), message.Game{ID: fmt.Sprint(i), Version: 1}, "") }()
		}
		synctest.Wait()
		if _, err := c.Acquire(t.Context(), key, ""); !errors.Is(err, message.ErrBusy) {
			t.Fatal(err)
		}
		lease, err := c.AcquireForRoom(t.Context(), key, time.Second)
		if err != nil {
			t.Fatal(err)
		}
		lease.Release()
	})
}

func TestRoomLoadsAgainSoonerThanAPlayer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ear messagetest.FakePeer
		c, key := newCatalog(t, &ear), message.Game{ID: "missing", Version: 1}
		for _, loads := range []string{"load", "", "load"} {
			_, forRoom := c.AcquireForRoom(t.Context(), key, 3*time.Second)
			time.Sleep(2 * time.Second)
			if _, err := c.Acquire(t.Context(), key, ""); !errors.Is(err, message.ErrUnknownGame) || forRoom == nil {
				t.Fatal(err, forRoom)
			}
			ear.Want(t, loads)
		}
	})
}

func TestRetiredVersionIsLoadedOnlyForARoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ear messagetest.FakePeer
		c, key := newCatalog(t, &ear), message.Game{ID: "game", Version: 1}
		c.Retire(key)
		lease, err := c.AcquireForRoom(t.Context(), key, time.Second)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := c.Acquire(t.Context(), key, ""); !errors.Is(err, message.ErrUnknownGame) {
			t.Fatal(err)
		}
		lease.Release()
		ear.Want(t, "load, release")
	})
}

func TestAKeptVersionOutlastsItsLeases(t *testing.T) {
	c := catalog.New(t.Context(), catalog.Config{KeepRetired: true})
	defer c.Close()
	game, key := messagetest.Game(2)
	if err := c.Add(game, nil); err != nil {
		t.Fatal(err)
	}
	c.Retire(key)
	for range 2 {
		lease, err := c.AcquireForRoom(t.Context(), key, 0)
		if err != nil {
			t.Fatal(err)
		}
		lease.Release()
	}
}
