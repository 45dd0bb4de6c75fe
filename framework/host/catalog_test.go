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

// library takes a second to load versions 1 and 2 of the diary, whichever game is
// asked for.
type library struct{ loads, releases atomic.Int32 }

func (l *library) load(_ context.Context, _ string, version int32) (framework.Game, func(), error) {
	l.loads.Add(1)
	time.Sleep(time.Second)
	if version > 2 {
		return framework.Game{}, nil, errors.New("not published")
	}
	game := diaryGame(2)
	game.Version = version
	return game, func() { l.releases.Add(1) }, nil
}

func TestGameIsLoadedOnceWithoutBlocking(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var lib library
		r := serve(t, host.Options{Load: lib.load})
		first := r.greet("first")
		first.send(anyDiary)
		synctest.Wait()
		var crowd []*peer
		for range 10 {
			p := r.greet("")
			p.send(anyDiary)
			crowd = append(crowd, p)
		}
		began := time.Now()
		first.send(protocol.Leave{})
		next[protocol.Leave](first)
		equal(t, "time to cancel", time.Since(began), 0)
		for _, p := range crowd {
			p.enter()
		}
		equal(t, "loads", lib.loads.Load(), 1)
		contains(t, r.log.String(), "game=diary version=1 content=c0ffee seats=2")
		must(t, r.Close())
		equal(t, "releases", lib.releases.Load(), 1)
	})
}

func TestMissIsRemembered(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var lib library
		r := serve(t, host.Options{Load: lib.load})
		p := r.greet("ann")
		ask := func(id string, version, loads int32) {
			t.Helper()
			p.send(protocol.Join{GameID: id, Version: version})
			p.refused(protocol.CodeUnknownGame)
			equal(t, "loads", lib.loads.Load(), loads)
		}
		ask("diary", 3, 1)
		pass(30*time.Second - 1)
		ask("diary", 3, 1)
		pass(1)
		ask("diary", 3, 2)
		ask("diary", 0, 2)
		ask("chess", 1, 3)
		synctest.Wait()
		equal(t, "releases of the wrong game", lib.releases.Load(), 1)

		for i := range 16 {
			r.greet("").send(protocol.Join{GameID: fmt.Sprint(i), Version: 3})
		}
		synctest.Wait()
		p.send(anyDiary)
		p.refused(protocol.CodeBusy)
	})
}

func TestRetiredVersionIsReleasedAfterItsLastRoom(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var lib library
		r := serve(t, host.Options{Load: lib.load})
		old, _ := r.pair()
		waiting, newer := r.greet("waiting"), r.greet("newer")
		waiting.send(anyDiary)
		newer.send(protocol.Join{GameID: "diary", Version: 2})
		equal(t, "players in the queue of version 2", next[protocol.Waiting](newer).Taken, 1)
		r.RetireGame("diary", 1)
		waiting.refused(protocol.CodeUnknownGame)
		waiting.send(anyDiary)
		waiting.refused(protocol.CodeUnknownGame)
		newer.enter()
		equal(t, "version", newer.Version, 2)
		pass(time.Hour)
		equal(t, "releases", lib.releases.Load(), 0)
		old.call(opWin, "")
		synctest.Wait()
		equal(t, "releases", lib.releases.Load(), 1)

		must(t, r.AddGame(diaryGame(2), nil))
		if err := r.AddGame(diaryGame(2), nil); !errors.Is(err, framework.ErrInvalid) {
			t.Fatal(err)
		}
		r.pair()
		equal(t, "loads", lib.loads.Load(), 2)
	})
}

func TestIdleGameIsReleasedAndLoadedAgain(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var lib library
		r := serve(t, host.Options{Load: lib.load})
		a, _ := r.pair()
		pass(7 * time.Minute)
		a.call(opWin, "")
		pass(5*time.Minute - 1)
		equal(t, "releases", lib.releases.Load(), 0)
		pass(1)
		equal(t, "releases", lib.releases.Load(), 1)
		r.pair()
		equal(t, "loads", lib.loads.Load(), 2)
	})
}
