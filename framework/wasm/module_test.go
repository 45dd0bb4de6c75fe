package wasm_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/bundle"
	"github.com/minigame/minigame/framework/internal/moduletest"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/framework/wasm"
	"github.com/minigame/minigame/internal/tooltest"
)

var spin = []byte{0x03, 0x40, 0x0c, 0, 0x0b, 0x00}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	sound := canned(description, "", noEffects)
	renamed := func(from, to string) []byte { return bytes.Replace(sound, []byte(from), []byte(to), 1) }
	for says, c := range map[string]struct {
		code []byte
		want error
	}{
		"not a WebAssembly binary":       {[]byte("<html>"), wasm.ErrModule},
		"unexpected EOF":                 {sound[:len(sound)/2], wasm.ErrModule},
		`guest interface "2"`:            {moduletest.Handmade{Host: "minigame_v2"}.Bytes(), framework.ErrNewerFormat},
		"call guest.Export":              {moduletest.Handmade{Host: "env"}.Bytes(), wasm.ErrModule},
		"does not export minigame_call":  {renamed("minigame_call", "minigame_cull"), wasm.ErrModule},
		"exports no memory":              {renamed("memory", "mammal"), wasm.ErrModule},
		`"drew" is not exported`:         {renamed("draw", "drew"), wasm.ErrModule},
		"it starts with 131072000 bytes": {moduletest.Handmade{Call: spin, Pages: 2000}.Bytes(), wasm.ErrMemory},
		"a call took more than 100ms":    {moduletest.Handmade{Call: spin}.Bytes(), wasm.ErrTimeout},
		"Version must be above 0":        {canned(strings.Replace(description, "x\x02", "x\x00", 1), "", ""), framework.ErrInvalid},
	} {
		_, err := wasm.Load(t.Context(), c.code, nil, wasm.Options{CallTimeout: 10 * time.Millisecond})
		if !errors.Is(err, c.want) || !errors.Is(err, wasm.ErrModule) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
	if _, err := wasm.Load(t.Context(), sound, nil, wasm.Options{MaxInstances: -1}); !errors.Is(err, framework.ErrInvalid) {
		t.Error(err)
	}
}

func TestTheContextBoundsOnlyTheLoading(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	m := must(wasm.Load(ctx, canned(description, "\x01\x01k", noEffects), nil, wasm.Options{}))(t)
	defer m.Close()
	time.AfterFunc(10*time.Millisecond, cancel)
	if _, err := wasm.Load(ctx, moduletest.Handmade{Call: spin}.Bytes(), nil, wasm.Options{CallTimeout: time.Hour}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	start(t, m.Game(), framework.MatchOptions{})
}

func TestInstancesAreLimitedAndOutliveClose(t *testing.T) {
	t.Parallel()
	opts := patient()
	opts.MaxInstances = 2
	module := load(t, probeCode(t), opts)
	game := module.Game()
	if _, err := game.NewRoom(framework.Env{Assets: fstest.MapFS{"no-room": {}}}); !errors.Is(err, framework.ErrInvalid) {
		t.Error(err)
	}
	m, spare := start(t, game, framework.MatchOptions{}), must(game.NewRoom(game.Env(nil)))(t)
	if _, err := game.NewClient(game.Env(nil)); !errors.Is(err, wasm.ErrInstances) {
		t.Error(err)
	}
	closeRoom(t, spare)
	closeRoom(t, spare)
	if err := spare.Restore(twoSeats(), nil); !errors.Is(err, wasm.ErrClosed) || module.Instances() != 1 {
		t.Errorf("%v, with %d instances", err, module.Instances())
	}

	check(t, module.Close())
	if _, err := game.NewRoom(game.Env(nil)); !errors.Is(err, wasm.ErrClosed) {
		t.Error(err)
	}
	runtime.GC()
	see(t, m, "draw")
	must(game.Text.Command(framework.Message{}))(t)
	check(t, m.Close())
	if _, err := game.Text.Command(framework.Message{}); !errors.Is(err, wasm.ErrClosed) {
		t.Error(err)
	}
}

func TestCloseRacesWithUse(t *testing.T) {
	for range 20 {
		module := load(t, canned(description, "", "\x00\x01x"), wasm.Options{})
		game := module.Game()
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				_, printErr := game.Text.Event(framework.Message{})
				room, err := game.NewRoom(game.Env(nil))
				if err == nil {
					closeRoom(t, room)
				}
				for _, err := range []error{printErr, err} {
					if err != nil && !errors.Is(err, wasm.ErrClosed) {
						t.Error(err)
					}
				}
			})
		}
		runtime.Gosched()
		check(t, module.Close())
		wg.Wait()
	}
}

func TestMachineCodeIsCachedAndRepaired(t *testing.T) {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("wazero interprets modules here")
	}
	opts, code := wasm.Options{CacheDir: t.TempDir()}, canned(description, "", noEffects)
	entry := func() (string, fs.FileInfo) {
		start(t, load(t, code, opts).Game(), framework.MatchOptions{})
		names := must(filepath.Glob(filepath.Join(opts.CacheDir, "*", "*", "*")))(t)
		if len(names) != 1 {
			t.Fatalf("the cache holds %q", names)
		}
		return names[0], must(os.Stat(names[0]))(t)
	}
	name, first := entry()
	if _, second := entry(); !os.SameFile(first, second) {
		t.Error("the module was compiled again")
	}
	check(t, os.Truncate(name, first.Size()/2))
	if _, repaired := entry(); repaired.Size() != first.Size() {
		t.Errorf("the entry has %d bytes, not %d", repaired.Size(), first.Size())
	}

	opts.CacheDir = name
	if _, err := wasm.Load(t.Context(), code, nil, opts); err == nil || errors.Is(err, wasm.ErrModule) {
		t.Errorf("with a file as the cache: %v", err)
	}
}

func TestABundleMustHoldItsOwnGame(t *testing.T) {
	site := t.TempDir()
	second := canned(strings.Replace(description, "x\x02", "x\x04", 1), "", "")
	moduletest.Publish(t, site, "x", 1, second, nil)
	moduletest.Publish(t, site, "y", 2, second, nil)
	fetch := wasm.Loader(moduletest.Cache(t, site), wasm.Options{})
	for id, version := range map[string]int32{"x": 1, "y": 2} {
		_, _, err := fetch(t.Context(), id, version)
		if !errors.Is(err, wasm.ErrModule) || !strings.Contains(err.Error(), `it holds "x" version 2`) {
			t.Error(err)
		}
	}
	if _, _, err := fetch(t.Context(), "x", 3); !errors.Is(err, bundle.ErrNotFound) {
		t.Error(err)
	}
}

func TestAVersionMayChangeOnlyACatalog(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	native, site := arena.Game(), t.TempDir()
	changed := fstest.MapFS{}
	for _, name := range must(fs.Glob(native.Assets, "*.json"))(t) {
		data := must(fs.ReadFile(native.Assets, name))(t)
		changed[name] = &fstest.MapFile{Data: regexp.MustCompile(`("cooldown": *)[0-9.]+`).ReplaceAll(data, []byte("${1}7"))}
	}
	moduletest.Publish(t, site, "arena", 2, moduletest.Example(t, "arena"), changed)
	b := must(moduletest.Cache(t, site).Fetch(t.Context(), "arena", 2))(t)
	module := must(wasm.LoadBundle(t.Context(), b, patient()))(t)
	defer module.Close()
	game := module.Game()
	if game.Version != 2 || len(game.ContentHash) != 64 {
		t.Errorf("version %d, content %q", game.Version, game.ContentHash)
	}
	before, _ := record(t, native, 1)
	if _, err := replay.Verify(game, bytes.NewReader(before)); !errors.As(err, new(*replay.Divergence)) {
		t.Errorf("the new catalogs change nothing: %v", err)
	}
	native.Assets = changed
	after, _ := record(t, native, 1)
	must(replay.Verify(game, bytes.NewReader(after)))(t)
}
