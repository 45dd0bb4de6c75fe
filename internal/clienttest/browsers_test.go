package clienttest

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/internal/tooltest"
)

const driverPage = `<!doctype html><link rel="icon" href="data:,">
<script src="/wasm_exec.js"></script><script type="module" src="/internal/clienttest/testdata/page.js"></script>`

// firefoxSettings keep it off the network, as nothing here has a name.
const firefoxSettings = `user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("browser.aboutwelcome.enabled", false);
`

// browser returns a program with the arguments that go before a page's address.
type browser func(t testing.TB, profile string) []string

func chromium(t testing.TB, profile string) []string {
	command := []string{
		tooltest.Need(t, "chromium", "google-chrome"), "--headless", "--user-data-dir=" + profile, "--no-first-run", "--disable-gpu",
		"--disable-dev-shm-usage", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
	}
	if os.Geteuid() == 0 {
		command = append(command, "--no-sandbox") // it does not start as root otherwise
	}
	return command
}

func firefox(t testing.TB, profile string) []string {
	must(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxSettings), 0o666))
	return []string{tooltest.Need(t, "firefox-esr", "firefox"), "--headless", "--no-remote", "--profile", profile}
}

// orderQueue hands each line that is written to it to the page's next request.
type orderQueue chan string

func (q orderQueue) Write(line []byte) (int, error) {
	q <- string(line)
	return len(line), nil
}

func (q orderQueue) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	select {
	case line := <-q:
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, line) // the test notices a page that has gone
	case <-r.Context().Done():
	}
}

func inBrowser(name string, open browser, query string) platform {
	return platform{name, func(t testing.TB) (io.Writer, io.Reader) {
		profile, err := os.MkdirTemp(built, "") //nolint:usetesting // a browser that is ending may still write to it
		must(t, err)
		command := open(t, profile)
		orders, mux := make(orderQueue, 100), http.NewServeMux()
		reports, printed := io.Pipe()
		mux.Handle("/", http.FileServer(http.Dir("../..")))
		mux.Handle("/orders", orders)
		mux.HandleFunc("/reports", func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(printed, r.Body) })
		mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, driverPage) })
		for path, file := range map[string]string{"/wasm_exec.js": goWasmFile(t, "wasm_exec.js"), "/driver.wasm": wasmDriver.get(t)} {
			mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
				if path == "/driver.wasm" {
					w.Header().Set("Content-Type", "application/wasm")
				}
				http.ServeFile(w, r, file)
			})
		}
		server := httptest.NewServer(mux)
		ctx, cancel := context.WithCancel(context.Background())
		cmd := exec.CommandContext(ctx, command[0], append(command[1:], server.URL+"/"+query)...)
		cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
		must(t, cmd.Start())
		t.Cleanup(func() {
			cancel()
			_ = cmd.Wait() // it has been told to end
			printed.Close()
			server.CloseClientConnections()
			server.Close()
		})
		return orders, reports
	}}
}

var browsers = []platform{
	inBrowser("Chromium/JavaScript", chromium, ""), inBrowser("Chromium/Go", chromium, "?go"),
	inBrowser("Firefox/JavaScript", firefox, ""), inBrowser("Firefox/Go", firefox, "?go"),
}

// outlastSilence silences a player's link, and with swallow also her next handshake. It returns how
// long she takes to have a call answered, and the longest that her page takes to answer an order.
func (s *stage) outlastSilence(p *player, swallow bool) (away, frozen time.Duration) {
	s.t.Helper()
	if swallow {
		s.network.SwallowNext()
	}
	before, began := p.status(), time.Now()
	s.network.Silence()
	p.command("call", opWrite, "x")
	eventually(s.t, "she is back", func() bool {
		time.Sleep(40 * time.Millisecond)
		asked := time.Now()
		status := p.status()
		frozen = max(frozen, time.Since(asked))
		return status != before && status[0] == 't'
	})
	equal(s.t, "the answer", p.await("answer")[1], "ok")
	return time.Since(began), frozen
}

// A client that waits for the browser to close its socket needs over a minute here, or for ever.
func TestBrowsersReconnectFromASilentLink(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	for _, on := range browsers {
		t.Run(on.name, func(t *testing.T) {
			t.Parallel()
			s := serve(t, on, host.Options{})
			away, frozen := s.outlastSilence(s.solo(login{}), true)
			t.Logf("back after %v; the page answered within %v", away, frozen)
		})
	}
}

// BenchmarkSilentLink reports the worst of its rounds. After the first, each silence begins just
// after a heartbeat, which is when it takes the longest to notice.
func BenchmarkSilentLink(b *testing.B) {
	for _, on := range browsers {
		for name, swallow := range map[string]bool{"link": false, "link and handshake": true} {
			b.Run(on.name+"/"+name, func(b *testing.B) {
				s := serve(b, on, host.Options{})
				p := s.solo(login{})
				var worstAway, worstFrozen time.Duration
				for b.Loop() {
					away, frozen := s.outlastSilence(p, swallow)
					worstAway, worstFrozen = max(worstAway, away), max(worstFrozen, frozen)
				}
				b.ReportMetric(worstAway.Seconds(), "s-away")
				b.ReportMetric(worstFrozen.Seconds(), "s-frozen")
			})
		}
	}
}
