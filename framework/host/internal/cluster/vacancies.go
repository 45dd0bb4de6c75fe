package cluster

import (
	"sync"

	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
)

// farLobby is the room.Queue of a cluster, in which a game's lobby may be on any host.
type farLobby struct{ *term }

// Reserve needs only this host's lobby. FindSeat has seen to the others.
func (l farLobby) Reserve(t message.Ticket, seat directory.UserSeat) bool {
	return l.Lobby.Reserve(t, seat)
}

// Queue leaves it to the ticket's gateway to find the lobby.
func (farLobby) Queue(t message.Ticket, game message.Game) {
	t.Peer.(*guest).end(&mesh.News{Kind: mesh.SentBack, Ticket: new(mesh.Pack(t, 0, 0, 0)), Game: game})
}

func (l farLobby) Rematch(r message.Rematch) { l.mesh.ReopenCode(r, l.node.cfg.Runner.Lobby.KeepCode) }

// Vacancy tells every host, so that one which takes over the lobby knows already.
func (l farLobby) Vacancy(v message.Vacancy) {
	all := &l.vacancies
	all.mu.Lock()
	defer all.mu.Unlock()
	if v.Room = nil; all.closed {
		v.Free = 0
	}
	l.mesh.Broadcast(&mesh.Envelope{Vacancy: &v})
	if all.own == nil {
		all.own = map[string]message.Vacancy{}
	}
	v.Answered, v.Refused = 0, false
	if all.own[v.RoomID] = v; v.Free == 0 {
		delete(all.own, v.RoomID)
	}
}

// vacancies is the free seats of this host's rooms, and who has told of the others.
type vacancies struct {
	mu     sync.Mutex
	own    map[string]message.Vacancy
	closed bool

	heardMu sync.Mutex // taken before the lobby's lock
	heard   map[string]heardVacancy
}

type heardVacancy struct {
	from    *mesh.Link
	vacancy message.Vacancy
}

func (all *vacancies) count() int {
	all.heardMu.Lock()
	heard := len(all.heard)
	all.heardMu.Unlock()
	all.mu.Lock()
	defer all.mu.Unlock()
	return heard + len(all.own)
}

func (t *term) tellVacancies(l *mesh.Link) {
	all := &t.vacancies
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, v := range all.own {
		l.Send(&mesh.Envelope{Vacancy: &v})
	}
}

// refuseOffer answers for a room that an offer has not reached.
func (t *term) refuseOffer(roomID string) {
	all := &t.vacancies
	all.mu.Lock()
	defer all.mu.Unlock()
	if v, open := all.own[roomID]; open {
		v.Answered, v.Refused = 1, true
		t.mesh.Broadcast(&mesh.Envelope{Vacancy: &v})
	}
}

// closeVacancies ends late joining from the queue.
func (t *term) closeVacancies() {
	all := &t.vacancies
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, v := range all.own {
		v.Free = 0
		t.mesh.Broadcast(&mesh.Envelope{Vacancy: &v})
	}
	all.own, all.closed = nil, true
}

func (t *term) hearVacancy(from *mesh.Link, v message.Vacancy) {
	all := &t.vacancies
	all.heardMu.Lock()
	defer all.heardMu.Unlock()
	if earlier, known := all.heard[v.RoomID]; known && earlier.from != from {
		if v.Free == 0 {
			return // the last word of the host that the room has left
		}
		t.forgetVacancy(earlier.vacancy)
	}
	if all.heard == nil {
		all.heard = map[string]heardVacancy{}
	}
	v.Room = farRoom{from, v.RoomID, v.Game}
	if all.heard[v.RoomID] = (heardVacancy{from, v}); v.Free == 0 {
		delete(all.heard, v.RoomID)
	}
	t.Lobby.Vacancy(v)
}

func (t *term) dropVacancies(from *mesh.Link) {
	all := &t.vacancies
	all.heardMu.Lock()
	defer all.heardMu.Unlock()
	for _, heard := range all.heard {
		if heard.from == from {
			t.forgetVacancy(heard.vacancy)
		}
	}
}

func (t *term) forgetVacancy(v message.Vacancy) {
	v.Free = 0
	t.Lobby.Vacancy(v)
	delete(t.vacancies.heard, v.RoomID)
}
