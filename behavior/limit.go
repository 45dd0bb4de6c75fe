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

// Without any chain, a volley times its entries times their targets times their
// ops still comes to more events than memory holds. So each of those is a unit of
// work, and a world has a stock of units that refills as its clock runs.
const (
	maxWork  = 1 << 20
	workTime = 250 * time.Nanosecond // to get one unit back
)

// work is what the world has drawn from that stock.
type work struct {
	until time.Duration // when the stock is full again
	alarm alarm
}

// at returns the work that applies at the given time.
func (k work) at(now time.Duration) work {
	k.until = max(k.until, now)
	k.alarm.ease(int(k.until-now), int(maxWork*workTime))
	return k
}

// spend reports whether the stock had that many units to take.
func (w *World) spend(units int, on label) bool {
	w.work = w.work.at(w.now)
	until := w.work.until + time.Duration(units)*workTime
	if until-w.now > maxWork*workTime {
		w.raise(&w.work.alarm, "work", on, 0)
		return false
	}
	w.work.until = until
	return true
}
