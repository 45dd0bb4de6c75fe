package host_test

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/matchmaker"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/internal/testfixtures/cashtable"
	"github.com/minigame/minigame/protocol"
)

// ledger stands in for a database. Each call of once would be a transaction.
type ledger struct {
	mu      sync.Mutex
	chips   map[string]int64 // of users, and of rooms
	answers map[string]answer
}

type answer struct {
	reply   framework.Message
	refusal error
}

func (l *ledger) once(room string, number uint64, apply func() (framework.Message, error)) (framework.Message, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := fmt.Sprint(room, " ", number)
	a, done := l.answers[key]
	if !done {
		a.reply, a.refusal = apply()
		l.answers[key] = a
	}
	return a.reply, a.refusal
}

func (l *ledger) move(from, to string, chips int64) { l.chips[from] -= chips; l.chips[to] += chips }

func (l *ledger) onNotice(_ context.Context, n host.Notice) (framework.Message, error) {
	room := n.Room.ID
	return l.once(room, n.Number, func() (reply framework.Message, _ error) {
		switch amount := cashtable.Amount(n.Ask.Message); {
		case n.Kind == host.NoticeAsk && n.Ask.Opcode == cashtable.OpBuyIn:
			if l.chips[n.Seat.User] < amount {
				return reply, framework.Refuse(1, "you have too few chips")
			}
			l.move(n.Seat.User, room, amount)
			return n.Ask.Message, nil
		case n.Kind == host.NoticeAsk:
			l.move(room, n.Seat.User, amount)
		case n.Kind == host.NoticeEnded:
			for _, seat := range n.Room.Seats {
				l.move(room, seat.User, n.Result.Standing(seat.ID).Score)
				for _, r := range n.Unreceived {
					switch buyIn := r.Ask.Opcode == cashtable.OpBuyIn; {
					case r.Ask.Player != seat.ID:
					case buyIn && r.Refusal == nil:
						l.move(room, seat.User, cashtable.Amount(r.Message))
					case !buyIn && r.Refusal != nil:
						l.move(room, seat.User, cashtable.Amount(r.Ask.Message))
					}
				}
			}
		case n.Kind == host.NoticeLost:
			l.move(room, "to be shared out", l.chips[room])
		}
		return reply, nil
	})
}

// A server sells a game its chips, and takes them back.
func ExampleNotice() {
	ctx := context.Background()
	bank := &ledger{chips: map[string]int64{"ann": 250}, answers: map[string]answer{}}
	rooms, err := host.New(ctx, host.Options{Games: []framework.Game{cashGame()}, OnNotice: bank.onNotice})
	if err != nil {
		panic(err)
	}
	room, err := rooms.StartRoom(ctx, host.RoomConfig{GameID: "cash", Version: 1, Seats: []host.Seat{{User: "ann"}}})
	if err != nil {
		panic(err)
	}
	fmt.Println(rooms.Abort(ctx, room.ID, "closing time"), rooms.Shutdown(ctx), bank.chips["ann"], bank.chips[room.ID])
	// Output: <nil> <nil> 250 0
}

// A server has a ranked queue, and knows its players' ratings.
func ExampleQueue() {
	ctx, ratings := context.Background(), map[string]int32{}
	rooms, err := host.New(ctx, host.Options{
		Games: []framework.Game{rps.Game()},
		Queues: []host.Queue{
			{Name: "ranked", GameID: "rps", Window: matchmaker.Window{Start: 100, PerSecond: 20}, BotWait: time.Minute},
			{Name: "casual", GameID: "rps", BotWait: time.Millisecond},
		},
		Admit: func(_ context.Context, req *host.Request) error {
			req.Queue = req.Join.Queue // the player may choose
			req.Rating = ratings[req.User]
			return nil
		},
	})
	if err != nil {
		panic(err)
	}
	defer rooms.Close()
	conn, err := client.Dial(ctx, func(context.Context) (transport.Conn, error) {
		near, far := transport.Pipe()
		rooms.ServeConn(far)
		return near, nil
	}, client.Options{Games: []framework.Game{rps.Game()}})
	if err != nil {
		panic(err)
	}
	defer conn.Close()
	match, err := conn.Join(ctx, client.Request{
		Join:      protocol.Join{GameID: "rps", Version: 1, Queue: "casual"},
		NewClient: func(game framework.Game, env framework.Env) (framework.Client, error) { return game.NewBot(env) },
	})
	if err != nil {
		panic(err)
	}
	room, _ := rooms.Room(match.Info().RoomID)
	fmt.Println(room.Queue, room.Stage, len(room.Seats))
	// Output: casual running 2
}
