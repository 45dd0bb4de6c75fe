package bundle

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

// noise returns bytes that gzip shortens to about half.
func noise(size int) string {
	random, data := rand.New(rand.NewPCG(1, 2)), make([]byte, size)
	for i := range data {
		data[i] = 'a' + byte(random.IntN(16))
	}
	return string(data)
}

func gzipped(data string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(io.WriteString(w, data))
	check(w.Close())
	return out.String()
}

// breakAfter cuts each of the site's answers after that many bytes, and returns
// the count of bytes sent for the file whose name starts with "big".
func (s *site) breakAfter(limit int) *atomic.Int64 {
	var sent atomic.Int64
	whole := s.cache.HTTPClient.Transport
	s.cache.HTTPClient.Transport = transportFunc(func(r *http.Request) (*http.Response, error) {
		resp := must(whole.RoundTrip(r))
		body := must(io.ReadAll(resp.Body))
		end := io.EOF
		if len(body) >= limit {
			body, end = body[:limit], errors.New("connection reset")
		}
		if strings.HasPrefix(path.Base(r.URL.Path), "big") {
			sent.Add(int64(len(body)))
		}
		resp.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), iotest.ErrReader(end)))
		return resp, nil
	})
	return &sent
}

// serveEncoded sends what encode makes of each file as Content-Encoding: gzip.
func (s *site) serveEncoded(encode func(r *http.Request, stored string) (sent string, ok bool)) {
	s.on("", func(w http.ResponseWriter, r *http.Request) bool {
		sent, ok := encode(r, string(must(os.ReadFile(filepath.Join(s.base, r.URL.Path)))))
		if ok {
			w.Header().Set("Content-Encoding", "gzip")
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(sent))
		}
		return ok
	})
}

func withBig(content string) files {
	return files{manifestName: plainManifest, "m": "code", "empty": "", "big.dat": content}
}

func TestEveryConnectionBreaks(t *testing.T) {
	for _, c := range []struct{ size, each int }{{100_000, 60_000}, {100_000, 1000}, {1000, 23}} { // the last cuts files.txt too
		synctest.Test(t, func(t *testing.T) {
			s, source := newMemorySite(t), withBig(noise(c.size))
			s.publish(source)
			sent := s.breakAfter(c.each)
			var last Progress
			var between int
			s.cache.Progress = func(p Progress) {
				if p.Done < last.Done {
					t.Errorf("progress went from %+v to %+v", last, p)
				}
				if last = p; p.Done > int64(c.size)/2 && p.Done < int64(c.size) {
					between++
				}
			}
			holds(t, must(s.fetch()), source)
			equal(t, "bytes sent", sent.Load(), int64(c.size))
			if last.Done != last.Total || between == 0 {
				t.Errorf("progress ended at %+v, and was told of the middle %d times", last, between)
			}
		})
	}
}

func TestContentEncoding(t *testing.T) {
	plain := noise(300_000)
	for name, c := range map[string]struct {
		content string
		encode  func(r *http.Request, stored string) (string, bool)
	}{
		"stored as gzip": {gzipped(plain), func(r *http.Request, stored string) (string, bool) {
			return stored, path.Ext(r.URL.Path) == ".dat"
		}},
		"compressed at upload": {plain, func(_ *http.Request, stored string) (string, bool) { return gzipped(stored), true }},
		"compressed twice":     {gzipped(plain), func(_ *http.Request, stored string) (string, bool) { return gzipped(stored), true }},
		"compressed on request": {plain, func(r *http.Request, stored string) (string, bool) {
			return gzipped(stored), r.Header.Get("Accept-Encoding") == "gzip"
		}},
	} {
		for _, each := range []int{1 << 20, 60_000} {
			t.Run(fmt.Sprint(name, " ", each), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					s, source := newMemorySite(t), withBig(c.content)
					s.publish(source)
					s.serveEncoded(c.encode)
					sent := s.breakAfter(each)
					b := must(s.fetch())
					holds(t, b, source)
					equal(t, "entries on disk", len(must(os.ReadDir(b.Dir()))), len(source)+2)
					most := len(plain) * 6 / 10
					if each < most && name == "compressed on request" {
						most = len(plain) + 2*each
					}
					if sent.Load() > int64(most) {
						t.Errorf("%d bytes were sent, want at most %d", sent.Load(), most)
					}
				})
			})
		}
	}
}

func TestStoredGz(t *testing.T) {
	plain := noise(300_000)
	stored := gzipped(plain)
	for name, answer := range map[string]func(gzipAccepted bool, r *http.Request) (sent, encoding string){
		"always as gzip": func(bool, *http.Request) (string, string) { return stored, "gzip" },
		"else inflated": func(gzipAccepted bool, _ *http.Request) (string, string) {
			if gzipAccepted {
				return stored, "gzip"
			}
			return plain, "identity"
		},
		"compressed again, with no ranges": func(gzipAccepted bool, r *http.Request) (string, string) {
			if gzipAccepted {
				r.Header.Del("Range")
				return gzipped(stored), "gzip"
			}
			return stored, "identity"
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, source := newMemorySite(t), with(withBig(""), files{"level.gz": stored})
				s.publish(source)
				s.on("level", func(w http.ResponseWriter, r *http.Request) bool {
					sent, encoding := answer(r.Header.Get("Accept-Encoding") == "gzip", r)
					w.Header().Set("Content-Encoding", encoding)
					http.ServeContent(w, r, "", time.Time{}, strings.NewReader(sent))
					return true
				})
				s.breakAfter(60_000)
				holds(t, must(s.fetch()), source)
			})
		})
	}
}

// serveAsStore answers like an object store that holds the big file as gzip. To a
// client that does not accept that, it sends the whole file inflated.
func (s *site) serveAsStore(stored, inflated string) {
	s.on("big", func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Accept-Encoding") != "gzip" {
			r.Header.Del("Range")
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(inflated))
			return true
		}
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("Content-Length", fmt.Sprint(len(stored)))
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(stored))
		return true
	})
}

func TestWhatAStoreHoldsAsGzipIsResumedAsGzip(t *testing.T) {
	plain := noise(300_000)
	stored := gzipped(plain)
	for name, content := range map[string]string{"compressed at upload": plain, "gzip under another extension": stored} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newMemorySite(t)
				s.publish(withBig(content))
				s.serveAsStore(stored, plain)
				sent := s.breakAfter(60_000)
				holds(t, must(s.fetch()), withBig(content))
				equal(t, "bytes sent", sent.Load(), int64(len(stored)))

				s = interrupted(t, withBig(content), stored[:60_000])
				s.serveAsStore(stored, plain)
				sent = s.breakAfter(60_000)
				holds(t, must(s.fetch()), withBig(content))
				equal(t, "bytes sent to a later fetch", sent.Load(), int64(len(stored)-60_000))
			})
		})
	}
}

func TestLargeFileIsAskedForAsGzipOnlyIfItsNameSaysSo(t *testing.T) {
	for name, want := range map[string]bool{"a.gz": true, "a.TGZ": true, "a.svgz": true, "a.gz.txt": false} {
		large := transfer{name: name, want: &entry{size: maxCompressedBytes + 1}}
		equal(t, name, large.acceptsGzip(), want)
	}
}

// A compressing proxy may gzip each range of a file by itself.
func TestRangesThatAreCompressedOneByOne(t *testing.T) {
	for _, name := range []string{"big.dat", "big.gz"} {
		for _, statesLength := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " ", statesLength), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					s, source := newMemorySite(t), files{manifestName: plainManifest, "m": "code", name: noise(300_000)}
					s.publish(source)
					s.on("big", func(w http.ResponseWriter, r *http.Request) bool {
						if r.Header.Get("Accept-Encoding") != "gzip" {
							return false
						}
						origin := httptest.NewRecorder()
						s.serveFile(origin, r)
						body := gzipped(origin.Body.String())
						w.Header().Set("Content-Encoding", "gzip")
						w.Header().Set("Content-Range", origin.Header().Get("Content-Range"))
						if statesLength {
							w.Header().Set("Content-Length", fmt.Sprint(len(body)))
						}
						w.WriteHeader(origin.Code)
						must(io.WriteString(w, body))
						return true
					})
					sent := s.breakAfter(60_000)
					holds(t, must(s.fetch()), source)
					// A stated length shows at the second answer that the parts will not join.
					if statesLength {
						equal(t, "bytes sent", sent.Load(), 300_000+2*60_000)
					}
				})
			})
		}
	}
}

// Over a real connection, net/http would inflate the file by itself.
func TestStoredGzOverASocket(t *testing.T) {
	s, source := newSite(t), with(withBig(""), files{"level.gz": gzipped("level")})
	s.publish(source)
	s.serveEncoded(func(r *http.Request, stored string) (string, bool) { return stored, path.Ext(r.URL.Path) == ".gz" })
	holds(t, must(s.fetch()), source)
}

func TestWhatInflatesIsCheckedToo(t *testing.T) {
	for says, c := range map[string]struct {
		file, sent string
		kind       error
	}{
		`"m" is longer`:       {"m_", gzipped(strings.Repeat(" ", 1<<20)), ErrCorrupt},
		`"m" has MD5`:         {"m_", gzipped("c0de"), ErrCorrupt},
		"does not inflate":    {"m_", "c0de", ErrCorrupt},
		"files.txt is larger": {listName, gzipped(strings.Repeat(" ", maxIndexBytes+1)), ErrInvalid},
	} {
		s := newMemorySite(t)
		s.publish(withBig(""))
		s.serveEncoded(func(r *http.Request, _ string) (string, bool) {
			return c.sent, strings.HasPrefix(path.Base(r.URL.Path), c.file)
		})
		_, err := s.fetch()
		refused(t, err, c.kind, says)
	}
}

// interrupted returns a site whose cache has these first bytes of the big file.
func interrupted(t *testing.T, source files, first string) *site {
	s := newMemorySite(t)
	s.publish(source)
	s.on("big", func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Range") != "" {
			w.WriteHeader(http.StatusForbidden)
		} else {
			w.Header().Set("Content-Type", "application/octet-stream")
			must(io.WriteString(w, first))
		}
		return true
	})
	_, err := s.fetch()
	refused(t, err, nil, "403")
	s.on("", nil)
	return s
}

func TestALaterFetchGoesOn(t *testing.T) {
	content := noise(100_000)
	source := withBig(content)
	ranged := func(header string, status int) func(*site) {
		return func(s *site) {
			s.on("big", func(w http.ResponseWriter, r *http.Request) bool {
				if r.Header.Get("Range") == "" {
					return false
				}
				w.Header().Set("Content-Range", header)
				w.WriteHeader(status)
				return true
			})
		}
	}
	failing := func(answer func(http.ResponseWriter, *http.Request) bool) func(*site) {
		return func(s *site) {
			s.on("big", answer)
			if _, err := s.fetch(); err == nil {
				s.t.Error("the fetch succeeded")
			}
			s.on("", nil)
		}
	}
	for name, c := range map[string]struct {
		first    string
		meantime func(*site)
		sent     int64
	}{
		"by range":         {content[:60_000], func(*site) {}, 40_000},
		"after a page":     {content[:60_000], failing(signInPage(200, 80_000)), 40_000},
		"after a big page": {content[:60_000], failing(signInPage(200, 200_000)), 40_000},
		"after a stale file": {content[:60_000], failing(func(w http.ResponseWriter, r *http.Request) bool {
			http.ServeContent(w, r, "big.bin", time.Time{}, strings.NewReader(strings.Repeat("x", 90_000)))
			return true
		}), 40_000},
		"past a wrong nearby copy": {content[:60_000], func(s *site) {
			files{"duel/2/big.dat": strings.Repeat("x", len(content))}.writeTo(s.cache.Dir)
		}, 40_000},
		"from a wrong start": {strings.Repeat("x", 60_000), func(*site) {}, 140_000},
		"range ignored": {content[:60_000], func(s *site) {
			s.on("big", func(_ http.ResponseWriter, r *http.Request) bool { r.Header.Del("Range"); return false })
		}, 100_000},
		"short ranges": {content[:60_000], func(s *site) {
			s.on("big", func(_ http.ResponseWriter, r *http.Request) bool {
				from := must(strconv.Atoi(strings.Trim(r.Header.Get("Range"), "bytes=-")))
				r.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", from, from+999))
				return false
			})
		}, 40_000},
		"range refused": {content[:60_000], ranged("", http.StatusRequestedRangeNotSatisfiable), 100_000},
		"another range": {content[:60_000], ranged("bytes 70000-99999/100000", http.StatusPartialContent), 100_000},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := interrupted(t, source, c.first)
				c.meantime(s)
				sent := s.breakAfter(1 << 20)
				holds(t, must(s.fetch()), source)
				equal(t, "bytes sent", sent.Load(), c.sent)
			})
		})
	}
}

func TestAHopelessServerIsGivenUpOn(t *testing.T) {
	content := noise(100_000)
	for says, answer := range map[string]func(http.ResponseWriter, *http.Request) bool{
		"connection reset": func(_ http.ResponseWriter, r *http.Request) bool { r.Header.Del("Range"); return false },
		"416": func(w http.ResponseWriter, r *http.Request) bool {
			return r.Header.Get("Range") != "" && signInPage(http.StatusRequestedRangeNotSatisfiable, 0)(w, r)
		},
		"has MD5": func(w http.ResponseWriter, r *http.Request) bool {
			http.ServeContent(w, r, "big.bin", time.Time{}, strings.NewReader(strings.ToUpper(content)))
			return true
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newMemorySite(t)
			s.publish(withBig(content))
			s.on("big", answer)
			sent := s.breakAfter(60_000)
			if _, err := s.fetch(); err == nil || !strings.Contains(err.Error(), says) || sent.Load() > 400_000 {
				t.Errorf("got %v after %d bytes, want %q", err, sent.Load(), says)
			}
		})
	}
}
