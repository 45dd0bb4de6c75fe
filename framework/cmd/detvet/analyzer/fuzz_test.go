package analyzer_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/analysis"

	"github.com/minigame/minigame/framework/cmd/detvet/analyzer"
)

// FuzzAnalyzer holds that any valid package gets the same findings twice, with no panic.
func FuzzAnalyzer(f *testing.F) {
	for _, seed := range []string{
		"func f(a, b float32) float32 { c := a * b //minigame:allow why\n return c - a/b }",
		"type v struct{ x float64; n *v }; func (p *v) f(k ...float64) { p.n.x *= k[0]; p = p.n; (*v).f(p.n, p.x+1) }",
		"func f[T ~float32, M ~map[int]T](m M) (s T) { for k, v := range m { s += v * v; delete(m, k) }; return }",
		"var a, b = g(); var _ = a; func g() (int, []int) { return 0, nil }; func init() { a, b = g(); copy(b, b) }",
		"func h() (map[int]int, int) { return nil, 0 }; func f(m map[int]int) { for range m { delete(h()) }; for k := range m { delete(h()); _ = k } }",
		"func f(c chan float64, x any) { v, ok := <-c; switch y := x.(type) { case float64: v = y * y }; select { case c <- v + 1: _ = ok } }",
		"type s func() s; func f(g s) { var h func(); h = func() { h(); g = g() }; go h(); defer func() {}() }",
		"func f(m map[int]int) (l []int) { i := 0; a: for k := range m { if k > i { continue a }; l[i] = k; i++ }; goto a }",
		"type t struct{ f []int }; func f() { y := t{}; for { x := t{f: y.f}; y = t{f: x.f}; y.f[0] = 1 } }",
		"type e struct{ *n }; type n struct{ l []*n }; func (p *n) m() *n { p.l = append(p.l, p); return p.l[0] }; var g e; func f() { h := g.m; e.m(g).l[0] = h() }",
		"type i interface{ m(...[]int) }; func f[S ~[]E, E any, T ~struct{ a S }](s S, x i) (T, any) { x.m(nil, nil); copy(s, s[1:2:2]); return T{a: s}, new(s) }",
		"var c = func() func() int { n := 0; return func() int { n++; return n } }(); func l(a, b *struct{ id int }) int { return l(b, a) + a.id - b.id }",
		"func _(); func _() { var _, _ = 1, 2.5; _ = [...]*struct{ x float32 }{{1}, 2: {x: 2}}; _ = real(1i) }",
	} {
		if _, ok := analyze(f, seed); !ok {
			f.Fatalf("this seed is not valid Go: %s", seed)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, code string) {
		first, _ := analyze(t, code)
		second, _ := analyze(t, code)
		if diff := cmp.Diff(first, second); diff != "" {
			t.Errorf("findings differ between runs:\n%s", diff)
		}
	})
}

// analyze returns the findings in a marked package with no imports, if code is valid.
func analyze(t testing.TB, code string) (findings []analysis.Diagnostic, valid bool) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", "//minigame:deterministic\npackage p\n"+code, parser.ParseComments)
	if err != nil {
		return nil, false
	}
	info := &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Instances:  map[*ast.Ident]types.Instance{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Implicits:  map[ast.Node]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	pkg, err := new(types.Config).Check("p", fset, []*ast.File{file}, info)
	if err != nil {
		return nil, false
	}
	_, err = analyzer.Analyzer.Run(&analysis.Pass{
		Fset: fset, Files: []*ast.File{file}, Pkg: pkg, TypesInfo: info,
		Report:            func(d analysis.Diagnostic) { findings = append(findings, d) },
		ExportPackageFact: func(analysis.Fact) {},
		ExportObjectFact:  func(types.Object, analysis.Fact) {},
	})
	if err != nil {
		t.Fatal(err)
	}
	return findings, true
}
