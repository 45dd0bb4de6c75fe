package minigame_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/minigame/minigame"

type listed struct {
	ImportPath, Name string
	Imports, Deps    []string
	Module           *struct{ Path string }
}

// ours returns a package's path within this module, if it is there.
func ours(path string) (string, bool) { return strings.CutPrefix(path, module+"/") }

func within(path, dir string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }

func withinAny(path string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(path, dir) })
}

func listPackages(t *testing.T) map[string]listed {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", "list", "-deps", "-json=ImportPath,Name,Imports,Deps,Module", "./...")
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string]listed{}
	for d := json.NewDecoder(bytes.NewReader(out)); d.More(); {
		var p listed
		if err := d.Decode(&p); err != nil {
			t.Fatal(err)
		}
		packages[p.ImportPath] = p
	}
	return packages
}

// pure lists what each pure package may pull in, directly or not: packages of
// ours, and other modules. detvet checks them for goroutines, clocks and state.
var pure = map[string][]string{
	"protocol":             {},
	"protocol/wire":        {"protocol", "golang.org/x/exp"},
	"framework/matchmaker": {},
	"rng":                  {"internal/preamble"},
	"behavior/geom":        {},
	"framework":            frameworkUses,
	"framework/replay":     append([]string{"framework", "framework/internal/codec"}, frameworkUses...),
	"protocol/delta":       {"protocol"},
	"framework/predict":    append([]string{"framework"}, frameworkUses...),
	"behavior":             behaviorUses,
	"behavior/combat":      append([]string{"behavior"}, behaviorUses...),
}

var frameworkUses = []string{"protocol", "rng", "internal/guard", "internal/preamble", "framework/internal/dump", "framework/internal/botloop"}

var behaviorUses = []string{
	"protocol", "rng", "internal/preamble", "behavior/geom", "internal/jsonhint", "github.com/go-json-experiment/json", "golang.org/x/text",
	"behavior/internal/agenda", "behavior/internal/cycle", "behavior/internal/jsondoc", "behavior/internal/spatial", "behavior/internal/wall",
}

func TestPurePackagesPullInLittle(t *testing.T) {
	packages := listPackages(t)
	for name, allowed := range pure {
		own := []string{module + "/" + name}
		for _, dep := range packages[own[0]].Deps {
			what, isOurs := ours(dep)
			switch m := packages[dep].Module; {
			case m == nil:
				continue
			case isOurs:
				own = append(own, dep)
			default:
				what = m.Path
			}
			if !slices.Contains(allowed, what) {
				t.Errorf("%s pulls in %s", name, dep)
			}
		}
		for _, path := range own {
			if packages[path].Name == "" {
				t.Errorf("there is no package %s", path)
			}
			for _, imported := range packages[path].Imports {
				if withinAny(imported, "os", "net", "syscall", "unsafe", "sync", "crypto/rand") || imported == "math/rand" || imported == "log" {
					t.Errorf("%s imports %s", path, imported)
				}
			}
		}
	}
}

const hostParts = "framework/host/internal/"

// partImports lists which other parts of the host each may use. Sessions, the lobby
// and rooms reach each other only through the addresses of package message.
var partImports = map[string][]string{
	"catalog":   {"message", "report"},
	"directory": {"message"},
	"quota":     {"message"},
	"store":     {"message", "disk"},
	"session":   {"message", "report", "quota"},
	"notice":    {"message", "report", "store"},
	"lobby":     {"message", "catalog", "directory", "quota"},
	"router":    {"message", "report", "catalog", "directory", "lobby"},
	"room":      {"message", "report", "catalog", "directory", "quota", "store", "saves", "notice"},
	"runner":    {"message", "directory", "saves", "notice", "room", "lobby", "router"},
	"registry":  {"message", "store"},
	"pgstore":   {"message", "store", "registry"},
	"mesh":      {"message", "registry", "link"},
	"gateway":   {"message", "report", "quota", "registry", "mesh"},
	"cluster":   {"message", "report", "catalog", "directory", "store", "room", "lobby", "runner", "registry", "link", "mesh", "gateway"},
}

func TestWhoMayImportWhom(t *testing.T) {
	for path, p := range listPackages(t) {
		name, isOurs := ours(path)
		if !isOurs {
			continue
		}
		forbid := func(imports []string, dirs ...string) {
			for _, imported := range imports {
				if short, _ := ours(imported); withinAny(short, dirs...) {
					t.Errorf("%s must not use %s", name, imported)
				}
			}
		}
		forTests := withinAny(name, "framework/gametest", "internal/proptest", "internal/testfixtures") || strings.HasSuffix(name, "test")
		if !forTests {
			forbid(p.Deps, "pgregory.net/rapid", "testing") // rapid registers global flags
		}
		if p.Name != "main" && !forTests && !withinAny(name, "framework/cli", "internal/terminal") {
			forbid(p.Imports, "os/signal", "internal/terminal", "framework/cli")
		}
		if part, ok := strings.CutPrefix(name, hostParts); ok && !forTests {
			for _, imported := range p.Imports {
				if other, ok := strings.CutPrefix(imported, module+"/"+hostParts); ok && !slices.Contains(partImports[part], other) {
					t.Errorf("the host's %s must not use its %s", part, other)
				}
			}
		}
		if withinAny(name, "framework/host", "framework/client") && name != "framework/host/metrics" {
			forbid(p.Deps, "github.com/prometheus")
		}
		if withinAny(name, "framework/host", "framework/client") && name != "framework/host/postgres" && name != hostParts+"pgstore" {
			forbid(p.Deps, "github.com/jackc")
		}
		switch {
		case withinAny(name, "framework/host", "framework/client"):
			forbid(p.Deps, "framework/wasm", "framework/bundle", "behavior", "examples")
		case within(name, "framework"):
			forbid(p.Deps, "behavior", "examples")
		case within(name, "behavior"):
			forbid(p.Deps, "framework", "examples")
		case name == "protocol/cmd/wiregen":
			// It must build while protocol's own generated file is stale.
			if slices.Contains(p.Deps, module+"/protocol") {
				t.Errorf("%s must not use protocol", name)
			}
		case name == "protocol/rpc":
			forbid(p.Deps, "google.golang.org/protobuf", "framework", "behavior")
		}
	}
}
