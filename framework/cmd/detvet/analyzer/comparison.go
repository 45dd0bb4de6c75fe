package analyzer

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"
)

// A comparison function is analyzed by running it symbolically on two unknown elements. Wherever it
// compares the same aspect of both, the run forks three ways: less, equal and greater. Its keys are
// the parts that are equal in every run that ends in a tie.

const (
	// maxKeys ends the reading of a comparison that calls itself, as on a tree.
	maxKeys = 32
	// maxForks bounds the work. A comparison that needs more has no keys.
	maxForks = 20_000
)

// A sign is that of a number: -1, 0 or 1. For a condition, 0 is false and 1 is true.
type sign int

func signOf(condition bool) sign {
	if condition {
		return 1
	}
	return 0
}

var (
	anySign = []sign{-1, 0, 1}
	anyBool = []sign{0, 1}
)

// A branch is one path through a comparison. A fork copies it.
type branch struct {
	assumed map[any]sign // by an aspect's text, by an expression or by a variable
	equal   []string     // the keys that it has assumed to be equal
	swapped bool         // the elements have changed places
}

func (t branch) with(what any, s sign) branch {
	t.assumed = maps.Clone(t.assumed)
	t.assumed[what] = s
	return t
}

// A continuation is called with each value that an expression can have.
type continuation func(branch, sign)

// A comparison is the state of the analysis of one comparison function.
type comparison struct {
	keyReader
	forks      int
	unreadable bool // it does something that cannot be followed
}

// keysOfBody reads a function whose last two inputs are elements, or indexes into list.
func (c *checker) keysOfBody(sig *types.Signature, body *ast.BlockStmt, list ast.Expr) (keys []string) {
	params := inputs(sig)
	if len(params) < 2 || sig.Results().Len() != 1 {
		return nil
	}
	r := &comparison{keyReader: keyReader{c, params[len(params)-2:], list}}
	result, tied := sig.Results().At(0).Type(), false
	if !mayBe(result, types.IsInteger|types.IsBoolean) || !types.Identical(r.sides[0].Type(), r.sides[1].Type()) {
		return nil
	}
	onTie := func(t branch) {
		if !tied {
			keys, tied = slices.Compact(slices.Sorted(slices.Values(t.equal))), true
		}
		keys = slices.DeleteFunc(keys, func(key string) bool { return !slices.Contains(t.equal, key) })
		r.unreadable = r.unreadable || len(keys) == 0 // later runs can only remove keys
	}
	run := func(t branch, then continuation) { r.run(body.List, t, func(branch) {}, then) }
	run(branch{assumed: map[any]sign{}}, func(t branch, s sign) {
		if mayBe(result, types.IsBoolean) {
			// Two elements tie if the answer is the same both ways round.
			t.swapped = true
			run(t, func(t branch, back sign) {
				if back == s {
					onTie(t)
				}
			})
		} else if s == 0 {
			onTie(t)
		}
	})
	if r.unreadable {
		return nil
	}
	return keys[:min(len(keys), maxKeys)]
}

// run calls next at the end of the statements, or with returned at a return.
func (r *comparison) run(list []ast.Stmt, t branch, next func(branch), returned continuation) {
	if len(list) == 0 {
		next(t)
		return
	}
	rest := func(t branch) { r.run(list[1:], t, next, returned) }
	switch n := list[0].(type) {
	case *ast.BlockStmt:
		r.run(n.List, t, rest, returned)
	case *ast.ReturnStmt:
		r.unreadable = r.unreadable || len(n.Results) != 1
		if !r.unreadable {
			r.value(n.Results[0], t, returned)
		}
	case *ast.IfStmt:
		r.run([]ast.Stmt{n.Init}, t, func(t branch) {
			r.value(n.Cond, t, func(t branch, s sign) {
				taken := n.Else
				if s != 0 {
					taken = n.Body
				}
				r.run([]ast.Stmt{taken}, t, rest, returned)
			})
		}, returned)
	case *ast.SwitchStmt:
		r.run([]ast.Stmt{n.Init, asIfs(n)}, t, rest, returned)
	case *ast.ForStmt:
		r.runLoop(n.Body, t, rest, returned)
	case *ast.RangeStmt:
		r.runLoop(n.Body, t, rest, returned)
	case *ast.AssignStmt:
		r.assign(n, t, rest)
	case nil, *ast.DeclStmt, *ast.ExprStmt:
		rest(t)
	default:
		r.unreadable = true
	}
}

// runLoop runs the body once or not at all, which stands for any number of iterations.
func (r *comparison) runLoop(body *ast.BlockStmt, t branch, next func(branch), returned continuation) {
	r.assume(body, anyBool, t, func(t branch, entered sign) {
		if entered == 0 {
			next(t)
		} else {
			r.run(body.List, t, next, returned)
		}
	})
}

// asIfs returns the chain of ifs that does what the clauses of n do.
func asIfs(n *ast.SwitchStmt) (chain ast.Stmt) {
	for _, stmt := range n.Body.List {
		if clause := stmt.(*ast.CaseClause); clause.List == nil {
			chain = &ast.BlockStmt{List: clause.Body}
		}
	}
	for _, stmt := range slices.Backward(n.Body.List) {
		clause := stmt.(*ast.CaseClause)
		for _, cond := range clause.List {
			if n.Tag != nil {
				cond = &ast.BinaryExpr{X: n.Tag, Op: token.EQL, Y: cond}
			}
			chain = &ast.IfStmt{Cond: cond, Body: &ast.BlockStmt{List: clause.Body}, Else: chain}
		}
	}
	return chain
}

// assign follows a variable that is set more than once. The others are resolved
// where they are read.
func (r *comparison) assign(n *ast.AssignStmt, t branch, next func(branch)) {
	isSide := func(e ast.Expr) bool { return slices.Contains(r.sides, r.variable(e)) }
	v := r.variable(n.Lhs[0])
	switch {
	case len(n.Rhs) == 2 && isSide(n.Lhs[0]) && isSide(n.Lhs[1]) && sameExpr(n.Lhs[0], n.Rhs[1]) && sameExpr(n.Lhs[1], n.Rhs[0]):
		// Swapping the two elements does not change which pairs tie.
		next(t)
	case slices.ContainsFunc(n.Lhs, func(e ast.Expr) bool { return slices.Contains(r.sides, r.rootVariable(e)) }):
		r.unreadable = true
	case len(n.Lhs) == 1 && v != nil && r.origins[v] == nil && (n.Tok == token.ASSIGN || n.Tok == token.DEFINE):
		r.value(n.Rhs[0], t, func(t branch, s sign) { next(t.with(v, s)) })
	default:
		r.unreadable = r.unreadable || slices.ContainsFunc(n.Lhs, func(e ast.Expr) bool { _, followed := t.assumed[r.variable(e)]; return followed })
		next(t)
	}
}

// assume calls then with the value that t has assumed for what, or else forks for each choice.
func (r *comparison) assume(what any, choices []sign, t branch, then continuation) {
	if s, ok := t.assumed[what]; ok {
		then(t, s)
		return
	}
	for _, s := range choices {
		r.forks++
		if r.unreadable || r.forks > maxForks {
			r.unreadable = true
			return
		}
		then(t.with(what, s), s)
	}
}

// value calls then with each sign that e can have.
func (r *comparison) value(e ast.Expr, t branch, then continuation) {
	e = r.resolve(e)
	if v := r.info.Types[e].Value; v != nil && v.Kind() == constant.Bool {
		then(t, signOf(constant.BoolVal(v)))
		return
	} else if v != nil && v.Kind() != constant.String {
		then(t, sign(constant.Sign(v)))
		return
	}
	switch e := e.(type) {
	case *ast.Ident:
		if s, ok := t.assumed[r.variable(e)]; ok {
			then(t, s)
			return
		}
	case *ast.UnaryExpr:
		if e.Op == token.NOT || e.Op == token.SUB {
			r.value(e.X, t, func(t branch, s sign) { then(t, signOf(e.Op == token.NOT)-s) })
			return
		}
	case *ast.BinaryExpr:
		if r.binary(e, t, then) {
			return
		}
	case *ast.CallExpr:
		if r.call(e, t, then) {
			return
		}
	}
	r.unknown(e, t, then)
}

// unknown is for an expression that compares nothing.
func (r *comparison) unknown(e ast.Expr, t branch, then continuation) {
	type occurrence struct {
		e       ast.Expr
		swapped bool
	}
	p := r.aspectOf(e)
	at := occurrence{e, t.swapped && p.sides > 0}
	if typ := r.info.TypeOf(e); typ != nil && !mayBe(typ, types.IsBoolean) {
		r.assume(at, anySign, t, then)
		return
	}
	if p.side == nil {
		r.assume(at, anyBool, t, then)
		return
	}
	// A condition on one element holds for it alone, for the other, or for both alike.
	r.order(p, "", []string{wholeElement}, t, func(t branch, s sign) {
		if s != 0 {
			then(t, signOf(s > 0))
		} else {
			r.assume("both "+p.text, anyBool, t, then)
		}
	})
}

// order calls then with each way in which p can compare with the same aspect of the other element, by
// the named function. If they tie, the given keys of p are equal.
func (r *comparison) order(p aspect, by string, keys []string, t branch, then continuation) {
	r.assume(by+" "+p.text, anySign, t, func(t branch, s sign) {
		if s == 0 && p.isKey {
			t.equal = slices.Clip(t.equal)
			for _, rest := range keys {
				t.equal = append(t.equal, p.key+rest)
			}
		}
		if (p.side == r.sides[1]) != t.swapped {
			s = -s
		}
		then(t, s)
	})
}

// holds reports whether "x op 0" holds for an x of this sign.
func (s sign) holds(op token.Token) bool {
	return constant.Compare(constant.MakeInt64(int64(s)), op, constant.MakeInt64(0))
}

// binary and call report whether they could read e.
func (r *comparison) binary(e *ast.BinaryExpr, t branch, then continuation) bool {
	switch e.Op {
	case token.LAND, token.LOR:
		r.value(e.X, t, func(t branch, s sign) {
			if s == signOf(e.Op == token.LOR) {
				then(t, s)
			} else {
				r.value(e.Y, t, then)
			}
		})
		return true
	case token.MUL:
		r.value(e.X, t, func(t branch, x sign) { r.value(e.Y, t, func(t branch, y sign) { then(t, x*y) }) })
		return true
	case token.SUB:
		p, ok := r.pair(e.X, e.Y)
		if ok {
			r.order(p, "", []string{wholeElement}, t, then)
		}
		return ok
	case token.LSS, token.LEQ, token.GTR, token.GEQ, token.EQL, token.NEQ:
	default:
		return false
	}
	if p, ok := r.pair(e.X, e.Y); ok {
		r.order(p, "", []string{wholeElement}, t, func(t branch, s sign) { then(t, signOf(s.holds(e.Op))) })
		return true
	}
	// What a Compare function returns is its own sign, so it can be compared with -1 or 1.
	bound := r.info.Types[e.Y].Value
	if bound == nil {
		return false
	}
	limit, exact := constant.Int64Val(constant.ToInt(bound))
	call, _ := r.resolve(e.X).(*ast.CallExpr)
	if !exact || r.aspectOf(e.X).side != nil || limit != 0 && (call == nil || !r.isListedComparison(r.callee(call))) {
		return false
	}
	r.value(e.X, t, func(t branch, s sign) { then(t, signOf((s - sign(limit)).holds(e.Op))) })
	return true
}

func (r *comparison) call(e *ast.CallExpr, t branch, then continuation) bool {
	switch {
	case r.isConversion(e):
		ok := keepsDistinct(r.info.TypeOf(e.Args[0]), r.info.TypeOf(e))
		if ok {
			r.value(e.Args[0], t, then)
		}
		return ok
	case r.calls(e, "cmp.Or") && !e.Ellipsis.IsValid():
		r.firstNonZero(e.Args, t, then)
		return true
	}
	both := r.operands(e)
	if len(both) < 2 {
		return false
	}
	p, ok := r.pair(both[len(both)-2], both[len(both)-1])
	by, keys, op := r.aspectOf(e.Fun).text, r.keysOf(e.Fun, nil), token.LSS
	if sel := r.method(e); sel != nil && len(both) == 2 {
		by = sel.Sel.Name
	}
	if fn := r.callee(e); r.isListedComparison(fn) {
		by, keys = "", []string{wholeElement}
		op = map[string]token.Token{"Less": token.LSS, "Before": token.LSS, "After": token.GTR, "Equal": token.EQL}[fn.Name()]
	}
	isCondition := mayBe(r.info.TypeOf(e), types.IsBoolean)
	if !ok || isCondition && len(keys) == 0 {
		return false
	}
	r.order(p, by, keys, t, func(t branch, s sign) {
		if isCondition {
			s = signOf(s.holds(op))
		}
		then(t, s)
	})
	return true
}

func (r *comparison) firstNonZero(list []ast.Expr, t branch, then continuation) {
	if len(list) == 0 {
		then(t, 0)
		return
	}
	r.value(list[0], t, func(t branch, s sign) {
		if s != 0 {
			then(t, s)
		} else {
			r.firstNonZero(list[1:], t, then)
		}
	})
}

// isListedComparison reports whether fn, which may be nil, is one of the standard
// library's, which all compare whole values.
func (c *checker) isListedComparison(fn *types.Func) bool {
	if fn == nil {
		return false
	}
	_, listed := c.verdictOf(fn)
	return listed && matches("Compare Cmp Less Before After Equal", fn.Name())
}
