//go:build unix

package browsertest

import (
	"encoding/json"
	"io"
	"os/exec"
	"path/filepath"
	"testing"
)

// buildProgram compiles a package, which is the last of args, and returns the program.
func buildProgram(t *testing.T, args ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	if out, err := exec.CommandContext(t.Context(), "go", append([]string{"build", "-buildvcs=false", "-o", program}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return program
}

// startProgram returns the output of a process that the caller ends.
func startProgram(t *testing.T, cmd *exec.Cmd) io.Reader {
	t.Helper()
	cmd.Stderr = t.Output()
	printed, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	return printed
}

// openProgram runs a program's serve or view command until the test ends, and opens the address that it prints.
func openProgram(t *testing.T, cmd *exec.Cmd) *page {
	t.Helper()
	cmd.Args = append(cmd.Args, "--json")
	printed := startProgram(t, cmd)
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	var line struct{ HTTP string }
	if err := json.NewDecoder(printed).Decode(&line); err != nil {
		t.Fatal(err)
	}
	return open(t, line.HTTP)
}
