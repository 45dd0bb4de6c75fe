package session

import (
	"context"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

// ticket is one request of a session, from its arrival until the client is out
// of the room that it led to. It is a message.Peer, and only the session's
// current ticket reaches the client.
type ticket struct {
	session   *session
	queuedFor message.Game
	byCode    bool

	// These are under the session's lock. The last three are fixed once set.
	cancel     context.CancelFunc // of its hooks and loads, while they run
	holdsPlace bool               // in the account; a room counts a seat itself
	refundable bool               // it counts against the account's rate of requests, and may be refunded
	hasWaited  bool
	departure  framework.Presence // Left or Dropped, once the client has gone
	room       message.JoinedRoom
	seat       framework.PlayerID // 0 for a spectator
	dialect    *dialect           // for a Unity client

	deltas deltaViews // its cache is nil unless the client gets deltas
}

// lock takes the session's lock if t is current, and reports whether it is.
func (t *ticket) lock() bool {
	s := t.session
	s.mu.Lock()
	if s.ticket != t {
		s.mu.Unlock()
		return false
	}
	return true
}

func (t *ticket) unlock() { t.session.mu.Unlock() }

func (t *ticket) cancelHooks() {
	t.session.mu.Lock()
	cancel := t.cancel
	t.cancel = nil
	t.session.mu.Unlock()
	if cancel != nil {
		cancel()
	}
}

// end frees the session. The caller holds its lock, as for releasePlace.
func (t *ticket) end() {
	s := t.session
	s.ticket = nil
	t.releasePlace()
	if t.deltas.cache != nil {
		s.server.deltaCaches.close(t.deltas.cache)
	}
	s.server.setIdle(s, true)
}

func (t *ticket) releasePlace() {
	if t.holdsPlace {
		t.holdsPlace = false
		t.session.server.cfg.Quota.Release(t.session.account)
	}
}

func (t *ticket) refund() {
	if t.refundable {
		t.session.server.cfg.Quota.Refund(t.session.account)
	}
}

func (t *ticket) Active() bool {
	if !t.lock() {
		return false
	}
	t.unlock()
	return true
}

func (t *ticket) Wait(status protocol.Waiting) {
	if !t.lock() {
		return
	}
	defer t.unlock()
	t.hasWaited = true
	if t.session.saidHello {
		t.session.write(status)
	}
}

func (t *ticket) Enter(room message.JoinedRoom, entry message.Entry) {
	if !t.lock() {
		room.Detach(t, entry.Self, t.departure) // departure no longer changes once the ticket has ended
		return
	}
	defer t.unlock()
	s := t.session
	t.room, t.seat = room, entry.Self
	if t.seat != 0 {
		t.releasePlace()
	}
	if s.takes&protocol.ExtraDeltas != 0 && !s.server.cfg.WholeViews {
		t.deltas.cache = s.server.deltaCaches.open(entry.RoomID)
	}
	if s.saidHello {
		s.write(entry.Entered)
		return
	}
	t.dialect = newDialect(entry)
	s.write(protocol.MatchFound{RoomID: entry.RoomID, Version: entry.Version, Self: entry.Self, Players: entry.Players})
}

// Deliver frees the session in the same moment as it queues a result, so the
// client's next request cannot find it still in the room.
func (t *ticket) Deliver(d *framework.Delivery) bool {
	if !t.lock() {
		return false
	}
	defer t.unlock()
	s := t.session
	if t.room == nil || s.ending.Load() || d.Kind == framework.DeliveryStandIns && s.takes&protocol.ExtraStandIns == 0 {
		return false
	}
	if limit := s.server.cfg.OutboxBytes; t.dialect.copies(d)*len(d.Payload) > limit {
		why := message.Overflow(limit)
		s.hangUpLocked(why)
		s.server.tasks.Go(func() { s.reportExpelled(why.Text) })
		return false
	}
	if d.Kind == framework.DeliveryDismissal {
		t.refundable = false // or a running room could be joined without end
	}
	if d.Kind == framework.DeliveryResult {
		t.end()
		t.refund()
		s.finished = t
	}
	switch buf := s.buffer(); {
	case d.Kind == framework.DeliveryView && t.deltas.cache != nil:
		*buf = t.deltas.append(*buf, d, &s.server.deltaCaches)
	case s.saidHello:
		*buf = d.AppendFrame(*buf)
	default:
		*buf = t.dialect.append(*buf, d)
	}
	s.skipStaleViews(t)
	if d.Kind == framework.DeliveryResult {
		t.deltas = deltaViews{} // the session keeps the ticket for a while
	}
	return s.needsWriter()
}

// answer refuses a command that no room has seen. A Unity client gets a host's
// refusal as Error, whatever its game does with its own.
func (t *ticket) answer(seq uint32, refusal *framework.Refusal) {
	if !t.lock() {
		return
	}
	defer t.unlock()
	if s := t.session; s.saidHello {
		s.write(protocol.Answer{Seq: seq, Refused: true, Code: refusal.Code, Text: refusal.Text})
	} else {
		s.write(errorMessage(refusal))
	}
}

func (t *ticket) Fail(why *framework.Refusal) {
	if !t.lock() {
		return
	}
	defer t.unlock()
	s := t.session
	switch {
	case why.Code == protocol.CodeUnavailable && s.server.suspended.Load():
		return
	case why.Code == protocol.CodeUnavailable || why.Code == protocol.CodeBusy:
		t.refund()
	case why.Code == protocol.CodeNoRoom && t.byCode && !t.hasWaited:
		s.server.cfg.Quota.WrongCode(s.account)
	}
	t.departure = framework.Dropped
	t.end()
	s.writeFinalError(why)
}

func (t *ticket) Decline(why *framework.Refusal) {
	if t.lock() {
		defer t.unlock()
		t.session.write(protocol.Declined{Code: why.Code, Text: why.Text})
	}
}

func (t *ticket) Replace() {
	if t.Active() {
		t.session.hangUp(message.Refuse(protocol.CodeReplaced, "the seat was resumed on another connection"))
	}
}
