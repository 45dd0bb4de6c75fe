package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

const (
	maxPrivateBytes = 16 << 10
	maxParams       = 64
	maxRequests     = 4 // of one connection that are still inside a hook
)

func (s *session) request(m protocol.Control) {
	if !s.saidHello {
		s.refuse(message.Refuse(protocol.CodeOutOfPlace, "opcode %d is for a client that has sent Hello", m.Opcode()))
		return
	}
	switch m := m.(type) {
	case protocol.Join:
		s.join(m, false)
	case protocol.Resume:
		s.resume(m.Token)
	case protocol.Begin:
		s.begin()
	case protocol.Enqueue:
		s.enqueue(m)
	case protocol.Leave:
		s.detach(framework.Left)
		if m.Token != "" {
			s.server.cfg.Router.Withdraw(m.Token, s.user)
		}
		s.send(protocol.Leave{})
	}
}

// readyForRequest detaches from a room that has ended, and reports whether the session can
// take a new request.
func (s *session) readyForRequest() bool {
	s.mu.Lock()
	taken := s.ticket != nil
	s.mu.Unlock()
	if taken {
		s.refuse(message.Refuse(protocol.CodeOutOfPlace, "this connection is waiting or playing already"))
		return false
	}
	s.detach(framework.Left)
	return true
}

// setTicket makes t the session's ticket. Its account holds a place for it already.
func (s *session) setTicket(t *ticket, token string) message.Ticket {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ticket, t.session, t.holdsPlace = t, s, true
	s.server.setIdle(s, false)
	return message.Ticket{Peer: t, Name: s.name, User: s.user, Account: s.account, Token: token}
}

func (s *session) resume(token string) {
	if !s.readyForRequest() {
		return
	}
	cfg, t := &s.server.cfg, new(ticket)
	cfg.Quota.Hold(s.account)
	if refusal := cfg.Router.Resume(s.setTicket(t, token)); refusal != nil {
		t.Fail(refusal)
	}
}

// join starts a request for a room. With replacesSeat the client has just given up a seat, which its
// room may still count, so the account's limit of places is not checked.
func (s *session) join(m protocol.Join, replacesSeat bool) {
	if !s.readyForRequest() {
		return
	}
	srv := s.server
	m.Private, m.Code = slices.Clone(m.Private), strings.ToUpper(strings.TrimSpace(m.Code))
	if m.Mode != protocol.JoinCreate {
		m.Params = nil
	}
	t := &ticket{refundable: true, byCode: m.Mode != protocol.JoinQueue && m.Mode != protocol.JoinCreate}
	if refusal := s.checkJoin(m); refusal != nil {
		s.refuseRequest(refusal)
		return
	}
	if refusal := s.charge(t.byCode, replacesSeat); refusal != nil {
		s.reportLimit(s.account, refusal)
		s.refuseRequest(refusal)
		return
	}
	if m.Mode == protocol.JoinQueue {
		t.queuedFor = message.Game{ID: m.GameID, Version: m.Version}
	}
	var token string
	if s.saidHello && m.Mode != protocol.JoinWatch {
		token = rand.Text()
	}
	var ctx context.Context
	ctx, t.cancel = context.WithCancel(srv.ctx)
	issued := s.setTicket(t, token)
	// A hook or a download must not keep the reader from a heartbeat or a Leave.
	s.requests.Add(1)
	srv.tasks.Go(func() {
		defer s.requests.Add(-1)
		defer t.cancelHooks()
		if refusal := srv.cfg.Router.Join(ctx, issued, m); refusal != nil {
			t.Fail(refusal)
		}
	})
}

// charge holds a place in the account for a request, unless a limit forbids that.
func (s *session) charge(byCode, replacesSeat bool) *framework.Refusal {
	quotas := s.server.cfg.Quota
	if !replacesSeat {
		return quotas.Request(s.account, byCode)
	}
	refusal := quotas.Charge(s.account)
	if refusal == nil {
		quotas.Hold(s.account)
	}
	return refusal
}

func (s *session) checkJoin(m protocol.Join) *framework.Refusal {
	switch {
	case m.Mode > protocol.JoinAgain:
		return message.Refuse(protocol.CodeInvalid, "no such mode of joining: %d", m.Mode)
	case len(m.Private) > maxPrivateBytes:
		return message.Refuse(protocol.CodeInvalid, "a seat may have %d private bytes, not %d", maxPrivateBytes, len(m.Private))
	case len(m.Params) > maxParams:
		return message.Refuse(protocol.CodeInvalid, "a room may have %d params, not %d", maxParams, len(m.Params))
	}
	return s.checkPending()
}

func (s *session) checkPending() *framework.Refusal {
	if s.requests.Load() >= maxRequests && s.server.cfg.SlowJoins {
		return message.Refuse(protocol.CodeBusy, "earlier requests of this connection are still being decided")
	}
	return nil
}

func (s *session) enqueue(m protocol.Enqueue) {
	s.mu.Lock()
	t := s.ticket
	s.mu.Unlock()
	srv := s.server
	party, refusal := srv.cfg.Router.Recall(t)
	if refusal == nil && m.Cancel {
		return
	}
	if refusal = cmp.Or(refusal, s.checkPending()); refusal == nil {
		refusal = srv.cfg.Quota.Charge(s.account)
	}
	if refusal != nil {
		s.send(protocol.Declined{Code: refusal.Code, Text: refusal.Text})
		return
	}
	s.requests.Add(1)
	srv.tasks.Go(func() {
		defer s.requests.Add(-1)
		if refusal := srv.cfg.Router.Enqueue(srv.ctx, party, m.Queue); refusal != nil {
			t.Decline(refusal)
		}
	})
}

func (s *session) begin() {
	s.mu.Lock()
	t := s.ticket
	placed := t != nil && (t.hasWaited || t.room != nil)
	s.mu.Unlock()
	// A client that has been placed and no longer waits gets no error: its match started
	// while Begin was on its way.
	if waiting, refusal := s.server.cfg.Router.Begin(t); refusal != nil && (waiting || !placed) {
		s.refuse(refusal)
	}
}

// detach takes the session out of wherever it is: for good with Left, and with
// Dropped so that it may resume.
func (s *session) detach(how framework.Presence) {
	s.mu.Lock()
	t := s.ticket
	if t == nil {
		t = s.finished
	} else {
		t.end()
	}
	s.finished = nil
	if t == nil {
		s.mu.Unlock()
		return
	}
	t.departure = how
	room := t.room
	s.mu.Unlock()
	t.cancelHooks()
	if room != nil {
		room.Detach(t, t.seat, how)
	} else {
		s.server.cfg.Router.Cancel(t, how)
	}
}
