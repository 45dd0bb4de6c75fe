package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/testfixtures/tally"
	"github.com/minigame/minigame/internal/testfixtures/tally/script"
)

// expect runs a command line, checks its status and output, and returns the output.
func expect(t *testing.T, games []framework.Game, line string, status int, parts ...string) string {
	t.Helper()
	var out bytes.Buffer
	if got := cli.Run(t.Context(), strings.Fields(line), &out, &out, games...); got != status {
		t.Errorf("%s: status %d, want %d:\n%s", line, got, status, &out)
	}
	for _, part := range parts {
		if !strings.Contains(out.String(), part) {
			t.Errorf("%s: want %q in:\n%s", line, part, &out)
		}
	}
	return out.String()
}

func twoGames() []framework.Game { return []framework.Game{rps.Game(), tally.Game(nil)} }

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)); err != nil {
		t.Fatal(err)
	}
}

func decodeJSON[T any](t *testing.T, text string) (v T) {
	t.Helper()
	if err := json.NewDecoder(strings.NewReader(text)).Decode(&v); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return v
}

func recordTally(t *testing.T, path string, cfg framework.Config) {
	t.Helper()
	m, err := framework.NewMatch(tally.Game(nil), cfg, framework.MatchOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	recorder := replay.NewRecorder(&file, replay.RecorderOptions{})
	script.Storage{}.Play(m, script.Everything(), func(s *framework.Step) { err = recorder.Record(m, s) })
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, path, file.Bytes())
}

func TestDemoPrintsMatchingHashes(t *testing.T) {
	games := []framework.Game{rps.Game()}
	hashes := regexp.MustCompile(`[0-9a-f]{16}`).FindAllString(expect(t, games, "demo", 0, "rps version 1", "result: finished", "win"), -1)
	if len(hashes) != 2 || hashes[0] != hashes[1] {
		t.Fatalf("hashes %v", hashes)
	}
	type match struct{ StateHash, ReplayHash string }
	if got := decodeJSON[struct{ Matches []match }](t, expect(t, games, "demo --json", 0)); got.Matches[0] != (match{hashes[0], hashes[0]}) {
		t.Errorf("JSON gives %v", got)
	}
}

func TestSameSeedSameFile(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, twoGames(), "simulate --game rps --seed 5 --out a.mgr", 0, "seed 5")
	expect(t, twoGames(), "simulate --game RPS --seed 4 --matches 3 --out many", 0)
	a := readFile(t, "a.mgr")
	if !bytes.Equal(a, readFile(t, "many/rps-5.mgr")) || bytes.Equal(a, readFile(t, "many/rps-6.mgr")) {
		t.Error("the seed does not decide the file")
	}
	expect(t, twoGames(), "verify a.mgr many", 0, "a.mgr: ok", "4 of 4 verified")
}

func TestWinRatesDoNotDependOnCores(t *testing.T) {
	const line = "simulate --game rps --matches 300 --json"
	parallel := expect(t, twoGames(), line, 0)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	expect(t, twoGames(), line, 0, parallel)
	type role struct {
		Role                 string
		Players, Wins, Draws int
	}
	r := decodeJSON[struct{ Roles []role }](t, parallel).Roles
	if len(r) != 2 || r[0].Role != "seat 1" || r[0].Players != 300 || r[0].Wins+r[1].Wins+r[0].Draws != 300 || r[0].Wins < 120 || r[1].Wins < 120 {
		t.Errorf("roles %+v", r)
	}
}

func TestMistakesAreNamedAndLoseNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "keep.mgr", []byte("precious"))
	writeFile(t, "empty/notes.txt", nil)
	recordTally(t, "t.mgr", tally.Config(1))
	for line, want := range map[string]string{
		"simulate --out keep.mgr":                        "--game is missing; this program has rps, tally",
		"simulate --game chess --out keep.mgr":           `unknown game "chess"`,
		"simulate --game rps --players 3 --out keep.mgr": "2 to 2 players, not 3",
		"simulate --game tally --out keep.mgr":           "has no bot",
		"simulate --game rps --param rounds":             "is not KEY=VALUE",
		"simulate --game rps --matches 0":                "--matches must be 1 or more",
		"simulate --game rps --out no/such/dir.mgr":      "no/such/dir.mgr",
		"verify":                 "at least 1 arg",
		"verify empty":           "holds no .mgr file",
		"verify missing.mgr":     "missing.mgr",
		"verify keep.mgr":        "this is no recording",
		"inspect t.mgr --at 90":  "missing unit",
		"inspect t.mgr --at -1s": "before that",
		"inspect t.mgr --as 7":   "the players are 1 -2 3",
		"simulat":                "simulate",
	} {
		expect(t, twoGames(), line, 1, want)
	}
	if string(readFile(t, "keep.mgr")) != "precious" {
		t.Error("a match that never started overwrote the file")
	}
	expect(t, []framework.Game{rps.Game(), rps.Game()}, "demo", 1, "twice")
}

func TestVerifyTellsCutFromFlipped(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, twoGames(), "simulate --game rps --seed 7 --out a.mgr", 0)
	file := readFile(t, "a.mgr")
	for at := range file {
		writeFile(t, "bad.mgr", file[:at])
		expect(t, twoGames(), "verify bad.mgr", 1, "bad.mgr: incomplete")
		file[at] ^= 1 << (at % 8)
		writeFile(t, "bad.mgr", file)
		file[at] ^= 1 << (at % 8)
		expect(t, twoGames(), "verify --json bad.mgr", 1, `"status":"corrupt"`)
	}
}

func TestVerifyShowsAChangedRule(t *testing.T) {
	t.Chdir(t.TempDir())
	recordTally(t, "old/DEEP/T.MGR", tally.Config(1))
	changed := tally.Game(func(ctx *framework.Context, in framework.Input[framework.Message], _ *uint64) {
		if in.Tick == 2 {
			ctx.Secret().Uint64()
		}
	})
	changed.Version = 2
	expect(t, []framework.Game{changed}, "verify old", 1,
		"diverged at step 15, time 666.666666ms (tick 2)", "recorded with version 1, replayed with 2", "- secret draws: 1\n+ secret draws: 2")
	expect(t, []framework.Game{changed}, "verify old --json", 1, `"status":"diverged"`, `"step":15`)
	expect(t, []framework.Game{changed, tally.Game(nil)}, "verify old", 0, "ok: tally version 1")
	expect(t, []framework.Game{rps.Game()}, "verify old", 1, `unknown game "tally"`)
}

func TestInspect(t *testing.T) {
	t.Chdir(t.TempDir())
	cfg := tally.Config(1)
	cfg.Seats[0].Name = "evil\x1b[2J\n"
	recordTally(t, "t.mgr", cfg)
	expect(t, nil, "inspect t.mgr", 0, "game: tally version 1", `"evil\x1b[2J\n"`, "refused (2): no", "tick 4, the last of 3 in a row", "ender")
	type listing struct {
		Steps  []struct{ Kind string }
		Result *struct{ Winner int }
	}
	if got := decodeJSON[listing](t, expect(t, nil, "inspect --json t.mgr", 0)); len(got.Steps) != 20 || got.Steps[0].Kind != "start" || got.Result.Winner != 1 {
		t.Errorf("%+v", got)
	}
	file := readFile(t, "t.mgr")
	writeFile(t, "cut.mgr", file[:len(file)/2])
	if got := decodeJSON[listing](t, expect(t, nil, "inspect --json cut.mgr", 1, "incomplete")); len(got.Steps) == 0 || got.Result != nil {
		t.Errorf("%+v", got)
	}

	expect(t, twoGames(), "simulate --game rps --out a.mgr", 0)
	expect(t, twoGames(), "inspect a.mgr --at 1s", 0, "state after step 3", "throws: nothing and paper")
	expect(t, twoGames(), "inspect a.mgr --step 3 --as -1", 0, "view of player -1", "throws: nothing and hidden")
	expect(t, twoGames(), "inspect a.mgr --as 0 --json", 0, `"viewer":0`, "wins: 0 to 2")
}

func TestInterruptStopsALongRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	game := rps.Game()
	newRoom := game.NewRoom
	game.NewRoom = func(env framework.Env) (framework.Room, error) { cancel(); return newRoom(env) }
	var out bytes.Buffer
	if status := cli.Run(ctx, strings.Fields("simulate --matches 2000000000"), &out, &out, game); status != 1 || !strings.Contains(out.String(), "canceled") {
		t.Errorf("status %d: %s", status, &out)
	}
}
