package doudizhu_test

import (
	"fmt"
	"log"

	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/framework"
)

// A tool counts what happens in a match, live or in a replay.
func Example() {
	rounds := 0
	game := framework.Observe(doudizhu.Game(), func(t framework.Transition[doudizhu.State, doudizhu.Command, doudizhu.Event]) {
		for _, e := range t.Events {
			if e.Kind == doudizhu.EventScore {
				rounds++
			}
		}
	})
	result, err := framework.Play(game, framework.PlayOptions{Seed: 1, Params: map[string]string{"rounds": "3"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rounds, "rounds,", result.Reason)
	// Output: 3 rounds, finished
}
