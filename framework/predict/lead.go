package predict

import "slices"

const (
	// leadCommands is how many of the latest commands set the lead.
	leadCommands = 32
	// horizon is the furthest that anything is predicted beyond a view.
	horizon = 1000
)

// lead estimates the match time at which the host applies a command, minus the match time of the
// views that were arriving when it was sent. That is about a round trip.
type lead struct {
	rtt    float64
	bounds []float64 // for each command, the least and the most that its lead can have been
	sorted []float64
}

// add records the bounds of a command that the host applied between two views.
func (l *lead) add(least, most float64) {
	l.bounds = keepLast(append(l.bounds, least, most), 2*leadCommands)
}

// estimate returns a lead whose total distance from the commands' bounds is smallest. Any value
// between the middle two bounds is such a lead, and the round trip is preferred.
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
