package wiretest

import (
	"embed"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

//go:embed testdata
var drivers embed.FS

// Case is bytes to decode as one type.
type Case struct {
	Root Codec
	Data []byte
}

// Cases returns valid and damaged inputs for so many values of each type. They are
// the same on every run.
func (s Set) Cases(values int) []Case {
	var cases []Case
	for _, root := range s.Roots {
		for seed := range values {
			data := s.values(root).Example(seed).Append(nil)
			cases = append(cases, Case{root, data}, Case{root, append(data[:len(data):len(data)], 1)})
			for i := range 8 {
				cases = append(cases, Case{root, damaged(data).Example(seed*8 + i)})
			}
			for cut := 0; seed == 0 && cut < len(data); cut++ {
				cases = append(cases, Case{root, data[:cut]})
			}
		}
	}
	return cases
}

// Compare has Node and .NET decode each case with a generated file and encode the value
// again. They must refuse what Go refuses, and otherwise give Go's bytes.
func Compare(t *testing.T, js, cs string, cases []Case) {
	var input strings.Builder
	for _, c := range cases {
		fmt.Fprintf(&input, "%s %x\n", name(c.Root), c.Data)
	}
	driver := func(t *testing.T, name string) string {
		dir := t.TempDir()
		if err := os.CopyFS(dir, drivers); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, "testdata", name)
	}
	t.Run("Node", func(t *testing.T) { compare(t, cases, Node(t, js, driver(t, "echo.mjs"), input.String())) })
	t.Run("dotnet", func(t *testing.T) { compare(t, cases, Dotnet(t, cs, driver(t, "Echo.cs"), input.String())) })
}

func compare(t *testing.T, cases []Case, output string) {
	lines := strings.Split(strings.ReplaceAll(output, "\r", ""), "\n")
	if len(lines) != len(cases)+1 {
		t.Fatalf("%d answers to %d cases", len(lines)-1, len(cases))
	}
	refused, faults := 0, 0
	for i, c := range cases {
		v, want := fresh(c.Root), "refused"
		err := v.Decode(c.Data)
		switch {
		case err != nil:
			refused++
		case !isPortable(reflect.ValueOf(v)) && lines[i] != "refused":
			continue
		default:
			want = hex.EncodeToString(v.Append(nil))
		}
		if lines[i] != want {
			t.Errorf("%s %.200x gives %.400s, and in Go %.400s (%v)", name(c.Root), c.Data, lines[i], want, err)
			if faults++; faults == 10 {
				t.FailNow()
			}
		}
	}
	t.Logf("%d inputs, of which %d are refused", len(cases), refused)
}

// Node runs a script, whose argument is the URL of the generated module js, and returns its output.
func Node(t *testing.T, js, script, input string) string {
	need(t, "node")
	text, err := os.ReadFile(js)
	module := filepath.Join(t.TempDir(), "generated.mjs") // without a package.json, the name says that it is a module
	if err == nil {
		err = os.WriteFile(module, text, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	return run(t, input, "node", script, "file://"+filepath.ToSlash(module))
}

// Dotnet compiles a program with the generated file cs, as C# 9 with warnings as errors
// and overflow checked, and returns its output.
func Dotnet(t *testing.T, cs, program, input string) string {
	need(t, "dotnet")
	// A line reads "10.0.401 [/usr/lib/dotnet/sdk]". The compiler is called directly, which needs no NuGet.
	sdks := strings.Split(strings.TrimSpace(run(t, "", "dotnet", "--list-sdks")), "\n")
	version, folder, _ := strings.Cut(strings.TrimSuffix(sdks[len(sdks)-1], "]"), " [")
	major, _, _ := strings.Cut(version, ".")
	packs, _ := filepath.Glob(filepath.Join(folder, "..", "packs", "Microsoft.NETCore.App.Ref", major+".*", "ref", "*"))
	if len(packs) == 0 {
		missing(t, "the .NET SDK")
	}
	libraries, _ := filepath.Glob(filepath.Join(packs[0], "*.dll"))
	out := filepath.Join(t.TempDir(), "program")
	args := []string{
		filepath.Join(folder, version, "Roslyn", "bincore", "csc.dll"), "-nologo", "-langversion:9", "-nullable:enable",
		"-warn:9999", "-warnaserror", "-checked", "-doc:" + out + ".xml", "-out:" + out + ".dll", cs, program,
	}
	for _, library := range libraries {
		args = append(args, "-reference:"+library)
	}
	run(t, "", "dotnet", args...)
	config := fmt.Sprintf(`{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "%s.0.0"}}}`, major)
	if err := os.WriteFile(out+".runtimeconfig.json", []byte(config), 0o666); err != nil {
		t.Fatal(err)
	}
	return run(t, input, "dotnet", out+".dll")
}

func need(t *testing.T, program string) {
	if _, err := exec.LookPath(program); err != nil {
		missing(t, program)
	}
}

func missing(t *testing.T, what string) {
	if os.Getenv("MINIGAME_CI") != "" {
		t.Fatalf("%s is missing", what)
	}
	t.Skipf("%s is missing", what)
}

func run(t *testing.T, input, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(os.Environ(), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1")
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%.3000s", program, err, out)
	}
	return string(out)
}
