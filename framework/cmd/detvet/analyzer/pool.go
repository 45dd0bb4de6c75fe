package analyzer

import (
	"go/ast"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// startsEmpty reports whether what the call of sync.Pool.Get at cur returns is
// emptied before its first use, or was whenever it was put back.
func (c *checker) startsEmpty(cur inspector.Cursor) bool {
	get := c.method(cur.Node().(*ast.CallExpr))
	return c.isEmptiedNext(cur) || get != nil && c.isEmptiedBeforePut(get.X)
}

func (c *checker) isEmptiedNext(cur inspector.Cursor) bool {
	for cur = parent(cur); is[*ast.TypeAssertExpr](cur.Node()) || is[*ast.StarExpr](cur.Node()); {
		cur = parent(cur)
	}
	set, ok := cur.Node().(*ast.AssignStmt)
	if !ok {
		return c.isZeroLengthSlice(cur.Node())
	}
	value := set.Lhs[0]
	for next, ok := cur.NextSibling(); ok; next, ok = next.NextSibling() {
		if n := next.Node(); !is[*ast.DeferStmt](n) && c.countUses(n, value) > 0 {
			return c.empties(n, value)
		}
	}
	return false
}

func (c *checker) isEmptiedBeforePut(pool ast.Expr) (found bool) {
	for _, u := range c.units {
		for cur := range u.code.Preorder((*ast.CallExpr)(nil)) {
			put := cur.Node().(*ast.CallExpr)
			if sel := c.method(put); sel == nil || !c.calls(put, "sync.Pool.Put") || !c.isSamePool(sel.X, pool) {
				continue
			}
			before, ok := cur.Parent().PrevSibling()
			emptied := ok && is[*ast.ExprStmt](cur.Parent().Node()) && c.empties(before.Node(), put.Args[0])
			if !emptied && !c.isZeroLengthSlice(put.Args[0]) {
				return false
			}
			found = true
		}
	}
	return found
}

// isSamePool takes a field to be the same pool in every struct.
func (c *checker) isSamePool(a, b ast.Expr) bool {
	x, isField := a.(*ast.SelectorExpr)
	y, isFieldToo := b.(*ast.SelectorExpr)
	return sameExpr(a, b) || isField && isFieldToo && c.variable(x.Sel) == c.variable(y.Sel)
}

// empties reports whether stmt is v.Reset(), clear(v), *v = T{} or x = v[:0].
func (c *checker) empties(stmt ast.Node, v ast.Expr) bool {
	isWhole := func(e ast.Expr) bool {
		star, ok := ast.Unparen(e).(*ast.StarExpr)
		return sameExpr(e, v) || ok && sameExpr(star.X, v)
	}
	if set, ok := stmt.(*ast.AssignStmt); ok {
		return isWhole(set.Lhs[0]) && c.countUses(set, v) == 1 || slices.ContainsFunc(slices.Collect(ast.Preorder(set)), func(n ast.Node) bool {
			return c.isZeroLengthSlice(n) && isWhole(n.(*ast.SliceExpr).X)
		})
	}
	call := callIn(stmt)
	if call == nil {
		return false
	}
	if sel := c.method(call); sel != nil {
		return isWhole(sel.X) && matches("reset* clear init", strings.ToLower(sel.Sel.Name))
	}
	return c.builtin(call) == "clear" && isWhole(call.Args[0])
}

func (c *checker) isZeroLengthSlice(n ast.Node) bool {
	cut, ok := n.(*ast.SliceExpr)
	return ok && c.info.Types[cut.High].Value != nil && c.info.Types[cut.High].Value.String() == "0"
}
