package main

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/linker"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"
)

type file struct {
	name string // as imported
	path string // as the user would type it

	started, finished bool
	parsed            parser.Result // nil if the text does not parse
	linked            linker.Result // nil if the file does not compile
}

func (f *file) at(n ast.Node) place { return placeOf(f.parsed.AST().NodeInfo(n).Start()) }

func (f *file) top() place { return place{f.path, 1, 1} }

// loader compiles one file at a time, imports first. Compiling all at once
// would blame a clash on whichever file lost a race, and would lose the syntax
// tree of a file with an error, which most rules can still check.
type loader struct {
	importDirs []string
	files      map[string]*file // by name
	symbols    linker.Symbols
	report     *report
}

// load compiles the files at paths and returns them in that order. What is
// wrong inside a file goes to r.
func load(paths, importDirs []string, r *report) ([]*file, error) {
	l := &loader{importDirs: slices.Clone(importDirs), files: make(map[string]*file), report: r}
	given, err := l.locate(paths)
	if err != nil {
		return nil, err
	}
	for _, f := range given {
		if err := l.compile(f); err != nil {
			return nil, err
		}
	}
	return given, nil
}

func (l *loader) compile(f *file) error {
	if f.started {
		return nil
	}
	f.started = true
	defer func() { f.finished = true }()
	text, err := readSource(f.path)
	if err != nil {
		return err
	}
	if !l.parse(f, text) {
		return nil
	}
	if ok, err := l.compileImports(f); err != nil || !ok {
		return err
	}
	l.link(f)
	return nil
}

// parse reports whether f is fit to be linked.
func (l *loader) parse(f *file, text string) bool {
	// Only the first syntax error is reported, as the rest tend to follow from it.
	tree, err := parser.Parse(f.path, strings.NewReader(text), reporter.NewHandler(nil))
	if err != nil {
		l.compileError(f, err)
		return false
	}
	f.parsed, err = parser.ResultFromAST(tree, isProto3(tree), reporter.NewHandler(l.reporter(f)))
	if f.parsed.FileDescriptorProto() == nil {
		f.parsed = nil
		return false
	}
	f.parsed.FileDescriptorProto().Name = &f.name
	return err == nil
}

func isProto3(tree *ast.FileNode) bool {
	return tree.Syntax != nil && tree.Syntax.Syntax.AsString() == "proto3"
}

var standardImports = protocompile.WithStandardImports(protocompile.CompositeResolver{})

// compileImports reports whether everything that f imports has compiled.
func (l *loader) compileImports(f *file) (bool, error) {
	ok := true
	for _, decl := range f.parsed.AST().Decls {
		node, isImport := decl.(*ast.ImportNode)
		if !isImport {
			continue
		}
		name, at := node.Name.AsString(), f.at(node.Name)
		if _, err := standardImports.FindFileByPath(name); err == nil {
			continue
		}
		if !fs.ValidPath(name) || strings.Contains(name, `\`) {
			l.report.add(at, ruleCompile, `import %q must be a path below an import directory, with forward slashes and no "." or ".."`, name)
			ok = false
			continue
		}
		dep := l.find(name)
		switch {
		case dep == nil:
			l.report.add(at, ruleCompile, "import %q is not in %s: name its directory with -I", name, strings.Join(l.importDirs, ", "))
		case dep.started && !dep.finished:
			l.report.add(at, ruleCompile, "import %q leads back to this file", name)
		default:
			if err := l.compile(dep); err != nil {
				return false, err
			}
		}
		ok = ok && dep != nil && dep.linked != nil
	}
	return ok, nil
}

func (l *loader) link(f *file) {
	compiler := protocompile.Compiler{
		Resolver: protocompile.WithStandardImports(protocompile.ResolverFunc(func(name string) (protocompile.SearchResult, error) {
			if name == f.name {
				return protocompile.SearchResult{ParseResult: f.parsed}, nil
			}
			if dep := l.files[name]; dep != nil && dep.linked != nil {
				return protocompile.SearchResult{Desc: dep.linked}, nil
			}
			return protocompile.SearchResult{}, fs.ErrNotExist
		})),
		Reporter:       l.reporter(f),
		Symbols:        &l.symbols,
		SourceInfoMode: protocompile.SourceInfoStandard,
		RetainASTs:     true,
	}
	files, err := compiler.Compile(context.Background(), f.name)
	if err == nil {
		f.linked = files[0].(linker.Result)
	} else if !errors.Is(err, reporter.ErrInvalidSource) {
		l.compileError(f, err)
	}
}

func (l *loader) reporter(f *file) reporter.Reporter {
	return reporter.NewReporter(func(err reporter.ErrorWithPos) error {
		l.compileError(f, err)
		return nil
	}, nil)
}

// slips maps types that people write to the ones that they mean.
var slips = map[string]string{"sint": "sint32", "int": "sint32", "long": "sint64", "uint": "uint32"}

func (l *loader) compileError(f *file, err error) {
	at, text := f.top(), err.Error()
	if placed, ok := errors.AsType[reporter.ErrorWithPos](err); ok {
		at, text = placeOf(placed.GetPosition()), placed.Unwrap().Error()
	}
	if _, typeName, ok := strings.Cut(text, ": unknown type "); ok && slips[typeName] != "" {
		text += ": did you mean " + slips[typeName] + "?"
	}
	l.report.add(at, ruleCompile, "%s", text)
}
