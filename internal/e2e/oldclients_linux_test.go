package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/minigame/minigame/internal/pgtest"
	"github.com/minigame/minigame/internal/proxytest"
)

const releasedCommit = "0ba4258"

var released = flag.Bool("released", false, "also run the clients of the last release")

// buildReleased returns the arcade of the last release.
func buildReleased(t *testing.T) string {
	source, err := exec.Command("git", "-C", "../..", "archive", releasedCommit).Output()
	if err != nil {
		t.Skip("this needs a clone with its history:", err)
	}
	dir := t.TempDir()
	unpack, build := exec.Command("tar", "-x"), exec.Command("go", "build", "-trimpath", "-o", "arcade", "./examples/arcade")
	unpack.Stdin = bytes.NewReader(source)
	for _, cmd := range []*exec.Cmd{unpack, build} {
		cmd.Dir, cmd.Stderr = dir, t.Output()
		must(t, cmd.Run())
	}
	return filepath.Join(dir, "arcade")
}

func TestReleasedClientsPlayOnThroughTheDeathOfEachHost(t *testing.T) {
	if !*released {
		t.Skip("it builds the last release; run it with -released")
	}
	old, db := buildReleased(t), pgtest.Start(t)
	var servers [3]*server
	var addrs []string
	start := func(i int) {
		servers[i] = serve(t, "--postgres", db.URL(), "--lease", "1s", "--addr", addrs[i], "--bot-wait", "1s", "--log", "error")
	}
	for i := range servers {
		addr, err := pgtest.FreeAddr()
		must(t, err)
		addrs = append(addrs, addr)
		start(i)
	}
	balancer := proxytest.New(t, addrs...)
	var report bytes.Buffer
	load := exec.CommandContext(t.Context(), old, "load", "--json", "--url", "ws://"+balancer.Addr+"/ws", "--game", "rps", "--clients", "30", "--duration", "16s")
	load.Stdout, load.Stderr = &report, t.Output()
	must(t, load.Start())
	for i := range servers {
		time.Sleep(2 * time.Second)
		servers[i].kill()
		time.Sleep(2 * time.Second)
		start(i)
	}
	// It exits with 1 after any failed request, aborted match or refused command.
	var figures struct{ Reconnects int }
	if err := errors.Join(load.Wait(), json.Unmarshal(report.Bytes(), &figures)); err != nil || figures.Reconnects < 30 {
		t.Errorf("%v\n%s", err, &report)
	}
	t.Log(&report)
}

func TestUnityClientsPlayOnThroughTheDeathOfTheirRoomsHost(t *testing.T) {
	t.Parallel()
	const matchRequest, matchFound, snapshot, roomEnd = 2, 3, 5, 6
	const throw, reveal, rock, paper = 1, 2, 1, 2
	url := pgtest.Start(t).URL()
	runner := serve(t, "--postgres", url, "--lease", "1s", "--peer-addr", "127.0.0.1:0", "--bot-wait", "1h")
	gate := serve(t, "--postgres", url, "--lease", "1s", "--gateway")
	a, b := dialUnity(t, gate.WebSocket), dialUnity(t, gate.WebSocket)
	a.send(0, matchRequest, 3, 'r', 'p', 's', 2)
	b.send(0, matchRequest, 3, 'r', 'p', 's', 2)
	found := a.expect(matchFound)
	b.expect(matchFound)
	for round := byte(1); round <= 2; round++ {
		a.expectView()
		b.expectView()
		heir := serve(t, "--postgres", url, "--lease", "1s")
		runner.kill()
		runner = heir
		for _, c := range []*unity{a, b} {
			c.expectView() // from the room's new host, and with no MatchFound before it
		}
		a.send(1, throw, round, paper)
		b.send(1, throw, round, rock)
		for _, c := range []*unity{a, b} {
			for channel, opcode, payload := c.receive(); channel != 1 || opcode != reveal; channel, opcode, payload = c.receive() {
				if opcode != snapshot && opcode != viewOpcode {
					t.Fatalf("opcode %d in round %d: %q", opcode, round, payload)
				}
			}
		}
	}
	a.expectView()
	if winner, self := a.expect(roomEnd)[0], found[1+found[0]+1]; winner != self {
		t.Fatalf("paper is player %d, and %d won", self/2, winner/2)
	}
	gate.interrupt(t)
	runner.interrupt(t)
}
