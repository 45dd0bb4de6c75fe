//go:build !js

package client_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"time"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/protocol"
)

// startServer returns the URL of a host on which bots come at once.
func startServer() (url string, stop func()) {
	rooms, err := host.New(context.Background(), host.Options{Games: []framework.Game{rps.Game()}, Limits: host.Limits{BotWait: time.Millisecond}})
	if err != nil {
		panic(err)
	}
	server := httptest.NewServer(rooms)
	return server.URL, func() { rooms.Close(); server.Close() }
}

// screen stands for a game's user interface. It leaves after its first view.
type screen struct{ ctx *framework.ClientContext }

func newScreen(framework.Game, framework.Env) (framework.Client, error) { return &screen{}, nil }

func (s *screen) OnEnter(ctx *framework.ClientContext) {
	s.ctx = ctx
	fmt.Println("players:", ctx.Players())
}

func (s *screen) OnMessage(d framework.Delivery) {
	fmt.Println("got a", d.Kind)
	s.ctx.Exit()
}

func (*screen) OnUpdate(time.Duration) {}

func (*screen) OnExit(framework.Result) {}

func Example() {
	ctx := context.Background()
	url, stop := startServer()
	defer stop()

	conn, err := client.Dial(ctx, ws.Dialer(url, ws.DialOptions{}), client.Options{Name: "Ann"})
	if err != nil {
		panic(err)
	}
	defer conn.Close()
	match, err := conn.Join(ctx, client.Request{
		Join:      protocol.Join{GameID: "rps", Version: 1},
		NewClient: newScreen,
	})
	if err != nil {
		panic(err)
	}
	result, err := match.Run(ctx)
	fmt.Println(result.Reason, err)
	// Output:
	// players: [{1 Ann false} {-1 bot 1 true}]
	// got a view
	// exited <nil>
}

func ExampleMatch_Pump() {
	ctx := context.Background()
	url, stop := startServer()
	defer stop()
	conn, err := client.Dial(ctx, ws.Dialer(url, ws.DialOptions{}), client.Options{Name: "Ann"})
	if err != nil {
		panic(err)
	}
	defer conn.Close()

	match, err := conn.Join(ctx, client.Request{
		Join:      protocol.Join{Mode: protocol.JoinCreate, GameID: "rps", Version: 1},
		NewClient: newScreen,
		OnWaiting: func(w protocol.Waiting) {
			fmt.Printf("%d of %d seats, and a code of %d characters\n", w.Taken, w.Seats, len(w.Code))
			if err := conn.Begin(); err != nil {
				fmt.Println(err)
			}
		},
	})
	if err != nil {
		panic(err)
	}

	const frame = time.Second / 60
	for range time.Tick(frame) {
		if err := match.Pump(frame); err != nil {
			fmt.Println(err)
		}
		if _, over := match.Result(); over {
			break
		}
	}
	// Output:
	// 1 of 2 seats, and a code of 6 characters
	// players: [{1 Ann false} {-1 bot 1 true}]
	// got a view
}
