package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// A mapLoop is the attempt to show that the iterations of a loop can run in any order.
type mapLoop struct {
	*checker
	stmt    *ast.RangeStmt
	table   ast.Expr   // the map
	key     *types.Var // differs in every iteration; may be nil
	updates []update
	grown   []*ast.CallExpr // the appends of the form x = append(x, ...)
	exits   []string        // how the loop is left early: "break", or the results returned

	inLiteral bool // a return now leaves only a function literal
}

// An update is a change to something that outlives an iteration. Updates of one
// target commute if they are made in the same way and nothing else reads it.
type update struct {
	target ast.Expr
	op     string
	uses   int // how often the update itself mentions target
}

const (
	opAppend = "append"
	opKey    = "key"
	opSet    = "set "
)

// loopIgnoresOrder reports whether the range statement at cur has the same
// outcome in any order. It runs over table, and key is its variable that holds
// the key, or nil.
func (c *checker) loopIgnoresOrder(cur inspector.Cursor, table, key ast.Expr) bool {
	stmt := cur.Node().(*ast.RangeStmt)
	if isBlank(stmt.Key) && isBlank(stmt.Value) {
		// Its iterations are all alike, but changing the map changes their number by chance.
		return !c.changesEntries(stmt.Body, table)
	}
	l := &mapLoop{checker: c, stmt: stmt, table: table, key: c.variable(key)}
	return stmt.Tok == token.DEFINE && l.accepts(stmt.Body, false) && l.commutes(cur)
}

// changesEntries reports whether body sets or deletes an entry of table.
func (c *checker) changesEntries(body ast.Node, table ast.Expr) bool {
	for n := range ast.Preorder(body) {
		for w := range c.writes(n) {
			if entry, ok := w.target.(*ast.IndexExpr); w.deep && sameExpr(w.target, table) || ok && !w.deep && sameExpr(entry.X, table) {
				return true
			}
		}
	}
	return false
}

// callbackIgnoresOrder is [checker.loopIgnoresOrder] for the call at cur of
// maps.DeleteFunc or maps.EqualFunc, whose function is the body of a loop.
func (c *checker) callbackIgnoresOrder(cur inspector.Cursor) bool {
	call := cur.Node().(*ast.CallExpr)
	table, callback := call.Args[0], c.resolve(call.Args[len(call.Args)-1])
	lit, ok := callback.(*ast.FuncLit)
	if !ok {
		return !c.isImpureCallback(callback)
	}
	l := &mapLoop{checker: c, stmt: &ast.RangeStmt{For: lit.Pos(), Body: lit.Body}, table: table}
	if c.calls(call, "maps.EqualFunc") {
		l.exits = []string{"break"}
	} else {
		l.key = c.info.TypeOf(lit).(*types.Signature).Params().At(0)
		l.updates = []update{{target: table, op: opKey}}
	}
	return l.accepts(lit, false) && l.commutes(cur)
}

// commutes judges the updates and exits of the loop at cur.
func (l *mapLoop) commutes(cur inspector.Cursor) bool {
	if len(slices.Compact(l.exits)) > 1 {
		return false
	}
	for _, u := range l.updates {
		uses := 0
		for _, other := range l.updates {
			if sameExpr(u.target, other.target) {
				if other.op != u.op {
					return false
				}
				uses += other.uses
			}
		}
		if u.op == opKey {
			uses = l.countKeyed(u.target)
		}
		switch {
		case l.countUses(l.stmt.Body, u.target) > uses,
			u.op == opAppend && !l.isSortedAfter(cur, u.target, l.listSource()),
			u.op != opKey && sameExpr(u.target, l.table),
			l.isReadByCall(l.stmt.Body, u.target),
			len(l.exits) > 0 && !l.survivesExit(u):
			return false
		}
	}
	return true
}

func isBlank(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	return e == nil || ok && id.Name == "_"
}

// survivesExit reports whether it cannot matter how many iterations made u before
// the loop was left: it is the one flag of a search, set just before a break.
func (l *mapLoop) survivesExit(u update) bool {
	if len(l.updates) != 1 || len(l.exits) != 1 {
		return false
	}
	found := false
	ast.Inspect(l.stmt.Body, func(n ast.Node) bool {
		if block, ok := n.(*ast.BlockStmt); ok && len(block.List) == 2 {
			set, _ := block.List[0].(*ast.AssignStmt)
			_, leaves := block.List[1].(*ast.BranchStmt)
			found = found || leaves && set != nil && set.Lhs[0] == u.target && u.op == opSet+l.constant(set.Rhs[0])
		}
		return !found
	})
	return found
}

// countKeyed counts the uses of m that touch only this iteration's entry.
func (l *mapLoop) countKeyed(m ast.Expr) (count int) {
	ast.Inspect(l.stmt.Body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.IndexExpr:
			if sameExpr(n.X, m) && l.isKey(n.Index) {
				count++
			}
		case *ast.CallExpr:
			if l.isDelete(n) && sameExpr(n.Args[0], m) && l.isKey(n.Args[1]) {
				count++
			}
		}
		return true
	})
	return count
}

// isKey reports whether e is the key, or the key under another type that is as wide.
func (l *mapLoop) isKey(e ast.Expr) bool {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && l.isConversion(call) {
		from, to := l.info.TypeOf(call.Args[0]), l.info.TypeOf(call)
		return types.Identical(from.Underlying(), to.Underlying()) && l.isKey(call.Args[0])
	}
	return l.key != nil && l.variable(e) == l.key
}

// accepts notes the updates and exits below root, and reports whether nothing
// else happens there. If nested, a plain break does not leave the map's loop.
func (l *mapLoop) accepts(root ast.Node, nested bool) bool {
	ok := true
	ast.Inspect(root, func(n ast.Node) bool {
		ok = ok && l.hasNoOtherEffects(n)
		if !ok {
			return false
		}
		switch n := n.(type) {
		case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
			if !nested {
				ok = l.accepts(n, true)
				return false
			}
			if r, isRange := n.(*ast.RangeStmt); isRange && r.Tok == token.ASSIGN {
				ok = false
			}
		case *ast.DeferStmt:
			ok = false
		case *ast.FuncLit:
			outer := l.inLiteral
			l.inLiteral = true
			exits := l.exits
			ok, l.exits, l.inLiteral = l.accepts(n.Body, true), exits, outer
			return false
		case *ast.BranchStmt:
			if n.Label != nil {
				l.exits = append(l.exits, n.Tok.String()+" "+n.Label.Name)
			} else if n.Tok == token.BREAK && !nested {
				l.exits = append(l.exits, "break")
			}
		case *ast.ReturnStmt:
			results := "return"
			for _, e := range n.Results {
				ok = ok && (l.inLiteral || !l.variesByIteration(e))
				results += " " + types.ExprString(e)
			}
			l.exits = append(l.exits, results)
		case *ast.IfStmt:
			if l.acceptsExtreme(n) {
				ok = l.accepts(n.Cond, nested)
				return false
			}
		case *ast.IncDecStmt:
			ok = l.acceptsAssign(n.X, token.ADD_ASSIGN, nil)
		case *ast.AssignStmt:
			for i, target := range n.Lhs {
				value := n.Rhs[min(i, len(n.Rhs)-1)]
				if l.isAppend(target, value) {
					l.grown = append(l.grown, ast.Unparen(value).(*ast.CallExpr))
				}
				ok = ok && l.acceptsAssign(target, n.Tok, value)
			}
		case *ast.CallExpr:
			ok = l.acceptsCall(n)
		}
		return ok
	})
	return ok
}

func (l *mapLoop) isLocal(v *types.Var) bool {
	return v != nil && l.stmt.Pos() <= v.Pos() && v.Pos() < l.stmt.End()
}

func (l *mapLoop) variesByIteration(e ast.Expr) (varies bool) {
	ast.Inspect(e, func(n ast.Node) bool {
		id, ok := n.(*ast.Ident)
		varies = varies || ok && l.isLocal(l.variable(id))
		return !varies
	})
	return varies
}

// staysInIteration reports whether w changes only this iteration's variables or entry,
// and notes the latter. Two entries are taken not to be the same pointer, but
// what they point to in turn, such as a unit's team, is often shared.
func (l *mapLoop) staysInIteration(w write) bool {
	if owner, behind := l.owner(w); l.isLocal(owner) && (!behind || l.isFresh(w)) {
		return owner != l.key
	}
	var table ast.Expr
	isEntry := func(e ast.Expr) bool {
		if v := l.variable(e); v != nil && (v == l.variable(l.stmt.Key) || v == l.variable(l.stmt.Value)) {
			table = l.table
		} else if index, ok := ast.Unparen(e).(*ast.IndexExpr); ok && l.isKey(index.Index) {
			table = index.X
		}
		return table != nil
	}
	if !l.isShallow(w, isEntry) {
		return false
	}
	l.updates = append(l.updates, update{target: table, op: opKey})
	return true
}

// listSource tells which fields the loop's literals fill with its key, or with what
// its value is keyed by.
func (l *mapLoop) listSource() listSource {
	from := listSource{table: l.info.TypeOf(l.table)}
	for n := range ast.Preorder(l.stmt.Body) {
		lit, ok := n.(*ast.CompositeLit)
		if !ok {
			continue
		}
		for field, value := range l.fieldValues(lit) {
			owner, name := l.partOf(value)
			if l.isKey(value) || l.isLocal(l.variable(owner)) && l.isKeyedBy(from.table, l.info.TypeOf(owner), name) {
				from.keyFields = append(from.keyFields, field.Name())
			}
		}
	}
	return from
}

// sharesCapacity reports whether call appends to a slice from outside the loop, and
// not to make it longer. All iterations may then write to the same spare capacity.
func (l *mapLoop) sharesCapacity(call *ast.CallExpr) bool {
	var appends uint64
	if fn := l.callee(call); fn != nil {
		appends = l.summaryOf(fn).Effects.Appends
	} else if l.builtin(call) == "append" {
		appends = 1
	}
	for i, list := range l.operands(call) {
		v := l.rootVariable(list)
		cut, _ := ast.Unparen(list).(*ast.SliceExpr)
		if appends>>i&1 != 0 && v != nil && !l.isLocal(v) && (cut == nil || !cut.Slice3) && !slices.Contains(l.grown, call) {
			return true
		}
	}
	return false
}

func (l *mapLoop) acceptsCall(call *ast.CallExpr) bool {
	if l.sharesCapacity(call) {
		return false
	}
	if l.isDelete(call) {
		how := "delete"
		if l.isKey(call.Args[1]) {
			how = opKey
		}
		return l.addUpdate(call.Args[0], how, 1)
	}
	for w := range l.writes(call) {
		if !l.staysInIteration(w) {
			return false
		}
	}
	return true
}

// isDelete leaves out delete(f()), where one call gives both arguments.
func (l *mapLoop) isDelete(call *ast.CallExpr) bool {
	return l.builtin(call) == "delete" && len(call.Args) == 2
}

func (l *mapLoop) addUpdate(target ast.Expr, how string, uses int) bool {
	l.updates = append(l.updates, update{target, how, uses})
	return l.rootVariable(target) != nil
}

// acceptsAssign judges "target op value". For ++ and --, value is nil.
func (l *mapLoop) acceptsAssign(target ast.Expr, op token.Token, value ast.Expr) bool {
	if isBlank(target) || l.staysInIteration(write{target: target}) {
		return true
	}
	t := l.info.TypeOf(target)
	// In counts[v]++, any iteration may touch any element.
	whole := target
	index, indexed := ast.Unparen(target).(*ast.IndexExpr)
	if indexed {
		whole = index.X
	}
	switch op {
	case token.SUB_ASSIGN:
		op = token.ADD_ASSIGN
		fallthrough
	case token.ADD_ASSIGN, token.MUL_ASSIGN, token.OR_ASSIGN, token.AND_ASSIGN, token.XOR_ASSIGN, token.AND_NOT_ASSIGN:
		if value == nil && l.isFillIndex(target) {
			return l.addUpdate(target, "index", 2)
		}
		return isPlain(t) && !mayBe(t, types.IsString) && l.addUpdate(whole, op.String(), 1)
	}
	call, _ := ast.Unparen(value).(*ast.CallExpr)
	switch {
	case op != token.ASSIGN:
		return false
	case l.constant(value) != "":
		return l.addUpdate(whole, opSet+l.constant(value), 1)
	case l.isAppend(target, value):
		return l.addUpdate(target, opAppend, 2)
	case indexed && l.isFillIndex(index.Index):
		return l.addUpdate(whole, opAppend, 1)
	case call != nil && (l.builtin(call) == "min" || l.builtin(call) == "max"):
		return slices.ContainsFunc(call.Args, func(e ast.Expr) bool { return sameExpr(e, target) }) &&
			l.addUpdate(whole, l.builtin(call), 2)
	}
	return false
}

// isFillIndex reports whether the loop has "list[i] = x" and then "i++", which is an append.
func (l *mapLoop) isFillIndex(i ast.Expr) bool {
	list := l.stmt.Body.List
	if len(list) < 2 {
		return false
	}
	fill, _ := list[len(list)-2].(*ast.AssignStmt)
	step, _ := list[len(list)-1].(*ast.IncDecStmt)
	if fill == nil || step == nil || !sameExpr(step.X, i) {
		return false
	}
	index, ok := fill.Lhs[0].(*ast.IndexExpr)
	return ok && sameExpr(index.Index, i) && !someType(l.info.TypeOf(index.X), is[*types.Map])
}

// constant returns the text of e if it is a constant, nil or an empty struct, and is "" otherwise.
func (l *mapLoop) constant(e ast.Expr) string {
	tv := l.info.Types[e]
	if tv.Value != nil {
		return tv.Value.ExactString()
	}
	if lit, ok := e.(*ast.CompositeLit); ok && len(lit.Elts) == 0 || tv.IsNil() {
		return types.ExprString(e)
	}
	return ""
}

// acceptsExtreme notes "if x > best { best = x }" as a maximum, and likewise a minimum.
func (l *mapLoop) acceptsExtreme(n *ast.IfStmt) bool {
	cond, _ := ast.Unparen(n.Cond).(*ast.BinaryExpr)
	if cond == nil || n.Init != nil || n.Else != nil || len(n.Body.List) != 1 {
		return false
	}
	set, _ := n.Body.List[0].(*ast.AssignStmt)
	if set == nil || set.Tok != token.ASSIGN || len(set.Lhs) != 1 || !isPlain(l.info.TypeOf(set.Lhs[0])) {
		return false
	}
	larger, smaller := cond.X, cond.Y
	switch cond.Op {
	case token.GTR, token.GEQ:
	case token.LSS, token.LEQ:
		larger, smaller = smaller, larger
	default:
		return false
	}
	best, x := set.Lhs[0], set.Rhs[0]
	switch {
	case l.variesByIteration(best):
		return false
	case sameExpr(larger, x) && sameExpr(smaller, best):
		return l.addUpdate(best, "max", 2)
	case sameExpr(smaller, x) && sameExpr(larger, best):
		return l.addUpdate(best, "min", 2)
	}
	return false
}
