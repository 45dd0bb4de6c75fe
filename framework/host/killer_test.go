package host_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/internal/disk/disktest"
)

func TestKillsDuringARestoreSetNoRoomAside(t *testing.T) {
	for _, survivors := range []int32{0, 1, 7, 19} {
		bubble(t, func(t *testing.T) {
			opts := host.Options{DataDir: t.TempDir()}
			r := serve(t, opts)
			var players []*peer
			for range 20 {
				a, _ := r.pair()
				a.call(opSay, "hello")
				players = append(players, a)
			}
			r.kill()
			for range 10 {
				// The kill comes in the middle of a replay, after so many have begun.
				var replays atomic.Int32
				files := new(disktest.Disk)
				game := hookedGame(func(in input) error {
					if in.Kind == framework.InputCommand && replays.Add(1) > survivors {
						files.Kill()
					}
					return nil
				})
				serveOn(t, files, opts, game).kill()
			}
			r = serve(t, opts)
			equal(t, "restored", r.Stats().RoomsRestored, 20)
			for _, p := range players {
				_, view := r.resume(p)
				contains(t, view, "1 says hello;")
			}
		})
	}
}

// A step that kills is never recorded, so the room's replay goes well each time.
func TestRoomWhoseNextStepKillsIsSetAside(t *testing.T) {
	bubble(t, func(t *testing.T) {
		opts := host.Options{DataDir: t.TempDir()}
		r := serve(t, opts)
		deadly, _ := r.pair()
		deadly.call(opAlarm, "1s")
		innocent, _ := r.pair()
		innocent.call(opSay, "hello")
		r.kill()
		deaths := 0
		for died := true; died && deaths < 20; {
			died = false
			files := new(disktest.Disk)
			r = serveOn(t, files, opts, hookedGame(func(in input) error {
				if in.Kind == framework.InputTimer {
					files.Kill()
					died = true
				}
				return nil
			}))
			if pass(2 * time.Second); died {
				deaths++
				r.kill()
			}
		}
		equal(t, "deaths", deaths, 5)
		equal(t, "set aside", fmt.Sprint(files(t, opts.DataDir, "failed")), fmt.Sprintf("[%s/failed/%s.mgr]", opts.DataDir, deadly.RoomID))
		r.resume(innocent)
	})
}

type deadlyBot struct {
	greeter
	die func()
}

func (b *deadlyBot) OnUpdate(time.Duration) { b.die() }

func TestRoomWhoseBotKillsIsSetAside(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		r := serve(t, host.Options{DataDir: dir})
		p := r.greet("ann")
		p.send(anyDiary)
		p.enter()
		killed := crash(t, dir)
		for range 12 {
			g, now, left := diaryGame(2), crash(t, killed), make(chan string, 1)
			var dead atomic.Bool
			g.NewBot = func(framework.Env) (framework.Client, error) {
				return &deadlyBot{die: func() {
					if !dead.Swap(true) {
						left <- crash(t, now)
					}
				}}, nil
			}
			r := serve(t, host.Options{DataDir: now}, g)
			if r.Stats().RoomsSetAside > 0 {
				return
			}
			killed = <-left
			must(t, r.Close())
		}
		t.Fatal("12 deaths, and the room is restored again")
	})
}
