package behavior

import "time"

// Loading refuses the cycles that it can see, but effects can still fan out, and
// a projectile can spawn onto the actor that its parent struck. These caps bound
// such chains by the world's own time, so that tick length stays irrelevant.
const (
	maxChained    = 1 << 14 // within one whole minDelay of the clock
	maxChainDepth = 256
)

// alarm makes LimitReached come once for each time that a cap fills.
type alarm bool

// ease rearms the alarm once the count is down to half of the cap. Rearming at
// the first free place would report every refill of a cap that stays full.
func (a *alarm) ease(count, limit int) {
	if count <= limit/2 {
		*a = false
	}
}

func (w *World) raise(a *alarm, name string, refused label, target ActorID) {
	if !*a {
		*a = true
		refused.key = 0
		e := w.emit(LimitReached, refused)
		e.Name, e.Target = name, target
	}
}

// chain counts the effects that other effects caused without a delay.
type chain struct {
	window time.Duration
	count  int32
	alarm  alarm
}

// at returns the count that applies at the given time.
func (c chain) at(now time.Duration) chain {
	if window := now.Truncate(minDelay); window != c.window {
		return chain{window: window}
	}
	return c
}

// extendChain reports whether one more chained effect may happen now.
func (w *World) extendChain(link label) bool {
	w.chain = w.chain.at(w.now)
	if w.chain.count == maxChained || w.depth == maxChainDepth {
		w.raise(&w.chain.alarm, "chain", link, 0)
		return false
	}
	w.chain.count++
	return true
}
