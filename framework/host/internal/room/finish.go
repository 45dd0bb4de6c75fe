package room

import (
	"errors"
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/framework/host/internal/store"
)

// finish takes down a room that is over. What remains of it is its ending, which
// can still tell a returning player the result.
func (r *room) finish(unhandled []event) {
	r.suspended = r.suspended || r.manager.suspending() || errors.Is(r.fault, store.ErrLost)
	r.probation.clear()
	r.inbox.putBack(unhandled)
	r.stopTakingFromQueue()
	if r.match != nil {
		r.commitLastSteps()
	}
	r.failRemainingPeers()
	for _, e := range r.inbox.close() {
		r.handleAfterEnd(&e)
	}
	var notes store.Log
	archived := r.reportAndArchive()
	released := r.moved() && r.releaseToCluster()
	if r.notices != nil && !released {
		r.notices.Finish(archived)
	}
	switch {
	case archived && r.result != nil && r.cfg.Cluster != nil:
		notes = r.stored // other hosts find its tokens through these, even if it was set aside
	case archived && r.match == nil && !r.suspended:
		forget(r.stored, r.log) // the next host could not use them either
	case archived && r.result != nil:
		notes = r.stored
	}
	r.closeMatch()
	r.unlist()
	r.bots.Wait()
	if r.game != nil {
		r.lease.Release()
	}
	r.ending.retain(notes, r.suspended && r.result == nil && !released)
	r.game, r.seats, r.seatOf, r.recorder, r.outgoing = nil, nil, nil, nil, outgoing{}
	r.dismissed, r.notices, r.unsentAsks = nil, nil, nil
	r.adoption.finish()
}

func (r *room) closeMatch() {
	if r.match == nil {
		return
	}
	if err := r.match.Close(); err != nil {
		report.Failure(r.log, "closing the game failed", err)
	}
	r.match = nil
}

// commitLastSteps gives the match a result, unless it is left for the next host,
// and waits until its last steps are stored and sent.
func (r *room) commitLastSteps() {
	if r.result == nil && !r.suspended {
		r.abortAfterFault()
	}
	r.submit()
	c := r.outgoing.committer
	if c == nil || c.close() == nil {
		return
	}
	r.fail(c.err)
	r.suspended = r.suspended || r.manager.suspending() || errors.Is(c.err, store.ErrLost)
	if r.suspended {
		c.discard()
		r.result = nil // the next host carries on from what is stored
		return
	}
	recorded, saved := c.salvage(r.result != nil && r.result.Reason != framework.EndAborted)
	r.incomplete = r.incomplete || !recorded
	// The next host can still apply the saves that a shutdown has cut off.
	r.savesLeft = !saved && !r.incomplete && r.manager.ctx.Err() != nil
	if r.result == nil || r.result.Reason == framework.EndAborted {
		for _, s := range r.seats {
			s.answers, s.missedAnswers = nil, 0 // some answer steps that were never stored
		}
	}
}

func (r *room) abortAfterFault() {
	report.Failure(r.log, "giving up on the room", r.fault)
	step, err := r.match.Abort(r.fault.Error())
	if err != nil || !r.record(step) {
		return
	}
	// Its views and events may show a step that was never recorded.
	last := *step
	last.Outputs = slices.DeleteFunc(slices.Clone(step.Outputs), func(o framework.Output) bool { return o.Kind != framework.DeliveryResult })
	r.send(&last)
}

// failRemainingPeers fails the tickets that no result has ended, and makes the ending.
func (r *room) failRemainingPeers() {
	r.ending = newEnding(r)
	for _, s := range r.seats {
		r.stopBot(s)
		r.release(s)
		if s.peer != nil {
			s.peer.Fail(r.ending.whyNoResult())
		}
		s.peer = nil
	}
	for _, peer := range r.spectators {
		peer.Fail(r.ending.whyNoResult())
	}
	r.spectators = nil
}

func (r *room) handleAfterEnd(e *event) {
	switch e.kind {
	case eventDetach:
		r.ending.detach(e.sender, e.how)
	case eventControl:
		e.control.done <- r.ending.orderError()
	case eventRequest:
		switch req := e.request; {
		case req.Kind == message.Resume:
			r.ending.resume(*req)
		case req.Kind == message.Offer:
			r.manager.queue.Queue(req.Ticket, r.key)
		case r.ending.moved:
			req.Ticket.Peer.Fail(message.Moving)
		case req.Kind == message.Claim || req.Kind == message.Reclaim:
			r.requeue(&req.Ticket)
		case r.result == nil:
			req.Ticket.Peer.Fail(refusalFault)
		default:
			req.Ticket.Peer.Fail(message.NoRoom)
		}
	}
}

// reportAndArchive reports the result, and only then archives the recording: if the host
// dies in between, the next one reports it again. It reports whether the recording is archived.
func (r *room) reportAndArchive() bool {
	outcome, archived := store.Complete, r.adoption.archived()
	switch {
	case r.adoption.neverStarted():
		outcome = store.Discarded
	case r.incomplete:
		outcome = store.Failed
	}
	// A room that is left for the next host has no result.
	noticesStored := r.result == nil && r.suspended || r.closeNotices()
	if r.result != nil && !archived {
		r.reportResult(outcome)
	}
	if r.stored == nil {
		return false
	}
	var err error
	if r.result == nil || r.savesLeft || !noticesStored || archived {
		err = r.stored.Close()
	} else {
		err = r.stored.Finish(outcome)
		archived = err == nil
	}
	if err != nil {
		r.cfg.Counts.DiskErrors.Add(1)
		r.log.Error("filing the recording failed", "error", err)
	}
	return archived
}

func (r *room) reportResult(outcome store.Outcome) {
	switch {
	case r.match == nil: // it was set aside, and is counted as that
	case r.result.Reason == framework.EndAborted:
		r.stats.Aborted.Add(1)
	default:
		r.stats.Finished.Add(1)
	}
	if r.match != nil {
		r.log.Info("room ended", "reason", r.result.Reason, "time", r.match.Now())
	}
	// Notes of the first release do not say what a room that never started was of.
	if r.cfg.OnEnd != nil && (r.key.ID != "" || outcome != store.Discarded) {
		report.CallHook(r.log, "OnEnd", func() { r.cfg.OnEnd(r.info(outcome), *r.result) })
	}
}
