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
	open  map[queueKey]*list.List // of those with a seat that is not on offer, next first
}

type vacancy struct {
	room          message.Desk
	roomID        string
	key           queueKey
	rating        int32
	rated         bool
	free, offered int
	inLine        *list.Element // nil while all free seats are on offer
}

func newVacancies() vacancies {
	return vacancies{rooms: map[string]*vacancy{}, open: map[queueKey]*list.List{}}
}

// Vacancy is told how many late joiners a room would take now.
func (l *Lobby) Vacancy(news message.Vacancy) {
	l.mu.Lock()
	defer l.mu.Unlock()
	v := l.vacancies.rooms[news.RoomID]
	if v == nil {
		// A room that was restored may be of a queue that has since changed its stakes.
		if given, known := l.cfg.Queues[news.Queue]; news.Queue != "" && (!known || !maps.Equal(given.Params, news.Params)) {
			return
		}
		v = &vacancy{room: news.Room, roomID: news.RoomID, key: queueKey{news.Game, news.Queue}, rating: news.Rating, rated: news.Rated}
		l.vacancies.rooms[v.roomID] = v
	}
	v.free, v.offered = news.Free, max(v.offered-news.Answered, 0)
	l.vacancies.update(v)
	// A game that refuses everyone must not stand in front of those that do not.
	if news.Refused && v.inLine != nil {
		l.vacancies.open[v.key].MoveToBack(v.inLine)
	}
	if q := l.queues[v.key]; q != nil && v.inLine != nil {
		if q.review(); !q.dissolved {
			q.tellAll()
		}
	}
}

func (all *vacancies) update(v *vacancy) {
	line := all.open[v.key]
	switch open := v.free > v.offered; {
	case open && v.inLine == nil:
		if line == nil {
			line = list.New()
			all.open[v.key] = line
		}
		v.inLine = line.PushBack(v)
	case !open && v.inLine != nil:
		line.Remove(v.inLine)
		v.inLine = nil
		if line.Len() == 0 {
			delete(all.open, v.key)
		}
	}
	if v.free == 0 {
		delete(all.rooms, v.roomID)
	}
}

// offer sends a ticket to a room with a free seat, and reports whether there was
// one.
func (l *Lobby) offer(t message.Ticket, game message.Game) bool {
	line := l.vacancies.open[queueKey{game, t.Queue}]
	if line == nil || len(t.RefusedBy) >= maxRefusals {
		return false
	}
	width := l.cfg.Queues[t.Queue].Window.Width(time.Since(t.Since))
	for next, tried := line.Front(), 0; next != nil && tried < maxRoomsTried; next, tried = next.Next(), tried+1 {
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
