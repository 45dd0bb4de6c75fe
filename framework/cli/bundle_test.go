package cli_test

import (
	"bufio"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/bundle"
	"github.com/minigame/minigame/framework/cli"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/internal/moduletest"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/internal/tooltest"
	"github.com/minigame/minigame/protocol"
)

// bundleSite serves versions 1 and 2 of rock-paper-scissors, and counts requests.
type bundleSite struct {
	dir, url string
	flags    string // --key and --cache

	mu       sync.Mutex
	requests map[string]int
}

func (s *bundleSite) count(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[path]
}

func TestBundles(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	t.Cleanup(moduletest.Cleanup)
	s := &bundleSite{dir: t.TempDir(), requests: map[string]int{}}
	moduletest.Publish(t, s.dir, "rps", 1, moduletest.Example(t, "rps"), nil)
	moduletest.Publish(t, s.dir, "rps", 2, moduletest.SecondRPS(t), fstest.MapFS{"web/index.html": {Data: []byte("page two")}})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests[r.URL.Path]++
		s.mu.Unlock()
		http.FileServer(http.Dir(s.dir)).ServeHTTP(w, r)
	}))
	defer server.Close()
	key := filepath.Join(t.TempDir(), "public.pem")
	writeFile(t, key, pem.EncodeToMemory(&pem.Block{Type: "RSA PUBLIC KEY", Bytes: x509.MarshalPKCS1PublicKey(&moduletest.Key().PublicKey)}))
	s.url, s.flags = server.URL, " --key "+key+" --cache "+t.TempDir()+" --sandbox-timeout 1m "

	t.Run("serve", s.testServe)
	t.Run("follow", s.testFollow)
	t.Run("verify", s.testVerify)
	t.Run("view", s.testView)
	t.Run("flags", func(t *testing.T) {
		for line, says := range map[string]string{
			"serve --bundles " + s.url:                                       "--bundles needs --key",
			"serve --key " + key:                                             "--bundles is missing",
			"verify a.mgr --bundle " + s.url + " --key none.pem":             "none.pem",
			"verify a.mgr --bundle no-such-folder" + s.flags:                 "--bundle is no URL, nor a folder",
			"verify a.mgr --sandbox-memory 2048 --bundle " + s.url + s.flags: "at most 2047",
		} {
			expect(t, nil, line, 1, says)
		}
	})
}

func (s *bundleSite) testVerify(t *testing.T) {
	dir := t.TempDir()
	expect(t, twoGames(), "simulate --game rps --matches 5 --out "+dir, 0)
	// With no games compiled in, only the bundle can have replayed them.
	expect(t, nil, "verify --bundle "+s.url+s.flags+dir, 0, "ok: rps version 1", "5 of 5 verified")
	if n := s.count("/rps/1/files.txt"); n != 1 {
		t.Errorf("version 1 was fetched %d times", n)
	}
	for _, candidate := range []string{s.url + "/rps/2/", filepath.Join(s.dir, "rps", "2")} {
		expect(t, twoGames(), "verify --bundle "+candidate+s.flags+dir, 1,
			"rps-1.mgr: diverged at step ", " in round ", "recorded with version 1, replayed with 2", "- result: finished", "0 of 5 verified")
	}
	// The old version may be compiled in or come from a bundle, and so may the new.
	const beside = "Side by side, what is sent"
	expect(t, twoGames(), "verify --version 2 --bundle "+s.url+s.flags+dir, 1, beside)
	expect(t, nil, "verify --bundle "+s.url+"/rps/2 --old "+s.dir+s.flags+dir, 1, beside, "replayed by version 2, 5 recorded: play changes in 5")
	changed := secondRPS(func(r framework.Room) framework.Room { return rigged{r} })
	expect(t, []framework.Game{changed}, "verify --old "+s.dir+s.flags+dir, 1, "Side by side, the view for")
	expect(t, nil, "verify --bundle "+s.url+"/rps/2 --old "+s.dir+"/rps/2"+s.flags+dir, 1, "does not reproduce the recording either", "holds only hashes")
	expect(t, nil, "verify --version 1 --bundle "+s.url+"/rps/2"+s.flags+dir, 1, "--bundle names version 2, and --version 1")
	expect(t, nil, "events --bundle "+s.url+s.flags+dir, 0, `"data":{"kind":"reveal"`)
	expect(t, twoGames(), "verify --bundle "+s.url+"/rps/9"+s.flags+dir, 1, "no such version")
	expect(t, nil, "verify --sandbox-memory 1 --bundle "+s.url+s.flags+dir, 1, "ran out of memory")
}

func (s *bundleSite) testView(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a.mgr")
	expect(t, twoGames(), "simulate --game rps --out "+file, 0)
	native, sandboxed := viewOnce(t, twoGames(), "view "+file), viewOnce(t, nil, "view --bundle "+s.dir+s.flags+file)
	if sandboxed != native || !strings.Contains(native, "result: finished") {
		t.Errorf("the last moment is\n%s\nand from the bundle\n%s", native, sandboxed)
	}
}

// serve runs the command until the test ends. It returns the HTTP address, and
// what joins a version.
func (s *bundleSite) serve(t *testing.T, flags string) (url string, join func(version int32) error) {
	ctx, stop := context.WithCancel(t.Context())
	stdout, printed := io.Pipe()
	var running sync.WaitGroup
	t.Cleanup(func() { stop(); running.Wait() })
	running.Go(func() {
		defer printed.Close()
		args := strings.Fields("serve --json --addr 127.0.0.1:0 --bot-wait 0 --drain 0 " + flags + s.flags)
		if status := cli.Run(ctx, args, printed, t.Output()); status != 0 {
			t.Errorf("status %d", status)
		}
	})
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	where := decodeJSON[struct{ HTTP, WebSocket string }](t, line)
	dialer := ws.Dialer(where.WebSocket, ws.DialOptions{})

	return where.HTTP, func(version int32) error {
		conn, err := client.Dial(ctx, dialer, client.Options{})
		if err != nil {
			return err
		}
		defer conn.Close()
		match, err := conn.Join(ctx, client.Request{
			Join:      protocol.Join{GameID: "rps", Version: version},
			NewClient: func(_ framework.Game, env framework.Env) (framework.Client, error) { return rps.Game().NewBot(env) },
		})
		if err != nil {
			return err
		}
		return match.Close()
	}
}

func pageAt(t *testing.T, url string) string {
	resp, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	page, _ := io.ReadAll(resp.Body)
	return string(page)
}

func (s *bundleSite) testFollow(t *testing.T) {
	base := t.TempDir()
	for version, page := range map[int32]string{2: "two", 3: "three"} {
		moduletest.Publish(t, base, "rps", version, moduletest.SecondRPS(t), fstest.MapFS{"web/index.html": {Data: []byte(page)}})
	}
	url, join := s.serve(t, "--follow-every 5ms --bundles "+base)
	for _, step := range []struct {
		current, retired int32
		page             string
	}{{3, 2, "three"}, {2, 3, "two"}} {
		if _, err := bundle.PublishCurrent(t.Context(), base, map[string]int32{"rps": step.current}, time.Hour, moduletest.Key()); err != nil {
			t.Fatal(err)
		}
		// The page changes first, and the old version is retired last.
		for tries := 0; pageAt(t, url) != step.page || join(step.retired) == nil; tries++ {
			if tries == 20_000 {
				t.Fatalf("the server did not move to version %d", step.current)
			}
			time.Sleep(5 * time.Millisecond)
		}
		if err := join(step.current); err != nil {
			t.Error(err)
		}
	}
}

func (s *bundleSite) testServe(t *testing.T) {
	url, join := s.serve(t, "--bundles "+s.url)
	var players sync.WaitGroup
	for range 8 {
		players.Go(func() {
			if err := join(2); err != nil {
				t.Error(err)
			}
			if refusal, ok := errors.AsType[*framework.Refusal](join(3)); !ok || refusal.Code != protocol.CodeUnknownGame {
				t.Errorf("version 3: %v", refusal)
			}
		})
	}
	players.Wait()
	if page := pageAt(t, url); page != "page two" {
		t.Errorf("the page is %q", page)
	}
	for path, want := range map[string]int{"/rps/1/files.txt": 0, "/rps/2/files.txt": 1, "/rps/3/files.txt": 1} {
		if got := s.count(path); got != want {
			t.Errorf("%d requests for %s, want %d", got, path, want)
		}
	}
}
