package clienttest

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
)

// scenarios is the one list that every client passes.
var scenarios = []struct {
	name string
	run  func(t *testing.T, on platform)
}{
	{"Queue", queue},
	{"RefusedGreetingAndRequest", refusedGreetingAndRequest},
	{"CancelledRequest", cancelledRequest},
	{"PrivateRoomAndPlayingAgain", privateRoomAndPlayingAgain},
	{"Party", party},
	{"Watch", watch},
	{"Latecomer", latecomer},
	{"Replaced", replaced},
	{"Kicked", kicked},
	{"BurstAndLimits", burstAndLimits},
	{"CallsApplyOnceAcrossCutsAndARestart", callsApplyOnce},
	{"ResultOfATimeAway", resultOfATimeAway},
	{"WaitOutlastsCutsAndARestart", waitOutlastsCutsAndARestart},
	{"SilentLink", silentLink},
	{"LeavingWhileAway", leavingWhileAway},
	{"FreshCredentials", freshCredentials},
	{"GivingUp", givingUp},
	{"DamagedFrames", damagedFrames},
	{"AnswersOvertakeCallsThatWaitForThePace", answersOvertakeCalls},
	{"HostThatDoesNotTellItsLimit", hostThatDoesNotTellItsLimit},
	{"AnyTwoViewsAsADelta", anyTwoViewsAsADelta},
	{"DamagedDeltas", damagedDeltas},
	{"DeltasFromAHost", deltasFromAHost},
	{"CountdownAndStandIns", countdownAndStandIns},
	{"WhatIsHeldBack", whatIsHeldBack},
	{"IdleOnAFullHost", idleOnAFullHost},
	{"HostThatIsRestoring", hostThatIsRestoring},
}

func TestScenarios(t *testing.T) {
	t.Parallel()
	var running sync.WaitGroup // they mostly wait, so more run at once than t.Parallel allows
	for _, on := range platforms {
		running.Go(func() {
			for _, scenario := range scenarios {
				t.Run(on.name+"/"+scenario.name, func(t *testing.T) { scenario.run(t, on) })
			}
		})
	}
	running.Wait()
}

func queue(t *testing.T, on platform) {
	s := serve(t, on, host.Options{})
	s.network.Delay(5 * time.Millisecond)
	ann, bob := s.player(" 安娜 🎲 "), s.player("bob")
	equal(t, "her status", ann.status(), "true 0 安娜 🎲")
	ann.join(request{private: "mage,"})
	equal(t, "her wait", ann.waits(1, ""), "of 2 owner false")
	bob.join(request{private: "fighter,"})
	equal(t, "the views", ann.enters()+bob.enters(), "mage,fighter,mage,fighter,")

	ann.command("call", opWrite, "hi")
	ann.want("event 1 6869")
	ann.want("answer 1 ok")
	ann.want(fmt.Sprintf("view %x 1", "mage,fighter,hi"))
	bob.want("event 1 6869")
	ann.command("send", opWrite, "!")
	ann.command("send", opWrong, "")
	ann.want("answer 3 42")
	ann.command("call", opWrong, "")
	ann.want("answer 4 42")
	bob.sees("hi!")
	ann.command("call", opWin, "")
	ann.want(won("2:0:0,"))
	bob.want(won("2:0:0,"))

	ann.command("send", opWrite, "too late")
	ann.join(request{game: "solo"})
	equal(t, "her next match", ann.enters(), "")
}

func refusedGreetingAndRequest(t *testing.T, on platform) {
	s := serve(t, on, host.Options{})
	p := newPlayer(t, on)
	p.dial(s.url(), login{name: strings.Repeat("名", 22)})
	p.want("error -105")
	p.dial(s.url(), login{})
	p.want("online")
	p.join(request{game: "chess"})
	p.want("error -107")
	p.join(request{mode: protocol.JoinCode, code: "NOWHERE"})
	p.want("error -108")
	p.join(request{token: "guessed"})
	p.want("error -110")
	p.do("close")
	p.join(request{})
	p.want("error closed")
	s.unplug()
	p.dial(s.url(), login{})
	p.want("error failed")
}

func privateRoomAndPlayingAgain(t *testing.T, on platform) {
	s := serve(t, on, host.Options{Games: []framework.Game{notes("three", 3)}})
	ann, bob := s.player("安娜"), s.player("bob")
	ann.join(request{mode: protocol.JoinCreate, game: "three", topic: "茶"})
	equal(t, "her wait", ann.waits(1, ""), "of 3 owner true 安娜")
	code, rooms := ann.code, map[string]bool{}
	bob.join(request{mode: protocol.JoinCode, code: strings.ToLower(code)})
	equal(t, "his wait", bob.waits(2, ""), "of 3 owner false 安娜,bob")
	bob.do("begin")
	bob.want("misuse")
	ann.do("begin")
	for range 2 {
		equal(t, "the views", ann.enters()+bob.enters(), "茶茶")
		equal(t, "the code", bob.code, code)
		rooms[ann.room] = true
		ann.command("send", opWin, "")
		ann.want(won("2:0:0,"))
		bob.await("result")
		ann.join(request{mode: protocol.JoinAgain, code: code})
		ann.waits(1, "")
		bob.join(request{mode: protocol.JoinAgain, code: code})
	}
	equal(t, "rooms", len(rooms), 2)
}

func party(t *testing.T, on platform) {
	s := serve(t, on, host.Options{
		Games:  []framework.Game{notes("three", 3)},
		Queues: []host.Queue{{Name: "ranked", GameID: "three", MaxParty: 2, BotWait: -1}},
		Admit: func(_ context.Context, req *host.Request) error {
			if req.Queue = req.Join.Queue; req.Queue == "secret" {
				return framework.Refuse(codeNo, "not for you")
			}
			return nil
		},
	})
	ann, bob, cy := s.player("ann"), s.player("bob"), s.player("cy")
	ann.join(request{mode: protocol.JoinCreate, game: "three"})
	ann.waits(1, "")
	bob.join(request{mode: protocol.JoinCode, code: ann.code})
	bob.waits(2, "")
	ann.do("enqueue", "secret")
	ann.want("enqueued 42")
	ann.do("enqueue", "ranked")
	ann.want("enqueued ok")
	bob.waits(2, "ranked")
	ann.do("dequeue")
	bob.waits(2, "")
	ann.do("enqueue", "ranked")
	ann.want("enqueued ok")
	cy.join(request{game: "three", queue: "ranked"})
	for _, p := range []*player{ann, bob, cy} {
		p.enters()
		equal(t, "the room", p.room, ann.room)
	}
	ann.do("enqueue", "ranked") // a click that comes too late
	ann.want("enqueued ok")
}

func watch(t *testing.T, on platform) {
	s := serve(t, on, host.Options{})
	ann, cy := s.solo(login{}), s.player("cy")
	cy.join(request{mode: protocol.JoinWatch, code: ann.room})
	cy.enters()
	equal(t, "her id and token", cy.self+cy.token, "0")
	cy.command("send", opWrite, "psst")
	cy.want("misuse")
	s.network.Cut()
	cy.view()
	ann.command("call", opWrite, "hi")
	equal(t, "the view", cy.sees("hi"), "hi")
	ann.command("call", opWin, "")
	cy.want(won(""))
}

func latecomer(t *testing.T, on platform) {
	s := serve(t, on, host.Options{Limits: host.Limits{BotWait: time.Millisecond}})
	ann := s.player("ann")
	ann.join(request{game: "open"})
	ann.enters()
	add := func() {
		_, err := s.AddSeat(t.Context(), ann.room, host.Seat{Player: framework.Player{Name: "late"}})
		must(t, err)
	}
	add()
	ann.want("roster 1,2,")
	s.network.LoseReplies()
	add()
	s.network.Cut()
	ann.want("roster 1,2,3,")
}

func replaced(t *testing.T, on platform) {
	s := serve(t, on, host.Options{})
	phone, laptop := s.solo(login{}), s.player("")
	phone.command("call", opWrite, "a")
	phone.want("answer 1 ok")
	laptop.join(request{token: phone.token})
	equal(t, "the view", laptop.enters(), "a")
	phone.want("error -111")
	phone.awaitStatus("true 1") // it is back, and has not taken the seat back
	laptop.command("call", opWrite, "b")
	laptop.want("answer 2 ok")

	laptop.do("close")
	laptop.want("error closed")
	phone.join(request{token: phone.token})
	equal(t, "the seat of a closed connection", phone.enters(), "ab")
}

func kicked(t *testing.T, on platform) {
	s := serve(t, on, host.Options{})
	ann := s.solo(login{})
	must(t, s.Kick(t.Context(), ann.room, 1, 9, "out"))
	ann.want("result 4 0   2:9")
	ann.join(request{game: "solo"})
	ann.enters()
}

func burstAndLimits(t *testing.T, on platform) {
	s := serve(t, on, host.Options{Limits: host.Limits{FrameRate: 200, FrameBurst: 100, FrameBytes: 100}})
	ann := s.solo(login{})
	ann.command("call", opWrite, strings.Repeat("x", 88))
	ann.want("answer 1 -101")
	ann.command("call", opWrite, strings.Repeat("x", 87))
	ann.want("answer 2 ok")
	const burst = 300
	for range burst {
		ann.command("call", opWrite, "")
	}
	for seq := 3; seq < 3+burst; seq++ {
		ann.want(fmt.Sprintf("answer %d ok", seq))
	}
	equal(t, "her status", ann.status(), "true 0")

	s.unplug()
	ann.awaitStatus("false")
	for range 1024 + 1 {
		ann.command("call", opWrite, "")
	}
	ann.want(fmt.Sprintf("answer %d -112", 2+burst+1024+1))
}

func callsApplyOnce(t *testing.T, on platform) {
	s := serve(t, on, host.Options{DataDir: t.TempDir()})
	ann := s.solo(login{})
	var written string
	var sent, answered int
	write := func(calls int) {
		for range calls {
			sent++
			written += fmt.Sprint(sent, ",")
			ann.command("call", opWrite, fmt.Sprint(sent, ","))
		}
		ann.status()
	}
	applied := func() {
		eventually(t, "the room has the calls", func() bool {
			state, err := s.StateText(t.Context(), ann.room)
			return err == nil && strings.Contains(state, fmt.Sprintf("last command %d\n", sent))
		})
	}
	for _, trouble := range []func(){
		func() { s.network.LoseReplies(); write(3); applied(); s.network.Cut() },
		func() { s.network.Stall(true); write(3); s.network.Stall(false) },
		func() { s.network.Silence(); write(3); s.network.Cut() },
		func() {
			s.network.LoseReplies()
			write(3)
			applied()
			s.stop()
			write(3)
			s.start()
		},
		func() { s.network.LoseReplies(); write(200); s.network.Cut() }, // more than the host keeps answers for
	} {
		trouble()
		for ; answered < sent; answered++ {
			ann.want(fmt.Sprintf("answer %d ok", answered+1))
		}
	}
	s.unplug()
	ann.awaitStatus("false")
	ann.command("send", opWrite, "out of date,")
	write(1)
	must(t, s.Close())
	s.start()
	equal(t, "what the room has", ann.sees(fmt.Sprint(",", sent, ",")), written)
}

func resultOfATimeAway(t *testing.T, on platform) {
	s := serve(t, on, host.Options{})
	ann := s.solo(login{})
	ann.command("call", opWrong, "")
	ann.want("answer 1 42")
	s.network.LoseReplies()
	ann.command("call", opWin, "")
	eventually(t, "the match is over", func() bool { return s.Stats().Rooms == 0 })
	s.network.Cut()
	ann.want("answer 2 ok") // and not the first again, which the host repeats
	ann.want(won(""))
}

func waitOutlastsCutsAndARestart(t *testing.T, on platform) {
	s := serve(t, on, host.Options{})
	ann := s.player("ann")
	ann.join(request{mode: protocol.JoinCreate, topic: "tea"})
	ann.waits(1, "")
	code, token := ann.code, ann.token
	s.network.Cut()
	ann.waits(1, "")
	equal(t, "her place", ann.code+ann.token, code+token)
	ann.do("close") // as by a reload
	ann.want("error closed")
	ann = s.player("ann")
	ann.join(request{mode: protocol.JoinCreate, topic: "tea", token: token})
	ann.waits(1, "")
	s.stop()
	s.start()
	if ann.waits(1, ""); ann.code == code {
		t.Fatal("the room of a host without a data folder has come back")
	}
	ann.do("begin")
	equal(t, "the view", ann.enters(), "tea")
}

func silentLink(t *testing.T, on platform) {
	s := serve(t, on, host.Options{Limits: host.Limits{Silence: 1500 * time.Millisecond}})
	ann := s.solo(login{})
	s.network.Silence()
	ann.command("call", opWrite, "hi")
	ann.want("resumed")
	ann.want("answer 1 ok")
}

func leavingWhileAway(t *testing.T, on platform) {
	s := serve(t, on, host.Options{})
	ann := s.solo(login{})
	s.network.Silence()
	ann.do("leave")
	ann.want("result 4 0")
	s.network.Cut()
	eventually(t, "the room that she left has ended", func() bool { return s.Stats().Rooms == 0 })

	ann.join(request{})
	ann.waits(1, "")
	s.network.Silence()
	ann.do("leave")
	ann.want("error left")
	ann.join(request{mode: protocol.JoinCreate})
	s.network.Cut()
	ann.waits(1, "")
	for _, q := range s.QueueStats() {
		equal(t, "players in the queue", q.Waiting, 0)
	}
}

// acceptOnly lets in whoever has the credentials that valid holds.
func acceptOnly(valid *atomic.Value, refusals *atomic.Int32) host.Options {
	return host.Options{Authenticate: func(_ context.Context, login *host.Login) error {
		if string(login.Credentials) != valid.Load() {
			refusals.Add(1)
			return framework.Refuse(codeNo, "expired")
		}
		return nil
	}}
}

func freshCredentials(t *testing.T, on platform) {
	var valid atomic.Value
	var refusals atomic.Int32
	valid.Store("old")
	s := serve(t, on, acceptOnly(&valid, &refusals))
	ann := s.solo(login{credentials: "old", fresh: "new"})
	valid.Store("new")
	for _, seq := range []string{"1", "2"} {
		s.network.Cut()
		ann.command("call", opWrite, "hi")
		ann.want("answer " + seq + " ok")
	}
	equal(t, "refusals", refusals.Load(), 1)
}

func givingUp(t *testing.T, on platform) {
	var valid atomic.Value
	var refusals atomic.Int32
	valid.Store("")
	s := serve(t, on, acceptOnly(&valid, &refusals))
	ann := s.solo(login{})
	valid.Store("other")
	s.network.Cut()
	ann.want("error closed")
	equal(t, "refusals", refusals.Load(), 5)

	valid.Store("")
	bob := s.solo(login{reconnect: 300 * time.Millisecond})
	s.unplug()
	bob.want("error closed")
}

type idleBot struct{}

func (idleBot) OnEnter(*framework.ClientContext) {}
func (idleBot) OnMessage(framework.Delivery)     {}
func (idleBot) OnUpdate(time.Duration)           {}
func (idleBot) OnExit(framework.Result)          {}

func countdownAndStandIns(t *testing.T, on platform) {
	game := notes("bots", 2)
	game.NewBot = func(framework.Env) (framework.Client, error) { return idleBot{}, nil }
	s := serve(t, on, host.Options{Games: []framework.Game{game}, Limits: host.Limits{BotWait: 210 * time.Second, Grace: 500 * time.Millisecond}})
	ann, bob := s.player("ann"), s.player("bob")
	ann.join(request{game: "bots"})
	equal(t, "whole minutes until bots fill the seats", ann.await("waiting")[7], "3")
	bob.join(request{game: "bots"})
	ann.enters()
	bob.enters()
	leaveAndReturn := func(meanwhile func()) {
		bob.do("close")
		bob.want("error closed")
		ann.want("standins 2, 0")
		meanwhile()
		bob.dial(s.url(), login{})
		bob.want("online")
		bob.join(request{token: bob.token})
		bob.want("standins  2")
	}
	leaveAndReturn(func() {})
	ann.want("standins  2")
	leaveAndReturn(s.network.LoseReplies)
	s.network.Cut()
	ann.want("standins  0") // she has missed his return
}
