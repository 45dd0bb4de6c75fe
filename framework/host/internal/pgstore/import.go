package pgstore

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/framework/replay"
)

// Counts is postgres.Imported.
type Counts struct{ Running, Recordings, Values, Skipped int }

// Import is postgres.Import. Each room is one transaction.
func (db *DB) Import(ctx context.Context, dir string) (n Counts, err error) {
	count := func(added bool, of *int) {
		if added {
			*of++
		} else {
			n.Skipped++
		}
	}
	err = store.WalkFolder(dir, func(v store.FolderValue) error {
		added, err := db.pool.Exec(ctx, `INSERT INTO storage VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			store.HashKey(v.GameID, v.Key), []byte(v.GameID), []byte(v.Key), v.Value)
		if err == nil {
			count(added.RowsAffected() > 0, &n.Values)
		}
		return err
	}, func(r store.FolderRoom) error {
		var added bool
		err := pgx.BeginFunc(ctx, db.pool, func(tx pgx.Tx) (err error) { added, err = importRoom(ctx, tx, r); return err })
		switch {
		case err != nil:
		case r.Outcome == 0:
			count(added, &n.Running)
		case r.Recording != "":
			count(added, &n.Recordings)
		}
		return err
	})
	return n, err
}

func importRoom(ctx context.Context, tx pgx.Tx, r store.FolderRoom) (added bool, err error) {
	if !isValidName(r.ID) {
		return false, errors.New("its files are not named as a host names them; move them out of the folder")
	}
	// A room that has since ended, and been deleted for its age, must not be played again.
	first, err := tx.Exec(ctx, `INSERT INTO imported VALUES ($1) ON CONFLICT DO NOTHING`, r.ID)
	if err != nil || first.RowsAffected() == 0 {
		return false, err
	}
	var known bool // as when the folder holds what was exported
	if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM recordings WHERE room = $1)`, r.ID).Scan(&known); err != nil || known {
		return false, err
	}
	found, err := r.Decode()
	if err != nil {
		return false, err
	}
	var b batch
	if r.Recording != "" {
		size, written, err := importRecording(ctx, tx, r, &found.Notes)
		if err != nil {
			return false, err
		} else if r.Outcome != 0 {
			b.add(`INSERT INTO recordings VALUES ($1, $2, $3, $4)`, r.ID, r.Outcome == store.Complete, size, written)
		}
	}
	if notes := &found.Notes; r.Listed {
		if r.Outcome != 0 {
			notes.Code = ""
		}
		b.add(`INSERT INTO rooms VALUES ($1, NULL, $2, $3, $4, $5, $6, $7)`,
			r.ID, gameName(notes.Game), nameOrNull(notes.Code), r.Outcome != 0, r.Notes, r.Notices, r.Trial)
		seats := diffSeats(nil, notes.Seats)
		seats.write(&b, r.ID)
	}
	var all pgx.Batch
	b.queue(&all, 0)
	if all.Len() == 0 {
		return true, nil
	}
	return true, tx.SendBatch(ctx, &all).Close()
}

// importRecording also fills in the game, which the notes of the first release lack.
func importRecording(ctx context.Context, tx pgx.Tx, r store.FolderRoom, notes *store.Notes) (size int64, written time.Time, err error) {
	file, err := os.Open(r.Recording)
	if err != nil {
		return 0, written, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	info, err := file.Stat()
	if err != nil {
		return 0, written, err
	}
	if reader, err := replay.NewReader(io.NewSectionReader(file, 0, info.Size())); err == nil && notes.Game.ID == "" {
		notes.Game = message.Game{ID: reader.Header().GameID, Version: reader.Header().GameVersion}
	}
	for data := make([]byte, min(readAhead, info.Size())); size < info.Size(); size += int64(len(data)) {
		data = data[:min(int64(len(data)), info.Size()-size)]
		if _, err = io.ReadFull(file, data); err == nil {
			_, err = tx.Exec(ctx, `INSERT INTO chunks VALUES ($1, $2, $3)`, r.ID, size, data)
		}
		if err != nil {
			return 0, written, err
		}
	}
	return size, info.ModTime(), nil
}
