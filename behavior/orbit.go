package behavior

import (
	"time"

	"github.com/minigame/minigame/behavior/geom"
)

// An orbit is a polygon, whose corners lie on the circle.
const (
	orbitSides = 24
	orbitTurn  = 360 / orbitSides
)

// planOrbit works out how long a side takes, and the speed along it.
func (d *flyDef) planOrbit() {
	m := &d.Movement
	d.speed = 0
	if m.Radius > 0 && m.Speed > 0 {
		sin, _ := geom.SinCos(orbitTurn / 2.0)
		side := geom.Mul(geom.Mul(float64(m.Radius), 2), sin)
		d.orbitSideTime = max(legTime(geom.Div(side, float64(m.Speed))), minDelay)
		d.speed = min(float32(geom.Div(side, seconds(d.orbitSideTime))), m.Speed)
	}
}

// signedAngle gives an angle the sign of the orbit's direction. It is 0 for an orbit that
// does not move.
func (d *flyDef) signedAngle(degrees float32) float32 {
	switch {
	case d.orbitSideTime == 0:
		return 0
	case d.Movement.Clockwise:
		return -degrees
	}
	return degrees
}

// radiusToSideAngle is the angle from a corner's radius to the side that starts there.
const radiusToSideAngle = 90 + orbitTurn/2.0

// radiusVector returns the vector from the centre to the start of the side that runs
// along direction.
func (d *flyDef) radiusVector(direction geom.Vec3) geom.Vec3 {
	return turned(direction, d.signedAngle(-radiusToSideAngle)).Scale(d.Movement.Radius)
}

// setOrbitLeg starts a side of the orbit around p's target, or at from if this world
// lacks that actor.
func (w *World) setOrbitLeg(p *projectile, since time.Duration, from, direction geom.Vec3) {
	if centre := w.find(p.target); centre != nil {
		from, centre.orbited = centre.Position.Add(p.def.radiusVector(direction)), true
	}
	p.setLeg(since, from, direction)
	p.planOrbitTurn()
}

func (p *projectile) planOrbitTurn() {
	if p.def.orbitSideTime > 0 {
		p.course.turnAt = p.since + p.def.orbitSideTime
	}
}

// endOrbits removes the projectiles that orbit an actor that has died.
func (w *World) endOrbits(a *actor, reason StopReason) {
	if !a.orbited {
		return
	}
	a.orbited = false
	for _, p := range w.projectiles {
		if !p.removed && p.def.Movement.Kind == MoveOrbit && p.target == a.ID {
			w.removeProjectile(p, reason, w.now)
		}
	}
}
