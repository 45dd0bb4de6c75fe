package narrate

import (
	"fmt"

	"github.com/minigame/minigame/framework"
)

// Dealing is an ask of the server, or the end of a seat that the game has freed.
type Dealing struct {
	Kind    string // "ask" or "dismissal"
	Player  framework.PlayerID
	Text    string
	Message *framework.Message // of an ask
}

// Dealings returns those of a step. No player sees an ask, or another's dismissal.
func (e Eyes) Dealings(step *framework.Step) (all []Dealing) {
	for i := range step.Asks {
		if a := &step.Asks[i]; e.Whole {
			all = append(all, Dealing{"ask", a.Player, a.String(), &a.Message})
		}
	}
	for _, d := range step.Dismissed {
		if e.Whole || d.Player == e.Viewer {
			all = append(all, Dealing{"dismissal", d.Player, fmt.Sprintf("the seat of player %d is freed (%d): %s", d.Player, d.Code, d.Text), nil})
		}
	}
	return all
}
