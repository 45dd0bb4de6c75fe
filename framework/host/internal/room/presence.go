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

func (r *room) sendPresence(s *seat, p framework.Presence) {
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

// detach handles a peer that has Left or Dropped.
func (r *room) detach(peer message.Peer, id framework.PlayerID, how framework.Presence) {
	s := r.seatOf[id]
	switch {
	case id == 0:
		r.spectators = slices.DeleteFunc(r.spectators, func(other message.Peer) bool { return other == peer })
		r.publishSpectators()
		return
	case (s == nil || s.left) && how == framework.Left:
		r.forgetDismissal(id)
		return
	case s == nil || s.peer != peer:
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
func (r *room) withdraw(id framework.PlayerID, token message.TokenHash, onlyIfFree bool) {
	s := r.seatOf[id]
	if s == nil || s.left || r.tokens[id] != token || onlyIfFree && s.peer != nil && s.peer.Active() {
		return
	}
	r.clearOccupant(s)
	r.leave(s)
	r.updateDeadlines()
}

func (r *room) drop(s *seat) {
	if s.presence != framework.Dropped && !s.left {
		r.sendPresence(s, framework.Dropped)
	}
	if !s.left { // the game may have freed the seat on hearing of it
		s.awaySince, s.awaitsBot = time.Now(), r.game.NewBot != nil
	}
}

func (r *room) takeOver(s *seat) {
	s.awaitsBot = false
	if slices.ContainsFunc(r.match.Players(), func(p framework.Member) bool { return p.ID == s.ID && p.Freed }) {
		return
	}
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
