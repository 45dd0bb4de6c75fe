package main

import (
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
)

func TestMain(m *testing.M) { proptest.Main(m) }

const (
	library = "github.com/minigame/minigame"
	// scratchPath lies within this command, so that its tests may import wiretest.
	scratchPath = library + "/protocol/cmd/wiregen/scratch"
	top         = "../../.."
)

// module is a user's module in a temporary folder.
type module struct {
	t   *testing.T
	dir string
}

func newModule(t *testing.T, files map[string]string) module {
	m := module{t, t.TempDir()}
	root, err := filepath.Abs(top)
	if err != nil {
		t.Fatal(err)
	}
	_, requirements, _ := strings.Cut(m.readPath(filepath.Join(root, "go.mod")), "\n")
	m.write("go.mod", "module "+scratchPath+"\n"+requirements+"require "+library+" v0.0.0\nreplace "+library+" => "+strconv.Quote(root)+"\n")
	m.write("go.sum", m.readPath(filepath.Join(root, "go.sum")))
	for name, text := range files {
		m.write(name, text)
	}
	return m
}

func (m module) write(name, text string) {
	path := filepath.Join(m.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		m.t.Fatal(err)
	}
}

func (m module) read(name string) string { return m.readPath(filepath.Join(m.dir, name)) }

func (m module) readPath(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		m.t.Fatal(err)
	}
	return string(text)
}

// wiregen runs the command in a folder of the module. It must succeed if want is empty,
// and otherwise fail and say that.
func (m module) wiregen(folder, want string, args ...string) {
	m.t.Helper()
	var out strings.Builder
	status := run(m.t.Context(), filepath.Join(m.dir, folder), args, &out)
	if (status == 0) != (want == "") || !strings.Contains(out.String(), want) {
		m.t.Fatalf("wiregen %v exits %d with %q, want %q", args, status, &out, want)
	}
}

func (m module) goCommand(args ...string) (string, error) {
	cmd := exec.CommandContext(m.t.Context(), "go", args...)
	cmd.Dir, cmd.Env = m.dir, append(os.Environ(), "GOWORK=off")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func build(t *testing.T, dir string) *layout.Package {
	dir, _ = filepath.Abs(dir)
	src, err := layout.Load(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := layout.Build(src)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}

// loaded has what the sample imports, so that a test can use those packages without the
// go command. Through package cards, that includes what generated code needs.
var loaded = sync.OnceValues(func() (layout.Source, error) {
	dir, _ := filepath.Abs("internal/sample")
	return layout.Load(context.Background(), dir)
})

// parse returns a package of these files, which are called a.go, b.go and so on.
func parse(texts ...string) (layout.Source, error) {
	src, err := loaded()
	src.Path, src.Files = scratchPath, []*ast.File{}
	for i, text := range texts {
		file, fault := parser.ParseFile(src.Fset, string(rune('a'+i))+".go", text, parser.ParseComments)
		src.Files, err = append(src.Files, file), errors.Join(err, fault)
	}
	return src, err
}

// generateFrom is the whole command for one file, in memory. With forClients, the
// JavaScript and the C# follow the Go.
func generateFrom(text string, forClients bool) ([]output, error) {
	src, err := parse(text)
	if err != nil {
		return nil, err
	}
	pkg, err := layout.Build(src)
	if err != nil {
		return nil, err
	}
	if forClients {
		return generate(pkg, "", config{js: "a.js", cs: "A.cs"})
	}
	return generate(pkg, "")
}

// compiles type-checks a package of these files.
func compiles(texts ...string) error {
	src, err := parse(texts...)
	if err != nil {
		return err
	}
	_, err = (&types.Config{Importer: src}).Check(src.Path, src.Fset, src.Files, nil)
	return err
}
