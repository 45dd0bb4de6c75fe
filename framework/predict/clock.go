package predict

import (
	"math"
	"slices"
	"time"
)

// Times in this package are in ms, as float64, so that its arithmetic is that of the other
// languages' clients.

const (
	// clockViews is how many of the latest views set the clock.
	clockViews = 21
	// clockJump is a change of offset too large for network delay: the match's clock was paused.
	clockJump = 1000
	// slewRate is the fraction by which a clock runs fast or slow to make up a difference.
	slewRate = 0.05
)

func ms(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// viewClock estimates the offset from the caller's clock to the match time of arriving views.
type viewClock struct {
	offsets []float64 // match time minus the time of arrival, oldest first
	sorted  []float64
	offset  float64 // their median, which a few late views do not move
	jitter  float64 // nine views in ten arrive at most this much later than the median
}

func (c *viewClock) add(now, matchTime float64) {
	offset := matchTime - now
	if math.Abs(offset-c.offset) > clockJump {
		c.offsets = c.offsets[:0]
	}
	c.offsets = keepLast(append(c.offsets, offset), clockViews)
	c.sorted = append(c.sorted[:0], c.offsets...)
	slices.Sort(c.sorted)
	c.offset = c.sorted[len(c.sorted)/2]
	c.jitter = c.offset - c.sorted[len(c.sorted)/10]
}

func keepLast[T any](values []T, n int) []T { return slices.Delete(values, 0, max(len(values)-n, 0)) }

// slew moves value toward target by at most slewRate of the elapsed time, too slowly to notice.
func slew(value, target, elapsed float64) float64 {
	return value + min(max(target-value, -slewRate*elapsed), slewRate*elapsed)
}
