package predict

import (
	"math"
	"slices"
	"time"
)

const (
	// timelineViews is how many views a timeline keeps.
	timelineViews = 128
	// timelineJump is the clock error above which the timeline jumps instead of slewing.
	timelineJump = 250
)

// Timeline shows views a little in the past, where there is one on each side to blend. It stays as
// far behind as the time between views and the network's jitter need. V is a view in any form. The
// zero value is empty, and serves one match.
type Timeline[V any] struct {
	clock viewClock
	views []timed[V]
	gaps  []float64

	now         float64
	clockOffset float64 // the match time that is shown, minus now
}

type timed[V any] struct {
	time float64
	view V
}

// Moment is a time between two views.
type Moment[V any] struct {
	_        struct{}
	From, To V
	Blend    float64       // 0 at From, and 1 at To
	Time     time.Duration // match time
}

// Add takes a view that has just arrived, with its match time. The timeline keeps view, so it must
// not alias a delivery's payload.
func (t *Timeline[V]) Add(now, matchTime time.Duration, view V) {
	t.advance(now)
	at := ms(matchTime)
	t.clock.add(t.now, at)
	t.views = slices.DeleteFunc(t.views, func(v timed[V]) bool { return v.time >= at })
	if len(t.views) > 0 {
		t.gaps = keepLast(append(t.gaps, at-t.views[len(t.views)-1].time), clockViews)
	}
	t.views = keepLast(append(t.views, timed[V]{at, view}), timelineViews)
	if len(t.views) <= 2 || math.Abs(t.target()-t.clockOffset) > timelineJump {
		t.clockOffset = t.target()
	}
}

// At returns the moment to draw. When views stop coming, that is the last of them. Before the first,
// it reports false.
func (t *Timeline[V]) At(now time.Duration) (Moment[V], bool) {
	if len(t.views) == 0 {
		return Moment[V]{}, false
	}
	t.advance(now)
	shown := min(max(t.now+t.clockOffset, t.views[0].time), t.views[len(t.views)-1].time)
	i := slices.IndexFunc(t.views, func(v timed[V]) bool { return v.time >= shown })
	from, to := t.views[max(i-1, 0)], t.views[i]
	m := Moment[V]{From: from.view, To: to.view, Time: time.Duration(math.Round(shown * float64(time.Millisecond)))}
	if i > 0 {
		m.Blend = (shown - from.time) / (to.time - from.time)
	}
	return m, true
}

func (t *Timeline[V]) target() float64 {
	var gap float64
	if len(t.gaps) > 0 {
		gap = slices.Sorted(slices.Values(t.gaps))[len(t.gaps)/2]
	}
	return t.clock.offset - 1.1*gap - 2*t.clock.jitter
}

func (t *Timeline[V]) advance(now time.Duration) {
	t.now, t.clockOffset = ms(now), slew(t.clockOffset, t.target(), max(ms(now)-t.now, 0))
}
