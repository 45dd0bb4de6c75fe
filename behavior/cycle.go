package behavior

import (
	"fmt"
	"slices"
	"strings"

	"github.com/minigame/minigame/behavior/internal/cycle"
	"github.com/minigame/minigame/behavior/internal/jsondoc"
)

// step is something that can happen, in a graph of what can cause what in less
// than minDelay.
type step = cycle.Node[deed, *Location]

type deed struct{ verb, id string }

func (d deed) String() string { return fmt.Sprintf("%s %q", d.verb, d.id) }

// causes is that graph for one catalog. Its lists are in file order.
type causes struct {
	apply, remove, spawn []*step
	dispel               map[string]*step // by tag
}

// findCycles reports each group of buffs or fly objects that renew each other
// without letting time pass. Cycles through a collision or a reaction depend on
// the actors, so the world's cap on chained effects deals with those.
func findCycles(c *Catalog, r *jsondoc.Report) {
	g := causes{
		apply:  mapSlice(c.buffs.list, func(d *buffDef) *step { return &step{Value: deed{"apply", d.ID}} }),
		remove: mapSlice(c.buffs.list, func(d *buffDef) *step { return &step{Value: deed{"remove", d.ID}} }),
		spawn:  mapSlice(c.flyObjects.list, func(d *flyDef) *step { return &step{Value: deed{"spawn", d.ID}} }),
		dispel: map[string]*step{},
	}
	for _, d := range c.buffs.list {
		for _, tag := range d.Tags {
			if g.dispel[tag] == nil {
				g.dispel[tag] = &step{Value: deed{"dispel", tag}}
			}
			g.dispel[tag].LeadsTo(g.remove[d.index], &d.Location)
		}
	}
	for _, d := range c.buffs.list {
		g.addBuff(d)
	}
	for _, d := range c.flyObjects.list {
		g.addFlyObject(d)
	}
	// A loop that only removes things runs out of them, so none starts at a removal.
	for _, found := range cycle.Find(slices.Concat(g.apply, g.spawn)) {
		way := strings.Join(mapSlice(found.Nodes, deed.String), " -> ")
		r.Addf(found.Closing.inDocument(), "a cycle with no delay (under %v): %s", minDelay, way)
	}
}

func (g *causes) addBuff(d *buffDef) {
	apply, remove := g.apply[d.index], g.remove[d.index]
	g.follow(apply, d.effects[OnApply]...)
	g.follow(remove, d.effects[OnRemove]...)
	brief := d.Duration > 0 && d.Duration < minDelay
	if brief {
		g.follow(apply, d.effects[OnExpire]...)
	}
	if brief || d.Stacking == StackIndependent && d.MaxStacks > 0 {
		apply.LeadsTo(remove, &d.Location)
	}
}

func (g *causes) addFlyObject(d *flyDef) {
	entries := d.timed
	if d.Duration > 0 && d.Duration < minDelay {
		entries = slices.Concat(entries, d.onExpire)
	}
	followed := map[*effectDef]bool{}
	for _, e := range entries {
		switch {
		case e.Time >= minDelay:
		case e.volley.fly != nil:
			g.spawn[d.index].LeadsTo(g.spawn[e.volley.fly.index], &e.Location)
		case e.effect != nil && !followed[e.effect]:
			followed[e.effect] = true
			g.follow(g.spawn[d.index], e.effect)
		}
	}
}

func (g *causes) follow(from *step, effects ...*effectDef) {
	for _, e := range effects {
		for _, op := range e.ops {
			switch {
			case op.volley.fly != nil:
				from.LeadsTo(g.spawn[op.volley.fly.index], &op.Location)
			case op.Type == OpBuff && op.buff != nil:
				from.LeadsTo(g.apply[op.buff.index], &op.Location)
			case op.buff != nil:
				from.LeadsTo(g.remove[op.buff.index], &op.Location)
			case op.Tag != "" && g.dispel[op.Tag] != nil:
				from.LeadsTo(g.dispel[op.Tag], &op.Location)
			}
		}
	}
}
