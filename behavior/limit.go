package behavior

import "time"

// Loading refuses the cycles that it can see, but effects can still fan out, and
// a projectile can spawn onto the actor that its parent struck. These caps bound
// such chains by the world's own time, so that tick length stays irrelevant.
const (
	maxChained    = 1 << 14 // within one whole minDelay of the clock
	maxChainDepth = 256
)

// limitFlag is set once LimitReached has been emitted for a cap, so that the event comes
// once each time the cap fills.
type limitFlag bool

// rearm clears the flag once the count is down to half of the cap. Rearming at
// the first free place would report every refill of a cap that stays full.
func (a *limitFlag) rearm(count, limit int) {
	if count <= limit/2 {
		*a = false
	}
}

func (w *World) reportLimit(a *limitFlag, name string, refused eventHeader, target ActorID) {
	if !*a {
		*a = true
		refused.key = 0
		e := w.emit(LimitReached, refused)
		e.Name, e.Target = name, target
	}
}

// chainCounter counts the effects that other effects caused without a delay.
type chainCounter struct {
	window   time.Duration
	count    int32
	reported limitFlag
}

// at returns the count that applies at the given time.
func (c chainCounter) at(now time.Duration) chainCounter {
	if window := now.Truncate(minDelay); window != c.window {
		return chainCounter{window: window}
	}
	return c
}

// extendChain reports whether one more chained effect may happen now.
func (w *World) extendChain(link eventHeader) bool {
	w.chain = w.chain.at(w.now)
	if w.chain.count == maxChained || w.triggerDepth == maxChainDepth {
		w.reportLimit(&w.chain.reported, "chain", link, 0)
		return false
	}
	w.chain.count++
	return true
}

// Without any chain, a volley times its entries times their targets times their
// ops still comes to more events than memory holds. So each of those is a unit of
// work, and a world has a budget of units that refills as its clock runs.
const (
	maxWork  = 1 << 20
	workTime = 250 * time.Nanosecond // to get one unit back
)

// workBudget is how much of that budget is used, kept as the time when it is full again.
type workBudget struct {
	fullAt   time.Duration
	reported limitFlag
}

// at returns the budget that applies at the given time.
func (k workBudget) at(now time.Duration) workBudget {
	k.fullAt = max(k.fullAt, now)
	k.reported.rearm(int(k.fullAt-now), int(maxWork*workTime))
	return k
}

// spendWork takes units from the budget, and reports whether it had that many.
func (w *World) spendWork(units int, on eventHeader) bool {
	w.work = w.work.at(w.now)
	until := w.work.fullAt + time.Duration(units)*workTime
	if until-w.now > maxWork*workTime {
		w.reportLimit(&w.work.reported, "work", on, 0)
		return false
	}
	w.work.fullAt = until
	return true
}
