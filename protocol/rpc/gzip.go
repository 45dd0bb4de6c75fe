package rpc

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
)

// Compressor shortens bodies. It must be safe for concurrent use.
type Compressor interface {
	// Compress returns body compressed, and leaves body as it is.
	Compress(body []byte) ([]byte, error)
	// Decompress undoes Compress. If the result would be longer than limit
	// bytes it fails with [ErrTooLarge], without producing all of it.
	Decompress(body []byte, limit int) ([]byte, error)
}

// Gzip is the [Compressor] whose body is one gzip member (RFC 1952).
type Gzip struct{}

// A gzip writer holds most of a megabyte, too much to allocate for each body.
var gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// Compress implements [Compressor].
func (Gzip) Compress(body []byte) ([]byte, error) {
	var out bytes.Buffer
	w := gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(w)
	w.Reset(&out)
	_, err := w.Write(body)
	if err := errors.Join(err, w.Close()); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// Decompress implements [Compressor]. A gzip member ends with its inflated
// size, so a body that declares more than limit is refused before any of it is
// inflated, and one that declares too little is cut off at what it declared.
func (Gzip) Decompress(body []byte, limit int) ([]byte, error) {
	src := bytes.NewReader(body)
	r, err := gzip.NewReader(src)
	if err != nil {
		return nil, err
	}
	r.Multistream(false)
	declared := int64(binary.LittleEndian.Uint32(body[len(body)-4:]))
	if declared > int64(limit) {
		return nil, fmt.Errorf("%w: it declares %d bytes inflated, and the limit is %d", ErrTooLarge, declared, limit)
	}
	out, err := io.ReadAll(io.LimitReader(r, declared+1))
	switch {
	case err != nil:
		return nil, err
	case int64(len(out)) > declared:
		return nil, fmt.Errorf("gzip: the body inflates past the %d bytes that it declares", declared)
	case src.Len() > 0:
		return nil, fmt.Errorf("gzip: %d bytes follow the first member", src.Len())
	}
	return out, nil
}
