// Package lobby holds the people who wait for a match: the queues of each game,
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
	KeepCode   time.Duration // after a match, for playing again
	RoomWait   time.Duration // for a public room that is on its way back
	Spectators int
	Queues     map[string]QueueRules // by name

	Catalog   *catalog.Catalog
	Directory *directory.Directory
	Quota     *quota.Accounts
	Rooms     Rooms
	// OnEmpty is called with the code of a private room that everyone has left, under the
	// lobby's lock. It may be nil.
	OnEmpty func(code string)
	// RoomsMoving reports whether rooms of a game may be between hosts, and have been for less
	// than RoomWait. It is called under the lobby's lock, and may be nil.
	RoomsMoving func(message.Game) bool
}

// Lobby is safe for concurrent use.
type Lobby struct {
	cfg Config

	mu         sync.Mutex
	closed     bool
	queues     map[queueKey]*queue
	rematches  map[string]*rematch // by code
	reclaimers map[directory.Reservation]*member
	private    map[string]*privateRoom // by code
	members    map[message.Peer]*member
	tokens     map[message.TokenHash]*member
	waiting    int // members who are players
	vacancies  vacancies
	restoring  restoringRooms
}

// member is a ticket that waits.
type member struct {
	message.Ticket // its Peer is nil while the player is away
	game           message.Game
	joinedAt       time.Time
	room           *privateRoom // its private room, if any
	entry          *entry       // in a queue, unless it is away or in a private room
	expiry         *time.Timer  // while away
}

// New returns an empty lobby.
func New(cfg Config) *Lobby {
	return &Lobby{
		cfg: cfg, queues: map[queueKey]*queue{}, private: map[string]*privateRoom{}, rematches: map[string]*rematch{},
		members: map[message.Peer]*member{}, tokens: map[message.TokenHash]*member{}, vacancies: newVacancies(),
		reclaimers: map[directory.Reservation]*member{}, restoring: restoringRooms{},
	}
}

// Queue offers a ticket to a running room that has a free seat, or has it wait
// for a new one. The game must be in the catalog. A refusal goes to the peer,
// here and below.
func (l *Lobby) Queue(t message.Ticket, game message.Game) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t.Since.IsZero() {
		t.Since = time.Now()
	}
	if l.admitOrReclaim(t, game) {
		l.enqueue(&member{Ticket: t, game: game})
	}
}

// admitOrReclaim reports whether a ticket should wait for a new seat. A ticket with Reclaim
// first cancels its user's other waiting ticket, and goes to her seat if she has one. Every seat
// for such a ticket is listed under the lobby's lock, so she cannot get two.
func (l *Lobby) admitOrReclaim(t message.Ticket, game message.Game) bool {
	if !t.Peer.Active() {
		return false
	}
	if t.Reclaim {
		l.endWait(directory.Reservation{User: t.User, Game: game})
	}
	return !t.Reclaim || !l.cfg.Directory.Users.Reclaim(t, game)
}

// EndWait cancels a user's waiting ticket that has Reclaim, because she has a newer one on
// another host.
func (l *Lobby) EndWait(of directory.Reservation) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.endWait(of)
}

// Waiter returns the peer of the ticket that EndWait would cancel, or nil.
func (l *Lobby) Waiter(of directory.Reservation) message.Peer {
	l.mu.Lock()
	defer l.mu.Unlock()
	if m := l.reclaimers[of]; m != nil {
		return m.Peer
	}
	return nil
}

func (l *Lobby) endWait(of directory.Reservation) {
	if earlier := l.reclaimers[of]; earlier != nil {
		l.withdraw(earlier)
	}
}

// Reserve is admitOrReclaim for a running room that is about to seat a ticket. If it reports
// true, it has added the seat to the directory's Users, and the room must remove it.
func (l *Lobby) Reserve(t message.Ticket, seat directory.UserSeat) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	admitted := l.admitOrReclaim(t, seat.Game)
	if admitted {
		l.cfg.Directory.Users.Add(t.User, seat)
	}
	return admitted
}

func (l *Lobby) enqueue(m *member) {
	lease, refusal := l.lease(m.game)
	if refusal != nil {
		m.Peer.Fail(refusal)
		return
	}
	defer lease.Release()
	if l.offerToRunningRoom(m.Ticket, m.game) {
		return
	}
	q, refusal := l.queueFor(queueKey{m.game, m.Queue})
	if refusal != nil {
		m.Peer.Fail(refusal)
		return
	}
	m.entry = &entry{queue: q, members: []*member{m}, since: m.Since, rating: m.Rating}
	l.waiting++
	l.register(m)
	q.add(m.entry)
}

// Create opens a private room, under a new code unless it is given one.
func (l *Lobby) Create(t message.Ticket, game message.Game, params map[string]string, code string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.admitOrReclaim(t, game) {
		return
	}
	if g := l.newPrivateRoom(t, game, params); g != nil {
		g.code = l.cfg.Directory.ListCode(game, code)
		g.open(t)
	}
}

// newPrivateRoom returns a private room without a code, or refuses t.
func (l *Lobby) newPrivateRoom(t message.Ticket, game message.Game, params map[string]string) *privateRoom {
	lease, refusal := l.leaseForRoom(game)
	if refusal != nil {
		t.Peer.Fail(refusal)
		return nil
	}
	return &privateRoom{waitlist: waitlist{lobby: l, lease: lease}, game: game, params: params}
}

// leaseForRoom is lease for those who will need a new room.
func (l *Lobby) leaseForRoom(game message.Game) (catalog.Lease, *framework.Refusal) {
	if refusal := l.cfg.Rooms.Check(); refusal != nil {
		return catalog.Lease{}, refusal
	}
	return l.lease(game)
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
	return l.join(t, code, watch)
}

func (l *Lobby) join(t message.Ticket, code string, watch bool) bool {
	g := l.private[code]
	switch {
	case g == nil:
		return false
	case watch && t.Peer.Active():
		g.addSpectator(&member{Ticket: t, game: g.game})
	case watch:
	case g.entry != nil:
		t.Peer.Fail(message.Refuse(protocol.CodeRoomFull, "the party has gone to a queue"))
	default:
		g.away++ // which keeps it open, should t replace its only player
		admitted := l.admitOrReclaim(t, g.game)
		g.away--
		if admitted && !g.closed {
			g.addPlayer(&member{Ticket: t, game: g.game, joinedAt: time.Now()})
		}
		g.closeIfEmpty()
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
	case m.room == nil || !m.room.isOwner(m):
		return true, NotOwner
	case !m.room.canBegin():
		return true, message.Refuse(protocol.CodeOutOfPlace, "the game has no bots, and needs %d players", m.room.lease.Game().MinPlayers)
	}
	m.room.begin()
	return true, nil
}

// NotOwner refuses a Begin.
var NotOwner = message.Refuse(protocol.CodeOutOfPlace, "only the owner of a private room can begin its match")

// DismissRetired refuses those who wait for a version that is no longer served.
func (l *Lobby) DismissRetired() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closeWhere(message.Retired, catalog.Lease.Retired)
}

func (l *Lobby) closeWhere(why *framework.Refusal, applies func(catalog.Lease) bool) {
	for _, q := range l.queues {
		if applies(q.lease) {
			q.close(why)
		}
	}
	for _, g := range l.private {
		if applies(g.lease) {
			g.close(why)
		}
	}
}

// Close refuses all who wait, and all who come later.
func (l *Lobby) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.closeWhere(message.Stopping, func(catalog.Lease) bool { return true })
	for code := range l.rematches {
		l.dropRematch(code)
	}
	for _, m := range l.tokens {
		l.giveUpPlace(m)
	}
}

// Describe returns the private room that waits under a code.
func (l *Lobby) Describe(code string) (message.RoomInfo, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if g := l.private[code]; g != nil {
		return g.describe(), true
	}
	return message.RoomInfo{}, false
}

// DescribeAll returns the private rooms that have not begun.
func (l *Lobby) DescribeAll() (all []message.RoomInfo) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, g := range l.private {
		all = append(all, g.describe())
	}
	return all
}

// EachQueue tells how many players wait in each queue that has any. Visit must not
// call the lobby.
func (l *Lobby) EachQueue(visit func(game message.Game, name string, players int)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for key, q := range l.queues {
		visit(key.game, key.name, q.players)
	}
}

// Count returns how many players wait, and how many entries of any kind the
// lobby holds.
func (l *Lobby) Count() (waiting, entries int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.waiting, len(l.queues) + len(l.private) + len(l.members) + len(l.tokens) + len(l.reclaimers) + len(l.vacancies.rooms) + len(l.restoring)
}
