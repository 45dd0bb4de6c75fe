//go:build unix

package browsertest

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/proxytest"
)

// duel is an arena of two seats whose bot stands still, so that whatever happens
// is the page's doing, however long that takes.
func duel() framework.Game {
	game := arenaWith(map[string]string{"time": "1h", "respawn": "1s"})
	game.MaxPlayers = 2
	game.NewBot = func(framework.Env) (framework.Client, error) { return statue{}, nil }
	return game
}

type statue struct{}

func (statue) OnEnter(*framework.ClientContext) {}
func (statue) OnMessage(framework.Delivery)     {}
func (statue) OnUpdate(time.Duration)           {}
func (statue) OnExit(framework.Result)          {}

func (p *page) join(name, class string) {
	p.t.Helper()
	p.click("[name=player]")
	p.call("Input.insertText", object{"text": name})
	p.click("[value=" + class + "]")
	p.click("#play")
}

func (p *page) awaitSeat(name string) {
	p.t.Helper()
	p.await(`document.body.dataset.screen === "match" && text(".team .own .name") === %s && %[1]s in drawn`, name)
}

func (p *page) leave() {
	p.t.Helper()
	p.click("#leave")
	p.click("#quit")
}

// walk holds a key until the player is drawn some pixels further along an axis.
func (p *page) walk(name, key, axis string, pixels float64) {
	p.t.Helper()
	from := eval[float64](p, "drawn[%s][%s]", name, axis)
	p.key("keyDown", key)
	p.await("(drawn[%s][%s] - %s) / %s >= 1", name, axis, from, pixels)
	p.key("keyUp", key)
}

func TestJoinMoveCastAndReload(t *testing.T) {
	t.Parallel()
	p := open(t, serve(t, duel()))
	p.screenshot("menu")
	p.join(markup, "mage")
	p.awaitSeat(markup)
	p.await(`text(".own .role") === "mage, you" && text("#team1 .health") === "400" && texts("#skills .ready").length === 4`)

	p.press("Digit1")
	p.await(`text("#flash").includes("no enemy is in range")`)

	// Walking on to the far wall ends near the bot, however late the key goes up.
	bot := eval[string](p, `text("#team1 .name")`)
	p.key("keyDown", "KeyD")
	p.await("drawn[%s].x - drawn[%s].x < 100", bot, markup)
	p.key("keyUp", "KeyD")
	target := eval[point](p, "drawn[%s]", bot)
	p.mouse("mousePressed", "left", target)
	p.await(`Number(text("#team1 .health")) < 400 && text("#team1 .buffs").includes("poison")`)
	p.await(`text("#skills .wait").endsWith(" s")`)
	p.mouse("mouseReleased", "left", target)
	p.mouse("mousePressed", "right", target)
	p.await(`Number(text("#energy b")) < 100`)
	p.mouse("mouseReleased", "right", target)

	p.reload()
	p.awaitSeat(markup)
	p.await(`drawn[%s].x > innerWidth / 2 && text(".own .role") === "mage, you"`, markup) // not a new match
	p.walk(markup, "ArrowUp", "y", -20)

	p.leave()
	p.await(`visible("#menu") && find("[name=player]").value === %s`, markup)
	p.reload()
	p.await(`visible("#menu") && text("#problem") === ""`)
}

func TestMarkupInANameStaysTextOnBothPages(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	address, stop := start(t, duel(), "serve", "--addr=127.0.0.1:0", "--bot-wait=0", "--drain=0", "--log=error", "--data", data)
	arena := open(t, address)
	arena.join(markup, "fighter")
	arena.awaitSeat(markup)
	arena.walk(markup, "KeyD", "x", 20)
	stop()
	arena.await(`text("#reason") === "The server stopped the match." && texts("#result td").includes(%s)`, markup)

	files, err := filepath.Glob(filepath.Join(data, "*", "*.mgr"))
	if err != nil || len(files) != 1 {
		t.Fatalf("recordings %v: %v", files, err)
	}
	viewer := view(t, duel(), files[0])
	viewer.await(`%s in drawn && text("#seat").includes(%[1]s) && text("#text").includes(%[1]s)`, markup)
	viewer.press("End")
	viewer.await(`text("#verdict") === "Verified" && text("#log").includes("result: aborted")`)
	viewer.screenshot("markup")
	for _, p := range []*page{arena, viewer} {
		if eval[bool](p, `find("img") !== null`) {
			t.Errorf("the name became an element at %s", p.origin)
		}
	}
}

func TestPeopleMeetAndPlayAgain(t *testing.T) {
	t.Parallel()
	address := serve(t, duel(), "--bot-wait=1h")
	ann, bob := open(t, address), open(t, address)
	ann.join("Ann", "fighter")
	ann.await(`text("#progress").startsWith("1 of 2 seats")`)
	ann.screenshot("queue")
	bob.join(markup, "mage")
	ann.awaitSeat("Ann")
	bob.awaitSeat(markup)

	from := eval[float64](bob, `drawn.Ann.y`)
	ann.walk("Ann", "KeyS", "y", 20)
	bob.await(`drawn.Ann.y > %s + 10`, from)

	bob.leave()
	ann.await(`visible("#result") && text("#result h2") === "Victory" && texts("#result td").includes(%s)`, markup)
	ann.await(`text("#feed") === %s`, markup+" fell")
	ann.screenshot("result")
	ann.await(`!find("#again").disabled`)
	ann.click("#again")
	ann.await(`visible("#queue") && text("#progress").startsWith("1 of 2 seats")`)
	bob.click("#play")
	ann.awaitSeat("Ann")
	ann.await(`text("#feed") === "" && texts(".team .health").join() === "400,400"`)
}

func TestRefusalsAreExplained(t *testing.T) {
	t.Parallel()
	address := serve(t, duel())
	p := open(t, address)
	p.join("Ann\u202e", "mage") // a direction override
	p.await(`visible("#menu") && text("#problem").includes("name")`)

	eval[bool](p, `sessionStorage.setItem("arena", '{"name": "Ann", "token": "long gone"}')`)
	p.reload()
	p.await(`visible("#menu") && text("#problem").startsWith("The match was lost")`)

	// A duplicated tab starts with a copy of the first one's storage.
	p.click("#play")
	p.awaitSeat("Ann")
	twin := open(t, address)
	eval[bool](twin, `sessionStorage.setItem("arena", %s)`, eval[string](p, `sessionStorage.getItem("arena")`))
	twin.reload()
	twin.awaitSeat("Ann")
	p.await(`visible("#menu") && text("#problem").includes("another tab")`)
	twin.walk("Ann", "KeyD", "x", 20)
}

func openThroughProxy(t *testing.T, server string) (*page, *proxytest.Proxy) {
	t.Helper()
	network := proxytest.New(t, strings.TrimPrefix(server, "http://"))
	return open(t, "http://"+network.Addr), network
}

func TestLostConnectionComesBack(t *testing.T) {
	t.Parallel()
	p, network := openThroughProxy(t, serve(t, duel()))
	p.join("Ann", "fighter")
	p.awaitSeat("Ann")
	token := eval[string](p, `sessionStorage.getItem("arena")`)

	for name, lose := range map[string]func(){"cut": network.Cut, "silent": network.Silence} {
		t.Log(name)
		eval[bool](p, `(window.warned = false, new MutationObserver(() => warned ||= visible("#offline")).observe(find("#offline"), {attributes: true}))`)
		lose()
		p.await(`warned && !visible("#offline")`)
		p.walk("Ann", "KeyD", "x", 20)
		p.walk("Ann", "KeyA", "x", -20)
	}
	if eval[string](p, `sessionStorage.getItem("arena")`) != token {
		t.Error("the page is in another seat")
	}
}

func TestWaitingPageKeepsItsPlaceOrAsksAgain(t *testing.T) {
	t.Parallel()
	p, network := openThroughProxy(t, serve(t, duel(), "--bot-wait=1h"))
	// It notes the opcodes of Join and Resume, and can spoil a Resume's token.
	eval[bool](p, `(window.asked = [], window.spoil = false, ((send) => WebSocket.prototype.send = function (frame) {
		if (frame[1] === 15 || frame[1] === 19) asked.push(frame[1]);
		if (frame[1] === 19 && spoil) frame[frame.length - 1] = 0;
		send.call(this, frame);
	})(WebSocket.prototype.send), true)`)
	p.join("Ann", "fighter")
	const waiting = `text("#progress").startsWith("1 of 2 seats") && asked.join() === %s`
	p.await(waiting, "15")
	network.Cut()
	p.await(waiting, "15,19")
	eval[bool](p, `window.spoil = true`)
	network.Cut()
	p.await(waiting, "15,19,19,15")
}

func TestPageAsksForTheVersionThatItWasServedFor(t *testing.T) {
	t.Parallel()
	game := duel()
	game.Version = 2
	p := open(t, serve(t, game))
	p.join("Ann", "fighter")
	p.awaitSeat("Ann")
}

func TestFranticKeysStayUnderTheRateLimit(t *testing.T) {
	t.Parallel()
	p := open(t, serve(t, duel()))
	p.join("Ann", "fighter")
	p.awaitSeat("Ann")
	began := time.Now()
	_, before := p.traffic()
	eval[bool](p, `new Promise(async (done) => {
		for (let i = 0; i < 1500; i++) {
			for (const code of ["KeyW", "Digit1"]) dispatchEvent(new KeyboardEvent(i % 2 ? "keyup" : "keydown", {code}));
			await (i % 5 ? scheduler.yield() : new Promise((next) => setTimeout(next)));
		}
		done();
	})`)
	_, after := p.traffic()
	// A slow machine only lowers the rate.
	if limit := 120*time.Since(began).Seconds() + 4; after == before || float64(after-before) > limit {
		t.Errorf("the page sent %d frames, and the host allows %.0f", after-before, limit)
	}
	p.walk("Ann", "KeyD", "x", 20)
}

func TestTenFighters(t *testing.T) {
	t.Parallel()
	p := open(t, serve(t, arenaWith(map[string]string{"respawn": "3s", "time": "10m"})))
	p.join("Ann", "mage")
	p.awaitSeat("Ann")
	p.walk("Ann", "KeyD", "x", 100)
	p.mouse("mousePressed", "left", point{683, 360})
	p.key("keyDown", "Digit2")
	p.await(`texts(".team li").length === 10 && texts(".team .health").some((health) => health < 330) && texts(".buffs span").length > 1`)
	p.screenshot("arena")
}
