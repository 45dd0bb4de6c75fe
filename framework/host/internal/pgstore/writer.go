package pgstore

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/minigame/minigame/framework/host/internal/registry"
)

const (
	// writeEvery is the least time from one write to the next, so that many steps share each.
	writeEvery = 5 * time.Millisecond
	// A host with nothing to write renews its lease this often, and at least 8 times in each.
	heartbeatEvery = 250 * time.Millisecond
	maxWriteTime   = time.Minute
	maxRefusals    = 3 // of one batch
	reportEvery    = 10 * time.Second
)

// fenceWrite is the first statement of each write. It renews the lease, takes the lock that a
// removal needs, and lets a write apply only once.
const fenceWrite = `
	WITH own AS (
		UPDATE hosts SET seq = $3, expires = clock_timestamp() + $4, rooms = $5 WHERE id = $1 AND key = $2 AND seq = $3 - 1 RETURNING 1
	) SELECT require_turn(count(*)) FROM own`

var errWarned = errors.New("the database has warned, as it does when it stops waiting for its standby")

// writer is the state of the goroutine that makes a member's writes.
type writer struct {
	seq      int64
	status   registry.Status // as last stored
	statusAt time.Time
	tails    tails

	// These are writeEvery and fenceWrite, except in tests.
	interval time.Duration
	fenceSQL string
}

func (m *member) Publish() <-chan struct{} {
	return m.queueWrite(func(*batch) { m.statusAt = time.Time{} })
}

func (m *member) keepWriting() {
	defer close(m.writerDone)
	defer m.failQueue()
	idle := min(heartbeatEvery, m.config.Lease/8)
	for {
		select {
		case <-m.wake:
		case <-time.After(idle):
		case <-m.ctx.Done():
			return
		}
		began, g := time.Now(), m.takeGroup()
		m.seq++
		b := &batch{seq: m.seq}
		for _, w := range g.writes {
			m.apply(w, b)
		}
		m.tails.chunkOldest(b, began)
		m.addStatus(b, began)
		g.stored = m.store(b)
		if !g.stored {
			<-m.ctx.Done() // so that no room learns of the loss before its links are cut
		}
		close(g.done)
		if !g.stored {
			return
		}
		time.Sleep(m.interval - time.Since(began))
	}
}

func (m *member) addStatus(b *batch, now time.Time) {
	if now.Sub(m.statusAt) < heartbeatEvery/4 {
		return
	}
	status := m.config.Status()
	m.statusAt, m.status.Rooms = now, status.Rooms
	if !reflect.DeepEqual(status, m.status) {
		m.status = status
		b.add(`UPDATE hosts SET (rooms, gateway, draining, max_rooms, games, loads, retired) = ($1, $2, $3, $4, $5, $6, $7) WHERE id = $8`,
			append(statusColumns(&status), m.id)...)
	}
}

// store tries until the database says that it has the batch, or that the member is lost.
func (m *member) store(b *batch) bool {
	err := m.tryWrite(m.config.Lease/2, func(ctx context.Context) error { return m.send(ctx, b) })
	if err != nil && (m.ctx.Err() != nil || !m.retryStore(b, err)) {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if err != nil || now.Sub(m.lastWrite) > m.config.Lease/2 {
		m.steadySince = now
	}
	m.lastWrite = now
	return true
}

func (m *member) retryStore(b *batch, err error) bool {
	log, timeout, refusals := m.config.Log, m.config.Lease/2, 0
	log.Warn("writing to the database failed; rooms pause until it works", "error", err)
	for reported := time.Now(); m.ctx.Err() == nil; time.Sleep(retryPause) {
		var stored int64
		err = m.tryWrite(timeout, func(ctx context.Context) (err error) { stored, err = m.lastStored(ctx); return err })
		if err == nil && stored == b.seq-1 {
			if err = m.tryWrite(timeout, func(ctx context.Context) error { return m.send(ctx, b) }); err == nil {
				stored++
			} else if errors.Is(err, context.DeadlineExceeded) {
				timeout *= 2 // the database answers, and is only slow
			}
		}
		if isPermanentError(err) {
			refusals++
		}
		switch {
		case err == nil && stored == b.seq:
			log.Info("writing to the database works again")
			return true
		case err == nil:
			log.Error("the database has lost writes that it had confirmed, so matches go back in time", "writes", b.seq-1-stored)
		case refusals == maxRefusals:
			log.Error("the database refuses a write, so this host gives up its rooms", "error", err)
		case !errors.Is(err, pgx.ErrNoRows):
			if errors.Is(err, context.DeadlineExceeded) {
				timeout = min(timeout+timeout/8, maxWriteTime)
			}
			if time.Since(reported) > reportEvery {
				log.Error("writing to the database still fails", "error", err)
				reported = time.Now()
			}
			continue
		}
		close(m.lost)
		return false
	}
	return false
}

// isPermanentError reports whether the database rejects the data itself: a value, a constraint
// or one of its limits. Retrying would keep the lease alive, and the rooms paused for ever.
func isPermanentError(err error) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.ContainsFunc([]string{"22", "23", "54"}, func(class string) bool { return strings.HasPrefix(failure.Code, class) })
}

// tryWrite calls do with a timeout, and treats a warning from the database as a failure. A
// commit that is cancelled while it waits for the standby succeeds with a warning, and a
// failover could still lose it.
func (m *member) tryWrite(timeout time.Duration, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(m.ctx, timeout)
	defer cancel()
	conn, err := m.writePool.Acquire(ctx) // which may itself be warned of something
	if err != nil {
		return err
	}
	conn.Release()
	m.warned.Store(false)
	if err := do(ctx); err != nil || !m.warned.Load() {
		return err
	}
	return errWarned
}

func (m *member) send(ctx context.Context, b *batch) error {
	var statements pgx.Batch // which is one transaction
	statements.Queue(m.fenceSQL, m.id, []byte(m.config.Key), b.seq, m.config.Lease, m.status.Rooms)
	b.queue(&statements, m.id)
	return m.writePool.SendBatch(ctx, &statements).Close()
}

// lastStored returns the number of the last write that the database has, to find out what became
// of one without an answer. It waits for that write's lock, and is itself a write, so the
// standby has all before it.
func (m *member) lastStored(ctx context.Context) (seq int64, err error) {
	// A connection that was cut in the middle of a write would keep the lock for hours.
	_, err = m.writePool.Exec(ctx, terminateSessions, []string{m.session + " writes"})
	m.warned.Store(false) // that statement warns of a session that has just ended
	if err == nil {
		err = m.writePool.QueryRow(ctx, `UPDATE hosts SET expires = clock_timestamp() + $3 WHERE id = $1 AND key = $2 RETURNING seq`,
			m.id, []byte(m.config.Key), m.config.Lease).Scan(&seq)
	}
	return seq, err
}

// isSteady reports whether the member has written without a gap for a whole lease. An outage
// of the database ends every lease, and the others need that long to renew theirs.
func (m *member) isSteady() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.lastWrite.Sub(m.steadySince) >= m.config.Lease && time.Since(m.lastWrite) < m.config.Lease/2
}
