package e2e

import (
	"flag"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

var soak = flag.Duration("soak", 0, "run 2,000 clients against a server for this long")

func TestSoak(t *testing.T) {
	if *soak == 0 {
		t.Skip("it runs with -soak 5m")
	}
	dir := t.TempDir()
	s := serve(t, "--data", dir, "--bot-wait", "2s")
	var loads sync.WaitGroup
	defer loads.Wait()
	for game, clients := range map[string]string{"rps": "1000", "doudizhu": "900", "arena": "100"} {
		loads.Go(func() {
			out, err := exec.Command(arcade, "load", "--url", s.WebSocket, "--game", game, "--clients", clients, "--duration", soak.String()).CombinedOutput()
			if t.Logf("\n%s", out); err != nil || !strings.Contains(string(out), "reconnects: 0\n") {
				t.Errorf("%s: errors or lost connections (%v)", game, err)
			}
		})
	}
	const samples = 20
	var mebibytes []int
	for range samples - 1 {
		time.Sleep(*soak / samples)
		out, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(s.cmd.Process.Pid)).Output()
		must(t, err)
		kibibytes, err := strconv.Atoi(strings.TrimSpace(string(out)))
		must(t, err)
		mebibytes = append(mebibytes, kibibytes>>10)
	}
	loads.Wait()
	s.interrupt(t)
	t.Logf("server RSS in MiB, every %v: %v", *soak/samples, mebibytes)
	t.Logf("server CPU: %v", s.cmd.ProcessState.UserTime()+s.cmd.ProcessState.SystemTime())
	if early, late := slices.Max(mebibytes[:samples/2]), slices.Max(mebibytes[samples/2:]); late > early+early/10 {
		t.Errorf("memory grew from %d to %d MiB in the second half", early, late)
	}
	verifyAll(t, dir)
}
