package analyzer

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A mapInsert is a way in which the package adds entries to a map. In m[p.Name] = p, the value is
// keyed by its Name, so no two values of such a map have the same Name.
type mapInsert struct {
	mapType types.Type
	keyPart string // a field or method of the value; "" if the key is not seen to be one
}

func (c *checker) findMapInserts(u *unit) {
	for n := range ast.Preorder(u.code.Node()) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			if entry, ok := n.Lhs[0].(*ast.IndexExpr); ok {
				c.addMapInsert(c.info.TypeOf(entry.X), entry.Index, n.Rhs[0])
			}
		case *ast.CompositeLit:
			for _, e := range n.Elts {
				if pair, ok := e.(*ast.KeyValueExpr); ok {
					c.addMapInsert(c.info.TypeOf(n), pair.Key, pair.Value)
				}
			}
		}
	}
}

func (c *checker) addMapInsert(mapType types.Type, key, value ast.Expr) {
	if !is[*types.Map](mapType.Underlying()) {
		return
	}
	f := mapInsert{mapType: mapType.Underlying()}
	if address, ok := ast.Unparen(value).(*ast.UnaryExpr); ok {
		value = address.X
	}
	if owner, name := c.partOf(c.resolve(key)); owner != nil && sameExpr(owner, value) {
		f.keyPart = name
	} else if lit := literalOf(c.resolve(value)); lit != nil {
		for field, e := range c.fieldValues(lit) {
			if sameExpr(e, key) && !strings.EqualFold(f.keyPart, "id") {
				f.keyPart = field.Name()
			}
		}
	}
	// A value that comes from a map of the same type, or is made from its key, adds no information.
	if (f.keyPart != "" || !c.comesFromEntry(value, mapType, key)) && !slices.Contains(c.mapInserts, f) {
		c.mapInserts = append(c.mapInserts, f)
	}
}

// comesFromEntry reports whether value is made from key, as newUnit(id)
// is, or from the values of a map of the type mapType.
func (c *checker) comesFromEntry(value ast.Expr, mapType types.Type, key ast.Expr) bool {
	if origin := c.origins[c.variable(value)]; origin != nil {
		value = origin
	}
	switch e := value.(type) {
	case *ast.IndexExpr:
		return types.Identical(c.info.TypeOf(e.X), mapType)
	case *ast.StarExpr:
		return c.comesFromEntry(e.X, mapType, key)
	case *ast.CallExpr:
		return slices.ContainsFunc(c.operands(e), func(operand ast.Expr) bool {
			return sameExpr(operand, key) || c.comesFromEntry(operand, mapType, key)
		})
	}
	return false
}

// partOf returns x and "F" for x.F and x.F(), and otherwise nil.
func (c *checker) partOf(e ast.Expr) (owner ast.Expr, name string) {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && len(call.Args) == 0 {
		e = call.Fun
	}
	if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok && c.info.Selections[sel] != nil {
		return sel.X, sel.Sel.Name
	}
	return nil, ""
}

// isKeyedBy reports whether the named part of an element is its key in mapType. The package must
// key such maps by it and by nothing else. An id of the key's named type needs no such evidence.
func (c *checker) isKeyedBy(mapType, element types.Type, name string) bool {
	if mapType == nil {
		return false
	}
	m, ok := mapType.Underlying().(*types.Map)
	if !ok || !types.Identical(pointee(m.Elem()), pointee(element)) {
		return false
	}
	part := c.typeOfPart(element, name)
	keyed := strings.EqualFold(name, "id") && part != nil && types.Identical(part, m.Key())
	if keyed && is[*types.Named](types.Unalias(part)) {
		return true
	}
	for _, f := range c.mapInserts {
		if types.Identical(f.mapType, m) {
			keyed = f.keyPart == name
			if !keyed {
				return false
			}
		}
	}
	return keyed
}

// pointee returns what t points to, or else t.
func pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}
