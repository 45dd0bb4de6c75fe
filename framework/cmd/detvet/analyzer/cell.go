package analyzer

import (
	"go/token"
	"slices"
	"strings"
)

// These bound the work on recursive types and on generated code. A product that
// is nested deeper, or is one of more, is not followed.
const (
	maxDepth   = 8    // fields and elements, counted from a variable
	maxSources = 64   // of one float
	maxCells   = 1024 // in one value that a call returns or stores
)

// element names all elements of an array or slice at once.
const element = "[]"

// A source is something that a float may be, without having been rounded: an
// input of the function, or a product.
type source struct {
	Input string // such as "0.Pos.X": the number of the input, then fields; "" for a product
	Noun  string // "product" or "quotient"
	Where string // file and line of the product
	Via   string // the calls that hand it over from another package, between spaces

	Generic bool      // it is a product of a type parameter
	pos     token.Pos // where it is made in, or enters, the package being checked
}

// A cell holds the sources of a value. A part that is not listed is the
// matching part of each input in From. Cells are never changed, so that
// branches can share them, and nil is the cell with no source.
type cell struct {
	From  []source
	Parts []part // by name
}

// A part is a field, the elements, a result or a variable.
type part struct {
	Name string
	Cell *cell
}

func leaf(from ...source) *cell {
	if len(from) == 0 {
		return nil
	}
	return &cell{From: from}
}

func (c *cell) sources() []source {
	if c == nil {
		return nil
	}
	return c.From
}

func (c *cell) find(name string) (int, bool) {
	return slices.BinarySearchFunc(c.Parts, name, func(p part, name string) int { return strings.Compare(p.Name, name) })
}

// at returns the part of c at the end of path.
func (c *cell) at(path ...string) *cell {
	if c == nil || len(path) == 0 {
		return c
	}
	if i, ok := c.find(path[0]); ok {
		return c.Parts[i].Cell.at(path[1:]...)
	}
	var from []source
	for _, s := range c.From {
		if s.Input != "" && strings.Count(s.Input, ".") < maxDepth {
			from = append(from, source{Input: s.Input + "." + path[0]})
		}
	}
	return leaf(from...).at(path[1:]...)
}

// with returns c with its part at path replaced by v.
func (c *cell) with(path []string, v *cell) *cell {
	if len(path) == 0 {
		return v
	}
	old := c.at(path[0])
	p := part{path[0], old.with(path[1:], v)}
	switch {
	case p.Cell == old:
		return c
	case c == nil:
		return &cell{Parts: []part{p}}
	}
	i, ok := c.find(p.Name)
	rest := c.Parts[i:]
	if ok {
		rest = rest[1:]
	}
	return &cell{From: c.From, Parts: slices.Concat(c.Parts[:i], []part{p}, rest)}
}

// join returns a value that may be a or b.
func join(a, b *cell) *cell { return joinTo(a, b, maxDepth) }

func joinTo(a, b *cell, depth int) *cell {
	if a == nil {
		return b
	}
	if b == nil || a == b || depth < 0 {
		return a
	}
	out := &cell{From: slices.Clip(a.From)}
	for _, s := range b.From {
		if len(out.From) < maxSources && !slices.Contains(out.From, s) {
			out.From = append(out.From, s)
		}
	}
	for _, p := range a.Parts {
		out.Parts = append(out.Parts, part{p.Name, joinTo(p.Cell, b.at(p.Name), depth-1)})
	}
	for _, p := range b.Parts {
		if _, both := a.find(p.Name); !both {
			out.Parts = append(out.Parts, part{p.Name, joinTo(a.at(p.Name), p.Cell, depth-1)})
		}
	}
	if len(out.Parts) > len(a.Parts) {
		slices.SortFunc(out.Parts, func(p, q part) int { return strings.Compare(p.Name, q.Name) })
	}
	return out
}

// rewrite returns c with each source replaced by what f gives for it.
func (c *cell) rewrite(f func(source) *cell) *cell {
	budget := maxCells
	var walk func(*cell, int) *cell
	walk = func(c *cell, depth int) (out *cell) {
		if budget--; c == nil || depth < 0 || budget < 0 {
			return nil
		}
		for _, s := range c.From {
			out = join(out, f(s))
		}
		for _, p := range c.Parts {
			out = out.with([]string{p.Name}, walk(p.Cell, depth-1))
		}
		return out
	}
	return walk(c, maxDepth)
}

// trimmed returns c within the limits above.
func (c *cell) trimmed() *cell {
	return c.rewrite(func(s source) *cell { return leaf(s) })
}
