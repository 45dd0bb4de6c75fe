package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// linksOf returns the links of the value of e.
func (c *checker) linksOf(e ast.Expr) []link {
	_, value := c.locate(e)
	return value
}

// locate returns the links that a pointer to e would have, and those of its value.
func (c *checker) locate(e ast.Expr) (pointer, value []link) {
	e = ast.Unparen(e)
	pointer, value = c.locateAny(e)
	if !holdsReference(c.info.TypeOf(e)) {
		value = nil
	}
	if pointer == nil {
		pointer = wrapped(value)
	}
	return pointer, value
}

func (c *checker) locateAny(e ast.Expr) (pointer, value []link) {
	if v := c.variable(e); isPackageVar(v) {
		return c.locateGlobal(v)
	} else if v != nil {
		return nil, c.linksOfLocal(v, e.Pos())
	}
	switch e := e.(type) {
	case *ast.SelectorExpr:
		if s := c.info.Selections[e]; s != nil && s.Kind() == types.FieldVal {
			pointer, value, _ = c.selectFields(e, s.Index())
			if known, ok := c.linksOfOwnField(e); ok {
				value = known
			}
		}
	case *ast.IndexExpr:
		return c.locateElement(e.X)
	case *ast.StarExpr:
		return c.locateElement(e.X)
	case *ast.SliceExpr:
		value, _ = c.locateElement(e.X)
		if e.Slice3 && sameExpr(e.High, e.Max) {
			return nil, withCapacity(value, noSpare)
		}
		value = withCapacity(value, maybeSpare)
	case *ast.UnaryExpr:
		if e.Op == token.ARROW {
			return nil, dereferenced(c.linksOf(e.X))
		}
		return nil, pointerTo(c.locate(e.X))
	case *ast.TypeAssertExpr:
		value = c.linksOf(e.X)
	case *ast.CompositeLit:
		value = c.linksOfElements(e)
	case *ast.FuncLit:
		value = c.linksOfYields(e)
	case *ast.CallExpr:
		value = c.linksOfResult(e, 0)
	}
	return pointer, value
}

// pointerTo joins the two ways in which a pointer leads on: to a place, and
// through what that place holds.
func pointerTo(pointer, value []link) []link {
	pointer = slices.Clone(pointer)
	addLinks(&pointer, wrapped(value))
	return pointer
}

func (c *checker) locateGlobal(v *types.Var) (pointer, value []link) {
	if isOutput(v) {
		return nil, nil
	}
	l := link{Global: displayName(v), root: v, Up: 1}
	pointer, value = []link{l}, dereferenced([]link{l})
	if s := c.summaryOf(v); s.Plain {
		value = nil
	} else if s.Full {
		value[0].Capacity = noSpare
	}
	return pointer, value
}

// locateElement is [checker.locate] for *x or x[i].
func (c *checker) locateElement(x ast.Expr) (pointer, value []link) {
	pointer, value = c.locate(x)
	if someType(c.info.TypeOf(x), is[*types.Array]) {
		return pointer, withCapacity(value, maybeSpare)
	}
	return value, dereferenced(value)
}

// selectFields is [checker.locate] for the field of sel.X at the end of path,
// which passes through embedded fields. It also returns that field's type.
func (c *checker) selectFields(sel *ast.SelectorExpr, path []int) (pointer, value []link, t types.Type) {
	pointer, value = c.locate(sel.X)
	t = c.info.TypeOf(sel.X)
	for _, i := range path {
		if p, ok := t.Underlying().(*types.Pointer); ok {
			pointer, value, t = value, dereferenced(value), p.Elem()
		}
		field := t.Underlying().(*types.Struct).Field(i)
		t = field.Type()
		value = slices.DeleteFunc(withCapacity(value, maybeSpare), func(l link) bool {
			return slices.Contains(strings.Fields(l.Replaced), field.Name())
		})
		for i := range value {
			value[i].Replaced = ""
		}
		value = append(value, rootLink(field.Origin()))
		if field.Pkg() != c.pass.Pkg {
			value = append(value, c.summaryOf(field.Origin()).Sharing.result(0)...)
		}
	}
	return pointer, value, t
}

// linksOfReceiver returns the links of what the method of sel gets as its receiver.
func (c *checker) linksOfReceiver(sel *ast.SelectorExpr) []link {
	s := c.info.Selections[sel]
	pointer, value, t := c.selectFields(sel, s.Index()[:len(s.Index())-1])
	has, wants := is[*types.Pointer](t.Underlying()), c.takesPointer(sel)
	switch {
	case wants && !has:
		return pointerTo(pointer, value)
	case has && !wants:
		return dereferenced(value)
	}
	return value
}

// takesPointer reports whether the method of sel has a pointer receiver.
func (c *checker) takesPointer(sel *ast.SelectorExpr) bool {
	return is[*types.Pointer](c.info.Selections[sel].Obj().(*types.Func).Signature().Recv().Type().Underlying())
}

// linksOfElements leaves out a struct's fields, which are roots of their own.
func (c *checker) linksOfElements(lit *ast.CompositeLit) (links []link) {
	t := c.info.TypeOf(lit)
	if structOf(t) != nil {
		return nil
	}
	for _, e := range lit.Elts {
		if pair, ok := e.(*ast.KeyValueExpr); ok {
			addLinks(&links, c.linksOf(pair.Key))
			e = pair.Value
		}
		addLinks(&links, c.linksOf(e))
	}
	if someType(t, is[*types.Array]) {
		return links
	}
	return wrapped(links)
}

// linksOfYields takes an iterator for a container of what it yields.
func (c *checker) linksOfYields(lit *ast.FuncLit) (links []link) {
	params := inputs(c.info.TypeOf(lit).(*types.Signature))
	if len(params) != 1 || !someType(params[0].Type(), is[*types.Signature]) {
		return nil
	}
	for n := range ast.Preorder(lit.Body) {
		if call, ok := n.(*ast.CallExpr); ok && c.variable(call.Fun) == params[0] {
			for _, arg := range call.Args {
				addLinks(&links, wrapped(c.linksOf(arg)))
			}
		}
	}
	return links
}

// linksOfValue returns the links of value number i of list, which may be one
// call with several results.
func (c *checker) linksOfValue(list []ast.Expr, i int) []link {
	if len(list) > 1 || i == 0 {
		return c.linksOf(list[i])
	}
	if call, ok := ast.Unparen(list[0]).(*ast.CallExpr); ok {
		return c.linksOfResult(call, i)
	}
	return nil
}

func (c *checker) linksOfResult(call *ast.CallExpr, i int) []link {
	switch name := c.builtin(call); {
	case c.isConversion(call):
		return c.linksOf(call.Args[0])
	case name == "new":
		return wrapped(c.linksOf(call.Args[0]))
	case name == "append":
		return c.linksOfAppend(call)
	case name == "Slice" || name == "SliceData" || name == "Add":
		return c.linksOf(call.Args[0])
	case name != "":
		return nil
	}
	t := c.info.TypeOf(call)
	if tuple, ok := t.(*types.Tuple); ok && i < tuple.Len() {
		t = tuple.At(i).Type()
	}
	if !holdsReference(t) {
		return nil
	}
	var inside []link
	for _, callee := range c.possibleCallees(call) {
		addLinks(&inside, callee.result(i))
	}
	// A copy of plain values shares nothing.
	return c.linksAtCall(call, slices.DeleteFunc(inside, func(l link) bool { return l.Up > 1 && !elementsHoldReference(t) }))
}

func (c *checker) linksOfAppend(call *ast.CallExpr) (links []link) {
	var elements []link
	for i, arg := range call.Args {
		value := c.linksOf(arg)
		if i == 0 {
			// A slice without spare capacity is copied.
			links = withCapacity(slices.DeleteFunc(slices.Clone(value), func(l link) bool { return l.Up > 1 || l.Capacity == noSpare }), maybeSpare)
		}
		if i == 0 || call.Ellipsis.IsValid() {
			value = dereferenced(value)
		}
		elements = append(elements, value...)
	}
	if elementsHoldReference(c.info.TypeOf(call)) {
		addLinks(&links, wrapped(elements))
	}
	return links
}
