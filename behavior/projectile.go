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
	removed  bool
	homing   bool // still following goal.target
	collides bool // this world decides whom it hits
	touching bool // it holds a list of contacts
	source   ActorID
	contacts *[]contact // before the horizon, latest first; lent by the world
	course   *course    // likewise lent, or nil
	timer
	hits []ActorID // in order of id
	goal
	team int32
}

// release puts a new projectile into the world.
func (w *World) release(p *projectile) {
	i := len(w.projectiles)
	if i > 0 && w.projectiles[i-1].key > p.key {
		i, _ = w.findProjectile(p.key)
	}
	w.projectiles = slices.Insert(w.projectiles, i, p)
	w.liveProjectiles++
	w.targeted.includeProjectile(p)
	w.announceProjectile(p)
	w.schedule(&p.timer)
}

func (w *World) roomForProjectile(name label) bool {
	if w.liveProjectiles < w.opts.MaxProjectiles {
		return true
	}
	w.raise(&w.projectileAlarm, "projectiles", name, 0)
	return false
}

func (w *World) newProjectile(def *flyDef, k key, start time.Duration, source ActorID) *projectile {
	p := w.freeProjectiles.get()
	*p = projectile{
		timer: timer{key: k, start: start, end: start + def.Duration},
		def:   def, source: source, homing: def.Movement.Kind == MoveHoming,
		collides: def.Collision != nil && !k.isMirrored(), hits: p.hits[:0],
	}
	p.ticket.Owner = p
	if def.hasCourse {
		w.lendCourse(p)
	}
	return p
}

func (p *projectile) label() label { return label{p.def.catalog, p.def.ID, p.key, p.source} }

func (w *World) emitFlight(kind EventKind, p *projectile, at time.Duration) *Event {
	e := w.emit(kind, p.label())
	e.Time, e.Position, e.Direction = at, p.positionAt(at), p.direction
	return e
}

func (w *World) announceProjectile(p *projectile) {
	e := w.emitFlight(ProjectileSpawned, p, p.start)
	e.Target, e.Duration = p.target, p.end-p.start
}

// reportMove emits ProjectileMoved if p has flown in the open tick.
func (w *World) reportMove(p *projectile, at time.Duration) {
	if w.ticking && !w.opts.SkipMoveEvents && at > max(p.start, w.tickStart) {
		w.emitFlight(ProjectileMoved, p, at)
	}
}

func (p *projectile) due() moment {
	m := p.entryDue(&p.def.timetable).Or(p.ending(phaseProjectileExpiry))
	if p.def.hasCourse {
		m = m.Or(dueAt(p.course.turnAt, phaseTurn))
	}
	if p.touching && len(*p.contacts) > 0 {
		return m.Or(dueAt((*p.contacts)[len(*p.contacts)-1].at, phaseContact))
	}
	return m
}

func (p *projectile) run(w *World, ph phase) {
	switch ph {
	case phaseEntry:
		entries, at, tick := p.takeEntry(&p.def.timetable)
		s := p.scene(at, 0)
		w.fireTaken(&s, entries, tick)
	case phaseContact:
		w.touch(p)
	case phaseTurn:
		w.takeTurn(p)
	default:
		w.removeProjectile(p, StopExpired, p.end)
	}
	if !p.removed {
		w.schedule(&p.timer)
	}
}

func (p *projectile) scene(at time.Duration, struck ActorID) scene {
	s := scene{
		label: p.label(), goal: p.goal, time: at, owner: p.source, subject: struck, shownOn: struck,
		team: p.team, stacks: 1, position: p.positionAt(at), aim: p.direction, newborn: at-p.start < minDelay,
		hitCount: p.hitCount(), parent: p,
	}
	if c := p.course; c != nil {
		s.charge, s.reactions = c.charge, c.reactions
	}
	return s
}

// fireOn fires entries of p that have no struck actor.
func (w *World) fireOn(p *projectile, entries []entryDef, at time.Duration) {
	if len(entries) > 0 {
		s := p.scene(at, 0)
		w.fireAll(&s, entries)
	}
}

func (w *World) removeProjectile(p *projectile, reason StopReason, at time.Duration) {
	// Its place is free before OnExpire, so that a full world can still pass it on.
	p.ticket.Cancel()
	w.clearContacts(p)
	p.removed = true
	w.liveProjectiles--
	w.projectileAlarm.ease(w.liveProjectiles, w.opts.MaxProjectiles)
	switch reason {
	case StopExpired:
		w.fireOn(p, p.def.onExpire, at)
	case StopWall:
		w.fireOn(p, p.def.onWall, at)
	case StopCaught:
		w.fireOn(p, p.def.onCatch, at)
	}
	w.reportMove(p, at)
	w.emitFlight(ProjectileRemoved, p, at).Reason = reason
}

// sweepProjectiles drops removed projectiles from the list, all in one pass.
func (w *World) sweepProjectiles() {
	if len(w.projectiles) > w.liveProjectiles {
		w.projectiles = w.appendLive(w.projectiles[:0], w.projectiles)
	}
}

// appendLive appends to live those of from that still fly, and recycles the rest.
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
