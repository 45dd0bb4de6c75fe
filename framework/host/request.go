package host

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

var (
	refusalStopping = refuse(protocol.CodeUnavailable, "the host is shutting down")
	refusalRoomBusy = refuse(protocol.CodeBusy, "the room has too much to do")
	refusalNoRoom   = refuse(protocol.CodeNoRoom, "no room has that code or id")
	refusalRoomFull = refuse(protocol.CodeRoomFull, "the room is full")
	refusalNoSeat   = refuse(protocol.CodeNoSeat, "the token opens no seat")
	refusalRetired  = refuse(protocol.CodeUnknownGame, "that version of the game has been retired")
)

// requestMatch serves a client that has no way to cancel: asking again changes
// nothing, and asking for another game takes the place of the first request.
func (s *session) requestMatch(m protocol.MatchRequest) {
	h := s.host
	h.mu.Lock()
	s.mu.Lock()
	t := s.ticket
	waiting := t != nil && t.room == nil
	s.mu.Unlock()
	same := waiting && t.request.Mode == protocol.JoinQueue && t.request.GameID == m.GameID && t.request.Version == m.Version
	h.mu.Unlock()
	if same {
		return
	}
	if waiting {
		h.vacate(s, framework.Left)
	}
	s.join(protocol.Join{GameID: m.GameID, Version: m.Version})
}

func (s *session) request(m protocol.Control) {
	if !s.greeted {
		s.refuse(refuse(protocol.CodeOutOfPlace, "opcode %d is for a client that has sent Hello", m.Opcode()))
		return
	}
	switch m := m.(type) {
	case protocol.Join:
		s.join(m)
	case protocol.Resume:
		s.resume(m.Token)
	case protocol.Begin:
		if refusal := s.host.beginPrivate(s); refusal != nil {
			s.refuse(refusal)
		}
	case protocol.Leave:
		s.host.vacate(s, framework.Left)
		s.send(m)
	}
}

// issue makes t the session's ticket, unless it has one.
func (s *session) issue(t *ticket) bool {
	s.mu.Lock()
	taken := s.ticket != nil
	s.mu.Unlock()
	if taken {
		s.refuse(refuse(protocol.CodeOutOfPlace, "this connection is waiting or playing already"))
		return false
	}
	s.host.vacate(s, framework.Left)
	s.mu.Lock()
	s.ticket = t
	s.mu.Unlock()
	return true
}

func (s *session) resume(token string) {
	h, t := s.host, &ticket{session: s, token: token, cancel: func() {}}
	if !s.issue(t) {
		return
	}
	h.mu.Lock()
	seat := h.tokens[hashToken(token)]
	if seat == nil || seat.user != "" && seat.user != s.user {
		h.mu.Unlock()
		t.fail(refusalNoSeat)
		return
	}
	r := seat.room
	t.room = r
	h.mu.Unlock()
	r.request(t, func() { r.resume(t, seat) })
}

func (s *session) join(m protocol.Join) {
	h := s.host
	ctx, cancel := context.WithCancel(h.ctx)
	m.Private, m.Code = slices.Clone(m.Private), strings.ToUpper(strings.TrimSpace(m.Code))
	if m.Mode != protocol.JoinCreate {
		m.Params = nil
	}
	t := &ticket{session: s, request: Request{Join: m, User: s.user, Name: s.name}, cancel: cancel}
	if !s.issue(t) {
		cancel()
		return
	}
	if refusal := s.checkJoin(m); refusal != nil {
		cancel()
		t.fail(refusal)
		return
	}
	// A hook or a download must not keep the reader from a heartbeat or a Leave.
	s.requests.Add(1)
	h.tasks.Go(func() {
		defer s.requests.Add(-1)
		defer cancel()
		if refusal := h.place(ctx, t); refusal != nil {
			t.fail(refusal)
		}
	})
}

func (s *session) checkJoin(m protocol.Join) *framework.Refusal {
	switch {
	case m.Mode > protocol.JoinWatch:
		return refuse(protocol.CodeInvalid, "no such mode of joining: %d", m.Mode)
	case len(m.Private) > maxPrivateBytes:
		return refuse(protocol.CodeInvalid, "a seat may have %d private bytes, not %d", maxPrivateBytes, len(m.Private))
	case len(m.Params) > maxParams:
		return refuse(protocol.CodeInvalid, "a room may have %d params, not %d", maxParams, len(m.Params))
	case s.requests.Load() >= maxRequests && (s.host.opts.Admit != nil || s.host.opts.Load != nil):
		return refuse(protocol.CodeBusy, "earlier requests of this connection are still being decided")
	}
	return nil
}

// place takes a ticket to its lobby or room.
func (h *Host) place(ctx context.Context, t *ticket) *framework.Refusal {
	req := t.request
	key := gameKey{req.GameID, req.Version}
	byCode := req.Mode == protocol.JoinCode || req.Mode == protocol.JoinWatch
	if byCode {
		var found bool
		if key, found = h.gameBehind(req.Join); !found {
			return refusalNoRoom
		}
		req.GameID, req.Version = key.id, key.version
	}
	if h.opts.Admit != nil {
		if refusal := h.ask(ctx, "Admit", func(ctx context.Context) error { return h.opts.Admit(ctx, &req) }); refusal != nil {
			return refusal
		}
	}
	h.mu.Lock()
	t.request.Private, t.request.Params = req.Private, req.Params
	h.mu.Unlock()
	if byCode {
		return h.placeByCode(t)
	}
	v, err := h.acquire(ctx, key)
	switch {
	case errors.Is(err, ErrUnknownGame):
		return refuse(protocol.CodeUnknownGame, "this host has no version %d of %.128q", key.version, key.id)
	case errors.Is(err, ErrBusy):
		return refuse(protocol.CodeBusy, "%v", err)
	case err != nil:
		return refusalStopping
	}
	if t.request.Mode == protocol.JoinCreate {
		err = v.game.ValidateParams(req.Params)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.letGo(v)
	if err != nil {
		return refuse(protocol.CodeInvalid, "%.1024v", err)
	}
	return h.enqueue(t, v)
}

// find returns the lobby or the room that a request names. A room's id, which
// spectators may be given, opens no seat. The caller holds h.mu.
func (h *Host) find(m protocol.Join) (*lobby, *room) {
	if r := h.rooms[m.Code]; r != nil && m.Mode == protocol.JoinWatch {
		return nil, r
	}
	return h.lobbies[m.Code], h.coded[m.Code]
}

func (h *Host) gameBehind(m protocol.Join) (gameKey, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch l, r := h.find(m); {
	case l != nil:
		return l.version.key, true
	case r != nil:
		return r.key, true
	}
	return gameKey{}, false
}

func (h *Host) placeByCode(t *ticket) *framework.Refusal {
	watching := t.request.Mode == protocol.JoinWatch
	h.mu.Lock()
	defer h.mu.Unlock()
	switch l, r := h.find(t.request.Join); {
	case !t.current():
	case l != nil && watching:
		return l.addSpectator(t)
	case l != nil:
		l.add(t)
	case r == nil:
		return refusalNoRoom
	case watching:
		return r.refer(t, func() { r.watch(t) })
	default:
		return r.refer(t, func() {
			if refusal := r.joinLate(t); refusal != nil {
				t.fail(refusal)
			}
		})
	}
	return nil
}
