package report

import (
	"slices"
	"sync/atomic"
	"time"
)

// TickBounds returns the buckets for the time that a tick takes.
func TickBounds() []time.Duration { return bounds(10*time.Microsecond, time.Second) }

// WaitBounds returns the buckets for the time that a player waits.
func WaitBounds() []time.Duration { return bounds(100*time.Millisecond, 1000*time.Second) }

// bounds has 1, 2.5 and 5 times each power of ten from first, and then last.
func bounds(first, last time.Duration) (all []time.Duration) {
	for d := first; d < last; d *= 10 {
		all = append(all, d, d*5/2, d*5)
	}
	return append(all, last)
}

// Histogram counts durations. It is safe for concurrent use.
type Histogram struct {
	bounds []time.Duration
	counts []atomic.Int64 // one for each bound, and one for what exceeds the last
	sum    atomic.Int64
}

// NewHistogram returns one with a bucket up to each bound.
func NewHistogram(bounds []time.Duration) *Histogram {
	return &Histogram{bounds: bounds, counts: make([]atomic.Int64, len(bounds)+1)}
}

// Add counts d.
func (h *Histogram) Add(d time.Duration) {
	i, _ := slices.BinarySearch(h.bounds, d)
	h.counts[i].Add(1)
	h.sum.Add(int64(d))
}

// Read returns how many durations were at most each bound, and how many there were
// in all, with their sum.
func (h *Histogram) Read() (atMost map[time.Duration]int64, count int64, sum time.Duration) {
	atMost = make(map[time.Duration]int64, len(h.bounds))
	for i, bound := range h.bounds {
		count += h.counts[i].Load()
		atMost[bound] = count
	}
	return atMost, count + h.counts[len(h.bounds)].Load(), time.Duration(h.sum.Load())
}
