package wasm_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/bundle"
	"github.com/minigame/minigame/framework/internal/moduletest"
	"github.com/minigame/minigame/framework/wasm"
)

func TestACostlyModuleIsRefusedBeforeItIsCompiled(t *testing.T) {
	// Its locals are unused, so that allowing it costs this test nothing.
	module := scripted(description, slices.Concat(bytes.Repeat([]byte{0x02, 0x40, 0x0b}, 1000), replyAt(0, 1)), "")
	module.Locals = 2000
	opts := wasm.Options{CacheDir: t.TempDir()}
	_, err := wasm.Load(t.Context(), module.Bytes(), nil, opts)
	if !errors.Is(err, wasm.ErrModule) || !errors.Is(err, framework.ErrLimit) || !strings.Contains(err.Error(), "too costly to compile") {
		t.Error(err)
	}
	if left := must(os.ReadDir(opts.CacheDir))(t); len(left) > 0 {
		t.Errorf("the compiler left %v", left)
	}

	// A compiler that was killed leaves its folder, which proves nothing.
	entry := filepath.Join(opts.CacheDir, fmt.Sprintf("%x", sha256.Sum256(module.Bytes())))
	check(t, os.MkdirAll(filepath.Join(entry, "wazero"), 0o700))
	if _, err := wasm.Load(t.Context(), module.Bytes(), nil, opts); !errors.Is(err, framework.ErrLimit) {
		t.Errorf("with an empty entry: %v", err)
	}

	check(t, must(wasm.Load(t.Context(), module.Bytes(), nil, wasm.Options{CacheDir: opts.CacheDir, AllowCostly: true}))(t).Close())
	needsMachineCode(t)
	check(t, must(wasm.Load(t.Context(), module.Bytes(), nil, opts))(t).Close())
}

func needsMachineCode(t *testing.T) {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("wazero keeps no machine code here")
	}
}

func TestALoadedVersionIsNotEvicted(t *testing.T) {
	needsMachineCode(t)
	site := t.TempDir()
	code := func(version int32) []byte { return canned(description, "", noEffects+fmt.Sprint(version)) }
	for version := range int32(3) {
		moduletest.Publish(t, site, "x", version+1, code(version+1), nil)
	}
	cache, opts := moduletest.Cache(t, site), wasm.Options{CacheDir: t.TempDir(), MaxCacheBytes: 1}
	cache.MaxCacheBytes = 1000 // room for one
	cycle := func(version int32) (room framework.Room) {
		game, release, err := wasm.Loader(cache, opts)(t.Context(), "x", version)
		check(t, err)
		defer release()
		return must(game.NewRoom(game.Env(nil)))(t)
	}
	want := func(kept bool) {
		t.Helper()
		b, bundleErr := cache.Open(t.Context(), "x", 1)
		if bundleErr == nil {
			b.Release()
		}
		_, codeErr := os.Stat(filepath.Join(opts.CacheDir, fmt.Sprintf("%x", sha256.Sum256(code(1)))))
		if errors.Is(bundleErr, bundle.ErrNotFound) == kept || (codeErr == nil) != kept {
			t.Errorf("want kept %v; the bundle: %v; its machine code: %v", kept, bundleErr, codeErr)
		}
	}

	room := cycle(1) // which outlives the release of its game
	closeRoom(t, cycle(2))
	want(true)
	closeRoom(t, room)
	closeRoom(t, cycle(3))
	want(false)
}
