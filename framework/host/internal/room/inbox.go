package room

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

type eventKind uint8

const (
	eventCommand eventKind = iota // from a peer or a bot
	eventRequest
	eventDetach
	eventWithdraw
	eventControl
	eventBotBehind
	eventBotEnded
)

// event is one piece of work for a room.
type event struct {
	kind       eventKind
	how        framework.Presence // of a detach
	onlyIfFree bool               // of a withdrawal
	sender     framework.PlayerID // a seat, fromServer or fromStranger
	peer       message.Peer
	bot        *bot
	command    protocol.Command
	request    *message.Request
	control    *control
	token      *message.TokenHash // of a withdrawal
}

// These senders have no seat.
const (
	fromServer   framework.PlayerID = 0
	fromStranger framework.PlayerID = math.MinInt32
)

// control is an order of the embedding server.
type control struct {
	message.Order
	outcome message.Outcome // set before done
	done    chan error      // takes one value without waiting
}

func (e *event) size() int { return len(e.command.Payload) }

// A full inbox still takes this much from each sender, so that one cannot shut
// the others out. It is more than a client may have unanswered.
const (
	shareEvents = keptAnswers
	shareBytes  = 8 << 20
)

// inbox is how other goroutines reach a room. Unlike a channel, it takes memory
// only for what it holds.
type inbox struct {
	limit int
	wake  chan struct{}

	mu     sync.Mutex
	events []event
	bytes  int
	shares map[framework.PlayerID]share // counted only once the inbox is full
	closed bool
}

type share struct{ events, bytes int }

// post fails with ErrNoRoom once the room is over, and with ErrBusy at the limit,
// unless e is a departure, which must not be lost.
func (b *inbox) post(e event) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return message.ErrNoRoom
	}
	full := len(b.events) >= b.limit || b.bytes >= shareBytes
	if full && e.kind != eventDetach && e.kind != eventBotEnded && !b.takeShare(&e) {
		return message.ErrBusy
	}
	b.events = append(b.events, e)
	b.bytes += e.size()
	b.wakeUp()
	return nil
}

func (b *inbox) takeShare(e *event) bool {
	count := func(e *event) {
		s := b.shares[e.sender]
		b.shares[e.sender] = share{s.events + 1, s.bytes + e.size()}
	}
	if b.shares == nil {
		b.shares = map[framework.PlayerID]share{}
		for i := range b.events {
			count(&b.events[i])
		}
	}
	if s := b.shares[e.sender]; s.events >= min(shareEvents, b.limit) || s.bytes >= shareBytes {
		return false
	}
	count(e)
	return true
}

func (b *inbox) wakeUp() { signal(b.wake) }

// swap returns what was posted, and reuses the slice that it returned before.
func (b *inbox) swap(used []event) []event {
	clear(used)
	b.mu.Lock()
	defer b.mu.Unlock()
	events := b.events
	b.events, b.bytes, b.shares = used[:0], 0, nil
	return events
}

// takeOffers removes and returns the offers from the queue.
func (b *inbox) takeOffers() (offers []*message.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.events = slices.DeleteFunc(b.events, func(e event) bool {
		isOffer := e.request != nil && e.request.Kind == message.Offer
		if isOffer {
			offers = append(offers, e.request)
		}
		return isOffer
	})
	return offers
}

// putBack returns events to the front.
func (b *inbox) putBack(events []event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.events, b.shares = slices.Concat(events, b.events), nil
}

// close returns what is left.
func (b *inbox) close() []event {
	b.mu.Lock()
	defer b.mu.Unlock()
	events := b.events
	b.events, b.shares, b.closed = nil, nil, true
	return events
}

// Request posts a request. A room that is over still answers a Resume.
func (r *room) Request(req message.Request) error {
	e := event{kind: eventRequest, sender: req.Seat, request: &req}
	if req.Seat == 0 {
		e.sender = fromStranger
	}
	err := r.inbox.post(e)
	switch {
	case !errors.Is(err, message.ErrNoRoom) || req.Kind == message.Offer:
		return err
	case r.ending.moved:
		req.Ticket.Peer.Fail(message.Moving)
	case req.Kind == message.Resume:
		r.ending.resume(req)
	default:
		return err
	}
	return nil
}

// Command posts a person's command.
func (r *room) Command(from message.Peer, seat framework.PlayerID, c protocol.Command) error {
	return r.inbox.post(event{kind: eventCommand, sender: seat, peer: from, command: c})
}

// Detach posts a departure.
func (r *room) Detach(from message.Peer, seat framework.PlayerID, how framework.Presence) {
	if r.inbox.post(event{kind: eventDetach, sender: seat, peer: from, how: how}) != nil {
		r.ending.detach(seat, how)
	}
}

// Withdraw posts a withdrawal. If that is lost, the seat goes as any other whose
// player does not come back.
func (r *room) Withdraw(seat framework.PlayerID, token message.TokenHash, onlyIfFree bool) {
	_ = r.inbox.post(event{kind: eventWithdraw, sender: seat, token: &token, onlyIfFree: onlyIfFree})
}

// Order posts an order, and waits for what comes of it.
func (r *room) Order(ctx context.Context, o message.Order) (message.Outcome, error) {
	c := &control{Order: o, done: make(chan error, 1)}
	if err := r.inbox.post(event{kind: eventControl, sender: fromServer, control: c}); errors.Is(err, message.ErrNoRoom) {
		return message.Outcome{}, r.ending.orderError()
	} else if err != nil {
		return message.Outcome{}, err
	}
	select {
	case err := <-c.done:
		return c.outcome, err
	case <-ctx.Done():
		return message.Outcome{}, ctx.Err()
	}
}
