package room

import (
	"errors"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/store"
)

// summary is what other goroutines may know of a room, without waiting for one that
// is busy, paused or stuck. It never changes.
type summary struct {
	stage            message.Stage
	contentHash      string
	params           map[string]string
	seats            []seatSummary
	free, spectators int
	err              error
}

type seatSummary struct {
	seat            *seat // for its Player and its user, which never change
	presence        framework.Presence
	connected, left bool
}

func (s *seat) summary() seatSummary { return seatSummary{s, s.presence, s.peer != nil, s.left} }

func (s seatSummary) info() message.Seat {
	return message.Seat{Player: s.seat.Player, User: s.seat.user, Presence: s.presence, Connected: s.connected, Left: s.left}
}

func (r *room) summarize() *summary {
	s := &summary{stage: message.Running, params: r.params, free: r.freeSeats(), spectators: len(r.spectators), seats: make([]seatSummary, len(r.seats))}
	if r.game != nil {
		s.contentHash = r.game.ContentHash
	}
	for i, seat := range r.seats {
		s.seats[i] = seat.summary()
	}
	return s
}

func (r *room) publish() { r.summary.Store(r.summarize()) }

// publishSpectators spares a room with many seats the work of listing them.
func (r *room) publishSpectators() {
	if old := r.summary.Load(); old != nil {
		s := *old
		s.spectators = len(r.spectators)
		r.summary.Store(&s)
	}
}

var errUnread = errors.New("its recording could not be read yet")

// publishFound describes a room that is being restored, as far as its notes and the
// header of its recording go.
func (r *room) publishFound() {
	a := r.adoption
	s := &summary{stage: message.Restoring, err: errUnread}
	if h := a.header; h != nil {
		s.contentHash, s.params, s.err = h.ContentHash, h.Config.Params, nil
	}
	for _, noted := range a.found.Notes.Seats {
		s.seats = append(s.seats, seatSummary{seat: newSeat(noted.ID, noted.Name, noted.User), presence: framework.Dropped})
	}
	r.summary.Store(s)
}

// Describe returns how the room stood at its last change.
func (r *room) Describe() (message.RoomInfo, bool) {
	s := r.summary.Load()
	if s == nil {
		return message.RoomInfo{}, false
	}
	return r.describe(s), true
}

func (r *room) describe(s *summary) message.RoomInfo {
	info := message.RoomInfo{
		ID: r.id, Code: r.code, Queue: r.queue, Game: r.key, ContentHash: s.contentHash, Stage: s.stage, Lasting: r.lasting,
		FreeSeats: s.free, Spectators: s.spectators, Params: s.params, Err: s.err, Seats: make([]message.Seat, len(s.seats)),
	}
	for i, seat := range s.seats {
		info.Seats[i] = seat.info()
	}
	return info
}

// info is Describe for the room's own goroutine.
func (r *room) info(outcome store.Outcome) message.RoomInfo {
	info := r.describe(r.summarize())
	info.Err = r.fault
	if r.over() {
		info.Stage = message.Ended
	}
	if r.stored != nil {
		info.Recording = r.stored.Location(outcome)
	}
	return info
}
