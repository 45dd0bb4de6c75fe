package host

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
)

// Seat is a player as the embedding server knows them.
type Seat struct {
	_ struct{}
	// Player has the Name and IsAI that the embedder chooses. The host gives the ID.
	framework.Player
	User    string // as Options.Authenticate set it
	Private []byte // for the rules; not given back
	Token   string // only in what StartRoom and AddSeat return, for a person

	// The host fills in the rest. In a [Notice], Presence and Connected are zero.
	RoomID    string
	Presence  framework.Presence
	Connected bool // a person's connection holds the seat; never for a bot
	Left      bool // for good, though a bot may have taken over
}

// Stage is how far a room has come.
type Stage uint8

// The stages of a room.
const (
	// StageGathering is a private room that has not begun. It has a code, and no id yet.
	StageGathering Stage = 1
	// StageRunning is a match under way.
	StageRunning Stage = 2
	// StageRestoring is a room of an earlier host that is not running yet. Its seats may include
	// some that have ended.
	StageRestoring Stage = 3
	// StageEnded is a room whose match is over. Only hooks see it.
	StageEnded Stage = 4
)

// String returns the stage's name, such as "running".
func (s Stage) String() string { return nameOf(s, "gathering", "running", "restoring", "ended") }

func nameOf[T ~uint8](v T, namesFromOne ...string) string {
	if v == 0 || int(v) > len(namesFromOne) {
		return fmt.Sprintf("unknown(%d)", uint8(v))
	}
	return namesFromOne[v-1]
}

// RoomInfo describes a room. It is the receiver's to keep.
type RoomInfo struct {
	_           struct{}
	ID          string
	Code        string // of a private room, or one that the server made with a code
	Queue       string // the named queue that it belongs to, if any
	GameID      string
	Version     int32
	ContentHash string
	Stage       Stage
	Lasting     bool   // it goes on without people; not given in a [Notice]
	Seats       []Seat // with those who have left, unless the game has forgotten them
	FreeSeats   int    // for people who would join now
	Spectators  int
	Params      map[string]string
	// Recording is where the recording is moved once Options.OnEnd has returned,
	// or empty without a data folder, as in a cluster. Only StartRoom, OnStart, OnEnd and
	// [NoticeRecorded] give it.
	Recording string
	// Err is the failure of the game, the disk or the storage that ended the room,
	// or why it could not be restored.
	Err error
}

func publicInfo(r message.RoomInfo) RoomInfo {
	info := RoomInfo{
		ID: r.ID, Code: r.Code, Queue: r.Queue, GameID: r.Game.ID, Version: r.Game.Version, ContentHash: r.ContentHash, Stage: Stage(r.Stage), Lasting: r.Lasting,
		FreeSeats: r.FreeSeats, Spectators: r.Spectators, Params: maps.Clone(r.Params), Recording: r.Recording, Err: r.Err,
	}
	for _, s := range r.Seats {
		info.Seats = append(info.Seats, publicSeat(r.ID, s))
	}
	return info
}

func publicSeat(roomID string, s message.Seat) Seat {
	return Seat{Player: s.Player, User: s.User, Token: s.Token, RoomID: roomID, Presence: s.Presence, Connected: s.Connected, Left: s.Left}
}

// Rooms returns every room that is gathering, running or being restored, sorted by id and then
// by code. It waits for no room, but its cost grows with their number. A code lets in anyone
// whom Admit does not refuse, so show players only the codes that they may use.
//
// In a cluster, Rooms, [Host.Room] and [Host.Seats] ask the other hosts and the database, and
// wait up to a second for each. While the database is down, they miss the rooms that no live
// host has.
func (h *Host) Rooms() []RoomInfo {
	found := h.rooms.DescribeAll()
	running := map[string]bool{} // by code
	for _, info := range found {
		running[info.Code] = running[info.Code] || info.Stage != message.Gathering
	}
	var all []RoomInfo
	for _, info := range found {
		if info.Stage != message.Gathering || !running[info.Code] { // it may have begun just now
			all = append(all, publicInfo(info))
		}
	}
	slices.SortFunc(all, func(a, b RoomInfo) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Code, b.Code)) })
	return all
}

// Room returns the room with this id, if it is running or being restored.
func (h *Host) Room(id string) (RoomInfo, bool) {
	info, ok := h.rooms.Describe(id)
	return publicInfo(info), ok
}

// Seats returns the seats that a user has in running rooms, and in those being restored,
// connected or not, the latest last.
func (h *Host) Seats(user string) []Seat {
	var seats []Seat
	for _, s := range h.rooms.SeatsOf(user) {
		seats = append(seats, publicSeat(s.RoomID, s.Seat))
	}
	return seats
}

// StateText returns the whole state of a room's match as text, including what players must not
// see. It waits and fails as [Host.Signal] does.
func (h *Host) StateText(ctx context.Context, roomID string) (string, error) {
	outcome, err := h.rooms.Order(ctx, roomID, message.Order{Kind: message.Print})
	return outcome.Text, err
}
