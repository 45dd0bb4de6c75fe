package analyzer

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A keyReader reads the expressions of one comparison.
type keyReader struct {
	*checker
	sides []*types.Var // the two elements, or their indexes into list
	list  ast.Expr
}

// read returns the side whose element e is a part of, or nil, and which part.
func (r keyReader) read(e ast.Expr) (side *types.Var, key string) {
	switch e := r.resolve(e).(type) {
	case *ast.Ident:
		if r.list == nil && slices.Contains(r.sides, r.variable(e)) {
			return r.variable(e), wholeElement
		}
	case *ast.IndexExpr:
		x := ast.Unparen(e.X)
		if star, ok := x.(*ast.StarExpr); ok && r.list != nil && !is[*ast.StarExpr](r.list) {
			x = star.X
		}
		if r.list != nil && sameExpr(x, r.list) && slices.Contains(r.sides, r.variable(e.Index)) {
			return r.variable(e.Index), wholeElement
		}
		if i := r.info.Types[e.Index].Value; i != nil && someType(r.info.TypeOf(e.X), is[*types.Array]) {
			side, key = r.read(e.X)
			return side, key + "." + i.String()
		}
	case *ast.SelectorExpr:
		side, key = r.read(e.X)
		return side, key + "." + e.Sel.Name
	case *ast.StarExpr:
		return r.read(e.X)
	case *ast.UnaryExpr:
		return r.read(e.X)
	case *ast.SliceExpr:
		if e.Low == nil && e.High == nil {
			return r.read(e.X)
		}
	case *ast.CallExpr:
		if sel := r.method(e); sel != nil && len(e.Args) == 0 {
			return r.read(sel)
		}
		if r.isConversion(e) && keepsDistinct(r.info.TypeOf(e.Args[0]), r.info.TypeOf(e)) {
			return r.read(e.Args[0])
		}
	}
	return nil, ""
}

// keepsDistinct reports whether a conversion leaves different values different.
func keepsDistinct(from, to types.Type) bool {
	a, _ := from.Underlying().(*types.Basic)
	b, _ := to.Underlying().(*types.Basic)
	if a == nil || b == nil || a == b {
		return true
	}
	sizes := types.SizesFor("gc", "amd64")
	return a.Info()&b.Info()&types.IsInteger != 0 && sizes.Sizeof(a) <= sizes.Sizeof(b)
}

// An aspect is a value that is worked out from one of the two elements.
type aspect struct {
	side  *types.Var // nil if it needs both, or neither
	sides int        // how many of them it needs
	text  string     // the same for both sides
	key   string
	isKey bool // it is a part of the element, like a.name and unlike score[a]
}

func (r keyReader) aspectOf(e ast.Expr) (p aspect) {
	var text strings.Builder
	sides := map[*types.Var]bool{}
	r.writeText(e, &text, sides)
	p.text, p.sides = text.String(), len(sides)
	for side := range sides {
		if len(sides) == 1 {
			p.side = side
		}
	}
	if side, key := r.read(e); side != nil {
		p.key, p.isKey = key, true
	}
	return p
}

// writeText writes e with its variables resolved and both elements as "$". It adds the elements
// that it meets to sides.
func (r keyReader) writeText(e ast.Expr, text *strings.Builder, sides map[*types.Var]bool) {
	ast.Inspect(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			if v := r.variable(n); slices.Contains(r.sides, v) {
				sides[v] = true
				text.WriteString("$ ")
			} else if value := r.resolve(n); value != ast.Expr(n) {
				r.writeText(value, text, sides)
			} else {
				text.WriteString(n.Name + " ")
			}
		case *ast.CallExpr:
			if r.isConversion(n) && keepsDistinct(r.info.TypeOf(n.Args[0]), r.info.TypeOf(n)) {
				r.writeText(n.Args[0], text, sides)
				return false
			}
		case *ast.BasicLit:
			text.WriteString(n.Value + " ")
		case *ast.BinaryExpr:
			fmt.Fprint(text, n.Op, " ")
		case *ast.UnaryExpr:
			fmt.Fprint(text, n.Op, " ")
		}
		return true
	})
}

// pair returns the aspect that x is, if y is the same aspect of the other element.
func (r keyReader) pair(x, y ast.Expr) (aspect, bool) {
	a, b := r.aspectOf(x), r.aspectOf(y)
	return a, a.side != nil && b.side != nil && a.side != b.side && a.text == b.text
}
