//go:build unix

package browsertest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minigame/minigame/internal/tooltest"
)

// patience is how long anything may take. Only a test that fails waits for it.
const patience = 90 * time.Second

// object is the parameters of a DevTools command.
type object = map[string]any

// chromium is one browser, driven over the DevTools protocol through a pair of
// pipes. It exits when they close, so it cannot outlive the tests.
type chromium struct {
	cmd      *exec.Cmd
	commands *os.File
	profile  string

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan reply
	pages   map[string]*page // by session
	gone    chan struct{}
}

// reply is the answer to a command, or with a Method, an event.
type reply struct {
	ID                int
	SessionID, Method string
	Result, Params    json.RawMessage
	Error             *struct{ Message string }
}

var (
	running *chromium // once a test has needed it
	launch  = sync.OnceValue(func() (err error) { running, err = startChromium(); return err })

	errNoChromium = errors.New("there is no Chromium")
)

func TestMain(m *testing.M) {
	m.Run()
	if running != nil {
		running.stop()
	}
}

// quickTests always run. The others count as long, as a page costs seconds to draw.
var quickTests = []string{
	"TestJoinMoveCastAndReload", "TestMarkupInANameStaysTextOnBothPages", "TestThePageReadsViewsAsGoDoes", "TestPagePredictsAsGoDoes",
	"TestDoudizhuPageClassifiesAsGoDoes", "TestListOfGamesLeadsToEach",
	"TestSeekStepPlayAndSwitchSeats", "TestASeatIsShownOnlyWhatItCouldKnow",
	"TestCodecAgainstTheVectors", "TestCodecBeyondTheVectors",
}

func needChromium(t testing.TB) *chromium {
	t.Helper()
	if name, _, _ := strings.Cut(t.Name(), "/"); !slices.Contains(quickTests, name) && *screenshots == "" {
		tooltest.Long(t)
	}
	if err := launch(); errors.Is(err, errNoChromium) {
		tooltest.Missing(t, "chromium or google-chrome, on PATH or named by MINIGAME_CHROMIUM,")
	} else if err != nil {
		t.Fatal(err)
	}
	return running
}

func startChromium() (*chromium, error) {
	program := os.Getenv("MINIGAME_CHROMIUM")
	for _, name := range []string{"chromium", "google-chrome"} {
		path, _ := exec.LookPath(name)
		program = cmp.Or(program, path)
	}
	if program == "" {
		return nil, errNoChromium
	}
	profile, err := os.MkdirTemp("", "browsertest")
	theirCommands, commands, err2 := os.Pipe()
	replies, theirReplies, err3 := os.Pipe()
	if err := errors.Join(err, err2, err3); err != nil {
		return nil, err
	}
	defer theirCommands.Close()
	defer theirReplies.Close()

	cmd := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile, "--no-first-run",
		"--disable-gpu", "--disable-dev-shm-usage", "--disable-background-timer-throttling", "--disable-renderer-backgrounding",
		"--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // it does not start as root otherwise
	}
	cmd.ExtraFiles = []*os.File{theirCommands, theirReplies}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, os.Remove(profile))
	}
	c := &chromium{
		cmd: cmd, commands: commands, profile: profile,
		waiting: map[int]chan reply{}, pages: map[string]*page{}, gone: make(chan struct{}),
	}
	go c.read(bufio.NewReader(replies))
	return c, nil
}

func (c *chromium) stop() {
	_ = c.commands.Close()
	defer time.AfterFunc(patience, func() { _ = c.cmd.Process.Kill() }).Stop()
	_ = c.cmd.Wait()
	_ = os.RemoveAll(c.profile)
}

func (c *chromium) read(replies *bufio.Reader) {
	defer close(c.gone)
	for {
		var r reply
		data, err := replies.ReadBytes(0)
		if err != nil || json.Unmarshal(data[:len(data)-1], &r) != nil {
			return
		}
		c.mu.Lock()
		answer, p := c.waiting[r.ID], c.pages[r.SessionID]
		delete(c.waiting, r.ID)
		c.mu.Unlock()
		if answer != nil {
			answer <- r
		} else if p != nil {
			p.notice(r.Method, r.Params)
		}
	}
}

// call runs a command, in a page's session or with "" in the browser's.
func (c *chromium) call(session, method string, params object) (json.RawMessage, error) {
	answer := make(chan reply, 1)
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.waiting[id] = answer
	c.mu.Unlock()
	data, err := json.Marshal(object{"id": id, "sessionId": session, "method": method, "params": params})
	if err == nil {
		_, err = c.commands.Write(append(data, 0))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", method, err)
	}
	select {
	case r := <-answer:
		if r.Error != nil {
			return nil, fmt.Errorf("%s: %s", method, r.Error.Message)
		}
		return r.Result, nil
	case <-c.gone:
		return nil, fmt.Errorf("%s: %v has exited", method, c.cmd)
	case <-time.After(patience):
		return nil, fmt.Errorf("%s: no answer in %v", method, patience)
	}
}
