package pgstore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/minigame/minigame/framework/host/internal/registry"
)

// maxSlowRemovals is how often the time for a removal, at first a lease, may be doubled.
const maxSlowRemovals = 5

const terminateSessions = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
	WHERE application_name = ANY($1) AND pid <> pg_backend_pid() AND datname = current_database()`

// terminateBlockers ends the connections of hosts that have stalled in mid-write, and hold a
// lock that the session in $1 waits for.
const terminateBlockers = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
	WHERE application_name LIKE '` + sessionPrefix + `%' AND wait_event = 'ClientRead'
		AND pid IN (SELECT unnest(pg_blocking_pids(pid)) FROM pg_stat_activity WHERE application_name = $1)`

// terminateStalledRemovals ends the connections of hosts that have stalled while removing
// another.
const terminateStalledRemovals = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity JOIN hosts ON application_name = session || ' surveys'
	WHERE wait_event = 'ClientRead' AND xact_start IS NOT NULL AND state_change < now() - $1::interval`

type hostRow struct {
	registry.Host
	session string
	expired bool
}

func (m *member) Survey(ctx context.Context) (survey registry.Survey, err error) {
	steady := m.isSteady() // before the leases are read, in case an outage comes between
	hosts, orphans, err := m.readCluster(ctx)
	if err != nil {
		return survey, err
	}
	// A host that waits behind a dead one is not steady, and so could never remove it.
	if m.SinceLastWrite() > m.config.Lease/3 {
		m.terminate(ctx, terminateBlockers, m.session+" writes")
	}
	dead := slices.DeleteFunc(slices.Clone(hosts), func(h hostRow) bool { return !steady || !h.expired || h.ID == m.id })
	for _, h := range dead {
		if m.isSteady() && m.removeDead(ctx, h, dead) {
			survey.Removed++
		}
	}
	if len(dead) > 0 {
		hosts, orphans, err = m.readCluster(ctx)
	}
	survey.Hosts, survey.Orphans = mapAll(hosts, func(h hostRow) registry.Host { return h.Host }), orphans
	return survey, err
}

func (m *member) readCluster(ctx context.Context) (hosts []hostRow, orphans []registry.Room, err error) {
	ctx, cancel := context.WithTimeout(ctx, m.config.Lease)
	defer cancel()
	var both pgx.Batch
	both.Queue(`SELECT id, addr, key, session, expires < clock_timestamp(), gateway, draining, rooms, max_rooms, games, loads, retired FROM hosts ORDER BY id`).
		Query(func(rows pgx.Rows) (err error) { hosts, err = pgx.CollectRows(rows, scanHost); return err })
	both.Queue(`SELECT ` + roomColumns + ` FROM rooms WHERE host IS NULL ORDER BY finished`).
		Query(func(rows pgx.Rows) (err error) { orphans, err = pgx.CollectRows(rows, scanRoom); return err })
	err = m.surveyPool.SendBatch(ctx, &both).Close()
	m.mu.Lock()
	defer m.mu.Unlock()
	return hosts, slices.DeleteFunc(orphans, func(r registry.Room) bool { return m.unreadable[r.ID] }), err
}

func scanHost(row pgx.CollectableRow) (h hostRow, err error) {
	var games, retired []string
	err = row.Scan(&h.ID, &h.Addr, (*[]byte)(&h.Key), &h.session, &h.expired, &h.Gateway, &h.Draining, &h.Rooms, &h.MaxRooms, &games, &h.Loads, &retired)
	h.Games, h.Retired = mapAll(games, parseGame), mapAll(retired, parseGame)
	return h, err
}

// removeDead removes h. If a lock is in the way, it terminates the connections of all dead
// hosts: any of them may have stalled in its own write, or while removing another.
func (m *member) removeDead(ctx context.Context, h hostRow, dead []hostRow) bool {
	ctx, cancel := context.WithTimeout(ctx, m.config.Lease<<m.slowRemovals)
	defer cancel()
	removed, err := m.remove(ctx, h.ID, h.Key, true)
	if isLockTimeout(err) {
		for _, other := range dead {
			m.terminate(ctx, terminateSessions, []string{other.session + " writes", other.session + " surveys"})
		}
		m.terminate(ctx, terminateStalledRemovals, 2*m.config.Lease)
		removed, err = m.remove(ctx, h.ID, h.Key, true)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		m.slowRemovals = min(m.slowRemovals+1, maxSlowRemovals)
	}
	switch {
	case removed:
		m.slowRemovals = 0
		m.config.Log.Warn("a host's lease has ended, and its rooms go to the others", "other", h.ID, "addr", h.Addr)
	case err != nil && !isLockTimeout(err) && m.ctx.Err() == nil:
		m.config.Log.Error("removing a dead host failed, and is tried again", "other", h.ID, "error", err)
	}
	return removed
}

// terminate runs one of the statements that end connections.
func (m *member) terminate(ctx context.Context, sql string, arg any) {
	ctx, cancel := context.WithTimeout(ctx, m.config.Lease)
	defer cancel()
	_, err := m.surveyPool.Exec(ctx, sql, arg)
	if _, refused := errors.AsType[*pgconn.PgError](err); refused {
		m.config.Log.Error("a stalled host's connection to the database could not be ended", "error", err)
	}
}

func isLockTimeout(err error) bool {
	const lockNotAvailable = "55P03"
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == lockNotAvailable
}

// remove takes a host out of the cluster, and moves what only its batches hold into chunks.
func (m *member) remove(ctx context.Context, id int64, key []byte, onlyIfExpired bool) (removed bool, _ error) {
	err := pgx.BeginFunc(ctx, m.surveyPool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SET LOCAL lock_timeout = '250ms'`); err != nil {
			return err
		}
		locked, err := tx.Exec(ctx, `SELECT FROM hosts WHERE id = $1 AND key = $2 AND (NOT $3 OR expires < clock_timestamp()) FOR UPDATE`, id, key, onlyIfExpired)
		removed = err == nil && locked.RowsAffected() > 0
		if !removed {
			return err
		}
		// Only a statement that begins after the lock is sure to see the host's last write.
		rest, err := readTails(ctx, tx, id)
		if err != nil {
			return err
		}
		var all pgx.Batch
		rest.queue(&all)
		all.Queue(copyPlayingMarks, id)
		all.Queue(`DELETE FROM batches WHERE host = $1`, id)
		all.Queue(`DELETE FROM hosts WHERE id = $1`, id)
		return tx.SendBatch(ctx, &all).Close()
	})
	return removed && err == nil, err
}

// recordedSize is the bytes in the chunks of the room in rooms.id.
const recordedSize = `coalesce((SELECT start + length(data) FROM chunks WHERE room = rooms.id ORDER BY start DESC LIMIT 1), 0)`

// readTails returns the ends of a host's running recordings, which are only in its batches.
func readTails(ctx context.Context, tx pgx.Tx, host int64) (rest chunks, err error) {
	tails := map[string]*piece{}
	var room string
	var size int64
	rows, _ := tx.Query(ctx, `SELECT id, `+recordedSize+` FROM rooms WHERE host = $1 AND NOT finished`, host) // the rows have its error
	if _, err := pgx.ForEachRow(rows, []any{&room, &size}, func() error { tails[room] = &piece{room: room, start: size}; return nil }); err != nil {
		return rest, err
	}
	var seq int64
	var data []byte
	rows, _ = tx.Query(ctx, `SELECT seq, pieces FROM batches WHERE host = $1 ORDER BY seq`, host)
	_, err = pgx.ForEachRow(rows, []any{&seq, &data}, func() error {
		pieces, err := readPieces(data)
		if err != nil {
			return fmt.Errorf("batch %d: %w", seq, err)
		}
		for _, p := range pieces {
			if t := tails[p.room]; t != nil && p.start == t.start+int64(len(t.data)) {
				t.data = append(t.data, p.data...)
			}
		}
		return nil
	})
	for _, t := range tails {
		rest.add(*t)
	}
	return rest, err
}
