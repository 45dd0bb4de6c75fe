//go:build unix

package browsertest

import (
	"strings"
	"testing"
)

// meet seats Ann, a fighter, and Bob, a mage, in one duel.
func meet(t *testing.T, address string) (ann, bob *page) {
	t.Helper()
	ann, bob = open(t, address), open(t, address)
	seatBoth(ann, bob)
	return ann, bob
}

func seatBoth(ann, bob *page) {
	ann.t.Helper()
	ann.join("Ann", "fighter")
	ann.await(`text("#progress").startsWith("1 of 2 seats")`)
	bob.join("Bob", "mage")
	ann.awaitSeat("Ann")
	bob.awaitSeat("Bob")
}

func TestClicksAsTheMatchEndsLeaveTimeToReadTheResult(t *testing.T) {
	t.Parallel()
	ann, bob := meet(t, serve(t, duel(), "--bot-wait=1h"))
	// The page clicks for itself, as pauses in a busy test would count as the player's.
	eval[bool](ann, `void (window.clicks = 0, window.clicking = setInterval(() => {
		dispatchEvent(new PointerEvent("pointerdown"));
		if (!visible("#again")) return;
		find("#again").click();
		clicks++;
	}, 100))`)
	bob.leave()
	ann.await(`clicks > 25 || visible("#queue")`)
	if !eval[bool](ann, `(clearInterval(clicking), visible("#result"))`) {
		t.Fatal("a click meant for the fight has left the result")
	}
	ann.await(`document.activeElement.id === "again"`)
	ann.press("Enter")
	ann.await(`visible("#queue")`)
}

func TestReloadKeepsTheQueueAndTheResult(t *testing.T) {
	t.Parallel()
	address := serve(t, duel(), "--bot-wait=1h")
	ann, bob := open(t, address), open(t, address)
	const waiting, token = `visible("#queue") && text("#progress").startsWith("1 of 2 seats")`, `JSON.parse(sessionStorage.arena).token`
	ann.join("Ann", "mage")
	ann.await(waiting)
	place := eval[string](ann, token)
	ann.reload()
	ann.await(waiting+" && "+token+" === %s", place)

	bob.join("Bob", "fighter")
	ann.awaitSeat("Ann")
	bob.leave()
	ann.await(`visible("#result")`)
	result := eval[string](ann, `find("#result").innerText`)
	ann.reload()
	ann.await(`visible("#result") && find("#result").innerText === %s`, result)
	ann.click("#change")
	ann.reload()
	ann.await(`visible("#menu")`)

	// A place that the server has not kept is asked for anew, with the same class.
	eval[string](ann, `sessionStorage.arena = '{"name": "Ann", "role": "mage", "token": "long gone", "queued": true}'`)
	ann.reload()
	ann.await(waiting)
	bob.click("#play")
	ann.await(`visible("#match") && text(".own .role") === "mage, you"`)
}

func TestTheQueueCountsDown(t *testing.T) {
	t.Parallel()
	p := open(t, serve(t, duel(), "--bot-wait=10m"))
	p.join("Ann", "mage")
	const left = `Number(text("#countdown").match(/in (\d+) s/)[1])`
	p.await(left + ` > 400 && ` + left + ` <= 600`)
	p.await(left+` < %s && find("progress").position > 0`, eval[int](p, left))
	p.screenshot("countdown")
}

func TestTheNameFieldStopsAtTheHostsLimit(t *testing.T) {
	t.Parallel()
	p := open(t, serve(t, duel()))
	const holds = `find("[name=player]").value === %s && visible("#full") === %s`
	full := strings.Repeat("名", 21) // 63 bytes
	for _, c := range []struct{ typed, kept string }{
		{full + "名", full},
		{full + "x", full + "x"},
		{full + "xy", full + "x"},
		{"x" + strings.Repeat("😀", 16), "x" + strings.Repeat("😀", 15)},
	} {
		p.write("[name=player]", c.typed)
		p.await(holds, c.kept, c.typed != c.kept)
	}

	// An input method may go past the limit until its word is chosen.
	p.write("[name=player]", full)
	p.call("Input.imeSetComposition", object{"text": "ming", "selectionStart": 4, "selectionEnd": 4})
	p.await(holds, full+"ming", false)
	p.call("Input.insertText", object{"text": "名"})
	p.await(holds, full, true)

	p.press("Home")
	p.call("Input.insertText", object{"text": "ab"})
	p.await(holds, "a"+full, true)
	p.click("#play")
	p.await(`visible("#match") && text(".own .name") === %s`, "a"+full)
}

func TestAnAbortedMatchShowsNoKills(t *testing.T) {
	t.Parallel()
	address, stop := start(t, duel(), "serve", "--addr=127.0.0.1:0", "--bot-wait=0", "--drain=0", "--log=error")
	p := open(t, address)
	p.join("Ann", "fighter")
	p.awaitSeat("Ann")
	stop()
	p.await(`visible("#result") && texts("#result th").join() === "Player,Class" && texts("#result .own td").join() === "Ann,fighter"`)
	p.screenshot("aborted")
}

func TestLeavingAsksFirstAndTheFallenCanBeRead(t *testing.T) {
	t.Parallel()
	game := duel()
	game.MaxPlayers = 4
	p := open(t, serve(t, game, "--bot-wait=1h"))
	pages := []*page{p, open(t, p.origin), open(t, p.origin), open(t, p.origin)}
	for i, name := range []string{"Ann", "Bob", "Cy", "Di"} {
		pages[i].join(name, "mage")
	}
	bob := pages[1]
	bob.click("#leave")
	bob.await(`visible("#confirm")`)
	bob.screenshot("confirm")
	bob.press("Enter") // which is for staying
	bob.await(`!visible("#confirm") && visible("#match")`)
	bob.walk("Bob", "KeyS", "y", 10)

	bob.leave()
	p.await(`text(".dead .name") === "Bob" && text(".dead .health") === "down" && !visible(".dead .stand-in")`)
	p.screenshot("fallen")
	// Against the page's nearly black ground, this is a contrast of 4.5 or more.
	p.await(`[...find(".dead").querySelectorAll("b, span")].every((node) => {
		const green = getComputedStyle(node).color.match(/\d+/g)[1];
		return !node.checkVisibility() || green * getComputedStyle(node).opacity * getComputedStyle(find(".dead")).opacity >= 135;
	})`)
}

func TestSkillCardsCanBeClicked(t *testing.T) {
	t.Parallel()
	p := open(t, serve(t, duel()))
	p.noteCommands()
	p.join("Ann", "fighter")
	p.awaitSeat("Ann")
	// Rally is cast where one stands, the next two at the enemy, and Dash the way that one walks.
	for _, c := range []struct {
		slot int
		aim  string
	}{{4, "x === -12"}, {1, "x === 12"}, {3, "x === 12"}, {2, "z > 100"}} {
		if c.slot == 2 {
			p.key("keyDown", "KeyS")
		}
		p.await(`find(%s).matches(".ready")`, skillCard(c.slot))
		p.click(skillCard(c.slot))
		p.await(`(({slot, x, z}) => slot === %s && `+c.aim+`)(casts.at(-1)) && text(%s) !== ""`, c.slot, skillCard(c.slot)+" .wait")
	}
}

func TestAMoveLeavesWithinItsKeyEvent(t *testing.T) {
	t.Parallel()
	p := open(t, serve(t, duel()))
	p.noteCommands()
	p.join("Ann", "fighter")
	p.awaitSeat("Ann")
	p.await(`moves.length === 1`)
	got := eval[string](p, `(["KeyW", "KeyD"].forEach((code) => dispatchEvent(new KeyboardEvent("keydown", {code}))), moves.map(({x, z}) => [x, z]).join(" "))`)
	if got != "0,0 0,-1 1,-1" {
		t.Errorf("sent %q", got)
	}
}
