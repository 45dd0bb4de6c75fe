package analyzer

import (
	"go/ast"
	"go/types"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// printVerb matches one verb of a format, with its flags, width and argument index.
var printVerb = regexp.MustCompile(`%([-+# 0-9.*]*)(?:\[(\d+)\])?(.)`)

// scanPrinting finds the text from package fmt that holds an address, or depends on
// Unicode tables. Text that is only for people passes, as does %q in a String method.
func (c *checker) scanPrinting(u *unit, cur inspector.Cursor) {
	call := cur.Node().(*ast.CallExpr)
	fn := c.callee(call)
	if fn == nil || !matches("fmt.Sprint* fmt.Append* fmt.Fprint*", fullName(fn)) || c.isForPeople(cur) {
		return
	}
	first := min(fn.Signature().Params().Len()-1, len(call.Args))
	args := call.Args[first:]
	if call.Ellipsis.IsValid() {
		args = nil
	}
	format := strings.Repeat("%v", len(args))
	if strings.HasSuffix(fn.Name(), "f") {
		format = c.constantText(call.Args[first-1])
	}
	next := 0
	for _, m := range printVerb.FindAllStringSubmatch(format, -1) {
		flags, verb := m[1], m[3]
		next += strings.Count(flags, "*")
		if m[2] != "" {
			index, _ := strconv.Atoi(m[2]) // too large a one names no argument
			next = index - 1
		}
		if verb == "%" {
			continue
		}
		var arg ast.Expr
		if 0 <= next && next < len(args) {
			arg = args[next]
		}
		next++
		switch t := c.info.TypeOf(arg); {
		case verb == "p":
			c.addHazard(u, call.Pos(), listedHazard(ruleAddress, "the verb %p"))
		case verb == "q" && !strings.Contains(flags, "+") && (arg == nil || !c.isASCII(arg)) && !matches("String GoString", u.object.Name()):
			h := listedHazard(ruleUnicode, "the verb %q")
			h.Advice = "use %+q, which escapes all but ASCII"
			c.addHazard(u, call.Pos(), h)
		case verb != "T" && t != nil && showsAddress(t, true, true, map[types.Type]bool{}):
			c.addHazard(u, call.Pos(), listedHazard(ruleAddress, "printing a "+types.TypeString(t, (*types.Package).Name)))
		}
	}
}

// isForPeople reports whether the text of the call at cur goes straight to standard
// output, a panic, an error or a log.
func (c *checker) isForPeople(cur inspector.Cursor) bool {
	if args := cur.Node().(*ast.CallExpr).Args; len(args) > 0 && isOutput(c.variable(args[0])) {
		return true
	}
	for around := range cur.Parent().Enclosing((*ast.CallExpr)(nil), (*ast.FuncLit)(nil), (*ast.FuncDecl)(nil)) {
		switch n := around.Node().(type) {
		case *ast.FuncDecl:
			return n.Recv != nil && n.Name.Name == "Error"
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			fn := c.callee(n)
			if c.builtin(n) == "panic" || fn != nil && matches("errors.New fmt.Errorf fmt.Print* log.* log/slog.*", fullName(fn)) {
				return true
			}
		}
	}
	return false
}

// showsAddress reports whether fmt prints an address for some values of type t. It
// looks behind a pointer only at the top, and calls no method of an unexported field.
func showsAddress(t types.Type, top, exported bool, seen map[types.Type]bool) bool {
	if seen[t] || exported && printsItself(t) {
		return false
	}
	seen[t] = true
	defer delete(seen, t)
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Kind() == types.UnsafePointer
	case *types.Chan, *types.Signature:
		return true
	case *types.Pointer:
		switch u.Elem().Underlying().(type) {
		case *types.Struct, *types.Array, *types.Slice, *types.Map:
			return !top || showsAddress(u.Elem(), false, exported, seen)
		}
		return true
	case *types.Struct:
		for field := range u.Fields() {
			if showsAddress(field.Type(), false, exported && field.Exported(), seen) {
				return true
			}
		}
	case *types.Map:
		// Keys that are pointers are put in the order of their addresses.
		return is[*types.Pointer](u.Key().Underlying()) || showsAddress(u.Key(), false, exported, seen) || showsAddress(u.Elem(), false, exported, seen)
	case interface{ Elem() types.Type }:
		return showsAddress(u.Elem(), false, exported, seen)
	}
	return false
}

func printsItself(t types.Type) bool {
	for method := range types.NewMethodSet(t).Methods() {
		if matches("String Error Format", method.Obj().Name()) {
			return true
		}
	}
	return false
}
