package behavior

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// actors reads the list of actors, and lets rest read what follows each.
func (d *decoder) actors(rest func(*actor)) {
	w := d.next
	for i := range d.Count(minActorSize) {
		a := &actor{}
		a.ID, a.catalog, a.Team = d.id(), d.catalog(), d.Varint32()
		a.Position, a.Forward, a.Radius, a.Dead = readVec(d.Reader), readVec(d.Reader), d.Float32(), d.Bool()
		if a.catalog != nil {
			a.Catalog = a.catalog.typ
		}
		if !d.require(a.validate() == nil && (i == 0 || w.actors[i-1].ID < a.ID), "an actor is invalid or out of order") {
			return
		}
		w.actors, w.byID[a.ID] = append(w.actors, a), a
		if d.Bool() {
			d.cast(a)
		}
		n := d.Count(minBuffSize)
		for d.require(n <= w.opts.MaxBuffsPerActor, "more buffs than MaxBuffsPerActor") && len(a.buffs) < n {
			d.buff(a)
		}
		d.require(!a.Dead || a.cast.def == nil && n == 0, "a dead actor casts or carries a buff")
		for d.Bool() {
			c := d.cooldown()
			last := len(a.cooldowns) - 1
			d.require(last < 0 || a.cooldowns[last].compare(c.cooldownName) < 0, "cooldowns are out of order")
			a.cooldowns = append(a.cooldowns, c)
		}
		rest(a)
	}
}

func (d *decoder) cast(a *actor) {
	def, t := readRunnerHeader(d, func(c *Catalog) []*behaviorDef { return c.behaviors.list })
	if def == nil {
		return
	}
	d.require(def.catalog == a.catalog || t.key.isMirrored(), "a cast is of another catalog")
	aim, direction, g := d.heading(), d.vec(2*MaxCoordinate), d.aimTarget()
	a.setCast(cast{timer: t, def: def, aim: aim, input: Input{
		Direction: direction, Target: g.target, Point: g.point, HasPoint: g.hasPoint,
	}})
	d.ticks(&a.cast.timer, &def.timetable)
	d.requireNotOverdue(&a.cast.timer, &def.timetable)
}

func (d *decoder) buff(a *actor) {
	def, t := readRunnerHeader(d, func(c *Catalog) []*buffDef { return c.buffs.list })
	if def == nil {
		return
	}
	b := d.next.newBuff(a, def, t.key, t.start, d.id())
	ticking := b.nextTick != never
	b.nextEntry, b.team, b.stacks, b.ticks = t.nextEntry, d.Varint32(), d.Varint32(), d.Varint32()
	b.end, b.nextTick = d.deadline(def.Duration), d.deadline(def.longestInterval())
	if def.absorbs() {
		b.shield = d.Float32()
		d.require(b.shield >= 0 && b.shield <= math.MaxFloat32, "a shield is out of range")
	}
	b.taunting = def.Taunts && d.Bool()
	if d.extended {
		b.reactions = d.reactions()
	}
	if d.view {
		b.nextTick = never
	}
	spent := def.RepeatCount > 0 && b.ticks == def.RepeatCount
	d.require(b.stacks >= 1 && b.stacks <= def.stackLimit(), "a buff's stacks are out of range")
	d.require(b.ticks >= 0 && b.ticks <= def.RepeatCount && ticking == (b.nextTick != never), "a buff's ticks are invalid")
	d.require(b.end != never || def.Permanent, "a buff has no end")
	d.require(!spent || t.key.isMirrored() || b.end == d.next.now && b.nextTick > b.end, "a buff outlives its ticks")
	d.require(len(a.buffs) == 0 || a.buffs[len(a.buffs)-1].key < b.key, "buffs are out of order")
	d.requireNotOverdue(&b.timer, &def.timetable)
	a.buffs = append(a.buffs, b)
}

// projectiles reads the list of projectiles, and lets rest read what follows each.
func (d *decoder) projectiles(rest func(*projectile)) {
	w := d.next
	w.liveProjectiles = d.Count(minProjectileSize)
	if !d.require(w.liveProjectiles <= w.opts.MaxProjectiles, "more projectiles than MaxProjectiles") {
		return
	}
	w.projectiles = slices.Grow(w.projectiles, w.liveProjectiles)
	for i := range w.liveProjectiles {
		def, t := readRunnerHeader(d, func(c *Catalog) []*flyDef { return c.flyObjects.list })
		if def == nil {
			return
		}
		p := w.newProjectile(def, t.key, t.start, d.id())
		p.nextEntry, p.team, p.aimTarget, p.homing = t.nextEntry, d.Varint32(), d.aimTarget(), d.Bool()
		p.setLeg(d.time(p.start, w.now), d.vec(maxFlight), d.heading())
		d.ticks(&p.timer, &def.timetable)
		if def.Movement.StopAtPoint {
			p.end = d.time(p.start+1, p.end)
		}
		if def.orbitSideTime > 0 {
			p.planOrbitTurn()
			d.require(p.course.turnAt >= w.now, "an orbit's turn is overdue")
		}
		d.require(!p.homing || def.Movement.Kind == MoveHoming, "a projectile homes that cannot")
		d.require(i == 0 || w.projectiles[i-1].key < p.key, "projectiles are out of order")
		d.requireNotOverdue(&p.timer, &def.timetable)
		w.projectiles = append(w.projectiles, p)
		rest(p)
	}
}

func (d *decoder) ticks(t *timer, s *timetable) {
	if s.interval == 0 {
		return
	}
	if n := d.Varint32(); d.require(n >= 0 && time.Duration(n) <= (d.next.now-t.start)/s.interval && t.end >= d.next.now, "ticks are out of range") {
		t.ticks = n
	}
}

func (d *buffDef) longestInterval() time.Duration {
	if d.TickRate != "" && d.TickInterval > 0 {
		return atRate(d.TickInterval, minRate)
	}
	return d.TickInterval
}

func (d *decoder) cooldown() cooldown {
	now := d.next.now
	c := cooldown{cooldownName: cooldownName{d.Text(), d.Text()}, end: d.time(now+1, now+maxCharges*longestWait)}
	if d.extended {
		c.rechargeTime = time.Duration(d.Varint64())
	}
	d.require(c.rechargeTime >= 0 && c.rechargeTime <= longestWait && c.end-now <= cmp.Or(maxCharges*c.rechargeTime, longestWait), "a cooldown is out of range")
	return c
}

func (d *decoder) reactions() ReactionSet {
	s := ReactionSet(d.Uint8())
	d.require(s <= allReactions, "no such reaction")
	return s
}

func (d *decoder) walls() {
	const wallSize = 24
	n := d.Count(wallSize)
	for d.require(n <= maxWalls, "too many walls") && len(d.next.walls.List) < n {
		if s := (Wall{From: readVec(d.Reader), To: readVec(d.Reader)}); d.require(s.valid(), "a wall is invalid") {
			d.next.walls.Add(s.From, s.To)
		}
	}
}

func (d *decoder) course(p *projectile) {
	c, def := d.next.ensureCourse(p), p.def
	orbitTurn := c.turnAt
	c.turnAt, c.chased = d.deadline(2*longestWait), d.id()
	if c.chased != 0 {
		c.aimedAt = d.vec(MaxCoordinate)
	}
	c.returning, c.bounces, c.hitCount, c.inherited = d.Bool(), d.Varint32(), d.Varint32(), d.Varint32()
	c.charge, c.reactions = d.Float32(), d.reactions()
	for i := 0; i < len(p.hits) && def.rehitAfter() > 0 && d.Err() == nil; i++ {
		c.rehitAt = append(c.rehitAt, d.time(p.start, d.next.now+def.rehitAfter()))
	}
	returns := def.Movement.ReturnAfter > 0 && !p.key.isMirrored()
	d.require(returns || c.turnAt == orbitTurn && !c.returning, "a projectile turns that cannot")
	d.require(c.chased == 0 || returns || def.Movement.JumpRange > 0 && !p.key.isMirrored(), "a projectile chases that cannot")
	d.require(c.bounces >= 0 && c.bounces <= def.BounceLimit && c.charge >= 0 && c.charge <= 1 &&
		min(c.hitCount, c.inherited) >= 0 && max(c.hitCount, c.inherited) <= maxHitCount, "a projectile's counts are out of range")
}
