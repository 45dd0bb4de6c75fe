//go:build unix

package browsertest

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli"
	"github.com/minigame/minigame/framework/replay"
)

type move struct {
	wait  time.Duration
	input framework.Input[framework.Message]
}

// record plays moves, aborts the match if they do not end it, and returns its file.
func record(t *testing.T, game framework.Game, seats []framework.Seat, moves ...move) string {
	t.Helper()
	m, err := framework.NewMatch(game, framework.Config{Seats: seats}, framework.MatchOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var data bytes.Buffer
	recorder := replay.NewRecorder(&data, replay.RecorderOptions{})
	keep := func(step *framework.Step, failure error) {
		if err = errors.Join(err, failure); failure == nil {
			err = errors.Join(err, recorder.Record(m, step))
		}
	}
	for _, move := range moves {
		for step := range m.Advance(m.Now() + move.wait) {
			keep(step, nil)
		}
		keep(m.Apply(move.input))
	}
	if _, over := m.Result(); !over {
		keep(m.Abort("the script has ended"))
	}
	file := filepath.Join(t.TempDir(), game.ID+".mgr")
	if err := errors.Join(err, os.WriteFile(file, data.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
	return file
}

func people(names ...string) (seats []framework.Seat) {
	for i, name := range names {
		seats = append(seats, framework.Seat{Player: framework.Player{ID: framework.PlayerID(i + 1), Name: name}})
	}
	return seats
}

func command(player framework.PlayerID, m framework.Message) move {
	return move{time.Second, framework.Input[framework.Message]{Kind: framework.InputCommand, Player: player, Command: m}}
}

func TestASeatIsShownOnlyWhatItCouldKnow(t *testing.T) {
	t.Parallel()
	play := doudizhu.Command{Kind: doudizhu.Play, Round: 1, Cards: []cards.Card{44, 45, 46}}
	for secret, c := range map[string]struct {
		game  framework.Game
		seats []framework.Seat
		move  move
	}{
		"play AAA":       {doudizhu.Game(), people("Ann", "Bob", markup), command(3, play.Message())},
		"paper in round": {rps.Game(), people(markup, "Bob"), command(1, framework.Message{Opcode: 1, Payload: []byte{1, byte(rps.Paper)}})},
	} {
		p := view(t, c.game, record(t, c.game, c.seats, c.move))
		p.press("ArrowRight")
		p.write("#search", secret)
		p.awaitStep(`step === 1 && text("#log").includes(%s) && text("#log").includes(%s) && text("#hits") === "1 of 1"`, secret, markup)
		for _, seat := range []string{"2", "0"} {
			eval[string](p, `location.hash = "step=1&as=" + %s + "&q=" + %s`, seat, secret)
			p.awaitStep(`find("#seat").value === %s && text("#hits") === "no hits" && text("#log [aria-current]").includes("this seat")`, seat)
			if page := eval[string](p, `text("#log") + text("#text")`); strings.Contains(page, secret[:5]) || strings.Contains(page, "refused") || strings.Contains(page, "script has ended") {
				t.Errorf("%s: seat %s is shown %s", c.game.ID, seat, page)
			}
		}
	}
}

func TestDouDizhuNamesItsSeatsAndDrawsItsTable(t *testing.T) {
	t.Parallel()
	game := doudizhu.Game()
	p := view(t, game, simulate(t, game))
	p.write("#search", "plays")
	p.press("Enter")
	p.awaitStep(`text("#hits").startsWith("1 of")`)
	p.press("Escape", "n", "n")
	p.awaitStep(`text("#hits").startsWith("3 of") && visible("canvas") && "bot 3" in drawn && "to move" in drawn`)
	p.await(`/^player -(\d) "bot \1": play/.test(text("#log [aria-current] div")) && text("#log [aria-current] .event").includes("(" + text("#log [aria-current] div").split(":")[0] + ")")`)
	p.await(`[...find("#text").children].some((line) => line.textContent.startsWith("seat 1 hand") && line.querySelector(".who")?.dataset.who === ' (player -2 "bot 2")')`)
	p.screenshot("doudizhu")

	// A drawing starts with its title, and each card that lies face up has one suit or star.
	eval[bool](p, `void (CanvasRenderingContext2D.prototype.fillText = (text) => {
		window.faceUp = text.startsWith("Round ") ? 0 : faceUp + /^[♠♥♣♦★]$/.test(text);
	})`)
	// A resize redraws the old moment until the new one arrives, so only the last drawing counts.
	faceUpFor := func(seat string) int {
		eval[string](p, `location.hash = "step=0&as=" + %s`, seat)
		p.awaitStep(`step === 0 && find("#seat").value === %s`, seat)
		return eval[int](p, "faceUp")
	}
	if own, spectator := faceUpFor("-2"), faceUpFor("0"); own != 17 || spectator != 0 {
		t.Errorf("after the deal, a seat is shown %d cards, and a spectator %d", own, spectator)
	}
	eval[string](p, `location.hash = "step=0"`)
	p.awaitStep(`step === 0 && find("#seat").value === "" && faceUp === 51`)
}

func TestSearchFindsEveryKill(t *testing.T) {
	t.Parallel()
	game := arena.Game()
	file := simulate(t, game, "--param=time=5m", "--param=respawn=3s")
	var out bytes.Buffer
	cli.Run(t.Context(), []string{"events", file}, &out, t.Output(), game)
	var kills, bySix []int
	for d := json.NewDecoder(&out); d.More(); {
		var line struct {
			Step int
			Data struct{ Killer int }
		}
		if err := d.Decode(&line); err != nil {
			t.Fatal(err)
		}
		if line.Data.Killer != 0 {
			kills = slices.Compact(append(kills, line.Step))
		}
		if line.Data.Killer == -6 {
			bySix = slices.Compact(append(bySix, line.Step))
		}
	}
	const marked = `(find("#marks").toDataURL() !== find("#marks").cloneNode().toDataURL())`
	p := view(t, game, file)
	p.await(`!` + marked)
	p.press("/")
	p.call("Input.insertText", object{"text": "Killed"})
	p.press("Enter")
	p.awaitStep(`step === %s && text("#hits") === "1 of " + %s && text("#log .hit[aria-current]").includes('" killed player') && `+marked, kills[0], len(kills))
	p.press("Enter")
	p.awaitStep(`step === %s`, kills[1])
	p.press("Shift+Enter", "Shift+Enter")
	p.awaitStep(`step === %s`, kills[len(kills)-1])
	p.click("#next-hit")
	p.awaitStep(`step === %s`, kills[0])

	p.write("#search", "bot 6 killed")
	p.await(`location.hash.includes("q=bot+6+killed")`)
	p.reload()
	p.await(`[%s + " hits", "1 of " + %s].includes(text("#hits"))`, len(bySix), len(bySix))
	p.write("#search", " ")
	p.await(`text("#hits") === "" && !` + marked)
}

func TestTheWholeLogScrolls(t *testing.T) {
	t.Parallel()
	game := arena.Game()
	p := view(t, game, simulate(t, game, "--param=time=1m", "--param=respawn=3s"))
	const inOrder = `[...find("#log").children].map((row) => Number(row.dataset.step)).every((step, i, all) => i === 0 || step > all[i - 1] && step < all[i - 1] + 30)`
	p.await(`(find("#log").scrollTop = 1e9, text("#log li:last-child").includes("result: time limit"))`)
	p.awaitStep(`step === 0 && find("#log").children.length === 1000 && ` + inOrder)
	p.await(`(find("#log").scrollTop = 0, find("#log li").dataset.step === "0")`)
	p.await(`visible("#log [aria-current]") && ` + inOrder)
}

// BenchmarkSearch times a search for the kills in an hour of the arena, up to its
// last hit on the page. The first, which replays the match, is reported apart.
func BenchmarkSearch(b *testing.B) {
	game := arena.Game()
	p := view(b, game, simulate(b, game, "--param=time=1h", "--param=respawn=3s"))
	p.await(`text("#verdict") === "Verified"`)
	search := func() {
		eval[string](p, `location.hash = "q=killed"`)
		p.await(`/^\d+ hits$/.test(text("#hits"))`)
		eval[string](p, `location.hash = "q="`)
		p.await(`text("#hits") === ""`)
	}
	start := time.Now()
	search()
	first := time.Since(start)
	for b.Loop() {
		search()
	}
	b.ReportMetric(first.Seconds(), "s/first")
}

func TestTheWholeStateDoesNotStandUnderASeatsName(t *testing.T) {
	t.Parallel()
	game := doudizhu.Game()
	address, stop := start(t, game, "view", simulate(t, game))
	p := open(t, address)
	const seen = `["#log", "#text", "canvas"].filter((pane) => find(pane).checkVisibility({opacityProperty: true})).length`
	p.awaitStep(`text("#verdict") === "Verified" && text("#text").includes("seat 1 hand") && ` + seen + ` === 3`)
	stop()
	p.press("]")
	p.await(`find("#seat").value === "0" && ` + seen + ` === 0`)
	p.press("[")
	p.await(seen + ` === 3`)
	eval[string](p, `location.hash = "as=77"`)
	p.await(`find("#seat").value === "0"`)
	p.takeComplaints() // of the requests that failed
}
