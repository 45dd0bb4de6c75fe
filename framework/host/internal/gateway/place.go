package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/quota"
	"github.com/minigame/minigame/protocol"
)

const (
	// The pause between attempts grows by pauseStep with each, up to maxPause.
	pauseStep = 10 * time.Millisecond
	maxPause  = 500 * time.Millisecond
	// tokenRetryPause lets a token that is on its way from a lobby to a room arrive there.
	tokenRetryPause = 100 * time.Millisecond
	// A Resume that is older than maxResumeAge may come from a connection that its client has
	// given up, and must not replace a newer one.
	maxResumeAge = time.Second
	// ownerHeadStart lets the owner of a private room be the first to reopen it.
	ownerHeadStart = 400 * time.Millisecond
)

var (
	// errAgain means that an attempt has failed, and the next may succeed.
	errAgain = errors.New("try again")

	refusalUnreachable = message.Refuse(protocol.CodeUnavailable, "no host can take the request now; try again")
)

// placeLoop looks for a holder until the ticket has one, or has ended.
func (r *relay) placeLoop() {
	for r.awaitNextAttempt() {
		ctx, cancel := context.WithTimeout(r.ctx, r.gateway.cfg.Lease)
		err := r.attempt(ctx, r.gateway.mesh.Load())
		cancel()
		if refusal, refused := errors.AsType[*framework.Refusal](err); refused {
			r.mu.Lock()
			r.fail(refusal)
			r.mu.Unlock()
		}
	}
}

// awaitNextAttempt pauses before the next attempt, and reports false if none is needed.
func (r *relay) awaitNextAttempt() bool {
	r.mu.Lock()
	pause := min(time.Duration(r.attempts)*pauseStep, maxPause)
	r.attempts++
	r.giveUpIfDue()
	placing := r.number == 0 && !r.finished && r.ctx.Err() == nil
	r.placing = placing
	r.mu.Unlock()
	return placing && (pause == 0 || mesh.Sleep(r.ctx, pause))
}

// giveUpIfDue disconnects or refuses a client whose ticket cannot be placed. PlaceTimeout does
// not apply to one that has entered a room.
func (r *relay) giveUpIfDue() {
	switch g := r.gateway; {
	case r.number != 0 || r.finished:
	case (g.Isolated() || r.mayBePartitioned()) && g.sessions.HangUp(r.client, true):
		r.finished = true
	case r.unanswered.droppedCall, !r.seatTakenAt.IsZero() && time.Since(r.seatTakenAt) > g.cfg.Lease:
		r.hangUp()
	case r.entry != nil || r.lostAt.IsZero() || time.Since(r.lostAt) < g.cfg.PlaceTimeout:
	case r.waiting != nil || r.join == nil:
		r.hangUp()
	default:
		r.fail(refusalUnreachable)
	}
}

// mayBePartitioned reports whether the ticket's place may be on a live host that this one cannot
// reach. The client may then do better on another host.
func (r *relay) mayBePartitioned() bool {
	return !r.lostAt.IsZero() && time.Since(r.lostAt) > r.gateway.cfg.Lease && r.gateway.mesh.Load().IsPartitioned()
}

// attempt returns nil if a holder has taken the ticket, and a refusal if that is final.
func (r *relay) attempt(ctx context.Context, m *mesh.Mesh) error {
	r.mu.Lock()
	entry, waiting, lookUpToken, sentBack := r.entry, r.waiting, r.lookUpToken, r.sentBack
	r.mu.Unlock()
	switch {
	case entry != nil && entry.Self == 0:
		return r.placeInRoom(ctx, m, entry.RoomID, mesh.Placement{Goal: mesh.GoalRewatch})
	case entry != nil:
		return r.placeInRoom(ctx, m, entry.RoomID, mesh.Placement{Goal: mesh.GoalResume})
	case lookUpToken:
		return r.resumeOrStartOver(ctx, m)
	case sentBack != nil:
		return r.placeInLobby(ctx, m, sentBack.Game, mesh.Placement{Goal: mesh.GoalRequeue, Game: sentBack.Game})
	case r.join == nil: // only the client knows what it had asked for
		r.mu.Lock()
		defer r.mu.Unlock()
		r.hangUp()
		return nil
	case waiting != nil && waiting.Code != "":
		return r.rejoinPrivateRoom(ctx, m, waiting)
	}
	return r.placeJoin(ctx, m, mesh.Placement{Goal: mesh.GoalJoin, Join: *r.join})
}

// resumeOrStartOver takes the ticket to the place that its token opens. If there is none, the
// next attempt repeats the client's request.
func (r *relay) resumeOrStartOver(ctx context.Context, m *mesh.Mesh) error {
	err := r.placeByToken(ctx, m)
	if isNoSeat(err) && mesh.Sleep(ctx, tokenRetryPause) {
		err = r.placeByToken(ctx, m)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case !isNoSeat(err):
		r.lookUpToken = err != nil || r.number == 0
		return err
	case r.join == nil && r.waiting == nil:
		return err
	}
	// Use a new token, as a host that is paused may yet start a room with the old one.
	r.lookUpToken, r.ticket.Token, r.attempts = false, rand.Text(), 0
	return errAgain
}

func isNoSeat(err error) bool {
	refusal, refused := errors.AsType[*framework.Refusal](err)
	return refused && refusal.Code == protocol.CodeNoSeat
}

func (r *relay) placeByToken(ctx context.Context, m *mesh.Mesh) error {
	r.mu.Lock()
	hash := message.HashToken(r.ticket.Token)
	r.mu.Unlock()
	resume := mesh.Placement{Goal: mesh.GoalResume}
	if id, err := m.RoomOfToken(ctx, hash); err != nil {
		return err
	} else if id != "" {
		return r.placeInRoom(ctx, m, id, resume)
	}
	// The database has no token of a lobby, nor of a room that is just starting.
	var notFound error = message.NoSeat
	for _, h := range m.Hosts() {
		switch l := m.Link(h.ID); {
		case h.Gateway:
		case l == nil:
			notFound = errAgain // until that host is linked again, or has been removed
		default:
			if err := r.sendPlacement(m, l, resume); !isNoSeat(err) {
				return err
			}
		}
	}
	return notFound
}

// rejoinPrivateRoom takes a player whose private room was lost with its host to the one that
// replaces it.
func (r *relay) rejoinPrivateRoom(ctx context.Context, m *mesh.Mesh, waiting *protocol.Waiting) error {
	join := protocol.Join{Mode: protocol.JoinAgain, Code: waiting.Code, Private: r.join.Private}
	if r.join.Mode == protocol.JoinWatch {
		join.Mode = protocol.JoinWatch
	}
	if _, err := lobbyOwner(ctx, m, message.Game{ID: waiting.GameID, Version: waiting.Version}); err != nil {
		return err
	}
	if !waiting.Owner && !mesh.Sleep(r.ctx, ownerHeadStart) {
		return errAgain
	}
	err := r.placeJoin(ctx, m, mesh.Placement{Goal: mesh.GoalJoin, Join: join, Recovering: true})
	if err == nil && waiting.Owner && waiting.Queue != "" {
		r.client.Decline(message.Refuse(protocol.CodeUnavailable, "the queue has moved to another host; send the party again"))
	}
	return err
}

// sendPlacement gives the ticket to a holder. It waits for the answer even if the client has gone,
// so that the session's limit on requests inside a hook holds.
func (r *relay) sendPlacement(m *mesh.Mesh, holder *mesh.Link, p mesh.Placement) error {
	r.mu.Lock()
	if r.finished || r.departure != 0 {
		r.mu.Unlock()
		return errAgain
	}
	r.beginAttempt(holder, p.Goal)
	number := r.number
	p.Ticket = mesh.Pack(r.ticketFor(p, m.ID(), holder), m.ID(), number, 0)
	// Under the lock, so that a departure cannot overtake it.
	awaitAnswer := holder.StartCall(&mesh.Envelope{Place: &p})
	r.mu.Unlock()

	answer, err := mesh.AnswerOf(awaitAnswer(r.gateway.ctx))
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.number != number:
		return errAgain
	case err != nil:
		if r.holder == holder {
			r.placeAgain(true)
		}
		return err
	case answer.Again:
		r.handleBounce(answer.Refusal)
		return errAgain
	case answer.Refusal != nil:
		r.endAttempt()
		return answer.Refusal
	}
	return nil
}

func (r *relay) ticketFor(p mesh.Placement, self int64, holder *mesh.Link) message.Ticket {
	t := r.ticket
	if p.Goal == mesh.GoalRequeue {
		t = r.sentBack.Ticket.Unpack(nil)
	}
	t.Token, t.Account = r.ticket.Token, r.ticket.Account
	if holder.Host != self {
		t.Account = quota.ClusterAccount(self, t.Account)
	}
	t.OnlyIfFree = r.mayHavePlace || p.Goal == mesh.GoalResume && time.Since(r.created) > maxResumeAge
	if p.Goal == mesh.GoalJoin && p.Join.Mode == protocol.JoinQueue && r.waiting != nil {
		t.Since = r.created // she keeps her turn, and her wait for bots
	}
	return t
}
