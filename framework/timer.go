package framework

import (
	"slices"
	"sort"
	"time"
)

// Timer is a timer that is set.
type Timer struct {
	Key string
	Due time.Duration // match time
}

// SetTimer has an InputTimer with this key come once the delay has passed. It
// replaces any timer of that key. With a delay of 0 or less, that is the next
// thing that the match does when advanced.
func (c *Context) SetTimer(key string, delay time.Duration) {
	checkKey(key)
	c.CancelTimer(key)
	if len(c.timers) >= maxTimers {
		panic(errLimit("timers", maxTimers))
	}
	c.saveTimers()
	c.insertTimer(Timer{Key: key, Due: c.now + min(max(delay, 0), maxTime-c.now)})
}

// Timer returns the match time at which the timer of this key is due.
func (c *Context) Timer(key string) (due time.Duration, ok bool) {
	if i := c.findTimer(key); i >= 0 {
		return c.timers[i].Due, true
	}
	return 0, false
}

// CancelTimer removes the timer of this key, if there is one.
func (c *Context) CancelTimer(key string) {
	if i := c.findTimer(key); i >= 0 {
		c.saveTimers()
		c.timers = slices.Delete(c.timers, i, i+1)
	}
}

func (c *Context) findTimer(key string) int {
	return slices.IndexFunc(c.timers, func(t Timer) bool { return t.Key == key })
}

// insertTimer puts t after those due at the same time, so that the oldest fires
// first.
func (c *Context) insertTimer(t Timer) {
	i := sort.Search(len(c.timers), func(i int) bool { return c.timers[i].Due > t.Due })
	c.timers = slices.Insert(c.timers, i, t)
}

// saveTimers copies the timers before their first change, for rollBack.
func (c *Context) saveTimers() {
	if !c.timersSaved {
		c.oldTimers, c.timersSaved = append(c.oldTimers[:0], c.timers...), true
	}
}

// tickTime is when tick n is due: n seconds divided by the rate, so that no
// rounding error builds up. It is split to keep the product within 64 bits.
func tickTime(n int64, rate int) time.Duration {
	r := int64(rate)
	return time.Duration(n/r)*time.Second + time.Duration(n%r)*time.Second/time.Duration(r)
}
