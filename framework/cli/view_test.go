package cli_test

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli"
	"github.com/minigame/minigame/internal/testfixtures/tally"
)

// viewOnce runs a view command, fetches the last moment from the address that it
// prints, and stops it as Ctrl-C would.
func viewOnce(t *testing.T, games []framework.Game, line string) string {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	status := make(chan int)
	go func() {
		code := cli.Run(ctx, strings.Fields(line), stdout, t.Output(), games...)
		stdout.Close()
		status <- code
	}()
	defer func() {
		if stop(); <-status != 0 {
			t.Errorf("%s does not exit with 0", line)
		}
	}()
	first, _ := bufio.NewReader(printed).ReadString('\n')
	response, err := http.Get(regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(first) + "/api/moment?step=1000000")
	if err != nil {
		t.Fatalf("%s printed %q: %v", line, first, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

func TestViewListensOnLoopbackUntilStopped(t *testing.T) {
	t.Chdir(t.TempDir())
	recordTally(t, "t.mgr", tally.Config(1))
	if moment := viewOnce(t, twoGames(), "view t.mgr"); !strings.Contains(moment, "result: finished") {
		t.Errorf("the last moment is %s", moment)
	}
}

func TestViewNamesWhatItCannotOpen(t *testing.T) {
	t.Chdir(t.TempDir())
	recordTally(t, "t.mgr", tally.Config(1))
	writeFile(t, "stub.mgr", readFile(t, "t.mgr")[:20])
	writeFile(t, "notes.txt", []byte("this is no recording"))
	for line, want := range map[string]string{
		"view":                        "accepts 1 arg",
		"view gone.mgr":               "gone.mgr",
		"view .":                      "not a folder",
		"view stub.mgr":               "stub.mgr: incomplete",
		"view notes.txt":              "notes.txt: corrupt",
		"view t.mgr --addr 127.0.0.1": "--addr: ",
		"view t.mgr --bundle .":       "--bundle needs --key",
	} {
		expect(t, twoGames(), line, 1, want)
	}
	expect(t, twoGames()[:1], "view t.mgr", 1, `unknown game "tally"`)
}
