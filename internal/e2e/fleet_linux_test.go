package e2e

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/minigame/minigame/internal/pgtest"
	"github.com/minigame/minigame/internal/proxytest"
)

// fleet is three studio servers behind a proxy that takes them in turn.
type fleet struct {
	t        *testing.T
	lease    time.Duration
	db       *pgtest.Server
	balancer *proxytest.Proxy
	machines [3]machine

	mu     sync.Mutex
	counts map[string]int         // of each kind of log line
	onLine func(*machine, string) // may be nil
}

// machine is the place of one server, through its restarts.
type machine struct {
	addr       string
	toDatabase *proxytest.Proxy
	cmd        *exec.Cmd
	silent     chan struct{} // closed when its log has ended
}

var countedLines = []string{"room restored", "left to the cluster", "has lost its lease", "set aside", "aborting the room"}

func newFleet(t *testing.T, lease time.Duration) *fleet {
	f := &fleet{t: t, lease: lease, db: pgtest.Start(t), counts: map[string]int{}}
	f.exec(ledgerTables)
	var addrs []string
	for i := range f.machines {
		m := &f.machines[i]
		var err error
		m.addr, err = pgtest.FreeAddr()
		must(t, err)
		m.toDatabase, addrs = proxytest.New(t, f.db.Addr), append(addrs, m.addr)
		f.start(m)
		t.Cleanup(m.kill)
	}
	f.balancer = proxytest.New(t, addrs...)
	return f
}

func (f *fleet) exec(sql string) {
	_, err := f.db.Connect(f.t).Exec(f.t.Context(), sql)
	must(f.t, err)
}

// start returns once the server is listening.
func (f *fleet) start(m *machine) {
	config, err := json.Marshal(studioConfig{m.addr, f.db.URLAt(m.toDatabase.Addr), f.lease})
	must(f.t, err)
	out, in, err := os.Pipe()
	must(f.t, err)
	m.cmd, m.silent = exec.Command(arcade), make(chan struct{})
	m.cmd.Env, m.cmd.Stdout, m.cmd.Stderr = append(os.Environ(), beStudio+"="+string(config)), in, in
	must(f.t, errors.Join(m.cmd.Start(), in.Close()))
	listening, silent := make(chan struct{}), m.silent
	go func() {
		defer close(silent)
		defer out.Close()
		for lines := bufio.NewScanner(out); lines.Scan(); {
			if lines.Text() == "listening" {
				close(listening)
			} else {
				f.hear(m, lines.Text())
			}
		}
	}()
	select {
	case <-listening:
	case <-silent:
		f.t.Fatal("the server did not start")
	}
}

func (f *fleet) hear(m *machine, line string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if strings.Contains(line, f.db.Password) {
		f.t.Error("the log has the password")
	}
	if !strings.Contains(line, "level=INFO") && (*showLogs || !strings.Contains(line, "level=WARN")) && !strings.Contains(line, "a notice failed") {
		fmt.Fprintln(f.t.Output(), m.addr, line)
	}
	for _, kind := range countedLines {
		if strings.Contains(line, kind) {
			f.counts[kind]++
		}
	}
	if f.onLine != nil {
		f.onLine(m, line)
	}
}

func (f *fleet) listen(onLine func(*machine, string)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.onLine = onLine
}

func (f *fleet) count(kind string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.counts[kind]
}

func (m *machine) signal(s syscall.Signal) { _ = m.cmd.Process.Signal(s) } // it may have ended already

func (m *machine) kill() {
	m.signal(syscall.SIGKILL)
	_ = m.cmd.Wait() // it was killed
	<-m.silent
}

// restart is one step of a deploy.
func (f *fleet) restart(m *machine) {
	m.signal(syscall.SIGINT)
	must(f.t, m.cmd.Wait())
	<-m.silent
	f.start(m)
}

// await waits until a condition in SQL holds.
func (f *fleet) await(condition string) {
	f.t.Helper()
	conn := f.db.Connect(f.t)
	defer conn.Close(f.t.Context())
	for holds, deadline := false, time.Now().Add(2*time.Minute); !holds; time.Sleep(20 * time.Millisecond) {
		if must(f.t, conn.QueryRow(f.t.Context(), `SELECT `+condition).Scan(&holds)); time.Now().After(deadline) {
			f.t.Fatal("it never came about that " + condition)
		}
	}
}

// awaitHosts waits until the cluster has just so many hosts, all alive and with all rooms.
func (f *fleet) awaitHosts(n int) {
	f.t.Helper()
	f.await(fmt.Sprintf(`(SELECT count(*) = %d AND bool_and(expires > now()) FROM minigame.hosts) AND NOT EXISTS (SELECT FROM minigame.rooms WHERE host IS NULL)`, n))
}
