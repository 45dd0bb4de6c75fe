package minigame_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/minigame/minigame/internal/tooltest"
)

// A block of code is saved under the name that the text before it gives.
var tutorialBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```|`(\\S+)`:\n\n<!--[^\n]*\n```\\w+\n(.*?)^```")

// TestTutorialWorksAsTyped follows the page, but for the commands that run until they are stopped.
func TestTutorialWorksAsTyped(t *testing.T) {
	tooltest.Long(t)
	// Tidying needs more modules than building does, which a machine that is offline may lack.
	if out, err := exec.CommandContext(t.Context(), "sh", "-c", "go mod tidy -diff").CombinedOutput(); err != nil {
		t.Logf("%v\n%s", err, out)
		tooltest.Missing(t, "sh, or a module that go mod tidy needs,")
	}
	clone, err := filepath.Abs(".")
	if err != nil {
		t.Fatal(err)
	}
	page, script, files := readText(t, "docs/tutorial.md"), "set -ex\n", 0
	for _, m := range tutorialBlock.FindAllStringSubmatch(page, -1) {
		if m[2] != "" {
			script += fmt.Sprintf("mkdir -p %s\ncat >%s <<'END'\n%sEND\n", filepath.Dir(m[2]), m[2], m[3])
			files++
		} else if !strings.Contains(m[1], " serve") && !strings.Contains(m[1], " view") {
			script += m[1]
		}
	}
	if blocks := strings.Count(page, "\n```")/2 - strings.Count(page, "```sh\n"); files != blocks {
		t.Fatalf("%d of %d blocks of code are named as a file", files, blocks)
	}
	// Under its own path, the clone's packages are in the build cache already.
	script = strings.Replace(script, "=../minigame", `="$CLONE"`, 1)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script+"grep -c decodeView web/guess.js web/play.js\n")
	// The modules are those that this one needs, which have been checked already.
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "CLONE="+clone, "GOWORK=off", "GOSUMDB=off")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "number: ") {
		t.Fatalf("%v\n%s", err, out)
	}
}
