// Package cycle finds the cycles of a directed graph, in linear time.
//
//minigame:deterministic
package cycle

import "slices"

// Node is a vertex with the value N, whose edges have values E.
type Node[N, E any] struct {
	Value N
	edges []edge[N, E]

	order, low int // Tarjan's numbers, from 1
	component  *Node[N, E]
	searched   bool        // of a component's root
	from       *Node[N, E] // its predecessor on the shortest cycle
	via        E
}

type edge[N, E any] struct {
	to    *Node[N, E]
	value E
}

// AddEdge adds an edge.
func (n *Node[N, E]) AddEdge(next *Node[N, E], via E) {
	n.edges = append(n.edges, edge[N, E]{next, via})
}

// Cycle is a path that begins and ends with the same node.
type Cycle[N, E any] struct {
	Nodes   []N
	Closing E // the last edge
}

// Find returns one cycle for each strongly connected component that has a cycle and holds
// one of starts: the shortest through the first such node. A graph can be searched only
// once.
func Find[N, E any](starts []*Node[N, E]) (cycles []Cycle[N, E]) {
	var t tarjan[N, E]
	for _, n := range starts {
		if n.order == 0 {
			t.visit(n)
		}
		if !n.component.searched {
			n.component.searched = true
			if c, ok := shortest(n); ok {
				cycles = append(cycles, c)
			}
		}
	}
	return cycles
}

// tarjan finds strongly connected components.
type tarjan[N, E any] struct {
	count int
	stack []*Node[N, E]
}

func (t *tarjan[N, E]) visit(n *Node[N, E]) {
	t.count++
	n.order, n.low = t.count, t.count
	base := len(t.stack)
	t.stack = append(t.stack, n)
	for _, e := range n.edges {
		if e.to.order == 0 {
			t.visit(e.to)
		}
		if e.to.component == nil {
			n.low = min(n.low, e.to.low)
		}
	}
	if n.low == n.order {
		for _, member := range t.stack[base:] {
			member.component = n
		}
		t.stack = t.stack[:base]
	}
}

func shortest[N, E any](start *Node[N, E]) (c Cycle[N, E], ok bool) {
	for queue := []*Node[N, E]{start}; len(queue) > 0 && start.from == nil; queue = queue[1:] {
		for _, e := range queue[0].edges {
			if e.to.component == start.component && e.to.from == nil {
				e.to.from, e.to.via = queue[0], e.value
				queue = append(queue, e.to)
			}
		}
	}
	if start.from == nil {
		return c, false
	}
	nodes := []N{start.Value}
	for n := start.from; n != start; n = n.from {
		nodes = append(nodes, n.Value)
	}
	nodes = append(nodes, start.Value)
	slices.Reverse(nodes)
	return Cycle[N, E]{nodes, start.via}, true
}
