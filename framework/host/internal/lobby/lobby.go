// Package lobby holds the people who wait for a match: the queue of each game,
// and the private rooms that have not begun. Tickets come in, and assignments go
// out.
package lobby

import (
	"sync"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/catalog"
	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/quota"
	"github.com/minigame/minigame/protocol"
)

// Rooms is where assignments go. It is called under the lobby's lock, so it
// neither blocks nor calls the lobby.
type Rooms interface {
	// Check says why no room could start now.
	Check() *framework.Refusal
	// Start lists the room's code and tokens in the directory before it returns.
	Start(a message.Assignment) *framework.Refusal
}

// Config is a lobby's limits and neighbours.
type Config struct {
	BotWait    time.Duration
	KeepPlace  time.Duration // for a player whose connection is lost
	Spectators int

	Catalog   *catalog.Catalog
	Directory *directory.Directory
	Quota     *quota.Book
	Rooms     Rooms
}

// Lobby is safe for concurrent use.
type Lobby struct {
	cfg Config

	mu        sync.Mutex
	closed    bool
	queues    map[message.Game]*group
	private   map[string]*group // by code
	members   map[message.Peer]*member
	tokens    map[message.TokenHash]*member
	waiting   int // members who are players
	vacancies vacancies
}

// member is a ticket that waits.
type member struct {
	message.Ticket // its Peer is nil while the player is away
	game           message.Game
	since          time.Time
	group          *group      // nil while away from a queue
	expiry         *time.Timer // while away
}

// New returns an empty lobby.
func New(cfg Config) *Lobby {
	return &Lobby{
		cfg: cfg, queues: map[message.Game]*group{}, private: map[string]*group{},
		members: map[message.Peer]*member{}, tokens: map[message.TokenHash]*member{}, vacancies: newVacancies(),
	}
}

// Queue offers a ticket to a running room that has a free seat, or has it wait
// for a new one. The game must be in the catalog. A refusal goes to the peer,
// here and below.
func (l *Lobby) Queue(t message.Ticket, game message.Game) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t.Peer.Active() {
		l.queue(&member{Ticket: t, game: game, since: time.Now()})
	}
}

func (l *Lobby) queue(m *member) {
	lease, refusal := l.lease(m.game)
	if refusal != nil {
		m.Peer.Fail(refusal)
		return
	}
	defer lease.Release()
	if l.offer(m.Ticket, m.game) {
		return
	}
	if g := l.groupFor(m, true); g != nil {
		g.addPlayer(m)
	}
}

// Create opens a private room.
func (l *Lobby) Create(t message.Ticket, game message.Game, params map[string]string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !t.Peer.Active() {
		return
	}
	m := &member{Ticket: t, game: game, since: time.Now()}
	if g := l.groupFor(m, false); g != nil {
		g.params = params
		g.addPlayer(m)
	}
}

// groupFor returns the queue of m's game or a new private room, or refuses m.
func (l *Lobby) groupFor(m *member, queue bool) *group {
	if refusal := l.cfg.Rooms.Check(); refusal != nil {
		m.Peer.Fail(refusal)
		return nil
	}
	if g := l.queues[m.game]; g != nil && queue {
		return g
	}
	lease, refusal := l.lease(m.game)
	if refusal != nil {
		m.Peer.Fail(refusal)
		return nil
	}
	g := &group{lobby: l, game: m.game, lease: lease}
	if queue {
		l.queues[m.game] = g
	} else {
		g.code = l.cfg.Directory.NewCode(m.game)
		l.private[g.code] = g
	}
	return g
}

func (l *Lobby) lease(game message.Game) (catalog.Lease, *framework.Refusal) {
	if l.closed {
		return catalog.Lease{}, message.Stopping
	}
	lease, ok := l.cfg.Catalog.Lease(game)
	if !ok {
		return lease, message.Retired
	}
	return lease, nil
}

// Join adds a ticket to a private room, and reports false if no room with that
// code is waiting.
func (l *Lobby) Join(t message.Ticket, code string, watch bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch g := l.private[code]; {
	case g == nil:
		return false
	case !t.Peer.Active():
	case watch:
		g.addSpectator(&member{Ticket: t, game: g.game})
	default:
		g.addPlayer(&member{Ticket: t, game: g.game, since: time.Now()})
	}
	return true
}

// Begin starts the match of the private room that peer owns. It reports false if
// peer is not waiting at all.
func (l *Lobby) Begin(peer message.Peer) (waiting bool, _ *framework.Refusal) {
	l.mu.Lock()
	defer l.mu.Unlock()
	m := l.members[peer]
	switch {
	case m == nil:
		return false, NotOwner
	case !m.group.isOwner(m):
		return true, NotOwner
	case !m.group.canBegin():
		return true, message.Refuse(protocol.CodeOutOfPlace, "the game has no bots, and needs %d players", m.group.lease.Game().MinPlayers)
	}
	m.group.begin()
	return true, nil
}

// NotOwner refuses a Begin.
var NotOwner = message.Refuse(protocol.CodeOutOfPlace, "only the owner of a private room can begin its match")

// DismissRetired refuses those who wait for a version that is no longer served.
func (l *Lobby) DismissRetired() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, g := range l.groups() {
		if g.lease.Retired() {
			g.dissolve(message.Retired)
		}
	}
}

// Close refuses all who wait, and all who come later.
func (l *Lobby) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	for _, g := range l.groups() {
		g.dissolve(message.Stopping)
	}
	for _, m := range l.tokens {
		l.giveUpPlace(m)
	}
}

func (l *Lobby) groups() []*group {
	var all []*group
	for _, g := range l.queues {
		all = append(all, g)
	}
	for _, g := range l.private {
		all = append(all, g)
	}
	return all
}

// Count returns how many players wait, and how many entries of any kind the
// lobby holds.
func (l *Lobby) Count() (waiting, entries int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.waiting, len(l.queues) + len(l.private) + len(l.members) + len(l.tokens) + len(l.vacancies.rooms)
}
