package replay

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/minigame/minigame/framework"
)

// Reader reads a recording's header and records, without its game. It checks
// checksums and order, but not hashes. It is not safe for concurrent use.
type Reader struct {
	entries entryReader
	header  Header

	record Record
	index  int64 // of the last step read; -1 before the first
	time   time.Duration
	whole  int64 // the end of the last sound record
	err    error // io.EOF after the result
}

// NewReader reads the header of a recording. An error matches [ErrIncomplete],
// [ErrCorrupt] or framework.ErrNewerFormat, or is src's own.
func NewReader(src io.Reader) (*Reader, error) {
	r := &Reader{entries: entryReader{src: bufio.NewReaderSize(src, readBufferSize)}, index: -1}
	version, err := r.entries.readPreamble()
	if err != nil {
		return nil, err
	}
	kind, body, err := r.entries.next()
	if err != nil {
		return nil, err
	}
	r.header.FormatVersion = int(version)
	if err = r.header.decode(body); kind != kindHeader {
		err = errors.New("the header is missing")
	}
	switch {
	case errors.Is(err, framework.ErrNewerFormat):
		return nil, fmt.Errorf("recording: %w", err)
	case err != nil:
		return nil, corruptAt(int64(preambleSize), err)
	}
	r.whole = r.entries.offset
	return r, nil
}

// Header returns the header. Its slices and maps are shared between calls.
func (r *Reader) Header() Header { return r.header }

// Records yields the records that have not been read yet. Each, with its bytes,
// is valid until the next. After the result it stops; otherwise its last pair
// holds an error, as for [NewReader].
func (r *Reader) Records() iter.Seq2[*Record, error] { return untilEOF(r.next) }

func untilEOF[T any](next func() (*T, error)) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		for {
			v, err := next()
			if err == io.EOF || !yield(v, err) || err != nil { //nolint:errorlint // a wrapped io.EOF is a failure, not the end
				return
			}
		}
	}
}

func (r *Reader) next() (*Record, error) {
	if r.err == nil && r.record.Kind == RecordResult {
		if r.err = r.entries.expectEnd(); r.err == nil {
			r.err = io.EOF
		}
	}
	if r.err == nil {
		r.err = r.read()
	}
	if r.err != nil {
		return nil, r.err
	}
	return &r.record, nil
}

func (r *Reader) read() error {
	kind, body, err := r.entries.next()
	if err != nil {
		return err
	}
	rec := &r.record
	if err := rec.decode(kind, body); err != nil {
		return corruptAt(r.whole, err)
	}
	inOrder := rec.Index == r.index && rec.Time == r.time && rec.Index >= 0
	if kind == RecordStep {
		inOrder = rec.Index == r.index+1 && rec.Time >= r.time && (rec.Index == 0) == (rec.Input.Kind == framework.InputStart)
	}
	if !inOrder {
		return corruptAt(r.whole, fmt.Errorf("a record of step %d at %v follows step %d at %v", rec.Index, rec.Time, r.index, r.time))
	}
	r.index, r.time, r.whole = rec.Index, rec.Time, r.entries.offset
	return nil
}

// place is a point between two records that a reader can go on from.
type place struct {
	offset int64
	index  int64 // of the step before
	time   time.Duration
}

func (r *Reader) place() place { return place{offset: r.whole, index: r.index, time: r.time} }

// moveTo goes on from p, where src now stands.
func (r *Reader) moveTo(src io.Reader, p place) {
	r.entries.src.Reset(src)
	r.entries.offset, r.whole, r.index, r.time = p.offset, p.offset, p.index, p.time
	r.record, r.err = Record{}, nil
}
