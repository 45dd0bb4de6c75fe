package gateway

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

// transitTime is how long a ticket may be on its way from one holder to the next.
const transitTime = 2 * time.Second

// relay is one ticket of a session, for as long as it waits or plays anywhere in the
// cluster. To the session it is the room. It has a goroutine only while it seeks a holder.
type relay struct {
	gate   *Gateway
	client message.Peer
	came   time.Time
	join   *protocol.Join  // nil if the client has resumed
	ctx    context.Context // ends with the ticket
	cancel context.CancelFunc

	// mu is held across every call of the client but Enter, which may call back.
	mu     sync.Mutex
	ticket message.Ticket

	number uint64     // of the present try; 0 between tries
	holder *mesh.Link // nil then, and while the ticket is passed on
	hop    int
	goal   mesh.Goal

	seeking  bool
	search   bool // the ticket's token may open a place somewhere
	repeated bool // it has had a place, or may have, so its client may since have taken that elsewhere
	tries    int
	lostAt   time.Time // zero while the ticket has its place
	takenAt  time.Time // since when another connection has had its seat
	sentBack *mesh.News

	waiting  *protocol.Waiting
	standIns bool           // the client has been told of some
	entry    *message.Entry // the latest; nil until the client has entered
	attached bool           // the present holder has let it in
	kept     keptCommands

	over      bool // the client has had its result or its refusal
	departure framework.Presence
}

// hear takes news, and unlocks the relay.
func (r *relay) hear(l *mesh.Link, news *mesh.News) {
	if news.Kind == mesh.Entered && news.Entry != nil && r.departure == 0 {
		r.enter(l, news.Entry)
		return
	}
	defer r.mu.Unlock()
	switch kind := news.Kind; {
	case r.departure != 0 && kind == mesh.Holding:
		sendGone(l, r.number, r.departure)
	case r.departure != 0:
	case kind == mesh.Holding && news.Hop >= r.hop:
		r.holder, r.hop = l, news.Hop
	case kind == mesh.Passed && news.Hop > r.hop:
		r.awaitNextHolder(news.Hop)
	case kind == mesh.Waiting && r.entry == nil:
		r.waiting = news.Waiting
		r.settle()
		r.client.Wait(*news.Waiting)
	case kind == mesh.Declined:
		r.client.Decline(news.Refusal)
	case kind == mesh.Replaced:
		r.over = true
		r.client.Replace()
	case kind == mesh.Failed && news.Refusal.Code == protocol.CodeNoSeat && r.entry == nil && r.repeated && r.goal == mesh.GoalResume:
		r.lose(true) // the gateway has asked, not the client, and its next search ends in asking anew
	case kind == mesh.Failed:
		r.fail(news.Refusal)
	case kind == mesh.Bounced:
		r.bounce(news.Refusal)
	case kind == mesh.SentBack:
		r.sentBack = news
		r.lose(false)
	}
}

// settle is told that the ticket has its place.
func (r *relay) settle() { r.lostAt, r.takenAt, r.tries = time.Time{}, time.Time{}, 0 }

func (r *relay) awaitNextHolder(hop int) {
	r.holder, r.hop = nil, hop
	number := r.number
	time.AfterFunc(transitTime, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.number == number && r.hop == hop && r.holder == nil {
			r.lose(true)
		}
	})
}

// enter unlocks the relay. A client enters once, however often its room moves.
func (r *relay) enter(l *mesh.Link, entry *message.Entry) {
	earlier := r.entry
	r.entry, r.attached, r.holder, r.ticket.Token = entry, true, l, entry.Token
	r.settle()
	if earlier == nil {
		r.mu.Unlock()
		r.client.Enter(r, *entry)
		return
	}
	defer r.mu.Unlock()
	r.kept.resend(r.send)
	if !slices.Equal(earlier.Players, entry.Players) {
		r.deliverNow(&framework.Delivery{Kind: framework.DeliveryRoster, Players: entry.Players})
	}
	if r.standIns { // any that are left are told anew
		r.deliverNow(&framework.Delivery{Kind: framework.DeliveryStandIns, StandIns: new(framework.StandIns)})
	}
}

func (r *relay) deliverNow(d *framework.Delivery) {
	if r.deliver(d) {
		r.gate.Flush([]message.Peer{r.client})
	}
}

// deliver reports whether the client needs a flush. The caller holds r.mu, here and in
// the unexported methods below.
func (r *relay) deliver(d *framework.Delivery) bool {
	switch {
	case !r.attached || d.Kind == framework.DeliveryAnswer && !r.kept.answered(d.Seq):
		return false
	case d.Kind == framework.DeliveryRoster:
		r.entry.Players = d.Players
	case d.Kind == framework.DeliveryStandIns:
		r.standIns = len(d.StandIns.Players) > 0
	case d.Kind == framework.DeliveryResult:
		r.over, r.kept = true, keptCommands{}
	}
	return r.client.Deliver(d)
}

// Command forwards a command, or keeps it until the room is back.
func (r *relay) Command(_ message.Peer, _ framework.PlayerID, c protocol.Command) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.over || r.departure != 0 {
		return nil
	}
	if r.attached {
		r.send(c)
	}
	if r.kept.add(c, r.attached, r.gate.cfg.KeptBytes); r.kept.lostCall && !r.attached {
		r.hangUp()
	}
	return nil
}

func (r *relay) send(c protocol.Command) {
	r.holder.SendFrame(r.number, func(dst []byte) []byte { return protocol.AppendControl(dst, c) })
}

// Detach tells the ticket's holder.
func (r *relay) Detach(_ message.Peer, _ framework.PlayerID, how framework.Presence) { r.depart(how) }

// depart takes the lock.
func (r *relay) depart(how framework.Presence) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.departure != 0 {
		return
	}
	r.departure = how
	if r.forget(); r.holder != nil {
		sendGone(r.holder, r.number, how)
	}
	if how == framework.Left && !r.over && r.ticket.Token != "" {
		r.ensureLeft()
	}
	if how == framework.Dropped || r.entry != nil || r.number == 0 {
		r.endTry()
		return
	}
	// A host that the ticket is being passed to must hear that it has left for good.
	time.AfterFunc(transitTime, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.endTry()
	})
}

func (r *relay) ensureLeft() {
	w := mesh.Withdrawal{Token: r.ticket.Token, User: r.ticket.User}
	if r.entry != nil {
		w.RoomID = r.entry.RoomID
		r.gate.ensureLeft(w, message.Game{ID: r.entry.GameID, Version: r.entry.Version}, r.holder)
	} else if r.search && r.repeated {
		r.gate.ensureLeft(w, message.Game{}, nil)
	}
}

func (r *relay) forget() {
	r.cancel()
	r.gate.mu.Lock()
	defer r.gate.mu.Unlock()
	delete(r.gate.byPeer, r.client)
}

func (r *relay) beginTry(holder *mesh.Link, goal mesh.Goal) {
	g := r.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	g.lastNumber++
	r.number, r.holder, r.hop, r.goal = g.lastNumber, holder, 0, goal
	g.byNumber[r.number] = r
}

func (r *relay) endTry() {
	r.gate.mu.Lock()
	defer r.gate.mu.Unlock()
	delete(r.gate.byNumber, r.number)
	r.number, r.holder, r.attached = 0, nil, false
}

// lose has the ticket placed anew. With unsure, nobody has said what became of it.
func (r *relay) lose(unsure bool) {
	r.endTry()
	r.search = r.search || unsure && r.ticket.Token != ""
	r.repeated = r.repeated || unsure && r.join != nil || r.waiting != nil || r.entry != nil
	if r.lostAt.IsZero() {
		r.lostAt = time.Now()
	}
	switch {
	case r.over || r.departure != 0 || r.seeking:
	case r.kept.lostCall:
		r.hangUp()
	default:
		r.seeking = true
		r.gate.background(r.seek)
	}
}

func (r *relay) bounce(why *framework.Refusal) {
	if why != nil && *why == *message.SeatTaken && r.takenAt.IsZero() {
		r.takenAt = time.Now()
	}
	// A room that is leaving may have given the ticket its seat, and not yet said so.
	r.lose(r.join == nil || why != nil && *why == *message.Moving && r.hop > 0)
}

// fail passes on a refusal. A client that has entered expects none for a request that it
// has not made, so it must reconnect, and make it.
func (r *relay) fail(why *framework.Refusal) {
	moved := r.entry != nil && !r.attached
	if r.endTry(); moved {
		r.hangUp()
		return
	}
	r.over = true
	r.forget()
	r.client.Fail(why)
}

// hangUp leaves the rest to the client, which has all that it takes to ask again.
func (r *relay) hangUp() {
	r.over = true
	r.gate.sessions.HangUp(r.client, false)
}
