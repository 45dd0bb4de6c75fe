package message

import "github.com/minigame/minigame/framework"

// RoomInfo is host.RoomInfo. Its Params are shared, and nobody may change them.
type RoomInfo struct {
	ID, Code, Queue       string
	Game                  Game
	ContentHash           string
	Lasting               bool
	Stage                 Stage
	Seats                 []Seat
	FreeSeats, Spectators int
	Params                map[string]string
	Recording             string
	Err                   error
}

// Stage is host.Stage.
type Stage uint8

// The stages.
const (
	Gathering Stage = 1
	Running   Stage = 2
	Restoring Stage = 3
	Ended     Stage = 4
)

// Seat is host.Seat.
type Seat struct {
	framework.Player
	User, Token     string
	Private         []byte
	Presence        framework.Presence
	Connected, Left bool
}

// RoomSeat is a seat of a room.
type RoomSeat struct {
	RoomID string
	Seat
}

// NoticeKind is host.NoticeKind. Stores keep its numbers.
type NoticeKind uint8

// The kinds of notice.
const (
	NoticeStarted   NoticeKind = 1
	NoticeSeated    NoticeKind = 2
	NoticeSeatEnded NoticeKind = 3
	NoticeAsk       NoticeKind = 4
	NoticeEnded     NoticeKind = 5
	NoticeLost      NoticeKind = 6
	NoticeRecorded  NoticeKind = 7
)

// Notice is one event in a room that the embedding server must learn of. Of its seats, only
// Player, User and Left are stored.
type Notice struct {
	Kind   NoticeKind
	Number uint64
	Step   int64 // that must be stored before the notice is delivered
	Seat   Seat
	Why    framework.SeatEnd
	Ask    framework.Ask
	Seats  []Seat // at the start and at the end
	Result *framework.Result
	Fault  string // that ended the room
}
