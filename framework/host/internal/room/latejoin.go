package room

import (
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
)

// seatFromQueue tries to seat a ticket from the queue, and otherwise sends it back.
func (r *room) seatFromQueue(t *message.Ticket) {
	hadSeat := r.freeSeats() > 0
	requeue := t.Peer.Active() && r.joinLate(t) != nil
	refused := hadSeat && requeue
	r.reportVacancy(message.Vacancy{Answered: 1, Refused: refused})
	if refused {
		t.RefusedBy = append(slices.Clip(t.RefusedBy), r.id)
	}
	if requeue {
		r.manager.queue.Queue(*t, r.key)
	}
}

// stopTakingFromQueue sends back the players who are on their way from the queue, before
// the room waits for its store for what may be minutes.
func (r *room) stopTakingFromQueue() {
	r.stalled = true
	r.reportVacancy(message.Vacancy{})
	for _, offer := range r.inbox.takeOffers() {
		r.manager.queue.Queue(offer.Ticket, r.key)
	}
}

// joinLate gives t a seat in the running match, or the one that it reclaims, or says
// why not.
func (r *room) joinLate(t *message.Ticket) *framework.Refusal {
	s := seatFor(t, r.match.NextID(false))
	s.peer = nil
	if t.Reclaim {
		if !r.manager.queue.Reserve(*t, r.userSeat(s.ID)) {
			return nil
		}
		defer r.cfg.Directory.Users.Remove(t.User, r.userSeat(s.ID)) // a seat lists itself
	}
	step, refusal := r.seatLate(s)
	if refusal != nil {
		return refusal
	}
	r.countWait(t)
	welcomed := r.welcome(t.Peer, s, outputSizes(step)[s.ID])
	if welcomed {
		s.peer = t.Peer
	}
	r.send(step)
	if !welcomed {
		r.leave(s)
	}
	r.updateDeadlines()
	return nil
}

// seatLate adds s to the match. It returns the step, which is recorded, for the caller
// to send.
func (r *room) seatLate(s *seat) (*framework.Step, *framework.Refusal) {
	switch {
	case r.game.LateJoin && r.backlogged():
		return nil, refusalBacklog
	case r.freeSeats() == 0 || s.IsAI && r.takenSeats() >= r.game.MaxPlayers:
		return nil, message.RoomFull
	case r.takenSeats() >= r.game.MaxPlayers:
		r.removeLatestBot()
	}
	step, err := r.match.Apply(input{
		Kind: framework.InputPresence, Presence: framework.Joined, Seat: framework.Seat{Player: s.Player, Private: s.private},
	})
	if err != nil {
		r.log.Debug("a late joiner was refused", "seat", s.ID, "error", err)
		return nil, message.RoomFull
	}
	if step.Refusal == nil {
		s.private = nil // the match has it
		r.addSeat(s)
		r.register(s)
		r.storeSeat(s)
	}
	switch {
	case !r.record(step):
		return nil, refusalFault
	case step.Refusal != nil:
		r.send(step)
		return nil, step.Refusal
	}
	return step, nil
}

// removeLatestBot has the latest bot leave.
func (r *room) removeLatestBot() {
	for _, s := range slices.Backward(r.seats) {
		if s.IsAI && !s.left {
			r.clearOccupant(s)
			r.sendPresence(s, framework.Left)
			r.seatsChanged = true // also if the game goes on to refuse the person
			return
		}
	}
}

// takenSeats counts the seats that are taken.
func (r *room) takenSeats() (n int) {
	for _, s := range r.seats {
		if s.presence != framework.Left {
			n++
		}
	}
	return n
}

// freeSeats counts the people who could join now.
func (r *room) freeSeats() int {
	if r.over() || r.game == nil || !r.game.LateJoin || r.backlogged() {
		return 0
	}
	free, yield := r.game.MaxPlayers, r.game.Features.Has(framework.FeatureBotsYield)
	for _, s := range r.seats {
		if s.presence != framework.Left && (!s.IsAI || !yield) {
			free--
		}
	}
	return max(free, 0)
}

// reportVacancy tells the queue what has changed. Unless it is lasting, a room takes
// people from the queue only while it has a person connected.
func (r *room) reportVacancy(update message.Vacancy) {
	if r.public && !r.stalled && (r.lasting || slices.ContainsFunc(r.seats, func(s *seat) bool { return s.peer != nil })) {
		update.Free = r.freeSeats()
	}
	if update.Free != r.vacant || update.Answered > 0 {
		update.RoomID, update.Game, update.Queue, update.Params, r.vacant = r.id, r.key, r.queue, r.params, update.Free
		update.Room, update.Rating, update.Rated = r, r.rating, r.fromLobby
		r.manager.queue.Vacancy(update)
	}
}

// reportRestoring has the queue wait for a room that may take late joiners once it is back.
func (r *room) reportRestoring() {
	if r.public && !r.adoption.archived() && (r.game == nil || r.game.LateJoin) {
		r.vacant = -1 // so that the next report is sent, even of no seats
		r.manager.queue.Vacancy(message.Vacancy{RoomID: r.id, Game: r.key, Queue: r.queue, Restoring: true})
	}
}
