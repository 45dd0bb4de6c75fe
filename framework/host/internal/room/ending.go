package room

import (
	"log/slog"
	"sync"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/store"
)

// ending is what is left of a room that is over: its result, for the players who
// reconnect after the end. It has no goroutine, and is safe for concurrent use.
type ending struct {
	manager *Manager
	room    message.Room
	log     *slog.Logger
	result  *framework.Result // nil if the room did not get to one
	moved   bool              // the room goes on, on another host of the cluster
	seats   map[framework.PlayerID]endedSeat

	mu       sync.Mutex
	tokens   tokens
	retained bool      // the room's goroutine is done with it
	notes    store.Log // to forget after the last token
	expiry   *time.Timer
}

type endedSeat struct {
	entry   message.Entry
	view    *framework.Delivery // nil if the game could not give one
	answers []store.Answer
	last    []framework.Delivery // a result, or a dismissal and a result
}

// deliveries returns what follows the view.
func (s *endedSeat) deliveries() (all []framework.Delivery) {
	for _, a := range s.answers {
		all = append(all, framework.Delivery{Kind: framework.DeliveryAnswer, Seq: a.Seq, Refusal: a.Refusal})
	}
	return append(all, s.last...)
}

// newEnding takes over the room's tokens.
func newEnding(r *room) *ending {
	e := &ending{manager: r.manager, room: r, log: r.log, result: r.result, moved: r.moved(), tokens: r.tokens, seats: map[framework.PlayerID]endedSeat{}}
	r.tokens = nil
	result := []framework.Delivery{{Kind: framework.DeliveryResult, Result: r.result}}
	for _, f := range r.dismissed {
		e.seats[f.entry.Self] = f
	}
	for _, s := range r.seats {
		if _, listed := e.tokens[s.ID]; !listed || s.left || r.result == nil {
			continue
		}
		ended := endedSeat{entry: r.entry(s), answers: s.answers, last: result}
		if s.hasStandIn() {
			ended.last = append([]framework.Delivery{{Kind: framework.DeliveryStandIns, StandIns: &framework.StandIns{Returned: s.ID}}}, result...)
		}
		if r.fault == nil {
			if view, err := r.match.View(s.ID); err == nil {
				ended.view = &view
			}
		}
		e.seats[s.ID] = ended
	}
	return e
}

// whyNoResult refuses a player of a room that is over without a result.
func (e *ending) whyNoResult() *framework.Refusal {
	if e.moved {
		return message.Moving
	}
	return refusalFault
}

func (e *ending) orderError() error {
	if e.moved {
		return message.ErrMoving
	}
	return message.ErrNoRoom
}

// retain keeps the result for a while. The notes of a archived room go with its last
// token. A room that is left for the next host keeps its tokens, so that its
// players are told to try again.
func (e *ending) retain(notes store.Log, keepTokens bool) {
	m := e.manager
	e.mu.Lock()
	defer e.mu.Unlock()
	e.retained, e.notes = true, notes
	switch {
	case keepTokens:
	case e.result == nil || len(e.tokens) == 0:
		e.dropTokens()
	case m.ctx.Err() == nil:
		m.mu.Lock()
		defer m.mu.Unlock()
		m.endings[e] = struct{}{}
		e.expiry = time.AfterFunc(m.cfg.Abandon, func() {
			e.mu.Lock()
			defer e.mu.Unlock()
			e.dropTokens()
		})
	}
}

func (e *ending) dropTokens() {
	m := e.manager
	for id := range e.tokens {
		e.tokens.unlist(m.cfg.Directory, id)
	}
	if e.expiry != nil {
		e.expiry.Stop()
		m.mu.Lock()
		delete(m.endings, e)
		m.mu.Unlock()
	}
	if e.notes != nil {
		forget(e.notes, e.log)
		e.notes = nil
	}
}

func forget(notes store.Log, log *slog.Logger) {
	if err := notes.Forget(); err != nil {
		log.Warn("removing a room's notes failed", "error", err)
	}
}

// detach drops the token of a player who has the result, and has moved on.
func (e *ending) detach(id framework.PlayerID, how framework.Presence) {
	if how != framework.Left || e.result == nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.tokens.unlist(e.manager.cfg.Directory, id)
	if e.retained && len(e.tokens) == 0 {
		e.dropTokens()
	}
}

// resume gives a returning player the last view, the answers that they may have
// missed, and the result.
func (e *ending) resume(req message.Request) {
	e.mu.Lock()
	open := e.tokens.valid(&req)
	e.mu.Unlock()
	peer := req.Ticket.Peer
	s, seated := e.seats[req.Seat]
	switch {
	case open && e.result == nil:
		peer.Fail(e.whyNoResult())
		return
	case !open || !seated:
		peer.Fail(message.NoSeat)
		return
	}
	s.entry.Token = req.Ticket.Token
	peer.Enter(e.room, s.entry)
	var unflushed flushList
	// The result matters more than a view that the connection could not hold.
	if s.view != nil && frameSize(s.view) <= e.manager.cfg.OutboxBytes/2 {
		unflushed.deliver(peer, s.view)
	}
	for _, d := range s.deliveries() {
		unflushed.deliver(peer, &d)
	}
	unflushed.flush(e.manager)
}
