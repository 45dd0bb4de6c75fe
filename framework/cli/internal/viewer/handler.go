package viewer

import (
	"context"
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"

	"github.com/minigame/minigame/framework/internal/pages"
)

//go:embed page
var embedded embed.FS

// policy lets the page load and ask only this server, run no inline script, and
// turn no string into markup.
const policy = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; " +
	"form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// Handler serves the page and its API. It answers only requests that are
// addressed to localhost, to an address of the listener, or to host, which is
// what the user asked to listen on. That keeps a web site from reading the recording through DNS rebinding.
func (v *Viewer) Handler(host string) http.Handler {
	page, _ := fs.Sub(embedded, "page") // fails only for an invalid path
	mux := http.NewServeMux()
	mux.Handle("GET /", pages.Files(page))
	pages.MountFiles(mux, pages.NewRegistry(v.opts.Game))
	mux.HandleFunc("GET /api/outline", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, v.currentOutline()) })
	mux.HandleFunc("GET /api/pulse", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, v.status()) })
	mux.Handle("GET /api/moment", jsonHandler(v.moment))
	mux.Handle("GET /api/log", jsonHandler(v.logPage))
	mux.HandleFunc("GET /api/search", v.serveSearch)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !pages.IsOwnName(r, host) {
			http.Error(w, "Open the address that the view command printed.", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("Viewer-Id", v.id)
		mux.ServeHTTP(w, r)
	})
}

func jsonHandler[T *moment | *logRange](answer func(context.Context, request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		q, err := parseRequest(r.URL.Query())
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		a, err := answer(r.Context(), q)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		writeJSON(w, a)
	}
}

// serveSearch answers with one line of JSON for each batch.
func (v *Viewer) serveSearch(w http.ResponseWriter, r *http.Request) {
	q, err := parseRequest(r.URL.Query())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	err = v.search(r.Context(), q, func(batch *hits) {
		writeJSON(w, batch)
		_ = http.NewResponseController(w).Flush() // fails only if the browser has gone
	})
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

func writeJSON[T outline | status | *moment | *logRange | *hits](w http.ResponseWriter, answer T) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(w).Encode(answer) // fails only if the browser has gone
}
