// Package analyzer finds code that can give different results on two runs or
// two machines. It is the checker behind the detvet command, for use in other
// drivers of golang.org/x/tools/go/analysis.
//
// It checks the packages that have this comment on a line of its own, in any
// file but a test:
//
//	//minigame:deterministic
//
// It follows their static calls into other packages, and judges the standard
// library by a list. Calls through interfaces are not followed. The rules are
// in docs/detvet.md.
package analyzer

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
)

// Analyzer reports what is not deterministic in marked packages. It uses
// facts, so a driver must also run it on their dependencies. It keeps no state
// between passes, which may run in parallel.
//
// The Category of a diagnostic is the name of its rule: clock, random,
// environment, io, goroutine, select, global, maporder, fusion, math, sort or
// directive.
var Analyzer = &analysis.Analyzer{
	Name: "detvet",
	Doc: `find code that can differ between runs or machines

In packages marked //minigame:deterministic, and in what they call, detvet
reports the wall clock, global randomness, the environment, files, the network,
goroutines, select, writes to package variables, map order, float products that
can fuse into a sum, inexact math functions and unstable sorts.

//minigame:allow REASON silences one line.`,
	Run:       run,
	FactTypes: []analysis.Fact{new(summary)},
}

// A summary is all that other packages need to know of a function or of a
// package variable's initializer.
type summary struct {
	Hazards []hazard // at most one for each rule
	Effects effects
	Floats  floatFlow
}

// AFact makes a summary an [analysis.Fact].
func (*summary) AFact() {}

// A unit is a function, or the initializer of package variables.
type unit struct {
	summary
	name    string
	code    inspector.Cursor
	decl    *ast.FuncDecl // nil for an initializer
	callees []reference   // its mentions of units, but for the allowed ones
	callers []reference   // mentions of it, each with the unit that it stands in
	startup bool          // it runs only while the package is set up
	traced  bool          // the search for fusion has entered it
}

// A checker holds one package's pass.
type checker struct {
	pass     *analysis.Pass
	info     *types.Info
	marked   bool
	allowed  map[line]bool
	units    []*unit
	unitOf   map[types.Object]*unit
	origins  map[*types.Var]ast.Expr // see findOrigins
	hasFloat map[types.Type]bool
	findings map[finding]string
}

// A finding is reported once, however many routes lead to it.
type finding struct {
	pos  token.Pos
	rule rule
}

func run(pass *analysis.Pass) (any, error) {
	c := &checker{
		pass:     pass,
		info:     pass.TypesInfo,
		allowed:  map[line]bool{},
		unitOf:   map[types.Object]*unit{},
		origins:  map[*types.Var]ast.Expr{},
		hasFloat: map[types.Type]bool{},
		findings: map[finding]string{},
	}
	files := slices.DeleteFunc(slices.Clone(pass.Files), func(f *ast.File) bool {
		return strings.HasSuffix(pass.Fset.File(f.FileStart).Name(), "_test.go")
	})
	for _, f := range files {
		c.readDirectives(f)
	}
	if !c.marked && isStandard(pass) {
		return nil, nil
	}
	root := inspector.New(files).Root()
	c.findUnits(root)
	c.findOrigins(root)
	c.findCallers()
	c.findStartup()
	c.findEffects()
	for _, u := range c.units {
		c.scan(u)
		c.traceFloats(u)
	}
	c.propagate()
	c.exportFacts()
	c.reportFindings()
	return nil, nil
}

// isStandard needs both tests: a user's module may have no dot in its path,
// and not every driver tells the module.
func isStandard(pass *analysis.Pass) bool {
	if m := pass.Module; m != nil && m.Path != "" {
		return m.Path == "std"
	}
	first, _, _ := strings.Cut(pass.Pkg.Path(), "/")
	return !strings.Contains(first, ".")
}

func (c *checker) findUnits(root inspector.Cursor) {
	add := func(name *ast.Ident, code inspector.Cursor, decl *ast.FuncDecl) {
		obj := c.info.ObjectOf(name)
		u := &unit{name: displayName(obj), code: code, decl: decl}
		u.startup = decl == nil || decl.Recv == nil && name.Name == "init"
		c.units = append(c.units, u)
		c.unitOf[obj] = u
	}
	var inits []inspector.Cursor
	for file := range root.Children() {
		for top := range file.Children() {
			if decl, ok := top.Node().(*ast.FuncDecl); ok && decl.Body != nil {
				add(decl.Name, top, decl)
				if decl.Recv == nil && decl.Name.Name == "init" {
					inits = append(inits, top)
				}
				continue
			}
			for child := range top.Children() {
				spec, ok := child.Node().(*ast.ValueSpec)
				if !ok || len(spec.Values) == 0 || !isPackageVar(c.info.Defs[spec.Names[0]]) {
					continue
				}
				for i, name := range spec.Names {
					// In "var a, b = f()", both names share the one value.
					add(name, child.Child(spec.Values[min(i, len(spec.Values)-1)]), nil)
				}
			}
		}
	}
	// An assignment in init stands in for the initializer that a variable lacks.
	for _, init := range inits {
		for cur := range init.Preorder((*ast.AssignStmt)(nil)) {
			set := cur.Node().(*ast.AssignStmt)
			for i, target := range set.Lhs {
				if name, ok := target.(*ast.Ident); ok && isPackageVar(c.info.Uses[name]) && c.unitOf[c.info.Uses[name]] == nil {
					add(name, cur.Child(set.Rhs[min(i, len(set.Rhs)-1)]), nil)
				}
			}
		}
	}
}

// summaryOf returns what is known of obj so far. The result is never nil.
func (c *checker) summaryOf(obj types.Object) *summary {
	if u := c.unitOf[obj]; u != nil {
		return &u.summary
	}
	s := new(summary)
	if _, listed := listedRule(obj); listed || obj.Pkg() == c.pass.Pkg || !c.pass.ImportObjectFact(obj, s) {
		s.Effects, s.Floats = listedEffects(obj), listedFloats(obj)
	}
	return s
}

func (c *checker) exportFacts() {
	for obj, u := range c.unitOf {
		// Other packages can reach only exported names, if need be on an unexported type.
		if obj.Exported() && obj.Pkg() == c.pass.Pkg {
			s := u.summary
			c.pass.ExportObjectFact(obj, &s)
		}
	}
}

func (c *checker) reportFindings() {
	var all []analysis.Diagnostic
	for f, message := range c.findings {
		all = append(all, analysis.Diagnostic{Pos: f.pos, Category: rules[f.rule].name, Message: message})
	}
	slices.SortFunc(all, func(a, b analysis.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.Category, b.Category))
	})
	for _, d := range all {
		c.pass.Report(d)
	}
}
