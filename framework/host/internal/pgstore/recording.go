package pgstore

import (
	"context"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5"

	"github.com/minigame/minigame/framework/replay"
)

// readAhead is about how much of a recording one query fetches.
const readAhead = 128 << 10

// chunkReader reads a recording, on one goroutine.
type chunkReader struct {
	fetch  func(offset int64) ([]piece, error)
	window []piece
}

func (m *member) openRecording(room string) (*io.SectionReader, error) {
	var size int64
	err := m.retry("a recording", func(ctx context.Context) (err error) {
		size, err = queryOne(ctx, m.DB, pgx.RowTo[int64], `SELECT `+recordedSize+` FROM (SELECT $1::text AS id) rooms`, room)
		return err
	})
	return io.NewSectionReader(&chunkReader{fetch: func(offset int64) (window []piece, err error) {
		err = m.retry("a recording", func(ctx context.Context) (err error) {
			window, err = m.chunksFrom(ctx, room, offset)
			return err
		})
		return window, err
	}}, 0, size), err
}

func (db *DB) chunksFrom(ctx context.Context, room string, offset int64) ([]piece, error) {
	return query(ctx, db, func(row pgx.CollectableRow) (p piece, err error) {
		err = row.Scan(&p.start, &p.data)
		return p, err
	}, `
		SELECT start, data FROM chunks WHERE room = $1 AND start < $2::bigint + $3::bigint
			AND start >= (SELECT max(start) FROM chunks WHERE room = $1 AND start <= $2) ORDER BY start`, room, offset, readAhead)
}

func (r *chunkReader) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		rest := r.from(offset + int64(n))
		if rest == nil {
			if r.window, err = r.fetch(offset + int64(n)); err != nil {
				return n, err
			}
			rest = r.from(offset + int64(n))
		}
		if rest == nil {
			return n, fmt.Errorf("%w: the database has no chunk at byte %d", replay.ErrCorrupt, offset+int64(n))
		}
		n += copy(p[n:], rest)
	}
	return n, nil
}

func (r *chunkReader) from(offset int64) []byte {
	for _, p := range r.window {
		if offset >= p.start && offset < p.start+int64(len(p.data)) {
			return p.data[offset-p.start:]
		}
	}
	return nil
}
