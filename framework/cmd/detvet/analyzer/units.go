package analyzer

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"
)

// A summary is all that other packages need to know of a function, a package
// variable, a constant or a field.
type summary struct {
	Hazards []hazard // at most one for each rule
	Effects effects
	Floats  floatFlow
	Sharing sharing

	Reads    []string // the variables of unmarked packages that it leads to
	Compares []string // the keys of the comparison that it is, or returns
	Sorts    []sortedInput
	Closure  bool // it returns a function that changes its own variables
	Plain    bool // its value leads to no other memory
	Full     bool // it is a slice that never has spare capacity for an append

	rule rule // the rule that a listed name breaks
}

// AFact makes a summary an [analysis.Fact].
func (*summary) AFact() {}

// A unit is a function, or the declaration of a package variable or constant.
type unit struct {
	summary
	object       types.Object
	name         string
	code         inspector.Cursor // for a declaration, its value, or else its name
	decl         *ast.FuncDecl    // nil but for a function
	callees      []reference      // its mentions of units, but for the allowed ones
	callers      []reference      // mentions of it, each with the unit that it stands in
	initializers []*unit          // the setup code that writes it
	startup      bool             // it runs only while the package is set up
	traced       bool             // the search for fusion has entered it

	definitions []*definition
}

func (c *checker) findUnits(root inspector.Cursor) {
	add := func(name *ast.Ident, code inspector.Cursor, decl *ast.FuncDecl) {
		obj := c.info.ObjectOf(name)
		u := &unit{object: obj, name: displayName(obj), code: code, decl: decl}
		u.startup = decl == nil || decl.Recv == nil && name.Name == "init"
		c.units = append(c.units, u)
		c.unitOf[obj] = u
	}
	for file := range root.Children() {
		for top := range file.Children() {
			if decl, ok := top.Node().(*ast.FuncDecl); ok {
				if decl.Body != nil {
					add(decl.Name, top, decl)
				}
				continue
			}
			for child := range top.Children() {
				spec, ok := child.Node().(*ast.ValueSpec)
				for i := 0; ok && i < len(spec.Names); i++ {
					code := child.Child(spec.Names[i])
					if len(spec.Values) > 0 {
						// In "var a, b = f()", both names share the one value.
						code = child.Child(spec.Values[min(i, len(spec.Values)-1)])
					}
					add(spec.Names[i], code, nil)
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
	s := c.imported[obj]
	if s != nil {
		return s
	}
	s = new(summary)
	c.imported[obj] = s
	fn, isFunc := obj.(*types.Func)
	field, _ := obj.(*types.Var)
	switch v, listed := c.verdictOf(obj); {
	case listed && field != nil && field.IsField():
	case listed:
		s.rule, s.Effects, s.Floats = v.rule, v.effects, listedFloats(obj)
		if isFunc {
			s.Sharing = listedSharing(fn, v.effects)
		}
	case obj.Pkg() == c.pass.Pkg || !c.pass.ImportObjectFact(obj, s):
		s.Effects.Impure = true
	}
	return s
}

func (c *checker) exportFacts(kind packageKind) {
	c.pass.ExportPackageFact(&kind)
	for _, u := range c.units {
		// Other packages can reach only exported names, if need be on an unexported type.
		if u.object.Exported() && (len(u.Hazards) > 0 || !is[*types.Const](u.object)) {
			s := u.summary
			s.Reads = c.variablesRead(u)
			if u.decl != nil {
				s.Sharing = c.sharingOfBody(c.signature(u))
			}
			s.Sharing = s.Sharing.forExport()
			c.pass.ExportObjectFact(u.object, &s)
		}
	}
	export := func(field *types.Var) {
		if field.IsField() && field.Exported() && field.Pkg() == c.pass.Pkg {
			s := sharing{Writes: []change{c.written[field]}, Results: [][]link{c.fieldGlobals[field]}}
			c.pass.ExportObjectFact(field, &summary{Sharing: s.forExport()})
		}
	}
	for field := range c.written {
		export(field)
	}
	for field, links := range c.fieldGlobals {
		if len(links) > 0 {
			export(field)
		}
	}
}
