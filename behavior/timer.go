package behavior

import (
	"math"
	"time"

	"github.com/minigame/minigame/behavior/internal/agenda"
)

const (
	// maxTime is where the clock stops, about 146 years in. Adding any duration of
	// a catalog to it cannot overflow.
	maxTime time.Duration = 1 << 62
	never   time.Duration = math.MaxInt64
)

// key identifies a cast, projectile or buff, and orders them oldest first.
type key uint64

const (
	// mirrored marks the key of something that a server's world owns.
	mirrored key = 1 << 63
	// A world that mirrors numbers its own things from here, clear of the server's.
	firstOwnKey key = 1 << 62
)

func (k key) instance() uint64 { return uint64(k &^ mirrored) }
func (k key) isMirrored() bool { return k >= mirrored }

func (w *World) newKey() key {
	w.lastKey++
	return w.lastKey
}

type (
	phase  = agenda.Phase
	moment = agenda.Moment
)

// The order of things that are due at one instant.
const (
	phaseBuffTick phase = iota
	phaseBuffExpiry
	phaseEntry
	phaseContact
	phaseTurn
	phaseProjectileExpiry
	phaseCompletion
)

func dueAt(at time.Duration, p phase) moment { return moment{At: at, Phase: p} }

// runner is a cast, projectile or buff. Each has one entry in the agenda, for
// the next thing that it will do.
type runner interface {
	due() moment
	// run does that thing, and schedules or cancels the runner.
	run(w *World, p phase)
}

// timer is the part that all runners share.
type timer struct {
	key        key
	start, end time.Duration
	nextEntry  int32 // in its timed entries
	ticks      int32 // so far; a buff counts them only toward RepeatCount
	handle     agenda.Handle[runner]
}

// endDue returns when the timer's runner ends by itself. A mirrored one waits a
// nanosecond longer, so that the server's event for that instant comes first.
func (t *timer) endDue(p phase) moment {
	if t.key.isMirrored() && t.end != never {
		return dueAt(t.end+1, p)
	}
	return dueAt(t.end, p)
}

// entryTime returns when the next timed entry fires, or never.
func (t *timer) entryTime(s *timetable) time.Duration {
	if int(t.nextEntry) == len(s.timed) {
		return never
	}
	return t.start + s.timed[t.nextEntry].Time
}

// tickTime returns when the OnTick entries fire next, or never.
func (t *timer) tickTime(s *timetable) time.Duration {
	if at := t.start + time.Duration(t.ticks+1)*s.interval; s.interval > 0 && at <= t.end {
		return at
	}
	return never
}

func (t *timer) entryDue(s *timetable) moment {
	return dueAt(min(t.entryTime(s), t.tickTime(s)), phaseEntry)
}

// popEntries returns the next entry and its time, and moves past it. A tick's
// entries are taken together, and follow the timed ones of the same instant.
func (t *timer) popEntries(s *timetable) (entries []entryDef, at time.Duration, tick bool) {
	at = t.entryTime(s)
	if next := t.tickTime(s); next < at {
		t.ticks++
		return s.onTick, next, true
	}
	t.nextEntry++
	return s.timed[t.nextEntry-1 : t.nextEntry], at, false
}

// queues hold the scheduled runners. urgent holds what the current call has made due, so
// that endCall can run that without running what a paused tick still has to do at the
// same instant.
type queues struct{ main, urgent agenda.Queue[runner] }

func (w *World) schedule(t *timer) {
	m := t.handle.Owner.due()
	q := &w.agenda.main
	if w.inCall && m.At <= w.now && (m.At < w.now || !q.HasDue(&t.handle, w.now)) {
		q = &w.agenda.urgent
	}
	q.Put(&t.handle, m, uint64(t.key))
}
