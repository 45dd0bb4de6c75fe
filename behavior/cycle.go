package behavior

import (
	"fmt"
	"slices"
	"strings"

	"github.com/minigame/minigame/behavior/internal/cycle"
	"github.com/minigame/minigame/behavior/internal/jsondoc"
)

// actionNode is an action in a graph of which actions can cause which others in less than
// minDelay.
type actionNode = cycle.Node[action, *Location]

type action struct{ verb, id string }

func (d action) String() string { return fmt.Sprintf("%s %q", d.verb, d.id) }

// causeGraph is that graph for one catalog. Its lists are in file order.
type causeGraph struct {
	apply, remove, spawn []*actionNode
	dispel               map[string]*actionNode // by tag
}

// findCycles reports each group of buffs or fly objects that renew each other
// without letting time pass. Cycles through a collision or a reaction depend on
// the actors, so the world's cap on chained effects deals with those.
func findCycles(c *Catalog, r *jsondoc.Report) {
	g := causeGraph{
		apply:  mapSlice(c.buffs.list, func(d *buffDef) *actionNode { return &actionNode{Value: action{"apply", d.ID}} }),
		remove: mapSlice(c.buffs.list, func(d *buffDef) *actionNode { return &actionNode{Value: action{"remove", d.ID}} }),
		spawn:  mapSlice(c.flyObjects.list, func(d *flyDef) *actionNode { return &actionNode{Value: action{"spawn", d.ID}} }),
		dispel: map[string]*actionNode{},
	}
	for _, d := range c.buffs.list {
		for _, tag := range d.Tags {
			if g.dispel[tag] == nil {
				g.dispel[tag] = &actionNode{Value: action{"dispel", tag}}
			}
			g.dispel[tag].AddEdge(g.remove[d.index], &d.Location)
		}
	}
	for _, d := range c.buffs.list {
		g.addBuff(d)
	}
	for _, d := range c.flyObjects.list {
		g.addFlyObject(d)
	}
	// A loop of removals alone ends when no buff is left, so removals are not starting points.
	for _, found := range cycle.Find(slices.Concat(g.apply, g.spawn)) {
		path := strings.Join(mapSlice(found.Nodes, action.String), " -> ")
		r.Addf(found.Closing.inDocument(), "a cycle with no delay (under %v): %s", minDelay, path)
	}
}

func (g *causeGraph) addBuff(d *buffDef) {
	apply, remove := g.apply[d.index], g.remove[d.index]
	g.addEffects(apply, d.effects[OnApply]...)
	g.addEffects(remove, d.effects[OnRemove]...)
	brief := d.Duration > 0 && d.Duration < minDelay
	if brief {
		g.addEffects(apply, d.effects[OnExpire]...)
	}
	if brief || d.Stacking == StackIndependent && d.MaxStacks > 0 {
		apply.AddEdge(remove, &d.Location)
	}
}

func (g *causeGraph) addFlyObject(d *flyDef) {
	entries := d.timed
	if d.Duration > 0 && d.Duration < minDelay {
		entries = slices.Concat(entries, d.onExpire)
	}
	followed := map[*effectDef]bool{}
	for _, e := range entries {
		switch {
		case e.Time >= minDelay:
		case e.volley.fly != nil:
			g.spawn[d.index].AddEdge(g.spawn[e.volley.fly.index], &e.Location)
		case e.effect != nil && !followed[e.effect]:
			followed[e.effect] = true
			g.addEffects(g.spawn[d.index], e.effect)
		}
	}
}

func (g *causeGraph) addEffects(from *actionNode, effects ...*effectDef) {
	for _, e := range effects {
		for _, op := range e.ops {
			switch {
			case op.volley.fly != nil:
				from.AddEdge(g.spawn[op.volley.fly.index], &op.Location)
			case op.Type == OpBuff && op.buff != nil:
				from.AddEdge(g.apply[op.buff.index], &op.Location)
			case op.buff != nil:
				from.AddEdge(g.remove[op.buff.index], &op.Location)
			case op.Tag != "" && g.dispel[op.Tag] != nil:
				from.AddEdge(g.dispel[op.Tag], &op.Location)
			}
		}
	}
}
