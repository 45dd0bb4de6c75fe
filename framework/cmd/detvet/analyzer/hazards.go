package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// A reference links two units of one package through a name in the code.
type reference struct {
	at inspector.Cursor
	to *unit
}

// scan finds the hazards that u holds itself or takes from other packages.
func (c *checker) scan(u *unit) {
	for cur := range u.code.Preorder() {
		switch n := cur.Node().(type) {
		case *ast.Ident:
			c.scanName(u, cur)
		case *ast.CallExpr:
			c.scanCall(u, cur)
		case *ast.GoStmt:
			c.addHazard(u, n.Pos(), hazard{Rule: ruleGoroutine, What: "go starts a goroutine"})
		case *ast.SelectStmt:
			c.addHazard(u, n.Pos(), hazard{Rule: ruleSelect, What: "select depends on timing and chance"})
		case *ast.RangeStmt:
			if someType(c.info.TypeOf(n.X), is[*types.Map]) && !c.loopIgnoresOrder(cur, n.X, n.Key) {
				c.addHazard(u, n.Pos(), hazard{Rule: ruleMapOrder, What: "range over a map runs in random order", Advice: c.adviceOnTies(u, cur)})
			}
		}
		c.scanGlobals(u, cur)
	}
}

// scanCall finds the hazards that lie in what a call is given.
func (c *checker) scanCall(u *unit, cur inspector.Cursor) {
	call := cur.Node().(*ast.CallExpr)
	switch b := c.builtin(call); {
	case matches("Alignof Offsetof Sizeof", b):
		c.addHazard(u, call.Pos(), listedHazard(rulePlatform, "unsafe."+b))
	case c.isConversion(call):
		if c.info.TypeOf(call.Args[0]) == types.Typ[types.UnsafePointer] && mayBe(c.info.TypeOf(call), types.IsInteger) && !c.staysAnAddress(cur) {
			c.addHazard(u, call.Pos(), listedHazard(ruleAddress, "converting a pointer"))
		}
	case c.decodesTime(call):
		h := listedHazard(ruleZone, "decoding a time.Time")
		h.Advice = "decode a string, and use time.ParseInLocation with time.UTC"
		c.addHazard(u, call.Pos(), h)
	case c.calls(call, "maps.DeleteFunc", "maps.EqualFunc") && !c.callbackIgnoresOrder(cur):
		c.addHazard(u, call.Pos(), hazard{Rule: ruleMapOrder, What: displayName(c.callee(call)) + " calls its function in random order"})
	default:
		c.scanPrinting(u, cur)
	}
}

// scanName counts any mention of a function as a call, since a function value
// cannot be followed to the place where it is called.
func (c *checker) scanName(u *unit, cur inspector.Cursor) {
	id := cur.Node().(*ast.Ident)
	obj := c.mentioned(id)
	if obj == nil || c.isAllowed(id.Pos()) {
		return
	}
	if to := c.unitOf[obj]; to != nil {
		u.callees = append(u.callees, reference{cur, to})
		return
	}
	if r := c.summaryOf(obj).rule; r != ruleNone && !c.isHarmless(r, cur) && (r != ruleGlobal || !c.runsAtStartup(u, cur)) {
		h := listedHazard(r, displayName(obj))
		if r == ruleMapOrder {
			h.Advice = c.adviceOnTies(u, cur)
		}
		c.addHazard(u, id.Pos(), h)
	}
	u.Reads = append(u.Reads, c.summaryOf(obj).Reads...)
	for _, h := range c.summaryOf(obj).Hazards {
		if h, ok := c.inherit(u, cur, h); ok {
			c.addHazard(u, id.Pos(), h.through(displayName(obj)))
		}
	}
}

// inherit returns a hazard of whatever name mentions as it holds for u, if it does.
func (c *checker) inherit(u *unit, name inspector.Cursor, h hazard) (hazard, bool) {
	if h.Rule == ruleGlobal && c.runsAtStartup(u, name) {
		return h, false
	}
	if !h.Generic {
		return h, true
	}
	args := c.typeArguments(name.Node().(*ast.Ident))
	h.Generic = slices.ContainsFunc(args, is[*types.TypeParam])
	return h, slices.ContainsFunc(args, c.holdsFloat)
}

// addHazard records a hazard of u, and reports it at pos if the package is marked.
func (c *checker) addHazard(u *unit, pos token.Pos, h hazard) {
	if c.isAllowed(pos) {
		return
	}
	if h.Where == "" {
		h.Where = c.where(pos)
	}
	u.add(h)
	if key := (finding{pos, h.Rule}); c.marked && c.findings[key] == "" {
		c.findings[key] = h.message()
	}
}

// add keeps the best hazard of each rule, and reports whether h is that.
func (u *unit) add(h hazard) bool {
	i := slices.IndexFunc(u.Hazards, func(old hazard) bool { return old.Rule == h.Rule })
	if i < 0 {
		u.Hazards = append(u.Hazards, h)
		return true
	}
	old := u.Hazards[i]
	better := old.Generic && !h.Generic || old.Generic == h.Generic && len(h.Path) < len(old.Path)
	if better {
		u.Hazards[i] = h
	}
	return better
}

// propagate passes hazards up to callers within the package, for the sake of
// importers. It reports nothing: each cause already has its finding.
func (c *checker) propagate() {
	c.untilStable(func(u *unit) (changed bool) {
		for _, ref := range u.callees {
			for _, h := range ref.to.Hazards {
				if h, ok := c.inherit(u, ref.at, h); ok && u.add(h.through(ref.to.name)) {
					changed = true
				}
			}
		}
		for _, initializer := range u.initializers {
			for _, h := range initializer.Hazards {
				if h.Rule != ruleGlobal && !h.Generic && u.add(h.through(initializer.name)) {
					changed = true
				}
			}
		}
		return changed
	})
}

// untilStable updates every unit, and then again each unit that mentions one
// that has changed, so that a long chain of calls costs no more than its length.
func (c *checker) untilStable(update func(*unit) (changed bool)) {
	queue := slices.Clone(c.units)
	settled := map[*unit]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		u := queue[0]
		settled[u] = true
		if !update(u) {
			continue
		}
		for _, ref := range u.callers {
			if settled[ref.to] {
				settled[ref.to] = false
				queue = append(queue, ref.to)
			}
		}
	}
}
