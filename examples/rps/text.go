package rps

import (
	"fmt"

	"github.com/minigame/minigame/framework"
)

// String returns the name of the hand, such as "rock".
func (h Hand) String() string {
	return [...]string{"nothing", "rock", "paper", "scissors", "hidden", "invalid"}[min(h, hidden+1)]
}

func printer() framework.Printer {
	view := func(_ framework.Env, data []byte) (string, error) {
		var s sight
		err := s.Decode(data)
		return fmt.Sprintf("round: %d\nwins: %d to %d\nthrows: %v and %v\n", s.Round, s.Wins[0], s.Wins[1], s.Hands[0], s.Hands[1]), err
	}
	return framework.Printer{
		View:  view,
		State: func(env framework.Env, _ framework.Config, data []byte) (string, error) { return view(env, data) },
		Command: func(m framework.Message) (string, error) {
			t, err := rules{}.DecodeCommand(m)
			return fmt.Sprintf("%v in round %d", t.Hand, t.Round), err
		},
		Event: func(m framework.Message) (string, error) {
			var e Reveal
			err := e.Decode(m.Payload)
			return fmt.Sprintf("round %d: %v against %v", e.Round, e.Hands[0], e.Hands[1]), err
		},
		EventJSON: func(m framework.Message) (string, error) {
			var e Reveal
			err := e.Decode(m.Payload)
			return fmt.Sprintf(`{"kind":"reveal","round":%d,"hands":["%v","%v"]}`, e.Round, e.Hands[0], e.Hands[1]), err
		},
	}
}
