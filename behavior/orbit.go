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
		d.orbitLeg = max(legTime(geom.Div(side, float64(m.Speed))), minDelay)
		d.speed = min(float32(geom.Div(side, seconds(d.orbitLeg))), m.Speed)
	}
}

// sense gives an angle the sign of the way round, and is 0 for an orbit at rest.
func (d *flyDef) sense(degrees float32) float32 {
	switch {
	case d.orbitLeg == 0:
		return 0
	case d.Movement.Clockwise:
		return -degrees
	}
	return degrees
}

// orbitLean is the angle from a corner's radius to the side that starts there.
const orbitLean = 90 + orbitTurn/2.0

// spoke returns the way from the centre to the start of the side along direction.
func (d *flyDef) spoke(direction geom.Vec3) geom.Vec3 {
	return turned(direction, d.sense(-orbitLean)).Scale(d.Movement.Radius)
}

// setOrbitLeg starts a side about p's target, or at from if that is not here.
func (w *World) setOrbitLeg(p *projectile, since time.Duration, from, direction geom.Vec3) {
	if centre := w.find(p.target); centre != nil {
		from, centre.orbited = centre.Position.Add(p.def.spoke(direction)), true
	}
	p.setLeg(since, from, direction)
	p.planOrbitTurn()
}

func (p *projectile) planOrbitTurn() {
	if p.def.orbitLeg > 0 {
		p.course.turnAt = p.since + p.def.orbitLeg
	}
}

// endOrbits removes what circles an actor that has died.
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
