// Package server keeps one table of the game pot open, and its chips in PostgreSQL.
package server

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/minigame/minigame/docs/internal/pot"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/postgres"
)

// New starts a host. Any number may share the database. signIn must set the login's User.
func New(ctx context.Context, db *pgxpool.Pool, cluster postgres.Options, signIn func(context.Context, *host.Login) error) (*host.Host, error) {
	return host.New(ctx, host.Options{
		Games:        []framework.Game{pot.Game()},
		Cluster:      postgres.Cluster(cluster),
		Limits:       host.Limits{Vacate: 2 * time.Minute},
		Authenticate: signIn,
		OnNotice:     ledger{db}.onNotice,
		Admit: func(_ context.Context, req *host.Request) error {
			req.Reclaim = true
			return nil
		},
	})
}

// KeepOpen starts the table, unless this version has one. Call it every few seconds.
func KeepOpen(ctx context.Context, db *pgxpool.Pool, rooms *host.Host) error {
	game, bot := pot.Game(), host.Seat{Player: framework.Player{IsAI: true}}
	return pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		// Without the lock, two hosts could each find no table.
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('pot table'))`); err != nil {
			return err
		}
		if slices.ContainsFunc(rooms.Rooms(), func(r host.RoomInfo) bool { return r.Lasting && r.GameID == game.ID && r.Version == game.Version }) {
			return nil
		}
		_, err := rooms.StartRoom(ctx, host.RoomConfig{GameID: game.ID, Version: game.Version, Public: true, Lasting: true, Seats: []host.Seat{bot, bot}})
		return err
	})
}

// Retire ends a table. Its players are paid at NoticeEnded.
func Retire(ctx context.Context, rooms *host.Host, roomID string) error {
	return rooms.Signal(ctx, roomID, framework.MessageOf(pot.Retire{}))
}
