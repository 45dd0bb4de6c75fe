package behavior

import (
	"cmp"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior/geom"
)

// maxFlight is where a projectile's coordinates stop, far beyond every actor.
const maxFlight = 1000 * MaxCoordinate

// longTick is longer than the tick of any live game.
const longTick = 200 * time.Millisecond

// leg is a straight stretch of flight. Positions and contacts are solved from
// its start, never from the last tick, so that tick length cannot change them.
type leg struct {
	since     time.Duration
	from      geom.Vec3
	velocity  geom.Vec3
	direction geom.Vec3
}

type contact struct {
	at    time.Duration
	actor ActorID
}

func (p *projectile) setLeg(since time.Duration, from, direction geom.Vec3) {
	p.leg = leg{since, from, direction.Scale(p.def.Movement.Speed), direction}
}

func travel(from float32, speed, t float64) float32 {
	switch x := float64(from) + float64(speed*t); {
	case x > maxFlight:
		return maxFlight
	case x < -maxFlight:
		return -maxFlight
	default:
		return float32(x)
	}
}

func (p *projectile) positionAt(at time.Duration) geom.Vec3 {
	t := seconds(at - p.since)
	pos := geom.Vec3{
		X: travel(p.from.X, float64(p.velocity.X), t),
		Y: p.from.Y,
		Z: travel(p.from.Z, float64(p.velocity.Z), t),
	}
	if m := &p.def.Movement; m.Kind == MoveParabola {
		fall := geom.Div(geom.Mul(float64(m.Gravity), t), 2)
		pos.Y = travel(p.from.Y, float64(m.VerticalSpeed)-fall, t)
	}
	return pos
}

// steer turns a homing projectile toward its target, by no more than its turn
// rate has allowed since the last turn.
func (w *World) steer(p *projectile) {
	target := w.living(p.target)
	if target == nil {
		p.homing = false
		return
	}
	here := p.positionAt(w.now)
	want := heading(target.Position.Sub(here), p.direction)
	if rate := p.def.Movement.TurnRate; rate > 0 {
		d, limit := p.direction, geom.Mul(float64(rate), seconds(w.now-p.since))
		cross := geom.Mul(float64(d.X), float64(want.Z)) - geom.Mul(float64(d.Z), float64(want.X))
		switch turn := geom.Atan2(cross, float64(d.Dot(want))); {
		case turn > limit:
			want = d.Rotate(float32(limit)).Unit()
		case turn < -limit:
			want = d.Rotate(float32(-limit)).Unit()
		}
	}
	p.setLeg(w.now, here, want)
}

// planContacts finds whom p touches from now to the horizon, and reports whether
// that may have changed when p is due.
func (w *World) planContacts(p *projectile) bool {
	if !p.collides {
		return false
	}
	c, had := p.def.Collision, p.touching
	w.clearContacts(p)
	// In a usual tick the query may run past p's end, which spares the many that
	// find nobody a second cache line.
	until := w.horizon
	if until-w.now > longTick {
		until = min(until, p.end)
	}
	// Rounding to nanoseconds can move a contact into this span from just outside.
	reach := c.Radius + geom.Mul(p.def.Movement.Speed, 2e-9)
	for _, a := range w.near(p.positionAt(w.now), p.positionAt(until), reach) {
		if !c.Target.admits(a, p.source, p.team) {
			continue
		}
		enter, exit, ok := geom.Sweep(p.from, p.velocity, a.Position, c.Radius+a.Radius)
		if !ok {
			continue
		}
		at := max(p.since+legTime(enter), w.now)
		if at > min(p.since+legTime(exit), until, p.end) {
			continue
		}
		if _, struck := slices.BinarySearch(p.hits, a.ID); !struck {
			w.addContact(p, contact{at, a.ID})
		}
	}
	if p.touching {
		//minigame:allow ids differ, so there are no ties
		slices.SortFunc(p.contacts, func(a, b contact) int {
			return cmp.Or(cmp.Compare(b.at, a.at), cmp.Compare(b.actor, a.actor))
		})
	}
	return had || p.touching
}

// addContact lends p a list. Few projectiles have a contact in any one tick, so
// a few shared lists are warm long before one for each projectile would be.
func (w *World) addContact(p *projectile, c contact) {
	if !p.touching {
		p.touching = true
		if last := len(w.spareContacts) - 1; last >= 0 {
			p.contacts, w.spareContacts = w.spareContacts[last], w.spareContacts[:last]
		} else {
			p.contacts = make([]contact, 0, 4)
		}
	}
	p.contacts = append(p.contacts, c)
}

func (w *World) clearContacts(p *projectile) {
	if p.touching {
		p.touching = false
		w.spareContacts, p.contacts = append(w.spareContacts, p.contacts[:0]), nil
	}
}

// legTime rounds seconds on a leg to nanoseconds. Times outside any leg are cut
// short first, since converting a huge float gives other bits on other CPUs.
func legTime(t float64) time.Duration { return toDuration(min(max(t, -1), 2*maxSeconds)) }
