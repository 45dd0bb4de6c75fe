package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// useIgnoresOrder reports whether the sequence or slice that the call at cur
// returns in map order is used in a way that hides that order.
func (c *checker) useIgnoresOrder(cur inspector.Cursor) bool {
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
			return c.useIgnoresOrder(up)
		case c.calls(n, "slices.Sorted", "slices.SortedFunc", "slices.SortedStableFunc"):
			return !c.leavesTies(n)
		}
		return c.builtin(n) == "len" || c.calls(n, "maps.Collect", "maps.Insert", "slices.Contains", "slices.Max", "slices.Min")
	case *ast.AssignStmt:
		return len(n.Lhs) == 1 && c.isSortedAfter(up, n.Lhs[0])
	case *ast.ValueSpec:
		return len(n.Names) == 1 && c.isSortedAfter(up.Parent().Parent(), n.Names[0])
	}
	return false
}

// isSortedAfter reports whether, after the statement at cur, list is sorted
// before anything looks at its order.
func (c *checker) isSortedAfter(cur inspector.Cursor, list ast.Expr) bool {
	if c.rootVariable(list) == nil {
		return false
	}
	for {
		switch cur.Parent().Node().(type) {
		case nil, *ast.FuncDecl, *ast.FuncLit:
			return false
		case *ast.ForStmt, *ast.RangeStmt:
			// The next round of an outer loop comes first.
			if c.seesOrder(cur.Node(), list) {
				return false
			}
		case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause:
			for next, ok := cur.NextSibling(); ok; next, ok = next.NextSibling() {
				if _, other := next.Node().(*ast.CaseClause); other {
					break
				}
				if c.sortsList(next.Node(), list) {
					return true
				}
				if c.seesOrder(next.Node(), list) {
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

// sortsList reports whether the statement n sorts list, or returns or assigns it sorted.
func (c *checker) sortsList(n ast.Node, list ast.Expr) bool {
	var e ast.Expr
	switch n := n.(type) {
	case *ast.ExprStmt:
		e = n.X
	case *ast.AssignStmt:
		e = n.Rhs[0]
	case *ast.ReturnStmt:
		if len(n.Results) > 0 {
			e = n.Results[0]
		}
	}
	call, ok := e.(*ast.CallExpr)
	if !ok || c.leavesTies(call) {
		return false
	}
	if c.calls(call, "slices.Sorted") {
		return sameExpr(call.Args[0], list)
	}
	for w := range c.writes(call) {
		if w.sorts && sameExpr(c.unwrapSorter(w.target), list) {
			return true
		}
	}
	return false
}

// unwrapSorter returns x for byName(x) and sort.Reverse(byName(x)).
func (c *checker) unwrapSorter(e ast.Expr) ast.Expr {
	for {
		call, ok := ast.Unparen(e).(*ast.CallExpr)
		if !ok || !c.isConversion(call) && !c.calls(call, "sort.Reverse") {
			return e
		}
		e = call.Args[0]
	}
}

// leavesTies reports whether call sorts numbers or strings by something else
// alone, as when names are sorted by score. Ties then stay in map order.
func (c *checker) leavesTies(call *ast.CallExpr) bool {
	plain, compared := c.comparesElements(call)
	return plain && !compared
}

// tiesAreEqual reports whether call sorts numbers or strings by their own
// value in the end, so that no order of ties can be told from another.
func (c *checker) tiesAreEqual(call *ast.CallExpr) bool {
	if len(call.Args) == 1 {
		t := c.info.TypeOf(call.Args[0])
		if inner, ok := call.Args[0].(*ast.CallExpr); ok && c.calls(inner, "sort.Reverse") {
			t = c.info.TypeOf(inner.Args[0])
		}
		return slices.Contains([]string{"sort.IntSlice", "sort.StringSlice"}, t.String())
	}
	_, compared := c.comparesElements(call)
	return compared
}

// comparesElements looks at a sort by a function literal. It reports whether
// the elements are plain, and whether the literal compares them whole.
func (c *checker) comparesElements(call *ast.CallExpr) (plain, compared bool) {
	if len(call.Args) != 2 {
		return false, false
	}
	less, ok := ast.Unparen(call.Args[1]).(*ast.FuncLit)
	if !ok {
		return false, false
	}
	params := inputs(c.info.TypeOf(less).(*types.Signature))
	if len(params) != 2 {
		return false, false
	}
	elem := params[0].Type()
	byIndex := c.calls(call, "sort.Slice", "sort.SliceStable")
	if byIndex {
		list, ok := c.info.TypeOf(call.Args[0]).Underlying().(*types.Slice)
		if !ok {
			return false, false
		}
		elem = list.Elem()
	}
	if !isPlain(elem) {
		return false, false
	}
	var isElement func(ast.Expr) bool
	isElement = func(e ast.Expr) bool {
		switch e := ast.Unparen(e).(type) {
		case *ast.CallExpr:
			return c.isConversion(e) && isElement(e.Args[0])
		case *ast.IndexExpr:
			return byIndex && sameExpr(e.X, call.Args[0]) && slices.Contains(params, c.variable(e.Index))
		}
		if origin := c.origins[c.variable(e)]; origin != nil {
			return isElement(origin)
		}
		return !byIndex && slices.Contains(params, c.variable(e))
	}
	ast.Inspect(less.Body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BinaryExpr:
			compared = compared || n.Op != token.EQL && n.Op != token.NEQ && isElement(n.X) && isElement(n.Y)
		case *ast.CallExpr:
			both := c.operands(n)
			compared = compared || len(both) == 2 && isElement(both[0]) && isElement(both[1])
		}
		return !compared
	})
	return true, compared
}
