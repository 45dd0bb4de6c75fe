package store_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/disk/disktest"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/framework/host/internal/store/storetest"
	"github.com/minigame/minigame/internal/proptest"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(dir string, files *disktest.Disk) (store.Store, error) {
	return store.OpenFolder(store.FolderOptions{Dir: dir, Sync: true, Disk: files, Brief: files})
}

func TestMemoryMeetsTheContract(t *testing.T) {
	storetest.Contract(t, func() func() (store.Store, error) {
		m := new(storetest.Memory)
		return func() (store.Store, error) { return m, nil }
	})
}

// With Sync, the folder meets it across a power cut as well, but for the marks.
func TestFolderMeetsTheContract(t *testing.T) {
	storetest.Contract(t, func() func() (store.Store, error) {
		dir, files := t.TempDir(), new(disktest.Disk)
		return func() (store.Store, error) {
			for _, path := range files.Unsynced() {
				if filepath.Ext(path) != ".try" {
					t.Errorf("%s was not synced", path)
				}
			}
			return open(dir, files)
		}
	})
}

func TestFailedNoteLeavesNothingBehindTheNext(t *testing.T) {
	dir, files := t.TempDir(), new(disktest.Disk)
	s := must(open(dir, files))
	defer s.Close()
	log := must(s.Create("A", store.Notes{}))
	defer log.Close()
	files.SetHook(func(op, _ string) error {
		if op == "write" {
			return syscall.ENOSPC
		}
		return nil
	})
	if err := log.Note(store.Update{Seats: []store.Seat{{User: strings.Repeat("\x01", 500)}}}); !errors.Is(err, syscall.ENOSPC) {
		t.Fatal(err)
	}
	files.SetHook(nil)
	must(0, log.Note(store.Update{Saved: store.SavePoint{Step: 1}}))
	if _, found, err := s.Claim("A"); err != nil || found.Damage != nil || found.Notes.Saved.Step != 1 {
		t.Fatal(found, err)
	}
}

func TestJournalDoesNotGrowWithARoomsAge(t *testing.T) {
	dir := t.TempDir()
	s := must(open(dir, new(disktest.Disk)))
	defer s.Close()
	log := must(s.Create("A", store.Notes{}))
	defer log.Close()
	for step := range int64(200) {
		must(0, log.Note(store.Update{Checkpoint: &store.Checkpoint{Step: step, ContentHash: strings.Repeat("x", 1000)}}))
	}
	if size := must(os.Stat(filepath.Join(dir, "rooms", "A.room"))).Size(); size > 20<<10 {
		t.Fatalf("%d bytes", size)
	}
}

func TestNextHostSyncsWhatAKilledOneHadOnlyWritten(t *testing.T) {
	dir, files := t.TempDir(), new(disktest.Disk)
	s := must(open(dir, files))
	log := must(s.Create("A", store.Notes{}))
	files.SetHook(func(op, _ string) error {
		if op == "sync" {
			files.Kill()
		}
		return nil
	})
	if err := errors.Join(log.Append([]byte("step")), log.Close(), s.Close()); !errors.Is(err, disktest.ErrDead) {
		t.Fatal(err)
	}
	files = files.Restart()
	s = must(open(dir, files))
	defer s.Close()
	log, _, err := s.Claim("A")
	if must(0, errors.Join(err, log.Reset(4, store.Notes{}), log.Close())); len(files.Unsynced()) > 0 {
		t.Fatal(files.Unsynced())
	}
}

func TestClosedFolderForgetsNothing(t *testing.T) {
	dir := t.TempDir()
	s := must(open(dir, new(disktest.Disk)))
	log := must(s.Create("A", store.Notes{}))
	must(0, errors.Join(log.Finish(store.Complete), s.Close(), log.Forget()))
	must(os.Stat(filepath.Join(dir, "rooms", "A.room")))
}

func TestNotesOfANewerFormatAreLeftAlone(t *testing.T) {
	dir := t.TempDir()
	s := must(open(dir, new(disktest.Disk)))
	defer s.Close()
	must(0, os.WriteFile(filepath.Join(dir, "rooms", "A.room"), []byte("MGRM\x02"), 0o600))
	if _, _, err := s.Claim("A"); !errors.Is(err, framework.ErrNewerFormat) {
		t.Fatal(err)
	}
}

func TestTornLastEntryIsDropped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var before store.Notes
		before.Apply(storetest.Updates().Draw(t, "notes"))
		last := store.AppendUpdate(nil, store.Update{Seats: []store.Seat{{ID: 9, User: rapid.String().Draw(t, "user")}}})
		kept := rapid.IntRange(0, len(last)-5).Draw(t, "kept")
		data := append(store.EncodeJournal(before), last[:kept]...)
		found, err := store.DecodeJournal(append(data, make([]byte, rapid.IntRange(0, 2*len(last)).Draw(t, "zeros"))...))
		if diff := cmp.Diff(before, found.Notes, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}

const (
	firstRelease = "MGRM\x01\x00\x01\x00\x03\x01C\x01\x00\x02\x00\x04\x02\x01u\x00\x00\x03\x00\x02\x04\x01\x00\x04\x00\x01\x01"
	checked      = "MGRM\x01" +
		"\x01\x01\x00\x0e\x01\x43\x01\x01\x67\x06\x00\x00\x00\x00\xe2\xfd\x3b\x1b" +
		"\x01\x03\x00\x06\x04\x01\x6d\xe7\xb2\x52" +
		"\x01\x05\x00\x15\x08\x0a\x01\x68\x01\x02\x01\x07\x02\x06\x00\x07\x01\x10\x02\x6e\x6f\x43\x4c\xde\x72"
)

func TestJournalBytes(t *testing.T) {
	notes := store.Notes{Code: "C", Public: true, Seats: []store.Seat{{ID: 1, User: "u"}}, Saved: store.SavePoint{Step: 2, Count: 1}}
	found := must(store.DecodeJournal([]byte(firstRelease)))
	if diff := cmp.Diff(store.Found{Notes: notes, Trial: store.Trial{State: store.Shared}}, found); diff != "" {
		t.Error(diff)
	}
	notes.Game, notes.Seats = message.Game{ID: "g", Version: 3}, nil
	notes.Checkpoint = &store.Checkpoint{Offset: 4, Step: 5, ContentHash: "h", Seats: []store.SeatState{
		{ID: 1, Left: true, LastSeq: 7, Answers: []store.Answer{{Seq: 6}, {Seq: 7, Refusal: &framework.Refusal{Code: 8, Text: "no"}}}},
	}}
	if got := string(store.EncodeJournal(notes)); got != checked {
		t.Errorf("got %q", got)
	}
}

func FuzzJournal(f *testing.F) {
	f.Add([]byte(firstRelease))
	f.Add([]byte(checked))
	f.Fuzz(func(t *testing.T, data []byte) {
		var found store.Found
		var err error
		proptest.BoundAlloc(t, len(data), 8<<10, func() { found, err = store.DecodeJournal(data) })
		if err != nil {
			return
		}
		again, err := store.DecodeJournal(store.EncodeJournal(found.Notes))
		if diff := cmp.Diff(found.Notes, again.Notes); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}

// The test's disk refuses, as Windows does, to replace a file that is open.
func TestValueIsLoadedWhileItIsSaved(t *testing.T) {
	for _, value := range []string{"new", ""} {
		files := new(disktest.Disk)
		values := store.Values{Dir: t.TempDir(), Disk: files}
		must(0, values.Save(t.Context(), "game", "key", []byte("old")))
		reading, saved := make(chan struct{}), make(chan struct{})
		files.SetHook(func(op, _ string) error {
			if op == "read" {
				close(reading)
				select {
				case <-saved:
				case <-time.After(100 * time.Millisecond): // the save is waiting, as it should
				}
			}
			return nil
		})
		var loading sync.WaitGroup
		loading.Go(func() {
			if got, err := values.Load(t.Context(), "game", "key"); string(got) != "old" {
				t.Errorf("loaded %q: %v", got, err)
			}
		})
		<-reading
		if err := values.Save(t.Context(), "game", "key", []byte(value)); err != nil {
			t.Error(err)
		}
		close(saved)
		loading.Wait()
	}
}
