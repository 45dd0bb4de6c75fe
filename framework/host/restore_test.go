package host_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
)

// crash returns a copy of a data folder: what a kill at this moment would leave.
func crash(t *testing.T, dir string) string {
	left := t.TempDir()
	if err := os.CopyFS(left, os.DirFS(dir)); err != nil {
		t.Error(err)
	}
	return left
}

func appendTo(t *testing.T, path string, data ...byte) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	must(t, err)
	_, err = file.Write(data)
	must(t, errors.Join(err, file.Close()))
}

func TestRoomIsRestoredAfterACrash(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		a, _ := serve(t, host.Options{DataDir: dir, Sync: true}).pair()
		a.call(opAlarm, "10s")
		pass(4 * time.Second)
		a.call(opSay, "once")
		a.call(opRefuse, "")
		dir = crash(t, dir)
		appendTo(t, files(t, dir, "running")[0], 1, 9, 0) // torn writes
		appendTo(t, files(t, dir, "rooms")[0], 0, 3, 0, 9, 1)

		pass(time.Hour)
		var lib library
		r := serve(t, host.Options{DataDir: dir, Load: lib.load})
		a, view := r.resume(a)
		equal(t, "view", view, "1 says once;1 dropped;2 dropped;")
		a.seq = 1
		equal(t, "refused", a.call(opSay, "once").Refused, false)
		equal(t, "code", a.call(opRefuse, "").Code, codeNo)
		pass(6*time.Second - 1)
		equal(t, "diary", a.diary(), view+"1 returned;")
		pass(1)
		equal(t, "diary", a.diary(), view+"1 returned;alarm at 10s;")
		a.call(opWin, "")
		synctest.Wait()
		equal(t, "winner", verify(t, diaryGame(2), files(t, dir, "recordings")[0]).Winner(), 1)
	})
}

func TestCallTooOldToAnswerIsNotAppliedAgain(t *testing.T) {
	bubble(t, func(t *testing.T) {
		a, _ := serve(t, host.Options{}).pair()
		for range 129 {
			a.call(opStall, "0s")
		}
		a.seq = 0
		equal(t, "code", a.call(opSay, "again").Code, protocol.CodeStale)
		equal(t, "refused", a.call(opSay, "again").Refused, false)
		a.seq = 129
		equal(t, "diary", a.diary(), "")
	})
}

// spyStorage calls a test around each save.
type spyStorage struct {
	host.MemoryStorage
	before func() error
}

func (s *spyStorage) Save(ctx context.Context, game, key string, value []byte) error {
	if err := s.before(); err != nil {
		return err
	}
	return s.MemoryStorage.Save(ctx, game, key, value)
}

func stored(t *testing.T, s host.Storage) string {
	t.Helper()
	value, err := s.Load(t.Context(), "diary", "count")
	must(t, err)
	return string(value)
}

func TestSaveAppliesOnceAcrossACrash(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		var beforeSave string
		a, _ := serve(t, host.Options{DataDir: dir, Storage: &spyStorage{before: func() error { beforeSave = crash(t, dir); return nil }}}).pair()
		a.call(opCount, "")
		afterSave := crash(t, dir)

		missing := new(host.MemoryStorage)
		serve(t, host.Options{DataDir: beforeSave, Storage: missing})
		equal(t, "a save that the crash cut off", stored(t, missing), "i")

		newer := new(host.MemoryStorage)
		must(t, newer.Save(t.Context(), "diary", "count", []byte("from another room")))
		serve(t, host.Options{DataDir: afterSave, Storage: newer})
		equal(t, "a save that was applied", stored(t, newer), "from another room")
	})
}

func TestResultOutlivesADropAndACrash(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		var inHook string
		r := serve(t, host.Options{DataDir: dir, OnEnd: func(host.RoomInfo, framework.Result) { inHook = crash(t, dir) }})
		a, b := r.pair()
		a.call(opWin, "")
		a.drop()
		b.send(protocol.Leave{})
		synctest.Wait()
		var told atomic.Int32
		count := func(host.RoomInfo, framework.Result) { told.Add(1) }
		for _, r := range []*rig{r, serve(t, host.Options{DataDir: crash(t, dir), OnEnd: count}), serve(t, host.Options{DataDir: inHook, OnEnd: count})} {
			p, _ := r.resume(a)
			equal(t, "answer", next[protocol.Answer](p), protocol.Answer{Seq: 1})
			equal(t, "outcome", framework.Outcome(next[protocol.Result](p).Standings[0].Outcome), framework.Win)
			p.drop()
		}
		pass(2 * time.Minute)
		equal(t, "results told again", told.Load(), 1)
		equal(t, "files of rooms", len(files(t, dir, "rooms"))+len(files(t, inHook, "rooms")), 0)
		verify(t, diaryGame(2), files(t, inHook, "recordings")[0])
		p := r.greet("")
		p.send(protocol.Resume{Token: a.Token})
		p.refused(protocol.CodeNoSeat)
	})
}

func TestRoomsThatCannotBeRestored(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		r := serve(t, host.Options{DataDir: dir, Authenticate: userByName})
		a, _ := r.pair()
		a.call(opSay, "hello")
		if _, err := host.New(t.Context(), host.Options{DataDir: dir}); !errors.Is(err, host.ErrBusy) {
			t.Fatalf("a second host on the folder: %v", err)
		}
		must(t, r.Close())
		setAside := func(dir, why string, games ...framework.Game) {
			t.Helper()
			var told []host.RoomInfo
			r := serve(t, host.Options{DataDir: dir, Authenticate: userByName, OnEnd: func(room host.RoomInfo, result framework.Result) {
				if result.Reason == framework.EndAborted && len(result.Standings) == 2 {
					told = append(told, room)
				}
			}}, games...)
			equal(t, "set aside", r.Stats().RoomsSetAside, 1)
			equal(t, "calls of OnEnd", len(told), 1)
			room := told[0]
			equal(t, "room", fmt.Sprint(room.ID, room.GameID, room.Version, room.Seats[0].User, room.Seats[1].Name), a.RoomID+"diary1annbob")
			equal(t, "files", fmt.Sprint(files(t, dir, "failed")), "["+room.Recording+"]")
			contains(t, r.log.String(), why)
			contains(t, room.Err.Error(), why)

			p := r.greet("ann")
			p.send(protocol.Resume{Token: a.Token})
			equal(t, "reason", framework.EndReason(await[protocol.Result](p).Reason), framework.EndAborted)
			pass(2 * time.Minute)
			equal(t, "what is left", r.Residue()+len(files(t, dir, "rooms"))+len(files(t, dir, "running")), 0)
		}

		damaged := crash(t, dir)
		appendTo(t, files(t, damaged, "running")[0], []byte("this is no record")...)
		setAside(damaged, "corrupt")

		headless := crash(t, dir)
		must(t, os.WriteFile(files(t, headless, "running")[0], []byte("this is no recording"), 0o600))
		setAside(headless, "corrupt")

		badNotes := crash(t, dir)
		appendTo(t, files(t, badNotes, "rooms")[0], 1, 3, 0, 1, 7, 9)
		setAside(badNotes, "checksum")

		changed := diaryGame(2)
		changed.NewRoom = func(framework.Env) (framework.Room, error) { return &diary{text: []byte("new rule")}, nil }
		setAside(crash(t, dir), "diverge", changed)

		// The first death is beside other rooms, and the next four are alone.
		killed := dir
		for range 5 {
			deadly, restoring := diaryGame(2), crash(t, killed)
			deadly.NewRoom = func(framework.Env) (framework.Room, error) { killed = crash(t, restoring); return &diary{}, nil }
			equal(t, "restored", serve(t, host.Options{DataDir: restoring}, deadly).Stats().RoomsRestored, 1)
		}
		setAside(killed, "the process died")

		other := diaryGame(2)
		other.Version = 2
		without := serve(t, host.Options{DataDir: dir}, other)
		contains(t, without.log.String(), "left for the next start", "version 1")
		must(t, without.Close())
		equal(t, "restored", serve(t, host.Options{DataDir: dir}).Stats().RoomsRestored, 1)
	})
}
