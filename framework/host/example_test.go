package host_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/transport/ws"
)

// A server mounts a host beside its other routes, and says who may play.
func Example() {
	ctx := context.Background()
	users := map[string]string{"ticket-1": "Ann"}

	rooms, err := host.New(ctx, host.Options{
		Games: []framework.Game{rps.Game()},
		Authenticate: func(_ context.Context, login *host.Login) error {
			name, ok := users[string(login.Credentials)]
			if !ok {
				return framework.Refuse(1, "please sign in")
			}
			login.User, login.Name = name, name
			return nil
		},
	})
	if err != nil {
		panic(err)
	}
	defer rooms.Close()
	mux := http.NewServeMux()
	mux.Handle("/ws", rooms)

	server := httptest.NewServer(mux)
	defer server.Close()
	for _, ticket := range []string{"ticket-1", "forged"} {
		conn, err := client.Dial(ctx, ws.Dialer(server.URL+"/ws", ws.DialOptions{}), client.Options{Credentials: []byte(ticket)})
		if refusal, ok := errors.AsType[*framework.Refusal](err); ok {
			fmt.Println(refusal.Text)
		} else if err == nil {
			fmt.Println("welcome,", conn.Status().Name)
			conn.Close()
		}
	}
	// Output:
	// welcome, Ann
	// please sign in
}

func ExampleHost_StartRoom() {
	ctx := context.Background()
	rooms, err := host.New(ctx, host.Options{
		Games: []framework.Game{rps.Game()},
		OnEnd: func(room host.RoomInfo, result framework.Result) { fmt.Println(room.Seats[0].User, result.Reason) },
	})
	if err != nil {
		panic(err)
	}
	room, err := rooms.StartRoom(ctx, host.RoomConfig{GameID: "rps", Version: 1, Seats: []host.Seat{
		{Player: framework.Player{Name: "Ann"}, User: "user-17"},
		{Player: framework.Player{IsAI: true}},
	}})
	if err != nil {
		panic(err)
	}
	token := room.Seats[0].Token // for Ann's client
	fmt.Println("a token of", len(token), "characters")

	ctx, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
	defer cancel()
	fmt.Println(rooms.Shutdown(ctx))
	// Output:
	// a token of 26 characters
	// user-17 aborted
	// context deadline exceeded
}
