package behavior

import (
	"math"
	"time"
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

// phase orders the things that are due at one instant.
type phase uint8

const (
	phaseBuffTick phase = iota
	phaseBuffExpiry
	phaseEntry
	phaseContact
	phaseProjectileExpiry
	phaseCompletion
)

// moment is when something is due.
type moment struct {
	at    time.Duration
	phase phase
}

func (m moment) before(n moment) bool { return m.at < n.at || m.at == n.at && m.phase < n.phase }

func (m moment) or(n moment) moment {
	if n.before(m) {
		return n
	}
	return m
}

// runner is a cast, projectile or buff. Each has one place on the agenda, for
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

	slot   int32 // in queue
	queue  *queue
	runner runner
}

// ending returns when the timer's runner ends by itself. A mirrored one waits a
// nanosecond longer, so that the server's word on that instant comes first.
func (t *timer) ending(p phase) moment {
	if t.key.isMirrored() && t.end != never {
		return moment{t.end + 1, p}
	}
	return moment{t.end, p}
}

func (t *timer) entryDue(entries []entryDef) moment {
	if int(t.nextEntry) == len(entries) {
		return moment{at: never}
	}
	return moment{t.start + entries[t.nextEntry].Time, phaseEntry}
}

// agenda holds what will happen. The urgent queue holds what the call under way
// has made due, so that the call can resolve that and leave alone whatever a
// paused tick has yet to do at the same instant.
type agenda struct{ main, urgent queue }

func (w *World) schedule(t *timer) {
	m := t.runner.due()
	q := &w.agenda.main
	waiting := t.queue == q && q.items[t.slot].at <= w.now && m.at == w.now
	if w.settling && m.at <= w.now && !waiting {
		q = &w.agenda.urgent
	}
	if t.queue != q {
		t.cancel()
		t.queue, t.slot = q, int32(len(q.items))
		q.items = append(q.items, item{})
	} else if q.items[t.slot].moment == m {
		return
	}
	q.place(int(t.slot), item{m, t.key, t})
}

func (t *timer) cancel() {
	q := t.queue
	if q == nil {
		return
	}
	t.queue = nil
	last := len(q.items) - 1
	moved := q.items[last]
	q.items = q.items[:last]
	if moved.timer != t {
		q.place(int(t.slot), moved)
	}
}

// queue is a heap with four children to a node, since each level costs a cache
// miss. It is written out because container/heap would allocate for each item,
// or else follow a pointer for each comparison.
type queue struct{ items []item }

type item struct {
	moment
	key   key
	timer *timer
}

func (a *item) precedes(b *item) bool {
	return a.before(b.moment) || a.moment == b.moment && a.key < b.key
}

// place puts it into the heap, starting from the free slot i.
func (q *queue) place(i int, it item) {
	for parent := (i - 1) / 4; i > 0 && it.precedes(&q.items[parent]); parent = (i - 1) / 4 {
		q.set(i, q.items[parent])
		i = parent
	}
	for first := 4*i + 1; first < len(q.items); first = 4*i + 1 {
		child := first
		for other := first + 1; other < min(first+4, len(q.items)); other++ {
			if q.items[other].precedes(&q.items[child]) {
				child = other
			}
		}
		if !q.items[child].precedes(&it) {
			break
		}
		q.set(i, q.items[child])
		i = child
	}
	q.set(i, it)
}

func (q *queue) set(i int, it item) {
	q.items[i] = it
	it.timer.slot = int32(i)
}
