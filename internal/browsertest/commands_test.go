//go:build unix

package browsertest

import (
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"sync"
	"testing"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli"
)

// markup is a name that a careless page would run.
const markup = "<img src=x onerror=alert(1)>"

// start runs serve or view, and returns the address that it prints. It is
// stopped as by Ctrl-C, at the latest when the test ends.
func start(t testing.TB, game framework.Game, args ...string) (address string, stop func()) {
	t.Helper()
	needChromium(t)
	ctx, cancel := context.WithCancel(context.Background())
	printed, stdout := io.Pipe()
	status := make(chan int)
	go func() {
		code := cli.Run(ctx, append(args, "--json"), stdout, t.Output(), game)
		stdout.Close()
		status <- code
	}()
	stop = sync.OnceFunc(func() {
		cancel()
		if code := <-status; code != 0 {
			t.Errorf("%v exits with %d", args, code)
		}
	})
	t.Cleanup(stop)
	var line struct{ HTTP string }
	if err := json.NewDecoder(printed).Decode(&line); err != nil {
		t.Fatalf("%v: %v", args, err)
	}
	return line.HTTP, stop
}

func serve(t testing.TB, game framework.Game, flags ...string) string {
	t.Helper()
	address, _ := start(t, game, append([]string{"serve", "--addr=127.0.0.1:0", "--bot-wait=0", "--drain=0", "--log=error"}, flags...)...)
	return address
}

// view opens a recording, and waits for its first moment.
func view(t testing.TB, game framework.Game, file string) *page {
	t.Helper()
	address, _ := start(t, game, "view", file)
	p := open(t, address)
	p.await(`visible("#log [aria-current]")`)
	return p
}

// simulate records a match between bots, and returns its file.
func simulate(t testing.TB, game framework.Game, flags ...string) string {
	t.Helper()
	needChromium(t)
	file := filepath.Join(t.TempDir(), game.ID+".mgr")
	if cli.Run(t.Context(), append([]string{"simulate", "--out", file}, flags...), io.Discard, t.Output(), game) != 0 {
		t.Fatal("simulate failed")
	}
	return file
}

// wrapRooms returns an arena whose rooms behave otherwise.
func wrapRooms(wrap func(framework.Room) framework.Room) framework.Game {
	game := arena.Game()
	newRoom := game.NewRoom
	game.NewRoom = func(env framework.Env) (framework.Room, error) {
		room, err := newRoom(env)
		return wrap(room), err
	}
	return game
}

// arenaWith returns an arena whose every match has these parameters, which a
// queue cannot ask for.
func arenaWith(params map[string]string) framework.Game {
	return wrapRooms(func(r framework.Room) framework.Room { return presetRoom{r, params} })
}

type presetRoom struct {
	framework.Room
	params map[string]string
}

func (r presetRoom) Start(ctx *framework.Context, cfg framework.Config) error {
	cfg.Params = r.params
	return r.Room.Start(ctx, cfg)
}

func (r presetRoom) Restore(cfg framework.Config, data []byte) error {
	cfg.Params = r.params
	return r.Room.Restore(cfg, data)
}
