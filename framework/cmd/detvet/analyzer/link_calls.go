package analyzer

import (
	"go/ast"
	"go/types"
	"slices"
)

// sharingOf returns what is known so far of a function, wherever it is from.
func (c *checker) sharingOf(fn *types.Func) sharing {
	fn = fn.Origin()
	if c.unitOf[fn] != nil {
		return c.sharingOfBody(fn.Signature())
	}
	return c.summaryOf(fn).Sharing
}

// sharingOfBody is for a function or a function literal of this package.
func (c *checker) sharingOfBody(sig *types.Signature) sharing {
	s := sharing{Results: c.results[sig]}
	for _, v := range inputs(sig) {
		s.Writes = append(s.Writes, c.written[v])
		s.Stores = append(s.Stores, numbered(c.stored[v], sig))
	}
	return s
}

// possibleCallees returns what the functions that call may run do. For a method
// of an interface, or a function value, it takes all that this package can see.
func (c *checker) possibleCallees(call *ast.CallExpr) []sharing {
	if sel := c.method(call); sel != nil {
		return c.possibleMethods(c.info.TypeOf(sel.X), c.info.Selections[sel].Obj().(*types.Func))
	}
	if fn := c.callee(call); fn != nil {
		return []sharing{c.sharingOf(fn)}
	}
	return c.possibleFunctions(call.Fun)
}

func (c *checker) possibleMethods(receiver types.Type, method *types.Func) []sharing {
	all := []sharing{c.sharingOf(method)}
	if declared, ok := method.Signature().Recv().Type().Underlying().(*types.Interface); ok {
		if narrower, ok := receiver.Underlying().(*types.Interface); ok {
			declared = narrower
		}
		for _, fn := range c.implementations(declared, method) {
			all = append(all, c.sharingOf(fn))
		}
	}
	return all
}

type interfaceMethod struct {
	face   *types.Interface
	method *types.Func
}

// implementations looks in this package, those that it imports and the method's
// own. What the standard library's interfaces do is listed instead.
func (c *checker) implementations(face *types.Interface, method *types.Func) []*types.Func {
	found, known := c.implementers[interfaceMethod{face, method}]
	if known {
		return found
	}
	for _, pkg := range append([]*types.Package{c.pass.Pkg, method.Pkg()}, c.pass.Pkg.Imports()...) {
		if pkg == nil || c.kindOf(pkg).Standard {
			continue
		}
		for _, name := range pkg.Scope().Names() {
			t, ok := pkg.Scope().Lookup(name).Type().(*types.Named)
			if !ok || t.Obj().Name() != name || types.IsInterface(t) {
				continue
			}
			fn := methodOf(t, method)
			if fn != nil && !slices.Contains(found, fn) && (t.TypeParams().Len() > 0 || types.Implements(types.NewPointer(t), face)) {
				found = append(found, fn)
			}
		}
	}
	c.implementers[interfaceMethod{face, method}] = found
	return found
}

// methodOf returns the method of t that has the name of like, or nil.
func methodOf(t types.Type, like *types.Func) *types.Func {
	obj, _, _ := types.LookupFieldOrMethod(t, true, like.Pkg(), like.Name())
	fn, _ := obj.(*types.Func)
	return fn
}

// possibleFunctions is [checker.possibleCallees] for the function value e.
func (c *checker) possibleFunctions(e ast.Expr) (all []sharing) {
	if s, ok := c.sharingOfValue(c.resolve(e)); ok {
		return []sharing{s}
	}
	if v := c.variable(e); isPackageVar(v) {
		all = append(all, c.summaryOf(v).Sharing)
	}
	for _, value := range c.funcValues {
		if types.Identical(c.info.TypeOf(value), c.info.TypeOf(e).Underlying()) {
			s, _ := c.sharingOfValue(value)
			all = append(all, s)
		}
	}
	return all
}

// sharingOfValue is for a function literal, or the name of a function or method.
func (c *checker) sharingOfValue(e ast.Expr) (sharing, bool) {
	if lit, ok := e.(*ast.FuncLit); ok {
		return c.sharingOfBody(c.info.TypeOf(lit).(*types.Signature)), true
	}
	fn, bound := c.function(e)
	if fn == nil {
		return sharing{}, false
	}
	s := c.sharingOf(fn)
	if bound {
		// The receiver is dealt with where the method is bound to it.
		s = sharing{Writes: s.Writes[min(1, len(s.Writes)):]}
	}
	return s, true
}

// linksOfInputs returns the links of each input that call hands over.
func (c *checker) linksOfInputs(call *ast.CallExpr) (given [][]link) {
	if sel := c.method(call); sel != nil {
		given = append(given, c.linksOfReceiver(sel))
	}
	count := len(call.Args)
	if count == 1 {
		if tuple, ok := c.info.TypeOf(call.Args[0]).(*types.Tuple); ok {
			count = tuple.Len()
		}
	}
	sig, _ := c.info.TypeOf(call.Fun).Underlying().(*types.Signature)
	for i := range count {
		links := c.linksOfValue(call.Args, i)
		switch {
		case sig == nil || !sig.Variadic() || call.Ellipsis.IsValid() || i < sig.Params().Len()-1:
			given = append(given, links)
		case i == sig.Params().Len()-1:
			given = append(given, wrapped(links))
		default:
			addLinks(&given[len(given)-1], wrapped(links))
		}
	}
	return given
}

// linksAtCall translates a callee's links into the caller's, for the inputs of call.
func (c *checker) linksAtCall(call *ast.CallExpr, inside []link) (links []link) {
	var given [][]link
	for _, l := range inside {
		if l.Input == 0 {
			addLinks(&links, []link{l})
			continue
		}
		if given == nil {
			given = c.linksOfInputs(call)
		}
		if l.Input <= len(given) {
			addLinks(&links, l.bind(given[l.Input-1]))
		}
	}
	return links
}

// changesOfCall returns what call does through each of its inputs.
func (c *checker) changesOfCall(call *ast.CallExpr) []change {
	switch c.builtin(call) {
	case "":
	case "append":
		return []change{{Hops: 1, Append: true}}
	case "clear", "close", "copy", "delete":
		return []change{{Hops: 1}}
	default:
		return nil
	}
	sig, ok := c.info.TypeOf(call.Fun).Underlying().(*types.Signature)
	if !ok || c.isConversion(call) {
		return nil
	}
	operands := c.operands(call)
	first := len(operands) - len(call.Args)
	changes := make([]change, first+sig.Params().Len())
	for _, callee := range c.possibleCallees(call) {
		for i := range changes {
			changes[i] = changes[i].join(callee.write(i))
		}
	}
	for i, operand := range operands[:min(len(operands), len(changes))] {
		if i >= first {
			changes[i] = changes[i].join(c.changeAsInterface(c.info.TypeOf(operand), sig.Params().At(i-first).Type()))
		}
		for _, arg := range call.Args {
			changes[i] = changes[i].join(c.changeByCallback(c.info.TypeOf(operand), arg))
		}
	}
	return changes
}

// changeAsInterface returns what a callee can do to a value of type t through the
// methods of param, even if its package does not import t.
func (c *checker) changeAsInterface(t, param types.Type) (ch change) {
	if face, ok := param.Underlying().(*types.Interface); ok && !types.IsInterface(t) {
		for method := range face.Methods() {
			if fn := methodOf(t, method); fn != nil {
				ch = ch.join(c.sharingOf(fn).write(0))
			}
		}
	}
	return ch
}

// changeByCallback returns what callback does if it is handed a value of type t,
// or its elements, as in each(cards, func(c *card) { c.cost++ }).
func (c *checker) changeByCallback(t types.Type, callback ast.Expr) (ch change) {
	sig, isFunc := c.info.TypeOf(callback).Underlying().(*types.Signature)
	if !isFunc {
		return ch
	}
	s, _ := c.sharingOfValue(c.resolve(callback))
	for i := range sig.Params().Len() {
		param, w := sig.Params().At(i).Type(), s.write(i)
		list, isList := t.Underlying().(interface{ Elem() types.Type })
		switch {
		case w.Hops == 0:
		case types.Identical(t, param), isList && types.Identical(types.NewPointer(list.Elem()), param):
			ch = ch.join(w)
		case isList && types.Identical(list.Elem(), param):
			ch = ch.join(change{Hops: min(w.Hops+1, maxHops)})
		}
	}
	return ch
}
