//go:build unix

package browsertest

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli"
)

// awaitStep waits until the page has come to rest on a step that meets a
// condition, and returns it.
func (p *page) awaitStep(condition string, args ...any) int {
	p.t.Helper()
	p.await(`find("main").ariaBusy === "false" && ((step) => `+condition+`)(find("#step").valueAsNumber)`, args...)
	return eval[int](p, `find("#step").valueAsNumber`)
}

// wantAsInspect compares the page's text with what inspect prints for its step.
func (p *page) wantAsInspect(game framework.Game, file string, flags ...string) {
	p.t.Helper()
	var out bytes.Buffer
	args := append([]string{"inspect", file, "--step", fmt.Sprint(p.awaitStep("true"))}, flags...)
	if cli.Run(p.t.Context(), args, &out, &out, game) != 0 {
		p.t.Fatalf("%v: %s", args, &out)
	}
	want := strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")[1:]
	got := eval[[]string](p, `[...document.querySelectorAll("#text > :not(.removed)")].map((line) =>
		[...line.childNodes].filter((part) => part.className !== "was").map((part) => part.textContent).join(""))`)
	if diff := cmp.Diff(want, got); diff != "" {
		p.t.Errorf("%v differs from the page (-inspect +page):\n%s", args, diff)
	}
}

func TestSeekStepPlayAndSwitchSeats(t *testing.T) {
	t.Parallel()
	game := arena.Game()
	file := simulate(t, game, "--seed=3", "--param=time=2m", "--param=respawn=3s")
	p := view(t, game, file)
	p.await(`text("#verdict") === "Verified" && "2:00" in drawn && "bot 10" in drawn`)

	p.clickAt("#timeline", 0.25)
	step := p.awaitStep(`step > 0 && /^0:(29|30)/.test(text("#time"))`)
	p.wantAsInspect(game, file)
	p.press("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft")
	p.awaitStep("step === %s", step+2)
	p.press("Shift+ArrowLeft")
	p.awaitStep(`step < %s && /^0:(28|29)/.test(text("#time"))`, step)

	p.press("]", "]")
	p.await(`text("#text").includes("you: player -1")`)
	p.wantAsInspect(game, file, "--as=-1")
	p.press("]")
	p.await(`text("#text").includes("you: player -2") && location.hash.endsWith("&as=-2")`)
	step = p.awaitStep("true")
	p.reload()
	p.awaitStep(`step === %s && text("#text").includes("you: player -2")`, step)

	p.press(" ")
	p.await(`text("#play") === "Pause" && find("#step").valueAsNumber > %s + 20`, step)
	p.click("#play")
	p.awaitStep(`text("#play") === "Play"`)
	p.wantAsInspect(game, file, "--as=-2")

	p.press("End")
	p.awaitStep(`text("#log [aria-current]").includes("result: time limit") && text("#time") === "2:00.000"`)
	p.await(`text("#text .changed") === "time left: 0swas 50ms" && text("#text mark") === "0s"`)
	p.press("Home")
	p.awaitStep(`step === 0 && text("#log [aria-current]").includes("start")`)
	p.click("#log li:nth-child(2)")
	p.awaitStep(`step === 2`)

	if *screenshots != "" {
		eval[string](p, `location.hash = "step=129&q=killed"`)
		p.awaitStep(`step === 129 && /hits/.test(text("#hits"))`)
		p.press("n", "n")
		p.awaitStep(`text("#hits").startsWith("2 of")`)
		p.screenshot("viewer")
	}
}

func TestGamesWithoutAScript(t *testing.T) {
	t.Parallel()
	for _, game := range []framework.Game{rps.Game(), doudizhu.Game()} {
		game.Web = nil
		t.Run(game.ID, func(t *testing.T) {
			file := simulate(t, game)
			p := view(t, game, file)
			p.press("ArrowRight", "ArrowRight")
			p.awaitStep(`step === 2 && !visible("canvas") && texts("#text .changed").length > 0`)
			p.wantAsInspect(game, file)
			p.press("[")
			p.wantAsInspect(game, file, "--as", fmt.Sprint(-game.MaxPlayers))
			p.press("End", "Shift+ArrowLeft")
			p.awaitStep("true")
			p.press(" ")
			p.awaitStep(`text("#play") === "Play" && text("#log [aria-current]").includes("result: finished")`)
		})
	}
}

func TestTheManualsScriptDraws(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/browser.md")
	if err != nil {
		t.Fatal(err)
	}
	_, script, _ := bytes.Cut(manual, []byte("```js"))
	script, _, _ = bytes.Cut(script, []byte("```"))
	game := rps.Game()
	game.Web = fstest.MapFS{"draw.js": {Data: script}}
	p := view(t, game, simulate(t, game))
	p.await(`"round 1" in drawn`)
	p.press("End")
	p.await(`Object.keys(drawn).length === 2 && !visible("#script")`)
}

func TestBrokenScriptLeavesTheText(t *testing.T) {
	t.Parallel()
	game := rps.Game()
	file := simulate(t, game)
	for script, want := range map[string]string{
		`export function draw() { throw new Error("out of ink"); }`: "out of ink",
		`export const paint = 1;`:                                   "exports no function draw",
	} {
		game.Web = fstest.MapFS{"draw.js": {Data: []byte(script)}}
		p := view(t, game, file)
		p.press("ArrowRight")
		p.awaitStep(`step === 1 && text("#script").includes(%s) && text("#text").includes("round: ")`, want)
	}
}

// forgetful is an arena in which one player's casts no longer do anything.
type forgetful struct{ framework.Room }

func (r forgetful) Handle(ctx *framework.Context, in framework.Input[framework.Message]) error {
	if in.Player == -4 && in.Command.Opcode == 2 {
		return nil
	}
	return r.Room.Handle(ctx, in)
}

func TestDivergenceOpensAtTheFirstBadStep(t *testing.T) {
	t.Parallel()
	file := simulate(t, arena.Game())
	changed := wrapRooms(func(r framework.Room) framework.Room { return forgetful{r} })
	var verdict struct{ Divergence struct{ Step int } }
	var out bytes.Buffer
	cli.Run(t.Context(), []string{"verify", "--json", file}, &out, t.Output(), changed)
	p := view(t, changed, file)
	p.decode(out.Bytes(), &verdict)
	bad := verdict.Divergence.Step

	p.awaitStep(`step === %s && text("#verdict") === "Diverges"`, bad)
	p.await(`text("#findings .play").includes('player -4 "bot 4": cast') && /\d+ lines differ/.test(text("#difference")) && text("#difference .was").startsWith("recorded: ")`)
	p.screenshot("diverged")
	p.press("ArrowLeft")
	p.awaitStep(`step === %s && !visible("#difference")`, bad-1)
	p.clickAt("#timeline", 0.2)
	p.awaitStep(`step > %s && visible("canvas")`, bad)
	p.wantAsInspect(changed, file, "--compare=nothing")
	p.press("Home")
	p.awaitStep(`step === 0`)
	p.click("#findings .play button")
	p.awaitStep(`step === %s && visible("#difference")`, bad)
	// A seat is told neither another's command nor the state.
	p.press("]", "]")
	p.await(`!visible("#difference") && text("#findings").includes("Play first differs") && !text("#findings").includes("cast")`)
}

func TestDamagedRecordingsOpenUpToTheDamage(t *testing.T) {
	t.Parallel()
	game := arena.Game()
	file := simulate(t, game)
	whole, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	flipped := slices.Clone(whole)
	flipped[len(whole)/2] ^= 1
	for verdict, data := range map[string][]byte{"Incomplete": whole[:len(whole)/2], "Corrupt": flipped} {
		t.Run(verdict, func(t *testing.T) {
			if err := os.WriteFile(file, data, 0o666); err != nil {
				t.Fatal(err)
			}
			p := view(t, game, file)
			p.press("End")
			p.awaitStep(`step > 100 && text("#verdict") === %s && text("#damage").startsWith("Shown up to step " + step)`, verdict)
			p.wantAsInspect(game, file)
			p.screenshot(strings.ToLower(verdict))
		})
	}
}

// stalling is an arena that stops in its second minute until it is released.
type stalling struct {
	framework.Room
	released <-chan struct{}
}

func (r stalling) Handle(ctx *framework.Context, in framework.Input[framework.Message]) error {
	if in.Tick == 2000 {
		<-r.released
	}
	return r.Room.Handle(ctx, in)
}

func TestAnHourOpensUnverifiedAndIsNotSentToThePage(t *testing.T) {
	t.Parallel()
	game := arena.Game()
	file := simulate(t, game, "--param=time=1h", "--param=respawn=3s")
	released := make(chan struct{})
	defer close(released)
	p := view(t, wrapRooms(func(r framework.Room) framework.Room { return stalling{r, released} }), file)
	opened, _ := p.traffic()
	shares := []float64{0.99, 0.5, 0.1, 0.75, 0.3}
	for _, share := range shares {
		p.clickAt("#timeline", share)
		p.awaitStep(`Math.abs(parseInt(text("#log [aria-current] :nth-child(2)")) - 60 * %s) < 1.5`, share)
	}
	received, _ := p.traffic()
	info, err := os.Stat(file)
	if err != nil {
		t.Fatal(err)
	}
	perSeek := (received - opened) / len(shares)
	t.Logf("of a file of %d bytes, opening sent %d and a seek %d", info.Size(), opened, perSeek)
	if info.Size() < 5<<20 || opened > 128<<10 || perSeek > 48<<10 || perSeek < 1<<10 {
		t.Error("that is out of proportion")
	}
	p.await(`/^Verifying… \d%$/.test(text("#verdict"))`)
	p.wantAsInspect(game, file)
}

// BenchmarkSeek times a seek in an hour of the arena, from the timeline's input
// to the page's new text, log and picture.
func BenchmarkSeek(b *testing.B) {
	game := arena.Game()
	p := view(b, game, simulate(b, game, "--param=time=1h", "--param=respawn=3s"))
	p.await(`text("#verdict") === "Verified"`)
	for second := 0; b.Loop(); second = (second + 1357) % 3600 {
		eval[bool](p, `new Promise((done) => {
			find("#timeline").value = %s * 1e9;
			find("#timeline").dispatchEvent(new Event("input"));
			new MutationObserver((_, self) => done(self.disconnect())).observe(find("main"), {attributes: true});
		})`, second)
	}
}

func TestChangesAreLinedUp(t *testing.T) {
	t.Parallel()
	p := view(t, rps.Game(), simulate(t, rps.Game()))
	type pair struct{ Before, After string }
	got := eval[[]pair](p, `(await import("/diff.js")).align(%s, %s)`,
		"ann\n  hp: 9\n  buff: slow\nbob\n  hp: 7\n", "ann\n  hp: 7\nbob\n  hp: 6\n  dead\n")
	want := []pair{{"ann", "ann"}, {"  hp: 9", "  hp: 7"}, {"  buff: slow", ""}, {"bob", "bob"}, {"  hp: 7", "  hp: 6"}, {"", "  dead"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	// Too many lines to compare each with each still show, by position.
	if n := eval[int](p, `(await import("/diff.js")).align("a\n".repeat(1e5), "b\n".repeat(1e5)).length`); n != 1e5 {
		t.Errorf("%d lines", n)
	}
}
