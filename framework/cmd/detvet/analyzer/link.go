package analyzer

import (
	"go/types"
	"slices"
)

// A package variable can change through any pointer, slice or map that leads into
// it. So each value has links, which say whose memory it may lead into: that of a
// package variable, of an input of its function, or of a struct field.
//
// A write that lands behind an input or a field is recorded for that input or field. Handing a value
// to that input, or storing it in that field of any struct, is then a write too.

// maxHops bounds how many references in a row are told apart.
const maxHops = 4

// A link leads from a value into the memory of a root. For var table []*card:
//
//	&table               Up 1, Down 0
//	table                Up 1, Down 1
//	table[0]             Up 1, Down 2
//	slices.Clone(table)  Up 2, Down 2
type link struct {
	Global string     // the root's name, if it is a package variable
	Input  int        // among a function's results: the root's place in its inputs, from 1
	root   *types.Var // nil for a link from another package

	Up       uint8 // references to follow from the value, to get into that memory
	Down     uint8 // references between the root and where that leads
	Capacity capacity
	// Replaced lists, between spaces, the fields of a copied struct that have been
	// given other values since.
	Replaced string
}

// capacity says whether an append to a slice can write into its array.
type capacity uint8

const (
	maybeSpare   capacity = iota
	rootCapacity          // as much as the root has
	noSpare
)

// rootLink is the link of the value that an input or a field holds.
func rootLink(v *types.Var) link { return link{root: v, Up: 1, Down: 1, Capacity: rootCapacity} }

// dereferenced returns the links of what a value refers to.
func dereferenced(links []link) (out []link) {
	for _, l := range links {
		if l.Up > 1 {
			l.Up--
		} else {
			l.Down, l.Capacity, l.Replaced = min(l.Down+1, maxHops), maybeSpare, ""
		}
		out = append(out, l)
	}
	return out
}

// wrapped returns the links of a new pointer to, or container of, a value.
func wrapped(links []link) (out []link) {
	for _, l := range links {
		l.Up++
		if l.Up <= maxHops {
			out = append(out, l)
		}
	}
	return out
}

// withCapacity returns the links of a slice after it has been resliced.
func withCapacity(links []link, r capacity) []link {
	links = slices.Clone(links)
	for i := range links {
		if links[i].Up == 1 {
			links[i].Capacity = r
		}
	}
	return links
}

// bind translates l, a link of a callee's result, for a call whose input has these links.
func (l link) bind(input []link) []link {
	for range l.Down - 1 {
		input = dereferenced(input)
	}
	if l.Capacity != rootCapacity {
		input = withCapacity(input, l.Capacity)
	}
	input = slices.Clone(input)
	for i := range input {
		if l.Replaced != "" {
			input[i].Replaced = l.Replaced
		}
	}
	for range l.Up - 1 {
		input = wrapped(input)
	}
	return input
}

// wrappedBy returns the links of something that reaches a value through hops references.
func wrappedBy(links []link, hops uint8) []link {
	return link{Up: hops + 1, Down: 1, Capacity: rootCapacity}.bind(links)
}

// numbered returns a copy of links with Input set for those whose root is an input of sig.
func numbered(links []link, sig *types.Signature) []link {
	links = slices.Clone(links)
	for i, l := range links {
		links[i].Input = slices.Index(inputs(sig), l.root) + 1
	}
	return links
}

// addLinks adds to a set of links, and reports whether it grew.
func addLinks(set *[]link, links []link) (grew bool) {
	for _, l := range links {
		if !slices.Contains(*set, l) {
			*set, grew = append(*set, l), true
		}
	}
	return grew
}

// A change is the deepest write through some value. The zero change is none.
type change struct {
	Hops   uint8 // references followed; 1 for p.x = 0 and for list[i] = 0
	Append bool  // it is only appended to, which needs spare capacity
}

func (ch change) join(other change) change {
	hops := max(ch.Hops, other.Hops)
	if ch.Hops == 0 || other.Hops == 0 {
		return change{hops, ch.Append || other.Append}
	}
	return change{hops, ch.Append && other.Append}
}

// onRoot returns what ch, made through a value with the link l, does to l's root.
func (ch change) onRoot(l link) (change, bool) {
	// A struct with fields replaced is taken for a copy that is as deep as it must be.
	if l.Up > ch.Hops || ch.Append && l.Capacity == noSpare || l.Replaced != "" {
		return change{}, false
	}
	return change{min(l.Down+ch.Hops-l.Up, maxHops), ch.Append && l.Capacity == rootCapacity}, true
}

// sharing is what a function does with the memory that its inputs lead to. A
// field or a package variable counts as a function with one input and one result:
// what is stored in it, and what is read from it.
type sharing struct {
	Writes  []change
	Stores  [][]link // the links that each input gains
	Results [][]link
}

func (s sharing) result(i int) []link {
	if i < len(s.Results) {
		return s.Results[i]
	}
	return nil
}

func (s sharing) write(i int) change {
	if i < len(s.Writes) {
		return s.Writes[i]
	}
	return change{}
}

// forExport returns s without what means nothing to another package.
func (s sharing) forExport() sharing {
	return sharing{Writes: s.Writes, Stores: withoutRoots(s.Stores), Results: withoutRoots(s.Results)}
}

func withoutRoots(sets [][]link) [][]link {
	out := make([][]link, len(sets))
	for i, links := range sets {
		for _, l := range links {
			l.root = nil
			if l.Global != "" || l.Input > 0 {
				addLinks(&out[i], []link{l})
			}
		}
	}
	return out
}
