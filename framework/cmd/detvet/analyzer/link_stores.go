package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// A store puts a value behind a reference, as *out = deck and ch <- deck do. All
// other names for that memory then lead to the value too: those of the caller, and
// the variable that the reference was taken from.

// defineStore notes that the value of holder gains the links that d finds.
func (c *checker) defineStore(u *unit, holder ast.Expr, d definition) {
	d.target, d.adds = ast.Unparen(holder), true
	if address, ok := d.target.(*ast.UnaryExpr); ok && address.Op == token.AND {
		find := d.find
		d.target, d.find = address.X, func() []link { return dereferenced(find()) }
	}
	c.define(u, c.rootVariable(d.target), &d)
	c.defineInOrigin(u, d)
}

// defineInOrigin passes d on to x, if it is made through p := &x or m := x.
func (c *checker) defineInOrigin(u *unit, d definition) {
	v := c.rootVariable(d.target)
	if field, hops := c.outermostField(d.target); field == "" && c.origins[v] != nil && isReference(v.Type()) {
		find := d.find
		d.find = func() []link { return wrappedBy(find(), hops) }
		c.defineStore(u, c.origins[v], d)
	}
}

// defineStoresOfCall notes what the call at cur may store behind its operands.
func (c *checker) defineStoresOfCall(u *unit, cur inspector.Cursor) {
	call := cur.Node().(*ast.CallExpr)
	if c.builtin(call) == "copy" && len(call.Args) == 2 && elementsHoldReference(c.info.TypeOf(call.Args[0])) {
		c.defineStore(u, &ast.IndexExpr{X: call.Args[0]}, definition{at: cur, find: func() []link { return dereferenced(c.linksOf(call.Args[1])) }})
	}
	for i, holder := range c.holders(call) {
		if holder != nil {
			c.defineStore(u, holder, definition{
				at:      cur,
				find:    func() []link { return c.storedByCall(call, i) },
				changes: func() bool { return sharing{Writes: c.changesOfCall(call)}.write(i).Hops > 0 },
			})
		}
	}
}

// holders returns the operands of call, with &x for a receiver whose address is
// taken, and nil for those behind which nothing can be stored.
func (c *checker) holders(call *ast.CallExpr) []ast.Expr {
	if c.builtin(call) != "" || c.isConversion(call) {
		return nil
	}
	holders := slices.Clone(c.operands(call))
	for i, e := range holders {
		t := c.info.TypeOf(e)
		if !holdsReference(t) || !elementsHoldReference(t) || is[*types.Signature](t.Underlying()) {
			holders[i] = nil
		} else if sel := c.method(call); i == 0 && sel != nil && !is[*types.Pointer](t.Underlying()) && c.takesPointer(sel) {
			holders[i] = &ast.UnaryExpr{OpPos: e.Pos(), Op: token.AND, X: e}
		}
	}
	return holders
}

// storedByCall returns the links that input number i of call gains.
func (c *checker) storedByCall(call *ast.CallExpr, i int) (links []link) {
	for _, callee := range c.possibleCallees(call) {
		if i < len(callee.Stores) {
			addLinks(&links, c.linksAtCall(call, callee.Stores[i]))
		}
	}
	return links
}

// storesInFields returns the writes that result from call storing a value behind a field.
func (c *checker) storesInFields(call *ast.CallExpr) (writes []linkedWrite) {
	for i, holder := range c.holders(call) {
		if holder == nil {
			continue
		}
		links := c.storedByCall(call, i)
		if address, ok := ast.Unparen(holder).(*ast.UnaryExpr); ok && address.Op == token.AND {
			holder, links = address.X, dereferenced(links)
		}
		writes = append(writes, c.storeInto(holder, holder.Pos(), links)...)
	}
	return writes
}

// addInputStores works out what u stores behind its inputs. What it stores in their
// fields is known from those fields.
func (c *checker) addInputStores(u *unit) {
	for _, d := range u.definitions {
		v := c.rootVariable(d.target)
		field, hops := c.outermostField(d.target)
		if isWhole(d) || field != "" || !isInput(v) || !isReference(v.Type()) {
			continue
		}
		if _, reassigned := c.reaching(v, d.at.Node().Pos(), isWhole); reassigned {
			continue
		}
		stored := c.stored[v]
		if addLinks(&stored, slices.DeleteFunc(wrappedBy(d.links, hops), func(l link) bool { return l.root == v })) {
			c.stored[v] = stored
			c.factCount++
		}
	}
}
