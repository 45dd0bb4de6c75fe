package pages_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/pages"
)

func game(id string, version int32, file string) framework.Game {
	return framework.Game{ID: id, Version: version, Web: fstest.MapFS{file: {Data: fmt.Appendf(nil, "%s of version %d", file, version)}}}
}

func get(path string, games ...framework.Game) *httptest.ResponseRecorder {
	mux, w := http.NewServeMux(), httptest.NewRecorder()
	pages.MountPages(mux, pages.NewRegistry(games...))
	mux.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
	return w
}

func Example() {
	chess := game("chess", 1, "index.html")
	page := get("/", chess).Header().Get("Location")
	fmt.Println(page, get(page, chess).Body)
	// Output: /games/chess/ index.html of version 1
}

func TestVersionsComeAndGo(t *testing.T) {
	registry, mux := pages.NewRegistry(game("a", 2, "index.html")), http.NewServeMux()
	pages.MountPages(mux, registry)
	want := func(version string) {
		t.Helper()
		w := httptest.NewRecorder()
		mux.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/games/a/", nil))
		if w.Body.String() != "index.html of version "+version {
			t.Errorf("got %q, want version %s", w.Body, version)
		}
	}
	removeFirst, removeThird := registry.Add(game("a", 1, "index.html")), registry.Add(game("a", 3, "index.html"))
	want("3")
	registry.SetCurrent("a", 1)
	want("1")
	removeFirst()
	want("3")
	removeThird()
	want("2")
}

func TestPageOutlastsItsVersionAndIsToldWhichToJoin(t *testing.T) {
	registry, mux := pages.NewRegistry(framework.Game{ID: "pageless", Version: 1}), http.NewServeMux()
	pages.MountPages(mux, registry)
	want := func(path, body string) {
		t.Helper()
		w := httptest.NewRecorder()
		mux.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		if got := strings.TrimSpace(w.Body.String()); got != body {
			t.Errorf("%s is %q, want %q", path, got, body)
		}
	}
	remove := registry.Add(game("a", 2, "index.html"))
	remove()
	want("/games/a/", "index.html of version 2")
	want("/minigame/versions.json", `{"a":2}`)
	registry.SetCurrent("a", 3) // which has no page
	want("/games/a/", "index.html of version 2")
	want("/minigame/versions.json", `{"a":3}`)
}

func TestPaths(t *testing.T) {
	odd := game("<b> a/{b}?", 1, "index.html")
	games := []framework.Game{game("a", 2, "index.html"), game("a", 1, "index.html"), game("b", 1, "draw.js"), {ID: "c", Version: 1}, odd}
	for path, want := range map[string]string{
		"/":                               `<a href="/games/%3Cb%3E%20a%2F%7Bb%7D%3F/">&lt;b&gt; a/{b}?</a>`,
		pages.Path(odd, ""):               "index.html of version 1",
		"/games/a/":                       "index.html of version 2",
		"/games/b/draw.js":                "draw.js of version 1",
		"/minigame/wire.js":               "export class Reader",
		"/games/a/draw.js":                "404",
		"/games/c/":                       "404",
		"/games/d/":                       "404",
		"/games/b/%2e%2e/a/":              "404",
		"/games/b/..%2f..%2f..%2fweb.go/": "404",
	} {
		if w := get(path, games...); !strings.Contains(w.Body.String(), want) {
			t.Errorf("%s: status %d, want %q in %q", path, w.Code, want, w.Body)
		}
	}
	if w := get("/", games[2:4]...); !strings.Contains(w.Body.String(), "No game here has a page") {
		t.Errorf("without pages: %s", w.Body)
	}
}
