//go:build unix

package browsertest

import (
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/web"
)

// Conditions on Dou Dizhu's page.
const (
	ownTurn  = `visible("#actions:not([data-turn=none])")`
	selected = `[...document.querySelectorAll("#hand [aria-pressed=true]")].map((card) => +card.dataset.id)`
	longTurn = `/^\d\dm$/.test(text("#own .clock"))`
	inHand   = `[...document.querySelectorAll("#hand .card")].map((card) => +card.dataset.id)`
)

// cardBot moves without the real bot's pause.
type cardBot struct {
	choose func(doudizhu.View) doudizhu.Command
	ctx    *framework.ClientContext
}

func (b *cardBot) OnEnter(ctx *framework.ClientContext) { b.ctx = ctx }
func (*cardBot) OnUpdate(time.Duration)                 {}
func (*cardBot) OnExit(framework.Result)                {}

func (b *cardBot) OnMessage(d framework.Delivery) {
	if d.Kind != framework.DeliveryView {
		return
	}
	if v, err := doudizhu.DecodeView(d.Payload); err == nil && v.MyTurn() {
		_, _ = b.ctx.Call(b.choose(v).Message()) // fails only once the match is over
	}
}

// patientRoom gives each turn an hour, so that no clock moves for a page on a slow machine.
type patientRoom struct{ framework.Room }

func withLongTurns(cfg framework.Config) framework.Config {
	params := map[string]string{"turn_seconds": "3600"}
	maps.Copy(params, cfg.Params)
	cfg.Params = params
	return cfg
}

func (r patientRoom) Start(ctx *framework.Context, cfg framework.Config) error {
	return r.Room.Start(ctx, withLongTurns(cfg))
}

func (r patientRoom) Restore(cfg framework.Config, data []byte) error {
	return r.Room.Restore(withLongTurns(cfg), data)
}

func doudizhuWith(choose func(doudizhu.View) doudizhu.Command) framework.Game {
	game := doudizhu.Game()
	newRoom := game.NewRoom
	game.NewRoom = func(env framework.Env) (framework.Room, error) {
		room, err := newRoom(env)
		return patientRoom{room}, err
	}
	game.NewBot = func(framework.Env) (framework.Client, error) { return &cardBot{choose: choose}, nil }
	return game
}

// alwaysPass leaves the bid and every trick to the page.
func alwaysPass(v doudizhu.View) doudizhu.Command {
	return doudizhu.Command{Kind: doudizhu.Pass, Round: v.Round, Move: v.Move}
}

// neverBid lets the page see a turn of the bidding, and then plays well.
func neverBid(v doudizhu.View) doudizhu.Command {
	if v.Phase == doudizhu.Bidding {
		return alwaysPass(v)
	}
	return doudizhu.Suggest(v)
}

// hostCards serves a game from a host that the test can reach into.
func hostCards(t *testing.T, game framework.Game, limits host.Limits) (address string, rooms *host.Host) {
	t.Helper()
	needChromium(t)
	rooms, err := host.New(t.Context(), host.Options{Games: []framework.Game{game}, Limits: limits, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/ws", rooms)
	mux.Handle("/", web.Handler(game))
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		if err := rooms.Close(); err != nil {
			t.Error(err)
		}
		server.Close()
	})
	return server.URL, rooms
}

// pressButton taps on a phone and clicks on a laptop, once the button can be pressed.
func (p *page) pressButton(selector string) {
	p.t.Helper()
	p.await("visible(%[1]s) && !find(%[1]s).disabled", selector)
	eval[bool](p, `(window.clicked = false, addEventListener("click", () => clicked = true, {capture: true, once: true}))`)
	if eval[bool](p, "navigator.maxTouchPoints > 0") {
		p.tap(selector)
	} else {
		p.click(selector)
	}
	p.await("clicked") // a tap becomes a click a little later
}

func (p *page) giveName(name string) {
	p.t.Helper()
	p.pressButton("#name")
	eval[bool](p, `find("#name").select()`)
	p.call("Input.insertText", object{"text": name})
}

// cornerOf returns a point on the part of a card in the hand that no other covers.
func (p *page) cornerOf(card int) point {
	p.t.Helper()
	p.await("document.getAnimations().length === 0")
	return eval[point](p, `((box) => ({x: box.x + box.width / 5, y: box.y + box.height / 3}))(find('#hand [data-id="%s"]').getBoundingClientRect())`, card)
}

// keepNews collects in the global told whatever the table announces, which it does only for a while.
func (p *page) keepNews() {
	p.t.Helper()
	eval[bool](p, `(window.told = "", new MutationObserver(() => told += text("#news")).observe(find("#news"), {childList: true}))`)
}

// takeTurn bids 3, or plays the first hint, or passes.
func (p *page) takeTurn() {
	p.t.Helper()
	switch {
	case eval[bool](p, `visible("#bid3")`):
		p.pressButton("#bid3")
	case eval[bool](p, `find("#hint").disabled`):
		p.pressButton("#pass")
	default:
		p.pressButton("#hint")
		p.pressButton("#play")
	}
}

// playCardsUntil takes the pages' turns until a condition holds on all of them.
func playCardsUntil(condition string, pages ...*page) {
	t := pages[0].t
	t.Helper()
	for moved := time.Now(); time.Since(moved) < patience; time.Sleep(10 * time.Millisecond) {
		done := 0
		for _, p := range pages {
			switch eval[string](p, "("+condition+`) ? "done" : `+ownTurn+` ? "turn" : ""`) {
			case "done":
				done++
			case "turn":
				p.takeTurn()
				moved = time.Now()
			}
		}
		if done == len(pages) {
			return
		}
	}
	t.Fatalf("never true: %s; the page reads:\n%s", condition, eval[string](pages[0], "document.body.innerText"))
}

// lookAt checks that every control and card is whole on the screen, and saves a picture.
func (p *page) lookAt(name string) {
	p.t.Helper()
	p.await("document.getAnimations().length === 0")
	if outside := eval[[]string](p, `[...document.querySelectorAll("button, input, .card, .plate, .clock")].filter((node) => {
		const box = node.getBoundingClientRect();
		return box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight;
	}).map((node) => node.outerHTML.slice(0, 80))`); len(outside) > 0 {
		p.t.Errorf("%s: off the screen: %q", name, outside)
	}
	p.screenshot("doudizhu-" + name)
}

// lookAtEverySize is lookAt on a laptop and on both phones. It leaves the page a laptop's.
func (p *page) lookAtEverySize(name string) {
	p.t.Helper()
	for size, s := range phones {
		p.turn(s)
		p.await("innerWidth === %s", s.width)
		p.lookAt(name + "-" + size)
	}
	p.call("Emulation.setDeviceMetricsOverride", object{"width": 1366, "height": 768, "deviceScaleFactor": 1, "mobile": false})
	p.await("innerWidth === 1366")
	p.lookAt(name + "-laptop")
}
