package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// A linkedWrite is a change made through a value with the given links.
type linkedWrite struct {
	pos       token.Pos
	links     []link
	change    change
	writtenBy string // what makes the change, if the value is only handed to it here
}

// findSharing works out what is written through each input and field of the
// package, and what each function returns.
func (c *checker) findSharing() {
	for _, u := range c.units {
		c.findDefinitions(u)
		c.findFuncValues(u)
	}
	// The queue follows calls by name. Fields and other calls need further rounds.
	for before := -1; before != c.factCount; {
		before = c.factCount
		c.untilStable(func(u *unit) bool {
			before := c.factCount
			c.updateSharing(u)
			return c.factCount != before
		})
	}
}

func (c *checker) findFuncValues(u *unit) {
	for cur := range u.code.Preorder((*ast.FuncLit)(nil), (*ast.Ident)(nil)) {
		id, isName := cur.Node().(*ast.Ident)
		if _, called := callOf(cur); !called && (!isName || is[*types.Func](c.info.Uses[id])) {
			c.funcValues = append(c.funcValues, wholeName(cur).Node().(ast.Expr))
		}
	}
}

func (c *checker) updateSharing(u *unit) {
	for grew := true; grew; {
		grew = false
		for _, d := range u.definitions {
			grew = addLinks(&d.links, d.find()) || grew
			grew = d.fields != nil && d.findFields() || grew
		}
	}
	c.addInputStores(u)
	for cur := range u.code.Preorder() {
		if ret, ok := cur.Node().(*ast.ReturnStmt); ok {
			c.addResultLinks(cur, ret)
		}
		for _, w := range c.linkedWrites(cur) {
			// What is filled just once changes nothing that shows.
			if c.isAllowed(w.pos) || c.atStartup(&unit{}, cur) {
				continue
			}
			for _, l := range w.links {
				ch, reaches := w.change.onRoot(l)
				if !reaches || l.Global != "" || l.root.IsField() && c.atStartup(u, cur) {
					continue
				}
				ch = ch.join(c.written[l.root])
				if ch != c.written[l.root] {
					c.written[l.root] = ch
					c.factCount++
				}
			}
		}
	}
}

func (c *checker) addResultLinks(cur inspector.Cursor, ret *ast.ReturnStmt) {
	sig := c.enclosingSignature(cur)
	if c.results[sig] == nil {
		c.results[sig] = make([][]link, sig.Results().Len())
	}
	for i := range c.results[sig] {
		var links []link
		if len(ret.Results) > 0 {
			links = c.linksOfValue(ret.Results, i)
		} else if v := sig.Results().At(i); holdsReference(v.Type()) {
			links = c.linksOfLocal(v, ret.Pos())
		}
		if addLinks(&c.results[sig][i], numbered(links, sig)) {
			c.factCount++
		}
		c.addResultFields(sig, ret, i)
	}
}

// linkedWrites returns the writes of the node at cur, and not of those below it.
func (c *checker) linkedWrites(cur inspector.Cursor) (writes []linkedWrite) {
	through := func(e ast.Expr, links []link, ch change) {
		if ch.Hops > 0 && len(links) > 0 {
			writes = append(writes, linkedWrite{pos: e.Pos(), links: links, change: ch})
		}
	}
	assign := func(targets ...ast.Expr) {
		for _, target := range targets {
			if target != nil {
				pointer, _ := c.locate(target)
				through(target, pointer, change{Hops: 1})
			}
		}
	}
	useChannel := func(e ast.Expr) {
		if someType(c.info.TypeOf(e), is[*types.Chan]) {
			through(e, c.linksOf(e), change{Hops: 1})
		}
	}
	switch n := cur.Node().(type) {
	case *ast.AssignStmt:
		assign(n.Lhs...)
		for i, target := range n.Lhs {
			if !c.isUnsharedNext(cur, target, c.info.TypeOf(target)) {
				writes = append(writes, c.storeInto(target, n.Rhs[min(i, len(n.Rhs)-1)].Pos(), c.linksOfValue(n.Rhs, i))...)
			}
		}
	case *ast.IncDecStmt:
		assign(n.X)
	case *ast.RangeStmt:
		assign(n.Key, n.Value)
		useChannel(n.X)
	case *ast.SendStmt:
		useChannel(n.Chan)
		writes = append(writes, c.storeInto(n.Chan, n.Value.Pos(), wrapped(c.linksOf(n.Value)))...)
	case *ast.UnaryExpr:
		if n.Op == token.ARROW {
			useChannel(n.X)
		}
	case *ast.CompositeLit:
		for field, value := range c.fieldValues(n) {
			if !c.isFieldUnsharedNext(cur, field) {
				writes = append(writes, c.storeInField(field, value.Pos(), c.linksOf(value))...)
			}
		}
	case *ast.ReturnStmt:
		return c.returnsState(cur, n)
	case *ast.SelectorExpr:
		if _, called := callOf(cur); !called {
			through(n.X, c.linksOfBound(n), c.changeOfBound(n))
		}
	case *ast.CallExpr:
		changes := c.changesOfCall(n)
		if c.isCache(n) || c.isReadOnlyBuffer(cur) || !slices.ContainsFunc(changes, func(ch change) bool { return ch.Hops > 0 }) {
			return nil
		}
		writes = c.storesInFields(n)
		operands := c.operands(n)
		for i, links := range c.linksOfInputs(n) {
			through(operands[min(i, len(operands)-1)], links, sharing{Writes: changes}.write(i))
		}
	}
	return writes
}

// isCache takes a dependency's sync.Map for a cache; a marked package must say so.
func (c *checker) isCache(call *ast.CallExpr) bool {
	fn := c.callee(call)
	return !c.marked && fn != nil && strings.HasPrefix(fullName(fn), "sync.Map.")
}

// changeOfBound returns what the method value x.M does to x. It counts as called.
func (c *checker) changeOfBound(sel *ast.SelectorExpr) (ch change) {
	if s := c.info.Selections[sel]; s != nil && s.Kind() == types.MethodVal {
		for _, method := range c.possibleMethods(s.Recv(), s.Obj().(*types.Func)) {
			ch = ch.join(method.write(0))
		}
	}
	return ch
}

func (c *checker) linksOfBound(sel *ast.SelectorExpr) []link {
	if _, bound := c.function(sel); bound {
		return c.linksOfReceiver(sel)
	}
	return nil
}

// storeInto is [checker.storeInField] for the last field that target names.
func (c *checker) storeInto(target ast.Expr, pos token.Pos, links []link) []linkedWrite {
	var hops uint8
	for e, x := target, c.container(target); x != nil; e, x = x, c.container(x) {
		if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
			return c.storeInField(c.info.Selections[sel].Obj().(*types.Var), pos, wrappedBy(links, hops))
		}
		if isReference(c.info.TypeOf(x)) {
			hops = min(hops+1, maxHops)
		}
	}
	return nil
}

// storeInField returns the write that results when a field gains these links.
func (c *checker) storeInField(field *types.Var, pos token.Pos, links []link) []linkedWrite {
	field, links = field.Origin(), slices.Clone(links)
	if slices.ContainsFunc(links, func(l link) bool { return l.root == field && l.Up == 1 }) {
		// What comes from the same field was judged when it was first stored.
		links = slices.DeleteFunc(links, func(l link) bool { return l.Up == 1 && l.Global == "" })
	}
	if field.Pkg() == c.pass.Pkg && field.Exported() {
		held := c.fieldGlobals[field]
		addLinks(&held, slices.DeleteFunc(slices.Clone(links), func(l link) bool { return l.Global == "" }))
		c.fieldGlobals[field] = held
	}
	ch := c.written[field].join(c.summaryOf(field).Sharing.write(0))
	if ch.Hops == 0 || len(links) == 0 {
		return nil
	}
	return []linkedWrite{{pos, links, ch, "the field " + field.Name()}}
}

// returnsState is for a method of a game's rules, such as Init, whose result comes
// back to their Step by way of an interface.
func (c *checker) returnsState(cur inspector.Cursor, ret *ast.ReturnStmt) (writes []linkedWrite) {
	sig := c.enclosingSignature(cur)
	if sig.Recv() == nil || len(ret.Results) == 0 {
		return nil
	}
	rules := namedOf(sig.Recv().Type())
	if rules == nil {
		return nil
	}
	for method := range rules.Origin().Methods() {
		for param := range method.Signature().Params().Variables() {
			if ch := c.written[param]; method.Name() == "Step" && ch.Hops > 0 && types.Identical(param.Type(), sig.Results().At(0).Type()) {
				global := slices.DeleteFunc(slices.Clone(c.linksOfValue(ret.Results, 0)), func(l link) bool { return l.Global == "" })
				writes = append(writes, linkedWrite{ret.Results[0].Pos(), global, ch, "the state that Step gets"})
			}
		}
	}
	return writes
}
