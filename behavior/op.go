package behavior

import "github.com/minigame/minigame/behavior/geom"

// impact is a logic effect on one of its targets.
type impact struct {
	ctx         effectContext // a pointer would move every context to the heap
	effect      *effectDef
	origin      geom.Vec3
	sightOrigin geom.Vec3 // the origin before its offset
	target      *actor
}

// runOps evaluates all conditions before the first op, so that exactly one of two ops
// with opposite conditions runs, whatever the first one changes.
func (w *World) runOps(h *impact) {
	ops, base := h.effect.ops, len(w.conditionsMet)
	for j := 0; j < len(ops) && h.effect.conditional; j++ {
		w.conditionsMet = append(w.conditionsMet, w.conditionsHold(&ops[j], h))
	}
	for j := range ops {
		if !h.effect.conditional || w.conditionsMet[base+j] {
			w.runOp(h, &ops[j])
		}
	}
	w.conditionsMet = w.conditionsMet[:base]
}

func (w *World) runOp(h *impact, op *opDef) {
	if !w.roll(op.Chance) {
		return
	}
	switch op.Type {
	case OpAttribute:
		e := w.emitImpact(AttributeEffectRequested, h)
		e.Name = op.Attribute
		e.Value, e.Critical = w.opValue(op, h)
	case OpCustom:
		e := w.emitImpact(CustomRequested, h)
		e.Name, e.Params = op.Name, op.Params
		e.Value, e.Critical = w.opValue(op, h)
	case OpDisplace:
		e := w.emitImpact(DisplaceRequested, h)
		e.Direction, e.Value = w.displacement(h, op)
		e.Duration = op.Duration
	case OpProjectile:
		w.launch(&h.ctx, &op.volley, w.shotAtTarget(h, op.volley.fly))
	case OpBuff:
		if w.spendWork(len(op.buff.timed), h.ctx.eventHeader) {
			// Immunity is ordinary play, and a full cap has already emitted LimitReached.
			_ = w.applyBuff(h.target, op.buff, &h.ctx)
		}
	case OpRemoveBuff:
		w.removeBuffs(h.target, StopDispelled, func(b *buff) bool {
			return b.def == op.buff || op.buff == nil && b.def.hasTag(op.Tag)
		})
	}
}

// shotAtTarget aims at the impact's target. If that is the owner, it keeps the owner's
// aim.
func (w *World) shotAtTarget(h *impact, def *flyDef) shot {
	from := h.origin
	if w.blockedByWalls(def) {
		from = w.walls.Clip(h.sightOrigin, from)
	}
	if t := h.target; t.ID != h.ctx.owner {
		return shot{from, heading(t.Position.Sub(from), h.ctx.aim), aimTarget{t.ID, t.Position, true}}
	}
	return shot{from, h.ctx.aim, h.ctx.aimTarget}
}

func (w *World) emitImpact(kind EventKind, h *impact) *Event {
	e := w.emit(kind, h.ctx.eventHeader)
	e.ID, e.Target = h.effect.ID, h.target.ID
	e.Position, e.Point, e.Direction = h.target.Position, h.origin, h.ctx.aim
	e.Reactions = h.ctx.reactions
	if w.opts.NameCauses {
		e.Cause = h.ctx.id
	}
	w.requestEmitted = w.requestEmitted || kind != LogicEffectApplied
	return e
}

// roll draws from the random stream only when the outcome is in doubt, so that adding an
// op without a chance to a catalog changes no other roll.
func (w *World) roll(chance float32) bool {
	if chance <= 0 || chance >= 1 {
		return chance >= 1
	}
	const steps = 1 << 53
	return w.random.Uint64()>>11 < uint64(geom.Mul(float64(chance), steps))
}

func (w *World) opValue(op *opDef, h *impact) (value float32, critical bool) {
	value = geom.Mul(w.scaled(op.Value, op.scaling(), h), float32(h.ctx.stacks))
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
	target, source := h.target, w.find(h.ctx.source)
	switch op.Direction {
	case DisplaceAim:
		return h.ctx.aim, distance
	case DisplaceToOrigin:
		way := h.origin.Sub(target.Position).Flat()
		return heading(way, h.ctx.aim), min(distance, way.Len())
	case DisplaceToSource:
		if source == nil {
			return h.ctx.aim, 0
		}
		way := source.Position.Sub(target.Position).Flat()
		return heading(way, h.ctx.aim), min(distance, max(way.Len()-source.Radius-target.Radius, 0))
	}
	// A target can stand on the origin, as a buff's carrier does. Then use the direction
	// from the source, or else the aim.
	away := target.Position.Sub(h.origin).Flat()
	if source != nil && away == (geom.Vec3{}) {
		away = target.Position.Sub(source.Position)
	}
	away = heading(away, h.ctx.aim)
	if op.Direction == DisplaceToward {
		return geom.Vec3{}.Sub(away), distance
	}
	return away, distance
}
