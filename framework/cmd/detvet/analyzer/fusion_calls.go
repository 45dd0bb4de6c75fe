package analyzer

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// maxLiterals bounds how deeply calls of function literals are run within each other.
const maxLiterals = 3

func (t *tracer) evalCall(call *ast.CallExpr) *cell {
	if t.isConversion(call) {
		v := t.eval(call.Args[0])
		if mayBe(t.info.TypeOf(call), inexact) {
			return nil
		}
		// The conversion of a struct or an array rounds nothing.
		return v
	}
	if name := t.builtin(call); name != "" {
		return t.evalBuiltin(name, call)
	}
	if known := t.funcs[t.variable(call.Fun)]; known != nil {
		direct := *call
		direct.Fun = known
		call = &direct
	}
	var results *cell
	if lit, ok := ast.Unparen(call.Fun).(*ast.FuncLit); ok {
		args := t.evalOperands(call, t.info.TypeOf(lit).(*types.Signature))
		if len(t.entered) < maxLiterals || t.isNested(lit) {
			results = t.runLiteral(lit, args)
		}
	} else if fn := t.callee(call); fn != nil {
		results = t.inline(call, fn)
	} else {
		t.eval(call.Fun)
		t.evalAll(call.Args)
	}
	if sig, ok := t.info.TypeOf(call.Fun).Underlying().(*types.Signature); ok && sig.Results().Len() == 1 {
		return results.at("0")
	}
	return results
}

// isNested reports whether lit stands within the literal that is being run.
func (t *tracer) isNested(lit *ast.FuncLit) bool {
	outer := t.entered[len(t.entered)-1]
	return outer.Pos() < lit.Pos() && lit.End() <= outer.End()
}

func (t *tracer) evalBuiltin(name string, call *ast.CallExpr) (out *cell) {
	args := t.evalAll(call.Args)
	switch name {
	case "append":
		for i, v := range args {
			if i > 0 && !call.Ellipsis.IsValid() {
				v = (*cell)(nil).with([]string{element}, v)
			}
			out = join(out, v)
		}
	case "complex", "real", "imag", "new":
		for _, v := range args {
			out = join(out, v)
		}
	case "panic":
		t.state = nil
	}
	return out
}

// evalAll returns one cell for each value of list, which may be one call with several results.
func (t *tracer) evalAll(list []ast.Expr) (values []*cell) {
	for _, e := range list {
		v := t.eval(e)
		tuple, ok := t.info.TypeOf(e).(*types.Tuple)
		if _, isCall := ast.Unparen(e).(*ast.CallExpr); !ok || !isCall {
			values = append(values, v)
			continue
		}
		for i := range tuple.Len() {
			values = append(values, v.at(strconv.Itoa(i)))
		}
	}
	return values
}

// evalOperands returns a call's inputs as the parts "0", "1" and so on.
func (t *tracer) evalOperands(call *ast.CallExpr, sig *types.Signature) (args *cell) {
	var values []*cell
	if sel := t.method(call); sel != nil {
		values = append(values, t.evalAny(sel))
	}
	values = append(values, t.evalAll(call.Args)...)
	last := len(inputs(sig)) - 1
	for i, v := range values {
		path := []string{strconv.Itoa(i)}
		if i >= last && sig.Variadic() && !call.Ellipsis.IsValid() {
			path = []string{strconv.Itoa(last), element}
		}
		args = args.with(path, join(args.at(path...), v))
	}
	return args
}

// inline applies the summary of fn, and returns its results. Any function
// counts as inlined: the compiler's budget moves with releases and profiles.
func (t *tracer) inline(call *ast.CallExpr, fn *types.Func) *cell {
	args := t.evalOperands(call, fn.Signature())
	u := t.unitOf[fn]
	if u != nil {
		t.traceFloats(u)
	}
	if t.isAllowed(call.Lparen) {
		return nil
	}
	via := func(rest string) string {
		if u != nil && rest == "" {
			return ""
		}
		return strings.TrimSpace(displayName(fn) + " " + rest)
	}
	bind := func(s source) *cell {
		if s.Input != "" {
			return args.at(strings.Split(s.Input, ".")...)
		}
		if u == nil {
			s.Via, s.pos = via(s.Via), call.Lparen
		}
		s.Generic = s.Generic && t.unit.decl != nil && isGeneric(t.signature(t.unit))
		return leaf(s)
	}
	flow := t.summaryOf(fn).Floats
	for _, s := range flow.Sums {
		t.add(bind(source{Input: s.Input}), sum{Where: s.Where, Via: via(s.Via)})
	}
	operands := t.operands(call)
	for _, s := range flow.Stores {
		path := strings.Split(s.Input, ".")
		i, _ := strconv.Atoi(path[0])
		if i >= len(operands) {
			continue
		}
		target := operands[i]
		if sel := t.method(call); sel != nil && i == 0 {
			target = sel
		}
		if p, ok := t.locate(target); ok {
			t.store(p.extend(path[1:]...), s.Value.rewrite(bind))
		}
	}
	return flow.Results.rewrite(bind)
}

func isGeneric(sig *types.Signature) bool {
	return sig.TypeParams().Len() > 0 || sig.RecvTypeParams().Len() > 0
}

// runLiteral runs lit in the current state, as it shares its variables.
func (t *tracer) runLiteral(lit *ast.FuncLit, args *cell) *cell {
	if slices.Contains(t.entered, lit) {
		return nil
	}
	t.entered = append(t.entered, lit)
	defer func() { t.entered = t.entered[:len(t.entered)-1] }()
	sig := t.info.TypeOf(lit).(*types.Signature)
	for i, v := range inputs(sig) {
		t.store(t.placeOf(v), args.at(strconv.Itoa(i)))
	}
	return t.runBody(sig, lit.Body)
}

// runBody returns a function's results, and leaves the state as it is after the call.
func (t *tracer) runBody(sig *types.Signature, body *ast.BlockStmt) *cell {
	outer := t.frame
	t.frame = frame{sig: sig}
	t.run(body)
	results := t.frame.results
	t.state = join(t.state, t.frame.exit)
	t.frame = outer
	return results
}
