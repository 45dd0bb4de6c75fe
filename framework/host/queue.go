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

// Queue is a named queue. Players get into it only through Options.Admit. Each version of its
// game is matched separately.
type Queue struct {
	_      struct{}
	Name   string // unique within the host, and not empty
	GameID string
	Params map[string]string // of its rooms
	// Teams has the number of seats in each team. The game gets the seats team by team, with
	// bots in those that no person took. If it is nil, a match has the game's MaxPlayers.
	Teams []int
	// Window is how far apart the values of Request.Rating may be in one match. The zero value
	// allows any gap.
	Window matchmaker.Window
	// MaxParty is the most players who may join together, from a private room. 0 allows no
	// parties.
	MaxParty int
	// PlayOut has bots finish a match that every person has left or dropped out of, so that
	// nobody can cancel a loss. It needs a game with a bot and without LateJoin.
	PlayOut bool
	// BotWait replaces Limits.BotWait, unless it is 0. If it is negative, matches start only
	// when full.
	BotWait time.Duration
}

// queueRules validates the queues, and checks each against its game if that is among games.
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
