package behavior

import (
	"slices"
	"time"
)

// This file tracks which actors a projectile has hit.

const maxHitCount = 1 << 29

func (d *flyDef) rehitAfter() time.Duration {
	if d.Collision == nil {
		return 0
	}
	return d.Collision.RehitAfter
}

// nextHitTime returns the earliest time at which p may hit the actor, or never.
func (p *projectile) nextHitTime(id ActorID) time.Duration {
	switch i, struck := slices.BinarySearch(p.hits, id); {
	case !struck:
		return 0
	case p.def.rehitAfter() > 0:
		return p.course.rehitAt[i]
	}
	return never
}

// rememberHit keeps p from hitting the actor again, for good or until RehitAfter has
// passed.
func (w *World) rememberHit(p *projectile, id ActorID) {
	i, struck := slices.BinarySearch(p.hits, id)
	if !struck {
		p.hits = slices.Insert(p.hits, i, id)
	}
	wait := p.def.rehitAfter()
	if wait == 0 {
		return
	}
	c := p.course
	if struck {
		c.rehitAt[i] = w.now + wait
		return
	}
	c.rehitAt = slices.Insert(c.rehitAt, i, w.now+wait)
	// A long-lived projectile outlives many actors, so drop those that are gone whenever the
	// list has doubled.
	if n := len(p.hits); n >= 16 && n&(n-1) == 0 {
		kept := 0
		for i, id := range p.hits {
			if c.rehitAt[i] > w.now || w.living(id) != nil {
				p.hits[kept], c.rehitAt[kept] = id, c.rehitAt[i]
				kept++
			}
		}
		p.hits, c.rehitAt = p.hits[:kept], c.rehitAt[:kept]
	}
}

// hitCount returns how many hits p has made or inherited.
func (p *projectile) hitCount() int32 {
	if p.course == nil {
		return int32(len(p.hits))
	}
	return p.course.hitCount + p.course.inherited
}

// inheritHits gives p the hits of the projectile that fired ctx, the present one included.
func (w *World) inheritHits(p *projectile, ctx *effectContext) {
	c := w.ensureCourse(p)
	c.inherited = ctx.hitCount
	p.hits = append(p.hits, ctx.parent.hits...)
	if wait := p.def.rehitAfter(); wait > 0 {
		for range p.hits {
			c.rehitAt = append(c.rehitAt, w.now+wait)
		}
	}
	if ctx.subject != 0 {
		c.inherited++
		w.rememberHit(p, ctx.subject)
	}
	c.inherited = min(c.inherited, maxHitCount)
}
