//go:build unix

package browsertest

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/internal/proxytest"
	"github.com/minigame/minigame/protocol"
)

// runParlour runs the real program until the test ends, and returns its HOST:PORT.
func runParlour(t *testing.T) (addr string) {
	t.Helper()
	needChromium(t)
	cmd := exec.Command(buildProgram(t, "../../examples/parlour"), "-addr=127.0.0.1:0", "-data="+t.TempDir(), "-bot-wait=1h", "-turn-seconds=3600")
	printed := startProgram(t, cmd)
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt) // Wait tells if it had exited already
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	})
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if addr, ok := strings.CutPrefix(lines.Text(), "play at http://"); ok {
			return addr
		}
	}
	t.Fatal("the parlour printed no address")
	return ""
}

// seatGuests has quick players join a queue and play one match, so that nobody waits for the bots.
func seatGuests(t *testing.T, addr, queue string, names ...string) {
	t.Helper()
	seatGuestsBy(t, addr, protocol.Join{GameID: "doudizhu", Version: 1, Queue: queue}, names...)
}

func seatGuestsBy(t *testing.T, addr string, join protocol.Join, names ...string) {
	t.Helper()
	var playing sync.WaitGroup
	t.Cleanup(playing.Wait)
	for _, name := range names {
		// The address has no path, which the parlour takes too.
		conn, err := client.Dial(t.Context(), ws.Dialer("ws://"+addr, ws.DialOptions{}), client.Options{Name: name, Credentials: []byte(name + " keeps this secret")})
		if err != nil {
			t.Fatal(err)
		}
		playing.Go(func() {
			defer conn.Close()
			match, err := conn.Join(t.Context(), client.Request{
				Join:      join,
				NewClient: func(framework.Game, framework.Env) (framework.Client, error) { return &cardBot{choose: neverBid}, nil },
			})
			if err == nil {
				_, err = match.Run(t.Context())
			}
			if err != nil && t.Context().Err() == nil {
				t.Error(err)
			}
		})
	}
}

func TestParlourGuestPlaysForChips(t *testing.T) {
	t.Parallel()
	addr := runParlour(t)
	p := open(t, "http://"+addr)
	p.await(`text("#menu .chips") === "3,000 chips" && String(texts("#stakes b")) === "Play low,Play middle,Play high" && !visible("#quick")`)
	p.giveName("Ann")
	p.lookAtEverySize("parlour")
	p.pressButton("#stakes [value=middle]")
	p.await(`text("#queue-stake") === "20 chips a point" && +text("#progress").match(/in (\d+) s/)[1] > 3000`)
	p.lookAtEverySize("parlour-queue")
	seatGuests(t, addr, "middle", "Bob", "Cat")
	const atTheTable = ownTurn + ` && text("#round") === "20 chips a point" && ` + longTurn
	p.await(atTheTable)

	// Another tab has no token, but it is the same guest's.
	first := p
	p = open(t, "http://"+addr)
	p.pressButton("#reclaim")
	first.await(`text("#problem").includes("another tab")`)
	p.await(atTheTable)
	playCardsUntil(`visible("#result")`, p)
	points := eval[int](p, `+texts("#result tfoot td")[texts("#result thead th").indexOf("Ann")].replace("−", "-")`)
	chips := fmt.Sprint(max(3000+20*points, 0), " chips")
	p.await(`text("#result .chips").replace(",", "") === %s`, chips)
	winnings := fmt.Sprintf("You won %d chips", 20*points)
	if points < 0 {
		winnings = fmt.Sprintf("You lost %d chips", min(-20*points, 3000))
	}
	p.await(`text("#winnings").replace(",", "") === %s`, winnings)
	p.lookAtEverySize("parlour-result")
	p.pressButton("#again") // at the same stake, if she can still afford it
	p.await(`text("#queue-stake") === "20 chips a point" || text("#problem").includes("needs 240 chips")`)
	eval[bool](p, `visible("#cancel") && find("#cancel").click()`)
	p.reload()
	p.await(`text("#menu .chips").replace(",", "") === %s`, chips)

	// Her seat has ended, but a menu may not know it yet.
	eval[bool](p, `find("#reclaim").click()`)
	p.await(`visible("#menu") && text("#problem").includes("no longer have a seat")`)

	// A result whose stake is not known offers no other in its place.
	eval[bool](p, `import("./scores.js").then(({ showResult }) => showResult({ sheet: { names: [], own: 0, rounds: [], totals: [] }, code: "", queue: "" }))`)
	p.await(`visible("#to-menu") && !visible("#again")`)
}

func TestParlourTellsAFriendWhatARoomMayCost(t *testing.T) {
	t.Parallel()
	addr := runParlour(t)
	ann := open(t, "http://"+addr)
	ann.giveName("Ann")
	ann.pressButton("#create")
	ann.await(`visible("#party")`)
	ann.lookAtEverySize("parlour-room")
	link, code := eval[string](ann, `find("#link").value`), eval[string](ann, `text("#room-code")`)
	warned := func(screen string) string {
		return fmt.Sprintf(`visible("%[1]s .stake-warning") && text("%[1]s .stake-warning").includes("up to 200 a point")`, screen)
	}

	// Another host name has its own storage, as a friend's browser does.
	elsewhere := strings.NewReplacer("127.0.0.1", "localhost")
	bob := open(t, elsewhere.Replace("http://"+addr))
	bob.giveName("Bob")
	bob.write("#code", code)
	bob.pressButton("#by-code button")
	bob.await(warned("#menu"))
	bob.lookAtEverySize("parlour-invited")
	bob.pressButton("#accept")
	bob.await(warned("#lobby"))
	bob.lookAtEverySize("parlour-guest")
	bob.pressButton("#cancel")
	ann.await(`texts("#seats .taken").length === 1`)

	bob.call("Page.navigate", object{"url": elsewhere.Replace(link)})
	bob.await(warned("#menu") + ` && find("#name").value === "Bob"`)
	bob.pressButton("#accept")
	ann.await(`texts("#seats .taken").length === 2`)
	ann.pressButton("#party [value=low]")
	bob.await(`text("#queue-stake") === "2 chips a point"`)
	ann.pressButton("#dequeue")
	bob.await(`visible("#link") && !visible("#queue-stake")`)

	// With a third guest there already, the party's match begins at once.
	seatGuests(t, addr, "high", "Cat")
	ann.pressButton("#party [value=high]")
	bob.await(`visible("#table") && text("#round") === "200 chips a point"`)

	// A guest who has a seat is led back to it, and keeps the invitation.
	cy := open(t, "http://"+proxytest.New(t, addr).Addr) // another port has its own storage too
	cy.pressButton("#create")
	cy.await(`visible("#link")`)
	bob = open(t, strings.Replace(eval[string](cy, `find("#link").value`), cy.origin, bob.origin, 1))
	bob.pressButton("#accept")
	bob.await(`visible("#table") && text("#round") === "200 chips a point"`)
	playCardsUntil(`visible("#result")`, ann, bob)
	bob.await(warned("#result")+` && text("#result .also-invited").includes(%s)`, eval[string](cy, `text("#room-code")`))
	bob.lookAtEverySize("parlour-party-result")
}

func TestParlourSaysWhatLeavingCosts(t *testing.T) {
	t.Parallel()
	addr := runParlour(t)
	ann := open(t, "http://"+addr)
	ann.giveName("Ann")
	// Bob never moves, so the table stays unsettled.
	bob := open(t, strings.Replace(ann.origin, "127.0.0.1", "localhost", 1))
	seatGuests(t, addr, "high", "Cat")
	bob.pressButton("#stakes [value=high]")
	ann.pressButton("#stakes [value=high]")
	ann.await(`text("#round") === "200 chips a point"`)
	ann.pressButton("#leave")
	ann.await(`text("#leaving").includes("chips that it wins or loses are yours")`)
	ann.lookAtEverySize("parlour-leaving")
	ann.pressButton("#really-leave")
	ann.await(`visible("#unsettled") && !visible("#stakes")`)
	ann.lookAtEverySize("parlour-unsettled")

	// A private room is still open to her.
	const free = "plays for no chips"
	eval[string](ann, `find("#rounds").value = "1"`)
	ann.pressButton("#create")
	ann.await(`visible("#free-room")`)
	seatGuestsBy(t, addr, protocol.Join{Mode: protocol.JoinCode, Code: eval[string](ann, `text("#room-code")`)}, "Di", "Ed")
	ann.pressButton("#leave")
	ann.await(`visible("#leaving") && text("#leaving").includes(%s)`, free)
	ann.pressButton("#stay")
	playCardsUntil(`visible("#result")`, ann)
	ann.await(`text("#winnings").includes(%s) && !visible("#result .chips")`, free)
	ann.lookAtEverySize("parlour-free-result")
}
