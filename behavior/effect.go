package behavior

import (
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
}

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
		if !s.key.isMirrored() {
			w.launch(s, entry)
		}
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
	origin, ok := w.origin(s, effect)
	if !ok {
		return
	}
	base := len(w.chosen)
	w.choose(s, &effect.Area, origin)
	h := impact{scene: *s, effect: effect, origin: origin}
	for i, end := base, len(w.chosen); i < end && w.spend(1+len(effect.ops), s.label); i++ {
		h.target = w.chosen[i].actor
		w.emitImpact(LogicEffectApplied, &h)
		for j := range effect.ops {
			w.runOp(&h, &effect.ops[j])
		}
	}
	w.chosen = w.chosen[:base]
}

func (w *World) origin(s *scene, effect *effectDef) (geom.Vec3, bool) {
	at := s.position
	if effect.Origin != OriginSelf {
		target := w.find(s.subject)
		if target == nil {
			target = w.find(s.target)
		}
		switch {
		case effect.Origin == OriginPoint && s.hasPoint:
			at = s.point
		case target != nil:
			at = target.Position
		case effect.Origin == OriginTarget:
			return at, false
		}
	}
	return at.Add(s.aim.Scale(effect.Offset)), true
}

// impact is a logic effect on one of its targets.
type impact struct {
	scene  scene // a pointer would move every scene to the heap
	effect *effectDef
	origin geom.Vec3
	target *actor
}

func (w *World) emitImpact(kind EventKind, h *impact) *Event {
	e := w.emit(kind, h.scene.label)
	e.ID, e.Target = h.effect.ID, h.target.ID
	e.Position, e.Point, e.Direction = h.target.Position, h.origin, h.scene.aim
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
		e.Value, e.Critical = w.amountOf(op, h.scene.stacks)
	case OpCustom:
		e := w.emitImpact(CustomRequested, h)
		e.Name, e.Params = op.Name, op.Params
		e.Value, e.Critical = w.amountOf(op, h.scene.stacks)
	case OpDisplace:
		e := w.emitImpact(DisplaceRequested, h)
		e.Direction, e.Value, e.Duration = w.displacement(h, op.Direction), op.Distance, op.Duration
	case OpBuff:
		if w.spend(len(op.buff.timed), h.scene.label) {
			// Immunity is ordinary play, and a full cap has raised its alarm.
			_ = w.applyBuff(h.target, op.buff, h.scene.source, h.scene.team)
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

func (w *World) amountOf(op *opDef, stacks int32) (value float32, critical bool) {
	value = geom.Mul(op.Value, float32(stacks))
	if w.roll(op.CritChance) {
		return geom.Mul(value, op.CritMultiplier), true
	}
	return value, false
}

// displacement falls back to the line from the source, and then to the aim, for
// a target that stands on the origin, as a buff's carrier does.
func (w *World) displacement(h *impact, d Displacement) geom.Vec3 {
	if d == DisplaceAim {
		return h.scene.aim
	}
	away := h.target.Position.Sub(h.origin).Flat()
	if source := w.find(h.scene.source); source != nil && away == (geom.Vec3{}) {
		away = h.target.Position.Sub(source.Position)
	}
	away = heading(away, h.scene.aim)
	if d == DisplaceToward {
		return geom.Vec3{}.Sub(away)
	}
	return away
}
