//go:build unix

package browsertest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli"
)

// oneNumberChanges are edits to the example games' source. step is the first at
// which play changes in the match of seed 1, or -1. Side by side, the difference has
// the text of was in a recorded line, and that of is in a replayed one.
var oneNumberChanges = []struct {
	name, game, file, from, to string
	step                       int
	was, is                    string
}{
	{"throwtime", "rps", "rps.go", "5 * time.Second", "4 * time.Second", -1, "due at 5s", "due at 4s"},
	{"wins", "rps", "rps.go", "winsNeeded = 2", "winsNeeded = 3", 12, "round: 6", "round: 7"},
	{"turntime", "doudizhu", "doudizhu.go", "30 * time.Second", "20 * time.Second", 0, "time left: 30s", "time left: 20s"},
	{"passes", "doudizhu", "rules.go", "d.Passes == 2 && d.Phase", "d.Passes == 1 && d.Phase", 5, "passes: 1", "passes: 0"},
	{"spring", "doudizhu", "rules.go", "gain *= 2", "gain *= 3", -1, "", ""},
	{"energy", "arena", "combat.go", "energyPerTick = 0.5", "energyPerTick = 0.6", 70, "energy: 73", "energy: 74"},
	{"heal", "arena", "catalogs/mage_skill.json", `"value": 50`, `"value": 60`, 190, "value=50", "value=60"},
	{"cooldown", "arena", "catalogs/mage_skill.json", `"cooldown": 9`, `"cooldown": 8`, 180, "cooldown 8.95s", "cooldown 7.95s"},
	{"poison", "arena", "catalogs/mage_buff.json", `"value": -3`, `"value": -4`, 173, "health: 299", "health: 297"},
	{"sparks", "arena", "catalogs/fighter_skill.json", `"time": 0.12`, `"time": 0.15`, -1, "", ""},
}

// buildChanged builds testdata/changed, with each change in a copy of its game's package.
func buildChanged(t *testing.T) string {
	t.Helper()
	const module = "github.com/minigame/minigame/"
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	here, err := os.Getwd()
	check(err)
	dir, source, overlay := t.TempDir(), filepath.Join(here, "testdata", "changed"), map[string]string{}
	add := func(path string, data []byte) {
		overlay[path] = filepath.Join(dir, strconv.Itoa(len(overlay)))
		check(os.WriteFile(overlay[path], data, 0o666))
	}
	var imports, entries string
	for _, c := range oneNumberChanges {
		original := os.DirFS(filepath.Join(here, "..", "..", "examples", c.game))
		check(fs.WalkDir(original, ".", func(name string, d fs.DirEntry, err error) error {
			if err != nil || d.IsDir() || strings.HasSuffix(name, "_test.go") {
				return err
			}
			data, err := fs.ReadFile(original, name)
			if name == c.file {
				if bytes.Count(data, []byte(c.from)) != 1 {
					t.Fatalf("%s of %s does not say %q once", name, c.game, c.from)
				}
				data = bytes.Replace(data, []byte(c.from), []byte(c.to), 1)
			}
			add(filepath.Join(source, c.name, name), data)
			return err
		}))
		imports += fmt.Sprintf("import old%s %q\nimport %[1]s %[3]q\n", c.name, module+"examples/"+c.game, module+"internal/browsertest/testdata/changed/"+c.name)
		entries += fmt.Sprintf("games[%q] = [2]func() framework.Game{old%[1]s.Game, %[1]s.Game}\n", c.name)
	}
	add(filepath.Join(source, "games.go"), fmt.Appendf(nil, "package main\nimport %q\n%sfunc init() {\n%s}\n", module+"framework", imports, entries))
	data, err := json.Marshal(map[string]map[string]string{"Replace": overlay})
	check(err)
	list := filepath.Join(dir, "overlay.json")
	check(os.WriteFile(list, data, 0o666))
	return buildProgram(t, "-overlay", list, "./testdata/changed")
}

// viewWith runs a program's view command until the test ends, and opens its page.
func viewWith(t *testing.T, program string, args ...string) *page {
	t.Helper()
	needChromium(t)
	return openProgram(t, exec.Command(program, args...))
}

func TestOneNumberChanges(t *testing.T) {
	t.Parallel()
	needChromium(t)
	program, dir := buildChanged(t), t.TempDir()
	for _, game := range []framework.Game{rps.Game(), doudizhu.Game(), arena.Game()} {
		if cli.Run(t.Context(), []string{"simulate", "--out", filepath.Join(dir, game.ID)}, io.Discard, t.Output(), game) != 0 {
			t.Fatal("simulate failed")
		}
	}
	for _, c := range oneNumberChanges {
		file := filepath.Join(dir, c.game)
		run := func(args ...string) string {
			out, _ := exec.CommandContext(t.Context(), program, append([]string{c.name}, args...)...).CombinedOutput() // a finding exits with 1
			return string(out)
		}
		if first := strings.TrimSpace(run("first", file)); first != strconv.Itoa(c.step) {
			t.Errorf("%s: as text, what is sent first differs at step %s, not %d", c.name, first, c.step)
		}
		want := fmt.Sprintf("Play first differs at step %d,", c.step)
		if c.step < 0 {
			want = "Play does not change"
		}
		for mode, flags := range map[string][]string{"alone": {file}, "both": {file, "--version=2"}} {
			// Edited in place and with no trace in the match, the game is the recorded one to any tool.
			untouched := mode == "alone" && c.name == "spring"
			t.Run(c.name+"/"+mode+"/verify", func(t *testing.T) {
				out := run(append([]string{mode, "verify"}, flags...)...)
				t.Log(out)
				if !strings.Contains(out, want) && (!untouched || !strings.Contains(out, ": ok: ")) {
					t.Errorf("want %q", want)
				}
				if mode == "both" && c.was != "" && (!hasLine(out, "- ", c.was) || !hasLine(out, "+ ", c.is)) {
					t.Errorf("want %q to become %q", c.was, c.is)
				}
				if mode == "alone" && strings.Contains(out, "Side by side") || strings.Contains(c.file, "catalogs") && strings.Contains(out, "At the next keyframe") {
					t.Error("it shows what it cannot have compared")
				}
			})
			t.Run(c.name+"/"+mode+"/page", func(t *testing.T) {
				p := viewWith(t, program, append([]string{c.name, mode, "view"}, flags...)...)
				if untouched {
					p.await(`text("#verdict") === "Verified"`)
					return
				}
				p.await(`text("#findings .play").startsWith(%s)`, want)
				p.awaitStep(`step === %s && visible("canvas") === %s`, max(c.step, 0), c.game != "rps")
				if mode == "both" && c.was != "" {
					p.await(`text("#difference h3").startsWith("Side by side") && text("#difference").includes(%s)`, c.is)
				} else if c.step >= 0 {
					p.await(`text("#difference").includes("holds only hashes")`)
				}
				p.await(`!text("#difference").includes(" 0 lines") && !text("#difference").includes("cannot read")`)
				p.screenshot(c.name + "-" + mode)
			})
		}
	}
}

func hasLine(text, prefix, part string) bool {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, prefix) && strings.Contains(line, part) {
			return true
		}
	}
	return false
}
