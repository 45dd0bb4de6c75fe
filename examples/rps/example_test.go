package rps_test

import (
	"fmt"
	"log"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
)

// Two bots play, and the game's printer shows what a spectator is told.
func Example() {
	game := rps.Game()
	_, err := framework.Play(game, framework.PlayOptions{Seed: 3, OnStep: func(_ *framework.Match, step *framework.Step) error {
		for _, out := range step.Outputs {
			if out.To == 0 && out.Kind == framework.DeliveryEvent {
				fmt.Println(game.EventText(out.Message))
			}
		}
		return nil
	}})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// round 1: paper against rock
	// round 2: rock against paper
	// round 3: scissors against rock
}
