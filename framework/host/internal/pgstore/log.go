package pgstore

import (
	"io"
	"io/fs"
	"slices"
	"sync/atomic"

	"github.com/minigame/minigame/framework/host/internal/store"
)

// maxGivenEntries is how often NoteGiven adds to the notices before they are saved whole.
const maxGivenEntries = 64

// roomLog is a store.SharedLog.
type roomLog struct {
	member     *member
	id         string
	notes      store.Notes
	trial      store.Trial // as in the room's own row
	given      int         // entries since the notices were saved whole; -1 if they have not been
	incomplete atomic.Bool // it was filed with a recording that is not complete

	released bool // under the member's lock

	// These belong to the writer.
	tail                  tail
	forgotten, hasNotices bool
}

func (m *member) newLog(id string) *roomLog {
	return &roomLog{member: m, id: id, given: -1, tail: tail{piece: piece{room: id}}}
}

func (l *roomLog) write(size int, apply func(*batch)) error {
	return l.member.write(write{log: l, size: size, apply: apply})
}

func (l *roomLog) Append(records []byte) error {
	return l.member.write(write{log: l, size: len(records), records: records})
}

func (l *roomLog) AppendSaving(records []byte, saves []store.Save, point store.SavePoint) error {
	if len(saves) == 0 {
		return l.Append(records)
	}
	l.notes.Apply(store.Update{Saved: point})
	notes, size := store.EncodeNotes(l.notes), len(records)
	for _, s := range saves {
		size += saveOverhead + len(s.Key) + len(s.Value)
	}
	return l.write(size+len(notes), func(b *batch) {
		l.member.tails.append(b, &l.tail, records)
		l.writeNotes(b, notes)
		for _, s := range saves {
			b.save(l.notes.Game.ID, s.Key, s.Value)
		}
	})
}

func (l *roomLog) writeNotes(b *batch, notes []byte) {
	b.add(`UPDATE rooms SET notes = $2 WHERE id = $1`, l.id, notes)
}

func (l *roomLog) Note(update store.Update) error {
	notes := l.notes
	notes.Seats = slices.Clone(notes.Seats)
	notes.Apply(update)
	encoded, seats := store.EncodeNotes(notes), l.setNotes(notes)
	return l.write(len(encoded), func(b *batch) {
		l.writeNotes(b, encoded)
		seats.write(b, l.id)
	})
}

// Recording may be called only for a room that has just been claimed, or is finished, as it
// reads only chunks.
func (l *roomLog) Recording() (*io.SectionReader, error) {
	if l.incomplete.Load() {
		return nil, fs.ErrNotExist
	}
	return l.member.openRecording(l.id)
}

func (l *roomLog) Reset(size int64, notes store.Notes) error {
	encoded, seats := store.EncodeNotes(notes), l.setNotes(notes)
	return l.write(len(encoded), func(b *batch) {
		l.tail.start = size
		b.add(`DELETE FROM chunks WHERE room = $1 AND start >= $2`, l.id, size)
		b.add(`UPDATE chunks SET data = substr(data, 1, ($2 - start)::integer)
			WHERE room = $1 AND start > $2 - $3::bigint AND start + length(data) > $2`, l.id, size, maxChunkBytes)
		l.writeNotes(b, encoded)
		seats.write(b, l.id)
	})
}

// Location is empty, as the recording is in no file.
func (*roomLog) Location(store.Outcome) string { return "" }

func (l *roomLog) Finish(outcome store.Outcome) error {
	l.incomplete.Store(outcome != store.Complete)
	l.notes = store.Notes{}
	return l.write(0, func(b *batch) {
		l.member.tails.chunk(b, &l.tail)
		b.add(`UPDATE rooms SET finished = true, code = NULL WHERE id = $1`, l.id)
		if outcome == store.Discarded {
			b.add(`DELETE FROM chunks WHERE room = $1`, l.id)
		} else {
			b.add(`INSERT INTO recordings SELECT id, $2, `+recordedSize+` FROM rooms WHERE id = $1 ON CONFLICT DO NOTHING`, l.id, outcome == store.Complete)
		}
	})
}

// Close has nothing to do. The room stays this member's until Release, or the member's Close.
func (*roomLog) Close() error { return nil }

func (l *roomLog) Release() error {
	l.member.setHeld(l.id, false)
	return l.member.write(write{log: l, releases: true, apply: func(b *batch) {
		l.member.tails.chunk(b, &l.tail)
		b.add(`UPDATE rooms SET host = NULL WHERE id = $1`, l.id)
	}})
}

// Forget does not wait, since it is called for a player who has merely moved on.
func (l *roomLog) Forget() error {
	l.member.enqueue(write{log: l, apply: func(b *batch) {
		l.forgotten = true
		if !l.deleteIfDone(b) {
			b.add(`UPDATE rooms SET notes = NULL, trial = NULL WHERE id = $1`, l.id)
			b.add(`DELETE FROM seats WHERE room = $1`, l.id)
		}
	}})
	return nil
}

func (l *roomLog) deleteIfDone(b *batch) bool {
	done := l.forgotten && !l.hasNotices
	if done {
		b.add(`DELETE FROM rooms WHERE id = $1`, l.id)
		l.member.setHeld(l.id, false)
	}
	return done
}

func (l *roomLog) SaveNotices(n *store.Notices) error {
	encoded := store.EncodeNotices(n)
	l.given = 0
	return l.write(len(encoded), func(b *batch) {
		l.hasNotices = true
		b.add(`UPDATE rooms SET notices = $2 WHERE id = $1`, l.id, encoded)
	})
}

func (l *roomLog) NoteGiven(number uint64) error {
	if l.given < 0 || l.given >= maxGivenEntries {
		return store.ErrSaveNotices
	}
	l.given++
	return l.write(0, func(b *batch) {
		b.add(`UPDATE rooms SET notices = notices || $2 WHERE id = $1`, l.id, store.EncodeGiven(number))
	})
}

func (l *roomLog) DropNotices() error {
	l.given = -1
	return l.write(0, func(b *batch) {
		l.hasNotices = false
		if !l.deleteIfDone(b) {
			b.add(`UPDATE rooms SET notices = NULL WHERE id = $1`, l.id)
		}
	})
}

func (l *roomLog) OpenComplete() (io.ReadCloser, string, error) {
	recording, err := l.Recording()
	if err != nil {
		return nil, "", err
	}
	return io.NopCloser(recording), "", nil
}
