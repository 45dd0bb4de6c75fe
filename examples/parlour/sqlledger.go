package main

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// sqlLedger keeps the chips in PostgreSQL, for any number of parlours.
type sqlLedger struct{ pool *pgxpool.Pool }

// newSQLLedger does not connect yet.
func newSQLLedger(ctx context.Context, url string) (sqlLedger, error) {
	cfg, err := pgxpool.ParseConfig(url)
	if err != nil {
		return sqlLedger{}, errors.New("the database's URL cannot be read") // err might quote the password
	}
	// A parlour that is paused in mid-transaction must not keep the others from the house's chips.
	cfg.ConnConfig.RuntimeParams["idle_in_transaction_session_timeout"] = "3s"
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), cfg)
	return sqlLedger{pool}, err
}

func (l sqlLedger) makeTables(ctx context.Context) error {
	// The lock is for parlours that start together.
	_, err := l.pool.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('parlour'));
		CREATE TABLE IF NOT EXISTS parlour_chips (name text PRIMARY KEY, won bigint NOT NULL);
		CREATE TABLE IF NOT EXISTS parlour_settled (room text PRIMARY KEY);
		CREATE TABLE IF NOT EXISTS parlour_seats (name text, room text, won bigint, PRIMARY KEY (name, room))`)
	return err
}

func (l sqlLedger) close() error {
	l.pool.Close()
	return nil
}

func (l sqlLedger) balance(ctx context.Context, user string) (chips int64, err error) {
	err = l.pool.QueryRow(ctx, `SELECT coalesce((SELECT won FROM parlour_chips WHERE name = $1), 0)`, user).Scan(&chips)
	return startingChips + chips, err
}

const insertSeats = `INSERT INTO parlour_seats SELECT unnest($1::text[]), $2 ON CONFLICT DO NOTHING`

func (l sqlLedger) begin(ctx context.Context, room string, users []string) error {
	var settled, known, elsewhere bool
	err := pgx.BeginFunc(ctx, l.pool, func(tx pgx.Tx) error {
		// With a guest's row locked, no other parlour can seat her meanwhile.
		for _, user := range slices.Sorted(slices.Values(users)) {
			if _, err := addChips(ctx, tx, user, 0); err != nil {
				return err
			}
		}
		err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM parlour_settled WHERE room = $2),
			coalesce(bool_or(room = $2), false), count(*) > 0 FROM parlour_seats seat WHERE name = ANY ($1) AND won IS NULL
			AND NOT EXISTS (SELECT FROM parlour_settled WHERE room = seat.room)`, users, room).Scan(&settled, &known, &elsewhere)
		if err != nil || settled || known {
			return err
		}
		if elsewhere {
			settled = true
			_, err = tx.Exec(ctx, `WITH room AS (INSERT INTO parlour_settled VALUES ($2))
				INSERT INTO parlour_seats SELECT unnest($1::text[]), $2, 0`, users, room)
		} else {
			_, err = tx.Exec(ctx, insertSeats, users, room)
		}
		return err
	})
	if err == nil && settled {
		return errSettled
	}
	return err
}

func (l sqlLedger) unsettled(ctx context.Context, user string) ([]string, error) {
	rows, _ := l.pool.Query(ctx, `SELECT room FROM parlour_seats seat WHERE name = $1 AND won IS NULL
		AND NOT EXISTS (SELECT FROM parlour_settled WHERE room = seat.room)`, user) // the rows have its error
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

func (l sqlLedger) wonIn(ctx context.Context, room, user string) (chips int64, settled bool, err error) {
	err = l.pool.QueryRow(ctx, `SELECT won FROM parlour_seats WHERE name = $1 AND room = $2 AND won IS NOT NULL`, user, room).Scan(&chips)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, false, nil
	}
	return chips, err == nil, err
}

// settle is one transaction. If two hosts give the notice at once, as they may around a
// failover, the second waits at the room's row, and then finds it there.
func (l sqlLedger) settle(ctx context.Context, room string, won map[string]int64) error {
	return l.settleWith(ctx, room, won, payout)
}

// copyFrom copies a file ledger's rooms, with their amounts unchanged. It skips those that are
// here already.
func (l sqlLedger) copyFrom(ctx context.Context, file *fileLedger) error {
	for room, users := range file.playing {
		if _, err := l.pool.Exec(ctx, insertSeats, users, room); err != nil {
			return err
		}
	}
	for room, moved := range file.settled {
		if err := l.settleWith(ctx, room, moved, func(moved, _ map[string]int64) map[string]int64 { return moved }); err != nil {
			return err
		}
	}
	return nil
}

func (l sqlLedger) settleWith(ctx context.Context, room string, won map[string]int64, payout func(won, before map[string]int64) map[string]int64) error {
	return pgx.BeginFunc(ctx, l.pool, func(tx pgx.Tx) error {
		first, err := tx.Exec(ctx, `INSERT INTO parlour_settled VALUES ($1) ON CONFLICT DO NOTHING`, room)
		if err != nil || first.RowsAffected() == 0 {
			return err
		}
		// All rooms lock their rows in one order, so that no two wait for each other.
		users := slices.Compact(slices.Sorted(slices.Values(append(slices.Collect(maps.Keys(won)), house))))
		before := map[string]int64{}
		for _, user := range users {
			if before[user], err = addChips(ctx, tx, user, 0); err != nil {
				return err
			}
		}
		for user, chips := range payout(won, before) {
			if _, err := addChips(ctx, tx, user, chips); err != nil {
				return err
			}
			if _, err := tx.Exec(ctx, `INSERT INTO parlour_seats VALUES ($1, $2, $3)
				ON CONFLICT (name, room) DO UPDATE SET won = $3`, user, room, chips); err != nil {
				return err
			}
		}
		return nil
	})
}

// addChips locks a user's row, and returns what she has won in all.
func addChips(ctx context.Context, tx pgx.Tx, user string, chips int64) (won int64, err error) {
	err = tx.QueryRow(ctx, `INSERT INTO parlour_chips VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET won = parlour_chips.won + $2 RETURNING won`, user, chips).Scan(&won)
	return won, err
}
