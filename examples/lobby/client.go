package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/minigame/minigame/examples/lobby/lobbypb"
	"github.com/minigame/minigame/protocol/rpc"
)

type player struct {
	name    string
	conn    *rpc.Conn
	changes chan *lobbypb.LeaderboardPush
}

// newPlayer starts a client over nc, of whatever transport.
func newPlayer(name string, nc net.Conn, opts rpc.Options) (*player, error) {
	p := &player{name: name, changes: make(chan *lobbypb.LeaderboardPush)}
	var mux rpc.Mux
	if err := lobbypb.LeaderboardTopic.Handle(&mux, p.onLeaderboard); err != nil {
		return nil, errors.Join(err, nc.Close())
	}
	p.conn = rpc.NewClient(nc, &mux, opts)
	return p, nil
}

func (p *player) onLeaderboard(ctx context.Context, _ *rpc.Conn, push *lobbypb.LeaderboardPush) {
	select {
	case p.changes <- push:
	case <-ctx.Done():
	}
}

func (p *player) nextChange(ctx context.Context) (*lobbypb.LeaderboardPush, error) {
	select {
	case push := <-p.changes:
		return push, nil
	case <-p.conn.Done():
		return nil, p.conn.Err()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// play has each player list the games, then beat the score of the one before.
func play(ctx context.Context, out io.Writer, players ...*player) error {
	for _, p := range players {
		list, err := lobbypb.ListGamesMethod.Call(ctx, p.conn, &lobbypb.ListGamesRequest{})
		if err != nil {
			return err
		}
		var ids []string
		for _, game := range list.Games {
			ids = append(ids, game.GameId)
		}
		fmt.Fprintf(out, "%s finds the games %q\n", p.name, ids)
	}

	for i, p := range players {
		req := &lobbypb.SubmitScoreRequest{GameId: "arena", PlayerName: p.name, Score: int32(100 * (i + 1))}
		resp, err := lobbypb.SubmitScoreMethod.Call(ctx, p.conn, req)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s scores %d and ranks %d\n", p.name, req.Score, resp.Rank)
		for _, watcher := range players {
			push, err := watcher.nextChange(ctx)
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "  push to %s: %s\n", watcher.name, formatBoard(push.Entries))
		}
	}

	p := players[0]
	for _, game := range []string{"arena", "chess"} {
		board, err := lobbypb.GetLeaderboardMethod.Call(ctx, p.conn, &lobbypb.GetLeaderboardRequest{GameId: game})
		if refusal, ok := errors.AsType[*rpc.Error](err); ok {
			fmt.Fprintf(out, "%s asks for %s: %v\n", p.name, game, lobbypb.Code(refusal.Code))
			continue
		} else if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s asks for %s: %s\n", p.name, game, formatBoard(board.Entries))
	}
	return nil
}

func formatBoard(entries []*lobbypb.Entry) string {
	var rows []string
	for _, e := range entries {
		rows = append(rows, fmt.Sprintf("%q %d", e.PlayerName, e.Score))
	}
	return strings.Join(rows, ", ")
}
