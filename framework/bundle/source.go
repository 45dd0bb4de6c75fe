package bundle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

const (
	maxAttempts  = 5
	firstBackoff = 100 * time.Millisecond
	stallTimeout = 30 * time.Second
)

// source gives the files of one version.
type source interface {
	// read calls use with the named file, again from the start if a transfer
	// breaks. A file that is not there is fs.ErrNotExist.
	read(ctx context.Context, name string, use func(io.Reader) error) error
}

func (c *Cache) source(r ref) (source, error) {
	if c.Base == "" {
		return nil, errors.New("no base URL or folder is given")
	}
	if !strings.Contains(c.Base, "://") {
		if info, err := os.Stat(c.Base); err != nil || !info.IsDir() {
			return nil, refuse(errUnavailable, "%q is neither a folder nor an http or https URL", c.Base)
		}
		return folder{os.DirFS(filepath.Join(c.Base, r.dir()))}, nil
	}
	base, err := url.Parse(c.Base)
	if err != nil {
		return nil, fmt.Errorf("base URL: %w", withoutURL(err))
	}
	if base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return nil, errors.New("the base must be an http or https URL with a host, or the path of a folder")
	}
	return server{cmp.Or(c.HTTPClient, http.DefaultClient), base, r.dir()}, nil
}

// folder is a source on a file system.
type folder struct{ fsys fs.FS }

func (s folder) read(ctx context.Context, name string, use func(io.Reader) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	f, err := openRegular(s.fsys, name)
	if err != nil {
		return err
	}
	defer closeRead(f)
	return use(f)
}

// server is a source on a web server.
type server struct {
	client *http.Client
	base   *url.URL
	dir    string
}

func (s server) read(ctx context.Context, name string, use func(io.Reader) error) error {
	for attempt := 1; ; attempt++ {
		again, err := s.get(ctx, name, use)
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		if !again || attempt == maxAttempts {
			return err
		}
		// Clients that failed together should not return together.
		wait := firstBackoff << (attempt - 1)
		select {
		case <-time.After(wait/2 + rand.N(wait/2)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// get makes one request, and reports whether another might do better.
func (s server) get(ctx context.Context, name string, use func(io.Reader) error) (again bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stall := time.AfterFunc(stallTimeout, cancel)
	defer stall.Stop()
	broken := func(err error) error {
		if ctx.Err() != nil {
			return refuse(errUnavailable, "%q: nothing arrived for %v", name, stallTimeout)
		}
		return refuse(errUnavailable, "%q: %w", name, withoutURL(err))
	}

	escaped := (&url.URL{Path: path.Join("/", s.dir, name)}).EscapedPath()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.base.JoinPath(escaped).String(), nil)
	if err != nil {
		return false, withoutURL(err)
	}
	resp, err := s.client.Do(req)
	if err != nil {
		return true, broken(err)
	}
	defer func() { _ = resp.Body.Close() }()

	// The server's own wording of the status is not trusted on a terminal.
	status := fmt.Sprintf("%q: HTTP %d %s", name, resp.StatusCode, http.StatusText(resp.StatusCode))
	switch code := resp.StatusCode; {
	case code == http.StatusNotFound || code == http.StatusGone:
		return false, fmt.Errorf("%s: %w", status, fs.ErrNotExist)
	case code >= 500 || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout:
		return true, refuse(errUnavailable, "%s", status)
	case code != http.StatusOK:
		return false, errors.New(status)
	}

	body := &watchedBody{r: resp.Body, stall: stall}
	err = use(body)
	if err != nil && body.err != nil {
		return true, broken(body.err)
	}
	// Without a stated length, a dropped connection can look like the end.
	return errors.Is(err, errShort) && resp.ContentLength < 0, err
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
