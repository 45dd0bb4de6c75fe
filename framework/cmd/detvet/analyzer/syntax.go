package analyzer

import (
	"go/ast"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// parent returns the nearest enclosing node that is not a pair of parentheses.
func parent(cur inspector.Cursor) inspector.Cursor {
	for cur = cur.Parent(); ; cur = cur.Parent() {
		if _, ok := cur.Node().(*ast.ParenExpr); !ok {
			return cur
		}
	}
}

// wholeName widens F to p.F, x.F or F[T].
func wholeName(cur inspector.Cursor) inspector.Cursor {
	if sel, ok := cur.Parent().Node().(*ast.SelectorExpr); ok && sel.Sel == cur.Node() {
		cur = cur.Parent()
	}
	switch n := cur.Parent().Node().(type) {
	case *ast.IndexExpr:
		if n.X == cur.Node() {
			return cur.Parent()
		}
	case *ast.IndexListExpr:
		return cur.Parent()
	}
	return cur
}

// callOf returns the call of which fn, a name or a literal, is the function.
func callOf(fn inspector.Cursor) (inspector.Cursor, bool) {
	fn = wholeName(fn)
	up := parent(fn)
	call, ok := up.Node().(*ast.CallExpr)
	return up, ok && ast.Unparen(call.Fun) == fn.Node()
}

// mentioned returns the function, package variable or package constant that id uses,
// or nil. The method of an interface counts only if the standard library declares it.
func (c *checker) mentioned(id *ast.Ident) types.Object {
	obj := c.info.Uses[id]
	if fn, ok := obj.(*types.Func); ok {
		if recv := fn.Signature().Recv(); recv == nil || !types.IsInterface(recv.Type()) || fn.Pkg() != nil && c.kindOf(fn.Pkg()).Standard {
			return fn.Origin()
		}
	}
	if isPackageVar(obj) || is[*types.Const](obj) && obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope() {
		return obj
	}
	return nil
}

// variable returns the variable that e is the name of, or nil.
func (c *checker) variable(e ast.Expr) *types.Var {
	id, _ := ast.Unparen(e).(*ast.Ident)
	if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok && c.info.Selections[sel] == nil {
		id = sel.Sel
	}
	v, _ := c.info.ObjectOf(id).(*types.Var)
	return v
}

func isPackageVar(obj types.Object) bool {
	v, _ := obj.(*types.Var)
	return v != nil && v.Kind() == types.PackageVar
}

// callee returns the function that call is known to call, or nil.
func (c *checker) callee(call *ast.CallExpr) *types.Func {
	if fn := typeutil.StaticCallee(c.info, call); fn != nil {
		return fn.Origin()
	}
	return nil
}

// calls reports whether call calls one of the functions given by [fullName].
func (c *checker) calls(call *ast.CallExpr, names ...string) bool {
	fn := c.callee(call)
	return fn != nil && slices.Contains(names, fullName(fn))
}

// builtin returns the name of the built-in function that call calls, or "".
func (c *checker) builtin(call *ast.CallExpr) string {
	if b, ok := typeutil.Callee(c.info, call).(*types.Builtin); ok {
		return b.Name()
	}
	return ""
}

func (c *checker) isConversion(call *ast.CallExpr) bool {
	return c.info.Types[call.Fun].IsType()
}

// method returns the selector of a call of the form x.M(), or nil.
func (c *checker) method(call *ast.CallExpr) *ast.SelectorExpr {
	sel, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if s := c.info.Selections[sel]; s != nil && s.Kind() == types.MethodVal {
		return sel
	}
	return nil
}

// operands returns a call's receiver, if it has one, and then its arguments.
func (c *checker) operands(call *ast.CallExpr) []ast.Expr {
	if sel := c.method(call); sel != nil {
		return append([]ast.Expr{sel.X}, call.Args...)
	}
	return call.Args
}

// inputs returns a function's receiver, if it has one, and then its parameters.
func inputs(sig *types.Signature) []*types.Var {
	var vars []*types.Var
	if sig.Recv() != nil {
		vars = append(vars, sig.Recv())
	}
	return slices.AppendSeq(vars, sig.Params().Variables())
}

// signature returns the signature of u, which is empty for an initializer.
func (c *checker) signature(u *unit) *types.Signature {
	if u.decl == nil {
		return types.NewSignatureType(nil, nil, nil, nil, nil, false)
	}
	return c.info.Defs[u.decl.Name].Type().(*types.Signature)
}

// receiver returns the named type that obj is a method of, or nil.
func receiver(obj types.Object) *types.Named {
	fn, ok := obj.(*types.Func)
	if !ok || fn.Signature().Recv() == nil {
		return nil
	}
	return namedOf(fn.Signature().Recv().Type())
}

// typeArguments returns those of the function, or of the method's type, that id names.
func (c *checker) typeArguments(id *ast.Ident) []types.Type {
	if named := receiver(c.info.Uses[id]); named != nil {
		return slices.Collect(named.TypeArgs().Types())
	}
	return slices.Collect(c.info.Instances[id].TypeArgs.Types())
}

// localName is "F" or "T.M".
func localName(obj types.Object) string {
	if named := receiver(obj); named != nil {
		return named.Obj().Name() + "." + obj.Name()
	}
	return obj.Name()
}

// displayName is "rand.IntN".
func displayName(obj types.Object) string { return obj.Pkg().Name() + "." + localName(obj) }

// fullName is "math/rand/v2.IntN".
func fullName(obj types.Object) string { return obj.Pkg().Path() + "." + localName(obj) }

// sameExpr reports whether a and b are spelled alike.
func sameExpr(a, b ast.Expr) bool {
	return types.ExprString(ast.Unparen(a)) == types.ExprString(ast.Unparen(b))
}

// countUses counts the expressions in n that are spelled like e, from the same variable.
func (c *checker) countUses(n ast.Node, e ast.Expr) (count int) {
	v := c.rootVariable(e)
	ast.Inspect(n, func(n ast.Node) bool {
		switch x := n.(type) {
		case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr, *ast.StarExpr:
			if x := x.(ast.Expr); c.rootVariable(x) == v && sameExpr(x, e) {
				count++
			}
		}
		return true
	})
	return count
}

// container returns x for x.f, x[i], x[i:j] and *x, and otherwise nil.
func (c *checker) container(e ast.Expr) ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		if c.info.Selections[e] != nil {
			return e.X
		}
	case *ast.IndexExpr:
		return e.X
	case *ast.SliceExpr:
		return e.X
	case *ast.StarExpr:
		return e.X
	}
	return nil
}

// rootVariable returns the variable that a chain such as x.f[i].g starts with, or nil.
func (c *checker) rootVariable(e ast.Expr) *types.Var {
	for x := c.container(e); x != nil; x = c.container(e) {
		e = x
	}
	return c.variable(e)
}

// resolve returns the value of a local variable that is set just once, and otherwise e.
func (c *checker) resolve(e ast.Expr) ast.Expr {
	origin := c.origins[c.variable(e)]
	// Of several results, or of a range, the origin is not the variable's value.
	if t := c.info.TypeOf(origin); t != nil && !is[*types.Tuple](t) {
		return c.resolve(origin)
	}
	return ast.Unparen(e)
}

// function returns the function or method that e names, or nil, and whether e
// binds it to a receiver.
func (c *checker) function(e ast.Expr) (fn *types.Func, bound bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if fn, ok := c.info.Uses[e].(*types.Func); ok {
			return fn.Origin(), false
		}
	case *ast.SelectorExpr:
		fn, _ = c.function(e.Sel)
		s := c.info.Selections[e]
		return fn, s != nil && s.Kind() == types.MethodVal
	case *ast.IndexExpr:
		return c.function(e.X)
	case *ast.IndexListExpr:
		return c.function(e.X)
	}
	return nil, false
}

// enclosingSignature returns that of the innermost function or literal around cur.
func (c *checker) enclosingSignature(cur inspector.Cursor) *types.Signature {
	for fn := range cur.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		if decl, ok := fn.Node().(*ast.FuncDecl); ok {
			return c.info.Defs[decl.Name].Type().(*types.Signature)
		}
		return c.info.TypeOf(fn.Node().(ast.Expr)).(*types.Signature)
	}
	return nil
}

// literalOf returns the literal of T{...} or &T{...}, and otherwise nil.
func literalOf(e ast.Expr) *ast.CompositeLit {
	if address, ok := ast.Unparen(e).(*ast.UnaryExpr); ok {
		e = address.X
	}
	lit, _ := ast.Unparen(e).(*ast.CompositeLit)
	return lit
}

// fieldValues yields the fields that a struct literal sets, with their values.
func (c *checker) fieldValues(lit *ast.CompositeLit) iter.Seq2[*types.Var, ast.Expr] {
	return func(yield func(*types.Var, ast.Expr) bool) {
		fields := structOf(c.info.TypeOf(lit))
		for i := 0; fields != nil && i < len(lit.Elts); i++ {
			field, value := fields.Field(min(i, fields.NumFields()-1)), lit.Elts[i]
			if pair, ok := value.(*ast.KeyValueExpr); ok {
				field, value = c.variable(pair.Key), pair.Value
			}
			if !yield(field, value) {
				return
			}
		}
	}
}
