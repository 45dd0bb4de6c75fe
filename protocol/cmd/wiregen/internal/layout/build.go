package layout

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// ErrNoTypes is returned for a package in which no type has a directive.
var ErrNoTypes = errors.New("no type has a " + directivePrefix + " line above it (tests are not read)")

// Problem is something in the source that cannot be given a codec.
type Problem struct {
	Pos  token.Position
	Text string
}

// Problems is the error of [Build], in the order of the source.
type Problems []Problem

// Error returns a line for each problem.
func (ps Problems) Error() string {
	var lines []error
	for _, p := range ps {
		lines = append(lines, fmt.Errorf("%v: %s", p.Pos, p.Text))
	}
	return errors.Join(lines...).Error()
}

func (ps Problems) sorted() error {
	if len(ps) == 0 {
		return nil
	}
	slices.SortFunc(ps, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Pos.Filename, b.Pos.Filename), cmp.Compare(a.Pos.Offset, b.Pos.Offset), cmp.Compare(a.Text, b.Text))
	})
	return slices.Compact(ps)
}

type builder struct {
	*Package
	src         Source
	annotations map[*types.Package]*annotations
	decls       typeutil.Map // of *declared
	all         []*Type      // every variant of every Decl
	unions      map[types.Object]*Group
	typeErrors  []types.Error
	problems    Problems
}

func (b *builder) report(pos token.Pos, format string, args ...any) {
	b.problems = append(b.problems, Problem{b.fset.Position(pos), fmt.Sprintf(format, args...)})
}

// Build works out the layout of src's marked types. Its error is [ErrNoTypes] or [Problems].
func Build(src Source) (*Package, error) {
	b := &builder{src: src, unions: map[types.Object]*Group{}, Package: newPackage(src.Fset)}
	own := b.readAnnotations(src.Files)
	if len(own.marked) == 0 {
		return nil, cmp.Or(b.problems.sorted(), ErrNoTypes)
	}
	b.checkTypes(own)
	b.annotations = map[*types.Package]*annotations{b.Go: own}
	for _, spec := range own.marked {
		b.addRoot(spec)
	}
	// A type that was met only with a field's options still needs methods. The list grows meanwhile.
	for i := 0; i < len(b.all); i++ {
		if t := b.all[i]; t.Decl.Local {
			t.Decl.Default = b.resolve(t.Go, useSite{pos: t.Decl.pos, name: t.Decl.Name})
		}
	}
	if len(b.problems) == 0 {
		b.checkResolved()
	}
	if len(b.problems) > 0 {
		return nil, b.problems.sorted()
	}
	return b.Package, nil
}

// checkTypes checks the package with stubs for the interfaces such as Command,
// so that a field can have one of those types before it has been generated.
func (b *builder) checkTypes(own *annotations) {
	var groups []*Group
	for _, g := range b.roles() {
		members := 0
		for _, d := range own.directives {
			if g.takes(d) {
				members++
			}
		}
		if members > 1 {
			groups = append(groups, g)
		}
	}
	text := "package " + b.src.Files[0].Name.Name
	for _, g := range groups {
		text += fmt.Sprintf("\ntype %s interface{ is%[1]s() }", g.Name)
	}
	stubs, err := parser.ParseFile(b.fset, GoFile, text, 0)
	if err != nil {
		panic(err) // the text is our own
	}
	cfg := types.Config{Importer: b.src, IgnoreFuncBodies: true, Error: func(err error) {
		if e, ok := errors.AsType[types.Error](err); ok {
			b.typeErrors = append(b.typeErrors, e)
		}
	}}
	// An error matters only if it spoils a type that is used, and is reported there.
	b.Go, _ = cfg.Check(b.src.Path, b.fset, append(slices.Clone(b.src.Files), stubs), nil)
	for _, g := range groups {
		obj := b.Go.Scope().Lookup(g.Name)
		if obj.Pos() < stubs.FileStart || obj.Pos() > stubs.FileEnd {
			b.report(obj.Pos(), "wiregen declares the interface %s for the types that are marked so: rename or remove this", g.Name)
			continue
		}
		b.unions[obj] = g
	}
}

func (b *builder) addRoot(spec *ast.TypeSpec) {
	obj, _ := b.Go.Scope().Lookup(spec.Name.Name).(*types.TypeName)
	switch {
	case obj == nil || obj.Pos() != spec.Name.Pos():
		b.report(spec.Pos(), "%s needs a name that nothing else in the package has", spec.Name)
		return
	case obj.IsAlias():
		b.report(spec.Pos(), "%s is an alias, which cannot be given methods: drop the =", spec.Name)
		return
	case spec.TypeParams != nil:
		b.report(spec.Pos(), "%s is generic: mark a type that uses it, with its type arguments", spec.Name)
		return
	}
	t := b.resolve(obj.Type(), useSite{pos: spec.Pos(), name: obj.Name()})
	if t.Kind == Invalid {
		return
	}
	b.Roots = append(b.Roots, t)
	b.checkRoot(t)
	d := t.Decl
	if d.State {
		b.setOnly(&b.State, t, "state")
	}
	if d.View {
		b.setOnly(&b.View, t, "view")
	}
	for _, g := range append(b.roles(), &b.Messages) {
		if g.takes(d.Directive) {
			b.addToGroup(g, t)
		}
	}
}

func (b *builder) setOnly(role **Type, t *Type, name string) {
	if *role != nil {
		b.report(t.Decl.pos, "%s is the %s already: a package has one", (*role).Decl.Name, name)
	}
	*role = t
}

func (b *builder) addToGroup(g *Group, t *Type) {
	for _, other := range g.Types {
		if other.Decl.Opcode == t.Decl.Opcode {
			b.report(t.Decl.pos, "%s and %s both have opcode %d", other.Decl.Name, t.Decl.Name, t.Decl.Opcode)
		}
	}
	g.Types = append(g.Types, t)
}

// annotationsOf returns the annotations of the package that declares obj.
func (b *builder) annotationsOf(obj types.Object) *annotations {
	if b.annotations[obj.Pkg()] == nil {
		var files []*ast.File
		if obj.Pkg() != nil && b.src.Imports[obj.Pkg().Path()] != nil {
			files = b.src.Imports[obj.Pkg().Path()].Syntax
		}
		b.annotations[obj.Pkg()] = b.readAnnotations(files)
		if !b.src.inModule(obj.Pkg()) {
			clear(b.annotations[obj.Pkg()].docs) // or the output would change with the version of Go
		}
	}
	return b.annotations[obj.Pkg()]
}
