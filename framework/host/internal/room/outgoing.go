package room

import (
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/framework/host/internal/saves"
	"github.com/minigame/minigame/framework/host/internal/store"
)

// outgoing is what a room's steps give the store and the peers. While nothing
// waits to be stored, a message goes straight to its peer. Otherwise it joins the
// draft, which submit hands to the committer.
type outgoing struct {
	draft     *batch     // nil when empty
	committer *committer // nil until it is first needed
	unflushed flushList
}

func (r *room) draft() *batch {
	if r.outgoing.draft == nil {
		r.outgoing.draft = newBatch()
	}
	return r.outgoing.draft
}

func (r *room) nothingWaits() bool {
	o := &r.outgoing
	return o.draft == nil && (o.committer == nil || !o.committer.busy.Load())
}

// submit ends a piece of work, so that what it sends to a client goes out together.
func (r *room) submit() {
	o := &r.outgoing
	o.unflushed.flush(r.manager)
	if o.draft == nil {
		return
	}
	if o.committer == nil {
		o.committer = startCommitter(r)
	}
	o.committer.add(o.draft)
	o.draft = nil
}

// maxDeferredBytes bounds the records that wait for a room's next tick.
const maxDeferredBytes = 16 << 10

// draftCanWaitForTick reports whether the draft is only commands that nobody has heard of.
// They are stored with the next tick, so that a real-time room writes once a tick, however
// many commands it gets.
func (r *room) draftCanWaitForTick() bool {
	b := r.outgoing.draft
	ticking := r.game.TickRate > 0 && r.heldUntil.IsZero()
	return b != nil && ticking && !b.urgent && len(b.effects) == 0 && len(b.records) < maxDeferredBytes
}

// recordWriter takes what the room's recorder writes.
type recordWriter struct{ room *room }

func (w recordWriter) Write(records []byte) (int, error) {
	b := w.room.draft()
	b.records = append(b.records, records...)
	return len(records), nil
}

func (r *room) recordAndSend(step *framework.Step) {
	if r.record(step) {
		r.send(step)
	}
}

// record adds a step's record, saves and notices to the draft, and reports whether its
// outputs may be sent.
func (r *room) record(step *framework.Step) bool {
	if step.Failure != nil {
		report.Failure(r.log.With("seat", step.Input.Player), "the game failed", step.Failure)
	}
	var keyframe int64
	if r.recorder != nil {
		before := r.recorder.LastKeyframe()
		if err := r.recorder.Record(r.match, step); err != nil {
			r.incomplete = true
			r.fail(err)
		}
		if latest := r.recorder.LastKeyframe(); latest != before {
			keyframe = latest
		}
		if step.Input.Kind != framework.InputCommand || len(step.Dismissed) > 0 {
			r.draft().urgent = true // it may free a seat, whose user can then take another
		}
	}
	// Nothing follows the last step that a restore could contradict, so a match
	// that is over keeps its result even if that cannot be recorded.
	if r.incomplete && step.Result == nil {
		r.draftNotices(step) // the result will show what came of it
		return false
	}
	for _, s := range savesOf(step, r.key.ID) {
		r.draft().addSave(s)
	}
	r.draftNotices(step)
	r.track(step)
	r.fail(step.Failure)
	r.probation.countStep()
	r.offerRematch(step)
	// Seats are released before their players can ask for the next match.
	for _, d := range step.Dismissed {
		r.release(r.seatOf[d.Player])
	}
	if step.Result != nil {
		for _, s := range r.seats {
			r.release(s)
		}
		r.summary.Store(nil)
	} else if keyframe != 0 {
		r.draft().add(effect{checkpoint: &store.Update{Checkpoint: r.checkpoint(keyframe, step.Index), Forgotten: r.forgotten}})
		r.forgotten = nil
	}
	return true
}

// savesOf returns copies of a step's saves.
func savesOf(step *framework.Step, gameID string) (all []*save) {
	for i, s := range step.Saves {
		all = append(all, &save{
			key: saves.Key{Game: gameID, Name: s.Key}, value: slices.Clone(s.Value), point: store.SavePoint{Step: step.Index, Count: i + 1},
			ofLastStep: step.Result != nil,
		})
	}
	return all
}

func (r *room) checkpoint(offset, step int64) *store.Checkpoint {
	c := &store.Checkpoint{Offset: offset, Step: step, ContentHash: r.game.ContentHash}
	for _, s := range r.seats {
		if s.left || s.lastSeq != 0 {
			c.Seats = append(c.Seats, store.SeatState{ID: s.ID, Left: s.left, LastSeq: s.lastSeq, Answers: slices.Clone(s.answers)})
		}
	}
	return c
}

// storeSeat stores who a late joiner is, ahead of the step that seats them.
func (r *room) storeSeat(s *seat) {
	if r.stored != nil {
		b := r.draft()
		b.seats = append(b.seats, r.storedSeat(s))
	}
}

// send passes on the outputs of a step. A bot need not wait for the store, since
// whatever it does is recorded after that step.
func (r *room) send(step *framework.Step) {
	for i := range step.Outputs {
		o := &step.Outputs[i]
		if o.To == 0 {
			r.deliverToAll(r.spectators, &o.Delivery)
			continue
		}
		if s := r.seatOf[o.To]; s != nil {
			r.sendTo(s, &o.Delivery)
		}
	}
	r.applySeatChanges(step)
	r.sendStandInsAfter(step)
}

func (r *room) sendTo(s *seat, d *framework.Delivery) {
	switch {
	case s.peer != nil:
		if d.Kind == framework.DeliveryResult || d.Kind == framework.DeliveryDismissal {
			// After the result, it is too late to send a call again.
			for _, a := range s.answersToResend() {
				r.answer(s, a.Seq, a.Refusal)
			}
			s.missedAnswers = 0
		}
		r.deliver(s.peer, d)
	case s.bot != nil:
		s.bot.deliver(d)
	case s.invitation != nil:
		s.invitation.keep(d, r.cfg.OutboxBytes/2)
	}
}

func (r *room) deliver(peer message.Peer, d *framework.Delivery) {
	if r.nothingWaits() {
		r.outgoing.unflushed.deliver(peer, d)
	} else {
		r.draft().addDelivery([]message.Peer{peer}, d)
	}
}

func (r *room) deliverToAll(peers []message.Peer, d *framework.Delivery) {
	switch {
	case len(peers) == 0:
	case r.nothingWaits():
		for _, peer := range peers {
			r.outgoing.unflushed.deliver(peer, d)
		}
	default:
		r.draft().addDelivery(peers, d)
	}
}

func (r *room) enter(peer message.Peer, entry *message.Entry) {
	if r.nothingWaits() {
		peer.Enter(r, *entry)
	} else {
		r.draft().add(effect{peer: peer, entry: entry})
	}
}

func (r *room) refuse(peer message.Peer, why *framework.Refusal) {
	if r.nothingWaits() {
		peer.Fail(why)
	} else {
		r.draft().add(effect{peer: peer, refusal: why})
	}
}

// reply tells the embedder how its call went, once the steps so far are stored.
func (r *room) reply(done chan<- error, err error) {
	if r.nothingWaits() {
		done <- err
	} else {
		r.draft().add(effect{reply: &reply{done, err}})
	}
}

// load reads the storage for the game, which sees its own saves at once.
func (r *room) load(name string) ([]byte, error) {
	key := saves.Key{Game: r.key.ID, Name: name}
	if b := r.outgoing.draft; b != nil {
		for _, s := range slices.Backward(b.saves) {
			if s.key == key {
				return s.value, nil
			}
		}
	}
	if c := r.outgoing.committer; c != nil {
		if value, ok := c.pendingValue(key); ok {
			return value, nil
		}
	}
	r.markRunning(false)
	defer r.markRunning(true)
	return r.cfg.Saves.Load(key)
}

func (r *room) storeIsBehind() bool {
	c := r.outgoing.committer
	return c != nil && c.behind()
}

// pauseForStore stops the match and its clock until the store has caught up, or
// the committer has given up, or the host stops.
func (r *room) pauseForStore() {
	c, began := r.outgoing.committer, time.Now()
	r.markRunning(false)
	defer r.markRunning(true)
	long := time.NewTimer(maxLag)
	defer long.Stop()
	for c.behind() && r.fault == nil && r.manager.ctx.Err() == nil {
		select {
		case <-c.progress:
		case <-r.manager.ctx.Done():
		case <-c.ended:
			r.fail(c.err)
		case <-long.C:
			r.stopTakingFromQueue()
		}
	}
	if r.stalled {
		r.stalled = false
		r.reportVacancy(message.Vacancy{})
	}
	r.epoch = r.epoch.Add(time.Since(began))
}

// flushList is the peers that have deliveries queued, and need a Flush.
type flushList []message.Peer

func (l *flushList) deliver(peer message.Peer, d *framework.Delivery) {
	if peer.Deliver(d) {
		*l = append(*l, peer)
	}
}

func (l *flushList) flush(m *Manager) {
	if len(*l) > 0 {
		m.flusher.Flush(*l)
		clear(*l)
		*l = (*l)[:0]
	}
}
