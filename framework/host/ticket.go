package host

import (
	"context"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// ticket is one request of a session, from its arrival until the client is out
// of the room that it led to. Lobbies and rooms know tickets, not sessions, and
// only a session's current ticket can reach its client or play a seat. That is
// what keeps one room's messages out of the next.
type ticket struct {
	session *session
	request Request
	token   string             // with which it resumes
	cancel  context.CancelFunc // of its hooks and loads

	// These are under the host's lock.
	since time.Time
	lobby *lobby
	room  *room // fixed once entered

	entered bool  // under the session's lock
	seat    *seat // the room's; nil for a spectator
}

func (t *ticket) current() bool {
	s := t.session
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ticket == t
}

func (t *ticket) send(m protocol.Control) {
	s := t.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ticket == t {
		s.write(m)
	}
}

// fail ends the request, and tells the client why.
func (t *ticket) fail(why *framework.Refusal) {
	s := t.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ticket == t {
		s.ticket = nil
		s.write(errorMessage(why))
	}
}

// enter tells the client of its room, and lets its commands through.
func (t *ticket) enter(m protocol.Entered) {
	s := t.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ticket != t {
		return
	}
	if t.entered = true; s.greeted {
		s.write(m)
	} else {
		s.write(protocol.MatchFound{RoomID: m.RoomID, Version: m.Version, Self: m.Self, Players: m.Players})
	}
}

// queue adds d to what the client will be sent, and reports whether the caller
// must hand the session to the courier. A result frees the session in the same
// moment, so the client's next request cannot find it still in the room.
func (t *ticket) queue(d *framework.Delivery, game *framework.Game) bool {
	s := t.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ticket != t || !t.entered || s.ending.Load() {
		return false
	}
	if d.Kind == framework.DeliveryResult {
		s.ticket, s.finished = nil, t
	}
	if buf := s.buffer(); s.greeted {
		*buf = d.AppendFrame(*buf)
	} else {
		*buf = d.AppendUnityFrame(*buf, game)
	}
	return s.queued()
}

// vacate takes a session out of wherever it is: for good with Left, and with
// Dropped so that it may resume.
func (h *Host) vacate(s *session, how framework.Presence) {
	h.mu.Lock()
	s.mu.Lock()
	t := s.ticket
	if t == nil {
		t = s.finished
	}
	s.ticket, s.finished = nil, nil
	s.mu.Unlock()
	if t == nil {
		h.mu.Unlock()
		return
	}
	if t.lobby != nil {
		t.lobby.remove(t)
	}
	r := t.room
	h.mu.Unlock()
	t.cancel()
	if r != nil {
		r.do(func() { r.detach(t, how) })
	}
}
