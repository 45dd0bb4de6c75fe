//go:build unix

package browsertest

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli"
	"github.com/minigame/minigame/internal/testfixtures/tally"
)

// seconds reads a time as the page shows it, in an expression.
const seconds = `((time) => time.split(":").reduce((sum, part) => 60 * sum + Number(part), 0))`

func viewArena(t *testing.T) *page {
	t.Helper()
	p := view(t, arena.Game(), simulate(t, arena.Game(), "--param=respawn=3s"))
	p.await(`text("#verdict") === "Verified"`)
	return p
}

func TestReloadKeepsThePlaceAndTheSeat(t *testing.T) {
	t.Parallel()
	p := viewArena(t)
	p.press("]", "]")
	p.await(`text("#text").includes("you: player -1")`)
	p.reload()
	p.awaitStep(`step === 0 && text("#text").includes("you: player -1")`)

	eval[string](p, `find("#speed").value = "4"`)
	p.press(" ")
	p.await(seconds + `(text("#time")) > 12`)
	p.reload()
	p.awaitStep(seconds + `(text("#time")) > 8 && text("#text").includes("you: player -1")`)
}

func TestTheAddressFollowsAFewChangesAtOnceAndManyAtItsPace(t *testing.T) {
	t.Parallel()
	p := viewArena(t)
	followed := eval[[]bool](p, `Array.from({length: 200}, (_, i) => {
		find("#seat").selectedIndex = 1 + i % 3;
		const before = location.hash;
		find("#seat").dispatchEvent(new Event("change"));
		return location.hash !== before;
	})`)
	if slices.Contains(followed[:3], false) {
		t.Errorf("the address followed the first three seats at once: %v", followed[:3])
	}
	if written := slices.DeleteFunc(followed, func(ok bool) bool { return !ok }); len(written) >= 100 {
		t.Errorf("the address was written %d times", len(written))
	}
	p.await(`location.hash === "#as=" + find("#seat").value`)
}

func TestFocusingTheStepBoxPausesOnAStep(t *testing.T) {
	t.Parallel()
	p := viewArena(t)
	eval[string](p, `find("#speed").value = "16"`)
	p.press(" ")
	p.await(`find("#step").valueAsNumber > 200`)
	p.clickAt("#step", 0.1)
	p.awaitStep(`text("#play") === "Play"`)
	type place struct{ Clock, Row, Step, RowStep string }
	got := eval[place](p, `({clock: text("#time"), row: text("#log [aria-current] :nth-child(2)"), step: find("#step").value, rowStep: find("#log [aria-current]").dataset.step})`)
	if got.Clock != got.Row || got.Step != got.RowStep {
		t.Errorf("paused at %+v", got)
	}
}

func TestInspectTakesTheTimeThatThePageShows(t *testing.T) {
	t.Parallel()
	// Ticks come at thirds of a second, and a timer a microsecond after each.
	game := tally.Game(func(ctx *framework.Context, in framework.Input[framework.Message], _ *uint64) {
		if in.Kind == framework.InputTick {
			ctx.SetTimer("soon", 1000)
		}
	})
	file := record(t, game, tally.Config(1).Seats, move{wait: 2500e6, input: tally.Command(1, tally.OpEnd, 0)})
	p := view(t, game, file)
	for step := range 8 {
		p.awaitStep(`step === %s`, step)
		var out bytes.Buffer
		var got struct{ Step int }
		shown := eval[string](p, `text("#time")`)
		cli.Run(t.Context(), []string{"inspect", file, "--json", "--at", shown}, &out, t.Output(), game)
		if err := json.Unmarshal(out.Bytes(), &got); err != nil || got.Step != step {
			t.Errorf("step %d shows %s, which is step %d to inspect: %v", step, shown, got.Step, err)
		}
		p.press("ArrowRight")
	}
}

func TestDoubleClickGoesToThatRow(t *testing.T) {
	t.Parallel()
	p := viewArena(t)
	eval[string](p, `location.hash = "step=500"`)
	p.awaitStep(`step === 500`)
	at := eval[point](p, `((box) => ({x: box.x + 200, y: box.bottom - 30}))(find("#log").getBoundingClientRect())`)
	want := eval[int](p, `Number(document.elementFromPoint(%s, %s).closest("li").dataset.step)`, at.X, at.Y)
	p.mouse("mousePressed", "left", at)
	p.mouse("mouseReleased", "left", at)
	p.awaitStep(`step === %s && step !== 500`, want)
	// Whatever has come to lie under the pointer, the second press is not for it.
	eval[int](p, `find("#log").scrollTop += 150`)
	for _, action := range []string{"mousePressed", "mouseReleased"} {
		p.call("Input.dispatchMouseEvent", object{"type": action, "button": "left", "clickCount": 2, "x": at.X, "y": at.Y})
	}
	if got := p.awaitStep("true"); got != want {
		t.Errorf("a double click on step %d leads to %d", want, got)
	}
}

func TestKeysBelongToTheFocusedControl(t *testing.T) {
	t.Parallel()
	p := viewArena(t)
	p.write("#step", "300")
	p.press("Enter")
	p.awaitStep(`step === 300`)
	p.press(" ")
	p.await(`text("#play") === "Pause" && find("#step").valueAsNumber > 300`)
	p.press(" ")
	step := p.awaitStep(`text("#play") === "Play"`)

	p.click("#forward")
	p.press(" ")
	p.awaitStep(`step === %s && text("#play") === "Play"`, step+2)

	p.click("#text")
	p.press("End")
	p.awaitStep(`step === %s && find("#text").scrollTop > 100`, step+2)
	eval[bool](p, `find("#seat").focus()`)
	p.press("End")
	p.awaitStep(`step === %s && text("#text").includes("you: player -10")`, step+2)

	p.write("#search", "n")
	p.press(" ", "Home")
	p.awaitStep(`step === %s && find("#search").value === "n " && text("#play") === "Play"`, step+2)
}

func TestAChangedFileAndARestartAreTold(t *testing.T) {
	t.Parallel()
	game := rps.Game()
	file := simulate(t, game, "--seed=1")
	kept := simulate(t, game, "--seed=1")
	address, stop := start(t, game, "view", file)
	p := open(t, address)
	p.await(`text("#verdict") === "Verified" && !visible("#overwritten")`)

	cli.Run(t.Context(), []string{"simulate", "--seed=7", "--out", file}, io.Discard, t.Output(), game)
	p.await(`text("#overwritten").includes("has changed on disk") && visible("#overwritten")`)
	p.press("End")
	p.awaitStep(`step === 12`)
	p.wantAsInspect(game, kept)
	if err := os.Remove(kept); err != nil {
		t.Fatal(err)
	}

	stop()
	p.await(`text("#trouble").includes("does not answer")`)
	start(t, game, "view", file, "--addr", strings.TrimPrefix(address, "http://"))
	p.await(`visible("#restarted") && text("#verdict") === "Out of date" && !visible("#trouble")`)
	p.press("Home", " ")
	p.screenshot("restarted")
	p.awaitStep(`step === 12 && text("#about").includes("seed 1")`)
	for _, complaint := range p.takeComplaints() {
		if !strings.Contains(complaint, "net::ERR_") {
			t.Errorf("the page complains: %.600s", complaint)
		}
	}
	p.click("#restarted button")
	p.await(`text("#about").includes("seed 7") && text("#verdict") === "Verified" && !visible("#restarted")`)
}

func TestASlowSeekSaysSoAndHoldsTheClock(t *testing.T) {
	t.Parallel()
	file := simulate(t, arena.Game(), "--param=time=4m", "--param=respawn=3s")
	released := make(chan struct{})
	game := wrapRooms(func(r framework.Room) framework.Room { return stalling{r, released} })
	game.Version = 2
	p := view(t, game, file)
	func() {
		defer close(released)
		p.press(" ")
		p.clickAt("#timeline", 0.9)
		p.await(`visible("#working") && /\d\d% into/.test(text("#working"))`)
		p.screenshot("working")
		if !eval[bool](p, `new Promise((done) => { const was = text("#time"); setTimeout(() => done(text("#time") === was), 400); })`) {
			t.Error("the clock runs while the step stands")
		}
	}()
	p.await(`!visible("#working") && ` + seconds + `(text("#log [aria-current] :nth-child(2)")) > 210`)
}
