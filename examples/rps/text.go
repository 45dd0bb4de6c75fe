package rps

import (
	"fmt"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

func (h hand) String() string {
	return [...]string{"nothing", "rock", "paper", "scissors", "hidden", "invalid"}[min(h, hidden+1)]
}

func printer() framework.Printer {
	view := func(_ framework.Env, data []byte) (string, error) {
		s, err := decode(data, hidden)
		return fmt.Sprintf("round: %d\nwins: %d to %d\nthrows: %v and %v\n", s.round, s.wins[0], s.wins[1], s.hands[0], s.hands[1]), err
	}
	return framework.Printer{
		View:  view,
		State: func(env framework.Env, _ framework.Config, data []byte) (string, error) { return view(env, data) },
		Command: func(m framework.Message) (string, error) {
			t, err := rules{}.DecodeCommand(m)
			return fmt.Sprintf("%v in round %d", t.hand, t.round), err
		},
		Event: func(m framework.Message) (string, error) {
			r := protocol.NewReader(m.Payload)
			text := fmt.Sprintf("round %d: %v against %v", r.Uint8(), hand(r.Uint8()), hand(r.Uint8()))
			return text, r.End()
		},
	}
}
