package analyzer

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A sort hides map order only if it leaves no ties. So its comparison is read for
// its keys: the parts, such as ".Score" and ".ID", that are equal in any two
// elements that it calls a tie.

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
		c.findMapInserts(u)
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
	if c.isListedComparison(fn) && fn.Name() != "Equal" {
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

// leavesNoTies reports whether the keys of s tell any two of its elements apart.
func (c *checker) leavesNoTies(s sorting, from listSource) bool {
	if s.list == nil {
		return false
	}
	element := elementOf(c.info.TypeOf(s.list))
	if covers(s.keys, wholeElement, element) {
		return true
	}
	for _, key := range s.keys {
		name, _, _ := strings.Cut(strings.TrimPrefix(key, "."), ".")
		part := c.typeOfPart(element, name)
		if part != nil && covers(s.keys, "."+name, part) && (slices.Contains(from.keyFields, name) || c.isKeyedBy(from.table, element, name)) {
			return true
		}
	}
	return false
}

// A listSource says where the elements of a list in map order come from.
type listSource struct {
	table     types.Type // the map's type, if the elements may be its values
	keyFields []string   // the elements' fields that are unique to each entry
}

// typeOfPart returns the type of a field of t or of a method's result, or nil.
func (c *checker) typeOfPart(t types.Type, name string) types.Type {
	switch part, _, _ := types.LookupFieldOrMethod(t, true, c.pass.Pkg, name); part := part.(type) {
	case *types.Var:
		return part.Type()
	case *types.Func:
		if results := part.Signature().Results(); results.Len() == 1 {
			return results.At(0).Type()
		}
	}
	return nil
}

// covers reports whether keys compare the part of type t at key, or all of its own parts.
func covers(keys []string, key string, t types.Type) bool {
	if slices.Contains(keys, key) {
		return true
	}
	if !slices.ContainsFunc(keys, func(k string) bool { return strings.HasPrefix(k, key+".") }) {
		return false
	}
	if array, ok := t.Underlying().(*types.Array); ok {
		for i := range array.Len() {
			if !covers(keys, fmt.Sprint(key, ".", i), array.Elem()) {
				return false
			}
		}
		return true
	}
	fields := structOf(t)
	if fields == nil {
		return false
	}
	for field := range fields.Fields() {
		if field.Name() != "_" && !covers(keys, key+"."+field.Name(), field.Type()) {
			return false
		}
	}
	return true
}
