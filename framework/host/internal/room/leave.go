package room

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
)

// leave ends a seat that its player has given up, and that is empty.
func (r *room) leave(s *seat) {
	if s.left {
		return
	}
	s.why = framework.SeatLeft
	r.release(s)
	r.tokens.unlist(r.cfg.Directory, s.ID)
	r.sendPresence(s, framework.Left)
	s.answers, s.missedAnswers = nil, 0
	r.fillVacatedSeat(s)
}

// kick is host.Host.Kick.
func (r *room) kick(why framework.Dismissal) error {
	s := r.seatOf[why.Player]
	if s == nil || s.left {
		return fmt.Errorf("%w: player %d", message.ErrNoSeat, why.Player)
	}
	r.dismiss(s, why)
	r.updateDeadlines()
	return r.fault
}

// dismiss ends a seat against its player's will, and tells them why.
func (r *room) dismiss(s *seat, why framework.Dismissal) {
	why.Player, s.why = s.ID, why.Reason
	r.release(s)
	step := r.changePresence(s, framework.Left)
	if step == nil {
		return
	}
	for _, d := range why.Deliveries() {
		r.sendTo(s, &d)
	}
	r.closeDismissedSeat(s, why)
	r.send(step)
	r.fillVacatedSeat(s)
}

// applySeatChanges closes the seats that a step has freed or forgotten. It comes after the step's outputs.
func (r *room) applySeatChanges(step *framework.Step) {
	for _, why := range step.Dismissed {
		r.closeDismissedSeat(r.seatOf[why.Player], why)
	}
	r.forget(step.Forgotten)
	if r.stored != nil {
		r.forgotten = append(r.forgotten, step.Forgotten...)
	}
	r.seatsChanged = r.seatsChanged || len(step.Dismissed)+len(step.Forgotten) > 0
}

// fillVacatedSeat puts a bot in the seat of a person who has left. Where players can join late,
// it stays free for one.
func (r *room) fillVacatedSeat(s *seat) {
	r.abortIfDeserted()
	if !r.over() && !s.IsAI && r.game.NewBot != nil && !r.game.LateJoin {
		r.takeOver(s)
	}
}

func (r *room) abortIfDeserted() {
	if !r.over() && r.needsPeople() && !slices.ContainsFunc(r.seats, func(s *seat) bool { return !s.IsAI && !s.left }) {
		r.abort("everyone has left")
	}
}

// maxDismissed is how many of a room's latest dismissals can still be sent again to a player who resumes.
const maxDismissed = 256

// closeDismissedSeat empties a seat whose player has been sent a dismissal. It keeps the
// dismissal, in case they resume without having received it.
func (r *room) closeDismissedSeat(s *seat, why framework.Dismissal) {
	if _, listed := r.tokens[s.ID]; listed {
		if len(r.dismissed) == maxDismissed {
			r.forgetDismissal(r.dismissed[0].entry.Self)
		}
		last := why.Deliveries()
		r.dismissed = append(r.dismissed, endedSeat{entry: r.entry(s), answers: s.answers, last: last[:]})
	}
	s.peer = nil // so that the connection stays, for its next request
	r.clearOccupant(s)
	s.answers = nil
}

func (r *room) forgetDismissal(id framework.PlayerID) {
	r.dismissed = slices.DeleteFunc(r.dismissed, func(f endedSeat) bool { return f.entry.Self == id })
	r.tokens.unlist(r.cfg.Directory, id)
}

// resendDismissal answers a Resume whose token is that of a seat which has ended.
func (r *room) resendDismissal(req *message.Request) {
	peer := req.Ticket.Peer
	i := slices.IndexFunc(r.dismissed, func(f endedSeat) bool { return f.entry.Self == req.Seat })
	if i < 0 || !r.tokens.valid(req) {
		peer.Fail(message.NoSeat)
		return
	}
	f := r.dismissed[i]
	f.entry.Token = req.Ticket.Token
	r.enter(peer, &f.entry)
	for _, d := range f.deliveries() {
		r.deliver(peer, &d)
	}
}

// offerRematch lets the people of a private room meet again after the last step, and
// those of a party once one of them is out of the match. It comes before they hear of that.
func (r *room) offerRematch(step *framework.Step) {
	out := r.seats
	if step.Result == nil {
		out = nil
		if step.Input.Presence == framework.Left {
			out = append(out, r.seatOf[step.Input.Player])
		}
		for _, d := range step.Dismissed {
			out = append(out, r.seatOf[d.Player])
		}
	}
	people := 0
	for _, s := range out {
		switch {
		case s.IsAI || s.rematchOffered:
		case s.party != "":
			r.manager.queue.Rematch(message.Rematch{Code: s.party, Game: r.key, Params: s.partyParams})
			s.rematchOffered = true
		case !s.left:
			people++
		}
	}
	// A room that the server made is the server's to make again.
	if step.Result != nil && people > 0 && r.code != "" && r.fromLobby {
		r.manager.queue.Rematch(message.Rematch{Code: r.code, Game: r.key, Params: r.params, People: people})
	}
}

func (r *room) codeOf(s *seat) string { return cmp.Or(s.party, r.code) }
