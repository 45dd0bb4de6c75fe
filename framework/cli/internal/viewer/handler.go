package viewer

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli/internal/web"
)

//go:embed page
var embedded embed.FS

// policy lets the page load and ask only this server, run no inline script, and
// turn no string into markup.
const policy = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; " +
	"form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// Handler serves the page and its questions. It answers only requests that are
// addressed to localhost, to an address of the listener, or to host, which is
// what the user asked to listen on. Any other name may be that of a web site
// which has pointed itself at this machine to read the recording.
func (v *Viewer) Handler(host string) http.Handler {
	page, _ := fs.Sub(embedded, "page") // fails only for an invalid path
	mux := http.NewServeMux()
	mux.Handle("GET /", web.Files(page))
	web.MountFiles(mux, web.NewShelf(v.game))
	mux.HandleFunc("GET /api/outline", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, v.known()) })
	mux.HandleFunc("GET /api/moment", v.serveMoment)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isOwnName(r, host) {
			http.Error(w, "Open the address that the view command printed.", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		mux.ServeHTTP(w, r)
	})
}

func isOwnName(r *http.Request, host string) bool {
	name := (&url.URL{Host: r.Host}).Hostname()
	if ip, err := netip.ParseAddr(name); err == nil {
		local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		return ip.IsLoopback() || ip.IsUnspecified() || ok && local.AddrPort().Addr().Unmap() == ip
	}
	return strings.EqualFold(name, "localhost") || name != "" && strings.EqualFold(name, host)
}

func (v *Viewer) serveMoment(w http.ResponseWriter, r *http.Request) {
	q, err := readQuestion(r.URL.Query())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	m, err := v.moment(r.Context(), q)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	writeJSON(w, m)
}

// readQuestion reads step or timeNs, and optionally as and aheadNs.
func readQuestion(query url.Values) (q question, err error) {
	number := func(key string, bits int) int64 {
		n, bad := strconv.ParseInt(query.Get(key), 10, bits)
		if bad != nil && query.Has(key) {
			err = errors.Join(err, fmt.Errorf("%s is not a whole number of %d bits", key, bits))
		}
		return n
	}
	q.byTime, q.whole = query.Has("timeNs"), !query.Has("as")
	q.place = place{max(number("step", 64), 0), time.Duration(max(number("timeNs", 64), 0))}
	q.viewer, q.ahead = framework.PlayerID(number("as", 32)), time.Duration(number("aheadNs", 64))
	return q, err
}

func writeJSON[T outline | *moment](w http.ResponseWriter, answer T) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(w).Encode(answer) // fails only if the browser has gone
}
