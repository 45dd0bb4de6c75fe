package wiretest

import (
	"embed"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/minigame/minigame/internal/tooltest"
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
			faults++
			if faults == 10 {
				t.FailNow()
			}
		}
	}
	t.Logf("%d inputs, of which %d are refused", len(cases), refused)
}

// Node runs a script, whose argument is the URL of the generated module js, and returns its output.
func Node(t *testing.T, js, script, input string) string {
	text, err := os.ReadFile(js)
	module := filepath.Join(t.TempDir(), "generated.mjs") // without a package.json, the name says that it is a module
	if err == nil {
		err = os.WriteFile(module, text, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	return tooltest.Run(t, input, "node", script, "file://"+filepath.ToSlash(module))
}

// Dotnet compiles a program with the generated file cs, as C# 9 with warnings as errors
// and overflow checked, and returns its output.
func Dotnet(t *testing.T, cs, program, input string) string {
	return tooltest.Run(t, input, "dotnet", tooltest.BuildForDotnet(t, t.TempDir(), cs, program))
}
