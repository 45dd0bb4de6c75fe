// Package quota limits what one client may take of a host.
package quota

import "time"

// Rate is how fast an allowance grows, and how large it can get.
type Rate struct {
	PerSecond float64
	Start     float64 // what a new bucket holds
	Max       float64
}

// Bucket is an allowance that grows with time. Its zero value is new. It is not
// safe for concurrent use.
type Bucket struct {
	level float64
	at    time.Time
}

// Level returns what the bucket holds now, which may be a debt.
func (b *Bucket) Level(rate Rate, now time.Time) float64 {
	if b.at.IsZero() {
		b.level, b.at = rate.Start, now
	}
	if passed := now.Sub(b.at); passed > 0 {
		b.level, b.at = b.level+passed.Seconds()*rate.PerSecond, now
	}
	b.level = min(b.level, rate.Max)
	return b.level
}

// Add changes the level, after a call of [Bucket.Level].
func (b *Bucket) Add(n float64) { b.level += n }

// Take takes one, and reports whether it was there.
func (b *Bucket) Take(rate Rate, now time.Time) bool {
	if b.Level(rate, now) < 1 {
		return false
	}
	b.level--
	return true
}
