package bundle

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"testing/fstest"
	"time"
)

var everyFile = []string{"duel", "empty", "game", "icon", "rules"}

func TestFileSystem(t *testing.T) {
	s := published(t)
	b := must(s.fetch())
	files{"stray": "x"}.writeTo(b.Dir())
	check(fstest.TestFS(b, "game.json", "duel.wasm", "art/icon.png"))
	holds(t, b, game(1))
	equal(t, "time", must(fs.Stat(b, "rules.json")).ModTime(), time.Time{})

	b.Manifest().Assets[0] = "changed"
	equal(t, "assets", b.Manifest().Assets, []string{"rules"})

	edit(s.local("rules.json"), "1", "100")
	_, err := b.Open("rules.json")
	refused(t, err, ErrCorrupt, "rules.json")
}

func TestOddNames(t *testing.T) {
	source := game(1)
	for _, name := range []string{"a b#c%20+&.txt", "plain", "v1.2/notes", "角色/\uff21.png", "角色/😀.png", "{x}.y"} {
		source[name] = name
	}
	s := newSite(t)
	s.publish(source)
	holds(t, must(s.fetch()), source)
}

func TestOnlyWhatIsNeededIsTransferred(t *testing.T) {
	s := published(t)
	first := must(s.fetch())
	equal(t, "first", s.transfers(), everyFile)
	equal(t, "offline", must(s.fetch()).Offline(), false)
	equal(t, "second", s.transfers(), nil)

	edit(s.local("rules.json"), "1", "2")
	check(os.RemoveAll(s.local("art")))
	check(os.Remove(s.local("duel.wasm")))
	files{"duel.wasm/in the way": "", "notes": "mine", "files.txt": "garbage"}.writeTo(s.local(""))
	if _, err := s.open(); err == nil {
		t.Fatal("a damaged version opened")
	}
	must(s.fetch())
	equal(t, "repair", s.transfers(), []string{"duel", "empty", "icon", "rules"})
	holds(t, first, game(1))
	holds(t, must(s.open()), game(1))
	equal(t, "unlisted file", string(must(os.ReadFile(s.local("notes")))), "mine")

	s.publish(game(2))
	holds(t, must(s.cache.Fetch(t.Context(), "duel", 2)), game(2))
	equal(t, "next version", s.transfers(), []string{"game", "rules"})
}

func TestVersionReplacedAtTheBase(t *testing.T) {
	s := newSite(t)
	s.publishAsUnity(plainManifest, files{"m": "old", "gone": "x", "kept": "y"})
	old := must(s.fetch())
	s.transfers()

	s.publishAsUnity(plainManifest, files{"m": "newer", "kept": "y"})
	edit(s.remote("m_*"), "newer", "wrong")
	_, err := s.fetch()
	refused(t, err, ErrCorrupt, `"m"`)
	equal(t, "copy after a refusal", readAll(must(s.open()))["m"], "old")

	edit(s.remote("m_*"), "wrong", "newer")
	holds(t, must(s.fetch()), files{"game.json": "", "m": "newer", "kept": "y"})
	equal(t, "transfers", s.transfers(), []string{"m", "m"})
	if _, err := os.Stat(s.local("gone")); err == nil {
		t.Error("a file of the old list is left")
	}
	_, err = old.Open("m")
	refused(t, err, ErrCorrupt, `"m"`)
}

func TestNotFound(t *testing.T) {
	s := published(t)
	files{"file": ""}.writeTo(s.base)
	for _, base := range []string{s.cache.Base, s.base} {
		s.cache.Base = base
		for _, r := range []ref{{"duel", 2}, {"tag", 1}, {"file", 1}, {"duel", 0}, {"", 1}, {"..", 1}, {"duel/../duel", 1}} {
			_, fetchErr := s.cache.Fetch(t.Context(), r.game, r.version)
			_, openErr := s.cache.Open(t.Context(), r.game, r.version)
			if !errors.Is(fetchErr, ErrNotFound) || !errors.Is(openErr, ErrNotFound) {
				t.Errorf("%v from %s: %v; %v", r, base, fetchErr, openErr)
			}
		}
	}
	equal(t, "entries that misses left", len(must(os.ReadDir(s.cache.Dir))), 0)

	must(s.fetch())
	check(os.RemoveAll(s.remote("")))
	_, err := s.fetch()
	refused(t, err, ErrNotFound, listName)
	holds(t, must(s.open()), game(1))
}

func TestFolderAsBase(t *testing.T) {
	s := published(t)
	for base, text := range map[string]string{
		"": "no base", filepath.Join(s.base, "typo"): "neither a folder", "file:///x": "http or https",
	} {
		s.cache.Base = base
		_, err := s.fetch()
		refused(t, err, nil, text)
	}
	s.cache.Base = s.base
	holds(t, must(s.fetch()), game(1))

	s.cache.Base = filepath.Join(s.base, "unmounted")
	equal(t, "offline", must(s.fetch()).Offline(), true)
}

func TestCacheIsNotTheBase(t *testing.T) {
	s := published(t)
	before := readAll(os.DirFS(s.remote("")))
	s.cache.Dir = s.base
	_, err := s.fetch()
	refused(t, err, nil, "is a published version")
	equal(t, "published files", readAll(os.DirFS(s.remote(""))), before)
}

func TestLinkInCacheIsNotFollowed(t *testing.T) {
	s := published(t)
	must(s.fetch())
	outside := t.TempDir()
	check(os.RemoveAll(s.local("art")))
	if err := os.Symlink(outside, s.local("art")); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	_, err := s.fetch()
	refused(t, err, nil, "art/")
	equal(t, "files outside", readAll(os.DirFS(outside)), files{})
}

func TestManyAtOnce(t *testing.T) {
	s := published(t)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { holds(t, must(s.fetch()), game(1)) })
	}
	group.Wait()
	equal(t, "transfers", s.transfers(), everyFile)
}

// stallOnIcon sends half of the icon and then nothing, and calls then once
// every other file is staged.
func stallOnIcon(s *site, then func()) {
	s.on("icon_", func(w http.ResponseWriter, r *http.Request) bool {
		must(w.Write([]byte(game(1)["art/icon.png"][:60_000])))
		w.(http.Flusher).Flush()
		for r.Context().Err() == nil && !othersStaged(s) {
			time.Sleep(time.Millisecond)
		}
		then()
		<-r.Context().Done()
		return true
	})
}

func othersStaged(s *site) bool {
	for _, name := range []string{"game.json", "duel.wasm", "rules.json", "art/icon.png", "art/empty.dat"} {
		found := must(filepath.Glob(filepath.Join(s.cache.Dir, "duel", ".1.tmp-*", name)))
		if len(found) == 0 || name != "art/empty.dat" && must(os.Stat(found[0])).Size() == 0 {
			return false
		}
	}
	return true
}

func finishes(t *testing.T, s *site) {
	t.Helper()
	_, err := s.open()
	refused(t, err, ErrNotFound, "not in the cache")
	s.on("", nil)
	s.transfers()
	holds(t, must(s.fetch()), game(1))
	equal(t, "transfers", s.transfers(), []string{"icon"})
	equal(t, "left", must(fs.Glob(os.DirFS(s.cache.Dir), "duel/*")), []string{"duel/.1.lock", "duel/.1.use", "duel/1"})
}

func TestCancelledThenFinished(t *testing.T) {
	s := published(t)
	ctx, cancel := context.WithCancel(t.Context())
	stallOnIcon(s, cancel)
	if _, err := s.cache.Fetch(ctx, "duel", 1); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	finishes(t, s)
}

func TestKilledThenFinished(t *testing.T) {
	if base := os.Getenv("BUNDLE_TEST_BASE"); base != "" {
		keys := must(ParsePublicKeys([]byte(os.Getenv("BUNDLE_TEST_KEY"))))
		cache := Cache{Base: base, Dir: os.Getenv("BUNDLE_TEST_DIR"), Keys: keys}
		must(cache.Fetch(t.Context(), "duel", 1))
		return
	}
	s := published(t)
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	stallOnIcon(s, kill)
	child := exec.CommandContext(ctx, must(os.Executable()), "-test.run=^TestKilledThenFinished$")
	child.Env = append(os.Environ(), "BUNDLE_TEST_BASE="+s.cache.Base, "BUNDLE_TEST_DIR="+s.cache.Dir, "BUNDLE_TEST_KEY="+publicPEM(testKey()))
	var output bytes.Buffer
	child.Stdout, child.Stderr = &output, &output
	if err := child.Start(); err != nil {
		needs(t, "a way to start the test binary", err)
	}
	if err := child.Wait(); ctx.Err() == nil {
		t.Fatalf("the child ended by itself: %v\n%s", err, &output)
	}
	finishes(t, s)
}

// needs skips a test that lacks something, except in CI.
func needs(t *testing.T, what string, err error) {
	t.Helper()
	if os.Getenv("MINIGAME_CI") != "" {
		t.Fatalf("needs %s: %v", what, err)
	}
	t.Skipf("needs %s: %v", what, err)
}
