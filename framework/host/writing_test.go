package host_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/internal/disk/disktest"
	"github.com/minigame/minigame/protocol"
)

func TestFullDiskPausesARoom(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		ended := make(chan host.RoomInfo, 3)
		r := serve(t, host.Options{DataDir: dir, OnEnd: func(room host.RoomInfo, _ framework.Result) { ended <- room }})
		var full atomic.Bool
		r.disk.SetHook(func(op, _ string) error {
			if op == "write" && full.Load() {
				return syscall.ENOSPC
			}
			return nil
		})
		a, b := r.pair()
		a.call(opAlarm, "10s")
		synctest.Wait()
		a.rest()
		b.rest()
		full.Store(true)
		a.command(true, opSay, "kept")
		pass(time.Minute)
		a.hearsNothing()
		b.hearsNothing()
		equal(t, "errors", r.Stats().DiskErrors, 1)
		contains(t, r.log.String(), syscall.ENOSPC.Error())
		full.Store(false)
		await[protocol.Answer](a)
		equal(t, "diary, with the clock stopped meanwhile", a.diary(), "1 says kept;")
		a.call(opWin, "")
		room := <-ended
		synctest.Wait()
		verify(t, diaryGame(2), room.Recording)

		winner, _ := r.pair()
		talker, _ := r.pair()
		full.Store(true)
		winner.command(true, opWin, "")
		talker.command(true, opSay, "lost")
		equal(t, "reason", framework.EndReason(await[protocol.Result](winner).Reason), framework.EndFinished)
		equal(t, "reason", framework.EndReason(next[protocol.Result](talker).Reason), framework.EndAborted)
		for range 2 {
			room := <-ended
			if !errors.Is(room.Err, syscall.ENOSPC) || filepath.Base(filepath.Dir(room.Recording)) != "failed" {
				t.Fatal(room.Err, room.Recording)
			}
		}
		verify(t, diaryGame(2), room.Recording)
	})
}

func TestRoomThatCannotBeRecordedDoesNotStart(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		r := serve(t, host.Options{DataDir: dir}, diaryGame(1))
		must(t, os.Remove(filepath.Join(dir, "running")))
		p := r.greet("ann")
		p.send(anyDiary)
		equal(t, "code", next[protocol.Error](p).Code, protocol.CodeUnavailable)
		synctest.Wait()
		equal(t, "what is left", r.Residue()+len(files(t, dir, "rooms")), 0)
	})
}

func TestFailingStorageHoldsBackTheAnswer(t *testing.T) {
	bubble(t, func(t *testing.T) {
		repaired := time.Now().Add(20 * time.Second)
		storage := &spyStorage{before: func() error {
			if time.Now().Before(repaired) {
				return errors.New("the database is down")
			}
			return nil
		}}
		a, _ := serve(t, host.Options{Storage: storage}).pair()
		a.call(opCount, "")
		equal(t, "answered at", time.Until(repaired), 0)
		equal(t, "stored", stored(t, storage), "i")
	})
}

func TestStorages(t *testing.T) {
	root := t.TempDir()
	folder := host.FolderStorage{Dir: filepath.Join(root, "storage"), Sync: true}
	keys := []string{"", "a", "A", "../../escape", "/etc/passwd", "nul", "a\x00b", string(make([]byte, 1024))}
	for _, s := range []host.Storage{new(host.MemoryStorage), folder} {
		for _, key := range keys {
			must(t, s.Save(t.Context(), "../game", key, []byte("old")))
			must(t, s.Save(t.Context(), "../game", key, []byte("="+key)))
		}
		must(t, s.Save(t.Context(), "../gam", "ea", []byte("another game's")))
		for _, key := range keys {
			for _, want := range []string{"=" + key, "", ""} {
				got, err := s.Load(t.Context(), "../game", key)
				must(t, err)
				equal(t, "value", string(got), want)
				must(t, s.Save(t.Context(), "../game", key, nil))
			}
		}
	}
	equal(t, "entries beside the folder", len(files(t, root, "")), 1)
	left := files(t, root, "storage")
	equal(t, "files", len(left), 1)
	must(t, os.WriteFile(left[0], []byte("MGKV\x02"), 0o600))
	if _, err := folder.Load(t.Context(), "../gam", "ea"); !errors.Is(err, framework.ErrNewerFormat) {
		t.Fatal(err)
	}
}

// gate returns a disk hook that holds back one kind of call to recordings until
// open is called.
func gate(op string) (hook disktest.Hook, open func()) {
	opened := make(chan struct{})
	return func(got, path string) error {
		if got == op && filepath.Ext(path) == ".mgr" {
			<-opened
		}
		return nil
	}, sync.OnceFunc(func() { close(opened) })
}

func TestNothingIsSentBeforeItsStepIsSynced(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var steps atomic.Int32
		storage := new(host.MemoryStorage)
		game := hookedGame(func(framework.Input[framework.Message]) error { steps.Add(1); return nil })
		r := serve(t, host.Options{DataDir: t.TempDir(), Sync: true, Storage: storage}, game)
		a, b := r.pair()
		hook, open := gate("sync")
		defer open()
		r.disk.SetHook(hook)
		a.command(true, opCount, "")
		a.command(true, opCount, "")
		a.seq--
		a.command(true, opCount, "") // a call that comes again
		synctest.Wait()
		back, watcher := r.greet("bob"), r.greet("")
		back.send(protocol.Resume{Token: b.Token})
		watcher.send(protocol.Join{Mode: protocol.JoinWatch, Code: a.RoomID})
		signalled := make(chan error, 1)
		go func() { signalled <- r.Signal(t.Context(), a.RoomID, framework.Message{Opcode: opCount}) }()
		for _, p := range []*peer{a, back, watcher} {
			p.hearsNothing()
		}
		equal(t, "steps taken meanwhile", steps.Load(), 3)
		equal(t, "stored and signalled meanwhile", stored(t, storage)+fmt.Sprint(len(signalled)), "0")

		open()
		for _, seq := range []uint32{1, 2, 2} {
			equal(t, "answer", await[protocol.Answer](a), protocol.Answer{Seq: seq})
		}
		back.enter()
		watcher.enter()
		must(t, <-signalled)
		equal(t, "the count, of loads that saw the saves before them", stored(t, storage), "iii")
	})
}

func TestLateJoinerIsRefusedOnlyOnceThatIsStored(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(2)
		game.LateJoin = true
		r := serve(t, host.Options{DataDir: t.TempDir()}, game)
		owner, late := r.greet("ann"), r.greet("bob")
		owner.send(newDiary)
		next[protocol.Waiting](owner)
		owner.send(protocol.Begin{})
		owner.enter()
		hook, open := gate("write")
		defer open()
		r.disk.SetHook(hook)
		late.send(protocol.Join{Mode: protocol.JoinCode, Code: owner.Code, Private: []byte("unwelcome")})
		late.hearsNothing()
		open()
		late.refused(codeNo)
	})
}

func TestRoomPausesWhenTheDiskFallsBehind(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var steps atomic.Int32
		game := hookedGame(func(framework.Input[framework.Message]) error { steps.Add(1); return nil })
		game.TickRate = 10
		r := serve(t, host.Options{DataDir: t.TempDir()}, game)
		r.pair()
		hook, open := gate("write")
		defer open()
		r.disk.SetHook(hook)
		pass(20 * time.Second)
		equal(t, "ticks, which span a second", steps.Load(), 11)
		open()
		pass(time.Second - 1)
		equal(t, "ticks, with none made up", steps.Load(), 21)
	})
	bubble(t, func(t *testing.T) {
		var steps atomic.Int32
		r := serve(t, host.Options{DataDir: t.TempDir()}, hookedGame(func(framework.Input[framework.Message]) error { steps.Add(1); return nil }))
		a, _ := r.pair()
		hook, open := gate("write")
		defer open()
		r.disk.SetHook(hook)
		for range 100 {
			a.command(false, opShout, "500000")
		}
		synctest.Wait()
		equal(t, "steps that wait, of 1.5 MB each", steps.Load(), 5)
	})
}

func TestSaveIsNotedBeforeAnotherRoomSavesItsKey(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var saves atomic.Int32
		r := serve(t, host.Options{DataDir: t.TempDir(), Storage: &spyStorage{before: func() error { saves.Add(1); return nil }}})
		first, _ := r.pair()
		second, _ := r.pair()
		noted := make(chan struct{})
		r.disk.SetHook(func(op, path string) error {
			if op == "write" && filepath.Base(path) == first.RoomID+".room" {
				<-noted
			}
			return nil
		})
		first.command(true, opCount, "")
		synctest.Wait()
		second.command(true, opCount, "")
		synctest.Wait()
		before := saves.Load()
		close(noted)
		await[protocol.Answer](second)
		equal(t, "saves before the note, and after", fmt.Sprint(before, saves.Load()), "1 2")
	})
}

func TestReadOnlyFolderIsRefused(t *testing.T) {
	dir := t.TempDir()
	must(t, serve(t, host.Options{DataDir: dir}).Close())
	for _, folder := range []string{"running", "recordings", "failed", "rooms", "storage"} {
		files := new(disktest.Disk)
		files.SetHook(func(op, path string) error {
			if op == "create" && filepath.Base(filepath.Dir(path)) == folder {
				return syscall.EROFS
			}
			return nil
		})
		if _, err := host.NewOn(t.Context(), host.Options{DataDir: dir}, files); !errors.Is(err, syscall.EROFS) {
			t.Fatalf("with %s read-only: %v", folder, err)
		}
	}
	full := new(disktest.Disk)
	full.SetHook(func(op, _ string) error {
		if op == "create" {
			return syscall.ENOSPC
		}
		return nil
	})
	serveOn(t, full, host.Options{DataDir: dir})
}

func TestRoomsGoOnWithoutFreeDescriptors(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		r := serve(t, host.Options{DataDir: dir, Sync: true})
		a, _ := r.pair()
		synctest.Wait()
		r.disk.UseUpDescriptors()
		for range 300 {
			time.Sleep(10 * time.Millisecond)
			equal(t, "refused", a.call(opCount, "").Refused, false)
		}
		a.call(opWin, "")
		synctest.Wait()
		equal(t, "errors", r.Stats().DiskErrors, 0)
		equal(t, "saves", len(stored(t, host.FolderStorage{Dir: filepath.Join(dir, "storage")})), 300)
		verify(t, diaryGame(2), files(t, dir, "recordings")[0])
	})
}

func TestSaveOfAStepThatWasNeverRecordedIsNotApplied(t *testing.T) {
	bubble(t, func(t *testing.T) {
		storage := new(host.MemoryStorage)
		r := serve(t, host.Options{DataDir: t.TempDir(), Storage: storage})
		a, _ := r.pair()
		r.disk.SetHook(func(op, _ string) error {
			if op == "write" {
				return syscall.ENOSPC
			}
			return nil
		})
		a.command(true, opCount, "")
		equal(t, "reason", framework.EndReason(next[protocol.Result](a).Reason), framework.EndAborted)
		equal(t, "stored", stored(t, storage), "")
	})
}

func TestPausedRoomSendsPlayersBackToTheQueue(t *testing.T) {
	bubble(t, func(t *testing.T) {
		g := diaryGame(8)
		g.LateJoin = true
		r := serve(t, host.Options{Storage: &spyStorage{before: func() error { return errors.New("this key cannot be saved") }}}, g)
		a := r.greet("ann")
		a.send(anyDiary)
		a.enter()
		a.command(true, opCount, "")
		synctest.Wait()
		b := r.greet("bob")
		b.send(anyDiary)
		began := time.Now()
		b.frame()
		equal(t, "bob's first frame came after", time.Since(began), time.Second)
	})
}
