// Package store keeps each room's recording and notes, so that another host can
// carry the room on. storetest has the contract that every store must meet.
package store

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
)

// Store holds the rooms of one host. It is safe for concurrent use.
type Store interface {
	// Create stores a new room, whose recording is empty.
	Create(id string, notes Notes) (Log, error)
	// List returns the ids of the rooms that are running, are not yet forgotten, or
	// have notices.
	List() ([]string, error)
	// Claim takes over a listed room. Damaged notes are no error: see
	// [Found.Damage].
	Claim(id string) (Log, Found, error)
	// Prune deletes the oldest complete recordings, until none is older than age and
	// they take at most so many bytes; 0 is no limit. It spares the rooms that are
	// listed. It returns how many it has deleted, and is called one at a time.
	Prune(age time.Duration, bytes int64) (int, error)
	// Close lets another host have the store. The caller has closed its logs.
	Close() error
}

// Log is one room in a store. A call that has failed can be made again with the
// same arguments. Mark and the methods of NoticeLog may be called beside another;
// the others are called one at a time.
type Log interface {
	NoticeLog
	// Append adds records to the recording.
	Append(records []byte) error
	// Note changes the notes.
	Note(update Update) error
	// Mark replaces the room's trial. It need not outlive a power cut.
	Mark(trial Trial) error
	// Recording returns the recording as it is, to be read until Close.
	Recording() (*io.SectionReader, error)
	// Reset cuts the recording to a size and replaces the notes. A claimed room
	// needs it before Append.
	Reset(size int64, notes Notes) error
	// Location returns where the recording will be after Finish.
	Location(outcome Outcome) string
	// Finish closes the log and archives the recording. The notes stay.
	Finish(outcome Outcome) error
	// Close leaves the room as it is, for another host. It may be repeated.
	Close() error
	// Forget drops the notes of a finished room.
	Forget() error
}

// SharedLog is the [Log] of a store that several hosts use at once. Its calls wait for
// as long as the store is down, and fail only with [ErrLost].
type SharedLog interface {
	Log
	// AppendSaving is Append that also applies the saves of those records to the store's
	// own storage, all in one piece.
	AppendSaving(records []byte, saves []Save, point SavePoint) error
	// Release lets another host claim the room. No call of the log works after it.
	Release() error
}

// Save is a value for a key of a room's game.
type Save struct {
	Key   string
	Value []byte
}

var (
	// ErrLost fails a call of a room that is no longer this host's. It may have been stored.
	ErrLost = errors.New("this host no longer has the room")
	// ErrTaken fails a claim that another host has won.
	ErrTaken = errors.New("another host has the room")
)

// Outcome says what becomes of a room's recording.
type Outcome uint8

// The outcomes.
const (
	Complete  Outcome = 1 // it ends with the result
	Failed    Outcome = 2 // it could not be restored or completed
	Discarded Outcome = 3 // it holds no step, and is deleted
)

// Found is what a store has of a room.
type Found struct {
	Notes    Notes
	Trial    Trial
	Finished bool     // its recording has been archived
	Damage   error    // why Notes or Notices hold only a part
	Notices  *Notices // nil for a room that has none stored
}

// Notes is what a host must know to restore a room, beside its recording.
type Notes struct {
	Game               message.Game // zero in the notes of the first release
	Code               string
	Public             bool // it takes late joiners from Queue
	Queue              string
	Rating             int32
	FromLobby, Lasting bool
	// Seats may end with late joiners whose steps were never recorded.
	Seats      []Seat
	Saved      SavePoint
	Checkpoint *Checkpoint
}

// Seat says who is behind a player.
type Seat struct {
	ID       framework.PlayerID
	Name     string
	User     string
	Token    message.TokenHash
	Party    string
	Reserved bool // for its user's next request of the queue
}

// SavePoint is how far a room's saves have been applied: all those of earlier
// steps, and the first Count of this one.
type SavePoint struct {
	Step  int64
	Count int
}

// After reports whether p includes a save that q does not.
func (p SavePoint) After(q SavePoint) bool {
	return p.Step > q.Step || p.Step == q.Step && p.Count > q.Count
}

// Checkpoint is a keyframe of the recording, with what the host knew at that
// step. Every save up to it has been applied.
type Checkpoint struct {
	Offset      int64 // of the keyframe in the recording
	Step        int64
	ContentHash string // of the game that wrote the keyframe
	Seats       []SeatState
}

// SeatState is what the host knows of a person's seat, and a keyframe does not.
type SeatState struct {
	ID      framework.PlayerID
	Left    bool // for good, though a bot may play on
	LastSeq uint32
	Answers []Answer // to the latest calls, oldest first
}

// Answer is the answer to one call.
type Answer struct {
	Seq     uint32
	Refusal *framework.Refusal
}

// Update is a change to a room's notes. Its zero fields change nothing.
type Update struct {
	Seats      []Seat
	Saved      SavePoint
	Checkpoint *Checkpoint
	Forgotten  []framework.PlayerID // whose seats are dropped
}

// Apply changes n. A seat replaces one with its id: its token may have changed, and
// the first release also noted the late joiners that a game went on to refuse.
func (n *Notes) Apply(u Update) {
	for _, s := range u.Seats {
		if i := slices.IndexFunc(n.Seats, func(old Seat) bool { return old.ID == s.ID }); i >= 0 {
			n.Seats[i] = s
		} else {
			n.Seats = append(n.Seats, s)
		}
	}
	if len(u.Forgotten) > 0 {
		n.Seats = slices.DeleteFunc(n.Seats, func(s Seat) bool { return slices.Contains(u.Forgotten, s.ID) })
	}
	if u.Saved.After(n.Saved) {
		n.Saved = u.Saved
	}
	if u.Checkpoint != nil {
		n.Checkpoint = u.Checkpoint
	}
}

// Trial is what a restored room was doing when it last wrote this down. A host
// that finds it learns whether the room may have killed the one before.
type Trial struct {
	State   TrialState
	Strikes uint8 // earlier deaths that count against the room
}

// TrialState says whether a room's game was running.
type TrialState uint8

// The states of a trial.
const (
	Cleared TrialState = 0 // never restored, or has run well since
	Resting TrialState = 1 // restored lately, and not running now
	Shared  TrialState = 2 // being replayed, beside other rooms
	Alone   TrialState = 3 // being replayed alone
	Playing TrialState = 4 // taking a step, or running a bot, on probation
)
