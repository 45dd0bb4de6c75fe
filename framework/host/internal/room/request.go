package room

import (
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

var refusalFault = message.Refuse(protocol.CodeUnavailable, "the room cannot run; try again")

func (r *room) handleRequest(req *message.Request) {
	t, s := &req.Ticket, r.seatOf[req.Seat]
	switch {
	case req.Kind == message.Offer:
		r.takeOffer(t)
	case !t.Peer.Active():
	case req.Kind == message.Resume && s != nil && r.tokens.open(req):
		s.token = t.Token
		r.resume(t.Peer, s)
	case req.Kind == message.Resume:
		t.Peer.Fail(message.NoSeat)
	case req.Kind == message.Claim && s != nil && s.reserved:
		r.unreserve(s)
		r.resume(t.Peer, s)
	case req.Kind == message.Claim:
		r.manager.queue.Queue(*t, r.key)
	case req.Kind == message.Join:
		if refusal := r.joinLate(t); refusal != nil {
			r.refuse(t.Peer, refusal)
		}
	case req.Kind == message.Watch:
		r.watch(t.Peer)
	}
}

// takeOffer tries to seat a ticket from the queue, and otherwise sends it back.
func (r *room) takeOffer(t *message.Ticket) {
	hadSeat := r.freeSeats() > 0
	sendBack := t.Peer.Active() && r.joinLate(t) != nil
	refused := hadSeat && sendBack
	r.tellVacancy(message.Vacancy{Answered: 1, Refused: refused})
	if refused {
		t.RefusedBy = append(slices.Clip(t.RefusedBy), r.id)
	}
	if sendBack {
		r.manager.queue.Queue(*t, r.key)
	}
}

// closeToQueue sends back the players who are on their way from the queue, before
// the room waits for its store for what may be minutes.
func (r *room) closeToQueue() {
	r.stalled = true
	r.tellVacancy(message.Vacancy{})
	for _, offer := range r.inbox.takeOffers() {
		r.manager.queue.Queue(offer.Ticket, r.key)
	}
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
	r.vacate(s)
	var step *framework.Step
	var size int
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
		s.peer, s.owed = peer, int16(len(s.answers))
		for i := range first {
			r.deliver(peer, &first[i])
		}
	}
	if step != nil {
		r.send(step)
	}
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
		r.deliver(peer, &first[0])
	}
}

// joinLate gives t a seat in the running match, or says why not.
func (r *room) joinLate(t *message.Ticket) *framework.Refusal {
	if r.freeSeats() == 0 {
		return message.RoomFull
	}
	id := framework.PlayerID(1)
	for _, s := range r.seats {
		id = max(id, s.ID+1)
	}
	s := seatFor(t, id)
	step, err := r.match.Apply(input{
		Kind: framework.InputPresence, Presence: framework.Joined, Seat: framework.Seat{Player: s.Player, Private: s.private},
	})
	switch {
	case err != nil:
		r.log.Debug("a late joiner was refused", "seat", id, "error", err)
		return message.RoomFull
	case !r.record(step):
		return refusalFault
	case step.Refusal != nil:
		r.send(step)
		return step.Refusal
	}
	s.private = nil // the match has it
	r.addSeat(s)
	r.register(s)
	r.noteSeat(s)
	if !r.welcome(t.Peer, s, outputSizes(step)[id]) {
		s.peer = nil
	}
	r.send(step)
	if s.peer == nil {
		r.leave(s)
	}
	r.updateDeadlines()
	return nil
}

func (r *room) freeSeats() int {
	if r.over() || !r.game.LateJoin {
		return 0
	}
	free := r.game.MaxPlayers
	for _, s := range r.seats {
		if s.presence != framework.Left {
			free--
		}
	}
	return max(free, 0)
}

// tellVacancy tells the queue what has changed. A room takes people from the queue
// only while it has a person connected.
func (r *room) tellVacancy(news message.Vacancy) {
	if r.public && !r.stalled && slices.ContainsFunc(r.seats, func(s *seat) bool { return s.peer != nil }) {
		news.Free = r.freeSeats()
	}
	if news.Free != r.vacant || news.Answered > 0 {
		news.RoomID, news.Game, r.vacant = r.id, r.key, news.Free
		r.manager.queue.Vacancy(news)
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
		e.ViewOpcode, e.RefusalOpcode = r.game.ViewOpcode, r.game.RefusalOpcode
	}
	if s != nil {
		e.Code, e.Self, e.Token, e.LastSeq = r.code, s.ID, s.token, s.lastSeq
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
