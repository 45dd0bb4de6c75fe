package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/preamble"
	"github.com/minigame/minigame/protocol"
)

// A journal is a room's notes as a file: a preamble, and then one frame for each
// entry. A reader skips the opcodes that it does not know.
const (
	// An entry on this channel ends with a CRC-32 of the rest of its payload. The
	// first release wrote channel 0, and its entries lack the fields in brackets.
	checkedChannel = 1
	checksumSize   = 4
)

// The opcodes of a journal's entries.
const (
	entryRoom       = 1 // code, public, [game, version, queue, rating, from the lobby, lasting]
	entrySeat       = 2 // player, user, hash of the token, [name, party, reserved]
	entrySaved      = 3 // step, count
	entryRestoring  = 4 // whether a restore begins or ends; only the first release wrote it
	entryCheckpoint = 5 // offset, step, content hash, seats
	entryForgotten  = 6 // players
)

var journalFormat, trialFormat = fileFormat("MGRM"), fileFormat("MGTR")

// fileFormat describes one kind of file in the data folder.
func fileFormat(magic string) preamble.Format {
	return preamble.Format{Magic: magic, Latest: 1, Malformed: protocol.ErrMalformed, Newer: framework.ErrNewerFormat}
}

func appendEntry(dst []byte, opcode uint16, fields func(*protocol.Writer)) []byte {
	var w protocol.Writer
	fields(&w)
	w.Uint32(crc32.ChecksumIEEE(w.Bytes()))
	return protocol.AppendFrame(dst, protocol.Frame{Channel: checkedChannel, Opcode: opcode, Payload: w.Bytes()})
}

// encodeJournal returns the shortest journal that holds n.
func encodeJournal(n Notes) []byte {
	data := appendEntry(journalFormat.Append(nil, journalFormat.Latest), entryRoom, func(w *protocol.Writer) {
		w.Text(n.Code)
		w.Bool(n.Public)
		w.Text(n.Game.ID)
		w.Varint32(n.Game.Version)
		w.Text(n.Queue)
		w.Varint32(n.Rating)
		w.Bool(n.FromLobby)
		w.Bool(n.Lasting)
	})
	return appendUpdate(data, Update{Seats: n.Seats, Saved: n.Saved, Checkpoint: n.Checkpoint})
}

func appendUpdate(dst []byte, u Update) []byte {
	for _, s := range u.Seats {
		dst = appendEntry(dst, entrySeat, func(w *protocol.Writer) {
			w.Varint32(int32(s.ID))
			w.Text(s.User)
			w.Blob(s.Token[:])
			w.Text(s.Name)
			w.Text(s.Party)
			w.Bool(s.Reserved)
		})
	}
	if u.Saved != (SavePoint{}) {
		dst = appendEntry(dst, entrySaved, func(w *protocol.Writer) {
			w.Varint64(u.Saved.Step)
			w.Uvarint32(uint32(u.Saved.Count))
		})
	}
	if u.Checkpoint != nil {
		dst = appendEntry(dst, entryCheckpoint, func(w *protocol.Writer) { writeCheckpoint(w, u.Checkpoint) })
	}
	if len(u.Forgotten) > 0 {
		dst = appendEntry(dst, entryForgotten, func(w *protocol.Writer) {
			w.Count(len(u.Forgotten))
			for _, id := range u.Forgotten {
				w.Varint32(int32(id))
			}
		})
	}
	return dst
}

func writeCheckpoint(w *protocol.Writer, c *Checkpoint) {
	w.Varint64(c.Offset)
	w.Varint64(c.Step)
	w.Text(c.ContentHash)
	w.Count(len(c.Seats))
	for _, s := range c.Seats {
		w.Varint32(int32(s.ID))
		w.Bool(s.Left)
		w.Uvarint32(s.LastSeq)
		w.Count(len(s.Answers))
		for _, a := range s.Answers {
			w.Uvarint32(a.Seq)
			w.Bool(a.Refusal != nil)
			if a.Refusal != nil {
				w.Varint32(a.Refusal.Code)
				w.Text(a.Refusal.Text)
			}
		}
	}
}

func readCheckpoint(r *protocol.Reader) *Checkpoint {
	const minSeatSize, minAnswerSize = 4, 2
	c := &Checkpoint{Offset: r.Varint64(), Step: r.Varint64(), ContentHash: r.Text()}
	for range r.Count(minSeatSize) {
		s := SeatState{ID: framework.PlayerID(r.Varint32()), Left: r.Bool(), LastSeq: r.Uvarint32()}
		for range r.Count(minAnswerSize) {
			a := Answer{Seq: r.Uvarint32()}
			if r.Bool() {
				a.Refusal = &framework.Refusal{Code: r.Varint32(), Text: r.Text()}
			}
			s.Answers = append(s.Answers, a)
		}
		c.Seats = append(c.Seats, s)
	}
	return c
}

// decodeJournal returns the notes as far as they can be read.
func decodeJournal(data []byte) (found Found, err error) {
	err = readEntries(data, journalFormat, func(opcode uint16, r *protocol.Reader, checked bool) error {
		return applyEntry(&found, opcode, r, checked)
	})
	return found, err
}

// readEntries passes on each entry of a file. A last one that is cut short or filled
// with zeros was never relied on, and is dropped.
func readEntries(data []byte, format preamble.Format, apply func(opcode uint16, r *protocol.Reader, checked bool) error) error {
	if _, _, err := format.Read(data); err != nil {
		return err
	}
	written := len(bytes.TrimRight(data, "\x00"))
	for offset := format.Size(); offset < written; {
		f, size, err := protocol.DecodeFrame(data[offset:])
		if errors.Is(err, io.ErrUnexpectedEOF) && size == 0 {
			break
		}
		checked := f.Channel == checkedChannel
		if err == nil && checked {
			f.Payload, err = withoutChecksum(f.Payload)
		}
		if err == nil {
			err = apply(f.Opcode, protocol.NewReader(f.Payload), checked)
		}
		if err != nil && offset+size > written {
			break
		} else if err != nil {
			return fmt.Errorf("the entry at byte %d: %w", offset, err)
		}
		offset += size
	}
	return nil
}

func withoutChecksum(payload []byte) ([]byte, error) {
	end := len(payload) - checksumSize
	if end < 0 || crc32.ChecksumIEEE(payload[:end]) != binary.LittleEndian.Uint32(payload[end:]) {
		return nil, fmt.Errorf("%w: its checksum is wrong", protocol.ErrMalformed)
	}
	return payload[:end], nil
}

func applyEntry(found *Found, opcode uint16, r *protocol.Reader, checked bool) error {
	n := &found.Notes
	var update Update
	switch opcode {
	case entryRoom:
		n.Code, n.Public = r.Text(), r.Bool()
		if checked {
			n.Game.ID, n.Game.Version = r.Text(), r.Varint32()
			n.Queue, n.Rating, n.FromLobby, n.Lasting = r.Text(), r.Varint32(), r.Bool(), r.Bool()
		}
	case entrySeat:
		s := Seat{ID: framework.PlayerID(r.Varint32()), User: r.Text()}
		copy(s.Token[:], r.Blob())
		if checked {
			s.Name, s.Party = r.Text(), r.Text()
			s.Reserved = r.Remaining() > 0 && r.Bool()
		}
		update.Seats = []Seat{s}
	case entrySaved:
		update.Saved = SavePoint{Step: r.Varint64(), Count: int(min(r.Uvarint32(), math.MaxInt32))}
	case entryRestoring:
		found.Trial = Trial{}
		if r.Bool() {
			found.Trial.State = Shared
		}
	case entryCheckpoint:
		update.Checkpoint = readCheckpoint(r)
	case entryForgotten:
		for range r.Count(1) {
			update.Forgotten = append(update.Forgotten, framework.PlayerID(r.Varint32()))
		}
	}
	if r.Err() == nil {
		n.Apply(update)
	}
	return r.Err()
}

// A trial has a file of its own, so that a room can mark it while its journal is
// waiting for the disk.

func encodeTrial(t Trial) []byte {
	return append(trialFormat.Append(nil, trialFormat.Latest), byte(t.State), t.Strikes)
}

// decodeTrial clears a room whose file is torn, which is no fault of the room.
func decodeTrial(data []byte) Trial {
	_, body, err := trialFormat.Read(data)
	if err != nil || len(body) < 2 {
		return Trial{}
	}
	return Trial{State: TrialState(body[0]), Strikes: body[1]}
}
