package bundle

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestRetries(t *testing.T) {
	s := published(t)
	var tries atomic.Int32
	s.on("icon_", func(w http.ResponseWriter, _ *http.Request) bool {
		half := game(1)["art/icon.png"][:60_000]
		switch tries.Add(1) {
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 2:
			w.Header().Set("Content-Length", "120000")
			must(io.WriteString(w, half))
		case 3: // ends early, with no length stated
			must(io.WriteString(w, half))
		default:
			return false
		}
		return true
	})
	var last Progress
	s.cache.Progress = func(p Progress) {
		if p.Done < last.Done || p.Done > p.Total {
			t.Errorf("progress went from %+v to %+v", last, p)
		}
		last = p
	}
	b := must(s.fetch())
	holds(t, b, game(1))
	equal(t, "tries", tries.Load(), 4)
	equal(t, "progress", last, Progress{GameID: "duel", Version: 1, Done: b.index.size(), Total: b.index.size()})
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

type silentBody struct{ ctx context.Context }

func (b silentBody) Read([]byte) (int, error) {
	<-b.ctx.Done()
	return 0, b.ctx.Err()
}

func TestFailingServer(t *testing.T) {
	status := func(code int) transportFunc {
		return func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: code, Body: http.NoBody}, nil
		}
	}
	for text, tc := range map[string]struct {
		serve    transportFunc
		attempts int
	}{
		"HTTP 502": {status(502), maxAttempts},
		"HTTP 429": {status(429), maxAttempts},
		"HTTP 403": {status(403), 1},
		"no route": {func(*http.Request) (*http.Response, error) { return nil, errors.New("no route") }, maxAttempts},
		"nothing arrived": {func(r *http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: 200, Body: io.NopCloser(silentBody{r.Context()})}, nil
		}, maxAttempts},
	} {
		t.Run(text, func(t *testing.T) {
			s := published(t)
			must(s.fetch())
			synctest.Test(t, func(t *testing.T) {
				attempts := 0
				cache := *s.cache
				cache.Base = strings.Replace(cache.Base, "//", "//me:secret@", 1) + "/cdn/?token=secret"
				cache.HTTPClient = &http.Client{Transport: transportFunc(func(r *http.Request) (*http.Response, error) {
					attempts++
					equal(t, "request", r.URL.RequestURI(), "/cdn/duel/1/files.txt?token=secret")
					return tc.serve(r)
				})}

				start := time.Now()
				b, err := cache.Fetch(t.Context(), "duel", 1)
				if err != nil || !b.Offline() || time.Since(start) > offlineTimeout {
					t.Errorf("a cached version gave %v after %v", err, time.Since(start))
				}

				check(os.RemoveAll(s.local("")))
				attempts = 0
				_, err = cache.Fetch(t.Context(), "duel", 1)
				refused(t, err, nil, text)
				equal(t, "attempts", attempts, tc.attempts)
				if strings.Contains(err.Error(), "secret") {
					t.Errorf("the error shows a secret: %v", err)
				}
			})
		})
	}
}
