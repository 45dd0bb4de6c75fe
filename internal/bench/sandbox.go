package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/wasm"
)

func sandboxSuite(b *bench) error {
	length := 3 * time.Minute
	if b.quick {
		length = 5 * time.Second
	}
	match, err := playBrawl(length)
	if err != nil {
		return err
	}
	code, err := buildArenaModule()
	if err != nil {
		return err
	}
	module, err := wasm.Load(context.Background(), code, nil, wasm.Options{CallTimeout: time.Minute})
	if err != nil {
		return err
	}
	native, sandboxed := arena.Game(), module.Game()
	for _, mode := range []struct {
		name string
		opts framework.MatchOptions
	}{{"with hashes, as when recording", framework.MatchOptions{}}, {"without", framework.MatchOptions{SkipHashes: true}}} {
		c := b.race(7, 100*time.Millisecond,
			repeat(func() error { return match.step(native, mode.opts) }),
			repeat(func() error { return match.step(sandboxed, mode.opts) }))
		ticks := float64(match.ticks)
		fmt.Fprintf(b.out, "a tick of a ten-player arena, %s: native %v, sandboxed %v, %.1f times as long\n",
			mode.name, cost{ns: c[0].ns / ticks}, cost{ns: c[1].ns / ticks}, c[1].over(c[0]))
	}
	return module.Close()
}

func buildArenaModule() (code []byte, err error) {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "game.wasm")
	cmd := exec.Command("go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-o", path,
		"github.com/minigame/minigame/examples/arena/cmd/module")
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm"), os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("building the arena's module: %w", err)
	}
	return os.ReadFile(path)
}
