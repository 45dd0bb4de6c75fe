package bundle

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxAttempts   = 5 // in a row that receive no bytes
	firstBackoff  = 100 * time.Millisecond
	maxRetryAfter = time.Minute
	stallTimeout  = 30 * time.Second
)

// server is a source on a web server.
type server struct {
	client *http.Client
	base   *url.URL
	dir    string

	redirectedToHTTP atomic.Bool

	mu        sync.Mutex
	notBefore time.Time // from Retry-After, which holds for every file
}

func (s *server) authentic() bool { return s.base.Scheme == "https" && !s.redirectedToHTTP.Load() }

// usedPlainHTTP looks at every redirect that led to resp.
func usedPlainHTTP(resp *http.Response) bool {
	for ; resp != nil && resp.Request != nil; resp = resp.Request.Response {
		if resp.Request.URL.Scheme != "https" {
			return true
		}
	}
	return false
}

func (s *server) fill(ctx context.Context, t *transfer) error {
	var backoff time.Duration
	for emptyAttempts := 0; ; {
		if err := s.wait(ctx, backoff); err != nil {
			return err
		}
		had := t.have
		retry, err := s.get(ctx, t)
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		emptyAttempts++
		if t.have > had {
			emptyAttempts = 0
		}
		if !retry || emptyAttempts == maxAttempts {
			return err
		}
		// Clients that failed together should not retry together.
		most := firstBackoff << max(emptyAttempts-1, 0)
		backoff = most/2 + rand.N(most/2)
	}
}

// wait sleeps for backoff, after any pause that the server has asked for.
func (s *server) wait(ctx context.Context, backoff time.Duration) error {
	for {
		s.mu.Lock()
		pause := max(time.Until(s.notBefore), 0) + backoff
		s.mu.Unlock()
		if pause == 0 {
			return nil
		}
		select {
		case <-time.After(pause):
			backoff = 0
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// get makes one request, and reports whether another might do better.
func (s *server) get(ctx context.Context, t *transfer) (retry bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stall := time.AfterFunc(stallTimeout, cancel)
	defer stall.Stop()
	broken := func(err error) error {
		if ctx.Err() != nil {
			return errorOf(errUnavailable, "%q: nothing arrived for %v", t.name, stallTimeout)
		}
		return errorOf(errUnavailable, "%q: %w", t.name, withoutURL(err))
	}

	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url(t.name), nil)
	if err != nil {
		return false, withoutURL(err)
	}
	t.setHeaders(req.Header)
	resp, err := s.client.Do(req)
	if err != nil {
		return true, broken(err)
	}
	defer func() { _ = resp.Body.Close() }()
	if usedPlainHTTP(resp) {
		s.redirectedToHTTP.Store(true)
	}

	// The server's own wording of the status is not trusted on a terminal.
	status := fmt.Sprintf("%q: HTTP %d %s", t.name, resp.StatusCode, http.StatusText(resp.StatusCode))
	switch code := resp.StatusCode; {
	case code == http.StatusNotFound || code == http.StatusGone:
		return false, fmt.Errorf("%s: %w", status, fs.ErrNotExist)
	case code == http.StatusNetworkAuthenticationRequired:
		return false, webPageError(t.name)
	case code >= 500 || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout:
		return s.handleBusy(ctx, status, retryAfter(resp.Header))
	case code == http.StatusRequestedRangeNotSatisfiable && t.have > 0:
		return t.restart(status)
	case code != http.StatusOK && code != http.StatusPartialContent:
		return false, errors.New(status)
	}

	body := &watchedBody{r: resp.Body, stall: stall}
	retry, err = t.receive(ctx, resp, body)
	if err != nil && body.err != nil {
		if t.want != nil && !t.gzipped && t.have == t.want.size {
			return false, nil // it broke after the last byte
		}
		return true, broken(body.err)
	}
	return retry, err
}

// url escapes all that is not a letter, a digit or one of "-._~/". Object stores
// read a plus, which a path may hold, as a space.
func (s *server) url(name string) string {
	escaped := url.QueryEscape(path.Join("/", s.dir, name))
	return s.base.JoinPath(strings.NewReplacer("+", "%20", "%2F", "/").Replace(escaped)).String()
}

// handleBusy records the pause that the server asks for, unless that is too long to wait.
func (s *server) handleBusy(ctx context.Context, status string, pause time.Duration) (retry bool, err error) {
	until := time.Now().Add(pause)
	if deadline, ok := ctx.Deadline(); pause > maxRetryAfter || pause > 0 && ok && until.After(deadline) {
		return false, errorOf(errUnavailable, "%s: try again in %v", status, pause)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if until.After(s.notBefore) {
		s.notBefore = until
	}
	return true, errorOf(errUnavailable, "%s", status)
}

// retryAfter returns 0 if the header is missing or makes no sense.
func retryAfter(h http.Header) time.Duration {
	value := h.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The player's clock may be far from the server's.
	now, err := http.ParseTime(h.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(until.Sub(now), 0)
}

// watchedBody runs the stall timer only while it waits for the server, and
// keeps the connection's errors apart from those of the disk.
type watchedBody struct {
	r     io.Reader
	stall *time.Timer
	err   error
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.stall.Reset(stallTimeout)
	n, err := b.r.Read(p)
	b.stall.Stop()
	if err != nil && !errors.Is(err, io.EOF) {
		b.err = err
	}
	return n, err
}

// withoutURL keeps a password or token in the base out of messages.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
