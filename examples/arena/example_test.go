package arena_test

import (
	"fmt"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/framework"
)

func Example() {
	result, err := framework.Play(arena.Game(), framework.PlayOptions{Seed: 1, Players: 2})
	if err != nil {
		panic(err)
	}
	for _, s := range result.Standings {
		fmt.Println(s.Role, s.Outcome)
	}
	// Output:
	// mage win
	// fighter loss
}

// A spectator's client plays the animations that the server never sends.
func ExampleClient() {
	game := arena.Game()
	client, err := game.NewClient(game.Env(nil))
	if err != nil {
		panic(err)
	}
	client.(*arena.Client).Show = func(e behavior.Event) {
		if e.Kind == behavior.TimelineAnimation {
			fmt.Printf("%v: actor %d plays %s\n", e.Time, e.Source, e.Name)
		}
	}
	driver := framework.NewClientDriver(client, framework.ClientConfig{})
	_, err = framework.Play(game, framework.PlayOptions{
		Seed: 1, Players: 2, Params: map[string]string{"time": "3s"},
		OnStep: func(_ *framework.Match, step *framework.Step) (err error) {
			for _, o := range step.Outputs {
				if o.To == 0 && err == nil {
					err = driver.Deliver(o.Delivery)
				}
			}
			return err
		},
	})
	if err != nil {
		panic(err)
	}
	// Output:
	// 1.75s: actor 1 plays channel
	// 2.7s: actor 1 plays throw
	// 2.95s: actor 2 plays dash
}
