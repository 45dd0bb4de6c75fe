package e2e

import (
	"bufio"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework/cli"
)

// With this variable set, the test binary is the arcade. A program built apart
// would escape the test cache, which would then pass changed code unseen.
const beArcade = "E2E_BE_ARCADE"

// arcade is the program under test.
var arcade string

func TestMain(m *testing.M) {
	if config := os.Getenv(beStudio); config != "" {
		if err := runStudio(config); err != nil {
			panic(err)
		}
		return
	}
	if os.Getenv(beArcade) != "" {
		cli.Main(rps.Game(), doudizhu.Game(), arena.Game())
		return
	}
	var err error
	arcade, err = os.Executable()
	if err = errors.Join(err, os.Setenv(beArcade, "1")); err != nil {
		panic(err)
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
	cmd            *exec.Cmd
	WebSocket, TCP string
	RoomsRestored  int
}

func serveCommand(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.Command(arcade, append([]string{"serve", "--json", "--log", "warn", "--addr", "127.0.0.1:0"}, args...)...)
	cmd.Stderr = t.Output()
	return cmd
}

func serve(t *testing.T, args ...string) *server {
	t.Helper()
	return start(t, serveCommand(t, args...))
}

// start returns once the server is listening.
func start(t *testing.T, cmd *exec.Cmd) *server {
	t.Helper()
	s := &server{cmd: cmd}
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
