package behavior

import (
	"cmp"
	"time"

	"github.com/minigame/minigame/behavior/geom"
)

// aimTarget is the target and point of an input, which a cast passes on to its
// projectiles.
type aimTarget struct {
	target   ActorID
	point    geom.Vec3
	hasPoint bool
}

// effectContext is what an entry or a logic effect knows of the cast, projectile or buff
// that fired it. It is a copy, because the effect can end that thing.
type effectContext struct {
	eventHeader
	aimTarget
	time          time.Duration // before now only when a mirror catches up
	owner         ActorID       // the caster or carrier
	subject       ActorID       // the input target, struck actor or carrier
	shownOn       ActorID       // the struck actor or carrier
	team          int32
	stacks        int32
	position, aim geom.Vec3
	justSpawned   bool // a projectile younger than minDelay
	damageReport       // of a reaction; its reactions are also handed on by buffs and projectiles
	charge        float32
	hitCount      int32
	parent        *projectile // if one fired it; it is not recycled while this context is in use
}

// actingID returns the caster or applier, or the carrier of a buff that nobody applied.
func (s *effectContext) actingID() ActorID { return cmp.Or(s.source, s.owner) }

func (w *World) fire(s *effectContext, entry *entryDef) {
	switch entry.Kind {
	case EntryAnimation:
		w.emitPresentation(s, TimelineAnimation, entry.Animation, entry.Duration)
	case EntryEffect:
		w.emitPresentation(s, TimelineEffect, entry.Prefab, entry.Duration)
	case EntryLogicEffect:
		w.runEffects(s, entry.effect)
	case EntryProjectile:
		// A mirrored owner launches nothing: its projectiles come as the server's events.
		if origin, ok := w.origin(s, entry.Launch.Origin); ok && !s.key.isMirrored() {
			w.launch(s, &entry.volley, shot{origin, s.aim, s.aimTarget})
		}
	}
}

// fireNext fires what popEntries returned. Timed entries take no work budget here: it was
// spent when their owner was created, or the owner is a cast that the game started.
func (w *World) fireNext(s *effectContext, entries []entryDef, tick bool) {
	if tick {
		w.fireAll(s, entries)
	} else {
		w.fire(s, &entries[0])
	}
}

func (w *World) fireAll(s *effectContext, entries []entryDef) {
	for i := 0; i < len(entries) && w.spendWork(1, s.eventHeader); i++ {
		w.fire(s, &entries[i])
	}
}

func (w *World) emitPresentation(s *effectContext, kind EventKind, name string, duration time.Duration) {
	if w.opts.Mode == ServerLogic {
		return
	}
	e := w.emit(kind, s.eventHeader)
	e.Time, e.Name, e.Duration = s.time, name, duration
	e.Target, e.Position, e.Direction = s.shownOn, s.position, s.aim
}

// runEffects runs logic effects, until the work budget runs out.
func (w *World) runEffects(s *effectContext, effects ...*effectDef) {
	if w.opts.Mode == ClientPresentation {
		return
	}
	for i := 0; i < len(effects) && w.spendWork(1, s.eventHeader); i++ {
		w.runEffect(s, effects[i])
	}
}

func (w *World) runEffect(s *effectContext, effect *effectDef) {
	sightOrigin, ok := w.origin(s, effect.Origin)
	if !ok {
		return
	}
	h := impact{ctx: *s, effect: effect, origin: sightOrigin.Add(s.aim.Scale(effect.Offset)), sightOrigin: sightOrigin}
	base := len(w.selected)
	w.selectTargets(s, &effect.Area, h.origin, sightOrigin)
	for i, end := base, len(w.selected); i < end && w.spendWork(1+len(effect.ops)+effect.terms, s.eventHeader); i++ {
		h.target = w.selected[i].actor
		w.emitImpact(LogicEffectApplied, &h)
		w.runOps(&h)
	}
	w.selected = w.selected[:base]
}

func (w *World) origin(s *effectContext, origin Origin) (geom.Vec3, bool) {
	var target *actor
	switch {
	case origin == OriginSelf:
		return s.position, true
	case origin == OriginPoint && s.hasPoint:
		return s.point, true
	case origin == OriginOther:
		target = w.find(s.other)
	default:
		target = cmp.Or(w.find(s.subject), w.find(s.target))
	}
	if target == nil {
		return s.position, origin == OriginPoint
	}
	return target.Position, true
}
