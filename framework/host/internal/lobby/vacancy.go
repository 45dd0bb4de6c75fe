package lobby

import (
	"container/list"
	"maps"
	"slices"
	"time"

	"github.com/minigame/minigame/framework/host/internal/message"
)

// maxRefusals is how many games may turn a ticket down before it waits for a new
// room. Each refusal is a recorded step of someone else's match.
const maxRefusals = 3

// maxRoomsTried bounds the search for a room within a ticket's window.
const maxRoomsTried = 256

// vacancies is the running rooms that take late joiners from the queue.
type vacancies struct {
	rooms map[string]*vacancy
	open  map[queueKey]*list.List // rooms with a seat that is not on offer, in the order to try them
}

type vacancy struct {
	room          message.Requester
	roomID        string
	key           queueKey
	rating        int32
	rated         bool
	free, offered int
	element       *list.Element // nil while all free seats are on offer
}

func newVacancies() vacancies {
	return vacancies{rooms: map[string]*vacancy{}, open: map[queueKey]*list.List{}}
}

// Vacancy is told how many late joiners a room would take now.
func (l *Lobby) Vacancy(update message.Vacancy) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.restoring.update(update)
	v := l.vacancies.rooms[update.RoomID]
	if v == nil {
		// A room that was restored may be of a queue that has since changed its stakes.
		if config, known := l.cfg.Queues[update.Queue]; update.Queue != "" && (!known || !maps.Equal(config.Params, update.Params)) {
			return
		}
		v = &vacancy{room: update.Room, roomID: update.RoomID, key: queueKey{update.Game, update.Queue}, rating: update.Rating, rated: update.Rated}
		l.vacancies.rooms[v.roomID] = v
	}
	v.free, v.offered = update.Free, max(v.offered-update.Answered, 0)
	l.vacancies.update(v)
	// A game that refuses everyone must not stand in front of those that do not.
	if update.Refused && v.element != nil {
		l.vacancies.open[v.key].MoveToBack(v.element)
	}
	if q := l.queues[v.key]; q != nil && v.element != nil {
		q.scheduleRound()
		if !q.closed {
			q.updateAll()
		}
	}
}

func (all *vacancies) update(v *vacancy) {
	open := all.open[v.key]
	switch hasFree := v.free > v.offered; {
	case hasFree && v.element == nil:
		if open == nil {
			open = list.New()
			all.open[v.key] = open
		}
		v.element = open.PushBack(v)
	case !hasFree && v.element != nil:
		open.Remove(v.element)
		v.element = nil
		if open.Len() == 0 {
			delete(all.open, v.key)
		}
	}
	if v.free == 0 {
		delete(all.rooms, v.roomID)
	}
}

// offerToRunningRoom sends a ticket to a room with a free seat, and reports whether there was
// one.
func (l *Lobby) offerToRunningRoom(t message.Ticket, game message.Game) bool {
	open := l.vacancies.open[queueKey{game, t.Queue}]
	if open == nil || len(t.RefusedBy) >= maxRefusals {
		return false
	}
	width := l.cfg.Queues[t.Queue].Window.Width(time.Since(t.Since))
	for next, tried := open.Front(), 0; next != nil && tried < maxRoomsTried; next, tried = next.Next(), tried+1 {
		v := next.Value.(*vacancy)
		if gap := int64(v.rating) - int64(t.Rating); v.rated && max(gap, -gap) > width {
			continue
		}
		if !slices.Contains(t.RefusedBy, v.roomID) && v.room.Request(message.Request{Kind: message.Offer, Ticket: t}) == nil {
			v.offered++
			l.vacancies.update(v)
			return true
		}
	}
	return false
}
