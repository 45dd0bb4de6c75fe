package guess

import (
	"fmt"
	"testing"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/gametest"
	"github.com/minigame/minigame/rng"
)

func TestGame(t *testing.T) {
	gametest.Check(t, Game(), gametest.Options[state]{
		Invariant: func(s state) error {
			if s.number < s.low || s.number > s.high {
				return fmt.Errorf("%d is not within %d to %d", s.number, s.low, s.high)
			}
			return nil
		},
		Scramble: func(s state, _ framework.PlayerID, r rng.Source) state {
			s.number = rng.Between(r, s.low, s.high)
			return s
		},
	})
}

func TestGolden(t *testing.T) {
	gametest.Golden(t, Game(), "testdata/golden", framework.PlayOptions{Seed: 1})
}
