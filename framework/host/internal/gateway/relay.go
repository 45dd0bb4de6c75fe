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

// transferTimeout is how long a ticket may be on its way from one holder to the next.
const transferTimeout = 2 * time.Second

// relay forwards for one ticket of a session, for as long as that waits or plays anywhere in the
// cluster. The session sees it as the room. It has a goroutine only while it looks for a holder.
type relay struct {
	gateway *Gateway
	client  message.Peer
	created time.Time
	join    *protocol.Join  // nil if the client has resumed
	ctx     context.Context // ends with the ticket
	cancel  context.CancelFunc

	// mu is held across every call of the client but Enter, which may call back.
	mu     sync.Mutex
	ticket message.Ticket

	number uint64     // of the current attempt; 0 between attempts
	holder *mesh.Link // nil between attempts, and while the ticket moves between holders
	// hop is the latest mesh.Ticket.Hop of this attempt. News of earlier holders is ignored.
	hop  int
	goal mesh.Goal

	placing      bool // placeLoop is running
	lookUpToken  bool // the token may already open a place, so look for that first
	mayHavePlace bool // it may have had a place, which its client may since have resumed elsewhere
	attempts     int
	lostAt       time.Time  // zero while the ticket has its place
	seatTakenAt  time.Time  // since when another connection has had its seat
	sentBack     *mesh.News // set once a room has returned the ticket to the queue

	waiting     *protocol.Waiting // the last status that the client got
	hasStandIns bool              // the client was last told that bots stand in for some players
	entry       *message.Entry    // the latest; nil until the client has entered
	attached    bool              // it has entered the room on the current holder
	unanswered  resendBuffer

	finished  bool // the client has had its result or its refusal
	departure framework.Presence
}

// handleNews is called with r.mu held, and unlocks it.
func (r *relay) handleNews(l *mesh.Link, news *mesh.News) {
	if news.Kind == mesh.Entered && news.Entry != nil && r.departure == 0 {
		r.enter(l, news.Entry)
		return
	}
	defer r.mu.Unlock()
	switch kind := news.Kind; {
	case r.departure != 0 && kind == mesh.Holding:
		sendDeparture(l, r.number, r.departure)
	case r.departure != 0:
	case kind == mesh.Holding && news.Hop >= r.hop:
		r.holder, r.hop = l, news.Hop
	case kind == mesh.Passed && news.Hop > r.hop:
		r.awaitNextHolder(news.Hop)
	case kind == mesh.Waiting && r.entry == nil:
		r.waiting = news.Waiting
		r.markPlaced()
		r.client.Wait(*news.Waiting)
	case kind == mesh.Declined:
		r.client.Decline(news.Refusal)
	case kind == mesh.Replaced:
		r.finished = true
		r.client.Replace()
	case kind == mesh.Failed && news.Refusal.Code == protocol.CodeNoSeat && r.entry == nil && r.mayHavePlace && r.goal == mesh.GoalResume:
		r.placeAgain(true) // the Resume was the gateway's own; the next attempt repeats the client's request
	case kind == mesh.Failed:
		r.fail(news.Refusal)
	case kind == mesh.Bounced:
		r.handleBounce(news.Refusal)
	case kind == mesh.SentBack:
		r.sentBack = news
		r.placeAgain(false)
	}
}

// markPlaced resets the retry state once the ticket has its place.
func (r *relay) markPlaced() { r.lostAt, r.seatTakenAt, r.attempts = time.Time{}, time.Time{}, 0 }

func (r *relay) awaitNextHolder(hop int) {
	r.holder, r.hop = nil, hop
	number := r.number
	time.AfterFunc(transferTimeout, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.number == number && r.hop == hop && r.holder == nil {
			r.placeAgain(true)
		}
	})
}

// enter is called with r.mu held, and unlocks it. A client enters once, however often its room
// moves.
func (r *relay) enter(l *mesh.Link, entry *message.Entry) {
	earlier := r.entry
	r.entry, r.attached, r.holder, r.ticket.Token = entry, true, l, entry.Token
	r.markPlaced()
	if earlier == nil {
		r.mu.Unlock()
		r.client.Enter(r, *entry)
		return
	}
	defer r.mu.Unlock()
	r.unanswered.resend(r.send)
	if !slices.Equal(earlier.Players, entry.Players) {
		r.deliverNow(&framework.Delivery{Kind: framework.DeliveryRoster, Players: entry.Players})
	}
	if r.hasStandIns { // the room sends the list again if any are left
		r.deliverNow(&framework.Delivery{Kind: framework.DeliveryStandIns, StandIns: new(framework.StandIns)})
	}
}

func (r *relay) deliverNow(d *framework.Delivery) {
	if r.deliver(d) {
		r.gateway.Flush([]message.Peer{r.client})
	}
}

// deliver reports whether the client needs a flush. The caller holds r.mu, here and in
// the unexported methods below.
func (r *relay) deliver(d *framework.Delivery) bool {
	switch {
	case !r.attached || d.Kind == framework.DeliveryAnswer && !r.unanswered.trackAnswer(d.Seq):
		return false
	case d.Kind == framework.DeliveryRoster:
		r.entry.Players = d.Players
	case d.Kind == framework.DeliveryStandIns:
		r.hasStandIns = len(d.StandIns.Players) > 0
	case d.Kind == framework.DeliveryResult:
		r.finished, r.unanswered = true, resendBuffer{}
	}
	return r.client.Deliver(d)
}

// Command forwards a command, or keeps it until the room is back.
func (r *relay) Command(_ message.Peer, _ framework.PlayerID, c protocol.Command) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished || r.departure != 0 {
		return nil
	}
	if r.attached {
		r.send(c)
	}
	r.unanswered.add(c, r.attached, r.gateway.cfg.ResendBytes)
	if r.unanswered.droppedCall && !r.attached {
		r.hangUp()
	}
	return nil
}

func (r *relay) send(c protocol.Command) {
	r.holder.SendFrame(r.number, func(dst []byte) []byte { return protocol.AppendControl(dst, c) })
}

// Detach tells the ticket's holder.
func (r *relay) Detach(_ message.Peer, _ framework.PlayerID, how framework.Presence) { r.depart(how) }

// depart ends the relay because its client has gone. It locks r.mu itself.
func (r *relay) depart(how framework.Presence) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.departure != 0 {
		return
	}
	r.departure = how
	r.unregister()
	if r.holder != nil {
		sendDeparture(r.holder, r.number, how)
	}
	if how == framework.Left && !r.finished && r.ticket.Token != "" {
		r.ensureLeft()
	}
	if how == framework.Dropped || r.entry != nil || r.number == 0 {
		r.endAttempt()
		return
	}
	// A host that the ticket is being passed to must hear that it has left for good.
	time.AfterFunc(transferTimeout, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.endAttempt()
	})
}

func (r *relay) ensureLeft() {
	w := mesh.Withdrawal{Token: r.ticket.Token, User: r.ticket.User}
	if r.entry != nil {
		w.RoomID = r.entry.RoomID
		r.gateway.ensureLeft(w, message.Game{ID: r.entry.GameID, Version: r.entry.Version}, r.holder)
	} else if r.lookUpToken && r.mayHavePlace {
		r.gateway.ensureLeft(w, message.Game{}, nil)
	}
}

func (r *relay) unregister() {
	r.cancel()
	r.gateway.mu.Lock()
	defer r.gateway.mu.Unlock()
	delete(r.gateway.byPeer, r.client)
}

func (r *relay) beginAttempt(holder *mesh.Link, goal mesh.Goal) {
	g := r.gateway
	g.mu.Lock()
	defer g.mu.Unlock()
	g.lastNumber++
	r.number, r.holder, r.hop, r.goal = g.lastNumber, holder, 0, goal
	g.byNumber[r.number] = r
}

func (r *relay) endAttempt() {
	r.gateway.mu.Lock()
	defer r.gateway.mu.Unlock()
	delete(r.gateway.byNumber, r.number)
	r.number, r.holder, r.attached = 0, nil, false
}

// placeAgain ends the current attempt, and starts looking for a holder. OutcomeUnknown means
// that no host has said what became of the ticket.
func (r *relay) placeAgain(outcomeUnknown bool) {
	r.endAttempt()
	r.lookUpToken = r.lookUpToken || outcomeUnknown && r.ticket.Token != ""
	r.mayHavePlace = r.mayHavePlace || outcomeUnknown && r.join != nil || r.waiting != nil || r.entry != nil
	if r.lostAt.IsZero() {
		r.lostAt = time.Now()
	}
	switch {
	case r.finished || r.departure != 0 || r.placing:
	case r.unanswered.droppedCall:
		r.hangUp()
	default:
		r.placing = true
		r.gateway.background(r.placeLoop)
	}
}

func (r *relay) handleBounce(why *framework.Refusal) {
	if why != nil && *why == *message.SeatTaken && r.seatTakenAt.IsZero() {
		r.seatTakenAt = time.Now()
	}
	// A room that is leaving may have given the ticket its seat, and not yet said so.
	r.placeAgain(r.join == nil || why != nil && *why == *message.Moving && r.hop > 0)
}

// fail passes on a refusal. A client that is already in a room expects none, as it has made no
// request. It is disconnected instead, so that it reconnects and gets the refusal for its own
// Resume.
func (r *relay) fail(why *framework.Refusal) {
	moved := r.entry != nil && !r.attached
	r.endAttempt()
	if moved {
		r.hangUp()
		return
	}
	r.finished = true
	r.unregister()
	r.client.Fail(why)
}

// hangUp disconnects the client, which can then reconnect and repeat its request.
func (r *relay) hangUp() {
	r.finished = true
	r.gateway.sessions.HangUp(r.client, false)
}
