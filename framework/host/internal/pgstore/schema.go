package pgstore

import (
	"context"
	_ "embed" // for the schema
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/minigame/minigame/framework"
)

const schemaMagic = "MGPG"

//go:embed schema.sql
var firstSchema string

// migrations[v] takes a schema from version v to the next.
var migrations = []string{firstSchema}

// migrate brings the schema up to date or, without create, checks that there is one.
func (db *DB) migrate(ctx context.Context, create bool) error {
	return pgx.BeginFunc(ctx, db.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))`, schemaMagic, db.schema); err != nil {
			return err
		}
		version, err := db.version(ctx, tx, create)
		switch {
		case err != nil:
			return err
		case version > len(migrations):
			return fmt.Errorf("%w: schema %q has format %d, but this library reads up to %d", framework.ErrNewerFormat, db.schema, version, len(migrations))
		case version == len(migrations):
			return nil
		}
		for _, step := range migrations[version:] {
			if _, err := tx.Exec(ctx, step); err != nil {
				return fmt.Errorf("setting up schema %q: %w", db.schema, err)
			}
		}
		_, err = tx.Exec(ctx, `UPDATE format SET version = $1`, len(migrations))
		return err
	})
}

// version returns 0 for a schema that is empty, which it makes if need be.
func (db *DB) version(ctx context.Context, tx pgx.Tx, create bool) (version int, err error) {
	var exists, hasFormat, hasTables, denied bool
	err = tx.QueryRow(ctx, `
		SELECT count(n.oid) > 0, count(*) FILTER (WHERE relname = 'format') > 0, count(c.oid) > 0,
			count(*) FILTER (WHERE NOT has_schema_privilege(n.oid, 'USAGE')) > 0
		FROM pg_namespace n LEFT JOIN pg_class c ON relnamespace = n.oid WHERE nspname = $1`, db.schema).Scan(&exists, &hasFormat, &hasTables, &denied)
	notOurs := fmt.Errorf("schema %q holds tables that are not minigame's; name another", db.schema)
	switch {
	case err != nil:
		return 0, err
	case denied:
		err = fmt.Errorf("this role may not use schema %q; all hosts need the role that owns it", db.schema)
	case hasFormat:
		err = tx.QueryRow(ctx, `SELECT version FROM format WHERE magic = $1`, schemaMagic).Scan(&version)
		if errors.Is(err, pgx.ErrNoRows) {
			err = notOurs
		}
	case hasTables:
		err = notOurs
	case !create:
		err = fmt.Errorf("no host has used schema %q of this database", db.schema)
	case !exists:
		_, err = tx.Exec(ctx, `CREATE SCHEMA `+pgx.Identifier{db.schema}.Sanitize())
	}
	return version, err
}
