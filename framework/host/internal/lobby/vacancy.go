package lobby

import (
	"container/list"
	"slices"

	"github.com/minigame/minigame/framework/host/internal/message"
)

// maxRefusals is how many games may turn a ticket down before it waits for a new
// room. Each refusal is a recorded step of someone else's match.
const maxRefusals = 3

// vacancies is the running rooms that take late joiners from the queue.
type vacancies struct {
	rooms map[string]*vacancy
	open  map[message.Game]*list.List // of those with a seat that is not on offer, next first
}

type vacancy struct {
	roomID        string
	game          message.Game
	free, offered int
	inLine        *list.Element // nil while all free seats are on offer
}

func newVacancies() vacancies {
	return vacancies{rooms: map[string]*vacancy{}, open: map[message.Game]*list.List{}}
}

// Vacancy is told how many late joiners a room would take now.
func (l *Lobby) Vacancy(news message.Vacancy) {
	l.mu.Lock()
	defer l.mu.Unlock()
	v := l.vacancies.rooms[news.RoomID]
	if v == nil {
		v = &vacancy{roomID: news.RoomID, game: news.Game}
		l.vacancies.rooms[v.roomID] = v
	}
	v.free, v.offered = news.Free, max(v.offered-news.Answered, 0)
	l.vacancies.update(v)
	// A game that refuses everyone must not stand in front of those that do not.
	if news.Refused && v.inLine != nil {
		l.vacancies.open[v.game].MoveToBack(v.inLine)
	}
}

func (all *vacancies) update(v *vacancy) {
	line := all.open[v.game]
	switch open := v.free > v.offered; {
	case open && v.inLine == nil:
		if line == nil {
			line = list.New()
			all.open[v.game] = line
		}
		v.inLine = line.PushBack(v)
	case !open && v.inLine != nil:
		line.Remove(v.inLine)
		v.inLine = nil
		if line.Len() == 0 {
			delete(all.open, v.game)
		}
	}
	if v.free == 0 {
		delete(all.rooms, v.roomID)
	}
}

// offer sends a ticket to a room with a free seat, and reports whether there was
// one.
func (l *Lobby) offer(t message.Ticket, game message.Game) bool {
	line := l.vacancies.open[game]
	if line == nil || len(t.RefusedBy) >= maxRefusals {
		return false
	}
	for next := line.Front(); next != nil; next = next.Next() {
		v := next.Value.(*vacancy)
		listing, running := l.cfg.Directory.Rooms.Get(v.roomID)
		if running && !slices.Contains(t.RefusedBy, v.roomID) && listing.Room.Request(message.Request{Kind: message.Offer, Ticket: t}) == nil {
			v.offered++
			l.vacancies.update(v)
			return true
		}
	}
	return false
}
