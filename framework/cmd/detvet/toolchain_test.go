package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// A later release is stood in for by a standard package that gets a new function, and
// a declaration that no type checker reads.
func TestLaterToolchain(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte(module["go.mod"]), 0o600); err != nil {
		t.Fatal(err)
	}
	standard, err := packages.Load(&packages.Config{Mode: packages.NeedFiles}, "unicode/utf16")
	if err != nil {
		t.Fatal(err)
	}
	parse := func(fset *token.FileSet, name string, src []byte) (*ast.File, error) {
		if name == standard[0].GoFiles[0] {
			src = append(src, "\nfunc Later() newSyntax\nfunc Fresh() {}\n"...)
		}
		return parser.ParseFile(fset, name, src, parser.ParseComments)
	}
	for name, c := range map[string]struct{ used, body, finding, problem string }{
		"sound":            {"go1.27.0", "utf16.IsSurrogate(0)", "", ""},
		"a new name":       {"go1.27.0", "utf16.Fresh()", "utf16.Fresh is not known to be deterministic", ""},
		"a built-in":       {"go1.27.0", "_ = unsafe.Sizeof(utf16.IsSurrogate(0))", "unsafe.Sizeof differs", ""},
		"an unread name":   {"go1.27.0", "utf16.Later()", "", "cannot read the declaration of Later"},
		"a mistake":        {"go1.27.0", "utf16.IsSurrogate()", "", "not enough arguments"},
		"the same release": {"go1.26.9", "utf16.IsSurrogate(0)", "", "undefined: newSyntax"},
	} {
		t.Run(name, func(t *testing.T) {
			source := marker + "\npackage game\n\nimport (\"unicode/utf16\"; \"unsafe\")\n\nvar _ unsafe.Pointer\n\nfunc F() { " + c.body + " }\n"
			if err := os.WriteFile(filepath.Join(dir, "game.go"), []byte(source), 0o600); err != nil {
				t.Fatal(err)
			}
			pkgs, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.LoadAllSyntax | packages.NeedModule, ParseFile: parse}, ".")
			if err != nil {
				t.Fatal(err)
			}
			if c.used == "go1.27.0" {
				pkgs[0].Errors = append(pkgs[0].Errors, packages.Error{Msg: "package requires newer Go version go1.27 (application built with go1.26)"},
					packages.Error{Msg: "This application uses version go1.26 of the source-processing packages but runs version go1.27 of 'go list'."})
			}
			advice := tolerateNewerGo(pkgs, c.used, "go1.26.8")
			if later := c.used == "go1.27.0"; later != strings.Contains(fmt.Sprint(advice), "install detvet again with GOTOOLCHAIN=go1.27.0") {
				t.Errorf("the advice is %v", advice)
			}
			var problems string
			for pkg := range packages.Postorder(pkgs) {
				for _, e := range pkg.Errors {
					problems += e.Msg
				}
			}
			if wantPart(t, problems, c.problem); c.problem != "" {
				return
			}
			findings, err := check(pkgs)
			if err != nil {
				t.Fatal(err)
			}
			wantPart(t, strings.Join(findings, "\n"), c.finding)
		})
	}
}

// wantPart wants no text at all for an empty part.
func wantPart(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) || part == "" && text != "" {
		t.Errorf("got %q, want %q", text, part)
	}
}
