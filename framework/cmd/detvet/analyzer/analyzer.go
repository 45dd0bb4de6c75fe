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
// library by a list of what is known to be sound. Calls through interfaces are
// not followed. The rules are in docs/detvet.md.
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
// environment, platform, release, unknown, io, goroutine, select, global,
// maporder, fusion, math, sort or directive.
var Analyzer = &analysis.Analyzer{
	Name: "detvet",
	Doc: `find code that can differ between runs or machines

In packages marked //minigame:deterministic, and in what they call, detvet
reports the wall clock, global randomness, the environment, files, the network,
goroutines, select, writes to package variables, map order, float products that
can fuse into a sum, inexact math functions, unstable sorts, and all else in
the standard library that is not known to be deterministic.

//minigame:allow REASON silences one line.`,
	Run:       run,
	FactTypes: []analysis.Fact{new(summary), new(packageKind)},
}

// A packageKind is what other packages need to know of a package as a whole.
type packageKind struct {
	Standard, Marked bool
	// Reads and Writes include those of everything that the package imports.
	Reads  []string       // the variables of unmarked packages that marked ones read
	Writes []foreignWrite // to variables that are not in Reads
}

// AFact makes a packageKind an [analysis.Fact].
func (*packageKind) AFact() {}

// A checker holds one package's pass.
type checker struct {
	pass       *analysis.Pass
	info       *types.Info
	marked     bool
	allowed    map[line]bool
	units      []*unit
	unitOf     map[types.Object]*unit
	origins    map[*types.Var]ast.Expr // see findOrigins
	hasFloat   map[types.Type]bool
	findings   map[finding]string
	imported   map[types.Object]*summary
	mapInserts []mapInsert

	foreignWrites []foreignWrite

	// What findSharing works out.
	definitions  map[*types.Var][]*definition
	written      map[*types.Var]change // the deepest write through each input and field
	fieldGlobals map[*types.Var][]link // the package variables that exported fields are given
	stored       map[*types.Var][]link // the links that are stored behind each input
	resultFields map[result]fieldLinks
	lateReads    map[token.Pos]ast.Node // with the function literal that each is in
	results      map[*types.Signature][][]link
	factCount    int        // counts the additions to written, stored, resultFields and results
	funcValues   []ast.Expr // functions that are mentioned and not called
	implementers map[interfaceMethod][]*types.Func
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
		imported: map[types.Object]*summary{},

		definitions:  map[*types.Var][]*definition{},
		written:      map[*types.Var]change{},
		fieldGlobals: map[*types.Var][]link{},
		stored:       map[*types.Var][]link{},
		resultFields: map[result]fieldLinks{},
		lateReads:    map[token.Pos]ast.Node{},
		results:      map[*types.Signature][][]link{},
		implementers: map[interfaceMethod][]*types.Func{},
	}
	files := slices.DeleteFunc(slices.Clone(pass.Files), func(f *ast.File) bool {
		return strings.HasSuffix(pass.Fset.File(f.FileStart).Name(), "_test.go")
	})
	for _, f := range files {
		c.readDirectives(f)
	}
	if !c.marked && isStandard(pass) {
		pass.ExportPackageFact(&packageKind{Standard: true})
		return nil, nil
	}
	root := inspector.New(files).Root()
	c.findUnits(root)
	c.findOrigins(root)
	c.findCallers()
	c.findStartup()
	c.findEffects()
	c.findSorts()
	c.findVariableKinds()
	c.findSharing()
	c.findClosures()
	for _, u := range c.units {
		c.scan(u)
		c.traceFloats(u)
	}
	c.propagate()
	c.exportFacts(c.matchForeignWrites(files))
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

// kindOf may not be told of a package that is imported only indirectly.
func (c *checker) kindOf(pkg *types.Package) (kind packageKind) {
	if pkg != c.pass.Pkg {
		c.pass.ImportPackageFact(pkg, &kind)
	}
	return kind
}

func (c *checker) reportFindings() {
	var all []analysis.Diagnostic
	for f, message := range c.findings {
		all = append(all, analysis.Diagnostic{Pos: f.pos, Category: rules[f.rule].name, Message: message})
	}
	slices.SortFunc(all, func(a, b analysis.Diagnostic) int {
		// Files get their positions in the order in which they happen to be parsed.
		return cmp.Or(cmp.Compare(c.pass.Fset.File(a.Pos).Name(), c.pass.Fset.File(b.Pos).Name()), cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.Category, b.Category))
	})
	for _, d := range all {
		c.pass.Report(d)
	}
}
