package main

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
)

// sitting is one run of the command, with a person at its keyboard.
type sitting struct {
	t      *testing.T
	keys   *io.PipeWriter
	stop   context.CancelFunc // as Ctrl-C does
	status int
	ended  chan struct{}

	mu      sync.Mutex
	screen  []byte
	read    int // how far expect has come
	changed chan struct{}
}

func sit(t *testing.T, args ...string) *sitting {
	ctx, stop := context.WithCancel(t.Context())
	r, w := io.Pipe()
	s := &sitting{t: t, keys: w, stop: stop, ended: make(chan struct{}), changed: make(chan struct{}, 1)}
	go func() {
		defer close(s.ended)
		defer r.Close()
		s.status = run(ctx, args, input{Reader: r, live: true}, s, s)
	}()
	t.Cleanup(func() { <-s.ended })
	return s
}

func (s *sitting) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.screen = append(s.screen, p...)
	select {
	case s.changed <- struct{}{}:
	default:
	}
	return len(p), nil
}

func (s *sitting) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.screen)
}

// expect waits for the pattern to appear after its last match, and returns its
// groups. It may be called from any goroutine, and returns nil if it fails.
func (s *sitting) expect(pattern string) []string {
	s.t.Helper()
	re, patience := regexp.MustCompile(pattern), time.After(2*time.Minute)
	for over := false; ; {
		rest := s.text()[s.read:]
		if at := re.FindStringIndex(rest); at != nil {
			s.read += at[1]
			return re.FindStringSubmatch(rest)
		} else if over {
			s.t.Errorf("%q did not appear in\n%s", pattern, s.text())
			return nil
		}
		select {
		case <-s.changed:
		case <-s.ended:
			over = true
		case <-patience:
			over = true
		}
	}
}

func (s *sitting) must(pattern string) []string {
	s.t.Helper()
	groups := s.expect(pattern)
	if groups == nil {
		s.t.FailNow()
	}
	return groups
}

func (s *sitting) enter(line string) *sitting {
	if _, err := io.WriteString(s.keys, line+"\r\n"); err != nil {
		s.t.Errorf("typing %q: %v", line, err)
	}
	return s
}

// followHints plays to the end, typing each hint as sloppily as a person may.
func (s *sitting) followHints() {
	for {
		if next := s.expect(`Your turn|Final scores`); next == nil || next[0] != "Your turn" {
			break
		}
		hint := s.enter("").enter(" H ").expect(`Hint: (pass|bid|play) ?(.*)\n`)
		if hint == nil {
			break
		}
		typed := strings.ToUpper(strings.TrimPrefix(strings.TrimPrefix(hint[1], "play"), "bid"))
		for _, c := range strings.ToLower(hint[2]) {
			typed = strings.Replace(string(c), "t", "10", 1) + " " + typed
		}
		s.enter(typed)
	}
	if s.exits(0); strings.Contains(s.text(), "Refused") {
		s.t.Errorf("a hint was refused:\n%s", s.text())
	}
}

func (s *sitting) exits(status int) {
	s.t.Helper()
	if s.t.Failed() {
		s.stop()
	}
	if <-s.ended; s.status != status {
		s.t.Errorf("exit status %d, want %d, after\n%s", s.status, status, s.text())
	}
}

func TestOffline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := sit(t)
		s.followHints()
		if n := len(regexp.MustCompile(`(go|goes) out\. Bid`).FindAllString(s.text(), -1)); n != 3 {
			t.Errorf("%d rounds were scored in\n%s", n, s.text())
		}
		s.must(`\n +-?\d+  (win|loss|draw) +You\n`)
	})
}

func TestRefusalsSayWhy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s *sitting
		// The deal is a real one, so a bot may bid 3 before the person can.
		for s == nil {
			if s = sit(t); s.must(`Your turn: (\w+)`)[1] != "bid" {
				s.enter("quit").exits(0)
				s = nil
			}
		}
		s.enter("7").must(`Refused: a bid is 1, 2 or 3\.`)
		s.enter("kk").must(`Refused: to bid, type 1, 2 or 3`)
		s.enter("?").must(`Ranks, low to high`)
		hand := strings.ReplaceAll(s.enter("3").must(`You are the landlord at 3(?s:.*?)Your hand +(.*)\n  Your turn: lead`)[1], " ", "")
		s.enter("p").must(`Refused: you lead, so you may not pass\.`)
		s.enter("bid 3").must(`Refused: the bidding is over\.`)
		s.enter(hand[:1] + hand[10:11]).must(`Refused: .. is not a legal play\.`)
		s.enter(strings.Repeat(hand[:1], 5)).must(`Refused: you hold only`)
		s.enter("\x1b[2J").must(`Refused: cannot read the ranks: '\\x1b' is none of`)
		time.Sleep(50 * time.Minute) // nobody hurries a person offline
		s.enter(hand[:1]).must(`You play . \(single\)\.`)
		s.enter("pass").must(`Refused: it is not your turn\.`)
		s.enter("table").must(`Cards left  You: 19 \(landlord\) \| bot 1: 17 \| bot 2: 17`)
		s.enter("QUIT").must(`You have left`)
		s.exits(0)
	})
}

func TestDeadlinesAndCtrlC(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := sit(t, "--turn-seconds", "5")
		s.must(`Your turn \(5s\)(?s:.*)You pass, out of time`)
		s.stop()
		s.exits(0)
	})
}

func TestScripts(t *testing.T) {
	for name, c := range map[string]struct {
		script, want string
		status       int
	}{
		"waits for its turn": {"\ufeffHINT\r\n\r\nPass\r\n", `> hint\nHint: .*\n> \n> pass\nYou pass\.(?s:.*)You have left`, 0},
		"empty":              {"", `Your turn(?s:.*)You have left`, 0},
		"endless line":       {strings.Repeat("3", 1<<17), `reading the input: .*too long`, 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var out bytes.Buffer
				status := run(t.Context(), nil, input{Reader: strings.NewReader(c.script)}, &out, &out)
				if status != c.status || !regexp.MustCompile(c.want).Match(out.Bytes()) {
					t.Errorf("exit status %d, want %d and %q in\n%s", status, c.status, c.want, &out)
				}
			})
		})
	}
}

func TestBadFlags(t *testing.T) {
	for args, want := range map[string]string{
		"--create":                              "need --server",
		"--rounds 0":                            "rounds must be a whole number from 1 to 100",
		"--server localhost":                    "takes a URL",
		"--server nowhere --rounds 2":           "whoever creates the room",
		"--server nowhere --create --room ABCD": "none of the others",
		"extra":                                 "unknown command",
	} {
		s := sit(t, strings.Fields(args)...)
		s.must(want)
		s.exits(1)
	}
}

// serve starts a host on loopback, and returns its WebSocket and TCP addresses.
func serve(t *testing.T, opts host.Options) (h *host.Host, wsURL, tcpURL string) {
	opts.Games = []framework.Game{doudizhu.Game()}
	h, err := host.New(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	web := httptest.NewServer(h)
	var serving sync.WaitGroup
	serving.Go(func() { _ = h.Serve(l) }) // it ends with ErrClosed
	t.Cleanup(func() {
		h.Close()
		web.Close()
		serving.Wait()
	})
	return h, "ws" + strings.TrimPrefix(web.URL, "http"), "tcp://" + l.Addr().String()
}

func playOut(people ...*sitting) {
	var wg sync.WaitGroup
	for _, s := range people {
		wg.Go(s.followHints)
	}
	wg.Wait()
}

func TestQueue(t *testing.T) {
	t.Parallel()
	_, wsURL, tcpURL := serve(t, host.Options{Limits: host.Limits{BotWait: time.Hour}})
	ann := sit(t, "--server", wsURL, "--name", "Ann")
	ann.must(`In the queue: 1 of 3`)
	ann.enter("start").must(`The match has not begun`)
	impatient := sit(t, "--server", wsURL)
	ann.must(`2 of 3`)
	impatient.enter("quit").exits(0)
	ann.must(`1 of 3`)
	playOut(ann, sit(t, "--server", wsURL, "--name", "Bo"), sit(t, "--server", tcpURL, "--name", "小明"))
	if !strings.Contains(ann.text(), "小明") {
		t.Errorf("a name is missing from\n%s", ann.text())
	}
}

func TestPrivateRoom(t *testing.T) {
	t.Parallel()
	_, wsURL, tcpURL := serve(t, host.Options{})
	lost := sit(t, "--server", wsURL, "--room", "NOROOM")
	lost.must(`no room`)
	lost.exits(1)

	ann := sit(t, "--server", wsURL, "--name", "Ann", "--create", "--rounds", "1")
	code := ann.must(`Room code: (\w+)\n`)[1]
	watcher := sit(t, "--server", wsURL, "--watch", code)
	watcher.must(`1 of 3 seats taken: Ann`)
	bo := sit(t, "--server", tcpURL, "--name", "Bo", "--room", strings.ToLower(code))
	ann.must(`2 of 3 seats taken: Ann, Bo\. Type start`)
	cy := sit(t, "--server", wsURL, "--room", code)
	watcher.must(`Round 1`)
	watcher.enter("pass").must(`Refused: you are only watching`)
	playOut(ann, bo, cy)
	watcher.must(`goes out(?s:.*)Final scores`)
	if watcher.exits(0); strings.Contains(watcher.text(), "hand") {
		t.Errorf("a spectator was shown a hand:\n%s", watcher.text())
	}
}

func TestStartWithBotsThenAbort(t *testing.T) {
	t.Parallel()
	rooms := make(chan string, 1)
	h, wsURL, _ := serve(t, host.Options{OnStart: func(r host.RoomInfo) { rooms <- r.ID }})
	ann := sit(t, "--server", wsURL, "--create")
	ann.must(`Type start`)
	ann.enter("Start").must(`You, bot 1 and bot 2(?s:.*)Your turn \(\d+s\)`)
	if err := h.Abort(t.Context(), <-rooms, "test"); err != nil {
		t.Fatal(err)
	}
	ann.must(`the server aborted the match`)
	ann.exits(1)
}
