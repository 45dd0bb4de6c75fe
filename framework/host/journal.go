package host

import (
	"errors"
	"fmt"
	"io"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// journal is what a host must know to restore a room, and a recording must not
// hold. Its file is a preamble and then frames, and only grows.
type journal struct {
	code      string
	public    bool
	seats     map[framework.PlayerID]seatEntry
	savedStep int64 // the last step of which saves were applied,
	saved     int   // and how many
	restoring bool  // a restore began, and did not end
	size      int64 // up to the end of the last whole entry
}

type seatEntry struct {
	user string
	hash tokenHash
}

const (
	journalMagic  = "MGRM"
	formatVersion = 1
	preambleSize  = 5
)

// The opcodes of a journal's entries.
const (
	entryRoom      = 1 // code, public
	entrySeat      = 2 // player, user, hash of the token
	entrySaved     = 3 // step, count
	entryRestoring = 4 // whether a restore begins or ends
)

func appendPreamble(dst []byte, magic string) []byte {
	return append(append(dst, magic...), formatVersion)
}

func checkPreamble(data []byte, magic string) error {
	switch {
	case len(data) < preambleSize || string(data[:len(magic)]) != magic:
		return fmt.Errorf("%w: it does not start with %q", protocol.ErrMalformed, magic)
	case data[len(magic)] > formatVersion:
		return fmt.Errorf("%w: format %d, but this library reads up to %d", framework.ErrNewerFormat, data[len(magic)], formatVersion)
	}
	return nil
}

func appendEntry(dst []byte, opcode uint16, fields func(*protocol.Writer)) []byte {
	var w protocol.Writer
	fields(&w)
	return protocol.AppendFrame(dst, protocol.Frame{Opcode: opcode, Payload: w.Bytes()})
}

func newJournal(r *room) []byte {
	data := appendEntry(appendPreamble(nil, journalMagic), entryRoom, func(w *protocol.Writer) {
		w.Text(r.code)
		w.Bool(r.public)
	})
	for _, s := range r.seats {
		data = appendSeatEntry(data, s)
	}
	return data
}

func appendSeatEntry(dst []byte, s *seat) []byte {
	return appendEntry(dst, entrySeat, func(w *protocol.Writer) {
		w.Varint32(int32(s.ID))
		w.Text(s.user)
		w.Blob(s.hash[:])
	})
}

func appendSavedEntry(dst []byte, step int64, count int) []byte {
	return appendEntry(dst, entrySaved, func(w *protocol.Writer) {
		w.Varint64(step)
		w.Uvarint32(uint32(count))
	})
}

func appendRestoringEntry(dst []byte, begins bool) []byte {
	return appendEntry(dst, entryRestoring, func(w *protocol.Writer) { w.Bool(begins) })
}

// parseJournal reads up to the last whole entry.
func parseJournal(data []byte) (journal, error) {
	j := journal{seats: map[framework.PlayerID]seatEntry{}, size: preambleSize}
	if err := checkPreamble(data, journalMagic); err != nil {
		return j, err
	}
	for {
		f, n, err := protocol.DecodeFrame(data[j.size:])
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return j, nil
		}
		if err == nil {
			err = j.apply(f)
		}
		if err != nil {
			return j, fmt.Errorf("the entry at byte %d: %w", j.size, err)
		}
		j.size += int64(n)
	}
}

func (j *journal) apply(f protocol.Frame) error {
	r := protocol.NewReader(f.Payload)
	switch f.Opcode {
	case entryRoom:
		j.code, j.public = r.Text(), r.Bool()
	case entrySeat:
		id, s := framework.PlayerID(r.Varint32()), seatEntry{user: r.Text()}
		copy(s.hash[:], r.Blob())
		j.seats[id] = s
	case entrySaved:
		j.savedStep, j.saved = r.Varint64(), max(int(r.Uvarint32()), 0)
	case entryRestoring:
		j.restoring = r.Bool()
	}
	return r.Err()
}
