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
	r.announce(s, framework.Left)
	s.answers, s.owed = nil, 0
	r.replace(s)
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
	r.seeOff(s, why)
	r.send(step)
	r.replace(s)
}

// settleSeats follows a step's outputs, with what the game has done to the seats.
func (r *room) settleSeats(step *framework.Step) {
	for _, why := range step.Dismissed {
		r.seeOff(r.seatOf[why.Player], why)
	}
	r.forget(step.Forgotten)
	if r.stored != nil {
		r.forgotten = append(r.forgotten, step.Forgotten...)
	}
	r.seatsChanged = r.seatsChanged || len(step.Dismissed)+len(step.Forgotten) > 0
}

// replace fills the seat of a person who has left. Where players can join late,
// it stays free for one.
func (r *room) replace(s *seat) {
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

// maxFarewells is how many of a room's latest dismissals a token still leads to.
const maxFarewells = 256

// seeOff empties a seat whose player has been sent a dismissal. It keeps a farewell,
// in case they resume without having heard.
func (r *room) seeOff(s *seat, why framework.Dismissal) {
	if _, listed := r.tokens[s.ID]; listed {
		if len(r.farewells) == maxFarewells {
			r.dropFarewell(r.farewells[0].entry.Self)
		}
		last := why.Deliveries()
		r.farewells = append(r.farewells, endedSeat{entry: r.entry(s), answers: s.answers, last: last[:]})
	}
	s.peer = nil // so that the connection stays, for its next request
	r.empty(s)
	s.answers = nil
}

func (r *room) dropFarewell(id framework.PlayerID) {
	r.farewells = slices.DeleteFunc(r.farewells, func(f endedSeat) bool { return f.entry.Self == id })
	r.tokens.unlist(r.cfg.Directory, id)
}

// repeatFarewell answers a Resume whose token is that of a seat which has ended.
func (r *room) repeatFarewell(req *message.Request) {
	peer := req.Ticket.Peer
	i := slices.IndexFunc(r.farewells, func(f endedSeat) bool { return f.entry.Self == req.Seat })
	if i < 0 || !r.tokens.open(req) {
		peer.Fail(message.NoSeat)
		return
	}
	f := r.farewells[i]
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
		if out = nil; step.Input.Presence == framework.Left {
			out = append(out, r.seatOf[step.Input.Player])
		}
		for _, d := range step.Dismissed {
			out = append(out, r.seatOf[d.Player])
		}
	}
	people := 0
	for _, s := range out {
		switch {
		case s.IsAI || s.partyOut:
		case s.party != "":
			r.manager.queue.Rematch(message.Rematch{Code: s.party, Game: r.key, Params: s.partyParams})
			s.partyOut = true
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
