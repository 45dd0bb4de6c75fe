package room

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/quota"
	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/framework/replay"
)

const (
	// restoreTimeout is how long Restore waits for the rooms, and saveTimeout how
	// long for the storage on behalf of one.
	restoreTimeout = 5 * time.Second
	saveTimeout    = 500 * time.Millisecond
	// maxClaims is how often a room's notes are read before the room is left alone.
	maxClaims    = 8
	claimsAtOnce = 16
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
	markTried func() // tells Restore not to wait for this room; may be repeated
	unstarted bool
	lastErr   string

	ctx    context.Context // ends when the host drains, or the room is aborted
	cancel context.CancelFunc
	aborts []*control  // answered once the room has been set aside
	held   []heldEvent // what waits for the room, oldest first
}

type heldEvent struct {
	event
	since time.Time
}

// finish releases whoever waits for a room that is now gone.
func (a *adoption) finish() {
	if a == nil {
		return
	}
	a.markTried()
	for _, c := range a.aborts {
		c.done <- nil
	}
}

// archived reports whether the room had ended, and only its result is of use.
func (a *adoption) archived() bool { return a != nil && a.found.Finished }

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
	ctx, cancel := context.WithTimeout(ctx, restoreTimeout)
	defer cancel()
	tried := make(chan struct{}, len(ids))
	awaitTries(ctx, tried, m.adoptAll(ctx, ids, tried))
	return nil
}

func awaitTries(ctx context.Context, tried <-chan struct{}, rooms int) {
	for range rooms {
		select {
		case <-tried:
		case <-ctx.Done():
		}
	}
}

// adoptAll returns how many rooms it has claimed and launched.
func (m *Manager) adoptAll(ctx context.Context, ids []string, tried chan<- struct{}) int {
	rooms := m.claimAll(ctx, ids, tried)
	anySuspect := slices.ContainsFunc(rooms, func(r *room) bool { return r.probation.suspect })
	for _, r := range rooms {
		if anySuspect {
			r.probation.delay = turnDelay * time.Duration(r.probation.rank())
		}
		m.launch(r, r.adopt)
	}
	return len(rooms)
}

// claimAll tries each room a few times. One that stays unreadable cannot wait like
// the others, as its tokens are unknown.
func (m *Manager) claimAll(ctx context.Context, ids []string, tried chan<- struct{}) []*room {
	rooms := make([]*room, len(ids))
	var claims errgroup.Group
	claims.SetLimit(claimsAtOnce)
	for i, id := range ids {
		claims.Go(func() (err error) {
			for tries := 1; ; tries++ {
				if rooms[i], err = m.claim(id, sync.OnceFunc(func() { tried <- struct{}{} })); err == nil || errors.Is(err, store.ErrTaken) {
					return nil
				}
				if tries == maxClaims || ctx.Err() != nil || errors.Is(err, framework.ErrNewerFormat) {
					m.cfg.Log.Error("the room is left for the next start", "room", id, "error", err)
					return nil
				}
				time.Sleep(minAdoptPause)
			}
		})
	}
	_ = claims.Wait() // none fails
	return slices.DeleteFunc(rooms, func(r *room) bool { return r == nil })
}

// claim takes a room from the store and lists it, for the caller to launch.
func (m *Manager) claim(id string, tried func()) (*room, error) {
	stored, found, err := m.cfg.Store.Claim(id)
	if err != nil {
		return nil, err
	}
	a := &adoption{found: found, began: time.Now(), markTried: tried}
	game := found.Notes.Game
	if game.ID == "" || !a.archived() {
		switch err := a.readHeader(stored); {
		case game.ID != "": // restoring will try again
		case err == nil:
			game = message.Game{ID: a.header.GameID, Version: a.header.GameVersion}
		case !isFinal(err):
			return nil, errors.Join(err, stored.Close())
		}
	}
	a.ctx, a.cancel = context.WithCancel(m.open)
	at := restoring
	if a.archived() {
		at = finished
	}
	m.mu.Lock()
	r := m.makeRoom(id, game, at)
	m.mu.Unlock()
	notes := &found.Notes
	r.code, r.public, r.queue, r.stored = notes.Code, notes.Public, notes.Queue, stored
	r.rating, r.fromLobby, r.lasting = notes.Rating, notes.FromLobby, notes.Lasting
	r.adoption, r.probation = a, newProbation(stored, found.Trial)
	for _, s := range found.Notes.Seats {
		r.listToken(s)
	}
	if !a.archived() {
		r.publishFound()
		r.list()
		r.listNotedUsers()
	}
	// From here on, retiring the version cannot take it from the room.
	if lease, served := m.cfg.Catalog.Lease(game); served {
		r.useLease(lease)
	}
	r.reportRestoring()
	r.openFoundNotices()
	m.cfg.Saves.BeginRestore()
	return r, nil
}

// listNotedUsers lists the users of a room that is being restored. Which of them have
// left is not known until then.
func (r *room) listNotedUsers() {
	for _, s := range r.adoption.found.Notes.Seats {
		r.cfg.Directory.Users.Add(s.User, r.userSeat(s.ID))
		if s.Reserved {
			r.cfg.Directory.Reserved.Put(r.reservation(s.ID, s.User))
		}
	}
}

// unlistNotedUsers leaves what the restored seats have listed for themselves.
func (r *room) unlistNotedUsers() {
	for _, noted := range r.adoption.found.Notes.Seats {
		r.cfg.Directory.Users.Remove(noted.User, r.userSeat(noted.ID))
		if s := r.seatOf[noted.ID]; s == nil || !s.listed {
			r.cfg.Directory.Reserved.Remove(r.reservation(noted.ID, noted.User))
		}
	}
}

// adopt is the start of a room that another host has left.
func (r *room) adopt() {
	a := r.adoption
	err := r.restore()
	r.cfg.Saves.EndRestore()
	a.cancel()
	var held []event
	for _, h := range a.held {
		held = append(held, h.event)
	}
	r.inbox.putBack(held)
	if err != nil {
		r.giveUpRestoring(err)
	} else {
		r.registerRestoredSeats()
	}
	r.unlistNotedUsers()
	if err == nil && !a.archived() {
		r.startRestored()
	}
	a.found.Notes, a.header, a.held = store.Notes{}, nil, nil
}

// restore rebuilds the match, and applies the saves that are missing. It tries
// again for as long as the failure is not the room's own fault.
func (r *room) restore() error {
	a := r.adoption
	if r.probation.trial.Strikes >= maxStrikes {
		return errCrashLoop
	}
	var progress *replayProgress
	err := r.retryRestore(func() (err error) {
		progress, err = r.rebuild()
		return err
	}, isFinal)
	if err != nil || a.archived() {
		return err
	}
	if err := r.restoreNotices(progress.lastStep); err != nil {
		return err
	}
	notes := r.notes()
	notes.Saved, notes.Checkpoint = a.found.Notes.Saved, progress.checkpoint
	// A power cut can take steps whose saves were noted. Others will get their numbers.
	if last := (store.SavePoint{Step: progress.lastStep, Count: math.MaxInt32}); notes.Saved.After(last) {
		notes.Saved = last
	}
	if err := r.retryRestore(func() error { return r.stored.Reset(progress.size, notes) }, neverFinal); err != nil {
		return err
	}
	defer time.AfterFunc(saveTimeout, a.markTried).Stop()
	for _, s := range progress.saves {
		if err := r.retryRestore(func() error { return r.applyLateSave(s) }, neverFinal); err != nil {
			return err
		}
	}
	if r.notices != nil {
		r.notices.Release(progress.lastStep)
	}
	return nil
}

func (r *room) applyLateSave(s *save) error {
	keeper := r.cfg.Saves
	if err := lockAndSave(keeper, s, keeper.SaveLate); err != nil {
		return err
	}
	defer keeper.Unlock(s.key)
	return storeSavePoint(r.stored, s)
}

// giveUpRestoring leaves the room for the next host, or ends it as aborted.
func (r *room) giveUpRestoring(cause error) {
	a := r.adoption
	r.closeMatch()
	r.result, r.fault, r.outgoing = nil, cause, outgoing{}
	switch {
	case errors.Is(cause, errLeftWaiting):
		r.suspended = true
		r.leaving.Store(true)
		return
	case a.archived():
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

// registerRestoredSeats drops the tokens of seats that have ended, and counts the other
// seats against their users.
func (r *room) registerRestoredSeats() {
	for id := range r.tokens {
		if s := r.seatOf[id]; s == nil || s.left {
			r.tokens.unlist(r.cfg.Directory, id)
		}
	}
	for _, s := range r.seats {
		if !s.left && !r.over() {
			s.account = quota.UserAccount(s.user)
			r.countSeat(s)
		}
	}
}

// startRestored starts a restored room. Every person has lost the connection.
func (r *room) startRestored() {
	m := r.manager
	m.moveTo(r, running)
	m.cfg.Counts.Restored.Add(1)
	r.log.Info("room restored", "content", r.game.ContentHash, "time", r.match.Now())
	r.publish()
	r.adoption.markTried()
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
		case s.IsAI || s.left && s.presence == framework.TakenOver:
		case s.presence == framework.TakenOver:
			s.awaySince = time.Now()
		case s.left:
			r.fillVacatedSeat(s)
		case r.cfg.Cluster != nil && s.presence != framework.Dropped:
			s.expected, r.expectedUntil = true, time.Now().Add(reattachTime)
		default:
			r.drop(s)
		}
	}
	r.seatsChanged = true
	r.finishBatch()
}
