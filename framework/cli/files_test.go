//go:build unix

package cli_test

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli"
)

func makeFIFO(t *testing.T, path string) {
	t.Helper()
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestRecordingsComeThroughPipes(t *testing.T) {
	t.Chdir(t.TempDir())
	games := []framework.Game{arena.Game()}
	expect(t, games, "simulate --out a.mgr", 0)
	file := readFile(t, "a.mgr")
	makeFIFO(t, "pipe")
	feed := func() { _ = os.WriteFile("pipe", file, 0) } // a reader may stop early
	for _, line := range []string{"verify FILE", "inspect FILE", "inspect FILE --at 20s", "inspect FILE --as 0", "events FILE"} {
		want := strings.ReplaceAll(expect(t, games, strings.Replace(line, "FILE", "a.mgr", 1), 0), "a.mgr", "pipe")
		fed := make(chan struct{})
		go func() { feed(); close(fed) }()
		if got := expect(t, games, strings.Replace(line, "FILE", "pipe", 1), 0); got != want {
			t.Errorf("%s from a pipe:\n%.500s\nand from a file:\n%.500s", line, got, want)
		}
		<-fed
	}
	go feed()
	if viewOnce(t, games, "view pipe") != viewOnce(t, games, "view a.mgr") {
		t.Error("view shows something else from a pipe")
	}

	stdin, err := os.Open("a.mgr")
	if err != nil {
		t.Fatal(err)
	}
	defer stdin.Close()
	defer func(was *os.File) { os.Stdin = was }(os.Stdin)
	os.Stdin = stdin
	expect(t, games, "verify -", 0, "-: ok")
}

func TestEmptyFilesAndFIFOsInFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "empty.mgr", nil)
	for _, command := range []string{"verify", "inspect", "events", "view"} {
		expect(t, twoGames(), command+" empty.mgr", 1, "the file is empty")
	}
	expect(t, twoGames(), "simulate --game rps --matches 2 --out many", 0)
	makeFIFO(t, "many/fifo.mgr")
	if err := errors.Join(os.Symlink("fifo.mgr", "many/link.mgr"), os.Symlink("rps-1.mgr", "many/good.mgr")); err != nil {
		t.Fatal(err)
	}
	expect(t, twoGames(), "verify many", 0, "fifo.mgr: skipped", "link.mgr: skipped", "3 of 3 verified")
	expect(t, twoGames(), "events many", 0, "fifo.mgr: skipped")
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestEveryCommandNoticesAFullDisk(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, twoGames(), "simulate --game rps --seed 010 --out a.mgr", 0, "seed 10:")
	for _, line := range []string{
		"--help", "demo", "simulate", "simulate --matches 2", "verify a.mgr", "verify a.mgr --summary", "inspect a.mgr",
		"inspect a.mgr --step 1", "events a.mgr", "view a.mgr", "serve --addr 127.0.0.1:0",
	} {
		for _, format := range []string{"", " --json"} {
			var stderr bytes.Buffer
			status := cli.Run(t.Context(), strings.Fields(line+format), fullDisk{}, &stderr, twoGames()[0])
			if status != 1 || !strings.Contains(stderr.String(), "no space left") {
				t.Errorf("%s: status %d: %s", line+format, status, &stderr)
			}
		}
	}
}
