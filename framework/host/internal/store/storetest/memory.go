// Package storetest has the contract that every store must meet, and a store in
// memory for the tests of other parts.
package storetest

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/minigame/minigame/framework/host/internal/store"
)

// Memory is a store.Store that lasts as long as the process, closed or not. Its
// zero value is empty.
type Memory struct {
	mu    sync.Mutex
	rooms map[string]*memoryLog
}

type memoryLog struct {
	*Memory
	id        string
	found     store.Found
	recording []byte
	outcome   store.Outcome // 0 while running
	forgotten bool
}

// Create adds a room.
func (m *Memory) Create(id string, notes store.Notes) (store.Log, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.rooms == nil {
		m.rooms = map[string]*memoryLog{}
	}
	m.rooms[id] = &memoryLog{Memory: m, id: id, found: store.Found{Notes: clone(notes)}}
	return m.rooms[id], nil
}

// List returns the ids in order.
func (m *Memory) List() ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Sorted(maps.Keys(m.rooms)), nil
}

// Claim returns a listed room.
func (m *Memory) Claim(id string) (store.Log, store.Found, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.rooms[id]
	found := l.found
	found.Notes, found.Finished = clone(found.Notes), l.outcome != 0
	if found.Notices != nil {
		found.Notices = found.Notices.Clone()
	}
	return l, found, nil
}

// Prune deletes nothing.
func (*Memory) Prune(time.Duration, int64) (int, error) { return 0, nil }

// Close does nothing, for the store and for each of its logs.
func (*Memory) Close() error { return nil }

func clone(notes store.Notes) store.Notes {
	notes.Seats = slices.Clone(notes.Seats)
	return notes
}

func (l *memoryLog) change(apply func()) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	apply()
	return nil
}

func (l *memoryLog) Append(records []byte) error {
	return l.change(func() { l.recording = append(l.recording, records...) })
}

func (l *memoryLog) Note(update store.Update) error {
	return l.change(func() { l.found.Notes.Apply(update) })
}

func (l *memoryLog) Mark(trial store.Trial) error { return l.change(func() { l.found.Trial = trial }) }

func (l *memoryLog) Reset(size int64, notes store.Notes) error {
	return l.change(func() { l.recording, l.found.Notes = l.recording[:size:size], clone(notes) })
}

func (l *memoryLog) Finish(outcome store.Outcome) error {
	return l.change(func() { l.outcome = outcome })
}

func (l *memoryLog) Forget() error {
	return l.change(func() { l.forgotten, l.found = true, store.Found{Notices: l.found.Notices}; l.unlistIfDone() })
}

func (l *memoryLog) unlistIfDone() {
	if l.forgotten && l.found.Notices == nil {
		delete(l.rooms, l.id)
	}
}

func (l *memoryLog) SaveNotices(n *store.Notices) error {
	return l.change(func() { l.found.Notices = n.Clone() })
}

func (l *memoryLog) NoteGiven(number uint64) error {
	return l.change(func() { l.found.Notices.MarkGiven(number) })
}

func (l *memoryLog) DropNotices() error {
	return l.change(func() { l.found.Notices = nil; l.unlistIfDone() })
}

func (l *memoryLog) OpenComplete() (io.ReadCloser, string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.outcome != store.Complete {
		return nil, "", fs.ErrNotExist
	}
	return io.NopCloser(bytes.NewReader(l.recording)), "", nil
}

func (*memoryLog) Location(store.Outcome) string { return "" }

func (l *memoryLog) Recording() (*io.SectionReader, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.outcome == store.Failed || l.outcome == store.Discarded {
		return nil, fs.ErrNotExist
	}
	return io.NewSectionReader(bytes.NewReader(l.recording), 0, int64(len(l.recording))), nil
}
