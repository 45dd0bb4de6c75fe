package layout

import (
	"errors"
	"go/token"
	"slices"
)

// Clients is the part of a [Package] that crosses the wire.
type Clients struct {
	Roots  []*Type // those that get a codec
	Groups []Group
	Types  []*Type // the roots and all that they use, of those that have a Decl
	// Decls has one of Types for each Decl. The package's own come first, so that they
	// keep their names.
	Decls []*Type
}

// Clients returns what JavaScript and C# are given, or why they cannot be given it.
func (p *Package) Clients() (*Clients, error) {
	c := &Clients{Groups: withTypes(&p.Commands, &p.Events, &p.Messages)}
	for _, t := range p.Roots {
		if t.Decl.ForClients() {
			c.Roots = append(c.Roots, t)
		}
	}
	if len(c.Roots) == 0 {
		return nil, errors.New("no type crosses the wire: JavaScript and C# get those whose directive has command, event, view, client, or an opcode alone")
	}
	var foreign []*Type
	seen := map[*Decl]bool{}
	for _, t := range Reachable(c.Roots...) {
		if t.Decl == nil {
			continue
		}
		c.Types = append(c.Types, t)
		switch {
		case seen[t.Decl]:
		case t.Decl.Local:
			c.Decls = append(c.Decls, t)
		default:
			foreign = append(foreign, t)
		}
		seen[t.Decl] = true
	}
	c.Decls = slices.Concat(c.Decls, foreign)

	b := builder{Package: p}
	if p.State != nil && p.State.Decl.ForClients() {
		b.report(p.State.Decl.pos, "%s is the state, which clients are never given: declare a view of its own", p.State.Decl.Name)
	}
	visitAll(c.Roots, func(pos token.Pos, name string, part *Type) {
		switch {
		case part.Decl != nil && part.Decl.State:
			b.report(pos, "%s: %s is the state, which clients are never given", name, part.Decl.Name)
		case part.Kind == Map && part.Key.IsComposite():
			b.report(pos, "%s: JavaScript and C# cannot look up keys of type %s: send a slice of entries", name, b.typeString(part.Key.Go))
		}
	})
	return c, b.problems.sorted()
}

// Name returns what one of c.Decls is called. A type of another package that shares its
// name gets its package's before it, so that the order of their use does not matter.
func (c *Clients) Name(d *Decl) string {
	if slices.ContainsFunc(c.Decls, func(t *Type) bool { return t.Decl != d && t.Decl.Name == d.Name }) {
		return d.pkg + d.Name
	}
	return d.Name
}

// OrderedFields returns the indexes of t's fields in the order in which they choose
// their names: exported ones first, so that adding an unexported one renames none.
func (t *Type) OrderedFields() []int {
	var exported, others []int
	for i, f := range t.Fields {
		if token.IsExported(f.Name) {
			exported = append(exported, i)
		} else {
			others = append(others, i)
		}
	}
	return slices.Concat(exported, others)
}
