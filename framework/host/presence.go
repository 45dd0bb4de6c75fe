package host

import (
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// change gives the game a change of presence, and returns its step once that is
// committed, for the caller to dispatch.
func (r *room) change(s *seat, p framework.Presence) *framework.Step {
	if r.over() {
		return nil
	}
	step, err := r.match.Apply(input{Kind: framework.InputPresence, Player: s.ID, Presence: p})
	if err != nil {
		r.log.Error("a change of presence was dropped", "seat", s.ID, "presence", p, "error", err)
		return nil
	}
	if !r.commit(step) {
		return nil
	}
	r.log.Debug("presence changed", "seat", s.ID, "presence", p)
	return step
}

func (r *room) announce(s *seat, p framework.Presence) {
	if step := r.change(s, p); step != nil {
		r.dispatch(step)
	}
}

// view returns what a viewer sees now. A game that cannot say is aborted.
func (r *room) view(id framework.PlayerID) (framework.Delivery, bool) {
	view, err := r.match.View(id)
	if err != nil {
		logFailure(r.log.With("seat", id), "the game failed to make a view", err)
		r.abort(err.Error())
	}
	return view, err == nil
}

func (r *room) sendView(t *ticket, id framework.PlayerID) {
	if view, ok := r.view(id); ok {
		r.deliver(t, &view)
	}
}

// resume gives s to t, whoever holds it.
func (r *room) resume(t *ticket, s *seat) {
	switch {
	case !t.current():
		return
	case s.left:
		t.fail(refusalNoSeat)
		return
	case r.over():
		r.sendEnding(t, s)
		return
	}
	if old := s.ticket; old != nil && old.current() {
		old.session.hangUp(refuse(protocol.CodeReplaced, "the seat was resumed on another connection"))
	}
	if !s.invited {
		r.host.counts.resumes.Add(1)
	}
	r.stopBot(s)
	backlog := s.backlog
	s.ticket, s.takeoverAt, s.invited, s.backlog = nil, time.Time{}, false, nil
	var step *framework.Step
	if s.presence == framework.Dropped || s.presence == framework.TakenOver {
		if step = r.change(s, framework.Returned); step == nil {
			t.fail(refusalFault)
			return
		}
	}
	s.ticket = t
	r.welcome(t, s)
	switch {
	case step != nil:
		r.dispatch(step)
	case backlog != nil:
		for i := range backlog {
			r.deliver(t, &backlog[i])
		}
	default:
		r.sendView(t, s.ID)
	}
	r.review()
}

func (r *room) watch(t *ticket) {
	switch {
	case !t.current():
	case r.over():
		t.fail(refusalNoRoom)
	case len(r.spectators) >= r.host.limits.Spectators:
		t.fail(refusalRoomFull)
	default:
		r.spectators = append(r.spectators, t)
		r.welcome(t, nil)
		r.sendView(t, 0)
	}
}

// joinLate seats t in the running match, or says why not.
func (r *room) joinLate(t *ticket) *framework.Refusal {
	switch {
	case !t.current():
		return nil
	case r.over():
		return refusalNoRoom
	case !r.hasFreeSeat():
		return refusalRoomFull
	}
	id := framework.PlayerID(1)
	for _, s := range r.seats {
		id = max(id, s.ID+1)
	}
	s := r.seatFor(t, id)
	// First, so that no recording has a player whose token is unknown.
	if r.files != nil && !r.persist(func() error { return r.files.note(appendSeatEntry(nil, s)) }) {
		return refusalFault
	}
	step, err := r.match.Apply(input{
		Kind: framework.InputPresence, Presence: framework.Joined, Seat: framework.Seat{Player: s.Player, Private: s.private},
	})
	switch {
	case err != nil:
		r.log.Info("a late joiner was refused", "seat", id, "error", err)
		return refusalRoomFull
	case !r.commit(step):
		return refusalFault
	case step.Refusal != nil:
		r.dispatch(step)
		return step.Refusal
	}
	r.addSeat(s)
	r.host.mu.Lock()
	r.host.listToken(s)
	r.host.mu.Unlock()
	r.welcome(t, s)
	r.dispatch(step)
	r.review()
	return nil
}

func (r *room) hasFreeSeat() bool {
	if !r.game.LateJoin {
		return false
	}
	playing := 0
	for _, s := range r.seats {
		if s.presence != framework.Left {
			playing++
		}
	}
	return playing < r.game.MaxPlayers
}

// detach is told that t has Left or Dropped.
func (r *room) detach(t *ticket, how framework.Presence) {
	s := t.seat
	switch {
	case r.over():
		if s != nil && how == framework.Left {
			r.host.forgetToken(s)
		}
		return
	case s == nil:
		r.spectators = slices.DeleteFunc(r.spectators, func(other *ticket) bool { return other == t })
		return
	case s.ticket != t:
		return
	}
	s.ticket = nil
	if how == framework.Dropped {
		r.drop(s)
	} else {
		r.leave(s)
	}
	r.review()
}

func (r *room) drop(s *seat) {
	if s.presence != framework.Dropped {
		r.announce(s, framework.Dropped)
	}
	if r.game.NewBot != nil {
		s.takeoverAt = time.Now().Add(r.host.limits.Grace)
	}
}

func (r *room) leave(s *seat) {
	r.announce(s, framework.Left)
	r.host.forgetToken(s)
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
	step := r.change(s, framework.TakenOver)
	if step == nil {
		return
	}
	r.host.counts.takeovers.Add(1)
	// The step opens with the seat's view, which has the last number of its bots.
	var lastSeq uint32
	if i := slices.IndexFunc(step.Outputs, func(o framework.Output) bool { return o.To == s.ID }); i >= 0 {
		lastSeq = step.Outputs[i].Seq
	}
	r.startBot(s, lastSeq)
	r.dispatch(step)
}

// review works out the room's deadlines, after any change in who is there.
func (r *room) review() {
	if r.over() {
		return
	}
	if !r.heldUntil.IsZero() && !slices.ContainsFunc(r.seats, func(s *seat) bool { return s.invited }) {
		r.releaseClock()
	}
	people, present := false, false
	r.due = r.heldUntil
	for _, s := range r.seats {
		people, present = people || !s.IsAI, present || s.ticket != nil
		r.due = earlier(r.due, s.takeoverAt)
	}
	if present || !people {
		r.abandonAt = time.Time{}
	} else if r.abandonAt.IsZero() {
		r.abandonAt = time.Now().Add(r.host.limits.Abandon)
	}
	r.due = earlier(r.due, r.abandonAt)
	if open := r.public && present && r.hasFreeSeat(); open != r.open {
		r.host.mu.Lock()
		if r.open = open; open {
			r.version.open[r] = struct{}{}
		} else {
			delete(r.version.open, r)
		}
		r.host.mu.Unlock()
	}
}

// releaseClock ends the wait for invited players.
func (r *room) releaseClock() {
	r.heldUntil = time.Time{}
	r.setClock()
	for _, s := range r.seats {
		if s.invited {
			s.invited, s.backlog = false, nil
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
	r.review()
}
