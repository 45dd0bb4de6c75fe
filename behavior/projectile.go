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
	Target      ActorID       // the input target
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
	contacts []contact // before the horizon, latest first; lent by the world
	timer
	hits []ActorID // in order of id
	goal
	team int32
}

// launch spawns the projectiles of an entry, fanned evenly about the aim.
func (w *World) launch(s *scene, entry *entryDef) {
	def := entry.fly
	name := label{def.catalog, def.ID, 0, s.source}
	for i := range entry.Count {
		if !w.roomForProjectile(name) || s.newborn && !w.extendChain(name) || !w.spend(1+len(def.timed), name) {
			return
		}
		p := w.newProjectile(def, w.newKey(), w.now, s.source)
		p.team, p.goal = s.team, s.goal
		p.setLeg(w.now, s.position, turned(s.aim, entry.fanAngle(i)))
		if p.homing {
			w.steer(p)
		}
		w.planContacts(p)
		w.release(p)
	}
}

// release puts a new projectile into the world.
func (w *World) release(p *projectile) {
	i := len(w.projectiles)
	if i > 0 && w.projectiles[i-1].key > p.key {
		i, _ = w.findProjectile(p.key)
	}
	w.projectiles = slices.Insert(w.projectiles, i, p)
	w.liveProjectiles++
	w.announceProjectile(p)
	w.schedule(&p.timer)
}

// turned keeps a heading of length 1, however many generations turn it.
func turned(heading geom.Vec3, degrees float32) geom.Vec3 {
	if degrees == 0 {
		return heading
	}
	return heading.Rotate(degrees).Unit()
}

func (e *entryDef) fanAngle(i int32) float32 {
	switch {
	case e.Count == 1:
		return 0
	case e.SpreadAngle == 360:
		// The ends of a full fan would coincide.
		return float32(float64(360*i) / float64(e.Count))
	}
	return float32(geom.Mul(float64(e.SpreadAngle), float64(2*i-e.Count+1)) / float64(2*e.Count-2))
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
		timer: timer{key: k, start: start, end: start + def.Duration, runner: p},
		def:   def, source: source, homing: def.Movement.Kind == MoveHoming,
		collides: def.Collision != nil && !k.isMirrored(), hits: p.hits[:0],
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
	e.Target, e.Duration = p.target, p.def.Duration
}

// reportMove emits ProjectileMoved if p has flown in the open tick.
func (w *World) reportMove(p *projectile, at time.Duration) {
	if w.ticking && !w.opts.SkipMoveEvents && at > max(p.start, w.tickStart) {
		w.emitFlight(ProjectileMoved, p, at)
	}
}

func (p *projectile) due() moment {
	m := p.entryDue(p.def.timed).or(p.ending(phaseProjectileExpiry))
	if n := len(p.contacts); n > 0 {
		return m.or(moment{p.contacts[n-1].at, phaseContact})
	}
	return m
}

func (p *projectile) run(w *World, ph phase) {
	switch ph {
	case phaseEntry:
		entry := &p.def.timed[p.nextEntry]
		p.nextEntry++
		s := p.scene(p.start+entry.Time, 0)
		w.fire(&s, entry)
	case phaseContact:
		last := len(p.contacts) - 1
		id := p.contacts[last].actor
		p.contacts = p.contacts[:last]
		if w.living(id) == nil {
			break
		}
		w.strike(p, id, w.now)
		if len(p.hits)+1 == int(p.def.Collision.HitLimit) {
			w.removeProjectile(p, StopHitLimit, w.now)
			return
		}
		i, _ := slices.BinarySearch(p.hits, id)
		p.hits = slices.Insert(p.hits, i, id)
	default:
		w.removeProjectile(p, StopExpired, p.end)
		return
	}
	w.schedule(&p.timer)
}

func (p *projectile) scene(at time.Duration, struck ActorID) scene {
	return scene{
		label: p.label(), goal: p.goal, time: at, owner: p.source, subject: struck, shownOn: struck,
		team: p.team, stacks: 1, position: p.positionAt(at), aim: p.direction, newborn: at-p.start < minDelay,
	}
}

func (w *World) strike(p *projectile, id ActorID, at time.Duration) {
	p.homing = p.homing && id != p.target
	w.emitFlight(ProjectileHit, p, at).Target = id
	s := p.scene(at, id)
	w.fireAll(&s, p.def.onCollision)
}

func (w *World) removeProjectile(p *projectile, reason StopReason, at time.Duration) {
	// Its place is free before OnExpire, so that a full world can still pass it on.
	p.cancel()
	w.clearContacts(p)
	p.removed = true
	w.liveProjectiles--
	w.projectileAlarm.ease(w.liveProjectiles, w.opts.MaxProjectiles)
	if reason == StopExpired && len(p.def.onExpire) > 0 {
		s := p.scene(at, 0)
		w.fireAll(&s, p.def.onExpire)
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
		if p.removed {
			w.freeProjectiles.put(p)
		} else {
			live = append(live, p)
		}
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
