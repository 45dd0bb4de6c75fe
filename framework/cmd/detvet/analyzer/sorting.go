package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A sort hides map order only if it leaves no ties. So its comparison is read for
// its keys: the parts of two elements that it compares, such as ".Score" and ".ID".

// wholeElement is the key of a comparison of the elements themselves.
const wholeElement = ""

// A sorting is what a call sorts, and by what.
type sorting struct {
	list ast.Expr // a slice or an iterator; nil if the call is no sort
	keys []string
}

// A sortedInput is an input that a function always sorts.
type sortedInput struct {
	Input int
	Keys  []string
}

// findSorts reads the package's comparisons, and the functions that sort an input.
func (c *checker) findSorts() {
	for _, u := range c.units {
		c.findMapKeys(u)
	}
	c.untilStable(func(u *unit) bool {
		before := len(u.Compares)
		if u.decl != nil {
			u.Compares = c.keysOfFunction(u)
		} else {
			u.Compares = c.keysOf(u.code.Node().(ast.Expr), nil)
		}
		return len(u.Compares) > before
	})
	c.untilStable(func(u *unit) bool {
		if u.decl == nil {
			return false
		}
		before := len(u.Sorts)
		u.Sorts = nil
		for _, stmt := range u.decl.Body.List {
			s := c.sortOf(callIn(stmt))
			if i := slices.Index(inputs(c.signature(u)), c.variable(s.list)); i >= 0 && is[*ast.ExprStmt](stmt) {
				u.Sorts = append(u.Sorts, sortedInput{i, s.keys})
			}
		}
		return len(u.Sorts) > before
	})
}

// callIn returns the call that a statement makes, assigns or returns first, or nil.
func callIn(stmt ast.Node) *ast.CallExpr {
	var e ast.Expr
	switch n := stmt.(type) {
	case *ast.ExprStmt:
		e = n.X
	case *ast.AssignStmt:
		e = n.Rhs[0]
	case *ast.ReturnStmt:
		if len(n.Results) > 0 {
			e = n.Results[0]
		}
	}
	call, _ := ast.Unparen(e).(*ast.CallExpr)
	return call
}

func (c *checker) sortOf(call *ast.CallExpr) sorting {
	if call == nil || c.callee(call) == nil || len(c.operands(call)) == 0 {
		return sorting{}
	}
	fn, operands := c.callee(call), c.operands(call)
	switch name := fullName(fn); {
	case matches("slices.Sort slices.Sorted sort.Float64s sort.Ints sort.Strings sort.*Slice.Sort", name):
		return sorting{c.unwrapSorter(operands[0]), []string{wholeElement}}
	case matches("slices.Sort*Func", name) && len(operands) == 2:
		return sorting{operands[0], c.keysOf(operands[1], nil)}
	case matches("sort.Slice sort.SliceStable", name) && len(operands) == 2:
		return sorting{operands[0], c.keysOf(operands[1], operands[0])}
	case matches("sort.Sort sort.Stable", name):
		sorter := operands[0]
		if reverse, ok := ast.Unparen(sorter).(*ast.CallExpr); ok && c.calls(reverse, "sort.Reverse") {
			sorter = reverse.Args[0]
		}
		less, _, _ := types.LookupFieldOrMethod(c.info.TypeOf(sorter), true, nil, "Less")
		if less, ok := less.(*types.Func); ok {
			return sorting{c.unwrapSorter(sorter), c.keysOfNamed(less.Origin())}
		}
	}
	for _, s := range c.summaryOf(fn).Sorts {
		if s.Input < len(operands) {
			return sorting{c.unwrapSorter(operands[s.Input]), s.Keys}
		}
	}
	return sorting{}
}

// unwrapSorter returns x for byName(x).
func (c *checker) unwrapSorter(e ast.Expr) ast.Expr {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && c.isConversion(call) {
		return c.unwrapSorter(call.Args[0])
	}
	return e
}

// keysOf returns the keys of a comparison, which takes indexes into list if that
// is not nil. One that cannot be read has none.
func (c *checker) keysOf(compare, list ast.Expr) []string {
	switch e := c.resolve(compare).(type) {
	case *ast.FuncLit:
		return c.keysOfBody(c.info.TypeOf(e).(*types.Signature), e.Body, list)
	case *ast.CallExpr:
		if fn := c.callee(e); fn != nil && list == nil {
			return c.summaryOf(fn).Compares
		}
	default:
		if fn, _ := c.function(e); fn != nil && list == nil {
			return c.keysOfNamed(fn)
		}
		if v := c.variable(e); isPackageVar(v) && list == nil {
			return c.summaryOf(v).Compares
		}
	}
	return nil
}

func (c *checker) keysOfNamed(fn *types.Func) []string {
	if _, listed := c.judge(fn); listed && matches("Compare Less Cmp Before After", fn.Name()) {
		return []string{wholeElement}
	}
	return c.summaryOf(fn).Compares
}

// keysOfFunction reads a comparison, a Less method of a slice, or a function that
// only returns a comparison.
func (c *checker) keysOfFunction(u *unit) []string {
	sig, body := c.signature(u), u.decl.Body
	if sig.Results().Len() != 1 || len(body.List) == 0 {
		return nil
	}
	if ret, ok := body.List[0].(*ast.ReturnStmt); ok && len(ret.Results) == 1 && someType(sig.Results().At(0).Type(), is[*types.Signature]) {
		return c.keysOf(ret.Results[0], nil)
	}
	if recv := u.decl.Recv; recv != nil && u.decl.Name.Name == "Less" && sig.Params().Len() == 2 && len(recv.List[0].Names) == 1 {
		return c.keysOfBody(sig, body, recv.List[0].Names[0])
	}
	return c.keysOfBody(sig, body, nil)
}

// maxKeys ends the reading of a comparison that calls itself, as on a tree.
const maxKeys = 32

func (c *checker) keysOfBody(sig *types.Signature, body ast.Node, list ast.Expr) (keys []string) {
	params := inputs(sig)
	if len(params) < 2 {
		return nil
	}
	r := keyReader{c, params[len(params)-2:], list}
	note := func(x, y ast.Expr, within ...string) {
		a, key := r.read(x)
		b, other := r.read(y)
		for _, rest := range within {
			if a != nil && b != nil && a != b && key == other && len(keys) < maxKeys && !slices.Contains(keys, key+rest) {
				keys = append(keys, key+rest)
			}
		}
	}
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.BinaryExpr:
			if slices.Contains([]token.Token{token.LSS, token.LEQ, token.GTR, token.GEQ, token.SUB}, n.Op) {
				note(n.X, n.Y, wholeElement)
			}
		case *ast.CallExpr:
			if both := c.operands(n); len(both) >= 2 {
				note(both[len(both)-2], both[len(both)-1], c.keysOf(n.Fun, nil)...)
			}
		}
	}
	return keys
}

// A keyReader reads the expressions of one comparison.
type keyReader struct {
	*checker
	sides []*types.Var // the two elements, or their indexes into list
	list  ast.Expr
}

// read returns the side whose element e is a part of, or nil, and which part.
func (r keyReader) read(e ast.Expr) (side *types.Var, key string) {
	switch e := r.resolve(e).(type) {
	case *ast.Ident:
		if r.list == nil && slices.Contains(r.sides, r.variable(e)) {
			return r.variable(e), wholeElement
		}
	case *ast.IndexExpr:
		x := ast.Unparen(e.X)
		if star, ok := x.(*ast.StarExpr); ok && r.list != nil && !is[*ast.StarExpr](r.list) {
			x = star.X
		}
		if r.list != nil && sameExpr(x, r.list) && slices.Contains(r.sides, r.variable(e.Index)) {
			return r.variable(e.Index), wholeElement
		}
	case *ast.SelectorExpr:
		side, key = r.read(e.X)
		return side, key + "." + e.Sel.Name
	case *ast.StarExpr:
		return r.read(e.X)
	case *ast.UnaryExpr:
		return r.read(e.X)
	case *ast.SliceExpr:
		if e.Low == nil && e.High == nil {
			return r.read(e.X)
		}
	case *ast.CallExpr:
		if sel := r.method(e); sel != nil && len(e.Args) == 0 {
			return r.read(sel)
		}
		if r.isConversion(e) && keepsDistinct(r.info.TypeOf(e.Args[0]), r.info.TypeOf(e)) {
			return r.read(e.Args[0])
		}
	}
	return nil, ""
}

// keepsDistinct reports whether a conversion leaves different values different.
func keepsDistinct(from, to types.Type) bool {
	a, _ := from.Underlying().(*types.Basic)
	b, _ := to.Underlying().(*types.Basic)
	if a == nil || b == nil || a == b {
		return true
	}
	sizes := types.SizesFor("gc", "amd64")
	return a.Info()&b.Info()&types.IsInteger != 0 && sizes.Sizeof(a) <= sizes.Sizeof(b)
}

// leavesNoTies reports whether the keys of s tell any two entries of a map apart.
// unique names the parts of an element that are known to.
func (c *checker) leavesNoTies(s sorting, unique ...string) bool {
	if s.list == nil {
		return false
	}
	element := elementOf(c.info.TypeOf(s.list))
	if covers(s.keys, wholeElement, element) || slices.ContainsFunc(s.keys, isIdentity) {
		return true
	}
	if fields := structOf(element); fields != nil {
		for field := range fields.Fields() {
			if key := "." + field.Name(); (slices.Contains(unique, key) || c.mapKeys[field.Origin()]) && covers(s.keys, key, field.Type()) {
				return true
			}
		}
	}
	return false
}

// isIdentity takes an element's id, and its text, to be its own.
func isIdentity(key string) bool { return strings.EqualFold(key, ".id") || key == ".String" }

// covers reports whether keys compare the part of type t at key, or all of its fields.
func covers(keys []string, key string, t types.Type) bool {
	if slices.Contains(keys, key) {
		return true
	}
	fields := structOf(t)
	if fields == nil || !slices.ContainsFunc(keys, func(k string) bool { return strings.HasPrefix(k, key+".") }) {
		return false
	}
	for field := range fields.Fields() {
		if field.Name() != "_" && !covers(keys, key+"."+field.Name(), field.Type()) {
			return false
		}
	}
	return true
}

// findMapKeys notes the fields by which the package files structs: m[x.Name] = x.
func (c *checker) findMapKeys(u *unit) {
	for cur := range u.code.Preorder((*ast.AssignStmt)(nil)) {
		set := cur.Node().(*ast.AssignStmt)
		entry, ok := set.Lhs[0].(*ast.IndexExpr)
		if !ok || !someType(c.info.TypeOf(entry.X), is[*types.Map]) {
			continue
		}
		if key, ok := entry.Index.(*ast.SelectorExpr); ok && c.info.Selections[key] != nil && sameExpr(key.X, set.Rhs[0]) {
			if field, ok := c.info.Selections[key].Obj().(*types.Var); ok {
				c.mapKeys[field.Origin()] = true
			}
		}
	}
}
