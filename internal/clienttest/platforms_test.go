package clienttest

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/minigame/minigame/internal/tooltest"
)

// platform is one client where it runs. Its start returns a new driver's input and output.
type platform struct {
	name  string
	start func(t testing.TB) (io.Writer, io.Reader)
}

// Go and Node are always tested, and the others with the long tests.
var platforms = []platform{
	{"Go", func(t testing.TB) (io.Writer, io.Reader) { return spawn(t, goDriver.get(t)) }},
	{"GoWasm", func(t testing.TB) (io.Writer, io.Reader) {
		tooltest.Long(t)
		return spawnNode(t, goWasmFile(t, "wasm_exec_node.js"), wasmDriver.get(t))
	}},
	{"Node", func(t testing.TB) (io.Writer, io.Reader) { return spawnNode(t, "testdata/node.mjs") }},
	{"WeChat", func(t testing.TB) (io.Writer, io.Reader) {
		tooltest.Long(t)
		return spawnNode(t, "--experimental-vm-modules", "testdata/wechat.mjs")
	}},
	{"Dotnet", func(t testing.TB) (io.Writer, io.Reader) {
		tooltest.Long(t)
		return spawn(t, "dotnet", dotnetDriver.get(t))
	}},
	{"Mono", func(t testing.TB) (io.Writer, io.Reader) {
		tooltest.Long(t)
		return spawn(t, "mono", monoDriver.get(t))
	}},
}

// built holds what the tests compile.
var built string

func TestMain(m *testing.M) {
	var err error
	if built, err = os.MkdirTemp("", "clienttest"); err != nil {
		panic(err)
	}
	m.Run()
	_ = os.RemoveAll(built) // the system cleans up what is left
}

// program is built by the first test that needs it.
type program struct {
	build func(t testing.TB, dir string) string
	mu    sync.Mutex
	path  string
}

func (p *program) get(t testing.TB) string {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.path == "" {
		dir, err := os.MkdirTemp(built, "") //nolint:usetesting // it outlives the test
		must(t, err)
		p.path = p.build(t, dir)
	}
	return p.path
}

var (
	goDriver   = program{build: func(t testing.TB, dir string) string { return buildGo(t, dir) }}
	wasmDriver = program{build: func(t testing.TB, dir string) string { return buildGo(t, dir, "GOOS=js", "GOARCH=wasm") }}

	dotnetDriver = program{build: func(t testing.TB, dir string) string {
		return tooltest.BuildForDotnet(t, dir, withCSharpPackage(t, "testdata/Driver.cs")...)
	}}
	monoDriver = program{build: func(t testing.TB, dir string) string {
		return tooltest.BuildForMono(t, dir, withCSharpPackage(t, "testdata/Driver.cs")...)
	}}
)

func buildGo(t testing.TB, dir string, env ...string) string {
	out := filepath.Join(dir, "driver.exe")
	cmd := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", out, "./driver")
	cmd.Env = append(os.Environ(), env...)
	output(t, cmd)
	return out
}

func output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func goWasmFile(t testing.TB, name string) string {
	return filepath.Join(strings.TrimSpace(tooltest.Run(t, "", "go", "env", "GOROOT")), "lib", "wasm", name)
}

const (
	jsPackage     = "../../framework/client/js"
	csharpPackage = "../../framework/client/csharp"
)

// withCSharpPackage adds the package's sources to a program's.
func withCSharpPackage(t testing.TB, sources ...string) []string {
	return append(read(t, csharpPackage+"/*.cs"), sources...)
}

// read returns the files of a pattern. Go's cache of test results knows only of files that
// the test itself has opened.
func read(t testing.TB, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(pattern)
	must(t, err)
	for _, file := range files {
		_, err := os.Stat(file)
		must(t, err)
	}
	return files
}

func node(t testing.TB, args ...string) []string {
	read(t, jsPackage+"/*.js")
	return append([]string{"--no-warnings", "--experimental-websocket"}, args...)
}

func spawnNode(t testing.TB, args ...string) (io.Writer, io.Reader) {
	return spawn(t, "node", node(t, args...)...)
}

// spawn starts a process that ends with the test.
func spawn(t testing.TB, name string, args ...string) (io.Writer, io.Reader) {
	t.Helper()
	read(t, "testdata/*")
	read(t, "driver/*")
	ctx, cancel := context.WithCancel(context.Background())
	cmd := tooltest.Command(ctx, tooltest.Need(t, name), args...)
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	cmd.Stderr = cmd.Stdout // which a player takes for a crash
	must(t, cmd.Start())
	t.Cleanup(func() {
		cancel()
		_ = cmd.Wait() // it has been killed
	})
	return in, out
}
