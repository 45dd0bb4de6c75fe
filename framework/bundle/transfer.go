package bundle

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"
	"regexp"
	"strings"
)

const (
	// What a server compresses as it sends cannot be resumed, so a break loses it.
	// Only files up to this size are asked for in that form.
	maxCompressedBytes = 16 << 20
	maxRestarts        = 2
)

var gzipName = regexp.MustCompile(`(?i)\.(gz|tgz|svgz)$`)

// transfer is the download of one file, over as many connections as it
// takes. It keeps the bytes as they are sent, since that is what a Range counts.
// The caller verifies them.
type transfer struct {
	name       string // at the base
	want       *entry // nil for an index file, whose size is not stated
	into       spool
	have       int64            // bytes in the spool
	onProgress func(have int64) // may be nil

	answered   bool  // gzipped and total are known
	gzipped    bool  // the bytes came with Content-Encoding: gzip
	total      int64 // their length as the server states it, or -1
	resumed    bool  // the bytes are from more than one response
	foundGzip  bool  // what an earlier fetch has left looks like gzip
	refuseGzip bool  // gzip has been tried, and did not work
	restarts   int
}

// spool is where a transfer writes: a file, or a memorySpool.
type spool interface {
	io.WriterAt
	Truncate(size int64) error
}

// limit is the most bytes that the file can take as it is sent.
func (t *transfer) limit() int64 {
	size := int64(maxIndexBytes)
	if t.want != nil {
		size = t.want.size
	}
	if t.gzipped {
		size += size/8 + 4<<10 // gzip makes some files longer
	}
	return size
}

func (t *transfer) truncate(size int64) error {
	t.have = size
	return t.into.Truncate(size)
}

// append adds what r has, up to one byte past the limit.
func (t *transfer) append(ctx context.Context, r io.Reader) error {
	_, err := io.Copy(writerFunc(func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		n, err := t.into.WriteAt(p, t.have)
		t.have += int64(n)
		if t.onProgress != nil {
			t.onProgress(t.have)
		}
		return n, err
	}), io.LimitReader(r, t.limit()+1-t.have))
	return err
}

// setHeaders sets the headers that ask for what is missing. With an Accept-Encoding
// of our own, net/http leaves the body as it is sent.
func (t *transfer) setHeaders(h http.Header) {
	h.Set("Accept-Encoding", "identity")
	if t.acceptsGzip() {
		h.Set("Accept-Encoding", "gzip")
	}
	if t.have > 0 {
		h.Set("Range", fmt.Sprintf("bytes=%d-", t.have))
	}
	if t.name == recordName {
		h.Set("Cache-Control", "no-cache") // the one file that changes
	}
}

func (t *transfer) acceptsGzip() bool {
	// Some stores inflate what they hold as gzip, and ignore Range, for a client
	// that does not accept gzip. What is compressed as it is sent has no length.
	stored := t.gzipped && t.total >= 0 || t.foundGzip || gzipName.MatchString(t.name)
	return !t.refuseGzip && (stored || t.have == 0 && t.limit() <= maxCompressedBytes)
}

// restart drops what has arrived, because the server's answer does not fit it.
func (t *transfer) restart(why string) (retry bool, err error) {
	if err := t.truncate(0); err != nil {
		return false, err
	}
	t.restarts++
	t.refuseGzip = true
	return t.restarts <= maxRestarts, errorOf(errUnavailable, "%s", why)
}

// receive takes a response with all or part of the file, and reports whether
// another request might do better.
func (t *transfer) receive(ctx context.Context, resp *http.Response, body io.Reader) (retry bool, err error) {
	start, total := int64(0), resp.ContentLength // total is -1 if it is not stated
	if resp.StatusCode == http.StatusPartialContent {
		var ok bool
		if start, total, ok = contentRange(resp.Header); !ok || start > t.have {
			return t.restart(fmt.Sprintf("%q: the server sent another range than was asked for", t.name))
		}
	}
	gzipped := strings.EqualFold(resp.Header.Get("Content-Encoding"), "gzip")
	sized := t.want != nil && !gzipped
	if sized && total >= 0 && total != t.want.size {
		return false, t.wrongSize(resp, total)
	}
	if t.have > 0 && t.answered && (gzipped != t.gzipped || min(total, t.total) >= 0 && total != t.total) {
		return t.restart(fmt.Sprintf("%q: the server changed its Content-Encoding or its length", t.name))
	}
	if t.have > 0 && gzipped && resp.StatusCode == http.StatusOK && t.acceptsGzip() && (t.want == nil || total != t.want.size) {
		return t.restart(fmt.Sprintf("%q: the server compresses it as it sends", t.name))
	}
	t.answered, t.gzipped, t.total = true, gzipped, total

	// A server that ignores Range sends again what is here.
	had := t.have
	t.resumed = had > 0
	skipped, err := io.Copy(io.Discard, io.LimitReader(body, had-start))
	if err == nil {
		err = t.append(ctx, body)
	}
	if err != nil {
		return false, err
	}
	sent := start + skipped + t.have - had
	switch {
	case sized && (sent > t.want.size || sent < t.want.size && t.isWebPage(resp)):
		// This response is not the file, so drop its bytes and keep the earlier ones.
		if err := t.truncate(had); err != nil {
			return false, err
		}
		return false, t.wrongSize(resp, sent)
	case sized && sent < t.want.size:
		// Without a stated length, a dropped connection can look like the end.
		return true, t.wrongSize(resp, sent)
	case sent < had:
		return t.restart(fmt.Sprintf("%q changed while it was being read", t.name))
	case sent < total && sent <= t.limit():
		return true, errorOf(errUnavailable, "%q: the server sent only a part", t.name)
	}
	return false, nil
}

// contentRange reads "bytes FIRST-LAST/TOTAL". The total is -1 if it is a star.
func contentRange(h http.Header) (start, total int64, ok bool) {
	var last int64
	total = -1
	n, _ := fmt.Sscanf(h.Get("Content-Range"), "bytes %d-%d/%d", &start, &last, &total)
	return start, total, n >= 2 && start >= 0
}

// isWebPage reports whether resp looks like a page in place of the file.
func (t *transfer) isWebPage(resp *http.Response) bool {
	kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	return kind == "text/html" && resp.StatusCode == http.StatusOK && !strings.HasPrefix(strings.ToLower(path.Ext(t.name)), ".htm")
}

func (t *transfer) wrongSize(resp *http.Response, size int64) error {
	if t.isWebPage(resp) {
		return webPageError(t.want.name)
	}
	return t.want.check(entry{size: size})
}

func isMarkup(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(data, "\ufeff \t\r\n"), []byte("<"))
}

func webPageError(name string) error {
	return errorOf(errUnavailable, "a web page came in place of %q: the network may want a sign-in, or the base is wrong", name)
}

// memorySpool is a spool for an index file. It is written only at its end.
type memorySpool []byte

func (m *memorySpool) WriteAt(p []byte, offset int64) (int, error) {
	*m = append((*m)[:offset], p...)
	return len(p), nil
}

func (m *memorySpool) Truncate(size int64) error {
	*m = (*m)[:size]
	return nil
}

// readWhole reads an index file.
func readWhole(ctx context.Context, src source, name string) ([]byte, error) {
	var data memorySpool
	t := &transfer{name: name, into: &data}
	err := src.fill(ctx, t)
	if err != nil {
		return nil, err
	}
	if t.gzipped && t.have <= t.limit() {
		var inflated *gzip.Reader
		if inflated, err = gzip.NewReader(bytes.NewReader(data)); err == nil {
			data, err = io.ReadAll(io.LimitReader(inflated, maxIndexBytes+1))
		}
	}
	switch {
	case err != nil:
		return nil, errorOf(errUnavailable, "%q does not inflate: %w", name, err)
	case len(data) > maxIndexBytes:
		return nil, errorOf(ErrInvalid, "%s is larger than %d bytes", name, maxIndexBytes)
	case t.answered && name != signatureName && isMarkup(data):
		return nil, webPageError(name)
	}
	return data, nil
}
