package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// arcade is the program under test.
var arcade string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is a temporary folder
	arcade = filepath.Join(dir, "arcade.exe")
	if out, err := exec.Command("go", "build", "-o", arcade, "../../examples/arcade").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building arcade: %v\n%s", err, out))
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// server is a running "arcade serve".
type server struct {
	cmd           *exec.Cmd
	WebSocket     string
	RoomsRestored int
}

func serve(t *testing.T, args ...string) *server {
	t.Helper()
	s := &server{cmd: exec.Command(arcade, append([]string{"serve", "--json", "--log", "warn", "--addr", "127.0.0.1:0"}, args...)...)}
	s.cmd.Stderr = t.Output()
	stdout, err := s.cmd.StdoutPipe()
	must(t, err)
	must(t, s.cmd.Start())
	t.Cleanup(s.kill)
	line, err := bufio.NewReader(stdout).ReadBytes('\n')
	must(t, err)
	must(t, json.Unmarshal(line, s))
	return s
}

// kill is kill -9.
func (s *server) kill() {
	_ = s.cmd.Process.Kill() // it may have ended already
	_ = s.cmd.Wait()
}

// interrupt is Ctrl-C, after which the server must exit with 0.
func (s *server) interrupt(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent Ctrl-C on Windows")
	}
	must(t, s.cmd.Process.Signal(os.Interrupt))
	must(t, s.cmd.Wait())
}

func verifyAll(t *testing.T, dir string) {
	t.Helper()
	if out, err := exec.Command(arcade, "verify", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out[max(len(out)-4000, 0):])
	}
}
