// Package admin serves what the operator of a host looks at: its metrics, its health
// and its rooms. It shows room codes and hidden cards, and asks for no password.
package admin

import (
	"context"
	_ "embed" // for the page
	"errors"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/metrics"
	"github.com/minigame/minigame/framework/internal/pages"
)

//go:embed rooms.html
var roomsPage string

const (
	policy = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'"
	// maxShown keeps the page of a full host small enough for a browser.
	maxShown     = 500
	stateTimeout = 5 * time.Second
)

// Handler serves h. Name is the host name that the operator asked to listen on: the
// rooms are shown only to requests that pages.IsOwnName accepts.
func Handler(h *host.Host, name string) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(metrics.NewCollector(h), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		switch {
		case h.Draining():
			http.Error(w, "draining", http.StatusServiceUnavailable)
		case h.Isolated():
			http.Error(w, "cut off from the cluster", http.StatusServiceUnavailable)
		default:
			fmt.Fprintln(w, "ok")
		}
	})
	private := func(pattern string, serve http.HandlerFunc) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if !pages.IsOwnName(r, name) {
				http.Error(w, "Open the address that the serve command printed, or this machine's IP address.", http.StatusForbidden)
				return
			}
			w.Header().Set("Content-Security-Policy", policy)
			w.Header().Set("X-Content-Type-Options", "nosniff")
			w.Header().Set("Cache-Control", "no-store")
			serve(w, r)
		})
	}
	page := template.Must(template.New("").Parse(roomsPage))
	private("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		_ = page.Execute(w, overview(h, r.FormValue("find"))) // only the connection can fail
	})
	private("GET /rooms/{id}", func(w http.ResponseWriter, r *http.Request) { serveState(w, r, h) })
	return mux
}

type page struct {
	Stats    host.Stats
	Draining bool
	Queues   []host.QueueStats
	Find     string
	Rooms    []host.RoomInfo
	More     int
}

func overview(h *host.Host, find string) page {
	p := page{Stats: h.Stats(), Draining: h.Draining(), Queues: h.QueueStats(), Find: strings.TrimSpace(find)}
	for _, room := range h.Rooms() {
		switch {
		case !mentions(&room, p.Find):
		case len(p.Rooms) == maxShown:
			p.More++
		default:
			p.Rooms = append(p.Rooms, room)
		}
	}
	return p
}

func mentions(room *host.RoomInfo, text string) bool {
	names := []string{room.ID, room.Code, room.GameID, room.Queue}
	for _, s := range room.Seats {
		names = append(names, s.Name, s.User)
	}
	return strings.Contains(strings.ToLower(strings.Join(names, "\n")), strings.ToLower(text))
}

func serveState(w http.ResponseWriter, r *http.Request, h *host.Host) {
	ctx, cancel := context.WithTimeout(r.Context(), stateTimeout)
	defer cancel()
	switch text, err := h.StateText(ctx, r.PathValue("id")); {
	case errors.Is(err, host.ErrNoRoom):
		http.Error(w, "No running room has that id.", http.StatusNotFound)
	case err != nil:
		http.Error(w, "The room does not answer: "+err.Error(), http.StatusServiceUnavailable)
	default:
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, text) // only the connection can fail
	}
}
