package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/minigame/minigame/examples/lobby/lobbypb"
	"github.com/minigame/minigame/protocol/rpc"
)

const (
	boardSize     = 10
	maxNameLength = 32 // in characters
)

type lobby struct {
	server *rpc.Server
	games  []*lobbypb.Game

	mu sync.Mutex
	// A board is replaced, never changed, since a response that holds it is
	// encoded after the lock is released.
	boards map[string][]*lobbypb.Entry
}

// newServer returns the lobby service with empty leaderboards.
func newServer(opts rpc.Options) (*rpc.Server, error) {
	l := &lobby{
		games: []*lobbypb.Game{
			{GameId: "rps", Title: "Rock, Paper, Scissors"},
			{GameId: "doudizhu", Title: "Dou Dizhu"},
			{GameId: "arena", Title: "Arena", Pace: lobbypb.Pace_REAL_TIME},
		},
		boards: make(map[string][]*lobbypb.Entry),
	}
	var mux rpc.Mux
	l.server = rpc.NewServer(&mux, opts)
	return l.server, errors.Join(
		lobbypb.ListGamesMethod.Handle(&mux, l.listGames),
		lobbypb.SubmitScoreMethod.Handle(&mux, l.submitScore),
		lobbypb.GetLeaderboardMethod.Handle(&mux, l.getLeaderboard),
	)
}

func (l *lobby) listGames(context.Context, *rpc.Conn, *lobbypb.ListGamesRequest) (*lobbypb.ListGamesResponse, error) {
	return &lobbypb.ListGamesResponse{Games: l.games}, nil
}

func (l *lobby) getLeaderboard(_ context.Context, _ *rpc.Conn, req *lobbypb.GetLeaderboardRequest) (*lobbypb.GetLeaderboardResponse, error) {
	if err := l.checkGame(req.GameId); err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return &lobbypb.GetLeaderboardResponse{Entries: l.boards[req.GameId]}, nil
}

// submitScore believes the client. A real service would take scores from its
// game host instead.
func (l *lobby) submitScore(_ context.Context, _ *rpc.Conn, req *lobbypb.SubmitScoreRequest) (*lobbypb.SubmitScoreResponse, error) {
	if err := errors.Join(l.checkGame(req.GameId), checkName(req.PlayerName)); err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	board, changed := withScore(l.boards[req.GameId], &lobbypb.Entry{PlayerName: req.PlayerName, Score: req.Score})
	if changed {
		l.boards[req.GameId] = board
		// Broadcast never waits for a client, so it can run under the lock,
		// which keeps the pushes in the order of the changes.
		push := &lobbypb.LeaderboardPush{GameId: req.GameId, Entries: board}
		if err := lobbypb.LeaderboardTopic.Broadcast(l.server, push); err != nil {
			return nil, err
		}
	}
	return &lobbypb.SubmitScoreResponse{Rank: int32(indexOf(board, req.PlayerName) + 1)}, nil
}

// withScore returns board with each player's best score only. Of equal scores,
// the earlier stays ahead.
func withScore(board []*lobbypb.Entry, entry *lobbypb.Entry) (next []*lobbypb.Entry, changed bool) {
	next = slices.Clone(board)
	if i := indexOf(board, entry.PlayerName); i >= 0 {
		if board[i].Score >= entry.Score {
			return board, false
		}
		next = slices.Delete(next, i, i+1)
	}
	at := slices.IndexFunc(next, func(e *lobbypb.Entry) bool { return e.Score < entry.Score })
	if at < 0 {
		at = len(next)
	}
	next = slices.Insert(next, at, entry)
	return next[:min(len(next), boardSize)], at < boardSize
}

func indexOf(board []*lobbypb.Entry, player string) int {
	return slices.IndexFunc(board, func(e *lobbypb.Entry) bool { return e.PlayerName == player })
}

func (l *lobby) checkGame(id string) error {
	if slices.ContainsFunc(l.games, func(g *lobbypb.Game) bool { return g.GameId == id }) {
		return nil
	}
	return &rpc.Error{Code: int32(lobbypb.Code_UNKNOWN_GAME), Msg: fmt.Sprintf("there is no game %.32q", id)}
}

func checkName(name string) error {
	if n := utf8.RuneCountInString(name); n > 0 && n <= maxNameLength && !strings.ContainsFunc(name, unicode.IsControl) {
		return nil
	}
	return &rpc.Error{
		Code: int32(lobbypb.Code_BAD_PLAYER_NAME),
		Msg:  fmt.Sprintf("a name has 1 to %d characters, and no control characters", maxNameLength),
	}
}
