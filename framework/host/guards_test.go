package host_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
)

// frailAsker asks at its start, and fails at the reply.
type frailAsker struct{ diary }

func (*frailAsker) Start(ctx *framework.Context, _ framework.Config) error {
	ctx.Ask(0, framework.Message{})
	return nil
}

func (*frailAsker) Handle(_ *framework.Context, in framework.Input[framework.Message]) error {
	if in.Kind == framework.InputReply {
		panic("the reply was too much")
	}
	return nil
}

func TestOnlyASoundReplyCountsAndOneThatTheGameFailsAtIsUnreceived(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := dropIn(1, framework.FeatureAsk)
		game.NewRoom = func(framework.Env) (framework.Room, error) { return new(frailAsker), nil }
		calls, lost := 0, make(chan []framework.Reply, 1)
		serve(t, host.Options{OnNotice: func(_ context.Context, n host.Notice) (framework.Message, error) {
			if n.Kind == host.NoticeLost {
				lost <- n.Unreceived
			}
			if n.Kind != host.NoticeAsk {
				return framework.Message{}, nil
			}
			switch calls++; calls {
			case 1:
				panic(framework.Refuse(codeNo, "a panic is no answer"))
			case 2:
				return framework.Message{Payload: make([]byte, 1<<20+1)}, nil
			}
			return framework.Message{Payload: []byte("sound")}, nil
		}}, game).joins("ann", anyDiary)
		pass(time.Second)
		equal(t, "rooms lost", len(lost), 1)
		replies := <-lost
		equal(t, "replies", len(replies), 1)
		equal(t, "the reply", string(replies[0].Payload), "sound")
	})
}

func TestAPartyNeedsOneQueueForAllAndEachTryCountsAgainstJoins(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{
			Authenticate: userByName, Limits: host.Limits{Joins: 2},
			Queues: []host.Queue{{Name: "ann", GameID: "diary", MaxParty: 2}, {Name: "bob", GameID: "diary", MaxParty: 2}},
			Admit: func(_ context.Context, req *host.Request) error {
				req.Queue = req.Name
				return nil
			},
		}, diaryGame(3))
		party, _ := r.party("ann", "bob")
		for _, want := range []string{"different queues", "requests in a minute"} {
			party[0].send(protocol.Enqueue{})
			contains(t, next[protocol.Declined](party[0]).Text, want)
		}
	})
}

func TestARoomKeepsOnlyItsLatestDismissals(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game, cfg, _ := endlessRoom()
		r := serve(t, host.Options{}, game)
		room, err := r.StartRoom(t.Context(), cfg)
		must(t, err)
		var tokens []string
		for range 257 {
			seat, err := r.AddSeat(t.Context(), room.ID, host.Seat{})
			must(t, err)
			must(t, r.Kick(t.Context(), room.ID, seat.ID, 0, ""))
			tokens = append(tokens, seat.Token)
		}
		p := r.greet("ann")
		p.send(protocol.Resume{Token: tokens[0]})
		equal(t, "the code", next[protocol.Error](p).Code, protocol.CodeNoSeat)
		p.send(protocol.Resume{Token: tokens[1]})
		p.Entered = next[protocol.Entered](p)
		p.dismissed(framework.SeatKicked, 0)
	})
}

func TestNeitherStrangersNorSpectatorsReclaim(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Admit: reclaiming, Authenticate: userByName}, diaryGame(3))
		r.joins("", anyDiary)
		r.joins("", anyDiary)
		equal(t, "strangers who wait", r.Stats().Waiting, 2)

		party, code := r.party("ann", "bob")
		watcher := r.joins("ann", protocol.Join{Mode: protocol.JoinWatch, Code: code})
		r.joins("ann", protocol.Join{Mode: protocol.JoinCode, Code: code})
		equal(t, "her old place and her spectator are open", fmt.Sprint(party[0].open(), watcher.open()), "false true")
	})
}

func TestPartiesBringNoMoreSpectatorsThanARoomMayHave(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Admit: wishes, Limits: host.Limits{Spectators: 1}, Queues: []host.Queue{{Name: "q", GameID: "diary", MaxParty: 1}}})
		var watchers []*peer
		for _, name := range []string{"ann", "bob"} {
			party, code := r.party(name)
			watchers = append(watchers, r.joins("watcher", protocol.Join{Mode: protocol.JoinWatch, Code: code}))
			party[0].send(protocol.Enqueue{Queue: "q"})
			pass(time.Millisecond)
		}
		equal(t, "spectators", r.Rooms()[0].Spectators, 1)
		watchers[0].enter()
		watchers[1].refused(protocol.CodeRoomFull)
	})
}

// A hook that ends in `return check(...)`, where check returns a *Refusal, gives such an error.
func TestANilRefusalRefusesNothing(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var none *framework.Refusal
		game := dropIn(1, framework.FeatureAsk)
		game.NewRoom = func(framework.Env) (framework.Room, error) { return new(frailAsker), nil }
		lost := make(chan []framework.Reply, 1)
		serve(t, host.Options{
			Authenticate: func(context.Context, *host.Login) error { return none },
			Admit:        func(context.Context, *host.Request) error { return none },
			OnNotice: func(_ context.Context, n host.Notice) (framework.Message, error) {
				if n.Kind == host.NoticeLost {
					lost <- n.Unreceived
				}
				return framework.Message{Payload: []byte("sound")}, none
			},
		}, game).joins("ann", anyDiary)
		pass(time.Second)
		equal(t, "rooms lost", len(lost), 1)
		equal(t, "the reply", string((<-lost)[0].Payload), "sound")
	})
}

func TestARefusalMayBeJoinedToAPanicThatTheHookCaught(t *testing.T) {
	bubble(t, func(t *testing.T) {
		p := serve(t, host.Options{Admit: func(context.Context, *host.Request) error {
			return errors.Join(framework.Refuse(codeNo, "no"), framework.Guard(func() error { panic("caught") }))
		}}).greet("ann")
		p.send(anyDiary)
		p.refused(codeNo)
	})
}

func TestANilRefusalHidesNoOtherError(t *testing.T) {
	bubble(t, func(t *testing.T) {
		p := serve(t, host.Options{Admit: func(context.Context, *host.Request) error {
			return errors.Join((*framework.Refusal)(nil), errors.New("the database is down"))
		}}).greet("ann")
		p.send(anyDiary)
		p.refused(protocol.CodeDenied)
	})
}
