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
	find   func() []link
	links  []link // what find has given so far

	// For a whole struct that is assigned: its fields, and what adds to them.
	fields     fieldLinks
	findFields func() (grew bool)

	adds    bool        // it is a store: what the target held before stays
	changes func() bool // for a call: whether it writes through the target
}

func (c *checker) define(u *unit, v *types.Var, d *definition) {
	if v != nil && !isPackageVar(v) && holdsReference(v.Type()) {
		c.definitions[v] = append(c.definitions[v], d)
		u.definitions = append(u.definitions, d)
	}
}

// findDefinitions notes those of u, in the order of the source.
func (c *checker) findDefinitions(u *unit) {
	assign := func(at inspector.Cursor, target ast.Expr, values []ast.Expr, i int) {
		if !holdsReference(c.info.TypeOf(target)) {
			return
		}
		d := &definition{at: at, find: func() []link { return c.linksOfValue(values, i) }}
		c.define(u, c.rootVariable(target), d)
		if c.variable(target) == nil {
			d.target = ast.Unparen(target)
			c.defineInOrigin(u, *d)
		} else if s := structOf(c.info.TypeOf(target)); s != nil {
			d.fields = fieldLinks{}
			d.findFields = func() bool {
				return d.fields.add(s, func(field *types.Var) ([]link, bool) { return c.linksOfGivenField(values, i, field) })
			}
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
				c.define(u, c.variable(name), &definition{at: cur.Child(n.X), find: func() []link { _, value := c.locateElement(n.X); return value }})
			}
		case *ast.CaseClause:
			if v, ok := c.info.Implicits[n].(*types.Var); ok {
				guard := cur.Parent().Parent().Child(cur.Parent().Parent().Node().(*ast.TypeSwitchStmt).Assign)
				x := ast.Unparen(guard.Node().(*ast.AssignStmt).Rhs[0]).(*ast.TypeAssertExpr).X
				c.define(u, v, &definition{at: guard, find: func() []link { return c.linksOf(x) }})
			}
		case *ast.CallExpr:
			c.defineStoresOfCall(u, cur)
		case *ast.SendStmt:
			c.defineStore(u, n.Chan, definition{at: cur, find: func() []link { return wrapped(c.linksOf(n.Value)) }})
		case *ast.FuncLit:
			c.findLateReads(cur)
		}
	}
}

// findLateReads notes where the literal at cur, if it is kept for later, reads the
// variables around it. They may have been given other values by then.
func (c *checker) findLateReads(cur inspector.Cursor) {
	if up := parent(cur); is[*ast.CallExpr](up.Node()) && !is[*ast.DeferStmt](up.Parent().Node()) {
		return
	}
	for n := range ast.Preorder(cur.Node()) {
		if id, ok := n.(*ast.Ident); ok && isCaptured(c.variable(id), cur.Node()) {
			c.lateReads[id.Pos()] = cur.Node()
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
	// Unless the literal sets it itself, a late read can see any later value.
	late := c.lateReads[pos] != nil && from <= c.lateReads[pos].Pos()
	for _, d := range all {
		if late || d.at.Node().End() <= pos || d.repeatsAround(from, pos) {
			found = append(found, d)
		}
	}
	return found, covered
}

func isInput(v *types.Var) bool {
	return v != nil && (v.Kind() == types.ParamVar || v.Kind() == types.RecvVar)
}

func isWhole(d *definition) bool { return d.target == nil }

// linksOfLocal returns the links that a local variable or an input has at pos.
func (c *checker) linksOfLocal(v *types.Var, pos token.Pos) (links []link) {
	found, covered := c.reaching(v, pos, isWhole)
	if !covered && isInput(v) {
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
			if !d.adds && d.repeatsAround(0, d.at.Node().Pos()) && d.at.Node().End() <= pos && c.countUses(d.at.Node(), d.target) > 1 {
				// A loop with x[i] = clone(x[i]) makes a shallow copy a deep one.
				links = slices.DeleteFunc(links, func(l link) bool { return l.Up > 1 })
			}
			addLinks(&links, wrappedBy(d.links, hops))
		case !d.adds && !isReference(v.Type()) && !slices.Contains(replaced, field):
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
