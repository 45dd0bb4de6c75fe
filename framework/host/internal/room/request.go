package room

import (
	"cmp"
	"crypto/rand"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/protocol"
)

var refusalFault = message.Refuse(protocol.CodeUnavailable, "the room cannot run; try again")

func (r *room) handleRequest(req *message.Request) {
	t, s := &req.Ticket, r.seatOf[req.Seat]
	switch seated := s != nil && !s.left; {
	case req.Kind == message.Offer:
		r.seatFromQueue(t)
	case !t.Peer.Active():
	case t.OnlyIfFree && seated && s.peer != nil && s.peer.Active():
		t.Peer.Fail(message.SeatTaken)
	case req.Kind == message.Resume && seated && r.tokens.valid(req):
		s.token = t.Token
		r.resume(t.Peer, s)
	case req.Kind == message.Resume:
		r.resendDismissal(req)
	case req.Kind == message.Claim && seated && s.reserved, req.Kind == message.Reclaim && seated && s.user == t.User:
		wasReserved := s.reserved
		token := t.Token
		if req.Kind == message.Reclaim && !wasReserved {
			// A device with the old token can then neither take the seat back nor give it up.
			s.token, token = "", cmp.Or(token, rand.Text())
		}
		r.unreserve(s)
		if r.renewToken(s, token) || wasReserved {
			r.storeSeat(s)
		}
		r.resume(t.Peer, s)
	case req.Kind == message.Claim || req.Kind == message.Reclaim:
		r.requeue(t)
	case req.Kind == message.Join && r.manager.Draining() && r.game.LateJoin:
		if !r.cfg.Directory.Users.Reclaim(*t, r.key) {
			t.Peer.Fail(r.whyDraining())
		}
	case req.Kind == message.Join:
		if refusal := r.joinLate(t); refusal != nil {
			r.refuse(t.Peer, refusal)
		}
	case req.Kind == message.Watch:
		r.watch(t.Peer)
	}
}

// requeue is for a ticket whose seat is no longer here.
func (r *room) requeue(t *message.Ticket) {
	if t.Since.IsZero() {
		t.Peer.Fail(message.Refuse(protocol.CodeUnavailable, "your seat has just ended; ask again"))
	} else {
		r.manager.queue.Queue(*t, r.key)
	}
}

// renewToken gives a seat a token that the room can send to the client, if it knows only the hash of
// the old one or there is none. It reports whether it has.
func (r *room) renewToken(s *seat, token string) bool {
	if s.token != "" || token == "" {
		return false
	}
	r.tokens.unlist(r.cfg.Directory, s.ID)
	s.token = token
	r.listToken(store.Seat{ID: s.ID, User: s.user, Token: message.HashToken(token)})
	return true
}

// overflowPause spares a room the work of resumes that are sure to fail again.
const overflowPause = 5 * time.Second

// resume gives s to peer, whoever holds it.
func (r *room) resume(peer message.Peer, s *seat) {
	if time.Since(r.overflowedAt[s.ID]) < overflowPause {
		peer.Fail(message.Overflow(r.cfg.OutboxBytes))
		return
	}
	var first []framework.Delivery
	if s.invitation != nil {
		first = s.invitation.backlog
	} else {
		r.cfg.Counts.Resumes.Add(1)
	}
	r.clearOccupant(s)
	var step *framework.Step
	var size int
	var returned framework.PlayerID
	if s.presence == framework.TakenOver {
		returned = s.ID
	}
	if s.presence == framework.Dropped || s.presence == framework.TakenOver {
		if step = r.changePresence(s, framework.Returned); step == nil {
			peer.Fail(refusalFault)
			return
		}
		first, size = nil, outputSizes(step)[s.ID]
	} else if first == nil {
		first, size = r.firstView(s.ID)
	}
	welcomed := r.welcome(peer, s, size)
	if welcomed {
		s.peer, s.missedAnswers = peer, int16(len(s.answers))
		for i := range first {
			r.deliver(peer, &first[i])
		}
	}
	if step != nil {
		r.send(step)
	}
	r.sendStandIns(s.peer, returned)
	if !welcomed {
		if r.overflowedAt == nil {
			r.overflowedAt = map[framework.PlayerID]time.Time{}
		}
		r.overflowedAt[s.ID] = time.Now()
		r.drop(s)
	}
	r.updateDeadlines()
}

// firstView returns a viewer's present view, if the game has one, and its size.
func (r *room) firstView(id framework.PlayerID) ([]framework.Delivery, int) {
	view, ok := r.view(id)
	if !ok {
		return nil, 0
	}
	return []framework.Delivery{view}, frameSize(&view)
}

func (r *room) watch(peer message.Peer) {
	if len(r.spectators) >= r.cfg.Spectators {
		peer.Fail(message.RoomFull)
		return
	}
	switch first, size := r.firstView(0); {
	case first == nil:
		peer.Fail(refusalFault)
	case r.welcome(peer, nil, size):
		r.spectators = append(r.spectators, peer)
		r.publishSpectators()
		r.deliver(peer, &first[0])
		r.sendStandIns(peer, 0)
	}
}

// welcome lets a peer in, to s or, with nil, to watch. Size is that of what it
// will be sent with its entry. If that is more than its connection can hold, the
// peer is told so instead: it would otherwise be cut off, and ask again for ever.
func (r *room) welcome(peer message.Peer, s *seat, size int) bool {
	entry := r.entry(s)
	size += frameOverhead + len(entry.Append(nil))
	if size <= r.cfg.OutboxBytes {
		r.enter(peer, &entry)
		return true
	}
	r.log.Error("the game sends a client more at once than Limits.OutboxBytes", "seat", entry.Self, "bytes", size, "limit", r.cfg.OutboxBytes)
	peer.Fail(message.Overflow(r.cfg.OutboxBytes))
	return false
}

func (r *room) entry(s *seat) message.Entry {
	e := message.Entry{Entered: protocol.Entered{RoomID: r.id, GameID: r.key.ID, Version: r.key.Version, Players: slices.Clip(r.players)}}
	if r.game != nil {
		e.ViewOpcode, e.RefusalOpcode, e.Unity = r.game.ViewOpcode, r.game.RefusalOpcode, r.game.Unity
	}
	if s != nil {
		e.Code, e.Self, e.Token, e.LastSeq = r.codeOf(s), s.ID, s.token, s.lastSeq
	}
	return e
}

// frameOverhead is more than any frame adds to its payload.
const frameOverhead = 40

func frameSize(d *framework.Delivery) int {
	if d.Kind == framework.DeliveryEvent || d.Kind == framework.DeliveryView {
		return frameOverhead + len(d.Payload)
	}
	return len(d.AppendFrame(nil))
}

// outputSizes returns at least the bytes that a step sends to each viewer.
func outputSizes(step *framework.Step) map[framework.PlayerID]int {
	sizes := map[framework.PlayerID]int{}
	roster := 0 // which is the same for all
	for i := range step.Outputs {
		o := &step.Outputs[i]
		if o.Kind != framework.DeliveryRoster {
			sizes[o.To] += frameSize(&o.Delivery)
			continue
		}
		if roster == 0 {
			roster = frameSize(&o.Delivery)
		}
		sizes[o.To] += roster
	}
	return sizes
}
