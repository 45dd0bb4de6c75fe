package predict

import "slices"

const (
	// leadCommands is how many of the latest commands set the lead.
	leadCommands = 32
	// horizon is the furthest that anything is predicted beyond a view.
	horizon = 1000
)

// lead learns how far the match time at which a command lands is ahead of the one that was
// arriving when it was sent. That is about a round trip.
type lead struct {
	rtt    float64
	bounds []float64 // for each command, the least and the most that its lead can have been
	sorted []float64
}

// add takes a command that came after one view and is in the next.
func (l *lead) add(least, most float64) {
	l.bounds = keepLast(append(l.bounds, least, most), 2*leadCommands)
}

// estimate returns a lead that misses the commands' bounds by the least in all. Those are the ones
// between the middle two bounds.
func (l *lead) estimate() float64 {
	best := l.rtt
	if n := len(l.bounds) / 2; n > 0 {
		l.sorted = append(l.sorted[:0], l.bounds...)
		slices.Sort(l.sorted)
		if low, high := l.sorted[n-1], l.sorted[n]; l.rtt == 0 || best < low || best >= high {
			best = (low + high) / 2
		}
	}
	return min(max(best, 0), horizon)
}
