package host_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/delta"
)

var (
	takesAll  = protocol.Hello{Version: 1, Takes: protocol.ExtraDeltas | protocol.ExtraStandIns}
	longDiary = protocol.Join{GameID: "diary", Version: 1, Private: []byte(strings.Repeat("a long story, ", 20))}
)

func (r *rig) greetWithExtras() *peer {
	p := r.connect()
	p.send(takesAll)
	next[protocol.Welcome](p)
	return p
}

// screen follows a connection's views.
type screen struct {
	t     *testing.T
	view  protocol.View
	kinds string // W for each whole view, and d for each delta
}

func (s *screen) take(frames ...protocol.Frame) {
	s.t.Helper()
	for _, f := range frames {
		switch m, _ := protocol.DecodeControl(f); m := m.(type) {
		case protocol.View:
			m.State = []byte(string(m.State))
			s.view, s.kinds = m, s.kinds+"W"
		case protocol.Delta:
			state, err := delta.Apply(nil, s.view.State, m.State, 1<<20)
			must(s.t, err)
			s.view, s.kinds = m.After(s.view, state), s.kinds+"d"
		}
	}
}

func (s *screen) follow(p *peer) {
	frames, _ := p.rest()
	s.take(frames...)
}

func TestDeltasMakeTheViewsThatOldClientsGetWhole(t *testing.T) {
	for want, opts := range map[string]host.Options{"Wddd": {}, "WWWW": {WholeViews: true}} {
		bubble(t, func(t *testing.T) {
			r := serve(t, opts, diaryGame(1))
			ann, old, cy := r.greetWithExtras(), r.greet("old"), r.greetWithExtras()
			ann.send(longDiary)
			room := await[protocol.Entered](ann).RoomID
			screens := map[*peer]*screen{ann: {t: t}, old: {t: t}, cy: {t: t}}
			for _, p := range []*peer{old, cy} {
				p.send(protocol.Join{Mode: protocol.JoinWatch, Code: room})
			}
			for range 3 {
				pass(1234567 * time.Nanosecond)
				ann.command(false, opSay, "more")
				pass(time.Second)
				for p, s := range screens {
					s.follow(p)
				}
				equal(t, "the spectators' views", fmt.Sprint(screens[cy].view), fmt.Sprint(screens[old].view))
				equal(t, "the player's", fmt.Sprint(screens[ann].view.Seq, screens[ann].view.State), fmt.Sprint(ann.seq, screens[old].view.State))
			}
			equal(t, "kinds", screens[ann].kinds+screens[cy].kinds+screens[old].kinds, want+want+"WWWW")
		})
	}
}

func TestFirstViewOfEachEntryIsWholeAsIsOneThatIsNoLonger(t *testing.T) {
	bubble(t, func(t *testing.T) {
		p, s := serve(t, host.Options{}, diaryGame(1)).greetWithExtras(), &screen{t: t}
		for _, join := range []protocol.Join{longDiary, longDiary, anyDiary} {
			p.send(join)
			await[protocol.Entered](p)
			p.command(false, opWin, "")
			s.follow(p)
		}
		equal(t, "kinds", s.kinds, "WdWdWW")
	})
}

func TestClientThatIsFarBehindSkipsDeltas(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(1)
		game.TickRate = 1000
		r := serve(t, host.Options{Limits: host.Limits{OutboxBytes: 8 << 10}}, game)
		conn, s := r.dial(), &screen{t: t}
		defer conn.Close()
		send := func(m protocol.Control) { must(t, conn.WriteFrames(protocol.AppendControl(nil, m))) }
		send(takesAll)
		send(longDiary)
		for seq := range uint32(40) {
			pass(100 * time.Millisecond)
			send(protocol.Command{Seq: seq + 1, GameOpcode: opSay, Payload: fmt.Append(nil, seq)})
		}
		send(protocol.Command{Seq: 41, GameOpcode: opWin})
		pass(time.Millisecond)
		for {
			f, err := conn.ReadFrame(1 << 20)
			must(t, err)
			if d, _ := framework.DecodeDelivery(f); d.Result != nil {
				equal(t, "the last view", fmt.Sprint(s.view.Tick > 3990, s.view.Seq, string(s.view.State)), fmt.Sprint(true, 41, string(d.Result.Data)))
				break
			}
			s.take(f)
		}
		if len(s.kinds) > 400 || s.kinds[0] != 'W' {
			t.Fatal("views:", s.kinds)
		}
	})
}

func TestDeltasGoOnWhenARoomMoves(t *testing.T) {
	f := newFleet(t, longLease, host.Options{})
	first, gate := f.add(diaryGame(1)), f.addGateway()
	p, s := gate.greetWithExtras(), &screen{t: t}
	p.send(longDiary)
	await[protocol.Entered](p)
	f.add(diaryGame(1))
	first.handOver()
	p.command(false, opSay, "moved")
	for s.view.Seq == 0 {
		s.take(p.frame())
	}
	contains(t, string(s.view.State), string(longDiary.Private), "1 says moved;")
	equal(t, "whole views", strings.Count(s.kinds, "W"), 1)
}

func TestStandInsAreToldToThoseWhoTakeThem(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(4)
		game.LateJoin, game.MinPlayers = true, 2
		r := serve(t, host.Options{}, game)
		old, away := r.pair()
		away.drop()
		pass(time.Minute)
		latecomer, watcher := r.greetWithExtras(), r.greetWithExtras()
		latecomer.send(anyDiary)
		watcher.send(protocol.Join{Mode: protocol.JoinWatch, Code: old.RoomID})
		want := func(players string) {
			t.Helper()
			for _, p := range []*peer{latecomer, watcher} {
				equal(t, "stand-ins", fmt.Sprint(await[protocol.StandIns](p).Players), players)
			}
		}
		want(fmt.Sprint([]protocol.PlayerID{away.Self}))
		must(t, r.Kick(t.Context(), old.RoomID, away.Self, 0, ""))
		want("[]")
		if frames, _ := old.rest(); strings.Contains(fmt.Sprint(frames), "StandIns") {
			t.Fatal(frames)
		}
	})
}

func TestQueueCountsDownFromItsOldest(t *testing.T) {
	bubble(t, func(t *testing.T) {
		botless := diaryGame(3)
		botless.ID, botless.NewBot, botless.MinPlayers = "botless", nil, 2
		r := serve(t, host.Options{}, diaryGame(3), botless)
		var got []uint32
		for _, game := range []string{"diary", "botless", "diary", "botless"} {
			p := r.greet("")
			p.send(protocol.Join{GameID: game, Version: 1})
			got = append(got, next[protocol.Waiting](p).StartsInMs)
			pass(time.Second)
		}
		equal(t, "countdowns", fmt.Sprint(got), "[10000 0 8000 8000]")
	})
}

func TestOldTokenNeitherTakesNorEndsAReclaimedSeat(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Authenticate: asOneUser, Admit: reclaimAlways}, diaryGame(1))
		phone, laptop, phoneAgain := r.greet("ann"), r.greet("ann"), r.greet("ann")
		for _, p := range []*peer{phone, laptop} {
			p.send(anyDiary)
			p.enter()
		}
		phoneAgain.send(protocol.Leave{Token: phone.Token})
		next[protocol.Leave](phoneAgain)
		phoneAgain.send(protocol.Resume{Token: phone.Token})
		phoneAgain.refused(protocol.CodeNoSeat)
		laptop.call(opSay, "still here")

		unity := r.connect()
		unity.send(askForDiary)
		next[protocol.MatchFound](unity)
		phoneAgain.send(protocol.Resume{Token: laptop.Token})
		phoneAgain.refused(protocol.CodeNoSeat)
	})
}

func TestPlayerWhoReturnsAfterTheEndHearsOfHerStandIn(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		winner, away := r.pair()
		away.drop()
		pass(time.Minute)
		winner.call(opWin, "")
		back := r.greetWithExtras()
		back.send(protocol.Resume{Token: away.Token})
		equal(t, "who has returned", await[protocol.StandIns](back).Returned, away.Self)
		next[protocol.Result](back)
	})
}

func TestPartysCountdownFollowsTheQueue(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(5)
		game.NewBot, game.MinPlayers = nil, 2
		r := serve(t, host.Options{Queues: []host.Queue{{Name: "q", GameID: "diary", MaxParty: 2}}, Admit: func(_ context.Context, req *host.Request) error {
			req.Queue = "q"
			return nil
		}}, game)
		alone, owner := r.greet("ann"), r.greet("bob")
		alone.send(anyDiary)
		owner.send(newDiary)
		pass(2 * time.Second)
		latest := func() (status protocol.Waiting) {
			frames, _ := owner.rest()
			must(t, status.Decode(frames[len(frames)-1].Payload))
			return status
		}
		owner.send(protocol.Enqueue{})
		equal(t, "with another", latest().StartsInMs, 8000)
		alone.send(protocol.Leave{})
		equal(t, "alone", latest().StartsInMs, 0)
	})
}

func TestStandInsAreToldAnewWhenARoomMoves(t *testing.T) {
	f := newFleet(t, longLease, host.Options{Limits: host.Limits{Grace: 100 * time.Millisecond}})
	first, gate := f.add(), f.addGateway()
	ann, bob := gate.greetWithExtras(), gate.greet("bob")
	ann.send(anyDiary)
	bob.send(anyDiary)
	bob.enter()
	bob.drop()
	told := func() int { return len(await[protocol.StandIns](ann).Players) }
	equal(t, "stand-ins", told(), 1)
	f.add()
	first.handOver()
	equal(t, "after the move, in which he might have returned", fmt.Sprint(told(), told()), "0 1")
}
