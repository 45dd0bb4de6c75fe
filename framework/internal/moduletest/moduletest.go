// Package moduletest builds and publishes WebAssembly modules for tests. Building
// and compiling are slow, so each module is built once in a test binary, and all
// its tests share one cache of machine code.
package moduletest

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/minigame/minigame/framework/bundle"
	"github.com/minigame/minigame/internal/tooltest"
)

const root = "github.com/minigame/minigame/"

var (
	scratch = sync.OnceValue(func() string { return must(os.MkdirTemp("", "moduletest")) })
	builds  sync.Map // name to func() ([]byte, error)

	// Key returns the key that [Publish] signs with.
	Key = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// CacheDir returns the shared cache of machine code.
func CacheDir() string { return filepath.Join(scratch(), "compiled") }

// Cleanup removes what the tests have built. Call it at the end of TestMain.
func Cleanup() { _ = os.RemoveAll(scratch()) }

// Build returns the module of a main package, named from the repository's root.
func Build(t testing.TB, pkg string) []byte {
	t.Helper()
	return once(t, pkg, func() ([]byte, error) { return build(pkg) })
}

// Example returns the module of one of the example games.
func Example(t testing.TB, game string) []byte {
	t.Helper()
	return Build(t, "examples/"+game+"/cmd/module")
}

// SecondRPS returns version 2 of rock-paper-scissors: the same source, but that
// it takes three wins instead of two.
func SecondRPS(t testing.TB) []byte {
	t.Helper()
	return once(t, "second rps", func() ([]byte, error) {
		dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", root+"examples/rps").Output()
		if err != nil {
			return nil, err
		}
		original, edited := filepath.Join(strings.TrimSpace(string(dir)), "rps.go"), filepath.Join(scratch(), "rps.go")
		source := must(os.ReadFile(original))
		for from, to := range map[string]string{"winsNeeded = 2": "winsNeeded = 3", "Version: 1": "Version: 2"} {
			if !bytes.Contains(source, []byte(from)) {
				return nil, fmt.Errorf("%s no longer says %q", original, from)
			}
			source = bytes.Replace(source, []byte(from), []byte(to), 1)
		}
		overlay := filepath.Join(scratch(), "overlay.json")
		for name, data := range map[string][]byte{
			edited:  source,
			overlay: must(json.Marshal(map[string]map[string]string{"Replace": {original: edited}})),
		} {
			if err := os.WriteFile(name, data, 0o600); err != nil {
				return nil, err
			}
		}
		return build("examples/rps/cmd/module", "-overlay", overlay)
	})
}

func once(t testing.TB, name string, build func() ([]byte, error)) []byte {
	t.Helper()
	tooltest.Need(t, "go")
	f, _ := builds.LoadOrStore(name, sync.OnceValues(build))
	code, err := f.(func() ([]byte, error))()
	if err != nil {
		t.Fatalf("building %s: %v", name, err)
	}
	return code
}

func build(pkg string, flags ...string) ([]byte, error) {
	out := filepath.Join(must(os.MkdirTemp(scratch(), "")), "game.wasm")
	args := append([]string{"build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-o", out}, flags...)
	cmd := exec.Command("go", append(args, root+pkg)...)
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if text, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, text)
	}
	return os.ReadFile(out)
}

// Publish writes a signed version to the folder site. assets may be nil.
func Publish(t testing.TB, site, game string, version int32, code []byte, assets fstest.MapFS) {
	t.Helper()
	source := fstest.MapFS{
		"game.json": {Data: fmt.Appendf(nil, `{"gameId": %q, "version": %d, "module": "game.wasm"}`, game, version)},
		"game.wasm": {Data: code},
	}
	maps.Copy(source, assets)
	if _, err := bundle.Publish(t.Context(), site, source, Key()); err != nil {
		t.Fatal(err)
	}
}

// Cache returns an empty cache that trusts [Key] and fetches from base.
func Cache(t testing.TB, base string) *bundle.Cache {
	return &bundle.Cache{Base: base, Dir: t.TempDir(), Keys: []*rsa.PublicKey{&Key().PublicKey}}
}
