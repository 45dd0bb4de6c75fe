//go:build unix

package browsertest

import (
	"testing"
	"time"

	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/framework/host"
)

const cardsPage = "/games/doudizhu/"

func awaitNoRooms(t *testing.T, rooms *host.Host) {
	t.Helper()
	for start := time.Now(); len(rooms.Rooms()) > 0; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("the host still has %+v", rooms.Rooms())
		}
	}
}

func TestDoudizhuLeavingOfflineOutlastsAReload(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*page){
		"before it": func(p *page) {
			p.pressButton("#leave")
			p.pressButton("#really-leave")
			p.reload()
		},
		"after it": func(p *page) {
			p.reload()
			p.pressButton("#cancel")
			p.pressButton("#really-leave")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			connect, rooms := hostOverFlakyLinks(t, host.Limits{BotWait: time.Millisecond, Grace: time.Hour, Abandon: time.Hour}, doudizhuWith(alwaysPass))
			p, link := connect(cardsPage)
			p.allowLostLinks()
			p.pressButton("#quick")
			p.await(ownTurn)
			link.goDown()
			p.await(`visible("#offline")`)
			leave(p)
			p.await(`visible("#menu")`)
			link.comeUp()
			awaitNoRooms(t, rooms)
			p.await(`JSON.parse(sessionStorage["doudizhu-tab"]).leaving.length === 0 && visible("#menu") && text("#problem") === ""`)
		})
	}
}

func TestDoudizhuResultTellsOfAnAbsence(t *testing.T) {
	t.Parallel()
	connect, rooms := hostOverFlakyLinks(t, host.Limits{Grace: time.Millisecond, Abandon: time.Hour}, doudizhuWith(doudizhu.Suggest))
	p, link := connect(cardsPage)
	p.allowLostLinks()
	p.pressButton("#create")
	p.pressButton("#begin")
	playCardsUntil(`text("#round") === "Round 2 of 3"`, p)
	link.goDown()
	awaitNoRooms(t, rooms)
	link.comeUp()
	const told = `visible("#bot-played") && text("#last-round") === "The match ended while you were away." && texts("#result tbody tr").length === 1`
	p.await(told)
	p.lookAtEverySize("absent")
	p.reload()
	p.await(told)
}

func TestDoudizhuKeepsAnInvitationAndEachTabsName(t *testing.T) {
	t.Parallel()
	connect, _ := hostOverFlakyLinks(t, host.Limits{BotWait: time.Hour, Grace: time.Hour}, doudizhu.Game())
	ann, network := connect(cardsPage)
	ann.allowLostLinks()
	ann.giveName("Ann")
	ann.pressButton("#quick")
	const queued = `text("#lobby h2") === "Finding players…" && String(texts("#seats .taken")) === "Ann"`
	ann.await(queued)
	bob := open(t, ann.origin+cardsPage)
	bob.allowLostLinks()
	bob.giveName("Bob")
	bob.pressButton("#create")
	bob.await(`visible("#link")`)
	link, code := eval[string](bob, `find("#link").value`), eval[string](bob, `text("#room-code")`)

	ann.call("Page.navigate", object{"url": link})
	ann.await(queued+` && text("#lobby .also-invited").includes(%s)`, code)
	ann.lookAtEverySize("also-invited")
	ann.pressButton("#cancel")
	ann.await(`visible("#accept") && JSON.parse(sessionStorage["doudizhu-tab"]).leaving.length === 0`)

	network.goDown()
	ann.pressButton("#accept")
	ann.await(`visible("#offline")`)
	ann.reload()
	network.comeUp()
	const together = `visible("#link") && String(texts("#seats .taken")) === "Bob,Ann" && !visible("#lobby .also-invited") && location.search === ""`
	ann.await(together)

	// The link to a room that she is in already is no further invitation.
	eval[bool](ann, "window.stale = true")
	ann.call("Page.navigate", object{"url": link})
	ann.await(`!window.stale && ` + together)
}

func TestDoudizhuLeavesAnotherGamesRoomAtOnce(t *testing.T) {
	t.Parallel()
	other := duel()
	other.MaxPlayers = 4 // so that the second to come does not start it
	connect, _ := hostOverFlakyLinks(t, host.Limits{}, doudizhu.Game(), other)
	owner, _ := connect("/games/arena/")
	eval[bool](owner, `import("/minigame/client/index.js").then(async ({ dial, JoinMode }) => {
		const conn = await dial("ws://" + location.host + "/ws");
		window.waits = [];
		conn.join({ mode: JoinMode.Create, gameID: "arena", version: %s, onWaiting: (waiting) => waits.push(waiting) });
	})`, other.Version)
	owner.await(`waits.length > 0`)
	p, _ := connect(cardsPage)
	p.write("#code", eval[string](owner, `waits[0].code`))
	p.pressButton("#by-code button")
	p.await(`visible("#menu") && text("#problem") === "That code is for another game."`)
	owner.await(`waits.length > 1 && waits.at(-1).taken === 1`)
}
