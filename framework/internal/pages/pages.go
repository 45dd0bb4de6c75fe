// Package pages serves games' own files to browsers, with the JavaScript client and
// codec that they import. Package web and the view and serve commands use the same
// paths, so one script works under all three.
package pages

import (
	"embed"
	"encoding/json"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client/js"
)

//go:embed wire.js
var library embed.FS

// Path returns the path of a file in a game's Web.
func Path(game framework.Game, name string) string {
	return "/games/" + url.PathEscape(game.ID) + "/" + name
}

// Has reports whether a game's Web holds a file.
func Has(game framework.Game, name string) bool {
	if game.Web == nil {
		return false
	}
	_, err := fs.Stat(game.Web, name)
	return err == nil
}

// MountFiles serves the codec at /minigame/wire.js, the client at /minigame/client/,
// and each game's Web at its [Path]. Of several versions of a game, the current one or else the latest has
// the path.
func MountFiles(mux *http.ServeMux, games *Registry) {
	mux.Handle("GET /minigame/", http.StripPrefix("/minigame", Files(library)))
	mux.Handle("GET /minigame/client/", http.StripPrefix("/minigame/client", Files(js.Files())))
	// An id is any text, so it cannot be part of a pattern.
	mux.HandleFunc("GET /games/{id}/", func(w http.ResponseWriter, r *http.Request) {
		game := games.served()[r.PathValue("id")]
		if game.Web == nil {
			http.NotFound(w, r)
			return
		}
		r = r.Clone(r.Context())
		r.URL.RawPath = "" // the browser may have escaped the id in its own way
		http.StripPrefix("/games/"+game.ID, Files(game.Web)).ServeHTTP(w, r)
	})
}

// Files serves files that a browser must revalidate, since the next program on
// this port may have others.
func Files(files fs.FS) http.Handler {
	server := http.FileServerFS(files)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		server.ServeHTTP(w, r)
	})
}

var listing = template.Must(template.New("").Parse(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="dark">
<link rel="icon" href="data:,">
<title>Games</title>
<style>
body { display: grid; grid-template-columns: minmax(0, 24rem); place-content: center; gap: 14px; min-height: 100dvh; margin: 0; padding: 16px;
  box-sizing: border-box; background: radial-gradient(at 50% 35%, #1b2635, #0e1218 75%); color: #e4ebf5; font: 16px/1.4 system-ui, sans-serif; }
h1, p { margin: 0; }
h1 { text-align: center; }
p { --tint: #5aabff; }
p:nth-of-type(even) { --tint: #5fd39a; }
a { display: flex; justify-content: space-between; align-items: center; gap: 16px; padding: 24px 20px; border: 1px solid #2f3a4a; border-radius: 14px;
  background: linear-gradient(110deg, color-mix(in srgb, var(--tint) 28%, #171e28), #171e28); color: inherit;
  font-size: 24px; font-weight: bold; text-decoration: none; text-transform: capitalize; overflow-wrap: anywhere; }
a::after { content: "Play"; flex: none; padding: 10px 22px; border-radius: 8px; background: var(--tint); color: #08121d; font-size: 16px; }
a:hover { border-color: var(--tint); }
</style>
<h1>Choose a game</h1>
{{range $id, $path := .}}<p><a href="{{$path}}">{{$id}}</a>
{{else}}<p>No game here has a page. Clients connect to the WebSocket at /ws.
{{end}}`))

// MountPages is [MountFiles], and has / lead to the games' pages: straight to
// the only one, or else to a list. At /minigame/versions.json it tells a page
// which version to join.
func MountPages(mux *http.ServeMux, games *Registry) {
	MountFiles(mux, games)
	mux.HandleFunc("GET /minigame/versions.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-cache")
		_ = json.NewEncoder(w).Encode(games.versions()) // fails only if the browser has gone
	})
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		paths := map[string]string{}
		var last string
		for _, g := range games.served() {
			if Has(g, "index.html") {
				last = Path(g, "")
				paths[g.ID] = last
			}
		}
		if len(paths) == 1 {
			http.Redirect(w, r, last, http.StatusFound)
			return
		}
		_ = listing.Execute(w, paths) // fails only if the browser has gone
	})
}
