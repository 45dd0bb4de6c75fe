//go:build unix

package browsertest

import (
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/web"
	"github.com/minigame/minigame/internal/proxytest"
)

func TestDoudizhuByTouch(t *testing.T) {
	t.Parallel()
	for size, s := range phones {
		t.Run(size, func(t *testing.T) {
			p := open(t, serve(t, doudizhuWith(neverBid)))
			p.becomePhone(s)
			p.giveName("Ann")
			p.lookAt("menu-" + size)
			p.pressButton("#quick")
			p.await(ownTurn + ` && ` + inHand + `.length === 17 && ` + longTurn + ` && texts("#kitty .back").length === 3`)
			p.lookAt("bidding-" + size)
			p.pressButton("#bid2")
			p.await(ownTurn + ` && text("#own .role") === "Landlord" && text("#left .role") === "Peasant" && text("#stake") === "Stake 2"`)
			p.await(`texts("#kitty [data-id]").length === 3 && find("#pass").disabled && find("#play").disabled`)

			hand := eval[[]int](p, inHand)
			wantSelected := func(cards ...int) {
				t.Helper()
				p.await("String("+selected+") === String(%s)", append([]int{}, cards...))
			}
			drag := func(from, to int) {
				start, end := p.cornerOf(from), p.cornerOf(to)
				p.touch("touchStart", finger{X: start.X, Y: start.Y})
				p.touch("touchMove", finger{X: end.X, Y: end.Y})
				p.touch("touchEnd")
			}
			p.tapAt(p.cornerOf(hand[19]))
			wantSelected(hand[19])
			p.await(`text("#advice") === "A single" && !find("#play").disabled`)
			p.tapAt(p.cornerOf(hand[19]))
			wantSelected()
			drag(hand[2], hand[16])
			wantSelected(hand[2:17]...)
			p.lookAt("dragged-" + size)
			drag(hand[16], hand[5])
			wantSelected(hand[2:5]...)
			p.pressButton("#clear")
			wantSelected()

			p.pressButton("#hint")
			p.await(`text("#advice").includes("(hint 1 of")`)
			first := eval[[]int](p, selected)
			p.pressButton("#hint")
			p.await(`text("#advice").includes("(hint 2 of") && String(`+selected+`) !== String(%s)`, first)
			p.pressButton("#play")
			p.await(ownTurn + ` && ` + inHand + `.length < 20 || visible("#result")`)
			p.lookAt("playing-" + size)

			playCardsUntil(`visible("#result")`, p)
			p.await(`/^You (win|lose)/.test(text("#verdict")) && texts("#last-round .card").length > 0`)
			p.await(`text("#verdict").includes("win") === text("#last-round").includes("landlord wins") && !find("#again").disabled`)
			p.lookAt("result-" + size)
			result := eval[string](p, `text("#result")`)
			p.reload()
			p.await(`visible("#result") && text("#result") === %s`, result)
			p.pressButton("#again")
			p.await(ownTurn + ` && ` + inHand + `.length === 17`)
		})
	}
}

func TestDoudizhuFriendsShareALinkAndPlayAgain(t *testing.T) {
	t.Parallel()
	ann := open(t, serve(t, doudizhuWith(neverBid)))
	ann.giveName("Ann")
	ann.lookAt("menu-laptop")
	ann.pressButton("#create")
	ann.await(`visible("#link")`)
	link, code := eval[string](ann, `find("#link").value`), eval[string](ann, `text("#room-code")`)
	ann.reload()
	ann.await(`visible("#begin") && text("#room-code") === %s`, code)

	// Another host name has its own storage, as a friend's browser does.
	link = strings.Replace(link, "127.0.0.1", "localhost", 1)
	bob := open(t, link)
	bob.await(`visible("#accept")`)
	bob.reload()
	bob.giveName(markup)
	bob.lookAtEverySize("invited")
	bob.pressButton("#accept")
	bob.await(`visible("#link") && !visible("#begin")`)
	ann.await(`String(texts("#seats .taken")) === %s`, "Ann,"+markup)
	bob.pressButton("#cancel")
	ann.await(`texts("#seats .taken").length === 1`)
	bob.call("Page.navigate", object{"url": link}) // with a name, the link alone joins
	ann.await(`texts("#seats .taken").length === 2`)
	ann.lookAtEverySize("room")
	ann.pressButton("#begin")

	playCardsUntil(`text("#own .role") !== ""`, ann, bob)
	landlord, peasant := ann, bob
	if eval[bool](bob, `text("#own .role") === "Landlord"`) {
		landlord, peasant = bob, ann
	}
	landlord.await(ownTurn)
	landlord.pressButton("#hint")
	led := eval[[]int](landlord, selected)
	landlord.pressButton("#play")
	const seen = `String([...document.querySelectorAll(".landlord .move .card")].map((card) => +card.dataset.id).sort((a, b) => b - a)) === String(%s)`
	peasant.await(ownTurn+` && +text(".landlord .held") === 20 - %s && `+seen, len(led), led)
	landlord.await(`text("#advice").startsWith("Waiting for") && visible(".to-move .clock") && `+seen, led)
	peasant.reload()
	peasant.await(ownTurn+` && `+seen, led)
	landlord.lookAtEverySize("waiting")
	peasant.lookAtEverySize("answering")

	ann.keepNews()
	playCardsUntil(`text("#round") === "Round 2 of 3"`, ann, bob)
	ann.await(`told.startsWith("Round 1:") && texts(".name").includes(%s)`, markup)
	ann.lookAtEverySize("round")
	ann.pressButton("#show-scores")
	ann.await(`visible("#scores") && texts("#scores tbody tr").length === 1`)
	ann.lookAtEverySize("scores")
	ann.pressButton("#scores .primary")
	playCardsUntil(`visible("#result")`, ann, bob)
	ann.await(`texts("#result tbody tr").length === 3 && text("#result .sheet") === %s`, eval[string](bob, `text("#result .sheet")`))
	ann.lookAtEverySize("totals")

	bob.pressButton("#again")
	bob.await(`visible("#begin") && text("#room-code") === %s`, code)
	const awaitsAnn = `String(texts("#seats li:not(.taken)")) === "Waiting for Ann…,Free seat" && !visible("#free-room")`
	bob.await(awaitsAnn)
	bob.reload()
	bob.await(awaitsAnn)
	bob.lookAtEverySize("again")
	ann.pressButton("#again")
	for _, p := range []*page{ann, bob} {
		p.await(`visible("#table") && text("#round") === "Round 1 of 3" && texts(".name").includes("Ann") && texts(".name").includes(%s)`, markup)
	}
}

func TestDoudizhuSeatOutlastsReloadsAndOutages(t *testing.T) {
	t.Parallel()
	address, rooms := hostCards(t, doudizhuWith(alwaysPass), host.Limits{BotWait: time.Millisecond, Abandon: time.Hour})
	network := proxytest.New(t, strings.TrimPrefix(address, "http://"))
	p := open(t, "http://"+network.Addr)
	p.pressButton("#quick")
	p.pressButton("#bid3")
	p.await(ownTurn + ` && ` + inHand + `.length === 20`)
	p.clickAt("#hand .row:last-child .card:last-child", 0.2)
	p.pressButton("#play")
	const passes = ownTurn + ` && String(texts(".call")) === "Pass,Pass" && ` + inHand + `.length === 19`
	p.await(passes)
	hand := eval[[]int](p, inHand)
	p.reload()
	p.await(passes+` && String(`+inHand+`) === String(%s)`, hand)

	// No deal is sure to bring long plays, so the test lays some on the table.
	eval[bool](p, `import("./cards.js").then(({ makeFan }) => {
		for (const move of document.querySelectorAll("#left .move, #right .move")) move.replaceChildren(makeFan([...Array(20).keys()].map((i) => 53 - i)));
	})`)
	p.lookAtEverySize("longest")

	p.pressButton("#leave")
	p.lookAtEverySize("leaving")
	p.pressButton("#stay")

	// While the network is down, the page says so, and leaving reaches the server later.
	network.Stall(true)
	network.Cut()
	p.await(`visible("#offline")`)
	p.lookAtEverySize("offline")
	p.pressButton("#leave")
	p.pressButton("#really-leave")
	p.await(`visible("#menu") && !visible("#offline")`)
	network.Stall(false)
	for start := time.Now(); len(rooms.Rooms()) > 0 && rooms.Rooms()[0].Stage == host.StageRunning; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatal("the server never heard that the player left")
		}
	}
}

func TestDoudizhuSaysWhyASeatHasEnded(t *testing.T) {
	t.Parallel()
	address, rooms := hostCards(t, doudizhuWith(alwaysPass), host.Limits{BotWait: time.Millisecond})
	p := open(t, address+"/games/doudizhu/")
	seen := map[string]bool{}
	sitDown := func() host.RoomInfo {
		p.pressButton("#quick")
		p.await(ownTurn)
		all := rooms.Rooms()
		room := all[slices.IndexFunc(all, func(r host.RoomInfo) bool { return !seen[r.ID] })]
		seen[room.ID] = true
		return room
	}

	room := sitDown()
	person := room.Seats[slices.IndexFunc(room.Seats, func(s host.Seat) bool { return !s.IsAI })]
	if err := rooms.Kick(t.Context(), room.ID, person.ID, 1, markup); err != nil {
		t.Fatal(err)
	}
	p.await(`visible("#menu") && text("#problem") === %s`, "You were removed from the table: "+markup)
	p.lookAtEverySize("kicked")

	if err := rooms.Abort(t.Context(), sitDown().ID, "a test"); err != nil {
		t.Fatal(err)
	}
	p.await(`visible("#result") && text("#verdict") === "The match was stopped"`)
	p.lookAtEverySize("aborted")
	p.pressButton("#to-menu")

	sitDown()
	place := eval[string](p, `sessionStorage.getItem("doudizhu")`)
	resume := func(p *page) {
		eval[bool](p, `sessionStorage.setItem("doudizhu", %s)`, place)
		p.reload()
	}
	twin := open(t, address)
	resume(twin)
	twin.await(ownTurn)
	p.await(`visible("#menu") && text("#problem").includes("another tab")`)

	restarted, _ := hostCards(t, doudizhu.Game(), host.Limits{})
	p = open(t, restarted)
	resume(p)
	p.await(`visible("#menu") && text("#problem").startsWith("The match was lost")`)
	p.write("#code", "nosuch")
	p.pressButton("#by-code button")
	p.await(`visible("#menu") && text("#problem").startsWith("No room has that code")`)
}

func TestDoudizhuQueueKeepsAPlaceAndALongName(t *testing.T) {
	t.Parallel()
	p := open(t, serve(t, doudizhu.Game(), "--bot-wait=10m"))
	p.giveName(strings.Repeat("斗", 22))
	name := strings.Repeat("斗", 21)
	p.await(`find("#name").value === %s`, name)
	p.pressButton("#quick")
	const waiting = `visible("#lobby") && String(texts("#seats .taken")) === %s`
	p.await(waiting, name)
	token := eval[string](p, `JSON.parse(sessionStorage.getItem("doudizhu")).token`)
	p.reload()
	p.await(waiting+` && JSON.parse(sessionStorage.getItem("doudizhu")).token === %s`, name, token)
	const seconds = `+text("#progress").match(/in (\d+) s/)[1]`
	p.await(seconds+` < %s && `+seconds+` > 400`, eval[int](p, seconds))
	p.lookAtEverySize("queue")
}

func TestDoudizhuTellsOfABotThatStandsIn(t *testing.T) {
	t.Parallel()
	address, _ := hostCards(t, doudizhuWith(alwaysPass), host.Limits{Grace: time.Millisecond})
	ann := open(t, address)
	ann.giveName("Ann")
	ann.pressButton("#create")
	ann.await(`visible("#link")`)
	network := proxytest.New(t, strings.TrimPrefix(address, "http://"))
	bob := open(t, "http://"+network.Addr)
	bob.giveName("Bob")
	bob.write("#code", strings.ToLower(eval[string](ann, `text("#room-code")`)))
	bob.pressButton("#by-code button")
	ann.await(`texts("#seats .taken").length === 2`)
	ann.pressButton("#begin")
	bob.await(`visible("#table") && !visible("#returned")`)

	const marked = `String(texts(".plate:has(.bot:not(:empty)) .name")) === %s`
	eval[bool](bob, `(window.told = false, new MutationObserver(() => told ||= visible("#returned")).observe(find("#returned"), {attributes: true}))`)
	network.Stall(true)
	network.Cut()
	ann.await(marked, "Bob")
	ann.lookAtEverySize("stand-in")
	network.Stall(false)
	bob.await(`told && !visible("#offline")`)
	bob.lookAtEverySize("returned")
	ann.await(marked+` && !visible("#returned")`, "")
}

func TestDoudizhuAsksAgainForASeatThatIsNotReady(t *testing.T) {
	t.Parallel()
	p := open(t, serve(t, doudizhuWith(alwaysPass)))
	p.pressButton("#quick")
	p.await(ownTurn)
	p.call("Page.addScriptToEvaluateOnNewDocument", object{"source": `{
		// The first Resume gets the answer of a host that is still restoring its rooms.
		const { send } = WebSocket.prototype;
		WebSocket.prototype.send = async function (data) {
			const { decodeFrames, encodeControl } = await import("/minigame/wire.js");
			if (window.refused || [...decodeFrames(data)][0].opcode !== 19) return send.call(this, data);
			window.refused = true;
			this.dispatchEvent(new MessageEvent("message", { data: encodeControl({ type: "Error", code: -113 }).slice().buffer }));
		};
	}`})
	p.reload()
	p.await(`window.refused && ` + ownTurn)
}

func TestListOfGamesLeadsToEach(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(web.Handler(arena.Game(), doudizhu.Game()))
	t.Cleanup(server.Close)
	p := open(t, server.URL)
	p.becomePhone(phones["upright"])
	p.await(`String(texts("a")) === "arena,doudizhu" && find("a").offsetHeight >= 44`)
	p.screenshot("games")
	p.tap(`a[href*="doudizhu"]`)
	p.await(`visible("#quick")`)
}
