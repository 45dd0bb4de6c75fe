package behavior

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior/geom"
)

// Cooldown is a running cooldown: either of a Group, or of the behavior ID of a Catalog.
type Cooldown struct {
	_           struct{}
	Group       string
	Catalog, ID string
	End         time.Duration // on the world's clock; a start succeeds at exactly this time
	// Charges is how many are yet to come back, the next at End. It is 0 for a
	// behavior without "charges".
	Charges int32
}

// cooldownName is a behavior's catalog and id, or no catalog and a group.
type cooldownName struct{ catalog, id string }

type cooldown struct {
	cooldownName
	end          time.Duration // when all charges are back
	rechargeTime time.Duration // for one charge to come back; 0 without charges
}

func (c cooldown) compare(n cooldownName) int {
	return cmp.Or(cmp.Compare(c.catalog, n.catalog), cmp.Compare(c.id, n.id))
}

func (d *behaviorDef) cooldownName() cooldownName {
	if d.CooldownGroup != "" {
		return cooldownName{id: d.CooldownGroup}
	}
	return cooldownName{d.catalog.typ, d.ID}
}

// recharging returns how many charges are yet to come back, and when the next does.
func (c cooldown) recharging(now time.Duration) (charges int32, next time.Duration) {
	if c.end <= now {
		return 0, now
	}
	later := min((c.end-now-1)/c.rechargeTime, maxCharges-1)
	return int32(later) + 1, c.end - later*c.rechargeTime
}

// charges returns how many starts of def the cooldown allows now.
func (a *actor) charges(def *behaviorDef, now time.Duration) int32 {
	i, found := slices.BinarySearchFunc(a.cooldowns, def.cooldownName(), cooldown.compare)
	switch {
	case !found || a.cooldowns[i].end <= now:
		return def.Charges
	case a.cooldowns[i].rechargeTime == 0:
		return 0
	}
	waiting, _ := a.cooldowns[i].recharging(now)
	return max(def.Charges-waiting, 0)
}

// spendCharge uses one charge. It takes wait to come back, after those spent before it.
func (a *actor) spendCharge(def *behaviorDef, now, wait time.Duration) {
	name := def.cooldownName()
	i, found := slices.BinarySearchFunc(a.cooldowns, name, cooldown.compare)
	if !found {
		a.cooldowns = slices.Insert(a.cooldowns, i, cooldown{cooldownName: name})
	}
	c := &a.cooldowns[i]
	switch {
	case def.Charges == 1:
		c.end, c.rechargeTime = now+wait, 0
	case c.rechargeTime == 0 || c.end <= now:
		c.end, c.rechargeTime = now+wait, wait
	default:
		// The rate may have changed. The charge under way then takes no longer than a new one.
		waiting, next := c.recharging(now)
		c.end, c.rechargeTime = min(next, now+wait)+time.Duration(min(waiting, def.Charges-1))*wait, wait
	}
}

// Charges returns how many times in a row the actor's cooldowns would let it start
// a behavior of its catalog now: from 0 to its "charges", which is 1 by default.
// It is 0 for an unknown actor or behavior.
func (w *World) Charges(id ActorID, behavior string) int {
	a := w.find(id)
	if a == nil || a.catalog == nil || a.catalog.behaviors.byID[behavior] == nil {
		return 0
	}
	return int(a.charges(a.catalog.behaviors.byID[behavior], w.now))
}

// The bounds of a rate. Without the lower, a cooldown that began under a strong slow
// could last for ever.
const minRate, maxRate = 0.1, 1000

// rate returns the actor's amount of an attribute, or 1 if it has none, with its buffs'
// modifiers applied. It returns 0 if attribute is empty.
func (a *actor) rate(attribute string) float32 {
	if attribute == "" {
		return 0
	}
	return min(max(a.modified(attribute, cmp.Or(a.amount(attribute), 1)), minRate), maxRate)
}

const longestWait = maxSeconds * time.Second

// atRate divides a wait by a rate, unless that is 0.
func atRate(wait time.Duration, rate float32) time.Duration {
	if rate == 0 {
		return wait
	}
	return min(max(time.Duration(math.Round(geom.Div(float64(wait), float64(rate)))), 1), longestWait)
}

// Cooldowns appends the actor's running cooldowns to dst: groups by name, then
// behaviors by catalog and id. Cooldowns run on through death.
func (w *World) Cooldowns(dst []Cooldown, id ActorID) []Cooldown {
	a := w.find(id)
	if a == nil {
		return dst
	}
	for _, c := range a.cooldowns {
		if c.end <= w.now {
			continue
		}
		info := Cooldown{Catalog: c.catalog, ID: c.id, End: c.end}
		if c.catalog == "" {
			info.Group, info.ID = c.id, ""
		}
		if c.rechargeTime > 0 {
			info.Charges, info.End = c.recharging(w.now)
		}
		dst = append(dst, info)
	}
	return dst
}
