package behavior

import (
	"fmt"
	"slices"
	"strings"
)

// step is something that can happen, in a graph of what can cause what in less
// than minDelay.
type step struct {
	verb, id string
	creates  bool // a loop that only removes things runs out of them
	causes   []cause

	order, low int // Tarjan's numbers, from 1
	component  *step
	from       *step // on the shortest way round a cycle
	via        *Location
}

type cause struct {
	step *step
	at   *Location
}

func (s *step) leadsTo(next *step, at *Location) { s.causes = append(s.causes, cause{next, at}) }

// findCycles reports each group of buffs or fly objects that renew each other
// without letting time pass. Cycles through a collision depend on where actors
// stand, so the world's cap on chained effects deals with those.
func findCycles(c *Catalog, r *report) {
	steps := append(buffSteps(c), flySteps(c)...)
	var t tarjan
	for _, s := range steps {
		if s.order == 0 {
			t.visit(s)
		}
	}
	seen := map[*step]bool{}
	for _, s := range steps {
		if s.creates && !seen[s.component] {
			seen[s.component] = true
			reportCycle(s, r)
		}
	}
}

func flySteps(c *Catalog) []*step {
	spawn := mapSlice(c.flyObjects.list, func(d *flyDef) *step { return &step{verb: "spawn", id: d.ID, creates: true} })
	for i, d := range c.flyObjects.list {
		entries := d.timed
		if d.Duration > 0 && d.Duration < minDelay {
			entries = slices.Concat(entries, d.onExpire)
		}
		for _, e := range entries {
			if e.fly != nil && e.Time < minDelay {
				spawn[i].leadsTo(spawn[e.fly.index], &e.Location)
			}
		}
	}
	return spawn
}

func buffSteps(c *Catalog) []*step {
	apply := mapSlice(c.buffs.list, func(d *buffDef) *step { return &step{verb: "apply", id: d.ID, creates: true} })
	remove := mapSlice(c.buffs.list, func(d *buffDef) *step { return &step{verb: "remove", id: d.ID} })
	dispel := map[string]*step{}
	for i, d := range c.buffs.list {
		for _, tag := range d.Tags {
			if dispel[tag] == nil {
				dispel[tag] = &step{verb: "dispel", id: tag}
			}
			dispel[tag].leadsTo(remove[i], &d.Location)
		}
	}
	follow := func(from *step, effects []*effectDef) {
		for _, e := range effects {
			for _, op := range e.ops {
				switch {
				case op.Type == OpBuff && op.buff != nil:
					from.leadsTo(apply[op.buff.index], &op.Location)
				case op.buff != nil:
					from.leadsTo(remove[op.buff.index], &op.Location)
				case op.Tag != "" && dispel[op.Tag] != nil:
					from.leadsTo(dispel[op.Tag], &op.Location)
				}
			}
		}
	}
	for i, d := range c.buffs.list {
		follow(apply[i], d.effects[OnApply])
		follow(remove[i], d.effects[OnRemove])
		brief := d.Duration > 0 && d.Duration < minDelay
		if brief {
			follow(apply[i], d.effects[OnExpire])
		}
		if brief || d.Stacking == StackIndependent && d.MaxStacks > 0 {
			apply[i].leadsTo(remove[i], &d.Location)
		}
	}
	return apply
}

// tarjan finds strongly connected components.
type tarjan struct {
	count int
	stack []*step
}

func (t *tarjan) visit(s *step) {
	t.count++
	s.order, s.low = t.count, t.count
	base := len(t.stack)
	t.stack = append(t.stack, s)
	for _, c := range s.causes {
		if c.step.order == 0 {
			t.visit(c.step)
		}
		if c.step.component == nil {
			s.low = min(s.low, c.step.low)
		}
	}
	if s.low == s.order {
		for _, member := range t.stack[base:] {
			member.component = s
		}
		t.stack = t.stack[:base]
	}
}

// reportCycle names the shortest cycle through start, if there is one.
func reportCycle(start *step, r *report) {
	for queue := []*step{start}; len(queue) > 0 && start.from == nil; queue = queue[1:] {
		for _, c := range queue[0].causes {
			if c.step.component == start.component && c.step.from == nil {
				c.step.from, c.step.via = queue[0], c.at
				queue = append(queue, c.step)
			}
		}
	}
	if start.from == nil {
		return
	}
	cycle := []*step{start}
	for s := start.from; s != start; s = s.from {
		cycle = append(cycle, s)
	}
	cycle = append(cycle, start)
	slices.Reverse(cycle)
	names := mapSlice(cycle, func(s *step) string { return fmt.Sprintf("%s %q", s.verb, s.id) }) //minigame:allow only people read it
	r.addf(*start.via, "a cycle with no delay (under %v): %s", minDelay, strings.Join(names, " -> "))
}
