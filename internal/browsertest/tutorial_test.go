//go:build unix

package browsertest

import (
	"os/exec"
	"testing"
)

func TestTutorialsGameIsPlayedToItsEnd(t *testing.T) {
	t.Parallel()
	needChromium(t)
	const folder = "../../docs/internal/guess"
	cmd := exec.Command(buildProgram(t, folder+"/cmd/guess"), "serve", "--addr=127.0.0.1:0", "--bot-wait=0", "--log=error")
	cmd.Dir = folder
	p := openProgram(t, cmd)
	p.await(`text("h1") === "Your guess?" && texts("button").length === 100`)
	p.screenshot("tutorial")
	p.click("button")
	p.await(`texts("button")[0] !== "1"`)
	p.await(`(find("button:enabled")?.click(), /^You have (not )?won/.test(text("h1")) && text("p") === "Reload to play again.")`)
}
