package host_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/postgres"
)

func TestADataFolderIsImportedWithItsRunningRooms(t *testing.T) {
	var told sync.Map
	f := newFleet(t, longLease, host.Options{OnNotice: func(_ context.Context, n host.Notice) (framework.Message, error) {
		told.Store(fmt.Sprint(n.Room.ID, n.Kind), true)
		return framework.Message{}, nil
	}})
	dir := t.TempDir()
	alone := serve(t, host.Options{DataDir: dir, OnNotice: func(context.Context, host.Notice) (framework.Message, error) {
		return framework.Message{}, errors.New("not now")
	}})
	ended, _ := alone.pair()
	ended.call(opWin, "")
	a, _ := alone.pair()
	a.call(opStore, "key before")
	_, err := postgres.Import(t.Context(), f.db, dir)
	wantError(t, err, host.ErrBusy)
	must(t, alone.Close())
	for _, want := range []postgres.Imported{{Running: 1, Recordings: 1, Values: 1}, {Skipped: 3}} {
		got, err := postgres.Import(t.Context(), f.db, dir)
		must(t, err)
		equal(t, "what was imported", got, want)
	}
	_, err = postgres.Import(t.Context(), f.db, t.TempDir())
	contains(t, fmt.Sprint(err), "no data folder")

	a, view := f.add().resume(a)
	contains(t, view, "1 says key before")
	a.quietly(opStore, "key after")
	var saved string
	must(t, f.server.Connect(t).QueryRow(t.Context(), `SELECT encode(value, 'escape') FROM `+f.db.Schema+`.storage`).Scan(&saved))
	equal(t, "the saved value", saved, "key beforekey after")
	a.call(opWin, "")
	eventually(t, "both rooms' notices are given", func() bool {
		_, first := told.Load(fmt.Sprint(ended.RoomID, host.NoticeRecorded))
		_, second := told.Load(fmt.Sprint(a.RoomID, host.NoticeRecorded))
		return first && second
	})
	out := t.TempDir()
	_, err = postgres.Export(t.Context(), f.db, out)
	must(t, err)
	for _, p := range []*peer{ended, a} {
		verify(t, diaryGame(2), filepath.Join(out, p.RoomID+".mgr"))
	}
}
