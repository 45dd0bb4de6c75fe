package analyzer

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// All structs of a type share what is known of a field. But where a function is
// seen to give a struct its field, itself or through a call, writing through that
// field says nothing of other structs.

// fieldLinks holds the links of each field of one struct. Where they cannot be seen,
// a field has its own [rootLink], which stands for all that it may hold.
type fieldLinks map[*types.Var][]link

// A result is one of a function of this package.
type result struct {
	function *types.Signature
	index    int
}

// of returns the links of field, and whether they are known.
func (f fieldLinks) of(field *types.Var) ([]link, bool) {
	return f[field], !slices.Contains(f[field], rootLink(field))
}

// add gives each field of s what find has for it, and reports whether f grew.
func (f fieldLinks) add(s *types.Struct, find func(field *types.Var) ([]link, bool)) (grew bool) {
	for field := range s.Fields() {
		if !holdsReference(field.Type()) {
			continue
		}
		field = field.Origin()
		links, known := find(field)
		if !known {
			links = []link{rootLink(field)}
		}
		set := f[field]
		grew = addLinks(&set, links) || grew
		f[field] = set
	}
	return grew
}

// linksOfOwnField returns the links of x.f, if it can see where that was set.
func (c *checker) linksOfOwnField(e *ast.SelectorExpr) (links []link, ok bool) {
	s := c.info.Selections[e]
	if !holdsReference(s.Type()) {
		return nil, false
	}
	return c.linksOfHeldField(e.X, s.Obj().(*types.Var).Origin())
}

// linksOfHeldField is for the field of the struct x.
func (c *checker) linksOfHeldField(x ast.Expr, field *types.Var) (links []link, ok bool) {
	isField := func(d *definition) bool {
		sel, ok := d.target.(*ast.SelectorExpr)
		return ok && !d.adds && sel.Sel.Name == field.Name() && sameExpr(sel.X, x)
	}
	found, covered := c.reaching(c.rootVariable(x), x.Pos(), func(d *definition) bool { return isWhole(d) || isField(d) })
	if !covered {
		return nil, false
	}
	for _, d := range found {
		switch {
		case isField(d):
			addLinks(&links, d.links)
		case isWhole(d):
			given, known := d.fields.of(field)
			if !known || d.fields == nil || c.variable(x) == nil || !hasOwnField(pointee(c.info.TypeOf(x)), field) {
				return nil, false
			}
			addLinks(&links, given)
		case c.mayReplace(d, x, field):
			return nil, false
		}
	}
	return links, true
}

// mayReplace reports whether d, which does not assign x's field by name, can give it
// other links: by setting what holds x, by a call, or by a store behind the field.
func (c *checker) mayReplace(d *definition, x ast.Expr, field *types.Var) bool {
	if sel, ok := d.target.(*ast.SelectorExpr); ok && sel.Sel.Name == field.Name() {
		return len(d.links) > 0
	}
	target := d.target
	if star, ok := target.(*ast.StarExpr); ok {
		target = star.X
	}
	for ; x != nil; x = c.container(x) {
		if sameExpr(target, x) {
			return d.changes == nil || d.changes()
		}
	}
	return false
}

// linksOfGivenField is for the field of value number i of list.
func (c *checker) linksOfGivenField(list []ast.Expr, i int, field *types.Var) (links []link, ok bool) {
	e := ast.Unparen(list[min(i, len(list)-1)])
	if len(list) > 1 {
		i = 0
	}
	if lit := literalOf(e); lit != nil {
		for set, value := range c.fieldValues(lit) {
			if set.Origin() == field {
				links = c.linksOf(value)
			}
		}
		return links, hasOwnField(c.info.TypeOf(lit), field)
	}
	// Behind a pointer, the struct may change through another name.
	if call, isCall := e.(*ast.CallExpr); isCall {
		u := c.unitOf[c.callee(call)]
		if u == nil || !hasOwnField(c.signature(u).Results().At(i).Type(), field) {
			return nil, false
		}
		made, known := c.resultFields[result{c.signature(u), i}].of(field)
		return c.linksAtCall(call, made), known
	}
	if v := c.variable(e); v != nil && hasOwnField(v.Type(), field) {
		return c.linksOfHeldField(e, field)
	}
	return nil, false
}

// hasOwnField reports whether t is a struct that has field, and not by embedding.
func hasOwnField(t types.Type, field *types.Var) bool {
	s, ok := t.Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(s.Fields()), func(f *types.Var) bool { return f.Origin() == field })
}

// addResultFields adds what ret gives the fields of result number i.
func (c *checker) addResultFields(sig *types.Signature, ret *ast.ReturnStmt, i int) {
	s, ok := sig.Results().At(i).Type().Underlying().(*types.Struct)
	if !ok {
		return
	}
	if c.resultFields[result{sig, i}] == nil {
		c.resultFields[result{sig, i}] = fieldLinks{}
	}
	find := func(field *types.Var) ([]link, bool) {
		if len(ret.Results) == 0 {
			return nil, false
		}
		links, known := c.linksOfGivenField(ret.Results, i, field)
		return numbered(links, sig), known
	}
	if c.resultFields[result{sig, i}].add(s, find) {
		c.factCount++
	}
}

// isUnsharedNext reports whether the statements right after the one at cur give new
// values to all references in target, a struct of type t. Those are judged instead.
func (c *checker) isUnsharedNext(cur inspector.Cursor, target ast.Expr, t types.Type) bool {
	if t == nil || !is[*types.Struct](t.Underlying()) {
		return false
	}
	shared := slices.DeleteFunc(slices.Collect(structOf(t).Fields()), func(f *types.Var) bool { return !holdsReference(f.Type()) })
	for next, ok := cur.NextSibling(); ok && is[*ast.AssignStmt](next.Node()); next, ok = next.NextSibling() {
		set := next.Node().(*ast.AssignStmt)
		for i, e := range set.Lhs {
			owner, name := c.partOf(e)
			if owner == nil || !sameExpr(owner, target) {
				return len(shared) == 0
			}
			// A copy that is shallow, or none at all, still leads into the old value.
			if len(c.linksOfValue(set.Rhs, i)) == 0 {
				shared = slices.DeleteFunc(shared, func(f *types.Var) bool { return f.Name() == name })
			}
		}
	}
	return len(shared) == 0
}

// isFieldUnsharedNext is [checker.isUnsharedNext] for a field of the literal at cur.
func (c *checker) isFieldUnsharedNext(cur inspector.Cursor, field *types.Var) bool {
	cur = cur.Parent()
	if is[*ast.UnaryExpr](cur.Node()) {
		cur = cur.Parent()
	}
	set, ok := cur.Node().(*ast.AssignStmt)
	return ok && len(set.Lhs) == 1 && c.isUnsharedNext(cur, &ast.SelectorExpr{X: set.Lhs[0], Sel: ast.NewIdent(field.Name())}, field.Type())
}
