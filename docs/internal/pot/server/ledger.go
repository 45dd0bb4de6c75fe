package server

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/minigame/minigame/docs/internal/pot"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
)

// Schema makes the ledger's tables.
const Schema = `
	CREATE TABLE accounts (name text PRIMARY KEY, chips bigint NOT NULL);
	CREATE TABLE notices (room text, number bigint, answer jsonb, PRIMARY KEY (room, number))`

const house = "house"

type ledger struct{ db *pgxpool.Pool }

func accountOf(seat host.Seat) string {
	if seat.IsAI {
		return house
	}
	return "user:" + seat.User
}

func (l ledger) onNotice(ctx context.Context, n host.Notice) (framework.Message, error) {
	switch n.Kind {
	case host.NoticeAsk:
		return l.once(ctx, n, transfer)
	case host.NoticeEnded:
		return l.once(ctx, n, settle)
	}
	return framework.Message{}, nil
}

// handler moves the chips of one notice. If it refuses, it must have changed nothing.
type handler func(context.Context, pgx.Tx, host.Notice) (framework.Message, error)

// once handles a notice and stores its answer, in one transaction. A notice that comes again
// gets that answer. If two hosts have it at once, the second waits at the INSERT.
func (l ledger) once(ctx context.Context, n host.Notice, handle handler) (framework.Message, error) {
	var answer struct {
		Reply   framework.Message
		Refusal *framework.Refusal
	}
	err := pgx.BeginFunc(ctx, l.db, func(tx pgx.Tx) error {
		added, err := tx.Exec(ctx, `INSERT INTO notices VALUES ($1, $2) ON CONFLICT DO NOTHING`, n.Room.ID, n.Number)
		if err != nil {
			return err
		}
		if added.RowsAffected() == 0 {
			return tx.QueryRow(ctx, `SELECT answer FROM notices WHERE room = $1 AND number = $2`, n.Room.ID, n.Number).Scan(&answer)
		}
		if answer.Reply, err = handle(ctx, tx, n); err != nil && !errors.As(err, &answer.Refusal) {
			return err // the host will try again
		}
		_, err = tx.Exec(ctx, `UPDATE notices SET answer = $3 WHERE room = $1 AND number = $2`, n.Room.ID, n.Number, answer)
		return err
	})
	if err == nil && answer.Refusal != nil {
		err = answer.Refusal
	}
	return answer.Reply, err
}

func transfer(ctx context.Context, tx pgx.Tx, n host.Notice) (reply framework.Message, _ error) {
	ask, err := pot.DecodeAsk(n.Ask.Message)
	if err != nil {
		return reply, err
	}
	if ask.Chips > 0 && !n.Seat.IsAI {
		var balance int64
		err := tx.QueryRow(ctx, `SELECT chips FROM accounts WHERE name = $1 FOR UPDATE`, accountOf(n.Seat)).Scan(&balance)
		if err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return reply, err
		}
		if balance < ask.Chips {
			return reply, framework.Refuse(1, "you have too few chips")
		}
	}
	return reply, pay(ctx, tx, n.Room.ID, accountOf(n.Seat), -ask.Chips)
}

// settle empties the account of a table that has ended.
func settle(ctx context.Context, tx pgx.Tx, n host.Notice) (reply framework.Message, _ error) {
	owed := map[framework.PlayerID]int64{}
	for _, r := range n.Unreceived {
		switch ask, err := pot.DecodeAsk(r.Ask.Message); {
		case err != nil:
			return reply, err
		case ask.Chips > 0 && r.Refusal == nil: // paid for, and never on the table
			owed[r.Ask.Player] += ask.Chips
		case ask.Chips < 0 && r.Refusal != nil: // off the table, and never paid
			owed[r.Ask.Player] -= ask.Chips
		}
	}
	for _, seat := range n.Room.Seats {
		if err := pay(ctx, tx, n.Room.ID, accountOf(seat), n.Result.Standing(seat.ID).Score+owed[seat.ID]); err != nil {
			return reply, err
		}
	}
	var unclaimed pot.Unclaimed
	if err := unclaimed.Decode(n.Result.Data); err != nil {
		return reply, err
	}
	return reply, pay(ctx, tx, n.Room.ID, house, unclaimed.Chips)
}

// pay moves chips from a table's account to another or, if they are below 0, the other way.
func pay(ctx context.Context, tx pgx.Tx, room, account string, chips int64) error {
	_, err := tx.Exec(ctx, `INSERT INTO accounts VALUES ($1, $2), ($3, $4)
		ON CONFLICT (name) DO UPDATE SET chips = accounts.chips + excluded.chips`, "table:"+room, -chips, account, chips)
	return err
}
