package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// effects says what a function changes. Bit i stands for its input i, where a
// receiver comes first.
type effects struct {
	Writes  uint64 // inputs that it is seen to write through
	Far     uint64 // those of them where it passes a second pointer
	Appends uint64 // inputs that a listed function appends to
	Impure  bool   // it may change more than its own variables and those inputs
}

// A write is a change to target or, if deep, to what target refers to.
type write struct {
	target ast.Expr
	deep   bool
	far    bool // if deep: and then through another pointer
	cache  bool // it is a store to a sync.Map
}

// writes yields the writes of n itself, and not of the nodes below it.
func (c *checker) writes(n ast.Node) iter.Seq[write] {
	return func(yield func(write) bool) {
		var targets []ast.Expr
		switch n := n.(type) {
		case *ast.AssignStmt:
			targets = n.Lhs
		case *ast.IncDecStmt:
			targets = []ast.Expr{n.X}
		case *ast.RangeStmt:
			targets = []ast.Expr{n.Key, n.Value}
		case *ast.CallExpr:
			c.callWrites(n, yield)
		}
		for _, t := range targets {
			if t != nil && !yield(write{target: t}) {
				return
			}
		}
	}
}

func (c *checker) callWrites(call *ast.CallExpr, yield func(write) bool) {
	var e effects
	cache := false
	operands := c.operands(call)
	if fn := c.callee(call); fn != nil {
		e = c.summaryOf(fn).Effects
		cache = e.Writes != 0 && strings.HasPrefix(fullName(fn), "sync.Map.")
		if sig := fn.Signature(); sig.Variadic() && !call.Ellipsis.IsValid() && !matches("fmt.?scan*", fullName(fn)) {
			// The callee gets a new slice of the remaining arguments.
			operands = operands[:min(len(operands), len(inputs(sig))-1)]
		}
	} else if b := c.builtin(call); b == "clear" || b == "copy" || b == "delete" {
		e.Writes = 1
	}
	for i, operand := range operands {
		w := write{target: operand, deep: true, far: e.Far>>i&1 != 0, cache: cache}
		if e.Writes>>i&1 != 0 && !isOutput(c.variable(operand)) && !yield(w) {
			return
		}
	}
}

func isOutput(v *types.Var) bool {
	return isPackageVar(v) && slices.Contains([]string{"os.Stdout", "os.Stderr", "io.Discard"}, fullName(v))
}

// isShallow reports whether w passes no pointer beyond base, the start of its
// target. Of "unit.hp" and "unit.team.score", that holds for the first.
func (c *checker) isShallow(w write, base func(ast.Expr) bool) bool {
	for e, passed := w.target, w.deep; !base(e); e, passed = c.container(e), true {
		if e == nil || passed && someType(c.info.TypeOf(e), is[*types.Pointer]) {
			return false
		}
	}
	return !w.far
}

// findOrigins notes, for each local variable that is given a value just once,
// where that value is from. So "p := &table" makes p another name for table.
func (c *checker) findOrigins(root inspector.Cursor) {
	set := func(name, value ast.Expr) {
		v := c.variable(name)
		if v == nil || v.Kind() != types.LocalVar {
			return
		}
		if _, again := c.origins[v]; again || name.Pos() != v.Pos() {
			value = nil
		}
		c.origins[v] = value
	}
	for cur := range root.Preorder((*ast.AssignStmt)(nil), (*ast.ValueSpec)(nil), (*ast.RangeStmt)(nil)) {
		switch n := cur.Node().(type) {
		case *ast.AssignStmt:
			for i, name := range n.Lhs {
				set(name, n.Rhs[min(i, len(n.Rhs)-1)])
			}
		case *ast.ValueSpec:
			for i, name := range n.Names {
				if len(n.Values) > 0 {
					set(name, n.Values[min(i, len(n.Values)-1)])
				}
			}
		case *ast.RangeStmt:
			if n.Value != nil {
				set(n.Value, &ast.IndexExpr{X: n.X})
			}
		}
	}
}

// owner returns the variable in or behind which w lands, or nil, and whether it
// lands behind a pointer, slice or map.
func (c *checker) owner(w write) (v *types.Var, behind bool) {
	e := w.target
	behind = w.deep && c.refers(e)
	for {
		e = ast.Unparen(e)
		if v := c.variable(e); v != nil {
			if !behind || c.origins[v] == nil {
				return v, behind
			}
			e = c.origins[v]
			continue
		}
		if x := c.container(e); x != nil {
			sel, _ := e.(*ast.SelectorExpr)
			s := c.info.Selections[sel]
			behind = behind || isReference(c.info.TypeOf(x)) || s != nil && s.Indirect()
			e = x
			continue
		}
		switch x := e.(type) {
		case *ast.UnaryExpr:
			if x.Op != token.AND {
				return nil, behind
			}
			e, behind = x.X, false
		case *ast.CallExpr:
			if !c.isConversion(x) || !isReference(c.info.TypeOf(x.Args[0])) {
				return nil, behind
			}
			e = x.Args[0]
		default:
			return nil, behind
		}
	}
}

// refers reports whether a callee that writes through e changes more than e's own memory.
func (c *checker) refers(e ast.Expr) bool {
	t := c.info.TypeOf(e)
	return isReference(t) || t != nil && types.IsInterface(t)
}

// findEffects works out the effects of every function of the package.
func (c *checker) findEffects() {
	c.untilStable(func(u *unit) bool {
		before := u.Effects
		params := inputs(c.signature(u))
		for cur := range u.code.Preorder() {
			if !c.hasNoOtherEffects(cur.Node()) && !c.atStartup(&unit{}, cur) {
				u.Effects.Impure = true
			}
			for w := range c.writes(cur.Node()) {
				v, behind := c.owner(w)
				i := slices.Index(params, v)
				switch {
				case !behind && !isPackageVar(v), c.atStartup(&unit{}, cur):
					// Its own variables, and what is filled just once, change nothing that shows.
				case i >= 0 && !w.cache && !c.isAllowed(w.target.Pos()):
					u.Effects.Writes |= 1 << i
					if !c.isShallow(w, func(e ast.Expr) bool { return c.variable(e) == v }) {
						u.Effects.Far |= 1 << i
					}
				case !c.isFresh(w):
					u.Effects.Impure = true
				}
			}
		}
		return u.Effects != before
	})
}

// hasNoOtherEffects reports whether n does nothing beyond what [checker.writes] yields for it.
func (c *checker) hasNoOtherEffects(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.GoStmt, *ast.SendStmt:
		return false
	case *ast.UnaryExpr:
		return n.Op != token.ARROW
	case *ast.RangeStmt:
		// An iterator that a call returns counts among that call's effects.
		t := c.info.TypeOf(n.X)
		return !someType(t, is[*types.Chan]) && (!someType(t, is[*types.Signature]) || is[*ast.CallExpr](ast.Unparen(n.X)))
	case *ast.CallExpr:
		if fn := c.callee(n); fn != nil {
			return !c.summaryOf(fn).Effects.Impure && !slices.ContainsFunc(n.Args, c.isImpureCallback)
		}
		if sel := c.method(n); sel != nil {
			return sel.Sel.Name == "String" || sel.Sel.Name == "Error"
		}
		return c.isConversion(n) || c.builtin(n) != ""
	}
	return true
}

// isImpureCallback reports whether e is a function that may change something when
// it is called back. The body of a literal is looked at where it stands.
func (c *checker) isImpureCallback(e ast.Expr) bool {
	if !someType(c.info.TypeOf(e), is[*types.Signature]) || is[*ast.FuncLit](ast.Unparen(e)) || is[*ast.CallExpr](ast.Unparen(e)) {
		return false
	}
	fn, _ := c.function(e)
	return fn == nil || c.summaryOf(fn).Effects.Impure || c.summaryOf(fn).Effects.Writes != 0
}

// isFresh reports whether w lands directly in memory that its own function made.
func (c *checker) isFresh(w write) bool {
	if w.far {
		return false
	}
	e := w.target
	for deep := w.deep; c.variable(e) == nil; deep = true {
		if deep && c.refers(e) {
			return false
		}
		e = c.container(e)
		if e == nil {
			return false
		}
	}
	switch origin := ast.Unparen(c.origins[c.variable(e)]).(type) {
	case *ast.CompositeLit:
		return true
	case *ast.UnaryExpr:
		_, ok := origin.X.(*ast.CompositeLit)
		return ok
	case *ast.CallExpr:
		return c.builtin(origin) == "make" || c.builtin(origin) == "new" || c.calls(origin, "slices.Clone", "maps.Clone", "bytes.Clone")
	}
	return false
}
