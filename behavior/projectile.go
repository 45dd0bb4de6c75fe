package behavior

import (
	"cmp"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior/geom"
)

// Projectile is a fly object in flight.
type Projectile struct {
	_           struct{}
	Instance    uint64
	Catalog, ID string
	Source      ActorID       // the caster, who may be gone
	Target      ActorID       // the input target, or whom an orbit circles
	Start, End  time.Duration // on the world's clock
	Position    geom.Vec3
	Direction   geom.Vec3 // of length 1, in the XZ plane
}

// projectile fills three cache lines, of which a tick without a contact reads one.
type projectile struct {
	def *flyDef
	leg
	removed     bool
	homing      bool // still following goal.target
	collides    bool // this world decides whom it hits
	hasContacts bool // contacts is not nil
	source      ActorID
	contacts    *[]contact // before the horizon, latest first; pooled
	course      *course    // pooled, or nil
	timer
	hits []ActorID // in order of id
	aimTarget
	team int32
}

// addProjectile puts a new projectile into the world.
func (w *World) addProjectile(p *projectile) {
	i := len(w.projectiles)
	if i > 0 && w.projectiles[i-1].key > p.key {
		i, _ = w.findProjectile(p.key)
	}
	w.projectiles = slices.Insert(w.projectiles, i, p)
	w.liveProjectiles++
	w.targeted.includeProjectile(p)
	w.emitSpawned(p)
	w.schedule(&p.timer)
}

func (w *World) roomForProjectile(header eventHeader) bool {
	if w.liveProjectiles < w.opts.MaxProjectiles {
		return true
	}
	w.reportLimit(&w.projectileLimitReported, "projectiles", header, 0)
	return false
}

func (w *World) newProjectile(def *flyDef, k key, start time.Duration, source ActorID) *projectile {
	p := w.freeProjectiles.get()
	*p = projectile{
		timer: timer{key: k, start: start, end: start + def.Duration},
		def:   def, source: source, homing: def.Movement.Kind == MoveHoming,
		collides: def.Collision != nil && !k.isMirrored(), hits: p.hits[:0],
	}
	p.handle.Owner = p
	if def.hasCourse {
		w.ensureCourse(p)
	}
	return p
}

func (p *projectile) header() eventHeader {
	return eventHeader{p.def.catalog, p.def.ID, p.key, p.source}
}

func (w *World) emitProjectile(kind EventKind, p *projectile, at time.Duration) *Event {
	e := w.emit(kind, p.header())
	e.Time, e.Position, e.Direction = at, p.positionAt(at), p.direction
	return e
}

func (w *World) emitSpawned(p *projectile) {
	e := w.emitProjectile(ProjectileSpawned, p, p.start)
	e.Target, e.Duration = p.target, p.end-p.start
}

// emitMoved emits ProjectileMoved if p has flown in the open tick.
func (w *World) emitMoved(p *projectile, at time.Duration) {
	if w.ticking && !w.opts.SkipMoveEvents && at > max(p.start, w.tickStart) {
		w.emitProjectile(ProjectileMoved, p, at)
	}
}

func (p *projectile) due() moment {
	m := p.entryDue(&p.def.timetable).Earlier(p.endDue(phaseProjectileExpiry))
	if p.def.hasCourse {
		m = m.Earlier(dueAt(p.course.turnAt, phaseTurn))
	}
	if p.hasContacts && len(*p.contacts) > 0 {
		return m.Earlier(dueAt((*p.contacts)[len(*p.contacts)-1].at, phaseContact))
	}
	return m
}

func (p *projectile) run(w *World, ph phase) {
	switch ph {
	case phaseEntry:
		entries, at, tick := p.popEntries(&p.def.timetable)
		ctx := p.context(at, 0)
		w.fireNext(&ctx, entries, tick)
	case phaseContact:
		w.resolveContact(p)
	case phaseTurn:
		w.runDueTurn(p)
	default:
		w.removeProjectile(p, StopExpired, p.end)
	}
	if !p.removed {
		w.schedule(&p.timer)
	}
}

func (p *projectile) context(at time.Duration, struck ActorID) effectContext {
	ctx := effectContext{
		eventHeader: p.header(), aimTarget: p.aimTarget, time: at, owner: p.source, subject: struck, shownOn: struck,
		team: p.team, stacks: 1, position: p.positionAt(at), aim: p.direction, justSpawned: at-p.start < minDelay,
		hitCount: p.hitCount(), parent: p,
	}
	if c := p.course; c != nil {
		ctx.charge, ctx.reactions = c.charge, c.reactions
	}
	return ctx
}

// fireOn fires entries of p that have no struck actor.
func (w *World) fireOn(p *projectile, entries []entryDef, at time.Duration) {
	if len(entries) > 0 {
		ctx := p.context(at, 0)
		w.fireAll(&ctx, entries)
	}
}

func (w *World) removeProjectile(p *projectile, reason StopReason, at time.Duration) {
	// It stops counting before OnExpire runs, so that a world at its cap can launch a successor.
	p.handle.Cancel()
	w.clearContacts(p)
	p.removed = true
	w.liveProjectiles--
	w.projectileLimitReported.rearm(w.liveProjectiles, w.opts.MaxProjectiles)
	switch reason {
	case StopExpired:
		w.fireOn(p, p.def.onExpire, at)
	case StopWall:
		w.fireOn(p, p.def.onWall, at)
	case StopCaught:
		w.fireOn(p, p.def.onCatch, at)
	}
	w.emitMoved(p, at)
	w.emitProjectile(ProjectileRemoved, p, at).Reason = reason
}

// compactProjectiles drops removed projectiles from the list, all in one pass.
func (w *World) compactProjectiles() {
	if len(w.projectiles) > w.liveProjectiles {
		w.projectiles = w.appendLive(w.projectiles[:0], w.projectiles)
	}
}

// appendLive appends the projectiles of from that are not removed to live, and recycles
// the rest.
func (w *World) appendLive(live, from []*projectile) []*projectile {
	for _, p := range from {
		if !p.removed {
			live = append(live, p)
			continue
		}
		if p.course != nil {
			w.freeCourses.put(p.course)
		}
		w.freeProjectiles.put(p)
	}
	return live
}

func (w *World) findProjectile(k key) (int, bool) {
	return slices.BinarySearchFunc(w.projectiles, k, func(p *projectile, k key) int { return cmp.Compare(p.key, k) })
}

// ActiveProjectileCount returns the number of projectiles in flight.
func (w *World) ActiveProjectileCount() int { return w.liveProjectiles }

// Projectiles appends the projectiles in flight to dst, oldest first.
func (w *World) Projectiles(dst []Projectile) []Projectile {
	for _, p := range w.projectiles {
		if !p.removed {
			dst = append(dst, p.describe(w.now))
		}
	}
	return dst
}

func (p *projectile) describe(now time.Duration) Projectile {
	return Projectile{
		Instance: p.key.instance(), Catalog: p.def.catalog.typ, ID: p.def.ID, Source: p.source, Target: p.target,
		Start: p.start, End: p.end, Position: p.positionAt(now), Direction: p.direction,
	}
}
