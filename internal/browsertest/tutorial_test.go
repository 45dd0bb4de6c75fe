//go:build unix

package browsertest

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestTutorialsGameIsPlayedToItsEnd(t *testing.T) {
	t.Parallel()
	needChromium(t)
	const folder = "../../docs/internal/guess"
	program := filepath.Join(t.TempDir(), "guess")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, folder+"/cmd/guess").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cmd := exec.CommandContext(t.Context(), program, "serve", "--json", "--addr=127.0.0.1:0", "--bot-wait=0", "--log=error")
	cmd.Dir, cmd.Stderr = folder, t.Output()
	printed, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test has killed it
	var line struct{ HTTP string }
	if err := json.NewDecoder(printed).Decode(&line); err != nil {
		t.Fatal(err)
	}

	p := open(t, line.HTTP)
	p.await(`text("h1") === "Your guess?" && texts("button").length === 100`)
	p.screenshot("tutorial")
	p.click("button")
	p.await(`texts("button")[0] !== "1"`)
	p.await(`(find("button:enabled")?.click(), /^You have (not )?won/.test(text("h1")) && text("p") === "Reload to play again.")`)
}
