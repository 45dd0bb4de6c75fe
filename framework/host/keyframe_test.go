package host_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
)

func TestRoomIsRestoredFromItsLastKeyframe(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		game := diaryGame(3)
		game.LateJoin, game.MinPlayers, game.Views = true, 2, framework.ViewsOnRequest
		r := serve(t, host.Options{DataDir: dir, Limits: host.Limits{FrameBurst: 20_000, BotWait: time.Second}}, game)
		a, b := r.pair()
		late := r.greet("late")
		late.send(anyDiary)
		late.enter()
		late.call(opRefuse, "")
		b.send(protocol.Leave{})
		for range 10_000 {
			a.call(opStall, "")
		}
		r.kill()

		restore := func(change func(game *framework.Game, dir string)) (steps int32) {
			t.Helper()
			var taken atomic.Int32
			game, dir := game, crash(t, dir)
			game.NewRoom = hookedGame(func(input) error { taken.Add(1); return nil }).NewRoom
			change(&game, dir)
			r := serve(t, host.Options{DataDir: dir}, game)
			steps = taken.Load()
			p, view := r.resume(late)
			equal(t, "view", view, "3 joined;2 left;1 dropped;3 dropped;")
			equal(t, "last number", p.LastSeq, 1)
			p.seq = 0
			equal(t, "an answer from before the keyframe", p.call(opSay, "again").Code, codeNo)
			gone := r.greet("")
			gone.send(protocol.Resume{Token: b.Token})
			gone.refused(protocol.CodeNoSeat)
			p.call(opWin, "")
			must(t, r.Close())
			verify(t, game, files(t, dir, "recordings")[0])
			return steps
		}
		if steps := restore(func(*framework.Game, string) {}); steps > 256 {
			t.Errorf("%d steps were replayed", steps)
		}
		for name, change := range map[string]func(*framework.Game, string){
			"other content": func(game *framework.Game, _ string) { game.ContentHash = "new" },
			"no Restore": func(game *framework.Game, _ string) {
				newRoom := game.NewRoom
				game.NewRoom = func(env framework.Env) (framework.Room, error) {
					room, err := newRoom(env)
					return cannotRestore{room}, err
				}
			},
		} {
			if steps := restore(change); steps < 10_000 {
				t.Errorf("with %s, only %d steps were replayed", name, steps)
			}
		}
	})
}

type cannotRestore struct{ framework.Room }

func (cannotRestore) Restore(framework.Config, []byte) error { return errors.ErrUnsupported }

// Without Sync, a power cut can keep the notes and lose the end of the recording.
func TestNotesThatAreAheadOfTheRecordingLoseNoLaterSave(t *testing.T) {
	bubble(t, func(t *testing.T) {
		storage := new(outage)
		opts := host.Options{DataDir: t.TempDir(), Storage: storage, Limits: host.Limits{FrameBurst: 1000}}
		r := serve(t, opts)
		a, _ := r.pair()
		path := files(t, opts.DataDir, "running")[0]
		early, err := os.Stat(path)
		must(t, err)
		for range 300 {
			a.call(opCount, "")
		}
		r.kill()
		must(t, os.Truncate(path, early.Size()))

		r = serve(t, opts)
		p, _ := r.resume(a)
		storage.down.Store(true)
		p.command(true, opStore, "key value")
		synctest.Wait()
		r.kill()
		storage.down.Store(false)
		_, view := serve(t, opts).resume(a)
		equal(t, "applied, and stored", fmt.Sprint(strings.Count(view, "key value"), " ", storage.value(t, "key")), "1 key value")
	})
}
