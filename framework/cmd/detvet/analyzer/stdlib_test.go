package analyzer

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"
)

// TestEveryStandardNameIsJudged fails when a Go release adds a package, or a name
// that no listing covers. Read what the name does, and give it a verdict.
func TestEveryStandardNameIsJudged(t *testing.T) {
	// Export data would have to be compiled first. The errors that missing bodies bring do not matter.
	pkgs, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes | packages.NeedImports | packages.NeedDeps, ParseFile: withoutBodies}, "std")
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]map[string]bool{}
	for _, pkg := range pkgs {
		if isPublic(pkg.PkgPath) {
			names[pkg.PkgPath] = map[string]bool{}
		}
	}
	for _, pkg := range pkgs {
		for _, obj := range exportedBy(pkg.Types) {
			if isPublic(pkg.PkgPath) && obj.Pkg() != nil && isPublic(obj.Pkg().Path()) {
				names[obj.Pkg().Path()][localName(obj)] = true
			}
		}
	}
	if !names["time"]["Time.Weekday"] || !names["encoding/binary"]["bigEndian.Uint16"] {
		t.Fatal("the standard library did not load")
	}
	for _, path := range slices.Sorted(maps.Keys(names)) {
		list, listed := standardListings(path)
		if !listed {
			t.Errorf("package %s has no verdict", path)
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(names[path])) {
			if _, judged := lookUp(list, name); !judged {
				t.Errorf("%s.%s has no verdict", path, name)
			}
		}
	}
}

func withoutBodies(fset *token.FileSet, name string, src []byte) (*ast.File, error) {
	file, err := parser.ParseFile(fset, name, src, parser.SkipObjectResolution)
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			fn.Body = nil
		}
	}
	return file, err
}

func isPublic(path string) bool {
	return !strings.HasPrefix(path, "vendor/") && !slices.Contains(strings.Split(path, "/"), "internal")
}

// exportedBy returns the functions, variables and methods that users of pkg can name.
func exportedBy(pkg *types.Package) (objects []types.Object) {
	for _, name := range pkg.Scope().Names() {
		obj := pkg.Scope().Lookup(name)
		if !obj.Exported() || is[*types.Const](obj) {
			continue
		}
		if !is[*types.TypeName](obj) {
			objects = append(objects, obj)
		}
		for _, method := range typeutil.IntuitiveMethodSet(obj.Type(), nil) {
			if method.Obj().Exported() && receiver(method.Obj()) != nil {
				objects = append(objects, method.Obj())
			}
		}
	}
	return objects
}

// A pattern among the sound names would also let in whatever a later release adds.
func TestSoundNamesAreSpelledOut(t *testing.T) {
	for _, table := range []map[string][]listing{corePackages, textPackages, dataPackages, systemPackages} {
		for path, list := range table {
			for _, l := range list {
				if l.verdict.rule == ruleNone && strings.ContainsAny(l.names, `*?[\`) {
					t.Errorf("%s has a pattern among %q", path, l.names)
				}
			}
		}
	}
	for _, l := range wholePackages {
		if l.verdict.rule == ruleNone {
			t.Errorf("%q are sound as a whole", l.names)
		}
	}
}

// A package that is on no list is told from a user's by the fact that its pass leaves.
func TestNewStandardPackageIsUnknown(t *testing.T) {
	for _, standard := range []bool{true, false} {
		c := &checker{pass: &analysis.Pass{ImportPackageFact: func(_ *types.Package, fact analysis.Fact) bool {
			fact.(*packageKind).Standard = standard
			return true
		}}}
		v, listed := c.verdictOf(types.NewFunc(token.NoPos, types.NewPackage("later", "later"), "New", types.NewSignatureType(nil, nil, nil, nil, nil, false)))
		if listed != standard || standard && v.rule != ruleUnknown {
			t.Errorf("standard %t: got %v, %t", standard, v, listed)
		}
	}
}

// The sample for package uuid builds only from Go 1.27 on.
func TestUUIDIsJudgedUnderAnyRelease(t *testing.T) {
	for name, want := range map[string]rule{"New": ruleRandom, "Parse": ruleNone} {
		fn := types.NewFunc(token.NoPos, types.NewPackage("uuid", "uuid"), name, types.NewSignatureType(nil, nil, nil, nil, nil, false))
		if v, listed := new(checker).verdictOf(fn); !listed || v.rule != want {
			t.Errorf("uuid.%s: got %v, %t", name, v, listed)
		}
	}
}
