package analyzer

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/ast/inspector"
)

// isHarmless reports whether this use of a listed function is a sound one.
func (c *checker) isHarmless(r rule, name inspector.Cursor) bool {
	cur, ok := callOf(name)
	if !ok {
		return false
	}
	switch call := cur.Node().(*ast.CallExpr); r {
	case ruleMapOrder:
		var from listSource
		if c.calls(call, "maps.Values", "golang.org/x/exp/maps.Values") {
			from.table = c.info.TypeOf(call.Args[0])
		}
		return c.useIgnoresOrder(cur, from)
	case ruleSort:
		// A marked package can just write slices.Sort; its dependencies cannot be told to.
		return !c.marked && slices.Contains(c.sortOf(call).keys, wholeElement)
	case ruleZone:
		return !c.calls(call, "time.Parse") && c.dropsZone(cur)
	case ruleUnicode:
		return c.needsOnlyASCII(cur)
	case ruleAddress:
		same, ok := parent(cur).Node().(*ast.BinaryExpr)
		return ok && (same.Op == token.EQL || same.Op == token.NEQ)
	case ruleMarshal:
		return c.marshalsInOrder(call)
	case rulePool:
		return c.startsEmpty(cur)
	case ruleLog:
		return c.logsToOutput(call)
	}
	return false
}

// dropsZone reports whether the time that the call at cur returns is used at once
// in a way for which its zone does not matter.
func (c *checker) dropsZone(cur inspector.Cursor) bool {
	sel, ok := parent(cur).Node().(*ast.SelectorExpr)
	if !ok {
		return false
	}
	if next, called := callOf(parent(cur)); called && matches("Add Round Truncate", sel.Sel.Name) {
		return c.dropsZone(next)
	}
	return matches("UTC In Unix* Sub After Before Compare Equal IsZero Nanosecond", sel.Sel.Name)
}

// needsOnlyASCII reports whether the call at cur gives the same answer with any
// Unicode tables. Which letters fold to those of ASCII does not change.
func (c *checker) needsOnlyASCII(cur inspector.Cursor) bool {
	call := cur.Node().(*ast.CallExpr)
	switch fn := c.callee(call); {
	case fn == nil || len(call.Args) == 0:
		return false
	case fn.Pkg().Path() == "regexp":
		for n := range ast.Preorder(call.Args[0]) {
			if e, ok := n.(ast.Expr); ok && strings.Contains(strings.ToLower(c.constantText(e)), `\p`) {
				return false
			}
		}
		return true
	case fn.Name() == "EqualFold":
		return slices.ContainsFunc(call.Args, c.isASCII)
	case len(call.Args) == 1 && c.isASCII(call.Args[0]):
		return true
	case fn.Name() != "ToLower" && fn.Name() != "ToUpper":
		return false
	}
	switch n := parent(cur).Node().(type) {
	case *ast.BinaryExpr:
		return (n.Op == token.EQL || n.Op == token.NEQ) && (c.isASCII(n.X) || c.isASCII(n.Y))
	case *ast.SwitchStmt:
		return !slices.ContainsFunc(n.Body.List, func(clause ast.Stmt) bool {
			return slices.ContainsFunc(clause.(*ast.CaseClause).List, func(e ast.Expr) bool { return !c.isASCII(e) })
		})
	}
	return false
}

// constantText returns the value of a constant string or rune, and otherwise "".
func (c *checker) constantText(e ast.Expr) string {
	switch v := c.info.Types[e].Value; {
	case v == nil:
	case v.Kind() == constant.String:
		return constant.StringVal(v)
	case v.Kind() == constant.Int:
		r, _ := constant.Int64Val(v)
		return string(rune(r))
	}
	return ""
}

func (c *checker) isASCII(e ast.Expr) bool {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && c.info.Types[e].Value == nil {
		if fn := c.callee(call); fn != nil {
			return matches("strconv.Itoa strconv.Format* math/big.*.String encoding/hex.EncodeToString", fullName(fn))
		}
		return c.isConversion(call) && c.isASCII(call.Args[0])
	}
	return c.info.Types[e].Value != nil && !strings.ContainsFunc(c.constantText(e), func(r rune) bool { return r > unicode.MaxASCII })
}

// marshalsInOrder reports whether call, of protobuf or JSON v2, sets the option
// Deterministic or is seen to write no map.
func (c *checker) marshalsInOrder(call *ast.CallExpr) bool {
	isTrue := func(e ast.Expr) bool { v := c.info.Types[e].Value; return v != nil && v.String() == "true" }
	for _, operand := range c.operands(call) {
		for n := range ast.Preorder(c.resolve(operand)) {
			switch n := n.(type) {
			case *ast.KeyValueExpr:
				if types.ExprString(n.Key) == "Deterministic" && isTrue(n.Value) {
					return true
				}
			case *ast.CallExpr:
				if fn := c.callee(n); fn != nil && fn.Name() == "Deterministic" && len(n.Args) == 1 && isTrue(n.Args[0]) {
					return true
				}
			}
		}
	}
	// What is written is the last input, but for a list of options.
	sig := c.info.TypeOf(call.Fun).(*types.Signature)
	last := sig.Params().Len() - 1
	if sig.Variadic() {
		last--
	}
	isMap := func(t types.Type) bool { return is[*types.Map](t.Underlying()) || types.IsInterface(t) }
	return last < len(call.Args) && !mayHold(c.info.TypeOf(call.Args[last]), isMap, map[types.Type]bool{})
}

// mayHold reports whether a type in t is wanted. It looks at the exported fields
// only, as a marshaler does.
func mayHold(t types.Type, wanted func(types.Type) bool, seen map[types.Type]bool) bool {
	if seen[t] {
		return false
	}
	if wanted(t) {
		return true
	}
	seen[t] = true
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for field := range u.Fields() {
			if (field.Exported() || field.Embedded()) && mayHold(field.Type(), wanted, seen) {
				return true
			}
		}
	case interface{ Elem() types.Type }:
		return mayHold(u.Elem(), wanted, seen)
	}
	return false
}

// decodesTime reports whether call, of a JSON or XML decoder, fills a time.Time. That
// gets the machine's zone, if the text has the same offset.
func (c *checker) decodesTime(call *ast.CallExpr) bool {
	fn := c.callee(call)
	if fn == nil || !matches("encoding/json.* encoding/xml.* encoding/json/v2.* "+jsonV2+".*", fullName(fn)) || !matches("Unmarshal* Decode*", fn.Name()) {
		return false
	}
	isTime := func(t types.Type) bool { return types.TypeString(types.Unalias(t), nil) == "time.Time" }
	return slices.ContainsFunc(call.Args, func(e ast.Expr) bool { return mayHold(c.info.TypeOf(e), isTime, map[types.Type]bool{}) })
}

// logsToOutput reports whether call makes a logger that the game cannot read back.
func (c *checker) logsToOutput(call *ast.CallExpr) bool {
	return isOutput(c.variable(call.Args[0])) || !someType(c.info.TypeOf(call.Args[0]), is[*types.Pointer])
}

// isReadOnlyBuffer reports whether the call at cur is a bytes.NewBuffer that is
// handed straight to a function as a reader.
func (c *checker) isReadOnlyBuffer(cur inspector.Cursor) bool {
	call := cur.Node().(*ast.CallExpr)
	user, ok := parent(cur).Node().(*ast.CallExpr)
	if !ok || !c.calls(call, "bytes.NewBuffer") {
		return false
	}
	sig, ok := c.info.TypeOf(user.Fun).(*types.Signature)
	i := slices.Index(user.Args, ast.Expr(call))
	return ok && 0 <= i && i < sig.Params().Len() && types.TypeString(sig.Params().At(i).Type(), nil) == "io.Reader"
}

// staysAnAddress reports whether the uintptr at cur is only a step on the way to
// another pointer.
func (c *checker) staysAnAddress(cur inspector.Cursor) bool {
	for around := range cur.Enclosing((*ast.CallExpr)(nil)) {
		if c.info.TypeOf(around.Node().(ast.Expr)) == types.Typ[types.UnsafePointer] {
			return true
		}
	}
	return false
}
