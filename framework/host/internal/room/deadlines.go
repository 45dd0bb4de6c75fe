package room

import (
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
)

// refillPause gives a person from the queue the first chance at a seat, and keeps a
// game that frees every new bot from spinning.
const refillPause = time.Second

// updateDeadlines works out the next deadline and the free seats. Call it after any change of seats.
func (r *room) updateDeadlines() {
	if !r.over() && !r.heldUntil.IsZero() && !slices.ContainsFunc(r.seats, func(s *seat) bool { return s.invitation != nil }) {
		r.releaseClock()
	}
	if r.over() {
		return
	}
	present := false
	r.due = earlier(r.heldUntil, r.expectedUntil)
	for _, s := range r.seats {
		present = present || s.peer != nil
		r.due = earlier(r.due, earlier(r.takeoverAt(s), r.vacateAt(s)))
	}
	for _, u := range r.unsentAsks {
		r.due = earlier(r.due, u.refuseAt)
	}
	r.setDeadlineWhile(&r.abandonAt, !present && r.needsPeople(), r.cfg.Abandon)
	r.setDeadlineWhile(&r.refillAt, r.needsBots(), refillPause)
	r.publish()
	r.reportVacancy(message.Vacancy{})
}

// setDeadlineWhile sets a deadline when cause becomes true, and clears it when cause is false.
func (r *room) setDeadlineWhile(at *time.Time, cause bool, wait time.Duration) {
	if !cause {
		*at = time.Time{}
	} else if at.IsZero() {
		*at = time.Now().Add(wait)
	}
	r.due = earlier(r.due, *at)
}

// needsPeople reports whether the room ends without them. One that has only ever had
// bots does not.
func (r *room) needsPeople() bool { return !r.lasting && r.match.NextID(false) > 1 }

func (r *room) needsBots() bool {
	return r.game.Features.Has(framework.FeatureBotsYield) && r.game.NewBot != nil && r.takenSeats() < r.game.MinPlayers
}

func (r *room) takeoverAt(s *seat) time.Time {
	if !s.awaitsBot {
		return time.Time{}
	}
	return s.awaySince.Add(r.cfg.Grace)
}

func (r *room) vacateAt(s *seat) time.Time {
	if s.awaySince.IsZero() || r.cfg.Vacate == 0 || !r.game.LateJoin {
		return time.Time{}
	}
	return s.awaySince.Add(r.cfg.Vacate)
}

// releaseClock ends the wait for invited players.
func (r *room) releaseClock() {
	r.heldUntil = time.Time{}
	r.setClock()
	for _, s := range r.seats {
		if s.invitation != nil {
			s.invitation = nil
			if r.drop(s); s.awaitsBot {
				r.takeOver(s)
			}
		} else if s.IsAI && !s.left {
			r.restartBot(s)
		}
	}
}

func (r *room) handleDeadlines(now time.Time) {
	passed := func(deadline time.Time) bool { return !deadline.IsZero() && !now.Before(deadline) }
	if passed(r.abandonAt) {
		r.abort("no person was in the room")
	}
	if passed(r.heldUntil) {
		r.releaseClock()
	}
	if passed(r.expectedUntil) {
		r.dropExpected()
	}
	for _, s := range r.seats {
		if passed(r.vacateAt(s)) {
			r.dismiss(s, framework.Dismissal{Reason: framework.SeatVacated})
		} else if passed(r.takeoverAt(s)) {
			r.takeOver(s)
		}
	}
	r.refuseAsks(now)
	if passed(r.refillAt) {
		r.refillAt = time.Time{}
		for range r.game.MinPlayers - r.takenSeats() {
			_, _ = r.addGuest(message.Seat{Player: framework.Player{IsAI: true}}) // what fails is tried again after the pause
		}
	}
	r.updateDeadlines()
}
