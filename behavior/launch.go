package behavior

import (
	"fmt"

	"github.com/minigame/minigame/behavior/geom"
)

// volley is what a Projectile entry or op launches.
type volley struct {
	fly    *flyDef
	count  int32
	spread float32
	LaunchSpec
}

// shot is where a volley starts, and what it is aimed at.
type shot struct {
	origin, aim geom.Vec3
	aimTarget
}

// SpawnProjectile launches one fly object of the catalog typ from a place, as if
// source had cast it with that input, and returns its instance number. The source
// need not be idle or alive, nor have that catalog. Beyond mistakes in the
// arguments, it fails with [ErrLimit], and with [ErrDead] for an orbit around a dead source.
func (w *World) SpawnProjectile(source ActorID, typ, flyObject string, from geom.Vec3, in Input) (uint64, error) {
	if !in.valid() || !inRange(from, MaxCoordinate) {
		return 0, fmt.Errorf("%w: a projectile from %v, with direction %v and point %v", ErrInvalid, from, in.Direction, in.Point)
	}
	a, err := w.actor(source)
	if err != nil {
		return 0, err
	}
	c, err := w.catalog(typ)
	if err != nil {
		return 0, err
	}
	def, err := c.flyObjects.find("fly object", flyObject)
	if err != nil {
		return 0, err
	}
	if a.Dead && def.Movement.Kind == MoveOrbit {
		return 0, ErrDead
	}
	w.beginCall()
	ctx := effectContext{eventHeader: eventHeader{source: source}, owner: source, team: a.Team}
	before := w.lastKey
	w.launch(&ctx, &volley{fly: def, count: 1}, shot{from, w.aimFrom(from, a.Forward, in), in.aimTarget()})
	spawned := w.lastKey
	w.endCall()
	if spawned == before {
		return 0, ErrLimit
	}
	return spawned.instance(), nil
}

// RemoveProjectile ends a projectile as dispelled, without its OnExpire entries.
// It reports whether that was in flight. One that is mirrored is the server's to end.
func (w *World) RemoveProjectile(instance uint64) bool {
	i, found := w.findProjectile(key(instance))
	if !found || key(instance).isMirrored() || w.projectiles[i].removed {
		return false
	}
	w.removeProjectile(w.projectiles[i], StopDispelled, w.now)
	w.compactIfSparse()
	return true
}

// launch spawns the projectiles of a volley, fanned evenly about the aim.
func (w *World) launch(ctx *effectContext, v *volley, at shot) {
	def := v.fly
	header := eventHeader{def.catalog, def.ID, 0, ctx.actingID()}
	if def.Movement.Kind == MoveOrbit {
		if w.living(ctx.owner) == nil {
			return
		}
		at.target = ctx.owner
	}
	reach, stops := w.aimAtStopPoint(def, &at)
	inherits := v.InheritHits && ctx.parent != nil
	work := 1 + len(def.timed)
	if inherits {
		work += len(ctx.parent.hits)
	}
	for i := range v.count {
		if !w.roomForProjectile(header) || (ctx.justSpawned || w.triggerDepth > 0) && !w.extendChain(header) || !w.spendWork(work, header) {
			return
		}
		p := w.newProjectile(def, w.newKey(), w.now, header.source)
		p.team, p.aimTarget = ctx.team, at.aimTarget
		w.setFirstLeg(p, v, at.origin, turned(at.aim, v.fanAngle(i)+v.Angle))
		if stops {
			flight := geom.Div(float64(reach-v.Offset), float64(def.speed))
			p.end = min(p.end, w.now+max(legTime(flight), 1))
		}
		if ctx.charge != 0 || ctx.reactions != 0 {
			c := w.ensureCourse(p)
			c.charge, c.reactions = ctx.charge, ctx.reactions
		}
		if inherits {
			w.inheritHits(p, ctx)
		}
		if p.homing {
			w.steer(p)
		}
		w.planContacts(p)
		w.addProjectile(p)
	}
}

// aimAtStopPoint aims a StopAtPoint shot at its point or target, and returns the distance
// to that.
func (w *World) aimAtStopPoint(def *flyDef, at *shot) (reach float32, stops bool) {
	if !def.Movement.StopAtPoint || def.speed == 0 {
		return 0, false
	}
	to := at.point
	if !at.hasPoint {
		target := w.find(at.target)
		if target == nil {
			return 0, false
		}
		to = target.Position
	}
	way := to.Sub(at.origin).Flat()
	at.aim = heading(way, at.aim)
	return way.Len(), true
}

// setFirstLeg gives a new projectile its first leg.
func (w *World) setFirstLeg(p *projectile, v *volley, from, direction geom.Vec3) {
	m := &p.def.Movement
	if m.Kind == MoveOrbit {
		w.setOrbitLeg(p, w.now, from, turned(direction, p.def.signedAngle(radiusToSideAngle)))
		return
	}
	if v.Offset != 0 || v.SideOffset != 0 {
		// The offset must not put the start behind a wall.
		muzzle := from.Add(direction.Scale(v.Offset)).Add(direction.Rotate(90).Scale(v.SideOffset))
		if w.blockedByWalls(p.def) {
			muzzle = w.walls.Clip(from, muzzle)
		}
		from = muzzle
	}
	if !inRange(from, maxFlight) {
		from = clamped(from, maxFlight)
	}
	p.setLeg(w.now, from, direction)
	if m.ReturnAfter > 0 {
		p.course.turnAt = w.now + m.ReturnAfter
	}
}

// turned rotates a heading and normalizes it, so that its length does not drift when
// projectiles launch projectiles.
func turned(heading geom.Vec3, degrees float32) geom.Vec3 {
	if degrees == 0 {
		return heading
	}
	return heading.Rotate(degrees).Unit()
}

func (v *volley) fanAngle(i int32) float32 {
	switch {
	case v.count == 1:
		return 0
	case v.spread == 360:
		// The ends of a full fan would coincide.
		return float32(float64(360*i) / float64(v.count))
	}
	return float32(geom.Mul(float64(v.spread), float64(2*i-v.count+1)) / float64(2*v.count-2))
}
