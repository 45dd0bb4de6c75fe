package clienttest

import (
	"encoding/json"
	"fmt"
	"go/constant"
	"go/types"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/packages"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/internal/tooltest"
)

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func absolute(t *testing.T, path string) string {
	t.Helper()
	path, err := filepath.Abs(path)
	must(t, err)
	return path
}

func TestJavaScriptOwnAPI(t *testing.T) {
	t.Parallel()
	read(t, "testdata/*")
	if out := tooltest.Run(t, "", "node", node(t, "--test-reporter=tap", "testdata/api.mjs")...); !strings.Contains(out, "# pass 13\n") {
		t.Fatal(out)
	}
}

func TestCSharpOwnAPI(t *testing.T) {
	t.Parallel()
	read(t, "testdata/*")
	sources := withCSharpPackage(t, "testdata/Api.cs", "testdata/Behaviour.cs", "../../examples/rps/csharp/Rps.cs")
	equal(t, "tests that pass", strings.Count(tooltest.Run(t, "", "dotnet", tooltest.BuildForDotnet(t, t.TempDir(), sources...)), "ok"), 8)
}

// It uses the TypeScript that .ci/javascript installs, and asks no registry for anything.
func TestNpmPackageInstallsAndCompiles(t *testing.T) {
	t.Parallel()
	npm, tools := tooltest.Need(t, "npm"), absolute(t, "../../.ci/js/node_modules")
	if _, err := os.Stat(filepath.Join(tools, "typescript")); err != nil {
		tooltest.Missing(t, "TypeScript, from npm ci --prefix .ci/js,")
	}
	read(t, jsPackage+"/*")
	read(t, jsPackage+"/types/*")
	in := func(dir, program string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir = dir
		return output(t, cmd)
	}
	packed := t.TempDir()
	archive := strings.TrimSpace(in(packed, npm, "pack", "--silent", "--offline", absolute(t, jsPackage)))
	for _, source := range []string{filepath.Join(packed, archive), absolute(t, jsPackage)} {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS("testdata/consumer")))
		must(t, os.WriteFile(filepath.Join(dir, "package.json"), []byte(`{"type": "module"}`), 0o666))
		in(dir, npm, "install", "--offline", "--no-audit", "--no-fund", source)
		tsc := []string{filepath.Join(tools, "typescript", "bin", "tsc"), "--strict", "--exactOptionalPropertyTypes", "--module", "nodenext", "--target", "es2020"}
		in(dir, "node", append(tsc, "client.ts")...)
		// WeChat's own typings do not pass a check of libraries.
		in(dir, "node", append(tsc, "--lib", "es2020", "--skipLibCheck", "--typeRoots", tools, "--types", "minigame-api-typings", "wechat.ts")...)

		script := fmt.Sprintf(`console.log("winner", (await (await import("./client.js")).play(%q)).winner)`, serve(t, platform{}, host.Options{}).url())
		equal(t, "what it prints", in(dir, "node", node(t, "--input-type=module", "--eval", script)...), "refused with 42\nwinner 1\n")
	}
}

// Unity ignores a file of an installed package that has no .meta file, and cannot make one there.
func TestUnityPackageHasAMetaFileForEachFile(t *testing.T) {
	guids, form := map[string]bool{}, regexp.MustCompile("^fileFormatVersion: 2\nguid: [0-9a-f]{32}\n")
	for _, file := range read(t, csharpPackage+"/*") {
		if asset, isMeta := strings.CutSuffix(file, ".meta"); isMeta {
			readText(t, asset)
			continue
		}
		guid := form.FindString(readText(t, file+".meta"))
		if guid == "" || guids[guid] {
			t.Errorf("%s.meta has no guid of its own", file)
		}
		guids[guid] = true
	}
	for _, file := range []string{"package.json", "Minigame.Client.asmdef"} {
		var fields struct{ Name string }
		must(t, json.Unmarshal([]byte(readText(t, filepath.Join(csharpPackage, file))), &fields))
		equal(t, file+" has a name", fields.Name != "", true)
	}
}

func TestConstantsAreGos(t *testing.T) {
	t.Parallel()
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes, Context: t.Context()}, "../../protocol", "../../framework")
	must(t, err)
	want := map[string]string{}
	prefixes := map[string]string{"JoinMode": "Join", "EndReason": "End", "Outcome": "", "SeatEnd": "Seat", "int32": "Code"}
	for _, p := range loaded {
		for _, name := range p.Types.Scope().Names() {
			c, ok := p.Types.Scope().Lookup(name).(*types.Const)
			if !ok || !c.Exported() || c.Val().Kind() != constant.Int {
				continue
			}
			group := types.TypeString(c.Type(), func(*types.Package) string { return "" })
			if prefix, known := prefixes[group]; known && strings.HasPrefix(name, prefix) {
				want[strings.Replace(group, "int32", "Code", 1)+"."+strings.TrimPrefix(name, prefix)] = c.Val().String()
			}
		}
	}
	declaration := regexp.MustCompile(`(?:const|enum|class) ([A-Z]\w+)(?: =|\s+[:{])|(\w+)(?::| =) (-?\d+)[,;]`)
	for _, file := range []string{jsPackage + "/constants.js", csharpPackage + "/Constants.cs"} {
		got, group := map[string]string{}, ""
		for _, m := range declaration.FindAllStringSubmatch(readText(t, file), -1) {
			if m[1] != "" {
				group = m[1]
			} else {
				got[group+"."+m[2]] = m[3]
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s:\n%s", file, cmp.Diff(want, got))
		}
	}
}

func TestConsoleClientPlaysRockPaperScissors(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	const example = "../../examples/rps/csharp"
	for name, build := range map[string]func(t *testing.T) []string{
		"Dotnet": func(t *testing.T) []string {
			read(t, csharpPackage+"/*")
			read(t, example+"/*")
			// With an empty folder as its source, NuGet asks no server.
			dir := t.TempDir()
			tooltest.Run(t, "", "dotnet", "build", example, "--artifacts-path", dir, "--source", t.TempDir(), "--disable-build-servers")
			return []string{"dotnet", filepath.Join(dir, "bin", "Rps", "debug", "Rps.dll")}
		},
		"Mono": func(t *testing.T) []string {
			return []string{"mono", tooltest.BuildForMono(t, t.TempDir(), withCSharpPackage(t, read(t, example+"/*.cs")...)...)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			command := build(t)
			s := serve(t, platform{}, host.Options{Games: []framework.Game{rps.Game()}, Limits: host.Limits{BotWait: time.Millisecond}})
			typed := "\uFEFFRock\r\n\r\nlizard\n" + strings.Repeat(" s \n", 8)
			out := tooltest.Run(t, typed, command[0], command[1], s.url())
			for _, want := range []string{"Round 1, at 0 to 0.", "You threw rock, and", "Type r, p or s.", "You threw scissors, and", "Result: "} {
				if !strings.Contains(out, want) {
					t.Errorf("%q is missing from:\n%s", want, out)
				}
			}
		})
	}
}

func TestWireJSLoadsAnywhereAndTakesNoTextForBytes(t *testing.T) {
	t.Parallel()
	script := `delete globalThis.TextEncoder; delete globalThis.TextDecoder;
		const { Writer } = await import(` + fmt.Sprintf("%q", "data:text/javascript,"+url.PathEscape(readText(t, "../../framework/internal/pages/wire.js"))) + `);
		console.log(new Writer().blob([7]).blob("").bytes().join());
		try { new Writer().blob("mage"); } catch (error) { console.log(error.name); }`
	equal(t, "what it prints", tooltest.Run(t, script, "node", "--input-type=module"), "1,7,0\nTypeError\n")
}
