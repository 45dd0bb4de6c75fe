package wasm_test

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/bundle"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/framework/wasm"
	"github.com/minigame/minigame/protocol"
)

// A server and a client that have no game compiled in play one that is published.
func Example() {
	dir, err := os.MkdirTemp("", "sandbox")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(publishServeAndPlay(context.Background(), dir), os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
	// Output: the match has finished
}

func publishServeAndPlay(ctx context.Context, dir string) error {
	keys, err := publish(ctx, filepath.Join(dir, "source"), filepath.Join(dir, "site"))
	if err != nil {
		return err
	}
	site := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(dir, "site"))))
	defer site.Close()
	baseURL := site.URL

	cache := &bundle.Cache{Base: baseURL, Dir: filepath.Join(dir, "bundles"), Keys: keys}
	load := wasm.Loader(cache, wasm.Options{CacheDir: filepath.Join(dir, "compiled")})
	follower := &bundle.Follower{Cache: cache, Loader: load}
	h, err := host.New(ctx, host.Options{Load: follower.Load, Limits: host.Limits{BotWait: time.Millisecond}})
	if err != nil {
		return err
	}
	defer h.Close()
	ctx, stop := context.WithCancel(ctx)
	var following sync.WaitGroup
	following.Go(func() { follower.Run(ctx, h) })
	defer following.Wait()
	defer stop()

	server := httptest.NewServer(h)
	defer server.Close()
	return play(ctx, "ws"+strings.TrimPrefix(server.URL, "http"), baseURL, keys, dir)
}

func play(ctx context.Context, serverURL, baseURL string, keys []*rsa.PublicKey, dir string) error {
	cache := &bundle.Cache{Base: baseURL, Dir: filepath.Join(dir, "bundles"), Keys: keys}
	load := wasm.Loader(cache, wasm.Options{CacheDir: filepath.Join(dir, "compiled")})
	conn, err := client.Dial(ctx, ws.Dialer(serverURL, ws.DialOptions{}), client.Options{Load: load})
	if err != nil {
		return err
	}
	defer conn.Close()

	version, err := cache.CurrentVersion(ctx, "rps")
	if err != nil {
		return err
	}
	// Join downloads, verifies and loads the version, and then waits for a match.
	match, err := conn.Join(ctx, client.Request{
		Join: protocol.Join{GameID: "rps", Version: version},
		// Without this the game's own client plays. Rock-paper-scissors has only a bot.
		NewClient: func(game framework.Game, env framework.Env) (framework.Client, error) { return game.NewBot(env) },
	})
	if err != nil {
		return err
	}
	result, err := match.Run(ctx) // plays, exits and frees the module
	if err != nil {
		return err
	}
	fmt.Println("the match has", result.Reason)
	return nil
}

// publish does what a studio's build script would.
func publish(ctx context.Context, source, site string) ([]*rsa.PublicKey, error) {
	build := exec.CommandContext(ctx, "go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false",
		"-o", filepath.Join(source, "game.wasm"), "github.com/minigame/minigame/examples/rps/cmd/module")
	build.Env, build.Stderr = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm"), os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	manifest := `{"gameId": "rps", "version": 1, "module": "game.wasm"}`
	if err := os.WriteFile(filepath.Join(source, "game.json"), []byte(manifest), 0o666); err != nil {
		return nil, err
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	if _, err := bundle.Publish(ctx, site, os.DirFS(source), key); err != nil {
		return nil, err
	}
	_, err = bundle.PublishCurrent(ctx, site, map[string]int32{"rps": 1}, time.Hour, key)
	return []*rsa.PublicKey{&key.PublicKey}, err
}
