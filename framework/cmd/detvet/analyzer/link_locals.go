package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// A definition gives a value to a local variable, or to a part of one.
type definition struct {
	at     inspector.Cursor // holds from its end to the end of its parent
	target ast.Expr         // nil for the whole variable
	value  ast.Expr         // nil unless one expression spells it
	find   func() []link
	links  []link // what find has given so far
}

// findDefinitions notes those of u, in the order of the source.
func (c *checker) findDefinitions(u *unit) {
	define := func(v *types.Var, d *definition) {
		if v != nil && !isPackageVar(v) && holdsReference(v.Type()) {
			c.definitions[v] = append(c.definitions[v], d)
			u.definitions = append(u.definitions, d)
		}
	}
	assign := func(at inspector.Cursor, target ast.Expr, values []ast.Expr, i int) {
		d := &definition{at: at, find: func() []link { return c.linksOfValue(values, i) }}
		if i < len(values) {
			d.value = values[i]
		}
		if c.variable(target) == nil {
			d.target = target
		}
		if holdsReference(c.info.TypeOf(target)) {
			define(c.rootVariable(target), d)
		}
	}
	for cur := range u.code.Preorder() {
		switch n := cur.Node().(type) {
		case *ast.AssignStmt:
			for i, target := range n.Lhs {
				assign(cur, target, n.Rhs, i)
			}
		case *ast.ValueSpec:
			for i := 0; i < len(n.Names) && len(n.Values) > 0; i++ {
				assign(cur.Parent().Parent(), n.Names[i], n.Values, i)
			}
		case *ast.RangeStmt:
			for _, name := range []ast.Expr{n.Key, n.Value} {
				define(c.variable(name), &definition{at: cur.Child(n.X), find: func() []link { _, value := c.locateElement(n.X); return value }})
			}
		case *ast.CaseClause:
			if v, ok := c.info.Implicits[n].(*types.Var); ok {
				guard := cur.Parent().Parent().Child(cur.Parent().Parent().Node().(*ast.TypeSwitchStmt).Assign)
				x := ast.Unparen(guard.Node().(*ast.AssignStmt).Rhs[0]).(*ast.TypeAssertExpr).X
				define(v, &definition{at: guard, find: func() []link { return c.linksOf(x) }})
			}
		case *ast.CallExpr:
			if len(n.Args) == 2 && (c.builtin(n) == "copy" || c.calls(n, "maps.Copy")) && elementsHoldReference(c.info.TypeOf(n.Args[0])) {
				into := &ast.IndexExpr{X: n.Args[0]}
				define(c.rootVariable(into), &definition{at: cur, target: into, find: func() []link { return loaded(c.linksOf(n.Args[1])) }})
			}
		}
	}
}

// alwaysPrecedes reports whether d is made on every way to pos.
func (d *definition) alwaysPrecedes(pos token.Pos) bool {
	scope := d.at.Parent().Node()
	if loop, ok := scope.(*ast.ForStmt); ok && loop.Post == d.at.Node() {
		return false
	}
	return d.at.Node().End() <= pos && pos < scope.End()
}

// repeatsAround reports whether d is in a loop that starts after from, and holds pos.
func (d *definition) repeatsAround(from, pos token.Pos) bool {
	for loop := range d.at.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		if body, _ := loop.LastChild(); from <= body.Node().Pos() && loop.Node().Pos() <= pos && pos < loop.Node().End() {
			return true
		}
	}
	return false
}

// reaching returns the definitions of v that can hold at pos. They start with the
// last one that always precedes pos and that covers says is enough, if there is one.
func (c *checker) reaching(v *types.Var, pos token.Pos, covers func(*definition) bool) (found []*definition, covered bool) {
	all, from := c.definitions[v], token.NoPos
	for i, d := range slices.Backward(all) {
		if covers(d) && d.alwaysPrecedes(pos) {
			all, from, covered = all[i:], d.at.Node().End(), true
			break
		}
	}
	for _, d := range all {
		if d.at.Node().End() <= pos || d.repeatsAround(from, pos) {
			found = append(found, d)
		}
	}
	return found, covered
}

func isWhole(d *definition) bool { return d.target == nil }

// linksOfLocal returns the links that a local variable or an input has at pos.
func (c *checker) linksOfLocal(v *types.Var, pos token.Pos) (links []link) {
	found, covered := c.reaching(v, pos, isWhole)
	if !covered && (v.Kind() == types.ParamVar || v.Kind() == types.RecvVar) {
		links = []link{rootLink(v)}
	}
	var replaced []string
	for _, d := range found {
		if isWhole(d) {
			addLinks(&links, d.links)
			continue
		}
		field, hops := c.outermostField(d.target)
		switch {
		case field == "":
			if d.repeatsAround(0, d.at.Node().Pos()) && d.at.Node().End() <= pos && c.countUses(d.at.Node(), d.target) > 1 {
				// A loop with x[i] = clone(x[i]) makes a shallow copy a deep one.
				links = slices.DeleteFunc(links, func(l link) bool { return l.Up > 1 })
			}
			addLinks(&links, link{Up: hops + 1, Down: 1, Room: givenRoom}.bind(d.links))
		case !isReference(v.Type()) && !slices.Contains(replaced, field):
			replaced = append(replaced, field)
		}
	}
	for i := range links {
		if len(replaced) > 0 {
			links[i].Replaced = strings.Join(replaced, " ")
		}
	}
	return links
}

// outermostField returns "f" for x.f[i].g, or else how many references x[i][j] passes.
func (c *checker) outermostField(e ast.Expr) (field string, hops uint8) {
	for x := c.container(e); x != nil; e, x = x, c.container(x) {
		if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
			field = sel.Sel.Name
		} else if !is[*ast.SliceExpr](ast.Unparen(e)) && isReference(c.info.TypeOf(x)) {
			hops = min(hops+1, maxHops)
		}
	}
	return field, hops
}

// linksOfOwnField returns the links of x.f, if its own function has just set it.
// Writing through it then says nothing of that field in other structs.
func (c *checker) linksOfOwnField(e *ast.SelectorExpr) (links []link, ok bool) {
	isField := func(d *definition) bool { return d.target != nil && sameExpr(d.target, e) }
	found, covered := c.reaching(c.rootVariable(e), e.Pos(), func(d *definition) bool { return isWhole(d) || isField(d) })
	if !covered {
		return nil, false
	}
	for i, d := range found {
		switch {
		case isField(d):
			addLinks(&links, d.links)
		case isWhole(d):
			lit := literalOf(d.value)
			if i > 0 || lit == nil || c.variable(e.X) == nil || len(c.info.Selections[e].Index()) > 1 {
				return nil, false
			}
			for field, value := range c.fieldValues(lit) {
				if field.Name() == e.Sel.Name {
					addLinks(&links, c.linksOf(value))
				}
			}
		}
	}
	return links, true
}
