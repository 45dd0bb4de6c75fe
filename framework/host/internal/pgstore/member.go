package pgstore

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/minigame/minigame/framework/host/internal/registry"
	"github.com/minigame/minigame/framework/host/internal/store"
)

const (
	sessionPrefix = "minigame host "
	retryPause    = 100 * time.Millisecond
	// leaveTimeout bounds each of the two steps of leaving: the last write, and the removal.
	leaveTimeout = 5 * time.Second
)

// member is a registry.Member.
type member struct {
	*DB
	config registry.JoinConfig
	id     int64
	// Its writes and its surveys each have their own connection, so that look-ups cannot crowd
	// them out. Both are named after session, so that other hosts can terminate them if they
	// stall.
	writePool, surveyPool *pgxpool.Pool
	session               string
	warned                atomic.Bool // the write under way has had a warning

	ctx        context.Context // ends with Close
	cancel     context.CancelFunc
	lost       chan struct{}
	writerDone chan struct{} // closed when the writer has returned
	wake       chan struct{}
	closeOnce  sync.Once
	closeErr   error
	writer
	marks        playingMarks
	slowRemovals int // in a row; only Survey uses it

	mu          sync.Mutex
	queue       []*writeGroup
	queueClosed bool
	lastWrite   time.Time
	steadySince time.Time       // of writes without a gap
	held        map[string]bool // rooms
	unreadable  map[string]bool // rooms of a newer format
}

// Join adds a host.
func (db *DB) Join(ctx context.Context, c registry.JoinConfig) (registry.Member, error) {
	m, err := db.join(ctx, c)
	if err != nil {
		return nil, err
	}
	go m.keepWriting()
	return m, nil
}

func (db *DB) join(ctx context.Context, c registry.JoinConfig) (*member, error) {
	m := &member{
		DB: db, config: c, session: fmt.Sprintf(sessionPrefix+"%.8x", []byte(c.Key)), writer: writer{interval: writeEvery, fenceSQL: fenceWrite},
		lost: make(chan struct{}), writerDone: make(chan struct{}), wake: make(chan struct{}, 1), held: map[string]bool{}, unreadable: map[string]bool{},
	}
	var writingErr, surveyingErr error
	m.writePool, writingErr = m.dedicatedPool("writes", func(n *pgconn.Notice) { m.warned.Store(m.warned.Load() || n.SeverityUnlocalized == "WARNING") })
	m.surveyPool, surveyingErr = m.dedicatedPool("surveys", nil)
	if err := errors.Join(writingErr, surveyingErr); err != nil {
		return nil, err // only a wrong pool size fails, and then there is no pool to close
	}
	if err := m.insertHost(ctx); err != nil {
		db.closing.Go(m.closeConnections) // in the background, as it waits for a connection that is being made
		return nil, err
	}
	m.ctx, m.cancel = context.WithCancel(db.ctx)
	return m, nil
}

func (m *member) insertHost(ctx context.Context) error {
	c := &m.config
	m.status = c.Status()
	var durable bool
	err := m.writePool.QueryRow(ctx, `
		INSERT INTO hosts (rooms, gateway, draining, max_rooms, games, loads, retired, addr, key, session, expires)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, clock_timestamp() + $11) RETURNING id, current_setting('fsync') = 'on'`,
		append(statusColumns(&m.status), c.Addr, []byte(c.Key), m.session, c.Lease)...).Scan(&m.id, &durable)
	if err == nil && !durable {
		c.Log.Warn("the database runs with fsync off, so a power cut there loses moves that were answered")
	}
	m.tails.host, m.lastWrite, m.steadySince = m.id, time.Now(), time.Now()
	return err
}

func statusColumns(s *registry.Status) []any {
	return []any{s.Rooms, s.Gateway, s.Draining, s.MaxRooms, mapAll(s.Games, gameName), s.Loads, mapAll(s.Retired, gameName)}
}

func (m *member) dedicatedPool(purpose string, onNotice func(*pgconn.Notice)) (*pgxpool.Pool, error) {
	cfg := m.pool.Config()
	cfg.MaxConns, cfg.MinConns, cfg.MinIdleConns = 1, 0, 0
	cfg.ConnConfig.RuntimeParams["application_name"] = m.session + " " + purpose
	cfg.ConnConfig.ConnectTimeout = min(cfg.ConnConfig.ConnectTimeout, max(m.config.Lease/2, time.Second))
	if onNotice != nil {
		cfg.ConnConfig.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { onNotice(n) }
	}
	return pgxpool.NewWithConfig(m.DB.ctx, cfg)
}

func (m *member) closeConnections() {
	m.writePool.Close()
	m.surveyPool.Close()
}

func (m *member) ID() int64 { return m.id }

func (m *member) Lost() <-chan struct{} { return m.lost }

func (m *member) SinceLastWrite() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	return time.Since(m.lastWrite)
}

func (m *member) Holds(roomID string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.held[roomID]
}

func (m *member) setHeld(roomID string, held bool) (before bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before = m.held[roomID]
	m.held[roomID] = held
	if !held {
		delete(m.held, roomID)
	}
	return before
}

// Close stores what is queued, if it can, and lets go of the rooms at once.
func (m *member) Close() error {
	m.closeOnce.Do(func() {
		reachable := m.SinceLastWrite() < m.config.Lease
		if reachable {
			awaitBriefly(m.marks.written())
			select {
			case <-m.Publish():
			case <-m.lost:
			case <-time.After(min(leaveTimeout, m.config.Lease)):
			}
		}
		m.cancel()
		<-m.writerDone
		timeout := leaveTimeout
		if m.SinceLastWrite() >= m.config.Lease {
			timeout = time.Second
		}
		ctx, cancel := context.WithTimeout(m.DB.ctx, timeout)
		defer cancel()
		_, m.closeErr = m.remove(ctx, m.id, m.config.Key, false)
		if isLockTimeout(m.closeErr) {
			m.terminate(ctx, terminateSessions, []string{m.session + " writes"})
			_, m.closeErr = m.remove(ctx, m.id, m.config.Key, false)
		}
		m.closing.Go(m.closeConnections)
	})
	return m.closeErr
}

// retry calls try until it succeeds. It fails with store.ErrLost once the member is closed,
// and never with the driver's error, which a reader might take for the end of a recording.
func (m *member) retry(what string, try func(context.Context) error) error {
	for logged := false; ; logged = true {
		err := try(m.ctx)
		switch {
		case err == nil:
			return nil
		case m.ctx.Err() != nil:
			return store.ErrLost
		case !logged && m.SinceLastWrite() < m.config.Lease/2: // or else the writer has told of the outage
			m.config.Log.Warn("the database has failed, and is asked again", "for", what, "error", err)
		}
		select {
		case <-time.After(retryPause):
		case <-m.ctx.Done():
		}
	}
}

// Load reads what a game has saved.
func (m *member) Load(_ context.Context, gameID, key string) (value []byte, err error) {
	err = m.retry("a saved value", func(ctx context.Context) (err error) {
		value, err = queryOne(ctx, m.DB, pgx.RowTo[[]byte], `SELECT value FROM storage WHERE hash = $1`, store.HashKey(gameID, key))
		return err
	})
	return value, err
}

// Save is only for the saves that an imported room had left undone.
func (m *member) Save(_ context.Context, gameID, key string, value []byte) error {
	return m.write(write{size: len(value), apply: func(b *batch) { b.save(gameID, key, value) }})
}
