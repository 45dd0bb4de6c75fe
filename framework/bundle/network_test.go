package bundle

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// signInPage answers with a page of the given size, and does not state that size.
func signInPage(status, size int) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		w.(http.Flusher).Flush()
		_, _ = io.WriteString(w, "\n<html>Sign in"+strings.Repeat(" ", size)) // the client may hang up
		return true
	}
}

func TestUnsignedAnswerSaysNothingAgainstTheCache(t *testing.T) {
	for name, spoil := range map[string]func(*site){
		"page":               func(s *site) { s.on("", signInPage(200, 0)) },
		"page for signature": func(s *site) { s.on(signatureName, signInPage(200, 0)) },
		"page for manifest":  func(s *site) { s.on(manifestName, signInPage(200, 0)) },
		"403":                func(s *site) { s.on("", signInPage(403, 0)) },
		"404":                func(s *site) { s.on("", signInPage(404, 0)) },
		"another list":       func(s *site) { edit(s.remote(listName), "rules", "roles") },
		"another size":       func(s *site) { edit(s.remote(listName), ",120000}", ",119999}") },
	} {
		s := published(t)
		must(s.fetch())
		spoil(s)
		b, err := s.fetch()
		if err != nil || !b.Offline() {
			t.Fatalf("%s: %v", name, err)
		}
		holds(t, b, game(1))
	}
}

func TestOnlyTheBaseItselfCanWithdrawAVersion(t *testing.T) {
	s := newMemorySite(t)
	s.publish(game(1))
	must(s.fetch())
	check(os.RemoveAll(s.remote("")))
	equal(t, "offline", must(s.fetch()).Offline(), true)
	s.cache.Base = "https://base.invalid"
	_, err := s.fetch()
	refused(t, err, ErrNotFound, "404")
}

func TestAnswerAfterARedirectToPlainHTTPWithdrawsNothing(t *testing.T) {
	for offline, hops := range map[bool][]string{
		true:  {"http://mirror.invalid", "https://portal.invalid"},
		false: {"https://mirror.invalid", "https://store.invalid"},
	} {
		s := newMemorySite(t)
		s.publish(game(1))
		s.cache.Base = "https://base.invalid"
		must(s.fetch())
		s.on("", func(w http.ResponseWriter, r *http.Request) bool {
			if len(hops) == 0 {
				http.NotFound(w, r)
				return true
			}
			http.Redirect(w, r, hops[0]+r.URL.Path, http.StatusFound)
			hops = hops[1:]
			return true
		})
		b, err := s.fetch()
		if offline {
			equal(t, "offline", must(b, err).Offline(), true)
		} else {
			refused(t, err, ErrNotFound, "404")
		}
	}
}

func TestSignInPageIsNamed(t *testing.T) {
	for _, file := range []string{listName, signatureName, manifestName, "icon_"} {
		for _, status := range []int{http.StatusOK, http.StatusNetworkAuthenticationRequired} {
			s := published(t)
			s.on(file, signInPage(status, 0))
			_, err := s.fetch()
			refused(t, err, nil, "the network may want a sign-in")
		}
	}
}

func TestRawSignatureIsNoWebPage(t *testing.T) {
	s := published(t)
	files{signatureName: "<" + strings.Repeat("\xff", 255)}.writeTo(s.remote(""))
	_, err := s.fetch()
	refused(t, err, ErrSignature, "does not match")
}

func twentyFiles() files {
	source := files{manifestName: plainManifest, "m": "code"}
	for i := range 18 {
		source[fmt.Sprintf("%02d.txt", i)] = fmt.Sprint("file ", i)
	}
	return source
}

func TestOneBadFileCostsNoOther(t *testing.T) {
	for name, answer := range map[string]func(http.ResponseWriter){
		"stale":   func(w http.ResponseWriter) { must(io.WriteString(w, "file ?")) },
		"longer":  func(w http.ResponseWriter) { must(io.WriteString(w, "an older file")) },
		"missing": func(w http.ResponseWriter) { w.WriteHeader(http.StatusNotFound) },
	} {
		s := newSite(t)
		s.publish(twentyFiles())
		s.on("00_", func(w http.ResponseWriter, _ *http.Request) bool { answer(w); return true })
		_, err := s.fetch()
		refused(t, err, ErrCorrupt, `"00.txt"`)
		equal(t, name+": first transfers", len(s.transfers()), 20)
		s.on("", nil)
		holds(t, must(s.fetch()), twentyFiles())
		equal(t, name+": second transfers", s.transfers(), []string{"00"})
	}
}

func TestManyBadFilesStopTheFetch(t *testing.T) {
	s := newSite(t)
	s.publish(twentyFiles())
	s.on("", func(w http.ResponseWriter, r *http.Request) bool {
		return strings.Contains(r.URL.Path, "_") && signInPage(404, 0)(w, r)
	})
	_, err := s.fetch()
	refused(t, err, ErrCorrupt, "listed but missing")
	if n := len(s.transfers()); n >= maxFailedFiles+parallelFiles {
		t.Errorf("%d transfers", n)
	}
}

func TestStoreThatReadsPlusAsSpace(t *testing.T) {
	source := game(1)
	source["sword+1.png"], source["a b/c+d&e%2F.png"] = "sword", "other"
	s := newSite(t)
	s.publish(source)
	s.on("", func(_ http.ResponseWriter, r *http.Request) bool {
		r.URL.Path = must(url.QueryUnescape(r.RequestURI))
		return false
	})
	holds(t, must(s.fetch()), source)
}

func TestRetryAfter(t *testing.T) {
	const serverNow = "Mon, 02 Jan 2006 15:04:05 GMT"
	for header, want := range map[string]time.Duration{
		"2": 2 * time.Second, "60": time.Minute, "Mon, 02 Jan 2006 15:04:08 GMT": 3 * time.Second, "soon": 0, "-1": 0,
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newMemorySite(t)
			s.publish(twentyFiles())
			start := time.Now()
			var asked atomic.Bool
			var early atomic.Int32
			s.on("", func(w http.ResponseWriter, r *http.Request) bool {
				if !strings.Contains(r.URL.Path, "_") {
					return false
				}
				if time.Since(start) < want {
					early.Add(1)
				}
				if asked.Swap(true) {
					time.Sleep(time.Millisecond)
					return false
				}
				w.Header().Set("Date", serverNow)
				w.Header().Set("Retry-After", header)
				w.WriteHeader(http.StatusTooManyRequests)
				return true
			})
			holds(t, must(s.fetch()), twentyFiles())
			// Only the requests that were under way may come before the time.
			if took := time.Since(start); took < want || took > want+time.Second || early.Load() > parallelFiles {
				t.Errorf("Retry-After %s: took %v, with %d early requests", header, took, early.Load())
			}
		})
	}
}

func TestRetryAfterThatCannotBeWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := newMemorySite(t), time.Now()
		for seconds, deadline := range map[string]time.Duration{"61": time.Hour, "99999999999": time.Hour, "20": 10 * time.Second} {
			s.on("", func(w http.ResponseWriter, _ *http.Request) bool {
				w.Header().Set("Retry-After", seconds)
				w.WriteHeader(http.StatusServiceUnavailable)
				return true
			})
			ctx, cancel := context.WithTimeout(t.Context(), deadline)
			_, err := s.cache.Fetch(ctx, "duel", 1)
			cancel()
			refused(t, err, nil, "try again in")
		}
		equal(t, "time", time.Since(start), 0)
	})
}

func FuzzHeaders(f *testing.F) {
	f.Add("bytes 5-9/10")
	f.Add("Mon, 02 Jan 2006 15:04:08 GMT")
	f.Fuzz(func(t *testing.T, value string) {
		h := http.Header{"Content-Range": {value}, "Retry-After": {value}}
		if start, _, ok := contentRange(h); ok && start < 0 || retryAfter(h) < 0 {
			t.Errorf("%q gave a negative number", value)
		}
	})
}
