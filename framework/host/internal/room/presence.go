package room

import (
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/report"
)

// changePresence gives the game a change of presence. It returns the step, once
// that is recorded, for the caller to send.
func (r *room) changePresence(s *seat, p framework.Presence) *framework.Step {
	if r.over() {
		return nil
	}
	step, err := r.match.Apply(input{Kind: framework.InputPresence, Player: s.ID, Presence: p})
	if err != nil {
		r.log.Error("a change of presence was dropped", "seat", s.ID, "presence", p, "error", err)
		return nil
	}
	if !r.record(step) {
		return nil
	}
	r.log.Debug("presence changed", "seat", s.ID, "presence", p)
	return step
}

func (r *room) announce(s *seat, p framework.Presence) {
	if step := r.changePresence(s, p); step != nil {
		r.send(step)
	}
}

// view returns what a viewer sees now. A game that cannot say is aborted.
func (r *room) view(id framework.PlayerID) (framework.Delivery, bool) {
	view, err := r.match.View(id)
	if err != nil {
		report.Failure(r.log.With("seat", id), "the game failed to make a view", err)
		r.abort(err.Error())
	}
	return view, err == nil
}

// detach is told that a peer has Left or Dropped.
func (r *room) detach(peer message.Peer, id framework.PlayerID, how framework.Presence) {
	s := r.seatOf[id]
	switch {
	case s == nil:
		r.spectators = slices.DeleteFunc(r.spectators, func(other message.Peer) bool { return other == peer })
		return
	case s.peer != peer:
		return
	}
	s.peer = nil
	if how == framework.Dropped {
		r.drop(s)
	} else {
		r.leave(s)
	}
	r.updateDeadlines()
}

// withdraw gives up a seat that its player never knew of: she had cancelled her
// wait over a link that was dead.
func (r *room) withdraw(id framework.PlayerID, token message.TokenHash) {
	s := r.seatOf[id]
	if s == nil || r.tokens[id] != token {
		return
	}
	r.vacate(s)
	r.leave(s)
	r.updateDeadlines()
}

func (r *room) drop(s *seat) {
	if s.presence != framework.Dropped {
		r.announce(s, framework.Dropped)
	}
	if r.game.NewBot != nil {
		s.takeoverAt = time.Now().Add(r.cfg.Grace)
	}
}

func (r *room) leave(s *seat) {
	r.release(s)
	r.tokens.unlist(r.cfg.Directory, s.ID)
	r.announce(s, framework.Left)
	s.answers, s.owed = nil, 0
	r.replace(s)
}

// replace fills the seat of a person who has left. Where players can join late,
// it stays free for one.
func (r *room) replace(s *seat) {
	if !slices.ContainsFunc(r.seats, func(s *seat) bool { return !s.IsAI && !s.left }) {
		r.abort("everyone has left")
	} else if r.game.NewBot != nil && !r.game.LateJoin {
		r.takeOver(s)
	}
}

func (r *room) takeOver(s *seat) {
	s.takeoverAt = time.Time{}
	step := r.changePresence(s, framework.TakenOver)
	if step == nil {
		return
	}
	r.cfg.Counts.Takeovers.Add(1)
	// The step opens with the seat's view, which has the last number of its bots.
	var lastSeq uint32
	if i := slices.IndexFunc(step.Outputs, func(o framework.Output) bool { return o.To == s.ID }); i >= 0 {
		lastSeq = step.Outputs[i].Seq
	}
	r.startBot(s, lastSeq)
	r.send(step)
}

// updateDeadlines follows any change in who is there.
func (r *room) updateDeadlines() {
	if r.over() {
		return
	}
	if !r.heldUntil.IsZero() && !slices.ContainsFunc(r.seats, func(s *seat) bool { return s.invitation != nil }) {
		r.releaseClock()
	}
	people, present := false, false
	r.due = r.heldUntil
	for _, s := range r.seats {
		people, present = people || !s.IsAI, present || s.peer != nil
		r.due = earlier(r.due, s.takeoverAt)
	}
	if present || !people {
		r.abandonAt = time.Time{}
	} else if r.abandonAt.IsZero() {
		r.abandonAt = time.Now().Add(r.cfg.Abandon)
	}
	r.due = earlier(r.due, r.abandonAt)
	r.tellVacancy(message.Vacancy{})
}

// releaseClock ends the wait for invited players.
func (r *room) releaseClock() {
	r.heldUntil = time.Time{}
	r.setClock()
	for _, s := range r.seats {
		if s.invitation != nil {
			s.invitation = nil
			r.announce(s, framework.Dropped)
			if r.game.NewBot != nil {
				r.takeOver(s)
			}
		} else if s.IsAI {
			r.restartBot(s)
		}
	}
}

func (r *room) meetDeadlines(now time.Time) {
	passed := func(deadline time.Time) bool { return !deadline.IsZero() && !now.Before(deadline) }
	if passed(r.abandonAt) {
		r.abort("no person was in the room")
	}
	if passed(r.heldUntil) {
		r.releaseClock()
	}
	for _, s := range r.seats {
		if passed(s.takeoverAt) {
			r.takeOver(s)
		}
	}
	r.updateDeadlines()
}
