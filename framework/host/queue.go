package host

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/lobby"
	"github.com/minigame/minigame/framework/matchmaker"
)

// Queue is a named queue. Players get into it only through Options.Admit, and each
// version of its game is matched apart.
type Queue struct {
	_      struct{}
	Name   string // one of a kind within the host
	GameID string
	Params map[string]string // of its rooms
	// Teams has the seats of each team. The game gets them team by team, with bots in
	// those that no person took. Without teams, a match has the game's MaxPlayers.
	Teams []int
	// Window is how far apart Request.Rating may be in one match. By default, any.
	Window matchmaker.Window
	// MaxParty is the most players who may come together, from a private room. With 0,
	// no party may.
	MaxParty int
	// PlayOut has bots finish a match that every person has left or dropped out of, so that
	// nobody can cancel a loss. It needs a game with a bot and without LateJoin.
	PlayOut bool
	// BotWait replaces Limits.BotWait. If it is negative, matches start only when full.
	BotWait time.Duration
}

// queueRules checks the queues, against those of their games that are known.
func queueRules(queues []Queue, games []framework.Game) (map[string]lobby.QueueRules, error) {
	all := map[string]lobby.QueueRules{}
	for _, q := range queues {
		rules := lobby.QueueRules{
			GameID: q.GameID, Params: maps.Clone(q.Params), Teams: slices.Clone(q.Teams), Window: q.Window, MaxParty: q.MaxParty, BotWait: q.BotWait,
			PlayOut: q.PlayOut,
		}
		var err error
		switch _, taken := all[q.Name]; {
		case q.Name == "" || q.GameID == "" || taken:
			err = errors.New("it needs a GameID, and a Name that no other queue has")
		case q.MaxParty < 0:
			err = errors.New("MaxParty is negative")
		case len(q.Teams) > 0:
			err = matchmaker.Rules{Teams: q.Teams, Window: q.Window}.Validate()
		default:
			err = matchmaker.Rules{Teams: []int{1}, Window: q.Window}.Validate()
		}
		for _, game := range games {
			if err == nil && game.ID == q.GameID && game.Validate() == nil {
				_, err = rules.For(&game, 0)
				err = cmp.Or(err, game.ValidateParams(q.Params))
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%w queue %q: %w", framework.ErrInvalid, q.Name, err)
		}
		all[q.Name] = rules
	}
	return all, nil
}
