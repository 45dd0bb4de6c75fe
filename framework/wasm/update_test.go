package wasm_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/bundle"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/internal/moduletest"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/framework/wasm"
	"github.com/minigame/minigame/internal/tooltest"
	"github.com/minigame/minigame/protocol"
)

var loads = flag.Int("loads", 12, "how often TestMemoryLevelsOff loads and unloads a module")

// newSite returns a folder, and the URL at which it is served.
func newSite(t *testing.T) (dir, url string) {
	dir = t.TempDir()
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)
	return dir, server.URL
}

// serve returns a host, and its WebSocket URL.
func serve(t *testing.T, opts host.Options) (*host.Host, string) {
	h := must(host.New(t.Context(), opts))(t)
	server := httptest.NewServer(h)
	t.Cleanup(func() {
		check(t, h.Close())
		server.Close()
	})
	return h, "ws" + strings.TrimPrefix(server.URL, "http")
}

func dial(t *testing.T, url string, opts client.Options) *client.Conn {
	conn := must(client.Dial(t.Context(), ws.Dialer(url, ws.DialOptions{}), opts))(t)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// watcher is a client that hands each view to a function.
type watcher struct {
	ctx    *framework.ClientContext
	onView func(ctx *framework.ClientContext, view framework.Delivery)
}

func watch(onView func(*framework.ClientContext, framework.Delivery)) func(framework.Game, framework.Env) (framework.Client, error) {
	return func(framework.Game, framework.Env) (framework.Client, error) { return &watcher{onView: onView}, nil }
}

func (w *watcher) OnEnter(ctx *framework.ClientContext) { w.ctx = ctx }
func (*watcher) OnUpdate(time.Duration)                 {}
func (*watcher) OnExit(framework.Result)                {}

func (w *watcher) OnMessage(d framework.Delivery) {
	if d.Kind == framework.DeliveryView {
		w.onView(w.ctx, d)
	}
}

// joinRPS seats two players, who throw rock and scissors once finish is called.
// That returns how many rounds it took rock to win.
func joinRPS(t *testing.T, url string, version int32) (finish func() int64) {
	const rock, scissors = 1, 3
	var matches [2]*client.Match
	var errs [2]error
	var wg sync.WaitGroup
	for i, hand := range []byte{rock, scissors} {
		conn, round := dial(t, url, client.Options{}), byte(0)
		throw := watch(func(ctx *framework.ClientContext, view framework.Delivery) {
			if view.Payload[0] != round {
				round = view.Payload[0]
				_, _ = ctx.Send(framework.Message{Opcode: 1, Payload: []byte{round, hand}})
			}
		})
		wg.Go(func() {
			matches[i], errs[i] = conn.Join(t.Context(), client.Request{Join: protocol.Join{GameID: "rps", Version: version}, NewClient: throw})
		})
	}
	wg.Wait()
	check(t, errors.Join(errs[:]...))
	return func() int64 {
		wg.Go(func() { _, errs[1] = matches[1].Run(t.Context()) })
		result, err := matches[0].Run(t.Context())
		wg.Wait()
		check(t, errors.Join(err, errs[1]))
		return result.Standing(result.Winner()).Score
	}
}

func TestAVersionIsPublishedDuringAMatch(t *testing.T) {
	t.Parallel()
	first, second := moduletest.Example(t, "rps"), moduletest.SecondRPS(t)
	load(t, second, patient()) // compiled now, so that the first match need not wait for that
	site, siteURL := newSite(t)
	moduletest.Publish(t, site, "rps", 1, first, nil)

	var log logBuffer
	fetch := wasm.Loader(moduletest.Cache(t, siteURL), patient())
	loaded, released := make(chan framework.Game, 2), make(chan int32, 2)
	h, url := serve(t, host.Options{
		Logger: log.logger(), Limits: host.Limits{BotWait: time.Hour},
		Load: func(ctx context.Context, id string, version int32) (framework.Game, func(), error) {
			game, release, err := fetch(ctx, id, version)
			loaded <- game
			return game, func() { release(); released <- version }, err
		},
	})

	finishFirst := joinRPS(t, url, 1)
	moduletest.Publish(t, site, "rps", 2, second, nil)
	h.RetireGame("rps", 1)
	if wins := joinRPS(t, url, 2)(); wins != 3 {
		t.Errorf("version 2 ended at %d wins", wins)
	}
	if len(released) > 0 {
		t.Fatal("a version was released while it was in use")
	}
	if wins := finishFirst(); wins != 2 {
		t.Errorf("version 1 ended at %d wins", wins)
	}

	old, current := <-loaded, <-loaded
	if version := <-released; version != 1 {
		t.Errorf("version %d was released", version)
	}
	// A printer works for as long as any of the module is in memory.
	if _, err := old.Text.View(old.Env(nil), nil); !errors.Is(err, wasm.ErrClosed) {
		t.Errorf("version 1 is still loaded: %v", err)
	}
	for _, game := range []framework.Game{old, current} {
		if !regexp.MustCompile(fmt.Sprintf(`room started.* version=%d .*content=%s`, game.Version, game.ContentHash)).MatchString(log.String()) {
			t.Errorf("no room has version %d and its hash in:\n%s", game.Version, &log)
		}
	}
}

func TestAClientDownloadsPlaysAndFrees(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	site, siteURL := newSite(t)
	moduletest.Publish(t, site, "rps", 1, moduletest.Example(t, "rps"), nil)
	_, url := serve(t, host.Options{Games: examples(), Limits: host.Limits{BotWait: time.Millisecond}})
	conn := dial(t, url, client.Options{Load: wasm.Loader(moduletest.Cache(t, siteURL), patient())})

	var game framework.Game
	request := client.Request{
		Join: protocol.Join{GameID: "rps", Version: 1},
		NewClient: func(g framework.Game, env framework.Env) (framework.Client, error) {
			game = g
			return g.NewBot(env)
		},
	}
	match := must(conn.Join(t.Context(), request))(t)
	if text := game.ViewText([]byte{1, 0, 0, 0, 0}); !strings.HasPrefix(text, "round: 1") {
		t.Errorf("the loaded game prints %q", text)
	}
	if result := must(match.Run(t.Context()))(t); result.Reason != framework.EndFinished {
		t.Error(result)
	}
	if _, err := game.Text.View(game.Env(nil), nil); !errors.Is(err, wasm.ErrClosed) {
		t.Errorf("the module is still loaded: %v", err)
	}

	request.Version = 2
	if _, err := conn.Join(t.Context(), request); !errors.Is(err, bundle.ErrNotFound) {
		t.Errorf("a version that is not published: %v", err)
	}
}

func TestFaultyRoomsEndWhileAnotherTicks(t *testing.T) {
	opts := patient()
	opts.CallTimeout, opts.MaxMemory = 2*time.Second, 16<<20
	game := load(t, probeCode(t), opts).Game()
	game.LateJoin = false // each client gets a room of its own
	ended := make(chan error, 4)
	_, url := serve(t, host.Options{
		Games:  []framework.Game{game},
		Limits: host.Limits{BotWait: time.Millisecond},
		OnEnd:  func(room host.RoomInfo, _ framework.Result) { ended <- room.Err },
	})
	join := func(onView func(*framework.ClientContext, framework.Delivery)) *client.Match {
		request := client.Request{Join: protocol.Join{GameID: "probe", Version: 1}, NewClient: watch(onView)}
		return must(dial(t, url, client.Options{}).Join(t.Context(), request))(t)
	}

	var tick atomic.Int64
	var longestGap time.Duration
	var last time.Time
	steady := join(func(_ *framework.ClientContext, view framework.Delivery) {
		if tick.Swap(view.Tick) > 0 {
			longestGap = max(longestGap, time.Since(last))
		}
		last = time.Now()
	})
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { _, _ = steady.Run(ctx) })
	defer func() {
		stop()
		running.Wait()
		t.Logf("the steady room's views, due every 50ms, were at most %v apart", longestGap)
	}()

	for order, want := range map[string]error{"loop": wasm.ErrTimeout, "eat": wasm.ErrMemory, "trap": wasm.ErrTrap} {
		faulty := join(func(ctx *framework.ClientContext, _ framework.Delivery) {
			_, _ = ctx.Send(framework.Message{Payload: []byte(order)})
		})
		before, began := tick.Load(), time.Now()
		result := must(faulty.Run(t.Context()))(t)
		ticks := tick.Load() - before
		t.Logf("%s: ended after %v, while the steady room took %d ticks", order, time.Since(began), ticks)
		if err := <-ended; !errors.Is(err, want) || result.Reason != framework.EndAborted {
			t.Errorf("%s: %v, %v", order, result.Reason, err)
		}
		// At least 40 come due during the loop. The margin is for a busy machine.
		if order == "loop" && ticks < 10 {
			t.Errorf("the steady room took %d ticks during the loop", ticks)
		}
	}
	for before, since := tick.Load(), time.Now(); tick.Load() == before; time.Sleep(time.Millisecond) {
		if len(ended) > 0 {
			t.Fatal("the steady room ended: ", <-ended)
		}
		if time.Since(since) > time.Minute {
			t.Fatal("the steady room stopped ticking")
		}
	}
}

// footprint returns the live heap and, on Linux, the machine code that wazero has
// mapped and the resident size.
func footprint() (heap, code, resident int64) {
	// Finalizers unmap the code, and each collection starts the next of them.
	for range 3 {
		debug.FreeOSMemory()
		time.Sleep(20 * time.Millisecond)
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	maps, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(maps)) {
		var from, to int64
		if fields := strings.Fields(line); len(fields) == 5 && fields[1][2] == 'x' {
			_, _ = fmt.Sscanf(fields[0], "%x-%x", &from, &to)
		}
		code += to - from
	}
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), new(int64), &resident)
	return int64(stats.HeapAlloc), code, resident * int64(os.Getpagesize())
}

func TestMemoryLevelsOff(t *testing.T) {
	tooltest.Long(t)
	site, siteURL := newSite(t)
	versions := [][]byte{moduletest.Example(t, "rps"), moduletest.SecondRPS(t)}
	for i, code := range versions {
		moduletest.Publish(t, site, "rps", int32(i+1), code, nil)
	}
	fetch := wasm.Loader(moduletest.Cache(t, siteURL), patient())
	var kept [8]framework.Game // as a careless caller might
	var firstHeap, firstCode, heap, code, resident int64
	for i := 1; i <= *loads; i++ {
		game, release, err := fetch(t.Context(), "rps", int32(i%2+1))
		check(t, err)
		must(framework.Play(game, framework.PlayOptions{Seed: uint64(i)}))(t)
		game.ViewText(nil)
		if i == 1 {
			heap, code, resident = footprint()
			t.Logf("with one loaded: heap %d KiB, machine code %d KiB, resident %d KiB", heap>>10, code>>10, resident>>10)
			if runtime.GOOS == "linux" && runtime.GOARCH == "amd64" && code == 0 {
				t.Error("the measure misses a loaded module's machine code")
			}
		}
		release()
		kept[i%len(kept)] = game
		if i == 2 || i%25 == 0 || i == *loads {
			if heap, code, resident = footprint(); i == 2 {
				firstHeap, firstCode = heap, code
			}
			t.Logf("after %3d loads: heap %d KiB, machine code %d KiB, resident %d KiB", i, heap>>10, code>>10, resident>>10)
		}
	}
	// One module that stayed would be several times each of these.
	if heap-firstHeap > 2<<20 || code-firstCode > 2<<20 {
		t.Errorf("the heap grew by %d bytes, and the machine code by %d", heap-firstHeap, code-firstCode)
	}
	runtime.KeepAlive(kept)
}
