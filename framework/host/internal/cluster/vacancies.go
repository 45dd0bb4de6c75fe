package cluster

import (
	"sync"

	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
)

// remoteLobby is the room.Queue of a cluster, in which a game's lobby may be on any host.
type remoteLobby struct{ *term }

// Reserve needs only this host's lobby, as FindSeat has checked the others.
func (l remoteLobby) Reserve(t message.Ticket, seat directory.UserSeat) bool {
	return l.Lobby.Reserve(t, seat)
}

// Queue leaves it to the ticket's gateway to find the lobby.
func (remoteLobby) Queue(t message.Ticket, game message.Game) {
	t.Peer.(*remotePeer).end(&mesh.News{Kind: mesh.SentBack, Ticket: new(mesh.Pack(t, 0, 0, 0)), Game: game})
}

func (l remoteLobby) Rematch(r message.Rematch) {
	l.mesh.ReopenCode(r, l.node.cfg.Runner.Lobby.KeepCode)
}

// Vacancy tells every host, so that one which takes over the lobby knows already.
func (l remoteLobby) Vacancy(v message.Vacancy) {
	all := &l.vacancies
	all.mu.Lock()
	defer all.mu.Unlock()
	v.Room = nil
	if all.closed {
		v = v.Withdrawn()
	}
	l.mesh.Broadcast(&mesh.Envelope{Vacancy: &v})
	if all.own == nil {
		all.own = map[string]message.Vacancy{}
	}
	v.Answered, v.Refused = 0, false
	all.own[v.RoomID] = v
	if v.Closed() {
		delete(all.own, v.RoomID)
	}
}

// vacancies is the free seats of this host's rooms, and those that each link has reported.
type vacancies struct {
	mu     sync.Mutex
	own    map[string]message.Vacancy
	closed bool

	remoteMu sync.Mutex // taken before the lobby's lock
	remote   map[string]remoteVacancy
}

type remoteVacancy struct {
	from    *mesh.Link
	vacancy message.Vacancy
}

func (all *vacancies) count() int {
	all.remoteMu.Lock()
	remote := len(all.remote)
	all.remoteMu.Unlock()
	all.mu.Lock()
	defer all.mu.Unlock()
	return remote + len(all.own)
}

func (t *term) sendVacancies(l *mesh.Link) {
	all := &t.vacancies
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, v := range all.own {
		l.Send(&mesh.Envelope{Vacancy: &v})
	}
}

// refuseOffer tells the lobbies that an offer has been refused, on behalf of a room that never
// got it.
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
		v = v.Withdrawn()
		t.mesh.Broadcast(&mesh.Envelope{Vacancy: &v})
	}
	all.own, all.closed = nil, true
}

func (t *term) receiveVacancy(from *mesh.Link, v message.Vacancy) {
	all := &t.vacancies
	all.remoteMu.Lock()
	defer all.remoteMu.Unlock()
	if earlier, known := all.remote[v.RoomID]; known && earlier.from != from {
		if v.Closed() {
			return // a late message from the host that the room has left
		}
		t.forgetVacancy(earlier.vacancy)
	}
	if all.remote == nil {
		all.remote = map[string]remoteVacancy{}
	}
	v.Room = remoteRoom{from, v.RoomID, v.Game}
	all.remote[v.RoomID] = remoteVacancy{from, v}
	if v.Closed() {
		delete(all.remote, v.RoomID)
	}
	t.Lobby.Vacancy(v)
}

func (t *term) dropVacancies(from *mesh.Link) {
	all := &t.vacancies
	all.remoteMu.Lock()
	defer all.remoteMu.Unlock()
	for _, remote := range all.remote {
		if remote.from == from {
			t.forgetVacancy(remote.vacancy)
		}
	}
}

func (t *term) forgetVacancy(v message.Vacancy) {
	t.Lobby.Vacancy(v.Withdrawn())
	delete(t.vacancies.remote, v.RoomID)
}
