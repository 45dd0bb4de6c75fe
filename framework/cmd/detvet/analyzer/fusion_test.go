package analyzer_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minigame/minigame/internal/fmacheck"
)

// TestCompilerAgrees holds the fusion samples to the compiler's arm64 code:
// those named Fused have the instruction, and the others do not.
func TestCompilerAgrees(t *testing.T) {
	found, err := fmacheck.Find(t.Context(), samples, "./fusion")
	if err != nil {
		t.Fatal(err)
	}
	fuses := map[string]bool{}
	for _, f := range found {
		fuses[strings.TrimPrefix(f.Function, "game/fusion.")] = true
	}
	for _, name := range []string{"fused.go", "sound.go"} {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(samples, "fusion", name), nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok || !fn.Name.IsExported() {
				continue
			}
			if got, want := fuses[fn.Name.Name], strings.HasPrefix(fn.Name.Name, "Fused"); got != want {
				t.Errorf("%s: fused on arm64 = %v, want %v", fn.Name, got, want)
			}
		}
	}
}
