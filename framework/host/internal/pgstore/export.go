package pgstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5"

	"github.com/minigame/minigame/framework/replay"
)

const exportPageSize = 1000

type recordingRow struct {
	Room     string
	Complete bool
	Size     int64
}

// Export is postgres.Export.
func (db *DB) Export(ctx context.Context, dir string) (written int, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return 0, err
	}
	for after := ""; ; {
		page, err := query(ctx, db, pgx.RowToStructByPos[recordingRow], `SELECT room, complete, size FROM recordings WHERE room > $1 ORDER BY room LIMIT $2`, after, exportPageSize)
		if len(page) == 0 {
			return written, err
		}
		for _, r := range page {
			wrote, err := db.exportOne(ctx, dir, r)
			if err != nil {
				return written, fmt.Errorf("room %.128q: %w", r.Room, err)
			} else if wrote {
				written++
			}
			after = r.Room
		}
	}
}

func (db *DB) exportOne(ctx context.Context, dir string, r recordingRow) (wrote bool, err error) {
	if !isValidName(r.Room) {
		return false, errors.New("its id is no file's name")
	}
	// The tools take every .mgr file below a folder for a whole recording.
	path := filepath.Join(dir, r.Room+".mgr")
	if !r.Complete {
		path += ".failed"
	}
	if there, err := os.Stat(path); err == nil && there.Size() == r.Size {
		return false, nil
	}
	temp, err := os.CreateTemp(dir, "*.tmp")
	if err != nil {
		return false, err
	}
	defer os.Remove(temp.Name()) //nolint:errcheck // it has been renamed, unless something else has failed
	chunks := &chunkReader{fetch: func(offset int64) ([]piece, error) { return db.chunksFrom(ctx, r.Room, offset) }}
	_, err = io.Copy(temp, io.NewSectionReader(chunks, 0, r.Size))
	if err = errors.Join(err, temp.Sync(), temp.Close()); err == nil {
		return true, os.Rename(temp.Name(), path)
	}
	if errors.Is(err, replay.ErrCorrupt) {
		if kept, failure := queryOne(ctx, db, pgx.RowTo[bool], `SELECT true FROM recordings WHERE room = $1`, r.Room); failure == nil && !kept {
			return false, nil // it was deleted meanwhile, for its age
		}
	}
	return false, err
}
