package pgstore

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/registry"
	"github.com/minigame/minigame/framework/host/internal/store"
)

const roomColumns = `id, game, coalesce(host, 0), finished`

// scanRoom reads roomColumns, and the notes if those follow.
func scanRoom(row pgx.CollectableRow) (r registry.Room, err error) {
	var game string
	var stored store.Encoded
	columns := []any{&r.ID, &game, &r.Host, &r.Finished, &stored.Notes}
	err = row.Scan(columns[:len(row.FieldDescriptions())]...)
	r.Game = parseGame(game)
	if stored.Notes != nil {
		found, _ := stored.Decode() // of a newer format, no seat is known
		r.Notes = found.Notes
	}
	return r, err
}

func validNames(texts []string) []string {
	return slices.DeleteFunc(append([]string{}, texts...), func(text string) bool { return !isValidName(text) })
}

func (m *member) Locate(ctx context.Context, ids []string) ([]registry.Room, error) {
	ctx, cancel := context.WithTimeout(ctx, m.config.Lease)
	defer cancel()
	return query(ctx, m.DB, scanRoom, `SELECT `+roomColumns+` FROM rooms WHERE id = ANY($1)`, validNames(ids))
}

// RoomOfToken uses at most half of the pool, as any client can cause any number of calls.
func (m *member) RoomOfToken(ctx context.Context, token message.TokenHash) (string, error) {
	if err := m.tokenLookups.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer m.tokenLookups.Release(1)
	return queryOne(ctx, m.DB, pgx.RowTo[string], `SELECT room FROM seats WHERE token = $1 ORDER BY since DESC`, token[:])
}

func (m *member) RoomsOfUser(ctx context.Context, user string, onlyReserved bool) ([]registry.Room, error) {
	return query(ctx, m.DB, scanRoom, `SELECT `+roomColumns+` FROM rooms JOIN seats ON room = id
		WHERE user_hash = $1 AND NOT finished AND (reserved OR NOT $2) GROUP BY id ORDER BY max(since)`, userHash(user), onlyReserved)
}

func (m *member) Describe(ctx context.Context, id string) (registry.Room, error) {
	return queryOne(ctx, m.DB, scanRoom, `SELECT `+roomColumns+`, notes FROM rooms WHERE id = $1 AND NOT finished`, nameOrNull(id))
}

func (m *member) DescribeAll(ctx context.Context, except []string) ([]registry.Room, error) {
	return query(ctx, m.DB, scanRoom, `SELECT `+roomColumns+`, notes FROM rooms
		WHERE NOT finished AND NOT EXISTS (SELECT FROM unnest($1::text[]) known WHERE known = id)`, validNames(except))
}

// FindCode takes the latest room, as one that has ended has its code until it is filed.
func (m *member) FindCode(ctx context.Context, code string) (registry.Code, string, error) {
	type found struct {
		code registry.Code
		room string
	}
	f, err := queryOne(ctx, m.DB, func(row pgx.CollectableRow) (f found, err error) {
		var game string
		var params [][]byte
		c := &f.code
		err = row.Scan(&c.Round, &game, &params, &c.People, &c.Played, &f.room)
		c.Code, c.Game = code, parseGame(game)
		if len(params) > 0 {
			c.Params = map[string]string{}
		}
		for ; len(params) >= 2; params = params[2:] {
			c.Params[string(params[0])] = string(params[1])
		}
		return f, err
	}, `SELECT round, game, params, people, played, '' FROM codes WHERE code = $1 AND round > 0 AND (expires > now() OR NOT played)
		UNION ALL (SELECT 0, game, '{}', 0, false, id FROM rooms WHERE code = $1 ORDER BY started DESC LIMIT 1) ORDER BY 1 DESC`, nameOrNull(code))
	return f.code, f.room, err
}

func codeColumns(c message.Rematch, keep time.Duration) []any {
	params := [][]byte{}
	for key, value := range c.Params {
		params = append(params, []byte(key), []byte(value))
	}
	return []any{c.Code, gameName(c.Game), params, c.People, keep}
}

func (m *member) ReserveCode(ctx context.Context, c message.Rematch, open bool, keep time.Duration) (int64, bool, error) {
	rounds, err := query(ctx, m.DB, pgx.RowTo[int64], `
		INSERT INTO codes SELECT $1, $2, $3, $4, false, CASE WHEN $6 THEN nextval('rounds') ELSE 0 END, now() + $5
		WHERE NOT EXISTS (SELECT FROM rooms WHERE code = $1) ON CONFLICT DO NOTHING RETURNING round`, append(codeColumns(c, keep), open)...)
	if len(rounds) == 0 {
		return 0, false, err
	}
	return rounds[0], true, nil
}

func (m *member) ReopenCode(c message.Rematch, keep time.Duration) {
	if !isValidName(c.Code) {
		return
	}
	columns := codeColumns(c, keep)
	m.queueWrite(func(b *batch) {
		b.addShared(c.Code, `INSERT INTO codes VALUES ($1, $2, $3, $4, true, nextval('rounds'), now() + $5) ON CONFLICT (code) DO UPDATE
			SET (game, params, people, played, round, expires) = ($2, $3, $4, true, excluded.round, excluded.expires)`, columns...)
	})
}

func (m *member) CloseCode(code string) { m.queueWrite(func(b *batch) { b.closeCode(code) }) }

func (b *batch) closeCode(code string) {
	if isValidName(code) {
		b.addShared(code, `UPDATE codes SET round = 0 WHERE code = $1`, code)
	}
}

// KeepCodes waits for no row, so that it cannot deadlock with a host's write. It drops codes
// only once every host has had the time to keep its own after an outage.
func (m *member) KeepCodes(ctx context.Context, codes []string, keep time.Duration) error {
	m.mu.Lock()
	mayDrop := m.lastWrite.Sub(m.steadySince) > keep/2
	m.mu.Unlock()
	return m.exec(ctx, `
		WITH kept AS (
			UPDATE codes SET expires = greatest(expires, now() + $2), played = false
			WHERE code IN (SELECT code FROM codes WHERE code = ANY($1) AND round > 0 FOR UPDATE SKIP LOCKED)
		) DELETE FROM codes WHERE code IN (SELECT code FROM codes WHERE $3 AND expires < now() AND code <> ALL($1) FOR UPDATE SKIP LOCKED)`,
		validNames(codes), keep, mayDrop)
}

// acceptsGame is registry.Status.Accepts, for a row of hosts and the game in $1.
const acceptsGame = `NOT gateway AND NOT draining AND (loads OR $1 = ANY(games)) AND $1 <> ALL(retired)`

func (m *member) LobbyOwner(ctx context.Context, game message.Game) (int64, error) {
	if len(game.ID) > maxNameBytes*4 {
		return 0, nil
	}
	return queryOne(ctx, m.DB, pgx.RowTo[int64], `SELECT id FROM lobbies JOIN hosts ON host = id WHERE game = $1 AND `+acceptsGame, gameName(game))
}

func (m *member) TakeLobby(ctx context.Context, game message.Game) (bool, error) {
	return queryOne(ctx, m.DB, pgx.RowTo[bool], `INSERT INTO lobbies VALUES ($1, $2) ON CONFLICT (game) DO UPDATE SET host = $2
		WHERE lobbies.host = $2 OR NOT EXISTS (SELECT FROM hosts WHERE id = lobbies.host AND `+acceptsGame+`) RETURNING true`, gameName(game), m.id)
}
