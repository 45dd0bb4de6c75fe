// Package agenda keeps things in the order in which they fall due, and allocates
// nothing once it has grown.
//
//minigame:deterministic
package agenda

import "time"

// Phase orders the things that are due at one instant.
type Phase uint8

// Moment is when something is due.
type Moment struct {
	At    time.Duration
	Phase Phase
}

func (m Moment) before(n Moment) bool { return m.At < n.At || m.At == n.At && m.Phase < n.Phase }

// Earlier returns the earlier of m and n.
func (m Moment) Earlier(n Moment) Moment {
	if n.before(m) {
		return n
	}
	return m
}

// Handle is its owner's entry in at most one queue. It must not be moved while it is in
// one.
type Handle[T any] struct {
	slot  int32
	queue *Queue[T]
	Owner T
}

// Cancel takes t out of its queue, if it is in one.
func (t *Handle[T]) Cancel() {
	q := t.queue
	if q == nil {
		return
	}
	t.queue = nil
	last := len(q.items) - 1
	moved := q.items[last]
	q.items = q.items[:last]
	if moved.handle != t {
		q.place(int(t.slot), moved)
	}
}

// Queue is a heap with four children to a node, since each level costs a cache
// miss. It is written out because container/heap would allocate for each item,
// or else follow a pointer for each comparison. The zero value is empty.
type Queue[T any] struct{ items []item[T] }

type item[T any] struct {
	Moment
	order  uint64
	handle *Handle[T]
}

func (a *item[T]) precedes(b *item[T]) bool {
	return a.before(b.Moment) || a.Moment == b.Moment && a.order < b.order
}

// Put makes t due at m, in place of whatever it was. Of handles with one moment, the
// lowest order comes first; a handle's order never changes.
func (q *Queue[T]) Put(t *Handle[T], m Moment, order uint64) {
	if t.queue != q {
		t.Cancel()
		t.queue, t.slot = q, int32(len(q.items))
		q.items = append(q.items, item[T]{})
	} else if q.items[t.slot].Moment == m {
		return
	}
	q.place(int(t.slot), item[T]{m, order, t})
}

// HasDue reports whether t is in q, and due by the given time.
func (q *Queue[T]) HasDue(t *Handle[T], by time.Duration) bool {
	return t.queue == q && q.items[t.slot].At <= by
}

// First returns the first handle if it is due by the given time, or else nil. The handle
// stays in the queue.
func (q *Queue[T]) First(by time.Duration) (*Handle[T], Moment) {
	if len(q.items) == 0 || q.items[0].At > by {
		return nil, Moment{}
	}
	return q.items[0].handle, q.items[0].Moment
}

// place puts it into the heap, starting from the free slot i.
func (q *Queue[T]) place(i int, it item[T]) {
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

func (q *Queue[T]) set(i int, it item[T]) {
	q.items[i] = it
	it.handle.slot = int32(i)
}
