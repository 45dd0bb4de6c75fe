package behavior

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/minigame/minigame/behavior/geom"
)

type candidate struct {
	actor    *actor
	distance float64 // squared
}

func (a candidate) compare(b candidate) int {
	return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.actor.ID, b.actor.ID))
}

func squaredDistance(p, q geom.Vec3) float64 {
	dx, dz := float64(q.X)-float64(p.X), float64(q.Z)-float64(p.Z)
	return float64(dx*dx) + float64(dz*dz)
}

// Select appends to dst the actors that area would choose for the caster if it
// stood at origin and pointed along aim, nearest first and then by id. The area
// is any but a Locked one, perhaps that of a [LogicEffectSpec].
func (w *World) Select(dst []ActorID, caster ActorID, area Area, origin, aim geom.Vec3) ([]ActorID, error) {
	if !area.selectable() || !inRange(origin, MaxCoordinate) || !inRange(aim, 2*MaxCoordinate) {
		return dst, fmt.Errorf("%w: cannot select by %v and %v at %v along %v; check the sizes too",
			ErrInvalid, area.Shape, area.Target, origin, aim)
	}
	a, err := w.actor(caster)
	if err != nil {
		return dst, err
	}
	w.selectTargets(&effectContext{eventHeader: eventHeader{source: caster}, owner: caster, team: a.Team, aim: heading(aim, a.Forward)}, &area, origin, origin)
	for _, c := range w.selected {
		dst = append(dst, c.actor.ID)
	}
	w.selected = w.selected[:0]
	return dst, nil
}

func (r *Area) selectable() bool {
	return r.Shape < ShapeLocked && r.Target <= TargetAll && r.HitTest <= HitBody && r.MaxTargets >= 0 &&
		validSize(r.Radius) && validSize(r.MinRadius) && validSize(r.Width) && r.Angle >= 0 && r.Angle <= 360
}

// selectTargets pushes the targets of area onto w.chosen, in order. A line of sight
// starts at eye.
func (w *World) selectTargets(ctx *effectContext, area *Area, origin, sightOrigin geom.Vec3) {
	self := ctx.actingID()
	if area.Shape == ShapeLocked {
		id := ctx.subject
		switch area.Target {
		case TargetOwner:
			id = ctx.owner
		case TargetSource:
			id = ctx.source
		case TargetOther:
			id = ctx.other
		}
		if a := w.find(id); a != nil && area.Target.matches(a, self, ctx.team) && w.qualifies(a, area, sightOrigin) {
			w.selected = append(w.selected, candidate{actor: a})
		}
		return
	}

	far, reach := origin, area.Radius
	if area.Shape == ShapeLine {
		far, reach = origin.Add(ctx.aim.Scale(area.Radius)), area.Width
	}
	base := len(w.selected)
	for _, a := range w.near(origin, far, reach) {
		if area.Target.matches(a, self, ctx.team) && area.covers(origin, ctx.aim, a) && w.qualifies(a, area, sightOrigin) {
			w.selected = append(w.selected, candidate{a, squaredDistance(origin, a.Position)})
		}
	}
	chosen := w.selected[base:]
	slices.SortFunc(chosen, candidate.compare) //minigame:allow ids differ, so there are no ties
	if limit := int(area.MaxTargets); limit > 0 && len(chosen) > limit {
		// An actor's own effects obey a taunt: the taunter replaces the last target kept.
		if ctx.parent == nil && self == ctx.owner {
			taunter := w.taunter(w.find(self))
			if i := slices.IndexFunc(chosen, func(c candidate) bool { return c.actor == taunter }); i >= limit {
				chosen[limit-1] = chosen[i]
			}
		}
		w.selected = w.selected[:base+limit]
	}
}

func (w *World) qualifies(a *actor, area *Area, sightOrigin geom.Vec3) bool {
	return !a.hasAnyTag(area.ExcludeTags) && a.hasAllTags(area.RequireTags) && (!area.LineOfSight || !w.walls.Blocks(sightOrigin, a.Position))
}

func (f Filter) matches(a *actor, self ActorID, team int32) bool {
	switch {
	case a.Dead:
		return false
	case f == TargetEnemy:
		return a.Team != team
	case f == TargetAlly:
		return a.Team == team && a.ID != self
	case f == TargetAllyOrSelf:
		return a.Team == team
	}
	return true
}

func (r *Area) covers(origin, aim geom.Vec3, a *actor) bool {
	body := a.Radius
	if r.HitTest == HitCenter {
		body = 0
	}
	switch {
	case r.Shape == ShapeSphere:
		return geom.InCircle(origin, r.Radius+body, a.Position)
	case r.Shape == ShapeRing:
		return geom.InRing(origin, r.MinRadius, r.Radius+body, a.Position)
	case r.Shape == ShapeLine:
		return geom.NearSegment(origin, aim, r.Radius, r.Width+body, a.Position)
	case r.HitTest == HitBody:
		return geom.SectorTouches(origin, aim, r.Radius, r.Angle, a.Position, body)
	}
	return geom.InSector(origin, aim, r.Radius, r.Angle, a.Position)
}
