package host

import (
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
)

// finish takes down a room that is over. What remains of it can still tell a
// returning player the result.
func (r *room) finish(unhandled []event) {
	h := r.host
	if r.result == nil && r.match != nil && !h.suspending() {
		r.abortAfterFault()
	}
	r.dismiss()
	for _, e := range append(unhandled, r.inbox.close()...) {
		if e.task != nil {
			e.task()
		}
	}
	r.report()
	if r.match != nil {
		if err := r.match.Close(); err != nil {
			logFailure(r.log, "closing the game failed", err)
		}
	}
	h.unlist(r)
	r.bots.Wait()
	h.keepEnding(r)
}

func (r *room) abortAfterFault() {
	logFailure(r.log, "giving up on the room", r.fault)
	step, err := r.match.Abort(r.fault.Error())
	if err != nil || !r.commit(step) {
		return
	}
	// Its views and events may show the step that was never recorded.
	last := *step
	last.Outputs = slices.DeleteFunc(slices.Clone(step.Outputs), func(o framework.Output) bool { return o.Kind != framework.DeliveryResult })
	r.dispatch(&last)
}

// dismiss lets go of everyone in the room.
func (r *room) dismiss() {
	send := func(t *ticket) {
		// When the host is closed, a lost connection is what makes a client resume.
		if t != nil && (r.result != nil || !r.host.suspending()) {
			t.fail(refusalFault)
		}
	}
	for _, s := range r.seats {
		r.stopBot(s)
		send(s.ticket)
		s.ticket, s.backlog, s.private = nil, nil, nil
		if r.result != nil && r.fault == nil && s.hash != (tokenHash{}) && !s.left {
			if view, err := r.match.View(s.ID); err == nil {
				s.finalView = &view
			}
		}
	}
	for _, t := range r.spectators {
		send(t)
	}
	r.spectators = nil
}

// report tells of the result, and only then files the recording as done: a host
// that dies in between tells of it again.
func (r *room) report() {
	h := r.host
	if r.files != nil {
		defer r.files.close(r)
	}
	if r.result == nil {
		return
	}
	if r.result.Reason == framework.EndAborted {
		h.counts.aborted.Add(1)
	} else {
		h.counts.finished.Add(1)
	}
	r.log.Info("room ended", "reason", r.result.Reason, "time", r.match.Now())
	if h.opts.OnEnd != nil {
		notify(r.log, "OnEnd", func() { h.opts.OnEnd(r.info(), *r.result) })
	}
}

func (h *Host) unlist(r *room) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.rooms, r.id)
	delete(h.coded, r.code)
	delete(r.version.open, r)
	for _, s := range r.seats {
		if key := (reservation{s.user, r.key}); h.reserved[key] == s {
			delete(h.reserved, key)
		}
	}
	if h.draining && len(h.rooms) == 0 {
		close(h.emptied)
	}
}

// keepEnding gives up the hold of r's goroutine. The tokens hold it for a while.
func (h *Host) keepEnding(r *room) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.letGo(r.version)
	r.match, r.version, r.game = nil, nil, nil
	if r.result == nil && h.suspending() {
		return
	}
	if r.result == nil {
		h.dropTokens(r)
	}
	if r.holds > 1 && h.ctx.Err() == nil {
		h.ended[r] = struct{}{}
		r.expiry = time.AfterFunc(h.limits.Abandon, func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			if h.ctx.Err() == nil {
				h.dropTokens(r)
			}
		})
	}
	h.unhold(r)
}

func (h *Host) forgetToken(s *seat) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.dropToken(s)
}

func (h *Host) dropTokens(r *room) {
	for _, s := range r.seats {
		h.dropToken(s)
	}
}

func (h *Host) dropToken(s *seat) {
	if h.tokens[s.hash] == s {
		delete(h.tokens, s.hash)
		h.unhold(s.room)
	}
}

func (h *Host) unhold(r *room) {
	if r.holds--; r.holds > 0 {
		return
	}
	if r.expiry != nil {
		r.expiry.Stop()
	}
	delete(h.ended, r)
	if files := r.files; files != nil && files.filed {
		h.tasks.Go(func() { h.data.removeJournal(r.id, r.log) })
	}
}

// sendEnding gives a player who returns to a room that is over its last view,
// the answers that they may have missed, and the result.
func (r *room) sendEnding(t *ticket, s *seat) {
	if r.result == nil {
		t.fail(refusalFault)
		return
	}
	r.welcome(t, s)
	send := func(d *framework.Delivery) {
		// Only a client that has greeted gets here, and its frames need no game.
		if t.queue(d, nil) {
			r.host.courier.take(t.session)
		}
	}
	if s.finalView != nil {
		send(s.finalView)
	}
	for _, a := range s.answers {
		send(&framework.Delivery{Kind: framework.DeliveryAnswer, Seq: a.seq, Refusal: a.refusal})
	}
	send(&framework.Delivery{Kind: framework.DeliveryResult, Result: r.result})
}
