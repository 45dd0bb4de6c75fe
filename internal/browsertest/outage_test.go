//go:build unix

package browsertest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/web"
	"github.com/minigame/minigame/internal/proxytest"
)

// flakyLink is one player's way to a host. While it is down, the page can still be loaded.
type flakyLink struct {
	*proxytest.Proxy
	down atomic.Bool
}

func (l *flakyLink) goDown() { l.down.Store(true); l.Cut() }
func (l *flakyLink) comeUp() { l.down.Store(false) }

// allowLostLinks excuses what the browser says of WebSockets that it could not open.
func (p *page) allowLostLinks() {
	p.t.Cleanup(func() {
		for _, complaint := range p.takeComplaints() {
			if !strings.Contains(complaint, "WebSocket connection to") {
				p.t.Errorf("the page complains: %.600s", complaint)
			}
		}
	})
}

// meetOverFlakyLinks is meet on a host that has this grace before a bot stands in. It returns Ann's link.
func meetOverFlakyLinks(t *testing.T, grace time.Duration) (ann, bob *page, link *flakyLink) {
	t.Helper()
	connect, _ := hostOverFlakyLinks(t, host.Limits{Grace: grace, BotWait: time.Hour}, duel())
	ann, link = connect("/games/arena/")
	ann.allowLostLinks()
	bob, _ = connect("/games/arena/")
	seatBoth(ann, bob)
	return ann, bob, link
}

// hostOverFlakyLinks starts a host. Each call of connect opens a page over a link of its own.
func hostOverFlakyLinks(t *testing.T, limits host.Limits, games ...framework.Game) (connect func(path string) (*page, *flakyLink), rooms *host.Host) {
	t.Helper()
	needChromium(t)
	rooms, err := host.New(t.Context(), host.Options{Games: games, Limits: limits})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { rooms.Close() })
	return func(path string) (*page, *flakyLink) {
		link, mux := new(flakyLink), http.NewServeMux()
		mux.Handle("/", web.Handler(games...))
		mux.HandleFunc("/ws", func(w http.ResponseWriter, r *http.Request) {
			if link.down.Load() {
				http.Error(w, "the link is down", http.StatusBadGateway)
				return
			}
			rooms.ServeHTTP(w, r)
		})
		server := httptest.NewServer(mux)
		t.Cleanup(server.Close)
		link.Proxy = proxytest.New(t, server.Listener.Addr().String())
		return open(t, "http://"+link.Addr+path), link
	}, rooms
}

func TestLeavingWhileDisconnectedIsHeardLater(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*page, *flakyLink){
		"offline": func(ann *page, link *flakyLink) {
			link.goDown()
			ann.await(`visible("#offline")`)
			ann.leave()
		},
		"before the loss is noticed": func(ann *page, link *flakyLink) {
			link.Silence()
			ann.leave()
			ann.await(`visible("#menu")`)
			link.goDown()
		},
		"and then reloading": func(ann *page, link *flakyLink) {
			link.goDown()
			ann.leave()
			ann.reload()
		},
		"after reloading": func(ann *page, link *flakyLink) {
			link.goDown()
			ann.reload()
			ann.await(`text("#queue h2") === "Returning to your match"`)
			ann.click("#cancel")
			ann.click("#quit")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ann, bob, link := meetOverFlakyLinks(t, time.Hour)
			leave(ann, link)
			ann.await(`visible("#menu")`)
			link.comeUp()
			bob.await(`visible("#result") && text("#reason") === "A team has given up."`)
			ann.await(`JSON.parse(sessionStorage.arena).leaving.length === 0 && visible("#menu") && text("#problem") === ""`)
		})
	}
}

func TestAStandInIsMarkedForOthersAndToldOnReturn(t *testing.T) {
	t.Parallel()
	ann, bob, link := meetOverFlakyLinks(t, 50*time.Millisecond)
	const marked = `visible("#team0 .stand-in") && !visible("#team1 .stand-in")`
	const told = `text("#notice").startsWith("A bot played for you") && !visible(".own .stand-in")`
	link.goDown()
	bob.await(marked)
	bob.screenshot("stand-in")
	link.comeUp()
	ann.await(told)
	bob.await(`!visible("#team0 .stand-in") && text("#notice") === ""`)

	// The same for pages that are loaded meanwhile.
	link.goDown()
	ann.becomePhone(phones["upright"])
	bob.becomePhone(phones["upright"])
	bob.await(marked)
	bob.screenshot("stand-in-upright")
	link.comeUp()
	ann.await(told)
	ann.screenshot("returned-upright")
	bob.leave()
	ann.await(`visible("#result") && text("#reason").includes("A bot played for you")`)
}

func TestASeatIsAskedForAgainWhileTheServerIsBusy(t *testing.T) {
	t.Parallel()
	got := eval[[]string](open(t, serve(t, duel())), `(async ({enter}, {Code, Refusal}) => {
		const busyOnce = (asked = 0) => ({join: async ({token}) => asked++ ? token : Promise.reject(new Refusal(Code.Busy, "busy"))});
		return Promise.all([true, false].map((wanted) => enter(busyOnce(), {token: "seat"}, () => wanted).catch((error) => error.message)));
	})(await import("./server.js"), await import("/minigame/client/index.js"))`)
	if !slices.Equal(got, []string{"seat", "busy"}) {
		t.Errorf("a player who waits and one who has left get %q", got)
	}
}

func TestAMatchThatTheServerLostSaysSoAndHeldKeysSpareTheName(t *testing.T) {
	t.Parallel()
	p, network := openThroughProxy(t, serve(t, duel()))
	p.join("Kim", "fighter")
	p.awaitSeat("Kim")
	p.key("keyDown", "KeyW")
	// To the page, another server at the same address is one that has restarted without its data.
	network.SetTargets(strings.TrimPrefix(serve(t, duel()), "http://"))
	eval[bool](p, `void new MutationObserver(() => (window.held ??= find("#play").disabled)).observe(document.body, {attributes: true})`)
	network.Cut()
	p.await(`held && visible("#menu") && text("#problem").startsWith("The match was lost") && !find("#play").disabled`)
	p.call("Input.dispatchKeyEvent", object{"type": "keyDown", "code": "KeyW", "key": "w", "text": "w", "autoRepeat": true})
	if name := eval[string](p, `find("[name=player]").value`); name != "Kim" {
		t.Errorf("the name has become %q", name)
	}
	p.screenshot("lost")
	for size, s := range phones {
		p.turn(s)
		p.await(`innerWidth === %s`, s.width)
		p.wantInView("#menu")
		p.screenshot("lost-" + size)
	}
}

func TestStandInsMayComeBeforeTheFirstView(t *testing.T) {
	t.Parallel()
	p := open(t, serve(t, duel()))
	p.await(`visible("#menu")`)
	eval[bool](p, `void (({ decodeFrames, encodeFrame, encodeControl }) => {
		const ENTERED = 18;
		window.WebSocket = class extends WebSocket {
			constructor(...args) {
				super(...args);
				const deliver = (bytes) => this.dispatchEvent(new MessageEvent("message", { data: bytes.slice().buffer }));
				this.addEventListener("message", (event) => {
					if (!event.isTrusted) return;
					event.stopImmediatePropagation();
					for (const frame of decodeFrames(new Uint8Array(event.data))) {
						deliver(encodeFrame(frame));
						if (frame.opcode === ENTERED) deliver(encodeControl({ type: "StandIns", returned: 1 }));
					}
				});
			}
		};
	})(await import("/minigame/wire.js"))`)
	p.join("Ann", "fighter")
	p.await(`document.body.dataset.screen === "match" && text("#notice").startsWith("A bot played for you")`)
}
