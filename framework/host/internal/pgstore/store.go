package pgstore

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/minigame/minigame/framework/host/internal/store"
)

// Create also closes the codes that the room's people had gathered under.
func (m *member) Create(id string, notes store.Notes) (store.Log, error) {
	l := m.newLog(id)
	m.setHeld(id, true)
	encoded, seats := store.EncodeNotes(notes), l.setNotes(notes)
	codes := append(mapAll(notes.Seats, func(s store.Seat) string { return s.Party }), notes.Code)
	slices.Sort(codes)
	err := l.write(len(encoded), func(b *batch) {
		b.add(`INSERT INTO rooms (id, host, game, code, notes) VALUES ($1, $2, $3, $4, $5)`, id, m.id, gameName(notes.Game), nameOrNull(notes.Code), encoded)
		seats.write(b, id)
		for _, code := range slices.Compact(codes) {
			b.closeCode(code)
		}
	})
	if err != nil {
		return nil, err
	}
	return l, nil
}

func (m *member) List() ([]string, error) {
	return query(m.ctx, m.DB, pgx.RowTo[string], `SELECT id FROM rooms WHERE host IS NULL ORDER BY id`)
}

type claimed struct {
	store.Encoded
	won, finished, complete bool
}

// Claim asks until it has an answer, as a claim without one may have been stored.
func (m *member) Claim(id string) (store.Log, store.Found, error) {
	var c claimed
	if m.setHeld(id, true) { // as when a survey is older than the first claim
		return nil, store.Found{}, store.ErrTaken
	}
	err := m.retry("a room", func(ctx context.Context) (err error) {
		c, err = queryOne(ctx, m.DB, func(row pgx.CollectableRow) (c claimed, err error) {
			err = row.Scan(&c.won, &c.Notes, &c.Notices, &c.Trial, &c.finished, &c.complete)
			return c, err
		}, `UPDATE rooms SET host = $2 WHERE id = $1 AND coalesce(host, $2) = $2 AND EXISTS (SELECT FROM hosts WHERE id = $2 AND key = $3)
			RETURNING true, notes, notices, trial, finished, EXISTS (SELECT FROM recordings WHERE room = id AND complete)`, id, m.id, []byte(m.config.Key))
		return err
	})
	if err != nil || !c.won {
		m.setHeld(id, false)
		return nil, store.Found{}, store.ErrTaken
	}
	l := m.newLog(id)
	found, err := c.Decode()
	if err != nil {
		m.mu.Lock()
		m.unreadable[id] = true
		m.mu.Unlock()
		_ = l.Release() // if that fails, it is no longer this member's either
		return nil, store.Found{}, fmt.Errorf("room %s: %w", id, err)
	}
	found.Finished, l.trial = c.finished, found.Trial
	l.setNotes(found.Notes)
	l.forgotten, l.hasNotices = c.Notes == nil && c.finished, c.Notices != nil
	l.incomplete.Store(c.finished && !c.complete)
	return l, found, nil
}

// pruneBatchSize bounds one statement's work.
const pruneBatchSize = 500

func (m *member) Prune(age time.Duration, bytes int64) (deleted int, err error) {
	expired, err := query(m.ctx, m.DB, pgx.RowTo[string], `
		SELECT room FROM (
			SELECT room, filed, sum(size) OVER (ORDER BY filed DESC, room DESC) AS total FROM recordings WHERE complete
		) newest WHERE ($1::interval > '0' AND filed < now() - $1::interval OR $2::bigint > 0 AND total > $2::bigint)
			AND NOT EXISTS (SELECT FROM rooms WHERE id = room)`, age, bytes)
	for part := range slices.Chunk(expired, pruneBatchSize) {
		var n int
		if n, err = queryOne(m.ctx, m.DB, pgx.RowTo[int], `
			WITH gone AS (
				DELETE FROM recordings WHERE room IN (SELECT room FROM recordings WHERE room = ANY($1) FOR UPDATE SKIP LOCKED) RETURNING room
			), bytes AS (DELETE FROM chunks WHERE room IN (SELECT room FROM gone))
			SELECT count(*) FROM gone`, part); err != nil {
			break
		}
		deleted += n
	}
	if m.ctx.Err() != nil {
		err = nil
	}
	return deleted, err
}
