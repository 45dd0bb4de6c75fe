package room

import (
	"sync"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/saves"
	"github.com/minigame/minigame/framework/host/internal/store"
)

// batch is one piece of a room's work on its way out. Its seats and notices are
// stored first, its records are appended next, and its effects follow in order.
type batch struct {
	seats      []store.Seat
	hasNotices bool
	urgent     bool // its records must not wait for the next tick
	records    []byte
	effects    []effect
	saves      []*save // those among the effects

	deliveries []framework.Delivery // the memory that effects point into
	payloads   []byte               // the memory that deliveries point into
	submitted  time.Time
	bytes      int // in saves and effects; see size
	done       int // how many effects have been performed
}

// effect is one thing that waits for the store. Just one of its pointers is set.
type effect struct {
	peer       message.Peer // gets the delivery, the entry or the refusal
	delivery   *framework.Delivery
	entry      *message.Entry
	refusal    *framework.Refusal
	reply      *reply
	save       *save
	checkpoint *store.Update
	release    *int64 // the step whose notices may be given
}

type reply struct {
	done chan<- error
	err  error
}

type save struct {
	key        saves.Key
	value      []byte
	point      store.SavePoint // reached once it is applied
	ofLastStep bool
	applied    bool
}

const (
	effectSize     = 72
	maxPooledBytes = 64 << 10
)

var batches = sync.Pool{New: func() any { return new(batch) }}

func newBatch() *batch { return batches.Get().(*batch) }

// size is about the memory that b holds.
func (b *batch) size() int {
	return len(b.records) + len(b.payloads) + b.bytes + len(b.deliveries)*deliveryOverhead
}

func (b *batch) recycle() {
	if b.size() > maxPooledBytes {
		return
	}
	clear(b.effects)
	clear(b.deliveries)
	*b = batch{records: b.records[:0], effects: b.effects[:0], deliveries: b.deliveries[:0], payloads: b.payloads[:0]}
	batches.Put(b)
}

func (b *batch) add(e effect) {
	b.effects = append(b.effects, e)
	b.bytes += effectSize
}

func (b *batch) addSave(s *save) {
	b.add(effect{save: s})
	b.saves = append(b.saves, s)
	b.bytes += len(s.value)
}

// addDelivery copies d once, however many get it. When a backing slice grows, what
// points into its old memory stays as it was.
func (b *batch) addDelivery(peers []message.Peer, d *framework.Delivery) {
	start := len(b.payloads)
	b.payloads = append(b.payloads, d.Payload...)
	b.deliveries = append(b.deliveries, *d)
	kept := &b.deliveries[len(b.deliveries)-1]
	kept.Payload = b.payloads[start:]
	for _, peer := range peers {
		b.add(effect{peer: peer, delivery: kept})
	}
}
