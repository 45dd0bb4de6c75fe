package clienttest

import (
	"bufio"
	"cmp"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minigame/minigame/protocol"
)

// patience is how long anything may take. Only a test that fails waits for it.
const patience = 45 * time.Second

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > patience {
			t.Fatalf("never true: %s", what)
		}
	}
}

var reportKinds = strings.Fields("online error waiting entered resumed view event roster standins result answer enqueued status misuse")

// player is a driver, as the package's comment describes it.
type player struct {
	t        testing.TB
	orders   io.Writer
	reports  chan []string
	statuses chan []string

	mu         sync.Mutex
	transcript []string

	room, self, code, token string // of the latest wait or entry that the test has taken
}

func newPlayer(t testing.TB, on platform) *player {
	t.Helper()
	orders, reports := on.start(t)
	p := &player{t: t, orders: orders, reports: make(chan []string, 10_000), statuses: make(chan []string, 1)}
	go func() {
		defer close(p.reports)
		lines := bufio.NewScanner(reports)
		for lines.Buffer(nil, 1<<24); lines.Scan(); {
			if report := strings.Split(lines.Text(), "\t"); report[0] == "status" {
				p.statuses <- report
			} else {
				p.note("< " + lines.Text())
				p.reports <- report
			}
		}
	}()
	t.Cleanup(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if t.Failed() {
			t.Logf("a player on %s:\n%s", on.name, strings.Join(p.transcript[max(len(p.transcript)-40, 0):], "\n"))
		}
	})
	return p
}

func (p *player) note(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.transcript = append(p.transcript, fmt.Sprintf("%.200s", line))
}

func (p *player) do(fields ...string) {
	p.t.Helper()
	line := strings.Join(fields, "\t")
	if line != "status" {
		p.note("> " + line)
	}
	_, err := io.WriteString(p.orders, line+"\n")
	must(p.t, err)
}

func (p *player) receive(from chan []string) []string {
	p.t.Helper()
	select {
	case report, open := <-from:
		if !open || !slices.Contains(reportKinds, report[0]) {
			time.Sleep(100 * time.Millisecond) // for the rest of a stack trace
			p.t.Fatalf("the driver has crashed: %q", report)
		}
		return report
	case <-time.After(patience):
		p.t.Fatal("the driver reports nothing")
		return nil
	}
}

// await skips to the next report of a kind, and returns its fields. It skips no end and no misuse.
func (p *player) await(kind string) []string {
	p.t.Helper()
	for {
		switch report := p.receive(p.reports); report[0] {
		case kind:
			return report[1:]
		case "error", "result", "misuse":
			p.t.Fatalf("got %q while waiting for %s", report, kind)
		}
	}
}

// want awaits a report, and compares it with the words of want.
func (p *player) want(want string) {
	p.t.Helper()
	kind, _, _ := strings.Cut(want, " ")
	equal(p.t, "the report", words(append([]string{kind}, p.await(kind)...)), want)
}

func words(report []string) string { return strings.TrimSpace(strings.Join(report, " ")) }

// login is the order to dial.
type login struct {
	name, credentials, fresh string
	reconnect                time.Duration // as in client.Options
}

func (p *player) dial(url string, l login) {
	p.t.Helper()
	p.do("dial", url, l.name, l.credentials, l.fresh, fmt.Sprint(max(cmp.Or(l.reconnect, time.Hour), 0).Milliseconds()))
}

// request is the order to join, by default the queue of the game "notes".
type request struct {
	mode                                     protocol.JoinMode
	game, code, private, queue, token, topic string
}

func (p *player) join(r request) {
	p.t.Helper()
	p.do("join", fmt.Sprint(uint8(r.mode)), cmp.Or(r.game, "notes"), "1", r.code, r.private, r.queue, r.token, r.topic)
}

// waits skips to a wait with so many seats taken, in a named queue or in none, and returns the rest of it.
func (p *player) waits(taken int, queue string) string {
	p.t.Helper()
	for {
		if w := p.await("waiting"); w[1] == fmt.Sprint(taken) && w[4] == queue {
			p.code, p.token = w[0], w[5]
			return words([]string{"of", w[2], "owner", w[3], w[6]})
		}
	}
}

// enters returns the first view.
func (p *player) enters() string {
	p.t.Helper()
	e := p.await("entered")
	p.room, p.self, p.code, p.token = e[0], e[1], e[2], e[3]
	return p.view()
}

func (p *player) view() string {
	p.t.Helper()
	text, err := hex.DecodeString(p.await("view")[0])
	must(p.t, err)
	return string(text)
}

// sees skips to a view that ends with text, and returns it.
func (p *player) sees(text string) string {
	p.t.Helper()
	for {
		if view := p.view(); strings.HasSuffix(view, text) {
			return view
		}
	}
}

func (p *player) command(order string, opcode int, text string) {
	p.t.Helper()
	p.do(order, fmt.Sprint(opcode), hex.EncodeToString([]byte(text)))
}

// status returns "CONNECTED RECONNECTS NAME". By then the driver has taken every earlier order.
func (p *player) status() string {
	p.t.Helper()
	p.do("status")
	return words(p.receive(p.statuses)[1:])
}

func (p *player) awaitStatus(prefix string) {
	p.t.Helper()
	eventually(p.t, "the status is "+prefix, func() bool { return strings.HasPrefix(p.status(), prefix) })
}
