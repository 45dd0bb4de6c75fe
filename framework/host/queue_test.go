package host_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/matchmaker"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

// wishes is an Admit that lets players choose their queue, and takes a name that is a
// number for a rating.
func wishes(_ context.Context, req *host.Request) error {
	rating, _ := strconv.Atoi(req.Name)
	req.Queue, req.Rating = req.Join.Queue, int32(rating)
	if req.Name == "poor" && req.Mode == protocol.JoinQueue {
		return framework.Refuse(codeNoChips, "no chips")
	}
	if len(req.Private) > 0 {
		req.Private = fmt.Appendf(nil, "(%s %d)", req.Private, len(req.Party))
	}
	return nil
}

func inQueue(name string) protocol.Join {
	return protocol.Join{GameID: "diary", Version: 1, Queue: name}
}

func serveQueues(t *testing.T, game framework.Game, queues ...host.Queue) *rig {
	for i := range queues {
		queues[i].GameID = game.ID
	}
	return serve(t, host.Options{Authenticate: userByName, Admit: wishes, Queues: queues}, game)
}

func (p *peer) names() string {
	var names []string
	for _, player := range p.Players {
		names = append(names, player.Name)
	}
	return strings.Join(names, ", ")
}

func topic(name string) map[string]string { return map[string]string{"topic": name} }

func TestStakesNeverShareATable(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serveQueues(t, dropIn(2, 0), host.Queue{Name: "low", Params: topic("2")}, host.Queue{Name: "high", Params: topic("1000")})
		cheat := inQueue("low")
		cheat.Params = topic("my own")
		ann, bob, cy := r.joins("ann", cheat), r.joins("bob", inQueue("high")), r.joins("cy", anyDiary)
		equal(t, "her queue", next[protocol.Waiting](ann).Queue, "low")
		equal(t, "the views", fmt.Sprintf("%q", []string{ann.enter(), bob.enter(), cy.enter()}), `["topic 2;" "topic 1000;" ""]`)
		equal(t, "a late joiner's table", r.enters("di", inQueue("high")).RoomID, bob.RoomID)
		contains(t, r.joins("ed", inQueue("none")).refused(protocol.CodeInvalid), `no queue "none"`)
	})
}

func TestARestoredRoomTakesNobodyFromAQueueWhoseStakesHaveChanged(t *testing.T) {
	for stake, same := range map[string]bool{"2": true, "5": false} {
		bubble(t, func(t *testing.T) {
			opts := host.Options{DataDir: t.TempDir(), Admit: wishes, Queues: []host.Queue{{Name: "low", GameID: "diary", Params: topic("2")}}}
			r := serve(t, opts, dropIn(2, 0))
			ann := r.enters("ann", inQueue("low"))
			opts.Queues[0].Params = topic(stake)
			r = r.restart(opts, dropIn(2, 0))
			r.resume(ann)
			equal(t, "at her table", r.enters("bob", inQueue("low")).RoomID == ann.RoomID, same)
		})
	}
}

func TestPlayersChooseNoQueueUnlessAdmitLetsThem(t *testing.T) {
	bubble(t, func(t *testing.T) {
		for _, admit := range []func(context.Context, *host.Request) error{nil, reclaiming} {
			r := serve(t, host.Options{Admit: admit, Queues: []host.Queue{{Name: "low", GameID: "diary", MaxParty: 2}}}, diaryGame(3))
			r.joins("ann", inQueue("low")).refused(protocol.CodeDenied)
			owner, _ := r.party("bob")
			for _, queue := range []string{"low", ""} {
				owner[0].send(protocol.Enqueue{Queue: queue})
				equal(t, "the code", await[protocol.Declined](owner[0]).Code, protocol.CodeDenied)
			}
		}
	})
}

func TestBadQueuesAreNamed(t *testing.T) {
	picky := diaryGame(4)
	picky.CheckParams = func(params map[string]string) error {
		if len(params) > 0 {
			return errors.New("no params, please")
		}
		return nil
	}
	for want, q := range map[string]host.Queue{
		"no other queue has": {Name: "first"}, "each needs a seat": {Name: "q", Teams: []int{0}}, "teams have 6 seats": {Name: "q", Teams: []int{3, 3}},
		"no params, please": {Name: "q", Params: topic("x")}, "negative": {Name: "q", Window: matchmaker.Window{Start: -1}},
	} {
		q.GameID = "diary"
		_, err := host.New(t.Context(), host.Options{Games: []framework.Game{picky}, Queues: []host.Queue{{Name: "first", GameID: "diary"}, q}})
		if !errors.Is(err, framework.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheWindowWidensWithTheWait(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serveQueues(t, dropIn(2, 0), host.Queue{Name: "ranked", BotWait: -1, Window: matchmaker.Window{Start: 100, PerSecond: 10}})
		began := time.Now()
		low, high, near := r.joins("1000", inQueue("ranked")), r.joins("2000", inQueue("ranked")), r.enters("1090", inQueue("ranked"))
		low.enter()
		equal(t, "the first match", near.names(), "1000, 1090")
		near.send(protocol.Leave{})
		high.enter()
		// The free seat is in a room of 1045.
		equal(t, "his wait, and his room", fmt.Sprint(time.Since(began), high.RoomID), fmt.Sprint(85500*time.Millisecond, low.RoomID))
	})
}

func TestALargeQueueIsMatchedInRounds(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serveQueues(t, diaryGame(2), host.Queue{Name: "ranked", BotWait: time.Minute, Window: matchmaker.Window{Start: 1}})
		for i := range 100 {
			r.joins(fmt.Sprint(10*i), inQueue("ranked"))
			time.Sleep(time.Millisecond)
		}
		equal(t, "her match", r.enters("501", inQueue("ranked")).names(), "500, 501")
		pass(time.Minute + time.Second)
		equal(t, "waiting, and rooms", fmt.Sprint(r.Stats().Waiting, r.Stats().Rooms), "0 100")
	})
}

// party returns the players of a new private room, and its code.
func (r *rig) party(names ...string) (players []*peer, code string) {
	r.t.Helper()
	join := protocol.Join{Mode: protocol.JoinCreate, GameID: "diary", Version: 1, Params: topic("private")}
	for _, name := range names {
		players = append(players, r.joins(name, join))
		join = protocol.Join{Mode: protocol.JoinCode, Code: next[protocol.Waiting](players[len(players)-1]).Code, Private: []byte("deck")}
	}
	for _, p := range players {
		p.rest()
	}
	return players, join.Code
}

func again(code string) protocol.Join { return protocol.Join{Mode: protocol.JoinAgain, Code: code} }

func TestAPartyPlaysOnOneTeamAndMeetsAgain(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serveQueues(t, diaryGame(6), host.Queue{Name: "3v3", Teams: []int{3, 3}, MaxParty: 2, Params: topic("3v3")})
		stranger := r.joins("10", inQueue("3v3"))
		party, code := r.party("20", "30")
		watcher := r.joins("watcher", protocol.Join{Mode: protocol.JoinWatch, Code: code})
		party[1].send(protocol.Enqueue{Queue: "3v3"})
		equal(t, "who is not the owner", next[protocol.Declined](party[1]).Code, protocol.CodeOutOfPlace)
		party[0].send(protocol.Enqueue{Queue: "3v3"})
		equal(t, "the queue", next[protocol.Waiting](party[1]).Queue, "3v3")
		r.joins("late", protocol.Join{Mode: protocol.JoinCode, Code: code}).refused(protocol.CodeRoomFull)

		equal(t, "the view", stranger.enter(), "3 brings (deck 2);topic 3v3;")
		party[0].enter()
		party[1].enter()
		watcher.enter()
		equal(t, "the seats", stranger.names(), "10, bot 1, bot 2, 20, 30, bot 3")
		equal(t, "the codes", fmt.Sprintf("%q", []string{stranger.Code, party[1].Code}), fmt.Sprintf(`["" %q]`, code))
		r.joins("late", protocol.Join{Mode: protocol.JoinCode, Code: code}).refused(protocol.CodeNoRoom)

		stranger.call(opWin, "")
		for _, p := range []*peer{party[1], party[0]} {
			await[protocol.Result](p)
			p.send(again(code))
			pass(0)
		}
		equal(t, "back together", fmt.Sprint(next[protocol.Waiting](party[0]).Names), "[30 20]")
		party[0].hearsNothing()
	})
}

func TestWhatKeepsAPartyOutOfAQueue(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serveQueues(t, diaryGame(6), host.Queue{Name: "duos", MaxParty: 2}, host.Queue{Name: "solo"}, host.Queue{Name: "2v2", MaxParty: 9, Teams: []int{2, 2}})
		for want, c := range map[string]struct{ queue, names string }{
			"poor: no chips": {"duos", "ann poor"}, "no parties": {"solo", "ann bob"}, "parties of up to 2": {"duos", "ann bob cy"}, "up to 2": {"2v2", "ann bob cy"},
		} {
			party, _ := r.party(strings.Fields(c.names)...)
			party[0].send(protocol.Enqueue{Queue: c.queue})
			contains(t, next[protocol.Declined](party[0]).Text, want)
			party[0].send(protocol.Begin{})
			party[1].enter()
		}
		for _, recall := range []func(party []*peer){
			func(party []*peer) { party[0].send(protocol.Enqueue{Cancel: true}) },
			func(party []*peer) { party[1].drop() },
		} {
			party, _ := r.party("di", "ed")
			party[0].send(protocol.Enqueue{Queue: "duos"})
			next[protocol.Waiting](party[0])
			recall(party)
			equal(t, "the queue", next[protocol.Waiting](party[0]).Queue, "")
			pass(time.Minute)
			party[0].hearsNothing()
		}
	})
}

func TestAPartyThatChangesWhileAdmitDecidesStaysOut(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Queues: []host.Queue{{Name: "q", GameID: "diary", MaxParty: 3}}, Admit: func(ctx context.Context, req *host.Request) error {
			time.Sleep(time.Duration(len(req.Party)) * time.Second)
			return wishes(ctx, req)
		}}, diaryGame(4))
		party, code := r.party("ann", "bob")
		party[0].send(protocol.Enqueue{Queue: "q"})
		pass(time.Second)
		r.joins("poor", protocol.Join{Mode: protocol.JoinCode, Code: code})
		contains(t, await[protocol.Declined](party[0]).Text, "changed")
	})
}

func TestTheSamePeoplePlayAgainUnderTheSameCode(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var admitted []string
		r := serve(t, host.Options{Admit: func(_ context.Context, req *host.Request) error {
			if req.Again {
				admitted = append(admitted, fmt.Sprint(req.Mode, req.GameID, req.Params, req.Room != nil))
			}
			return nil
		}}, diaryGame(3))
		party, code := r.party("ann", "bob")
		party[0].send(protocol.Begin{})
		for range 2 {
			for _, p := range party {
				contains(t, p.enter(), "topic private")
				equal(t, "the code", p.Code, code)
			}
			party[0].call(opWin, "")
			for _, p := range party {
				await[protocol.Result](p)
				p.send(again(strings.ToLower(code)))
				pass(0)
			}
		}
		equal(t, "what Admit saw", fmt.Sprint(admitted[:2]), "[1diarymap[topic:private] false 2diarymap[] true]")
		party[0].enter()
		r.joins("cy", again(code)).refused(protocol.CodeRoomFull)
		party[0].call(opWin, "")
		r.joins("cy", protocol.Join{Mode: protocol.JoinCode, Code: code}).refused(protocol.CodeNoRoom)
		pass(2 * time.Minute)
		r.joins("cy", again(code)).refused(protocol.CodeNoRoom)
	})
}

func TestTheGoClientSendsAPartyAndLearnsWhyItsSeatEnded(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serveQueues(t, diaryGame(3), host.Queue{Name: "duos", MaxParty: 2})
		conn, err := client.Dial(t.Context(), func(context.Context) (transport.Conn, error) { return r.dial(), nil }, client.Options{})
		must(t, err)
		defer conn.Close()
		equal(t, "without a room", errors.Is(conn.Enqueue(t.Context(), "duos"), framework.ErrInvalid), true)
		var queues []string
		exit := new(lastResult)
		match, err := conn.Join(t.Context(), client.Request{
			Join:      protocol.Join{Mode: protocol.JoinCreate, GameID: "diary", Version: 1},
			NewClient: func(framework.Game, framework.Env) (framework.Client, error) { return exit, nil },
			OnWaiting: func(w protocol.Waiting) {
				switch queues = append(queues, w.Queue); len(queues) {
				case 1:
					refusal, _ := errors.AsType[*framework.Refusal](conn.Enqueue(t.Context(), "none"))
					equal(t, "the code", refusal.Code, protocol.CodeInvalid)
					must(t, conn.Enqueue(t.Context(), "duos"))
				case 2:
					must(t, conn.Dequeue())
				case 3:
					must(t, conn.Enqueue(t.Context(), "duos"))
				}
			},
		})
		must(t, err)
		equal(t, "the queues", fmt.Sprintf("%q", queues), `["" "duos" "" "duos"]`)
		must(t, r.Kick(t.Context(), match.Info().RoomID, 1, 7, "rude"))
		result, err := match.Run(t.Context())
		must(t, err)
		want := framework.Dismissal{Player: 1, Reason: framework.SeatKicked, Code: 7, Text: "rude"}
		equal(t, "what Run and OnExit were told", *result.Dismissal == want && *exit.result.Dismissal == want, true)
	})
}

type lastResult struct {
	greeter
	result framework.Result
}

func (c *lastResult) OnExit(r framework.Result) { c.result = r }

func TestThoseWhoAskAtOnceToPlayAgainAreAdmittedToTheRoomThatTheyJoin(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Admit: func(_ context.Context, req *host.Request) error {
			if req.Again {
				time.Sleep(time.Second)
			}
			if req.Mode == protocol.JoinCode && req.Name == "banned" {
				return framework.Refuse(codeNo, "not in %s's room", req.Room.Seats[0].Name)
			}
			return nil
		}}, diaryGame(4))
		party, code := r.party("ann", "bob", "cy")
		party[0].send(protocol.Begin{})
		party[0].enter()
		party[0].call(opWin, "")
		r.joins("ann", again(code))
		pass(time.Second / 2)
		banned, bob := r.joins("banned", again(code)), r.joins("bob", again(code))
		equal(t, "the refusal", next[protocol.Error](banned).Message, "not in ann's room")
		equal(t, "who is back", fmt.Sprint(next[protocol.Waiting](bob).Names), "[ann bob]")
	})
}

func TestAPartyMeetsAgainWithItsOwnParams(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serveQueues(t, diaryGame(3), host.Queue{Name: "duos", MaxParty: 2, Params: topic("duos")})
		party, code := r.party("ann")
		ann := party[0]
		ann.send(protocol.Enqueue{Queue: "duos"})
		ann.enter()
		ann.call(opWin, "")
		await[protocol.Result](ann)
		ann.send(again(code))
		next[protocol.Waiting](ann)
		ann.send(protocol.Begin{})
		equal(t, "the view", ann.enter(), "topic private;")
	})
}

func TestTheWaitForBotsBeginsOnceTheGameIsLoaded(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Limits: host.Limits{BotWait: time.Second}, Load: func(context.Context, string, int32) (framework.Game, func(), error) {
			time.Sleep(2 * time.Second)
			return diaryGame(2), nil, nil
		}})
		ann, bob := r.joins("ann", anyDiary), r.joins("bob", anyDiary)
		ann.enter()
		bob.enter()
		equal(t, "they play together", ann.RoomID == bob.RoomID, true)
	})
}

func TestAMatchIsPlayedOutWhenEveryoneHasGone(t *testing.T) {
	bubble(t, func(t *testing.T) {
		opts := host.Options{DataDir: t.TempDir(), Admit: wishes, Queues: []host.Queue{{Name: "q", GameID: "diary", PlayOut: true}}}
		r := serve(t, opts)
		ann, bob := r.pairFor(inQueue("q"))
		ann.send(protocol.Leave{})
		bob.drop()
		pass(time.Second)
		r = r.restart(opts)
		pass(time.Hour)
		room, _ := r.Room(ann.RoomID)
		equal(t, "the room", describe(room), "running map[] 0 free, 0 watching;  taken over;  taken over")

		opts.DataDir, opts.Games = "", []framework.Game{dropIn(2, 0)}
		_, err := host.New(t.Context(), opts)
		contains(t, fmt.Sprint(err), "PlayOut needs")
	})
}

func TestAPartyMeetsAgainAfterLeavingAMatchThatGoesOn(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serveQueues(t, dropIn(3, 0), host.Queue{Name: "q", MaxParty: 2})
		party, code := r.party("ann", "bob")
		party[0].send(protocol.Enqueue{Queue: "q"})
		r.enters("cy", inQueue("q"))
		for _, p := range party {
			p.enter()
			must(t, r.Kick(t.Context(), p.RoomID, p.Self, 0, ""))
			p.dismissed(framework.SeatKicked, 0)
			p.send(again(code))
			equal(t, "the code", next[protocol.Waiting](p).Code, code)
		}
	})
}

func TestARoomThatTheServerMadeIsNotOpenedAnew(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		room, err := r.StartRoom(t.Context(), host.RoomConfig{GameID: "diary", Version: 1, WithCode: true, Seats: []host.Seat{{}}})
		must(t, err)
		must(t, r.Abort(t.Context(), room.ID, "closed"))
		r.joins("ann", again(room.Code)).refused(protocol.CodeNoRoom)
	})
}
