package host

import (
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// lobby is the people who wait for one match: the queue of a version, or a
// private room that has not begun. It is never empty, and all of it is under the
// host's lock.
type lobby struct {
	host       *Host
	version    *version
	code       string // empty for a queue
	params     map[string]string
	players    []*ticket // oldest first
	spectators []*ticket
	timer      *time.Timer // of a queue's wait for bots
}

const (
	// codeLetters has none that is mistaken for another when read out or typed.
	codeLetters = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
	codeLength  = 6
	idLength    = 16
)

func randomName(length int) string {
	name := make([]byte, length)
	_, _ = rand.Read(name) // it never fails
	for i, b := range name {
		name[i] = codeLetters[int(b)%len(codeLetters)]
	}
	return string(name)
}

// newCode returns a code that is not in use. The caller holds h.mu.
func (h *Host) newCode() string {
	for {
		if code := randomName(codeLength); h.lobbies[code] == nil && h.coded[code] == nil {
			return code
		}
	}
}

// checkRoomFor says why a match of v cannot start now. The caller holds h.mu.
func (h *Host) checkRoomFor(v *version) *framework.Refusal {
	switch {
	case h.draining:
		return refusalStopping
	case v.withdrawn:
		return refusalRetired
	case len(h.rooms) >= h.limits.Rooms:
		return refuse(protocol.CodeBusy, "the host is at its limit of %d rooms", h.limits.Rooms)
	}
	return nil
}

// enqueue places a ticket that names a game. The caller holds h.mu.
func (h *Host) enqueue(t *ticket, v *version) *framework.Refusal {
	if !t.current() {
		return nil
	}
	queueing := t.request.Mode == protocol.JoinQueue
	if queueing && (h.claimReserved(t, v) || h.backfill(t, v)) {
		return nil
	}
	if refusal := h.checkRoomFor(v); refusal != nil {
		return refusal
	}
	l := v.queue
	if l == nil || !queueing {
		l = &lobby{host: h, version: v}
		v.uses++
		if queueing {
			v.queue = l
		} else {
			l.code, l.params = h.newCode(), t.request.Params
			h.lobbies[l.code] = l
		}
	}
	l.add(t)
	return nil
}

// backfill offers a ticket to a running public room that has a free seat. If
// the room turns it down, the ticket comes back to the queue.
func (h *Host) backfill(t *ticket, v *version) bool {
	if h.draining || v.withdrawn {
		return false
	}
	for r := range v.open {
		if r.refer(t, func() { r.takeFromQueue(t, v, func() bool { return r.joinLate(t) == nil }) }) == nil {
			return true
		}
	}
	return false
}

// takeFromQueue tries to seat a ticket that asked for any match.
func (r *room) takeFromQueue(t *ticket, v *version, seat func() bool) {
	if seat() {
		return
	}
	h := r.host
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(v.open, r)
	t.room = nil
	if refusal := h.enqueue(t, v); refusal != nil {
		t.fail(refusal)
	}
}

func (l *lobby) add(t *ticket) {
	t.lobby, t.since = l, time.Now()
	l.players = append(l.players, t)
	l.host.waiting++
	l.review()
}

func (l *lobby) addSpectator(t *ticket) *framework.Refusal {
	if len(l.spectators) >= l.host.limits.Spectators {
		return refusalRoomFull
	}
	t.lobby = l
	l.spectators = append(l.spectators, t)
	t.send(l.status())
	return nil
}

func (l *lobby) remove(t *ticket) {
	t.lobby = nil
	if i := slices.Index(l.spectators, t); i >= 0 {
		l.spectators = slices.Delete(l.spectators, i, i+1)
		return
	}
	i := slices.Index(l.players, t)
	l.players = slices.Delete(l.players, i, i+1)
	if l.host.waiting--; len(l.players) == 0 {
		l.dissolve(refuse(protocol.CodeNoRoom, "everyone has left the room"))
		return
	}
	l.review()
}

func (l *lobby) canBegin() bool {
	game := &l.version.game
	return game.NewBot != nil || len(l.players) >= game.MinPlayers
}

// review begins the match if it is due, and otherwise tells everyone how things
// stand.
func (l *lobby) review() {
	wait := l.host.limits.BotWait - time.Since(l.players[0].since)
	queue := l.code == ""
	switch {
	case len(l.players) == l.version.game.MaxPlayers || queue && wait <= 0 && l.canBegin():
		l.begin()
		return
	case queue && wait > 0 && l.timer == nil:
		l.timer = time.AfterFunc(wait, l.waitOver)
	case queue && wait > 0:
		l.timer.Reset(wait)
	}
	status := l.status()
	for i, t := range slices.Concat(l.players, l.spectators) {
		if status.Owner = !queue && i == 0; t.session.greeted {
			t.send(status)
		}
	}
}

func (l *lobby) waitOver() {
	l.host.mu.Lock()
	defer l.host.mu.Unlock()
	if len(l.players) > 0 {
		l.review()
	}
}

func (l *lobby) status() protocol.Waiting {
	game := &l.version.game
	m := protocol.Waiting{GameID: game.ID, Version: game.Version, Code: l.code, Taken: uint32(len(l.players)), Seats: uint32(game.MaxPlayers)}
	if l.code != "" {
		for i, t := range l.players {
			m.Names = append(m.Names, seatName(t.request.Name, framework.PlayerID(i+1)))
		}
	}
	return m
}

func (h *Host) beginPrivate(s *session) *framework.Refusal {
	h.mu.Lock()
	defer h.mu.Unlock()
	s.mu.Lock()
	t := s.ticket
	s.mu.Unlock()
	switch {
	case t != nil && t.room != nil: // the last seat was taken while Begin was on its way
	case t == nil || t.lobby == nil || t.lobby.code == "" || t.lobby.players[0] != t:
		return refuse(protocol.CodeOutOfPlace, "only the owner of a private room can begin its match")
	case !t.lobby.canBegin():
		return refuse(protocol.CodeOutOfPlace, "the game has no bots, and needs %d players", t.lobby.version.game.MinPlayers)
	default:
		t.lobby.begin()
	}
	return nil
}

func (l *lobby) begin() {
	h, game := l.host, &l.version.game
	if refusal := h.checkRoomFor(l.version); refusal != nil {
		if h.suspending() {
			refusal = nil // they ask the next host
		}
		l.dissolve(refusal)
		return
	}
	r := h.newRoom(l.version, randomName(idLength), journal{code: l.code, public: l.code == ""})
	r.params = l.params
	for i, t := range l.players {
		t.room = r
		r.addSeat(r.seatFor(t, framework.PlayerID(i+1)))
	}
	seats := game.MaxPlayers
	if game.LateJoin {
		seats = game.MinPlayers // a match full of bots could never be joined
	}
	for id := framework.PlayerID(-1); game.NewBot != nil && len(r.seats) < seats; id-- {
		r.addSeat(r.newSeat(id, "", ""))
	}
	for _, t := range l.spectators {
		t.room = r
	}
	r.spectators = l.spectators
	h.launch(r, r.start)
	l.dissolve(nil)
}

// dissolve ends the lobby and, unless why is nil, the requests in it.
func (l *lobby) dissolve(why *framework.Refusal) {
	h := l.host
	for _, t := range slices.Concat(l.players, l.spectators) {
		if t.lobby = nil; why != nil {
			t.fail(why)
		}
	}
	if l.timer != nil {
		l.timer.Stop()
	}
	if l.code == "" {
		l.version.queue = nil
	}
	delete(h.lobbies, l.code)
	h.waiting -= len(l.players)
	l.players, l.spectators = nil, nil
	h.letGo(l.version)
}

// allLobbies returns every queue and private lobby. The caller holds h.mu.
func (h *Host) allLobbies() []*lobby {
	all := slices.Collect(maps.Values(h.lobbies))
	for _, v := range h.catalog.versions {
		if v.queue != nil {
			all = append(all, v.queue)
		}
	}
	return all
}
