package behavior

import (
	"time"

	"github.com/minigame/minigame/behavior/geom"
)

// maxFlight is where a projectile's coordinates stop, far beyond every actor.
const maxFlight = 1000 * MaxCoordinate

// leg is a straight stretch of flight. Positions and contacts are solved from
// its start, never from the last tick, so that tick length cannot change them.
type leg struct {
	since     time.Duration
	from      geom.Vec3
	velocity  geom.Vec3
	direction geom.Vec3
}

func (p *projectile) setLeg(since time.Duration, from, direction geom.Vec3) {
	p.leg = leg{since, from, direction.Scale(p.def.speed), direction}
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
		// The arc spans all legs, and is lower for a flight that is cut short.
		t = seconds(at - p.start)
		rise := float64(m.VerticalSpeed)
		if m.StopAtPoint {
			rise = geom.Mul(rise, geom.Div(float64(p.end-p.start), float64(p.def.Duration)))
		}
		pos.Y = travel(p.from.Y, rise-geom.Div(geom.Mul(float64(m.Gravity), t), 2), t)
	}
	return pos
}

// roughlyAt is a cheaper positionAt for index queries, which allow for rounding and
// ignore height.
func (p *projectile) roughlyAt(at time.Duration) geom.Vec3 {
	t := geom.Mul(float64(at-p.since), 1e-9)
	return geom.Vec3{X: float32(float64(p.from.X) + float64(float64(p.velocity.X)*t)), Z: float32(float64(p.from.Z) + float64(float64(p.velocity.Z)*t))}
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

// legTime rounds seconds on a leg to nanoseconds. Times outside any leg are cut
// short first, since converting a huge float gives other bits on other CPUs.
func legTime(t float64) time.Duration {
	switch {
	case t <= -1:
		return -time.Second
	case t >= 2*maxSeconds:
		return 2 * longestWait
	}
	return toDuration(t)
}
