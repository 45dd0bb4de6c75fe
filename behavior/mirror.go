package behavior

import (
	"fmt"
	"time"

	"github.com/minigame/minigame/behavior/geom"
)

// Mirror makes a [ClientPresentation] world follow one event of a server's
// world. Give it the server's events in order. It emits each again, along with
// the animations and prefabs that the server leaves out.
//
// An event ahead of the clock moves the clock to it, in a tick that stays open
// until the next [World.Tick]. A late one is caught up: what it starts is placed
// where it would be by now. Cooldowns, costs and the like are not checked, and the server
// alone decides the hits and ticks of what is mirrored. An event about an absent
// or dead actor's cast or buff, or about something that has already ended here,
// is dropped. The errors are an event that no server emits, and an unknown
// catalog or id.
func (w *World) Mirror(e Event) error {
	if err := w.checkCanMirror(); err != nil {
		return err
	}
	m, err := w.resolveEventDef(&e)
	if err != nil {
		return err
	}
	w.lastKey = max(w.lastKey, firstOwnKey)
	if e.Time > w.now {
		w.openTick(e.Time - w.now)
		w.advance(false)
	}
	k := key(e.Instance) | mirrored
	w.beginCall()
	switch {
	case m.behavior != nil:
		w.mirrorCast(&e, m.behavior, k)
	case m.fly != nil:
		w.mirrorProjectile(&e, m.fly, k)
	case m.buff != nil:
		w.mirrorBuff(&e, m.buff, k)
	case e.Kind != TimelineAnimation && e.Kind != TimelineEffect:
		w.events = append(w.events, e)
	}
	w.endCall()
	return nil
}

func (w *World) checkCanMirror() error {
	if w.opts.Mode != ClientPresentation {
		return fmt.Errorf("%w: a %v world cannot follow a server; use ClientPresentation", ErrInvalid, w.opts.Mode)
	}
	return nil
}

// eventDef is the definition that an event is about, if it changes the state.
type eventDef struct {
	behavior *behaviorDef
	fly      *flyDef
	buff     *buffDef
}

func (w *World) resolveEventDef(e *Event) (m eventDef, err error) {
	// A report of the game's own damage names no catalog.
	var c *Catalog
	reported := e.Kind == DamageDealt || e.Kind == ActorKilled
	if !reported {
		if c, err = w.catalog(e.Catalog); err != nil {
			return m, err
		}
	}
	ok := e.wellFormed() && e.Time >= 0 && e.Time <= maxTime && e.Instance < uint64(firstOwnKey) &&
		(e.Instance > 0 || e.Kind == LimitReached || reported)
	switch e.Kind {
	case BehaviorStarted, BehaviorStopped:
		m.behavior, err = c.behaviors.find("behavior", e.ID)
		ok = ok && inRange(e.Point, MaxCoordinate) && (e.Kind == BehaviorStopped || validHeading(e.Direction))
		ok = ok && (e.Kind == BehaviorStopped || e.Value == 0 || e.Value >= minRate && e.Value <= maxRate)
	case ProjectileSpawned, ProjectileMoved, ProjectileHit, ProjectileTurned, ProjectileRemoved:
		m.fly, err = c.flyObjects.find("fly object", e.ID)
		ok = ok && inRange(e.Position, maxFlight) && validHeading(e.Direction)
	case BuffAdded, BuffRefreshed, BuffTicked, BuffRemoved, DamageAbsorbed:
		m.buff, err = c.buffs.find("buff", e.ID)
		ok = ok && e.Value >= 0 && (err != nil || e.Stacks >= 1 && e.Stacks <= m.buff.stackLimit())
	}
	if err == nil && !ok {
		err = fmt.Errorf("%w: no server emits %v", ErrInvalid, *e)
	}
	return m, err
}

func (w *World) mirrorCast(e *Event, def *behaviorDef, k key) {
	a := w.living(e.Source)
	if a == nil {
		return
	}
	switch known := a.cast.def != nil && a.cast.key == k; {
	case e.Kind == BehaviorStopped && known && validHeading(e.Direction):
		a.cast.aim = e.Direction // only a release has one
		w.finishCast(a, e.Reason, e.Time)
	case e.Kind == BehaviorStopped && known:
		w.stopCast(a, e.Reason, e.Time)
	case e.Kind == BehaviorStarted && !known:
		w.stopCast(a, StopReplaced, e.Time)
		in := Input{Target: e.Target}
		if e.Point != (geom.Vec3{}) {
			in.Point, in.HasPoint = e.Point, true
		}
		w.startCast(a, cast{timer: timer{key: k, start: e.Time}, def: def, input: in, aim: e.Direction}, e.Value)
	}
}

func (w *World) mirrorProjectile(e *Event, def *flyDef, k key) {
	i, known := w.findProjectile(k)
	if known && w.projectiles[i].removed {
		if e.Kind != ProjectileSpawned {
			return
		}
		w.compactProjectiles()
		i, known = w.findProjectile(k)
	}
	if !known {
		if e.Kind == ProjectileSpawned && w.roomForProjectile(eventHeader{def.catalog, def.ID, 0, e.Source}) {
			p := w.newProjectile(def, k, e.Time, e.Source)
			p.target = e.Target
			p.setLeg(e.Time, e.Position, e.Direction)
			if def.Movement.StopAtPoint {
				p.end = e.Time + min(max(e.Duration, 1), def.Duration)
			}
			if def.Movement.Kind == MoveOrbit {
				w.setOrbitLeg(p, e.Time, e.Position, e.Direction)
			}
			w.addProjectile(p)
		}
		return
	}

	p := w.projectiles[i]
	if e.Kind == ProjectileSpawned || e.Time < p.start || e.Time > p.end {
		return
	}
	// A homing projectile steers at this world's own actors, so it can drift from the
	// server's and is corrected. An orbit is not: it circles this world's actor.
	if p.def.Movement.Kind == MoveHoming && (p.positionAt(e.Time) != e.Position || p.direction != e.Direction) {
		p.setLeg(e.Time, e.Position, e.Direction)
	}
	switch e.Kind {
	case ProjectileHit:
		w.hitActor(p, e.Target, e.Time)
	case ProjectileTurned:
		if p.def.Movement.Kind != MoveOrbit {
			w.turnAt(p, e.Time, e.Position, e.Direction, e.Reason)
		}
		if e.Reason == StopWall {
			w.fireOn(p, p.def.onWall, e.Time)
		}
	case ProjectileRemoved:
		w.removeProjectile(p, e.Reason, e.Time)
	}
}

func (w *World) mirrorBuff(e *Event, def *buffDef, k key) {
	a := w.living(e.Target)
	if a == nil {
		return
	}
	i, known := a.findBuff(k)
	if !known {
		// A refresh can arrive after this world has let the buff run out.
		if (e.Kind == BuffAdded || e.Kind == BuffRefreshed) && w.roomForBuff(a, def, e.Source) {
			b := w.newBuff(a, def, k, e.Time, e.Source)
			b.stacks = e.Stacks
			b.mirrorShield(e.Value)
			w.attach(b)
		}
		return
	}
	switch b := a.buffs[i]; {
	case b.def != def:
	case e.Kind == BuffRefreshed:
		b.mirrorShield(e.Value)
		w.refreshMirrored(b, e.Source, e.Stacks, e.Time)
	case e.Kind == DamageAbsorbed:
		b.mirrorShield(b.shield - e.Value)
		w.emitBuff(DamageAbsorbed, b, e.Time).Value = e.Value
	case e.Kind == BuffTicked:
		w.emitBuff(BuffTicked, b, e.Time)
	case e.Kind == BuffRemoved:
		w.removeBuff(b, e.Reason, e.Time)
	}
}

func (b *buff) mirrorShield(left float32) {
	if b.def.absorbs() {
		b.shield = max(left, 0)
	}
}

func (w *World) refreshMirrored(b *buff, source ActorID, stacks int32, at time.Duration) {
	w.setSource(b, source)
	b.stacks, b.end = stacks, b.def.endAfter(at)
	w.emitBuff(BuffRefreshed, b, at).Duration = b.def.Duration
	w.schedule(&b.timer)
}
