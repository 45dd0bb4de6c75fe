package host_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/rng"
)

// fickle is a game that may free any seat, ask about it or end, at any input.
type fickle struct{ diary }

func (f *fickle) Start(ctx *framework.Context, _ framework.Config) error {
	return f.Handle(ctx, framework.Input[framework.Message]{})
}

func (*fickle) Handle(ctx *framework.Context, in framework.Input[framework.Message]) error {
	about := in.Player
	if players := ctx.Players(); len(players) > 0 && rng.IntN(ctx.Rand(), 2) == 0 {
		about = players[rng.IntN(ctx.Rand(), len(players))].ID
	}
	switch n := rng.IntN(ctx.Rand(), 24); {
	case n < 4:
		ctx.FreeSeat(about, codeNo, "")
	case n < 8:
		ctx.Ask(about, framework.Message{})
	case n == 8:
		ctx.End(framework.Result{})
	case n < 12 && in.Presence != 0:
		return framework.Refuse(codeNo, "no")
	}
	return nil
}

// churner is a user's connection, and what it has been told.
type churner struct {
	*peer
	user, token string
}

func TestSeatsHoldUpWhateverEndsThemAndWhen(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { bubble(t, func(t *testing.T) { churn(t, seed) }) })
	}
}

func churn(t *testing.T, seed uint64) {
	random, game := rand.New(rand.NewPCG(seed, 1)), diaryGame(4)
	game.NewRoom = func(framework.Env) (framework.Room, error) { return new(fickle), nil }
	game.MinPlayers, game.LateJoin, game.Features = 2, seed%3 > 0, framework.FeatureAsk|framework.FeatureFreeSeats
	if seed%3 == 2 {
		game.Features |= framework.FeatureForgetLeavers | framework.FeatureBotsYield
	}
	opts := host.Options{
		DataDir: t.TempDir(), Authenticate: userByName, Queues: []host.Queue{{Name: "q", GameID: "diary", Teams: []int{2, 2}, MaxParty: 2}},
		Limits: host.Limits{BotWait: time.Second, Grace: time.Second, Vacate: 3 * time.Second, Joins: 1000, WrongCodes: 1000},
		Admit: func(ctx context.Context, req *host.Request) error {
			req.Reclaim = true
			return wishes(ctx, req)
		},
		OnNotice: func(context.Context, host.Notice) (framework.Message, error) { return framework.Message{}, nil },
	}
	r, code := serve(t, opts, game), ""
	people := make([]churner, 8)
	for i := range people {
		people[i].user = fmt.Sprint("user ", i%5)
		people[i].peer = r.greet(people[i].user)
	}
	for round := 1; round <= 300; round++ {
		if round%120 == 0 {
			soundLog(t, r)
			r = r.restart(opts, game)
		}
		for range 3 {
			people[random.IntN(len(people))].act(r, random, code)
		}
		if rooms := r.Rooms(); len(rooms) > 0 {
			meddle(r, rooms[random.IntN(len(rooms))], random)
		}
		pass(time.Duration(random.IntN(2)*random.IntN(600)) * time.Millisecond)
		for i := range people {
			p := &people[i]
			if p.listen(r, &code); len(r.Seats(p.user)) > 1 {
				t.Fatalf("%s has the seats %+v", p.user, r.Seats(p.user))
			}
		}
	}
	for _, p := range people {
		p.drop()
	}
	pass(10 * time.Minute)
	soundLog(t, r)
	equal(t, "what the host holds", fmt.Sprint(r.Residue(), r.Stats().Waiting, r.Stats().NoticesPending, goroutines()), "0 0 0 0")
	for _, path := range files(t, opts.DataDir, "recordings") {
		verify(t, game, path)
	}
}

func soundLog(t *testing.T, r *rig) {
	for line := range strings.Lines(r.log.String()) {
		if strings.Contains(line, "level=ERROR") {
			t.Fatal(line)
		}
	}
}

func (p *churner) act(r *rig, random *rand.Rand, code string) {
	requests := []protocol.Control{
		anyDiary, inQueue("q"), again(code), protocol.Join{Mode: protocol.JoinCreate, GameID: "diary", Version: 1},
		protocol.Join{Mode: protocol.JoinCode, Code: code}, protocol.Join{Mode: protocol.JoinWatch, Code: code},
		protocol.Resume{Token: p.token}, protocol.Begin{}, protocol.Enqueue{Queue: "q"}, protocol.Enqueue{Cancel: true},
		protocol.Leave{}, protocol.Command{GameOpcode: opSay},
	}
	if n := random.IntN(len(requests) + 1); n < len(requests) {
		p.send(requests[n])
	} else {
		p.drop()
		p.peer = r.greet(p.user)
	}
}

// listen learns of tokens and codes, and connects again if need be.
func (p *churner) listen(r *rig, code *string) {
	frames, open := p.rest()
	for _, f := range frames {
		switch m, _ := protocol.DecodeControl(f); m := m.(type) {
		case protocol.Entered:
			p.token = m.Token
		case protocol.Waiting:
			if p.token = m.Token; m.Code != "" {
				*code = m.Code
			}
		}
	}
	if !open {
		p.drop()
		p.peer = r.greet(p.user)
	}
}

// meddle does what the embedding server may. Any of it may come too late.
func meddle(r *rig, room host.RoomInfo, random *rand.Rand) {
	switch ctx, n := r.t.Context(), random.IntN(24); {
	case n == 0 && len(room.Seats) > 0:
		_ = r.Kick(ctx, room.ID, room.Seats[random.IntN(len(room.Seats))].ID, 0, "")
	case n == 1 || n == 2:
		_, _ = r.AddSeat(ctx, room.ID, host.Seat{Player: framework.Player{IsAI: n == 1}})
	case n == 3:
		_, _ = r.StartRoom(ctx, host.RoomConfig{GameID: "diary", Version: 1, Public: room.FreeSeats > 0 && room.ID != "", Seats: make([]host.Seat, 2)})
	}
}
