package behavior

import (
	"slices"
	"time"

	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/internal/preamble"
	"github.com/minigame/minigame/protocol"
)

const (
	// Saved state, views and events are written in the first version of their formats
	// unless they hold something that it cannot express.
	firstVersion    = 1
	extendedVersion = 2
)

var (
	stateFormat = preamble.Format{Magic: "MGBW", Latest: extendedVersion, Malformed: protocol.ErrMalformed, Newer: ErrMismatch}
	viewFormat  = preamble.Format{Magic: "MGBV", Latest: extendedVersion, Malformed: protocol.ErrMalformed, Newer: ErrMismatch}
)

// AppendState appends everything that decides the world's future to dst, and
// allocates nothing if dst has room. Worlds in the same state give the same
// bytes on every machine, so the result can be hashed. Undrained events are not
// state. It may be called while a tick is open.
func (w *World) AppendState(dst []byte) []byte {
	e := encoder{Writer: *protocol.NewWriter(dst), world: w}
	sweeping := w.anySweep()
	e.header(stateFormat, sweeping)
	e.Uint8(uint8(w.opts.Mode))
	e.Count(w.opts.MaxProjectiles)
	e.Count(w.opts.MaxBuffsPerActor)

	e.Bool(w.ticking)
	if w.ticking {
		e.time(w.tickStart)
	}
	if e.extended && w.ticking {
		e.Bool(sweeping)
		if sweeping {
			e.time(w.tickEnd)
		}
	}
	e.Uvarint64(uint64(w.lastKey))
	e.Uint64(w.random.State())
	chain := w.chain.at(w.now)
	e.Varint32(chain.count)
	e.Bool(bool(chain.reported))
	work := w.work.at(w.now)
	e.time(work.fullAt)
	e.Bool(bool(work.reported))
	e.Bool(bool(w.projectileLimitReported))

	e.Count(len(w.actors))
	for _, a := range w.actors {
		e.actor(a)
		e.Bool(bool(a.buffLimitReported))
		e.Count(len(a.amounts))
		for _, m := range a.amounts {
			e.Text(m.attribute)
			e.Float32(m.value)
		}
		if e.extended {
			e.sweep(&a.sweep)
		}
	}
	e.Count(w.liveProjectiles)
	for _, p := range w.projectiles {
		if p.removed {
			continue
		}
		e.projectile(p)
		e.Count(len(p.hits))
		for _, id := range p.hits {
			e.id(id)
		}
		if e.extended {
			e.course(p.course)
		}
	}
	return e.Bytes()
}

// encoder writes the parts that saved state and views share. The decoder in
// restore.go and decode.go reads them in the same order.
type encoder struct {
	protocol.Writer
	world    *World
	extended bool
}

func (e *encoder) header(format preamble.Format, sweeping bool) {
	walls := e.world.walls.List
	e.extended = sweeping || len(walls) > 0 || slices.ContainsFunc(e.world.catalogs, func(c *Catalog) bool { return c.extended })
	version := firstVersion
	if e.extended {
		version = extendedVersion
	}
	e.Writer = *protocol.NewWriter(format.Append(e.Bytes(), version))
	e.Count(len(e.world.catalogs))
	for _, c := range e.world.catalogs {
		e.Text(c.typ)
		e.Uint64(c.fingerprint)
	}
	e.Varint64(int64(e.world.now))
	if e.extended {
		e.Count(len(walls))
		for _, s := range walls {
			e.vec(s.From)
			e.vec(s.To)
		}
	}
}

// time writes t relative to now, which is short.
func (e *encoder) time(t time.Duration) { e.Varint64(int64(t - e.world.now)) }

func (e *encoder) id(id ActorID) { e.Varint32(int32(id)) }

func writeVec(w *protocol.Writer, v geom.Vec3) {
	w.Float32(v.X)
	w.Float32(v.Y)
	w.Float32(v.Z)
}

func (e *encoder) vec(v geom.Vec3) { writeVec(&e.Writer, v) }

// catalog writes c's place in the header, from 1, or 0 for none.
func (e *encoder) catalog(c *Catalog) { e.Count(slices.Index(e.world.catalogs, c) + 1) }

func (e *encoder) runnerHeader(h catalogSlot, t *timer) {
	e.catalog(h.catalog)
	e.Uvarint32(h.index)
	e.Uvarint64(uint64(t.key))
	e.time(t.start)
	e.Varint32(t.nextEntry)
}

func (e *encoder) aimTarget(g aimTarget) {
	e.id(g.target)
	e.Bool(g.hasPoint)
	if g.hasPoint {
		e.vec(g.point)
	}
}

func (e *encoder) actor(a *actor) {
	e.id(a.ID)
	e.catalog(a.catalog)
	e.Varint32(a.Team)
	e.vec(a.Position)
	e.vec(a.Forward)
	e.Float32(a.Radius)
	e.Bool(a.Dead)

	c := &a.cast
	e.Bool(c.def != nil)
	if c.def != nil {
		e.runnerHeader(c.def.catalogSlot, &c.timer)
		e.vec(c.aim)
		e.vec(c.input.Direction)
		e.aimTarget(c.input.aimTarget())
		e.ticks(&c.timer, &c.def.timetable)
	}

	e.Count(len(a.buffs))
	for _, b := range a.buffs {
		e.runnerHeader(b.def.catalogSlot, &b.timer)
		e.id(b.source)
		e.Varint32(b.team)
		e.Varint32(b.stacks)
		e.Varint32(b.ticks)
		e.deadline(b.end)
		e.deadline(b.nextTick)
		if b.def.absorbs() {
			e.Float32(b.shield)
		}
		if b.def.Taunts {
			e.Bool(b.taunting)
		}
		if e.extended {
			e.Uint8(uint8(b.reactions))
		}
	}

	for i := range a.cooldowns {
		if c := &a.cooldowns[i]; c.end > e.world.now {
			e.Bool(true)
			e.Text(c.catalog)
			e.Text(c.id)
			e.time(c.end)
			if e.extended {
				e.Varint64(int64(c.rechargeTime))
			}
		}
	}
	e.Bool(false)
}

// deadline writes a time that is not past, or never.
func (e *encoder) deadline(t time.Duration) {
	if t == never {
		t = e.world.now - 1
	}
	e.time(t)
}

func (e *encoder) projectile(p *projectile) {
	e.runnerHeader(p.def.catalogSlot, &p.timer)
	e.id(p.source)
	e.Varint32(p.team)
	e.aimTarget(p.aimTarget)
	e.Bool(p.homing)
	e.time(p.since)
	e.vec(p.from)
	e.vec(p.direction)
	e.ticks(&p.timer, &p.def.timetable)
	if p.def.Movement.StopAtPoint {
		e.time(p.end)
	}
}

func (e *encoder) ticks(t *timer, s *timetable) {
	if s.interval > 0 {
		e.Varint32(t.ticks)
	}
}

func (e *encoder) sweep(s *sweep) {
	e.Bool(s.active)
	if s.active {
		e.time(s.since)
		e.vec(s.from)
	}
}

func (e *encoder) course(c *course) {
	e.Bool(c != nil)
	if c == nil {
		return
	}
	e.deadline(c.turnAt)
	e.id(c.chased)
	if c.chased != 0 {
		e.vec(c.aimedAt)
	}
	e.Bool(c.returning)
	e.Varint32(c.bounces)
	e.Varint32(c.hitCount)
	e.Varint32(c.inherited)
	e.Float32(c.charge)
	e.Uint8(uint8(c.reactions))
	for _, at := range c.rehitAt {
		e.time(at)
	}
}
