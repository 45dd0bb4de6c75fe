package layout

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/code"
)

// Source is a package's syntax, and what it imports.
type Source struct {
	Fset   *token.FileSet
	Path   string      // the import path
	Module string      // the path of its module
	Files  []*ast.File // with comments, and without the generated file
	// Imports has every package that it imports, directly or not, by import path.
	Imports map[string]*packages.Package
}

// Load reads the package in dir, an absolute path, as the go command sees it. The
// package need not compile, nor need those that it imports.
func Load(ctx context.Context, dir string) (Source, error) {
	src := Source{Fset: token.NewFileSet(), Imports: map[string]*packages.Package{}}
	cfg := &packages.Config{
		Context: ctx, Dir: dir, Fset: src.Fset, ParseFile: parseDeclarations,
		Mode: packages.NeedName | packages.NeedModule | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax,
	}
	generated := filepath.Join(dir, GoFile)
	if _, err := os.Stat(generated); err == nil {
		// Whatever is in the old file, be it a merge conflict, must not matter.
		cfg.Overlay = map[string][]byte{generated: []byte("//go:build ignore\n\npackage old\n")}
	}
	found, err := packages.Load(cfg, ".")
	if err != nil {
		return Source{}, err
	}
	if len(found) != 1 {
		return Source{}, fmt.Errorf("%s is not a package of a Go module", dir)
	}
	root := found[0]
	var faults []error
	for _, e := range root.Errors {
		if e.Kind == packages.ParseError {
			faults = append(faults, e)
		} else if e.Kind == packages.ListError && len(root.Syntax) == 0 {
			faults = append(faults, errors.New(e.Msg))
		}
	}
	packages.Visit(found, nil, func(p *packages.Package) { src.Imports[p.PkgPath] = p })
	delete(src.Imports, root.PkgPath)
	src.Path, src.Files = root.PkgPath, root.Syntax
	if root.Module != nil {
		src.Module = root.Module.Path
	}
	return src, errors.Join(faults...)
}

// parseDeclarations drops the bodies of functions, which are most of the work of
// checking types and say nothing about a layout.
func parseDeclarations(fset *token.FileSet, name string, text []byte) (*ast.File, error) {
	file, err := parser.ParseFile(fset, name, text, parser.ParseComments|parser.SkipObjectResolution)
	if file != nil {
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok {
				f.Body = nil
			}
		}
	}
	return file, err
}

// Import returns a package that s imports.
func (s Source) Import(path string) (*types.Package, error) {
	p := s.Imports[path]
	switch {
	case p == nil || p.Types == nil:
		return nil, errors.New("it is not in the build")
	case p.Name == "" && len(p.Errors) > 0:
		return nil, errors.New(p.Errors[0].Msg)
	}
	return p.Types, nil
}

// inModule reports whether an imported package belongs to the module of s.
func (s Source) inModule(pkg *types.Package) bool {
	if pkg == nil {
		return false
	}
	p := s.Imports[pkg.Path()]
	return p != nil && p.Module != nil && p.Module.Path == s.Module
}

// Folders returns those of the packages that match the patterns and use wiregen, or did.
func Folders(ctx context.Context, dir string, patterns []string) ([]string, error) {
	found, err := packages.Load(&packages.Config{Context: ctx, Dir: dir, Mode: packages.NeedFiles}, patterns...)
	if err != nil {
		return nil, err
	}
	var folders []string
	for _, p := range found {
		if len(p.GoFiles) == 0 && len(p.Errors) > 0 {
			return nil, errors.New(p.Errors[0].Msg)
		}
		if slices.ContainsFunc(p.GoFiles, usesWiregen) {
			folders = append(folders, p.Dir)
		}
	}
	if len(folders) == 0 {
		return nil, fmt.Errorf("in %s, %w", strings.Join(patterns, " "), ErrNoTypes)
	}
	return folders, nil
}

var wiregenLine = regexp.MustCompile(`(?m)^\s*` + directivePrefix + "|^\uFEFF?" + regexp.QuoteMeta(code.Header))

func usesWiregen(path string) bool {
	text, err := os.ReadFile(path)
	return err != nil || wiregenLine.Match(text) // Load reports the error
}
