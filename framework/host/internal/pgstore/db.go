// Package pgstore is a cluster's registry and store in PostgreSQL.
//
// Each host makes one write at a time for all its rooms, in a transaction that begins by
// updating the host's own row. Whoever takes a dead host's rooms locks and deletes that row,
// and reads what the host wrote in a later statement. So each write is either seen by the
// next owner, or fails and is never answered.
package pgstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"

	"github.com/minigame/minigame/framework"
)

const (
	defaultSchema = "minigame"
	maxSchemaName = 63 // PostgreSQL cuts a longer one short
	// poolSize is the connections for look-ups, unless the URL has pool_max_conns.
	poolSize = 8
	// queryTimeout ends a connection that has gone silent, as after a failover.
	queryTimeout   = 10 * time.Second
	connectTimeout = 5 * time.Second
)

// DB is a registry.Database. It is safe for concurrent use.
type DB struct {
	pool         *pgxpool.Pool
	tokenLookups *semaphore.Weighted
	schema       string
	ctx          context.Context // ends with Close
	cancel       context.CancelFunc
	closing      sync.WaitGroup // the connections of members that have left
}

// Open connects, and brings the schema up to date. Without create, that must exist.
func Open(ctx context.Context, url, schema string, create bool) (*DB, error) {
	db := &DB{schema: cmp.Or(schema, defaultSchema)}
	if len(db.schema) > maxSchemaName {
		return nil, fmt.Errorf("%w: a schema's name may have %d bytes, not %d", framework.ErrInvalid, maxSchemaName, len(db.schema))
	}
	cfg, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(url, "pool_max_conns") {
		cfg.MaxConns = poolSize
	}
	db.tokenLookups = semaphore.NewWeighted(max(int64(cfg.MaxConns)/2, 1))
	conn := cfg.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, connectTimeout)
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "minigame")
	conn.RuntimeParams["search_path"] = pgx.Identifier{db.schema}.Sanitize()
	// The fence needs each statement to see all that was committed before it.
	conn.RuntimeParams["default_transaction_isolation"] = "read committed"
	cfg.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`)
		return err
	}
	db.ctx, db.cancel = context.WithCancel(context.Background())
	if db.pool, err = pgxpool.NewWithConfig(db.ctx, cfg); err != nil {
		db.cancel()
		return nil, err
	}
	if err := db.migrate(ctx, create); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// parseURL never quotes the URL, nor passes on an error that might: where it is malformed,
// nobody can tell which part is the password.
func parseURL(url string) (*pgxpool.Config, error) {
	const form = "postgres://USER:PASSWORD@HOST:PORT/DATABASE, with any other @ written as %40, and / ? # % in the password as %2F %3F %23 %25"
	url = strings.TrimSpace(url)
	if url == "" {
		return nil, fmt.Errorf("%w: the database's URL is empty; its form is %s", framework.ErrInvalid, form)
	}
	unreadable := fmt.Errorf("%w: the database's URL, or an option in it, cannot be read; its form is %s", framework.ErrInvalid, form)
	if !plainURL.MatchString(url) && (!keywords.MatchString(url) || strings.Contains(url, "://")) {
		return nil, unreadable
	}
	cfg, err := pgxpool.ParseConfig(url)
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("the database's URL names a file: %w", file)
	} else if err != nil {
		return nil, unreadable
	}
	return cfg, nil
}

// The driver reads other forms too, and then takes a part of the password for the name of a
// host, a database or a setting, which its errors quote.
var (
	plainURL = regexp.MustCompile(`^postgres(ql)?://([^@/?#]*@)?[^@]*$`)
	keywords = regexp.MustCompile(`^[a-z_]+ *=`)
)

// Close ends every call.
func (db *DB) Close() {
	db.cancel()
	db.pool.Close()
	db.closing.Wait()
}

// withConn calls do with a pooled connection. When ctx ends it returns, but lets the query
// finish: cancelling a query costs its connection, and any player can cancel a request.
func (db *DB) withConn(ctx context.Context, do func(context.Context, *pgxpool.Conn) error) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	conn, err := db.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() {
		ctx, cancel := context.WithTimeout(db.ctx, queryTimeout)
		defer cancel()
		defer conn.Release()
		done <- do(ctx, conn)
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// query returns what scan makes of each row.
func query[T any](ctx context.Context, db *DB, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	var all []T
	err := db.withConn(ctx, func(ctx context.Context, conn *pgxpool.Conn) (err error) {
		rows, _ := conn.Query(ctx, sql, args...) // the rows have its error
		all, err = pgx.CollectRows(rows, scan)
		return err
	})
	if err != nil {
		return nil, err // not all, to which the query may still be writing
	}
	return all, nil
}

// queryOne returns the first row, or the zero value.
func queryOne[T any](ctx context.Context, db *DB, scan pgx.RowToFunc[T], sql string, args ...any) (first T, err error) {
	all, err := query(ctx, db, scan, sql, args...)
	if len(all) > 0 {
		first = all[0]
	}
	return first, err
}

func (db *DB) exec(ctx context.Context, sql string, args ...any) error {
	return db.withConn(ctx, func(ctx context.Context, conn *pgxpool.Conn) error {
		_, err := conn.Exec(ctx, sql, args...)
		return err
	})
}
