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
func (ctx *effectContext) actingID() ActorID { return cmp.Or(ctx.source, ctx.owner) }

func (w *World) fire(ctx *effectContext, entry *entryDef) {
	switch entry.Kind {
	case EntryAnimation:
		w.emitPresentation(ctx, TimelineAnimation, entry.Animation, entry.Duration)
	case EntryEffect:
		w.emitPresentation(ctx, TimelineEffect, entry.Prefab, entry.Duration)
	case EntryLogicEffect:
		w.runEffects(ctx, entry.effect)
	case EntryProjectile:
		// A mirrored owner launches nothing: its projectiles come as the server's events.
		if origin, ok := w.origin(ctx, entry.Launch.Origin); ok && !ctx.key.isMirrored() {
			w.launch(ctx, &entry.volley, shot{origin, ctx.aim, ctx.aimTarget})
		}
	}
}

// fireNext fires what popEntries returned. Timed entries take no work budget here: it was
// spent when their owner was created, or the owner is a cast that the game started.
func (w *World) fireNext(ctx *effectContext, entries []entryDef, tick bool) {
	if tick {
		w.fireAll(ctx, entries)
	} else {
		w.fire(ctx, &entries[0])
	}
}

func (w *World) fireAll(ctx *effectContext, entries []entryDef) {
	for i := 0; i < len(entries) && w.spendWork(1, ctx.eventHeader); i++ {
		w.fire(ctx, &entries[i])
	}
}

func (w *World) emitPresentation(ctx *effectContext, kind EventKind, name string, duration time.Duration) {
	if w.opts.Mode == ServerLogic {
		return
	}
	e := w.emit(kind, ctx.eventHeader)
	e.Time, e.Name, e.Duration = ctx.time, name, duration
	e.Target, e.Position, e.Direction = ctx.shownOn, ctx.position, ctx.aim
}

// runEffects runs logic effects, until the work budget runs out.
func (w *World) runEffects(ctx *effectContext, effects ...*effectDef) {
	if w.opts.Mode == ClientPresentation {
		return
	}
	for i := 0; i < len(effects) && w.spendWork(1, ctx.eventHeader); i++ {
		w.runEffect(ctx, effects[i])
	}
}

func (w *World) runEffect(ctx *effectContext, effect *effectDef) {
	sightOrigin, ok := w.origin(ctx, effect.Origin)
	if !ok {
		return
	}
	h := impact{ctx: *ctx, effect: effect, origin: sightOrigin.Add(ctx.aim.Scale(effect.Offset)), sightOrigin: sightOrigin}
	base := len(w.selected)
	w.selectTargets(ctx, &effect.Area, h.origin, sightOrigin)
	for i, end := base, len(w.selected); i < end && w.spendWork(1+len(effect.ops)+effect.terms, ctx.eventHeader); i++ {
		h.target = w.selected[i].actor
		w.emitImpact(LogicEffectApplied, &h)
		w.runOps(&h)
	}
	w.selected = w.selected[:base]
}

func (w *World) origin(ctx *effectContext, origin Origin) (geom.Vec3, bool) {
	var target *actor
	switch {
	case origin == OriginSelf:
		return ctx.position, true
	case origin == OriginPoint && ctx.hasPoint:
		return ctx.point, true
	case origin == OriginOther:
		target = w.find(ctx.other)
	default:
		target = cmp.Or(w.find(ctx.subject), w.find(ctx.target))
	}
	if target == nil {
		return ctx.position, origin == OriginPoint
	}
	return target.Position, true
}
