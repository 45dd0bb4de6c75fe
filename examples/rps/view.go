package rps

import "github.com/minigame/minigame/framework"

// hidden stands in a view for a throw that is made but not yet shown.
const hidden Hand = 4

// sight is a view: the state with the others' throws hidden.
//
//minigame:wire view
type sight struct {
	Round uint8    `wire:"range=1..9"`
	Wins  [2]uint8 `wire:"range=0..2"`
	Hands [2]Hand  `wire:"range=0..4"`
}

func (s State) viewFor(v framework.Viewer) sight {
	shown := sight{Round: s.Round, Wins: s.Wins, Hands: s.Hands}
	for seat, id := range s.Players {
		if id != v.Player && s.Hands[seat] != NoHand {
			shown.Hands[seat] = hidden
		}
	}
	return shown
}

func (State) eventFor(e Reveal, _ framework.Viewer) (Reveal, bool) { return e, true }
