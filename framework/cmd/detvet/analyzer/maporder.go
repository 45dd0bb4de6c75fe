package analyzer

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// useIgnoresOrder reports whether the sequence or slice that the call at cur
// returns in map order is used in a way that hides that order.
func (c *checker) useIgnoresOrder(cur inspector.Cursor, from listSource) bool {
	call := cur.Node().(*ast.CallExpr)
	up := parent(cur)
	switch n := up.Node().(type) {
	case *ast.RangeStmt:
		if c.calls(call, "maps.Keys", "maps.All") {
			return c.loopIgnoresOrder(up, call.Args[0], n.Key)
		}
		return c.calls(call, "maps.Values") && c.loopIgnoresOrder(up, call.Args[0], nil)
	case *ast.CallExpr:
		switch {
		case c.calls(n, "slices.Collect", "slices.AppendSeq") || c.builtin(n) == "append":
			return c.useIgnoresOrder(up, from)
		case c.calls(n, "slices.Sorted", "slices.SortedFunc", "slices.SortedStableFunc"):
			return c.leavesNoTies(c.sortOf(n), from)
		}
		return c.builtin(n) == "len" || c.calls(n, "maps.Collect", "maps.Insert", "slices.Contains", "slices.Max", "slices.Min")
	case *ast.AssignStmt:
		return len(n.Lhs) == 1 && c.isSortedAfter(up, n.Lhs[0], from)
	case *ast.ValueSpec:
		return len(n.Names) == 1 && c.isSortedAfter(up.Parent().Parent(), n.Names[0], from)
	}
	return false
}

// isSortedAfter reports whether, after the statement at cur, list is sorted
// before anything looks at its order.
func (c *checker) isSortedAfter(cur inspector.Cursor, list ast.Expr, from listSource) bool {
	if c.rootVariable(list) == nil {
		return false
	}
	for {
		switch cur.Parent().Node().(type) {
		case nil, *ast.FuncDecl, *ast.FuncLit:
			return false
		case *ast.ForStmt, *ast.RangeStmt:
			// The next iteration of an outer loop comes first.
			if c.seesOrder(cur.Node(), list) {
				return false
			}
		case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause:
			for next, ok := cur.NextSibling(); ok; next, ok = next.NextSibling() {
				if _, other := next.Node().(*ast.CaseClause); other {
					break
				}
				if s := c.sortOf(callIn(next.Node())); s.list != nil && sameExpr(s.list, list) {
					if c.leavesNoTies(s, from) {
						return true
					}
					if _, listed := c.verdictOf(c.callee(callIn(next.Node()))); listed && is[*ast.ExprStmt](next.Node()) {
						continue // a later sort may break its ties
					}
				}
				if c.seesOrder(next.Node(), list) || c.leavesUnsorted(next.Node(), list) {
					return false
				}
			}
		}
		cur = cur.Parent()
	}
}

// seesOrder reports whether n does more with list than count it or add to it.
func (c *checker) seesOrder(n ast.Node, list ast.Expr) bool {
	blind := 0
	ast.Inspect(n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			if c.builtin(n) == "len" && sameExpr(n.Args[0], list) {
				blind++
			}
		case *ast.AssignStmt:
			if len(n.Lhs) == 1 && sameExpr(n.Lhs[0], list) && c.isAppend(n.Lhs[0], n.Rhs[0]) {
				blind += 2
			}
		}
		return true
	})
	return c.countUses(n, list) > blind
}

// isAppend reports whether "list = value" only adds to list.
func (c *checker) isAppend(list, value ast.Expr) bool {
	call, ok := ast.Unparen(value).(*ast.CallExpr)
	return ok && c.builtin(call) == "append" && sameExpr(call.Args[0], list)
}

// leavesUnsorted reports whether n can leave the function, or call another, while
// list is in map order and can be reached from there.
func (c *checker) leavesUnsorted(n ast.Node, list ast.Expr) bool {
	v := c.variable(list)
	for n := range ast.Preorder(n) {
		if ret, ok := n.(*ast.ReturnStmt); ok && (v == nil || isPackageVar(v) || v.Kind() == types.ResultVar && len(ret.Results) == 0) {
			return true
		}
	}
	return c.isReadByCall(n, list)
}

// isReadByCall reports whether n hands a function something that holds target, as
// w.neighbors(k) holds w.cells.
func (c *checker) isReadByCall(n ast.Node, target ast.Expr) (read bool) {
	ast.Inspect(n, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok && c.builtin(call) == "" {
			for holder := c.container(target); holder != nil; holder = c.container(holder) {
				read = read || slices.ContainsFunc(c.operands(call), func(e ast.Expr) bool { return sameExpr(e, holder) })
			}
		}
		return !read
	})
	return read
}

// adviceOnTies names the sort that was meant to hide the map order at cur, if there is one.
func (c *checker) adviceOnTies(u *unit, cur inspector.Cursor) string {
	stmt := cur
	for !is[ast.Stmt](stmt.Node()) && stmt != u.code {
		stmt = stmt.Parent()
	}
	for n := range ast.Preorder(u.code.Node()) {
		call, _ := n.(*ast.CallExpr)
		s := c.sortOf(call)
		if s.list == nil || n.End() < cur.Node().End() || c.leavesNoTies(s, listSource{}) {
			continue
		}
		if s.list.Pos() <= cur.Node().Pos() || c.rootVariable(s.list) != nil && c.countUses(stmt.Node(), s.list) > 0 {
			return "the sort at " + c.where(n.Pos()) + " is not seen to break every tie, so let it compare the map's keys last"
		}
	}
	return ""
}
