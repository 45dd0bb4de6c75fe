package store

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/internal/codec"
	"github.com/minigame/minigame/protocol"
)

// NoticeLog is where a room's notices wait. It works after the room's log is closed,
// finished or forgotten, until the store is closed. Its methods are called one at a
// time.
type NoticeLog interface {
	// SaveNotices replaces the notices. It keeps no part of them.
	SaveNotices(n *Notices) error
	// NoteGiven does to the saved notices what [Notices.MarkGiven] does. It fails with
	// [ErrSaveNotices] where they must be saved whole instead.
	NoteGiven(number uint64) error
	// DropNotices deletes them.
	DropNotices() error
	// OpenComplete opens the recording, if it was archived as complete. Otherwise the
	// error matches fs.ErrNotExist.
	OpenComplete() (_ io.ReadCloser, location string, _ error)
}

// ErrSaveNotices asks for [NoticeLog.SaveNotices].
var ErrSaveNotices = errors.New("the notices must be saved whole")

// Notices is the notices that the embedding server has not taken yet, and the replies that
// the game has not. They are stored ahead of their steps, so some may be of steps that
// were never recorded.
type Notices struct {
	// Room has only the ID, Code, Queue, Game, ContentHash and Params, and never changes.
	Room    message.RoomInfo
	Given   uint64 // the number of the last notice that the server has taken
	Pending []message.Notice
	Replies []Reply
	Closed  bool // the room is over, and its end is among the notices
}

// Reply is the server's answer to an ask.
type Reply struct {
	framework.Reply
	Step int64 // in which the game got it; 0 if it has not
}

// MarkGiven drops the notices up to a number.
func (n *Notices) MarkGiven(number uint64) {
	for len(n.Pending) > 0 && n.Pending[0].Number <= number {
		n.Pending[0] = message.Notice{}
		n.Pending = n.Pending[1:]
	}
	n.Given = max(n.Given, number)
}

// Clone returns a copy whose two lists are its own.
func (n *Notices) Clone() *Notices {
	c := *n
	c.Pending, c.Replies = slices.Clone(n.Pending), slices.Clone(n.Replies)
	return &c
}

// A file of notices is laid out as a journal is.
var noticesFormat = fileFormat("MGNT")

const (
	entryNoticeRoom = 1 // id, code, queue, game, content hash, version, params
	entryNotices    = 2 // given, closed, notices, replies; it replaces those before
	entryGiven      = 3 // number
)

func encodeNotices(n *Notices) []byte {
	data := appendEntry(noticesFormat.Append(nil, noticesFormat.Latest), entryNoticeRoom, func(w *protocol.Writer) {
		room := &n.Room
		for _, text := range []string{room.ID, room.Code, room.Queue, room.Game.ID, room.ContentHash} {
			w.Text(text)
		}
		w.Varint32(room.Game.Version)
		w.Count(len(room.Params))
		for key, value := range room.Params {
			w.Text(key)
			w.Text(value)
		}
	})
	return appendNotices(data, n)
}

func appendNotices(dst []byte, n *Notices) []byte {
	return appendEntry(dst, entryNotices, func(w *protocol.Writer) {
		w.Uvarint64(n.Given)
		w.Bool(n.Closed)
		w.Count(len(n.Pending))
		for i := range n.Pending {
			writeNotice(w, &n.Pending[i])
		}
		w.Count(len(n.Replies))
		for i := range n.Replies {
			w.Varint64(n.Replies[i].Step)
			codec.WriteReply(w, &n.Replies[i].Reply)
		}
	})
}

func appendGiven(dst []byte, number uint64) []byte {
	return appendEntry(dst, entryGiven, func(w *protocol.Writer) { w.Uvarint64(number) })
}

func writeNotice(w *protocol.Writer, n *message.Notice) {
	w.Uint8(uint8(n.Kind))
	w.Uvarint64(n.Number)
	w.Varint64(n.Step)
	writeNoticeSeat(w, &n.Seat)
	w.Uint8(uint8(n.Why))
	codec.WriteAsk(w, &n.Ask)
	w.Count(len(n.Seats))
	for i := range n.Seats {
		writeNoticeSeat(w, &n.Seats[i])
	}
	w.Text(n.Fault)
	if w.Bool(n.Result != nil); n.Result != nil {
		codec.WriteResult(w, n.Result)
	}
}

func writeNoticeSeat(w *protocol.Writer, s *message.Seat) {
	w.Varint32(int32(s.ID))
	w.Text(s.Name)
	w.Text(s.User)
	w.Bool(s.Left)
}

// The fewest bytes that each can take.
const (
	minNoticeSize     = 16
	minNoticeSeatSize = 4
	minReplySize      = 9
	minParamSize      = 2
)

func readNotice(r *protocol.Reader) message.Notice {
	n := message.Notice{
		Kind: message.NoticeKind(r.Uint8()), Number: r.Uvarint64(), Step: r.Varint64(),
		Seat: readNoticeSeat(r), Why: framework.SeatEnd(r.Uint8()), Ask: codec.ReadAsk(r),
	}
	for range r.Count(minNoticeSeatSize) {
		n.Seats = append(n.Seats, readNoticeSeat(r))
	}
	if n.Fault = r.Text(); r.Bool() {
		n.Result = codec.ReadResult(r)
	}
	return n
}

func readNoticeSeat(r *protocol.Reader) message.Seat {
	id := framework.PlayerID(r.Varint32())
	return message.Seat{Player: framework.Player{ID: id, Name: r.Text(), IsAI: id < 0}, User: r.Text(), Left: r.Bool()}
}

// pastAnyNumber is where the numbers go on after damage, which hides how far they
// had come. The server would take a number that it has seen for a repeat.
const pastAnyNumber = 1 << 62

// decodeNotices keeps parts of data. After damage it returns no notice and no reply,
// as later entries may have dealt with them.
func decodeNotices(data []byte) (*Notices, error) {
	n, whole := new(Notices), false
	err := readEntries(data, noticesFormat, func(opcode uint16, r *protocol.Reader, checked bool) error {
		next := *n
		switch {
		case !checked:
			r.Fail(errors.New("it has no checksum"))
		case opcode == entryNoticeRoom:
			next.Room = readNoticeRoom(r)
		case opcode == entryNotices:
			next = Notices{Room: n.Room, Given: r.Uvarint64(), Closed: r.Bool()}
			for range r.Count(minNoticeSize) {
				next.Pending = append(next.Pending, readNotice(r))
			}
			for range r.Count(minReplySize) {
				next.Replies = append(next.Replies, Reply{Step: r.Varint64(), Reply: *codec.ReadReply(r)})
			}
		case opcode == entryGiven:
			next.MarkGiven(r.Uvarint64())
		}
		if r.Err() == nil {
			*n, whole = next, whole || opcode == entryNotices
		}
		return r.Err()
	})
	if err == nil && !whole {
		// The file is first written in one piece, so this is no torn last entry.
		err = fmt.Errorf("%w: it ends before its notices", protocol.ErrMalformed)
	}
	if err != nil {
		n = &Notices{Room: n.Room, Given: pastAnyNumber}
	}
	return n, err
}

func readNoticeRoom(r *protocol.Reader) (room message.RoomInfo) {
	room.ID, room.Code, room.Queue, room.Game.ID, room.ContentHash = r.Text(), r.Text(), r.Text(), r.Text(), r.Text()
	room.Game.Version = r.Varint32()
	for range r.Count(minParamSize) {
		if room.Params == nil {
			room.Params = map[string]string{}
		}
		key := r.Text()
		room.Params[key] = r.Text()
	}
	return room
}
