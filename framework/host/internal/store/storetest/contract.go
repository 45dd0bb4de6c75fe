package storetest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/store"
)

// Contract checks a kind of store against a model. Each call of newPlace makes an
// empty place, and returns what opens it for one host after another.
func Contract(t *testing.T, newPlace func() (open func() (store.Store, error))) {
	rapid.Check(t, func(t *rapid.T) {
		m := &model{open: newPlace(), rooms: map[string]*modelRoom{}}
		m.reopen(t)
		t.Repeat(map[string]func(*rapid.T){"create": m.create, "append": m.append, "note": m.note, "mark": m.mark, "finish": m.finish, "notices": m.notices, "reopen": m.reopen})
		m.reopen(t)
		m.close(t)
	})
}

type model struct {
	open  func() (store.Store, error)
	store store.Store
	ids   []string
	rooms map[string]*modelRoom
}

type modelRoom struct {
	log       store.Log
	found     store.Found
	recording []byte
	outcome   store.Outcome
}

func must(t *rapid.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Updates draws changes to notes, some of them large.
func Updates() *rapid.Generator[store.Update] {
	id := rapid.Custom(func(t *rapid.T) framework.PlayerID { return framework.PlayerID(rapid.IntRange(-2, 4).Draw(t, "id")) })
	seat := rapid.Custom(func(t *rapid.T) store.Seat {
		return store.Seat{
			ID: id.Draw(t, "seat"), Name: rapid.String().Draw(t, "name"), User: rapid.String().Draw(t, "user"), Token: message.HashToken(rapid.String().Draw(t, "token")),
			Party: rapid.String().Draw(t, "party"), Reserved: rapid.Bool().Draw(t, "reserved"),
		}
	})
	return rapid.Custom(func(t *rapid.T) (u store.Update) {
		u.Seats = rapid.SliceOfN(seat, 0, 2).Draw(t, "seats")
		u.Forgotten = rapid.SliceOfN(id, 0, 1).Draw(t, "forgotten")
		u.Saved = store.SavePoint{Step: rapid.Int64Min(0).Draw(t, "step"), Count: rapid.IntRange(0, math.MaxInt32).Draw(t, "count")}
		if rapid.Bool().Draw(t, "checkpoint") {
			c := rapid.Make[store.Checkpoint]().Draw(t, "checkpoint")
			c.ContentHash += string(make([]byte, rapid.IntRange(0, 9000).Draw(t, "padding")))
			u.Checkpoint = &c
		}
		return u
	})
}

func (m *model) create(t *rapid.T) {
	id := rapid.StringMatching("[A-C]").Draw(t, "id")
	if m.rooms[id] != nil {
		t.Skip("the id has been used")
	}
	notes := store.Notes{Game: rapid.Make[message.Game]().Draw(t, "game"), Code: rapid.String().Draw(t, "code"), Public: rapid.Bool().Draw(t, "public")}
	notes.Queue, notes.Rating = rapid.String().Draw(t, "queue"), rapid.Int32().Draw(t, "rating")
	notes.FromLobby, notes.Lasting = rapid.Bool().Draw(t, "rated"), rapid.Bool().Draw(t, "lasting")
	notes.Apply(Updates().Draw(t, "notes"))
	log, err := m.store.Create(id, notes)
	must(t, err)
	m.ids, m.rooms[id] = append(m.ids, id), &modelRoom{log: log, found: store.Found{Notes: notes}}
}

func (m *model) running(t *rapid.T) (string, *modelRoom) {
	ids := slices.DeleteFunc(slices.Clone(m.ids), func(id string) bool { return m.rooms[id].found.Finished })
	if len(ids) == 0 {
		t.Skip("no room is running")
	}
	id := rapid.SampledFrom(ids).Draw(t, "room")
	return id, m.rooms[id]
}

func (m *model) append(t *rapid.T) {
	_, r := m.running(t)
	records := rapid.SliceOf(rapid.Byte()).Draw(t, "records")
	must(t, r.log.Append(records))
	r.recording = append(r.recording, records...)
}

func (m *model) note(t *rapid.T) {
	_, r := m.running(t)
	for _, update := range rapid.SliceOfN(Updates(), 1, 5).Draw(t, "updates") {
		must(t, r.log.Note(update))
		r.found.Notes.Apply(update)
	}
}

func (m *model) mark(t *rapid.T) {
	_, r := m.running(t)
	r.found.Trial = rapid.Make[store.Trial]().Draw(t, "trial")
	must(t, r.log.Mark(r.found.Trial))
}

// notices works on any room that is listed, finished or not.
func (m *model) notices(t *rapid.T) {
	if len(m.ids) == 0 {
		t.Skip("there is no room")
	}
	r := m.rooms[rapid.SampledFrom(m.ids).Draw(t, "room")]
	switch old := r.found.Notices; {
	case old != nil && rapid.Bool().Draw(t, "given"):
		number := rapid.Uint64Max(9).Draw(t, "number")
		old.MarkGiven(number)
		err := r.log.NoteGiven(number)
		if errors.Is(err, store.ErrSaveNotices) {
			err = r.log.SaveNotices(old)
		}
		must(t, err)
	case old != nil && rapid.Bool().Draw(t, "drop"):
		r.found.Notices = nil
		must(t, r.log.DropNotices())
	default:
		r.found.Notices = Notices().Draw(t, "notices")
		if old != nil {
			r.found.Notices.Room = old.Room
		}
		must(t, r.log.SaveNotices(r.found.Notices))
	}
}

func (m *model) finish(t *rapid.T) {
	id, r := m.running(t)
	r.outcome, r.found.Finished = rapid.SampledFrom([]store.Outcome{store.Complete, store.Failed, store.Discarded}).Draw(t, "outcome"), true
	must(t, r.log.Finish(r.outcome))
	if rapid.Bool().Draw(t, "forget") {
		must(t, errors.Join(r.log.Forget(), r.log.DropNotices()))
		m.ids = slices.DeleteFunc(m.ids, func(other string) bool { return other == id })
	}
}

func (m *model) close(t *rapid.T) {
	for _, r := range m.rooms {
		must(t, r.log.Close())
	}
	if m.store != nil {
		must(t, m.store.Close())
	}
}

// reopen is the next host, which finds all that the last one stored.
func (m *model) reopen(t *rapid.T) {
	m.close(t)
	var err error
	m.store, err = m.open()
	must(t, err)
	ids, err := m.store.List()
	must(t, err)
	if !slices.Equal(slices.Sorted(slices.Values(ids)), slices.Sorted(slices.Values(m.ids))) {
		t.Fatalf("listed %v, want %v", ids, m.ids)
	}
	for _, id := range m.ids {
		m.claim(t, id, m.rooms[id])
	}
}

func (m *model) claim(t *rapid.T, id string, r *modelRoom) {
	log, found, err := m.store.Claim(id)
	must(t, err)
	if diff := cmp.Diff(r.found, found, sameValues); diff != "" {
		t.Fatal(diff)
	}
	r.log = log
	recording, err := log.Recording()
	if r.found.Finished && r.outcome != store.Complete {
		if !errors.Is(err, fs.ErrNotExist) {
			t.Fatalf("a recording of outcome %d: %v", r.outcome, err)
		}
		return
	}
	must(t, err)
	if got, err := io.ReadAll(recording); err != nil || !slices.Equal(got, r.recording) {
		t.Fatalf("the recording holds %x, want %x: %v", got, r.recording, err)
	}
	if !r.found.Finished {
		r.recording = r.recording[:len(r.recording)-rapid.IntRange(0, len(r.recording)).Draw(t, "cut")]
		r.found.Notes.Saved = store.SavePoint{}
		must(t, log.Reset(int64(len(r.recording)), r.found.Notes))
	}
}

// sameValues compares a payload in one piece, which is many times as fast as byte by byte.
var sameValues = cmp.Options{cmpopts.EquateEmpty(), cmp.Comparer(func(a, b framework.Message) bool {
	return a.Opcode == b.Opcode && bytes.Equal(a.Payload, b.Payload)
})}
