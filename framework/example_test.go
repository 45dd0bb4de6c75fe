package framework_test

import (
	"fmt"
	"log"
	"time"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
)

func Example() {
	result, err := framework.Play(rps.Game(), framework.PlayOptions{Seed: 7})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Reason, "with winner", result.Winner())
	// Output: finished with winner -1
}

// A server with sockets of its own embeds only a Match.
func ExampleMatch() {
	game := rps.Game()
	cfg := framework.Config{Seats: []framework.Seat{
		{Player: framework.Player{ID: 1, Name: "left"}},
		{Player: framework.Player{ID: 2, Name: "right"}},
	}} // a live match takes Seed and Secret from crypto/rand
	m, err := framework.NewMatch(game, cfg, framework.MatchOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()

	send := func(step *framework.Step) {
		for _, out := range step.Outputs {
			if out.To == 2 && out.Kind == framework.DeliveryEvent {
				fmt.Println(step.Time, game.EventText(out.Message)) // or write out.AppendFrame(buf)
			}
		}
	}

	// A command arrives after one second: advance, then apply.
	for step := range m.Advance(time.Second) {
		send(step)
	}
	rock := framework.Message{Opcode: 1, Payload: []byte{1, 1}}
	step, err := m.Apply(framework.Input[framework.Message]{Kind: framework.InputCommand, Player: 1, Command: rock})
	if err != nil {
		log.Fatal(err)
	}
	send(step)

	// Nothing else arrives, so sleep until the match asks to be woken.
	if wake, ok := m.NextWake(); ok {
		for step := range m.Advance(wake) {
			send(step)
		}
	}
	// Output: 5s round 1: rock against nothing
}

// A C# room is ported callback by callback.
func ExampleCallbacks() {
	newRoom := func(framework.Env) (framework.Room, error) {
		var heard int
		return framework.Callbacks{
			OnMessage: func(ctx *framework.Context, _ framework.PlayerID, m framework.Message) error {
				heard++
				ctx.Broadcast(m)
				return nil
			},
			OnTick: func(ctx *framework.Context, _ time.Duration) error {
				if ctx.Now() >= time.Minute {
					ctx.End(framework.Result{Reason: framework.EndTimeLimit, Data: []byte{byte(heard)}})
				}
				return nil
			},
		}.Room(), nil
	}
	game := framework.Game{ID: "echo", Version: 1, MinPlayers: 1, MaxPlayers: 8, TickRate: 10, NewRoom: newRoom}

	m, err := framework.NewMatch(game, framework.Config{Seats: []framework.Seat{{Player: framework.Player{ID: 1}}}}, framework.MatchOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for step := range m.Advance(time.Hour) {
		if step.Result != nil {
			fmt.Println(step.Result.Reason, "at", step.Time)
		}
	}
	// Output: time limit at 1m0s
}

// A context outside any match tests one step, or predicts it on a client.
func ExampleNewContext() {
	step := func(ctx *framework.Context) {
		if p, ok := ctx.Player(1); ok && p.Presence == framework.Dropped {
			ctx.SetTimer("forfeit", 5*time.Second)
		}
	}

	ctx := framework.NewContext(framework.ContextConfig{
		Now:     time.Minute,
		Players: []framework.Member{{Seat: framework.Seat{Player: framework.Player{ID: 1}}, Presence: framework.Dropped}},
	})
	step(ctx)
	fmt.Println(ctx.Effects().Timers)

	ctx.Reset(framework.ContextConfig{})
	step(ctx)
	fmt.Println(ctx.Effects().Timers)
	// Output:
	// [{forfeit 1m5s}]
	// []
}
