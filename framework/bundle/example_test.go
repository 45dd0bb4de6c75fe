package bundle_test

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing/fstest"
	"time"

	"github.com/minigame/minigame/framework/bundle"
)

func Example() {
	dir, err := os.MkdirTemp("", "bundle")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(publishAndFetch(context.Background(), dir), os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// duel version 1: {"rounds": 3}
	// version 2 is not out yet
	// the current version is 1
}

func publishAndFetch(ctx context.Context, dir string) error {
	siteDir, cacheDir := filepath.Join(dir, "site"), filepath.Join(dir, "cache")
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return err
	}
	source := fstest.MapFS{
		"game.json":  {Data: []byte(`{"gameId": "duel", "version": 1, "module": "duel.wasm"}`)},
		"duel.wasm":  {Data: []byte("\x00asm\x01\x00\x00\x00")},
		"rules.json": {Data: []byte(`{"rounds": 3}`)},
	}
	if _, err := bundle.Publish(ctx, siteDir, source, key); err != nil {
		return err
	}
	server := httptest.NewServer(http.FileServer(http.Dir(siteDir)))
	defer server.Close()
	baseURL, keys := server.URL, []*rsa.PublicKey{&key.PublicKey}

	cache := bundle.Cache{Base: baseURL, Dir: cacheDir, Keys: keys}
	b, err := cache.Fetch(ctx, "duel", 1)
	if err != nil {
		return err
	}
	defer b.Release()
	rules, err := fs.ReadFile(b, "rules.json")
	if err != nil {
		return err
	}
	fmt.Printf("%s version %d: %s\n", b.Manifest().GameID, b.Manifest().Version, rules)

	if _, err := cache.Fetch(ctx, "duel", 2); errors.Is(err, bundle.ErrNotFound) {
		fmt.Println("version 2 is not out yet")
	}

	if _, err := bundle.PublishCurrent(ctx, siteDir, map[string]int32{"duel": 1}, 30*24*time.Hour, key); err != nil {
		return err
	}
	version, err := cache.CurrentVersion(ctx, "duel")
	if err != nil {
		return err
	}
	fmt.Println("the current version is", version)
	return nil
}
