package analyzer

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Go may compute a*b + c with one rounding, and does on some CPUs, wherever its
// optimizer sees the product reach the sum: through variables, fields, pointers
// and inlined calls. Only a conversion forbids it. So each function is run once
// over cells, which say what unrounded products a value may be.
//
// This works on syntax because go/ssa drops the conversion of a float to its
// own type, which is the very thing to look for.

// floatFlow says what a function does with unrounded floats, were it inlined.
type floatFlow struct {
	Results *cell   // parts "0", "1" and so on
	Stores  []store // what it leaves behind its inputs
	Sums    []sum   // inputs that it adds or subtracts
}

type store struct {
	Input string // as in source
	Value *cell
}

type sum struct {
	Input string // as in source
	Where string
	Via   string // as in source
}

// A tracer runs one unit over cells.
type tracer struct {
	*checker
	unit    *unit
	state   *cell // one part for each variable; nil where no path leads
	frame   frame
	places  map[*types.Var]place    // inputs, and variables that point into another
	funcs   map[*types.Var]ast.Expr // variables that hold a known function
	entered []*ast.FuncLit
	stored  []string // inputs written through, as in source
	sums    []sum
}

// A frame is the function, or function literal, that is being run.
type frame struct {
	sig     *types.Signature
	results *cell
	exit    *cell // the state at its returns
	jumped  *cell // the state at the breaks and continues of the current statement
}

// traceFloats finds the fusions in u, and fills in u.Floats. Within a cycle of
// calls, the function entered first counts as one that is not inlined.
func (c *checker) traceFloats(u *unit) {
	if u.traced {
		return
	}
	u.traced = true
	t := &tracer{checker: c, unit: u, places: map[*types.Var]place{}, funcs: map[*types.Var]ast.Expr{}}
	if u.decl == nil {
		t.eval(u.code.Node().(ast.Expr))
		return
	}
	sig := c.signature(u)
	for i, v := range inputs(sig) {
		if c.holdsFloat(v.Type()) {
			name := strconv.Itoa(i)
			t.places[v] = place{path: []string{name}, input: true, shared: isReference(v.Type())}
			t.state = t.state.with([]string{name}, leaf(source{Input: name}))
		}
	}
	results := t.runBody(sig, u.decl.Body)
	if u.decl.Doc != nil && slices.ContainsFunc(u.decl.Doc.List, func(c *ast.Comment) bool { return c.Text == "//go:noinline" }) {
		return
	}
	u.Floats = floatFlow{Results: results.trimmed(), Sums: t.sums}
	slices.Sort(t.stored)
	for _, input := range t.stored {
		u.Floats.Stores = append(u.Floats.Stores, store{input, t.state.at(strings.Split(input, ".")...).trimmed()})
	}
}

// eval returns the sources of e, after noting the sums and stores within it.
func (t *tracer) eval(e ast.Expr) *cell {
	if e == nil || t.info.Types[e].Value != nil || t.info.Types[e].IsType() {
		return nil
	}
	v := t.evalAny(e)
	if v == nil || !t.holdsFloat(t.info.TypeOf(e)) {
		return nil
	}
	return v
}

func (t *tracer) evalAny(e ast.Expr) *cell {
	if v := t.variable(e); v != nil {
		return t.state.at(t.placeOf(v).path...)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return t.eval(e.X)
	case *ast.StarExpr:
		return t.eval(e.X)
	case *ast.UnaryExpr:
		// Negation included: -(a*b) + c fuses.
		return t.eval(e.X)
	case *ast.SelectorExpr:
		if s := t.info.Selections[e]; s != nil {
			return t.eval(e.X).at(fieldPath(s)...)
		}
	case *ast.IndexExpr:
		t.eval(e.Index)
		return t.eval(e.X).at(element)
	case *ast.SliceExpr:
		t.eval(e.Low)
		t.eval(e.High)
		t.eval(e.Max)
		return t.eval(e.X)
	case *ast.TypeAssertExpr:
		t.eval(e.X)
	case *ast.BinaryExpr:
		return t.operate(e.Op, e.OpPos, e.X, e.Y)
	case *ast.CompositeLit:
		return t.evalLiteral(e)
	case *ast.CallExpr:
		return t.evalCall(e)
	case *ast.FuncLit:
		before := t.state
		t.runLiteral(e, nil)
		t.state = join(before, t.state)
	}
	return nil
}

func (t *tracer) evalLiteral(lit *ast.CompositeLit) (out *cell) {
	typ := t.info.TypeOf(lit).Underlying()
	if p, ok := typ.(*types.Pointer); ok {
		typ = p.Elem().Underlying()
	}
	fields, _ := typ.(*types.Struct)
	for i, e := range lit.Elts {
		name := element
		if kv, ok := e.(*ast.KeyValueExpr); ok {
			if id, ok := kv.Key.(*ast.Ident); ok && fields != nil {
				name = id.Name
			} else {
				t.eval(kv.Key)
			}
			e = kv.Value
		} else if fields != nil {
			name = fields.Field(i).Name()
		}
		out = out.with([]string{name}, join(out.at(name), t.eval(e)))
	}
	return out
}

// operate returns the sources of "x op y". For ++ and --, y is nil.
func (t *tracer) operate(op token.Token, pos token.Pos, x, y ast.Expr) *cell {
	a, b := t.eval(x), t.eval(y)
	typ := t.info.TypeOf(x)
	if !mayBe(typ, inexact) || t.isAllowed(pos) {
		return nil
	}
	generic := is[*types.TypeParam](types.Unalias(typ))
	switch op {
	case token.ADD, token.SUB:
		t.add(join(a, b), sum{Where: t.where(pos)})
	case token.MUL, token.QUO:
		if mayBe(typ, types.IsComplex) {
			what := "complex arithmetic holds a float product that can fuse into a sum"
			t.addHazard(t.unit, pos, hazard{Rule: ruleFusion, What: what, Generic: generic})
			return nil
		}
		product := source{Noun: "product", Where: t.where(pos), Generic: generic, pos: pos}
		if op == token.QUO {
			// No CPU fuses a division, but one by a power of two becomes a product,
			// and inlining can make any variable such a constant.
			if divisor := t.info.Types[y].Value; divisor != nil && !isPowerOfTwo(divisor) {
				return nil
			}
			product.Noun = "quotient"
		}
		return leaf(product)
	}
	return nil
}

func isPowerOfTwo(v constant.Value) bool {
	f, _ := constant.Float64Val(constant.ToFloat(v))
	// As a float32, a constant that is merely close to a power of two becomes one.
	fraction, _ := math.Frexp(math.Abs(f))
	return float32(fraction) == 0.5 || float32(fraction) == 1
}

// add notes that v is an operand of the sum s.
func (t *tracer) add(v *cell, s sum) {
	for _, from := range v.sources() {
		if from.Input != "" {
			s.Input = from.Input
			if len(t.sums) < maxCells && !slices.ContainsFunc(t.sums, func(old sum) bool { return old.Input == s.Input }) {
				t.sums = append(t.sums, s)
			}
			continue
		}
		in := ""
		if s.Via != "" {
			in = " in " + strings.ReplaceAll(s.Via, " ", " -> ")
		}
		t.addHazard(t.unit, from.pos, hazard{
			Rule:    ruleFusion,
			What:    fmt.Sprintf("float %s can fuse into the sum%s at %s, on some CPUs only", from.Noun, in, s.Where),
			Where:   from.Where,
			Path:    strings.Fields(from.Via),
			Generic: from.Generic,
		})
	}
}
