package behavior

import (
	"cmp"
	"time"

	"github.com/minigame/minigame/behavior/geom"
)

// goal is the part of an input that projectiles carry on.
type goal struct {
	target   ActorID
	point    geom.Vec3
	hasPoint bool
}

// scene is what an entry or a logic effect knows of the thing that fired it. It
// is a copy, because an effect can end that thing.
type scene struct {
	label
	goal
	time          time.Duration // before now only when a mirror catches up
	owner         ActorID       // the caster or carrier
	subject       ActorID       // the input target, struck actor or carrier
	shownOn       ActorID       // the struck actor or carrier
	team          int32
	stacks        int32
	position, aim geom.Vec3
	newborn       bool // a projectile younger than minDelay
	blow               // of a reaction; its reactions are also handed on by buffs and projectiles
	charge        float32
	hitCount      int32
	parent        *projectile // if one fired it; it is not recycled before the scene ends
}

// agent is who acts: the caster or applier, or the carrier of what nobody applied.
func (s *scene) agent() ActorID { return cmp.Or(s.source, s.owner) }

func (w *World) fire(s *scene, entry *entryDef) {
	switch entry.Kind {
	case EntryAnimation:
		w.show(s, TimelineAnimation, entry.Animation, entry.Duration)
	case EntryEffect:
		w.show(s, TimelineEffect, entry.Prefab, entry.Duration)
	case EntryLogicEffect:
		w.runEffects(s, entry.effect)
	case EntryProjectile:
		// The server reports the projectiles of what it owns.
		if origin, ok := w.origin(s, entry.Launch.Origin); ok && !s.key.isMirrored() {
			w.launch(s, &entry.volley, shot{origin, s.aim, s.goal})
		}
	}
}

// fireTaken fires what takeEntry returned. Timed entries are paid for already, or
// come once for each call of the game's.
func (w *World) fireTaken(s *scene, entries []entryDef, tick bool) {
	if tick {
		w.fireAll(s, entries)
	} else {
		w.fire(s, &entries[0])
	}
}

func (w *World) fireAll(s *scene, entries []entryDef) {
	for i := 0; i < len(entries) && w.spend(1, s.label); i++ {
		w.fire(s, &entries[i])
	}
}

func (w *World) show(s *scene, kind EventKind, name string, duration time.Duration) {
	if w.opts.Mode == ServerLogic {
		return
	}
	e := w.emit(kind, s.label)
	e.Time, e.Name, e.Duration = s.time, name, duration
	e.Target, e.Position, e.Direction = s.shownOn, s.position, s.aim
}

// runEffects runs logic effects, for as long as the world has work in stock.
func (w *World) runEffects(s *scene, effects ...*effectDef) {
	if w.opts.Mode == ClientPresentation {
		return
	}
	for i := 0; i < len(effects) && w.spend(1, s.label); i++ {
		w.runEffect(s, effects[i])
	}
}

func (w *World) runEffect(s *scene, effect *effectDef) {
	eye, ok := w.origin(s, effect.Origin)
	if !ok {
		return
	}
	h := impact{scene: *s, effect: effect, origin: eye.Add(s.aim.Scale(effect.Offset)), eye: eye}
	base := len(w.chosen)
	w.choose(s, &effect.Area, h.origin, eye)
	for i, end := base, len(w.chosen); i < end && w.spend(1+len(effect.ops)+effect.terms, s.label); i++ {
		h.target = w.chosen[i].actor
		w.emitImpact(LogicEffectApplied, &h)
		w.runOps(&h)
	}
	w.chosen = w.chosen[:base]
}

// runOps judges all conditions before the first op, so that two ops with opposite
// conditions are an either-or, whatever the first one changes.
func (w *World) runOps(h *impact) {
	ops, base := h.effect.ops, len(w.passed)
	for j := 0; j < len(ops) && h.effect.conditional; j++ {
		w.passed = append(w.passed, w.holds(&ops[j], h))
	}
	for j := range ops {
		if !h.effect.conditional || w.passed[base+j] {
			w.runOp(h, &ops[j])
		}
	}
	w.passed = w.passed[:base]
}

func (w *World) origin(s *scene, origin Origin) (geom.Vec3, bool) {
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

// impact is a logic effect on one of its targets.
type impact struct {
	scene  scene // a pointer would move every scene to the heap
	effect *effectDef
	origin geom.Vec3
	eye    geom.Vec3 // the origin before its offset
	target *actor
}

// shotOf aims at the target, unless that is the owner: then the owner's aim stands.
func (w *World) shotOf(h *impact, def *flyDef) shot {
	from := h.origin
	if w.heedsWalls(def) {
		from = w.walls.Reach(h.eye, from)
	}
	if t := h.target; t.ID != h.scene.owner {
		return shot{from, heading(t.Position.Sub(from), h.scene.aim), goal{t.ID, t.Position, true}}
	}
	return shot{from, h.scene.aim, h.scene.goal}
}

func (w *World) emitImpact(kind EventKind, h *impact) *Event {
	e := w.emit(kind, h.scene.label)
	e.ID, e.Target = h.effect.ID, h.target.ID
	e.Position, e.Point, e.Direction = h.target.Position, h.origin, h.scene.aim
	e.Reactions = h.scene.reactions
	if w.opts.NameCauses {
		e.Cause = h.scene.id
	}
	w.request = w.request || kind != LogicEffectApplied
	return e
}

func (w *World) runOp(h *impact, op *opDef) {
	if !w.roll(op.Chance) {
		return
	}
	switch op.Type {
	case OpAttribute:
		e := w.emitImpact(AttributeEffectRequested, h)
		e.Name = op.Attribute
		e.Value, e.Critical = w.amountOf(op, h)
	case OpCustom:
		e := w.emitImpact(CustomRequested, h)
		e.Name, e.Params = op.Name, op.Params
		e.Value, e.Critical = w.amountOf(op, h)
	case OpDisplace:
		e := w.emitImpact(DisplaceRequested, h)
		e.Direction, e.Value = w.displacement(h, op)
		e.Duration = op.Duration
	case OpProjectile:
		w.launch(&h.scene, &op.volley, w.shotOf(h, op.volley.fly))
	case OpBuff:
		if w.spend(len(op.buff.timed), h.scene.label) {
			// Immunity is ordinary play, and a full cap has raised its alarm.
			_ = w.applyBuff(h.target, op.buff, &h.scene)
		}
	case OpRemoveBuff:
		w.removeBuffs(h.target, StopDispelled, func(b *buff) bool {
			return b.def == op.buff || op.buff == nil && b.def.hasTag(op.Tag)
		})
	}
}

// roll draws from the stream only when the outcome is in doubt, so that adding a
// certain op to a catalog shifts nobody's luck.
func (w *World) roll(chance float32) bool {
	if chance <= 0 || chance >= 1 {
		return chance >= 1
	}
	const steps = 1 << 53
	return w.random.Uint64()>>11 < uint64(geom.Mul(float64(chance), steps))
}

func (w *World) amountOf(op *opDef, h *impact) (value float32, critical bool) {
	value = geom.Mul(w.scaled(op.Value, op.scaling(), h), float32(h.scene.stacks))
	if w.roll(op.CritChance) {
		return geom.Mul(value, op.CritMultiplier), true
	}
	return value, false
}

func (w *World) displacement(h *impact, op *opDef) (direction geom.Vec3, distance float32) {
	distance = op.Distance
	if op.Formula != nil {
		distance = min(max(w.scaled(distance, op.scaling(), h), 0), MaxCoordinate)
	}
	target, source := h.target, w.find(h.scene.source)
	switch op.Direction {
	case DisplaceAim:
		return h.scene.aim, distance
	case DisplaceToOrigin:
		way := h.origin.Sub(target.Position).Flat()
		return heading(way, h.scene.aim), min(distance, way.Len())
	case DisplaceToSource:
		if source == nil {
			return h.scene.aim, 0
		}
		way := source.Position.Sub(target.Position).Flat()
		return heading(way, h.scene.aim), min(distance, max(way.Len()-source.Radius-target.Radius, 0))
	}
	// A target can stand on the origin, as a buff's carrier does. The line from the
	// source serves then, or else the aim.
	away := target.Position.Sub(h.origin).Flat()
	if source != nil && away == (geom.Vec3{}) {
		away = target.Position.Sub(source.Position)
	}
	away = heading(away, h.scene.aim)
	if op.Direction == DisplaceToward {
		return geom.Vec3{}.Sub(away), distance
	}
	return away, distance
}
