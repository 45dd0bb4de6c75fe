package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// scanGlobals finds the changes to package variables that the node at cur makes.
func (c *checker) scanGlobals(u *unit, cur inspector.Cursor) {
	for _, w := range c.linkedWrites(cur) {
		for _, l := range w.links {
			if _, reaches := w.change.onRoot(l); reaches && l.Global != "" && !c.isAllowed(w.pos) {
				c.addGlobalWrite(u, cur, w, l)
			}
		}
	}
	if set, ok := cur.Node().(*ast.AssignStmt); ok && len(set.Lhs) == len(set.Rhs) {
		for i, target := range set.Lhs {
			c.checkClosure(c.rootVariable(target), set.Rhs[i])
		}
	}
}

func (c *checker) addGlobalWrite(u *unit, cur inspector.Cursor, w linkedWrite, l link) {
	const useCopy = "use a copy, with slices.Clone or maps.Clone for each slice and map in it"
	own := c.unitOf[l.root]
	h := hazard{Rule: ruleGlobal, What: "package variable " + l.Global + " is written"}
	switch {
	case c.atStartup(u, cur) && (u.startup || !c.usesCallersValues(cur)):
		if own != nil && !c.marked {
			c.addInitializer(own, u)
		}
		return
	case c.atStartup(u, cur):
		h.What += " once, with what the first caller brings"
	case w.writtenBy != "":
		h.What, h.Advice = "package variable "+l.Global+" is shared with "+w.writtenBy+", which is written through", useCopy
	case w.change.Append:
		if set, ok := cur.Parent().Node().(*ast.AssignStmt); ok && isPackageVar(c.rootVariable(set.Lhs[0])) {
			return // the assignment is reported instead
		}
		h.What, h.Advice = h.What+" by an append, if it has spare capacity", useCopy
	}
	c.addHazard(u, w.pos, h)
	switch {
	case c.marked:
	case own != nil:
		own.add(hazard{Rule: ruleGlobal, What: "package variable " + l.Global + " changes while the program runs", Where: c.where(w.pos)})
	case l.root != nil && c.kindOf(l.root.Pkg()).Marked:
		// No call from the marked package leads here, so it would not be told.
		c.findings[finding{w.pos, h.Rule}] = h.message()
	default:
		c.foreignWrites = append(c.foreignWrites, foreignWrite{l.Global, c.where(w.pos), w.pos})
	}
}

// addInitializer passes the hazards of the setup code u on to a variable that it fills.
func (c *checker) addInitializer(variable, u *unit) {
	if variable == u || slices.Contains(variable.initializers, u) {
		return
	}
	variable.initializers = append(variable.initializers, u)
	u.callers = append(u.callers, reference{to: variable})
	if u.startup && u.decl != nil {
		for _, ref := range u.callers {
			if ref.at.Valid() {
				c.addInitializer(variable, ref.to)
			}
		}
	}
}

// usesCallersValues reports whether cur is in a literal for sync.Once that reads
// a variable of the function around it.
func (c *checker) usesCallersValues(cur inspector.Cursor) bool {
	for lit := range cur.Enclosing((*ast.FuncLit)(nil)) {
		if !c.isRunOnce(lit) {
			continue
		}
		for id := range lit.Preorder((*ast.Ident)(nil)) {
			if isCaptured(c.variable(id.Node().(*ast.Ident)), lit.Node()) {
				return true
			}
		}
	}
	return false
}

func isCaptured(v *types.Var, lit ast.Node) bool {
	return v != nil && !isPackageVar(v) && !v.IsField() && (v.Pos() < lit.Pos() || v.Pos() >= lit.End())
}

// findClosures finds the functions that return one with variables of its own, and
// the package variables that start out with one.
func (c *checker) findClosures() {
	c.untilStable(func(u *unit) bool {
		before := u.Closure
		u.Closure = u.decl != nil && c.returnsClosure(u.decl.Body)
		return u.Closure != before
	})
	for _, u := range c.units {
		if v, ok := u.object.(*types.Var); ok {
			c.checkClosure(v, u.code.Node().(ast.Expr))
		}
	}
}

// checkClosure looks at a value that is given to v, if that is a package variable.
func (c *checker) checkClosure(v *types.Var, value ast.Expr) {
	if own := c.unitOf[v]; own != nil && c.keepsState(value) {
		c.addHazard(own, value.Pos(), hazard{Rule: ruleGlobal, What: "package variable " + own.name + " holds a function that changes its own variables"})
	}
}

// keepsState reports whether e is, or holds, a function that changes variables
// which outlive its calls.
func (c *checker) keepsState(e ast.Expr) bool {
	switch e := c.resolve(e).(type) {
	case *ast.FuncLit:
		return c.writesCaptured(e)
	case *ast.SelectorExpr:
		// A method of a package variable has its finding where it is bound.
		return c.changeOfBound(e).Hops > 0 && !isPackageVar(c.rootVariable(e.X))
	case *ast.UnaryExpr:
		return c.keepsState(e.X)
	case *ast.KeyValueExpr:
		return c.keepsState(e.Value)
	case *ast.CompositeLit:
		return slices.ContainsFunc(e.Elts, c.keepsState)
	case *ast.CallExpr:
		if lit, ok := ast.Unparen(e.Fun).(*ast.FuncLit); ok {
			return c.returnsClosure(lit.Body)
		}
		if fn := c.callee(e); fn != nil {
			return c.summaryOf(fn).Closure
		}
		return c.isConversion(e) && c.keepsState(e.Args[0])
	}
	return false
}

// returnsClosure reports whether a function with this body returns what [checker.keepsState].
func (c *checker) returnsClosure(body ast.Node) (found bool) {
	ast.Inspect(body, func(n ast.Node) bool {
		if ret, ok := n.(*ast.ReturnStmt); ok {
			found = found || slices.ContainsFunc(ret.Results, c.keepsState)
		}
		return !is[*ast.FuncLit](n)
	})
	return found
}

func (c *checker) writesCaptured(lit *ast.FuncLit) (found bool) {
	ast.Inspect(lit.Body, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok && c.calls(call, "sync.Once.Do") {
			return false
		}
		for w := range c.writes(n) {
			v := c.rootVariable(w.target)
			found = found || isCaptured(v, lit) && !c.isAllowed(w.target.Pos())
		}
		return !found
	})
	return found
}

// findVariableKinds fills in the summaries that tell how to treat a package
// variable: a slice without spare capacity, a value without references, or a function
// whose result is made once.
func (c *checker) findVariableKinds() {
	// assigned is for the whole variable, and changed for any part of it.
	assigned, changed := map[*types.Var]bool{}, map[*types.Var]bool{}
	for _, u := range c.units {
		for cur := range u.code.Preorder((*ast.AssignStmt)(nil), (*ast.UnaryExpr)(nil)) {
			if set, ok := cur.Node().(*ast.AssignStmt); ok {
				for _, target := range set.Lhs {
					assigned[c.variable(target)] = true
					changed[c.rootVariable(target)] = true
				}
			} else if e := cur.Node().(*ast.UnaryExpr); e.Op == token.AND {
				assigned[c.variable(e.X)] = true
			}
		}
	}
	for _, u := range c.units {
		v, ok := u.object.(*types.Var)
		if !ok {
			continue
		}
		value := u.code.Node().(ast.Expr)
		call, _ := ast.Unparen(value).(*ast.CallExpr)
		u.Full = !assigned[v] && (value.Pos() == v.Pos() || is[*ast.CompositeLit](ast.Unparen(value)) || call != nil && c.calls(call, "slices.Clip"))
		u.Plain = !assigned[v] && !changed[v] && c.isPlainValue(value)
		if call != nil && c.calls(call, "sync.OnceValue", "sync.OnceValues") {
			made := []link{{Global: u.name, root: v, Up: 1, Down: 1}}
			u.Sharing.Results = [][]link{made, made}
		}
	}
}

// isPlainValue reports whether e leads to no other memory, whatever interfaces it is put in.
func (c *checker) isPlainValue(e ast.Expr) bool {
	t := c.info.TypeOf(e)
	lit, ok := ast.Unparen(e).(*ast.CompositeLit)
	if !ok || structOf(t) == nil {
		return !holdsReference(t)
	}
	for _, value := range c.fieldValues(lit) {
		if !c.isPlainValue(value) {
			return false
		}
	}
	return true
}
