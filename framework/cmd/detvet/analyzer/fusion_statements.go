package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// A place is a path into the state. A pointer and what it points to are one place.
type place struct {
	path   []string
	input  bool // it starts at an input of the function
	shared bool // it lies behind a pointer or slice
}

func (p place) extend(names ...string) place {
	p.path = slices.Concat(p.path, names)
	return p
}

func (t *tracer) placeOf(v *types.Var) place {
	if p, ok := t.places[v]; ok {
		return p
	}
	// Grouping variables by position lets the branches of a long function share most of the state.
	group, name := "@"+strconv.Itoa(int(v.Pos())/2048), v.Name()+"@"+strconv.Itoa(int(v.Pos()))
	return place{path: []string{group, name}}
}

// fieldPath returns the fields that a selector passes, embedded ones included.
// For a method, they lead to its receiver.
func fieldPath(s *types.Selection) (path []string) {
	indices := s.Index()
	if s.Kind() != types.FieldVal {
		indices = indices[:len(indices)-1]
	}
	typ := s.Recv()
	for _, i := range indices {
		if p, ok := typ.Underlying().(*types.Pointer); ok {
			typ = p.Elem()
		}
		fields, ok := typ.Underlying().(*types.Struct)
		if !ok {
			break
		}
		path = append(path, fields.Field(i).Name())
		typ = fields.Field(i).Type()
	}
	return path
}

// locate returns the place that e names or points to.
func (t *tracer) locate(e ast.Expr) (p place, ok bool) {
	e = ast.Unparen(e)
	if v := t.variable(e); v != nil {
		return t.placeOf(v), t.holdsFloat(v.Type())
	}
	if addr, ok := e.(*ast.UnaryExpr); ok && addr.Op == token.AND {
		return t.locate(addr.X)
	}
	x := t.container(e)
	if x == nil {
		return place{}, false
	}
	p, ok = t.locate(x)
	switch e := e.(type) {
	case *ast.SelectorExpr:
		p = p.extend(fieldPath(t.info.Selections[e])...)
	case *ast.IndexExpr:
		p = p.extend(element)
	}
	p.shared = p.shared || isReference(t.info.TypeOf(e))
	return p, ok && !someType(t.info.TypeOf(x), is[*types.Map])
}

func (t *tracer) store(p place, v *cell) {
	if len(p.path) > maxDepth {
		return
	}
	if slices.Contains(p.path, element) {
		// The other elements keep what they had.
		v = join(t.state.at(p.path...), v)
	}
	t.state = t.state.with(p.path, v)
	if p.input && p.shared && len(t.stored) < maxSources {
		if name := strings.Join(p.path, "."); !slices.Contains(t.stored, name) {
			t.stored = append(t.stored, name)
		}
	}
}

// assign gives target the value v, of the expression from if there is just one.
func (t *tracer) assign(target, from ast.Expr, v *cell) {
	if name := t.variable(target); name != nil {
		if someType(name.Type(), is[*types.Signature]) {
			t.funcs[name] = t.knownFunction(from)
		}
		if isReference(name.Type()) {
			if p, ok := t.locate(from); ok {
				t.places[name] = p
				return
			}
			delete(t.places, name)
		}
	}
	if p, ok := t.locate(target); ok && t.holdsFloat(t.info.TypeOf(target)) {
		t.store(p, v)
	}
}

// knownFunction returns e if it is a function literal, a function's name or a
// variable's method, and otherwise nil.
func (t *tracer) knownFunction(e ast.Expr) ast.Expr {
	if _, ok := e.(*ast.FuncLit); ok || e == nil {
		return e
	}
	call := &ast.CallExpr{Fun: e}
	if sel := t.method(call); t.callee(call) == nil || sel != nil && t.variable(sel.X) == nil {
		return nil
	}
	return e
}

func (t *tracer) assignAll(targets, from []ast.Expr) {
	values := t.evalAll(from)
	for i, target := range targets {
		if t.container(target) != nil {
			t.eval(target)
		}
		var e ast.Expr
		var v *cell
		if len(from) == len(targets) {
			e = from[i]
		}
		if i < len(values) {
			v = values[i]
		}
		t.assign(target, e, v)
	}
}

func (t *tracer) runAll(list []ast.Stmt) {
	for _, s := range list {
		t.run(s)
	}
}

func (t *tracer) run(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.BlockStmt:
		t.runAll(s.List)
	case *ast.LabeledStmt:
		t.run(s.Stmt)
	case *ast.ExprStmt:
		t.eval(s.X)
	case *ast.GoStmt:
		t.eval(s.Call)
	case *ast.DeferStmt:
		before := t.state
		t.eval(s.Call)
		t.state = join(before, t.state)
	case *ast.SendStmt:
		t.evalAll([]ast.Expr{s.Chan, s.Value})
	case *ast.DeclStmt:
		t.declare(s.Decl.(*ast.GenDecl))
	case *ast.IncDecStmt:
		t.assign(s.X, nil, t.operate(token.ADD, s.TokPos, s.X, nil))
	case *ast.AssignStmt:
		if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
			t.assignAll(s.Lhs, s.Rhs)
		} else {
			t.assign(s.Lhs[0], nil, t.operate(s.Tok-token.ADD_ASSIGN+token.ADD, s.TokPos, s.Lhs[0], s.Rhs[0]))
		}
	case *ast.ReturnStmt:
		t.leave(s)
	case *ast.BranchStmt:
		if s.Tok == token.BREAK || s.Tok == token.CONTINUE {
			t.frame.jumped, t.state = join(t.frame.jumped, t.state), nil
		}
	case *ast.IfStmt:
		t.run(s.Init)
		t.eval(s.Cond)
		before := t.state
		t.run(s.Body)
		then := t.state
		t.state = before
		t.run(s.Else)
		t.state = join(then, t.state)
	case *ast.ForStmt:
		t.run(s.Init)
		t.eval(s.Cond)
		t.branch([]ast.Stmt{&ast.BlockStmt{List: []ast.Stmt{s.Body, s.Post}}})
	case *ast.RangeStmt:
		t.assign(s.Value, &ast.IndexExpr{X: s.X}, t.eval(s.X).at(element))
		t.branch([]ast.Stmt{s.Body})
	case *ast.SwitchStmt:
		t.run(s.Init)
		t.eval(s.Tag)
		t.branch(s.Body.List)
	case *ast.TypeSwitchStmt:
		t.run(s.Init)
		t.run(s.Assign)
		t.branch(s.Body.List)
	case *ast.SelectStmt:
		t.branch(s.Body.List)
	case *ast.CaseClause:
		t.evalAll(s.List)
		t.runAll(s.Body)
	case *ast.CommClause:
		t.run(s.Comm)
		t.runAll(s.Body)
	}
}

// branch runs each choice from the current state. A loop is a choice too, and
// is run once: the compiler fuses nothing from one round into the next.
func (t *tracer) branch(choices []ast.Stmt) {
	before, after, outer := t.state, t.state, t.frame.jumped
	t.frame.jumped = nil
	for _, s := range choices {
		t.state = before
		t.run(s)
		after = join(after, t.state)
	}
	t.state = join(after, t.frame.jumped)
	t.frame.jumped = outer
}

func (t *tracer) declare(decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		if spec, ok := spec.(*ast.ValueSpec); ok && decl.Tok == token.VAR {
			names := make([]ast.Expr, len(spec.Names))
			for i, name := range spec.Names {
				names[i] = name
			}
			t.assignAll(names, spec.Values)
		}
	}
}

func (t *tracer) leave(s *ast.ReturnStmt) {
	values := t.evalAll(s.Results)
	if len(s.Results) == 0 {
		for v := range t.frame.sig.Results().Variables() {
			values = append(values, t.state.at(t.placeOf(v).path...))
		}
	}
	var results *cell
	for i, v := range values {
		results = results.with([]string{strconv.Itoa(i)}, v)
	}
	t.frame.results = join(t.frame.results, results)
	t.frame.exit, t.state = join(t.frame.exit, t.state), nil
}
