//go:build unix

package browsertest

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/protocol"
)

// runParlour runs the real program until the test ends, and returns its HOST:PORT.
func runParlour(t *testing.T) (addr string) {
	t.Helper()
	needChromium(t)
	program := filepath.Join(t.TempDir(), "parlour")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", program, "../../examples/parlour").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cmd := exec.Command(program, "-addr=127.0.0.1:0", "-data="+t.TempDir())
	cmd.Stderr = t.Output()
	printed, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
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
				Join:      protocol.Join{GameID: "doudizhu", Version: 1, Queue: queue},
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
	p.await(`text("#menu .chips") === "3,000 chips" && String(texts("#stakes b")) === "low,middle,high" && !visible("#quick")`)
	p.giveName("Ann")
	p.lookAtEverySize("parlour")
	p.pressButton("#stakes [value=middle]")
	p.await(`texts("#seats .taken").length > 0`)
	seatGuests(t, addr, "middle", "Bob", "Cat")
	p.await(ownTurn + ` && text("#round") === "20 chips a point"`)

	// Another tab has no token, but it is the same guest's.
	first := p
	p = open(t, "http://"+addr)
	p.pressButton("#reclaim")
	first.await(`text("#problem").includes("another tab")`)
	playCardsUntil(`visible("#result")`, p)
	points := eval[int](p, `+texts("#result tfoot td")[texts("#result thead th").indexOf("Ann")].replace("−", "-")`)
	chips := fmt.Sprint(max(3000+20*points, 0), " chips")
	p.await(`text("#result .chips").replace(",", "") === %s`, chips)
	p.lookAtEverySize("parlour-result")
	p.pressButton("#to-menu")
	p.reload()
	p.await(`text("#menu .chips").replace(",", "") === %s`, chips)

	// A private room goes to a queue as a party, and comes back.
	p.pressButton("#create")
	p.await(`visible("#party")`)
	p.lookAtEverySize("parlour-room")
	p.pressButton("#party [value=low]")
	p.pressButton("#dequeue")
	p.await(`visible("#link")`)
}
