package cli_test

import (
	"path/filepath"
	"testing"

	"github.com/minigame/minigame/internal/pgtest"
)

func TestClusterFlagsThatCannotWork(t *testing.T) {
	for line, want := range map[string]string{
		"serve --peer-addr 127.0.0.1:0":                     "--peer-addr needs --postgres",
		"serve --gateway":                                   "--gateway needs --postgres",
		"serve --addr 127.0.0.1:0 --postgres=":              "URL is empty",
		"serve --postgres x --data y":                       "the import command",
		"serve --postgres x --sync":                         "--sync is for --data",
		"serve --addr 127.0.0.1:0 --postgres x --lease 3ms": "below 500ms",
		"export --out x":                                    "needs --postgres and --out",
		"import --postgres x":                               "needs --postgres and --data",
	} {
		expect(t, twoGames(), line, 1, want)
	}
}

func TestImportAndExport(t *testing.T) {
	db, folder, out := " --postgres "+pgtest.Shared(t).URL(), t.TempDir(), t.TempDir()
	expect(t, twoGames(), "export --out "+out+db, 1, "no host has used")
	writeFile(t, filepath.Join(folder, "running", ".keep"), nil)
	writeFile(t, filepath.Join(folder, "failed", "BROKEN.mgr"), []byte("not a recording"))
	expect(t, twoGames(), "simulate --game rps --matches 2 --out "+filepath.Join(folder, "recordings"), 0)
	expect(t, twoGames(), "import --data "+folder+db, 0, "recordings     3")
	expect(t, twoGames(), "import --json --data "+folder+db, 0, `"skipped":3`)
	expect(t, twoGames(), "export --out "+out+db, 0, ": 3")
	expect(t, twoGames(), "export --json --out "+out+db, 0, `"written":0`)
	expect(t, twoGames(), "verify "+out, 0, "rps-1.mgr", "rps-2.mgr")
	if got := string(readFile(t, filepath.Join(out, "BROKEN.mgr.failed"))); got != "not a recording" {
		t.Error(got)
	}
}
