package host_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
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

// failOnce returns a disk that fails one call to a file whose name ends so.
func failOnce(op, suffix string) *disktest.Disk {
	d, done := new(disktest.Disk), new(atomic.Bool)
	d.SetHook(func(o, path string) error {
		if o == op && strings.HasSuffix(path, suffix) && !done.Swap(true) {
			return syscall.EIO
		}
		return nil
	})
	return d
}

func TestNotesThatCannotBeReadOnceAreReadAgain(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		a, _ := serve(t, host.Options{DataDir: dir}).pair()
		a.call(opSay, "x")
		r := serveOn(t, failOnce("read", ".room"), host.Options{DataDir: crash(t, dir)})
		pass(time.Minute)
		r.resume(a)
	})
}

func TestReadErrorDoesNotAbortARoomThatHasEnded(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		a, _ := serve(t, host.Options{DataDir: dir}).pair()
		a.call(opWin, "")
		synctest.Wait()
		r := serveOn(t, failOnce("open", ".mgr"), host.Options{DataDir: crash(t, dir), OnEnd: func(_ host.RoomInfo, res framework.Result) {
			t.Errorf("OnEnd again, as %v", res.Reason)
		}})
		pass(time.Second)
		equal(t, "set aside", r.Stats().RoomsSetAside, 0)
	})
}

func TestReadErrorDoesNotLoseTheGameOfOldNotes(t *testing.T) {
	bubble(t, func(t *testing.T) {
		dir := t.TempDir()
		storage := new(host.MemoryStorage)
		a, _ := serve(t, host.Options{DataDir: dir, Storage: storage}).pair()
		a.call(opSay, "x")
		dir = crash(t, dir)
		// The journal as the first release writes it.
		var room, seat protocol.Writer
		room.Text("")
		room.Bool(true)
		seat.Varint32(1)
		seat.Text("")
		hash := sha256.Sum256([]byte(a.Token))
		seat.Blob(hash[:])
		data := protocol.AppendFrame([]byte("MGRM\x01"), protocol.Frame{Opcode: 1, Payload: room.Bytes()})
		data = protocol.AppendFrame(data, protocol.Frame{Opcode: 2, Payload: seat.Bytes()})
		must(t, os.WriteFile(files(t, dir, "rooms")[0], data, 0o600))
		r := serveOn(t, failOnce("read", ".mgr"), host.Options{DataDir: dir, Storage: storage})
		p, _ := r.resume(a)
		p.call(opCount, "")
		equal(t, "stored", stored(t, storage), "i")
	})
}

func TestRoomThatIsBeingRestoredKeepsItsRetiredGame(t *testing.T) {
	bubble(t, func(t *testing.T) {
		opts := host.Options{DataDir: t.TempDir()}
		r := serve(t, opts)
		r.pair()
		must(t, r.Close())
		r = serveOn(t, failOnce("read", ".mgr"), opts)
		r.RetireGame("diary", 1)
		pass(time.Minute)
		equal(t, "rooms, restoring", fmt.Sprint(r.Stats().Rooms, r.Stats().Restoring), "1 0")
	})
}

func TestNotesAreReadSideBySide(t *testing.T) {
	bubble(t, func(t *testing.T) {
		opts := host.Options{DataDir: t.TempDir()}
		r := serve(t, opts)
		for range 200 {
			r.pair()
		}
		must(t, r.Close())
		d := new(disktest.Disk)
		d.SetHook(func(op, path string) error {
			if op == "open" {
				time.Sleep(10 * time.Millisecond)
			}
			return nil
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		opts.Games = []framework.Game{diaryGame(2)}
		began := time.Now()
		h, err := host.NewOn(ctx, opts, d)
		must(t, err)
		defer h.Close()
		d.SetHook(nil)
		if took := time.Since(began); took > 2*time.Second {
			t.Fatal(took)
		}
	})
}
