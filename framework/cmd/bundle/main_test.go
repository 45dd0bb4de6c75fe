package main

import (
	"bytes"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework/bundle"
	"github.com/minigame/minigame/internal/testfixtures"
)

func TestCommands(t *testing.T) {
	t.Chdir(t.TempDir())
	source := fstest.MapFS{
		"game.json": {Data: []byte(`{"gameId":"duel","version":3,"module":"duel.wasm"}`)},
		"duel.wasm": {Data: []byte("code")},
	}
	for dir, fsys := range map[string]fs.FS{"src": source, "unity": testfixtures.Files} {
		if err := os.CopyFS(dir, fsys); err != nil {
			t.Fatal(err)
		}
	}
	server := httptest.NewServer(http.FileServer(http.Dir("site")))
	defer server.Close()

	const unityKey = "--key unity/bundle/public.pem"
	for _, step := range []struct {
		args string
		code int
		says string
	}{
		{"keygen --out keys", 0, "exponent:    AQAB"},
		{"keygen --out keys", 1, "never overwritten"},
		{"keygen --out unity/bundle", 1, "public.pem already exists"},
		{"keygen", 1, "missing --out"},
		{"publish --out site src", 1, "missing --key"},
		{"publish --key keys/public.pem --out site src", 1, "want an RSA private key"},
		{"publish --key keys/private.pem --out src/site src", 1, "inside the source"},
		{"publish --key keys/private.pem --out site src/game.json", 1, "not a folder"},
		{"publish --key keys/private.pem --out site keys", 1, "no game.json"},
		{"publish --key keys/private.pem --out site src", 0, "published duel version 3"},
		{"fetch --out cache URL duel 3", 1, "missing --key"},
		{"fetch --key \x1b[2J --out cache URL duel 3", 1, `\x1b[2J`},
		{"fetch --key keys/private.pem --out cache URL duel 3", 1, "want a public key"},
		{"fetch " + unityKey + " --out cache URL duel 3", 1, "signature not trusted"},
		{"fetch --key keys/public.pem --out cache URL duel", 1, "missing VERSION"},
		{"fetch --key keys/public.pem --out cache URL duel v3", 1, `not "v3"`},
		{"fetch --key keys/public.pem --out cache URL duel 4", 1, "no such version"},
		{"fetch --key keys/public.pem --max-bytes 9 --out cache URL duel 3", 1, "size limit of 9"},
		{"fetch " + unityKey + " --key keys/public.pem --out cache URL duel 3", 0, "verified duel version 3"},
		{"fetch --key keys/public.pem --out cache unmounted duel 3", 0, "using the cached copy"},
		{"fetch " + unityKey + " --out cache unity/bundle rps 1", 0, "verified rps version 1"},
		{"fetch --insecure-allow-unsigned --out dev URL duel 3", 0, "no signature check"},
		{"fetch --key keys/public.pem --out cache URL duel current", 1, "has no current.txt"},
		{"current --key keys/private.pem --out site", 1, "no current.txt to renew"},
		{"current --key keys/private.pem --out site duel", 1, "missing VERSION"},
		{"current --key keys/private.pem --out site duel 4", 1, "is not published"},
		{"current --key keys/private.pem --out site duel 3 duel none", 1, "given twice"},
		{"current --out site duel 3", 1, "missing --key"},
		{"current --key keys/private.pem --out site duel 3", 0, "duel is at version 3"},
		{"fetch --key keys/public.pem --out cache URL duel current", 0, "verified duel version 3"},
		{"fetch --key keys/public.pem --out cache unmounted duel current", 0, "no newer signed record"},
		{"current --key keys/private.pem --out site --valid-for 1ns", 0, "duel is at version 3"},
		{"fetch --key keys/public.pem --out cache URL duel current", 1, "record expired"},
		{"current --key keys/private.pem --out site duel none", 0, "the record expires at"},
		{"fetch --key keys/public.pem --out cache URL duel current", 1, "does not name the game"},
		{"fetch --key keys/public.pem --max-cache-bytes 9 --out small URL duel 3", 1, "cache's size limit of 9"},
		{"sign", 1, "unknown command"},
	} {
		var out bytes.Buffer
		code := run(t.Context(), strings.Fields(strings.Replace(step.args, "URL", server.URL, 1)), &out, &out)
		if code != step.code || !strings.Contains(out.String(), step.says) {
			t.Errorf("bundle %q: exit %d, want %d and %q in:\n%s", step.args, code, step.code, step.says, &out)
		}
	}

	if code, err := os.ReadFile("cache/duel/3/duel.wasm"); string(code) != "code" {
		t.Errorf("fetched %q, %v", code, err)
	}
	if _, err := os.Stat("unity/bundle/private.pem"); err == nil {
		t.Error("a refused keygen left half a pair")
	}
	if info, err := os.Stat("keys/private.pem"); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("private key: %v, %v", info, err)
	}
}

func TestProgressLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out bytes.Buffer
		report := newLines(&out)
		for done := range int64(7) {
			report(bundle.Progress{Done: done, Total: 6})
			time.Sleep(time.Second / 2)
		}
		if want := "bundle: 2 of 6 bytes\nbundle: 4 of 6 bytes\n"; out.String() != want {
			t.Errorf("wrote %q", &out)
		}
	})
}

func TestBar(t *testing.T) {
	var out bytes.Buffer
	report, erase := newBar(&out)
	report(bundle.Progress{Done: 50, Total: 100})
	erase()
	if !strings.Contains(out.String(), "50%") || !strings.HasSuffix(out.String(), "\r") {
		t.Errorf("drew %q", &out)
	}
}
