package lobby

import (
	"cmp"
	"fmt"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/matchmaker"
)

// QueueRules is host.Queue. The zero value is the queue without a name.
type QueueRules struct {
	GameID   string
	Params   map[string]string
	Teams    []int
	Window   matchmaker.Window
	MaxParty int
	PlayOut  bool
	BotWait  time.Duration
}

// For returns the matchmaker's rules for a version of the queue's game, or why the
// queue does not suit it.
func (q QueueRules) For(game *framework.Game, botWait time.Duration) (matchmaker.Rules, error) {
	rules := matchmaker.Rules{Teams: q.Teams, Window: q.Window, Patience: max(cmp.Or(q.BotWait, botWait), 0)}
	switch {
	case len(q.Teams) == 0:
		rules.Teams = []int{game.MaxPlayers}
		if game.NewBot == nil {
			rules.MinPlayers = game.MinPlayers
		}
	case game.NewBot == nil:
		rules.Patience = 0 // the game derives teams from the order of seats, so none may be missing
	}
	if err := rules.Validate(); err != nil {
		return rules, err
	}
	if q.PlayOut && (game.NewBot == nil || game.LateJoin) {
		return rules, fmt.Errorf("PlayOut needs a game with a bot and without LateJoin, unlike version %d of %q", game.Version, game.ID)
	}
	if seats := seatsOf(rules); seats < game.MinPlayers || seats > game.MaxPlayers {
		return rules, fmt.Errorf("its teams have %d seats, and version %d of %q takes %d to %d players", seats, game.Version, game.ID, game.MinPlayers, game.MaxPlayers)
	}
	return rules, nil
}

func seatsOf(rules matchmaker.Rules) (n int) {
	for _, seats := range rules.Teams {
		n += seats
	}
	return n
}
