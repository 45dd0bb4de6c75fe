package behavior

import (
	"slices"
	"time"
)

// This file has what a projectile remembers of whom it has struck.

const maxHitCount = 1 << 29

func (d *flyDef) rehitAfter() time.Duration {
	if d.Collision == nil {
		return 0
	}
	return d.Collision.RehitAfter
}

// readyFor returns from when p may strike an actor.
func (p *projectile) readyFor(id ActorID) time.Duration {
	switch i, struck := slices.BinarySearch(p.hits, id); {
	case !struck:
		return 0
	case p.def.rehitAfter() > 0:
		return p.course.ready[i]
	}
	return never
}

// spare keeps p from striking an actor again, or until its RehitAfter has passed.
func (w *World) spare(p *projectile, id ActorID) {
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
		c.ready[i] = w.now + wait
		return
	}
	c.ready = slices.Insert(c.ready, i, w.now+wait)
	// A lasting projectile outlives many actors. It forgets those that are gone
	// whenever its list has doubled.
	if n := len(p.hits); n >= 16 && n&(n-1) == 0 {
		kept := 0
		for i, id := range p.hits {
			if c.ready[i] > w.now || w.living(id) != nil {
				p.hits[kept], c.ready[kept] = id, c.ready[i]
				kept++
			}
		}
		p.hits, c.ready = p.hits[:kept], c.ready[:kept]
	}
}

// hitCount returns how many hits p has made or inherited.
func (p *projectile) hitCount() int32 {
	if p.course == nil {
		return int32(len(p.hits))
	}
	return p.course.struck + p.course.inherited
}

// inherit gives p the hits of the projectile that fired s, the present one included.
func (w *World) inherit(p *projectile, s *scene) {
	c := w.lendCourse(p)
	c.inherited = s.hitCount
	p.hits = append(p.hits, s.parent.hits...)
	if wait := p.def.rehitAfter(); wait > 0 {
		for range p.hits {
			c.ready = append(c.ready, w.now+wait)
		}
	}
	if s.subject != 0 {
		c.inherited++
		w.spare(p, s.subject)
	}
	c.inherited = min(c.inherited, maxHitCount)
}
