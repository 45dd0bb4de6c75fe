package narrate

import (
	"fmt"

	"github.com/minigame/minigame/framework"
)

// ServerAction is something that a step has the server do: answer an ask, or end a freed seat.
type ServerAction struct {
	Kind   string // "ask" or "dismissal"
	Player framework.PlayerID
	Text   string
	Ask    *framework.Ask // nil for a dismissal
}

// ServerActions returns those of a step. No player sees an ask, or another's dismissal.
func (e Perspective) ServerActions(game framework.Game, step *framework.Step) (all []ServerAction) {
	for i := range step.Asks {
		if a := &step.Asks[i]; e.All {
			all = append(all, ServerAction{"ask", a.Player, game.AskText(*a), a})
		}
	}
	for _, d := range step.Dismissed {
		if e.All || d.Player == e.Viewer {
			all = append(all, ServerAction{"dismissal", d.Player, fmt.Sprintf("the seat of player %d is freed (%d): %s", d.Player, d.Code, d.Text), nil})
		}
	}
	return all
}
