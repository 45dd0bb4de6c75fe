package room

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/quota"
	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/protocol"
)

const (
	// restorePatience is how long Restore waits for the rooms, and savePatience how
	// long for the storage on behalf of one.
	restorePatience = 5 * time.Second
	savePatience    = 500 * time.Millisecond
	// The pause between a room's tries is half the time that it has waited so far,
	// within these bounds.
	minAdoptPause = 250 * time.Millisecond
	maxAdoptPause = 5 * time.Second
)

var (
	errNeverStarted = errors.New("the host stopped before the match's first step")
	errLeftWaiting  = errors.New("the host stopped before the room could be restored")
	errAborted      = errors.New("it was aborted before it could be restored")
)

// adoption is a room on its way back from the store. It serves any room that
// another host has left, for whatever reason.
type adoption struct {
	found     store.Found
	header    *replay.Header // nil until it has been read
	began     time.Time
	firstTry  func() // tells Restore not to wait for this room; may be repeated
	unstarted bool
	lastErr   string

	held      []event // requests that wait for the room
	heldSince []time.Time
}

func (a *adoption) tried() {
	if a != nil {
		a.firstTry()
	}
}

// filed reports whether the room had ended, and only its result is of use.
func (a *adoption) filed() bool { return a != nil && a.found.Finished }

func (a *adoption) neverStarted() bool { return a != nil && a.unstarted }

// Restore adopts every room of the store, side by side. It returns when each has
// been tried once, or after a few seconds, or when ctx ends. Their tokens, ids and
// codes work from then on: a request waits for its room.
func (m *Manager) Restore(ctx context.Context) error {
	defer close(m.begun)
	ids, err := m.cfg.Store.List()
	if err != nil {
		return err
	}
	tried := make(chan struct{}, len(ids))
	var rooms []*room
	for _, id := range ids {
		r, err := m.claim(id, sync.OnceFunc(func() { tried <- struct{}{} }))
		if err != nil {
			m.cfg.Log.Error("the room is left for the next start", "room", id, "error", err)
			continue
		}
		rooms = append(rooms, r)
	}
	anySuspect := slices.ContainsFunc(rooms, func(r *room) bool { return r.probation.suspect })
	for _, r := range rooms {
		if anySuspect {
			r.probation.delay = turnDelay * time.Duration(r.probation.rank())
		}
		m.launch(r, r.adopt)
	}
	ctx, cancel := context.WithTimeout(ctx, restorePatience)
	defer cancel()
	for range rooms {
		select {
		case <-tried:
		case <-ctx.Done():
		}
	}
	return nil
}

// claim takes a room from the store and lists it, for the caller to launch.
func (m *Manager) claim(id string, tried func()) (*room, error) {
	stored, found, err := m.cfg.Store.Claim(id)
	if err != nil {
		return nil, err
	}
	a := &adoption{found: found, began: time.Now(), firstTry: tried}
	game := found.Notes.Game
	if game.ID == "" && a.readHeader(stored) == nil {
		game = message.Game{ID: a.header.GameID, Version: a.header.GameVersion}
	}
	counter := &m.restoring
	if a.filed() {
		counter = nil
	}
	m.mu.Lock()
	r := m.makeRoom(id, game, counter)
	m.mu.Unlock()
	r.code, r.public, r.stored = found.Notes.Code, found.Notes.Public, stored
	r.adoption, r.probation = a, newProbation(found.Trial)
	for _, s := range found.Notes.Seats {
		r.listToken(s)
	}
	if !a.filed() {
		r.list()
	}
	m.cfg.Saves.BeginRestore()
	return r, nil
}

// adopt is the start of a room that another host has left.
func (r *room) adopt() {
	a := r.adoption
	err := r.restore()
	r.cfg.Saves.EndRestore()
	r.inbox.putBack(a.held)
	if err != nil {
		r.giveUpRestoring(err)
	} else if !a.filed() {
		r.carryOn()
	}
	a.found.Notes, a.header, a.held, a.heldSince = store.Notes{}, nil, nil, nil
}

// restore rebuilds the match, and applies the saves that are missing. It tries
// again for as long as what fails says nothing against the room.
func (r *room) restore() error {
	a := r.adoption
	if r.probation.trial.Strikes >= maxStrikes {
		return errKiller
	}
	var back *replayed
	err := r.persevere(func() (err error) {
		if back, err = r.rebuild(); isFinal(err) {
			return finalError{err}
		}
		return err
	})
	if err != nil || a.filed() {
		return err
	}
	notes := r.notes()
	notes.Saved, notes.Checkpoint = a.found.Notes.Saved, back.checkpoint
	// A power cut can take steps whose saves were noted. Others will get their numbers.
	if last := (store.SavePoint{Step: back.lastStep, Count: math.MaxInt32}); notes.Saved.After(last) {
		notes.Saved = last
	}
	if err := r.persevere(func() error { return r.stored.Reset(back.size, notes) }); err != nil {
		return err
	}
	defer time.AfterFunc(savePatience, a.firstTry).Stop()
	for _, s := range back.saves {
		if err := r.persevere(func() error { return r.applyLateSave(s) }); err != nil {
			return err
		}
	}
	return nil
}

func (r *room) applyLateSave(s *save) error {
	keeper := r.cfg.Saves
	if err := lockAndSave(keeper, s, keeper.SaveLate); err != nil {
		return err
	}
	defer keeper.Unlock(s.key)
	return noteSave(r.stored, s)
}

// finalError is a failure that another try would meet again.
type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// isFinal reports whether a failed replay says that the room cannot come back.
func isFinal(err error) bool {
	_, diverged := errors.AsType[*replay.Divergence](err)
	causes := []error{errNeverStarted, replay.ErrCorrupt, protocol.ErrMalformed, framework.ErrInvalid}
	return !isPassing(err) && (diverged || slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) }))
}

// isPassing reports whether a failure is the machine's, as when a sandbox runs
// out of time.
func isPassing(err error) bool {
	if d, ok := errors.AsType[*replay.Divergence](err); ok {
		err = d.Failure
	}
	var passing interface{ Temporary() bool }
	return errors.As(err, &passing) && passing.Temporary()
}

// persevere calls try until it succeeds, or fails for good, or the host drains.
func (r *room) persevere(try func() error) error {
	a := r.adoption
	for {
		err := try()
		if _, final := errors.AsType[finalError](err); err == nil || final {
			return err
		}
		if a.filed() && time.Since(a.began) >= r.cfg.Abandon {
			return err // its result would have been forgotten by now
		}
		if r.manager.open.Err() != nil {
			return errLeftWaiting
		}
		if err.Error() != a.lastErr {
			a.lastErr = err.Error()
			r.log.Error("the room cannot be restored yet; it is tried again, or left for the next start", "error", err)
		}
		a.firstTry()
		if err := r.holdRequests(min(max(time.Since(a.began)/2, minAdoptPause), maxAdoptPause)); err != nil {
			return err
		}
	}
}

// holdRequests waits out a pause. It keeps what comes for the room for as long as
// a client would wait, and heeds an abort.
func (r *room) holdRequests(pause time.Duration) error {
	a, over := r.adoption, time.After(pause)
	for {
		for _, e := range r.inbox.swap(nil) {
			a.held, a.heldSince = append(a.held, e), append(a.heldSince, time.Now())
		}
		for len(a.held) > 0 && (time.Since(a.heldSince[0]) >= r.cfg.Silence || len(a.held) > r.cfg.Inbox) {
			refuseHeld(&a.held[0])
			a.held, a.heldSince = a.held[1:], a.heldSince[1:]
		}
		if i := slices.IndexFunc(a.held, func(e event) bool { return e.control != nil && e.control.abort }); i >= 0 {
			c := a.held[i].control
			a.held = slices.Delete(a.held, i, i+1)
			c.done <- nil
			return fmt.Errorf("%w: %s", errAborted, c.cause)
		}
		select {
		case <-r.inbox.wake:
		case <-over:
			return nil
		case <-r.manager.open.Done():
			return errLeftWaiting
		}
	}
}

func refuseHeld(e *event) {
	if e.control != nil {
		e.control.done <- fmt.Errorf("%w: the room is being restored", message.ErrBusy)
	} else if e.request != nil {
		e.request.Ticket.Peer.Fail(message.Refuse(protocol.CodeUnavailable, "the room is being restored; try again"))
	}
}

// giveUpRestoring leaves the room for the next host, or ends it as aborted.
func (r *room) giveUpRestoring(cause error) {
	a := r.adoption
	r.closeMatch()
	r.result, r.fault, r.outgoing = nil, cause, outgoing{}
	switch {
	case errors.Is(cause, errLeftWaiting):
		r.suspended = true
		return
	case a.filed():
		return
	case errors.Is(cause, errNeverStarted):
		a.unstarted = true
		for id := range r.tokens {
			r.tokens.unlist(r.cfg.Directory, id) // so that its players ask anew
		}
	default:
		r.incomplete = true
		r.cfg.Counts.SetAside.Add(1)
		r.log.Error("the room is set aside", "file", r.stored.Location(store.Failed), "error", cause)
	}
	r.seatFromNotes()
	r.result = &framework.Result{Reason: framework.EndAborted}
	for _, s := range r.seats {
		r.result.Standings = append(r.result.Standings, framework.Standing{Player: s.ID})
	}
}

// seatFromNotes seats everyone whom the notes or the recording's header know.
func (r *room) seatFromNotes() {
	a := r.adoption
	r.clearSeats()
	if a.readHeader(r.stored) == nil {
		r.params = a.header.Config.Params
		for _, s := range a.header.Config.Seats {
			r.addSeat(newSeat(s.ID, s.Name, ""))
		}
	}
	for _, noted := range a.found.Notes.Seats {
		if r.seatOf[noted.ID] == nil {
			r.addSeat(newSeat(noted.ID, noted.Name, ""))
		}
		r.seatOf[noted.ID].user = noted.User
	}
}

// carryOn starts a restored room. Every person has lost the connection.
func (r *room) carryOn() {
	m := r.manager
	m.recount(r, &m.running)
	m.cfg.Counts.Restored.Add(1)
	r.log.Info("room restored", "content", r.game.ContentHash, "time", r.match.Now())
	for id := range r.tokens {
		if s := r.seatOf[id]; s == nil || s.left {
			r.tokens.unlist(r.cfg.Directory, id)
		} else if !r.over() {
			s.account = quota.UserAccount(s.user)
			r.cfg.Quota.Hold(s.account)
		}
	}
	r.adoption.firstTry()
	// Its clock must not run before players can connect.
	<-m.begun
	if r.over() || m.ctx.Err() != nil {
		return
	}
	r.markRunning(true)
	r.setClock()
	for _, s := range r.seats {
		if s.IsAI && !s.left || s.presence == framework.TakenOver {
			r.restartBot(s)
		}
	}
	for _, s := range r.seats {
		switch {
		case s.IsAI || s.presence == framework.TakenOver:
		case s.left:
			r.replace(s)
		default:
			r.drop(s)
		}
	}
	r.updateDeadlines()
	r.submit()
}
