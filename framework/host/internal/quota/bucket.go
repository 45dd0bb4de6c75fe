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
	at    time.Duration // since epoch, which takes a third of the memory of a Time
}

// epoch is in the past, so that only a new bucket is at 0.
var epoch = time.Now().Add(-time.Second)

// Level returns what the bucket holds now, which may be a debt.
func (b *Bucket) Level(rate Rate, now time.Time) float64 {
	at := now.Sub(epoch)
	if b.at == 0 {
		b.level, b.at = rate.Start, at
	}
	if at > b.at {
		b.level, b.at = b.level+(at-b.at).Seconds()*rate.PerSecond, at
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
