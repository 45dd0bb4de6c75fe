package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// With this variable set, the test binary is the command.
const beCommand = "DETVET_TEST_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(beCommand) != "" {
		main()
		return
	}
	m.Run()
}

// module imports nothing from the standard library, which go vet would
// otherwise have to visit anew for every build of the tool.
var module = map[string]string{
	"go.mod":         "module game\n\ngo 1.26\n",
	"far/far.go":     "package far\n\nfunc Spawn() { go Spawn() }\n\nfunc Mul(a, b float32) float32 { return a * b }\n",
	"near/near.go":   "package near\n\nimport \"game/far\"\n\nfunc Spawn() { far.Spawn() }\n\nfunc Mul(a, b float32) float32 { return far.Mul(a, b) }\n",
	"bad/bad.go":     marker + "\npackage bad\n\nimport \"game/near\"\n\nfunc F(a float32) float32 {\n\tnear.Spawn()\n\treturn near.Mul(a, a) - a\n}\n",
	"good/good.go":   marker + "\npackage good\n\nfunc F(a float32) float32 { return float32(a*a) - a }\n",
	"windows/w.go":   "\ufeff" + marker + " \r\npackage w\r\n\r\nfunc F() {\r\n\tgo F() //minigame:allow a test\r\n\tgo F()\r\n}\r\n",
	"broken/oops.go": marker + "\npackage broken\n\nvar _ = missing\n",
}

func TestCommand(t *testing.T) {
	dir := t.TempDir()
	for name, text := range module {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	findings := []string{
		"bad.go:7:7: near.Spawn -> far.Spawn (far.go:3): go starts a goroutine; do the work",
		"bad.go:8:17: near.Mul -> far.Mul (far.go:5): float product can fuse into the sum at bad.go:8",
	}
	tests := []struct {
		name   string
		args   []string
		status int
		want   []string // parts of the output; none means no output
	}{
		{"clean", []string{self, "./good", "./near"}, 0, nil},
		{"findings", []string{self, "./bad"}, 1, append([]string{"2 findings"}, findings...)},
		{"BOM and CRLF", []string{self, "./windows"}, 1, []string{"w.go:6:2: go starts", "1 finding"}},
		{"unmarked", []string{self, "./near"}, 0, []string{"nothing was checked", marker}},
		{"broken", []string{self, "./broken"}, 1, []string{"undefined: missing", "do not build"}},
		{"no such package", []string{self, "./nowhere"}, 1, []string{"nowhere"}},
		{"no match", []string{self, "game/nowhere/..."}, 1, []string{"no package matches"}},
		{"bad flag", []string{self, "--nonsense"}, 1, []string{"unknown flag"}},
		{"help", []string{self, "--help"}, 0, []string{marker, "-vettool"}},
		{"vet clean", []string{"go", "vet", "-vettool=" + self, "./good", "./near"}, 0, nil},
		{"vet findings", []string{"go", "vet", "-vettool=" + self, "./bad"}, 1, findings},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), tt.args[0], tt.args[1:]...)
			cmd.Dir = dir
			cmd.Env = append(cmd.Environ(), beCommand+"=1")
			out, err := cmd.CombinedOutput()
			if got := cmd.ProcessState.ExitCode(); got != tt.status {
				t.Errorf("exit status %d (%v), want %d", got, err, tt.status)
			}
			if tt.want == nil && len(bytes.TrimSpace(out)) > 0 {
				t.Errorf("want no output, got:\n%s", out)
			}
			for _, part := range tt.want {
				if !strings.Contains(string(out), part) {
					t.Errorf("want %q in:\n%s", part, out)
				}
			}
		})
	}
}
