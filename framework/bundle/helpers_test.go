package bundle

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/testfixtures"
)

var testKey, otherKey = sync.OnceValue(newKey), sync.OnceValue(newKey)

func newKey() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, minKeyBits)) }

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// files is the content of a folder, by path.
type files map[string]string

func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, data := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(data)}
	}
	return fsys
}

func (f files) writeTo(dir string) {
	for name, data := range f {
		check(os.MkdirAll(filepath.Join(dir, path.Dir(name)), 0o755))
		check(os.WriteFile(filepath.Join(dir, name), []byte(data), 0o644))
	}
}

func readAll(fsys fs.FS) files {
	all := files{}
	check(fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			all[name] = string(must(fs.ReadFile(fsys, name)))
		}
		return err
	}))
	return all
}

func game(version int) files {
	return files{
		"game.json":     fmt.Sprintf(`{"gameId":"duel","version":%d,"module":"duel.wasm","assets":["rules"]}`, version),
		"duel.wasm":     "\x00asm the code",
		"rules.json":    fmt.Sprintf(`{"rounds":%d}`, version),
		"art/icon.png":  strings.Repeat("pixels", 20_000),
		"art/empty.dat": "",
	}
}

// site is a static web server over a folder, and a cache that trusts testKey.
type site struct {
	t     *testing.T
	base  string
	cache *Cache

	mu        sync.Mutex
	requested []string
	intercept func(w http.ResponseWriter, r *http.Request) (handled bool)
}

func newSite(t *testing.T) *site {
	s := newMemorySite(t)
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.cache.Base, s.cache.HTTPClient = server.URL, server.Client()
	return s
}

// newMemorySite uses no socket, and so works in a synctest bubble.
func newMemorySite(t *testing.T) *site {
	s := &site{t: t, base: t.TempDir()}
	client := &http.Client{Transport: transportFunc(func(r *http.Request) (*http.Response, error) {
		w := httptest.NewRecorder()
		s.ServeHTTP(w, r)
		resp := w.Result()
		resp.Request = r
		return resp, nil
	})}
	s.cache = &Cache{Base: "http://base.invalid", Dir: t.TempDir(), HTTPClient: client, Keys: []*rsa.PublicKey{&testKey().PublicKey}}
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requested = append(s.requested, path.Base(r.URL.Path))
	intercept := s.intercept
	s.mu.Unlock()
	if intercept == nil || !intercept(w, r) {
		s.serveFile(w, r)
	}
}

func (s *site) serveFile(w http.ResponseWriter, r *http.Request) {
	http.FileServer(http.Dir(s.base)).ServeHTTP(w, r)
}

// published returns a site with version 1 of game.
func published(t *testing.T) *site {
	s := newSite(t)
	s.publish(game(1))
	return s
}

func (s *site) publish(source files) { must(Publish(s.t.Context(), s.base, source.fs(), testKey())) }

// publishAsUnity signs the files without listing or completing game.json.
func (s *site) publishAsUnity(manifest string, listed files) {
	out := files{manifestName: manifest}
	var entries []entry
	for name, data := range listed {
		e := entryOf(name, []byte(data))
		entries = append(entries, e)
		if checkName(name) == nil {
			out[e.remoteName()] = data
		}
	}
	sortEntries(entries)
	digest := sha256.Sum256(signedText(entries))
	out[signatureName] = string(must(rsa.SignPKCS1v15(nil, testKey(), crypto.SHA256, digest[:])))
	out[listName] = string(formatList(entries))
	check(os.RemoveAll(s.remote("")))
	out.writeTo(s.remote(""))
}

// on handles the requests for files whose names start with prefix.
func (s *site) on(prefix string, handle func(http.ResponseWriter, *http.Request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		return handle != nil && strings.HasPrefix(path.Base(r.URL.Path), prefix) && handle(w, r)
	}
}

// transfers returns the stems of the listed files requested since the last call.
func (s *site) transfers() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var stems []string
	for _, name := range s.requested {
		if i := strings.LastIndex(name, "_"); i >= 0 {
			stems = append(stems, name[:i])
		}
	}
	s.requested = nil
	slices.Sort(stems)
	return stems
}

// remote returns the path of the one published file of version 1 that matches.
func (s *site) remote(pattern string) string {
	name := filepath.Join(s.base, "duel", "1", pattern)
	if strings.Contains(pattern, "*") {
		return must(filepath.Glob(name))[0]
	}
	return name
}

func (s *site) local(name string) string { return filepath.Join(s.cache.Dir, "duel", "1", name) }

func (s *site) fetch() (*Bundle, error) { return s.cache.Fetch(s.t.Context(), "duel", 1) }

func (s *site) open() (*Bundle, error) { return s.cache.Open(s.t.Context(), "duel", 1) }

func edit(path, old, replacement string) {
	data := string(must(os.ReadFile(path)))
	if !strings.Contains(data, old) {
		panic("no " + old + " in " + path)
	}
	check(os.WriteFile(path, []byte(strings.Replace(data, old, replacement, 1)), 0o644))
}

func fixture(name string) []byte { return must(fs.ReadFile(testfixtures.Files, "bundle/"+name)) }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(entry{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// refused checks that err is of that kind, if any, and no other, and says text.
func refused(t *testing.T, err, kind error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("error is %v, want one that says %s", err, text)
	}
	for _, k := range []error{ErrNotFound, ErrSignature, ErrCorrupt, ErrInvalid, framework.ErrNewerFormat, ErrNoModule, ErrUnprotected, ErrExists, ErrExpired, framework.ErrLimit} {
		if got := errors.Is(err, k); got != errors.Is(kind, k) {
			t.Errorf("errors.Is(%q, %q) = %v", err, k, got)
		}
	}
}

// holds checks that b has the source's files. The manifest is rewritten.
func holds(t *testing.T, b *Bundle, source files) {
	t.Helper()
	got := readAll(b)
	got[manifestName] = source[manifestName]
	equal(t, "files", got, source)
}
