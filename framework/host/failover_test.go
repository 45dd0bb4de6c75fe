package host_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/internal/pgtest"
	"github.com/minigame/minigame/internal/tooltest"
	"github.com/minigame/minigame/protocol"
)

// eachMove runs a test for both ways in which a host loses its rooms and its lobbies.
func eachMove(t *testing.T, opts host.Options, test func(t *testing.T, f *fleet, move func(*member))) {
	t.Parallel()
	t.Run("drain", func(t *testing.T) { test(t, newFleet(t, longLease, opts), (*member).handOver) })
	t.Run("death", func(t *testing.T) { test(t, newFleet(t, testLease, opts), (*member).cutOff) })
}

func TestAMovedRoomIsOnlyAPauseForItsClients(t *testing.T) {
	eachMove(t, host.Options{}, func(t *testing.T, f *fleet, move func(*member)) {
		old, gate := f.add(), f.addGateway()
		a, unity, watcher := gate.greet("ann"), gate.connect(), gate.greet("cy")
		a.send(anyDiary)
		next[protocol.Waiting](a)
		unity.send(protocol.MatchRequest{GameID: "diary", Version: 1})
		next[protocol.MatchFound](unity)
		a.enter()
		watcher.send(protocol.Join{Mode: protocol.JoinWatch, Code: a.RoomID})
		watcher.enter()
		a.quietly(opSay, "before")
		equal(t, "a refusal", a.call(opRefuse, "").Code, codeNo)
		heir := f.add()

		want, first := "1 says before;", a.seq+1
		for i := range 30 {
			if a.command(true, opSay, fmt.Sprint(i)); i == 15 {
				move(old)
			}
			want += fmt.Sprintf("1 says %d;", i)
		}
		for seq := first; seq <= a.seq; seq++ {
			a.answered(seq)
		}
		eventually(t, "all are attached again", func() bool {
			room, _ := heir.Room(a.RoomID)
			return heir.Stats().Rooms == 1 && room.Spectators == 1 && room.Seats[1].Connected
		})
		unity.send(protocol.GameInput{GameOpcode: opWin})
		for _, p := range []*peer{a, unity, watcher} {
			for ended := false; !ended; {
				switch m, _ := protocol.DecodeControl(p.frame()); m := m.(type) {
				case protocol.Result:
					ended = true
					equal(t, "the diary", string(m.Data), want)
				case protocol.RoomEnd:
					ended = true
					equal(t, "the winner", m.Winner, 2)
				case protocol.View, protocol.Snapshot, nil:
				default:
					t.Fatalf("got %+v", m)
				}
			}
		}
	})
}

func TestThoseWhoWaitFollowTheirLobby(t *testing.T) {
	eachMove(t, host.Options{}, func(t *testing.T, f *fleet, move func(*member)) {
		old, gate := f.add(diaryGame(3)), f.addGateway()
		queued, owner, guest, watcher := gate.greet("ann"), gate.greet("bob"), gate.greet("cy"), gate.greet("dan")
		queued.send(protocol.Join{GameID: "diary", Version: 1, Private: []byte("tea")})
		next[protocol.Waiting](queued)
		owner.send(protocol.Join{Mode: protocol.JoinCreate, GameID: "diary", Version: 1, Params: map[string]string{"topic": "cats"}})
		code := next[protocol.Waiting](owner).Code
		guest.send(protocol.Join{Mode: protocol.JoinCode, Code: code, Private: []byte("cake")})
		guest.waitingWith(2)
		watcher.send(protocol.Join{Mode: protocol.JoinWatch, Code: code})
		watcher.waitingWith(2)
		heir := f.add(diaryGame(3))
		move(old)
		eventually(t, "all wait on the other host", func() bool {
			rooms := heir.Rooms()
			return heir.Stats().Waiting == 3 && len(rooms) == 1 && rooms[0].Spectators == 1
		})
		equal(t, "the private room", fmt.Sprint(heir.Rooms()[0].Code, heir.Rooms()[0].Seats[0].Name), code+"bob")
		owner.send(protocol.Begin{})
		contains(t, guest.enter()+watcher.enter(), "2 brings cake;topic cats")
		for range 2 {
			heir.greet("eve").send(anyDiary)
		}
		contains(t, queued.enter(), "1 brings tea")
	})
}

func TestSeatsAndOrdersFollowTheirRoom(t *testing.T) {
	eachMove(t, host.Options{Authenticate: userByName, Limits: host.Limits{Grace: time.Hour}}, func(t *testing.T, f *fleet, move func(*member)) {
		old, gate := f.add(lateDiary(4)), f.addGateway()
		info, err := gate.StartRoom(t.Context(), host.RoomConfig{GameID: "diary", Version: 1, Public: true, Lasting: true, Seats: []host.Seat{{User: "ann"}, {User: "bob"}}})
		must(t, err)
		leaver := gate.greet("bob")
		leaver.send(anyDiary)
		leaver.enter()
		f.add(lateDiary(4))
		move(old)
		// An order that was under way when its host died is the one case that is not made again.
		if err := gate.Signal(t.Context(), info.ID, say("hi")); err != nil {
			wantError(t, err, host.ErrUncertain)
			must(t, gate.Signal(t.Context(), info.ID, say("hi")))
		}
		leaver.send(protocol.Leave{})
		ann, cy := gate.greet("ann"), gate.greet("cy")
		ann.send(anyDiary)
		ann.enter()
		cy.send(anyDiary)
		cy.enter()
		equal(t, "the seats", fmt.Sprint(ann.RoomID, ann.Self, cy.RoomID, cy.Self), fmt.Sprint(info.ID, 1, info.ID, 3))
		eventually(t, "bob has left", func() bool { return len(gate.Seats("bob")) == 0 })
		equal(t, "signals", strings.Count(gate.text(info.ID), "0 says hi"), 1)
	})
}

func TestAUserReclaimsASeatWhoseRoomHasNoHostYet(t *testing.T) {
	f := newFleet(t, longLease, host.Options{Authenticate: userByName, Admit: reclaimAlways})
	old := f.add(diaryGame(1))
	phone := old.greet("ann")
	phone.send(anyDiary)
	phone.enter()
	must(t, old.Close())
	claims, err := f.server.Connect(t).Begin(t.Context())
	must(t, err)
	_, err = claims.Exec(t.Context(), `SELECT FROM `+f.db.Schema+`.rooms FOR UPDATE`) // which holds them up
	must(t, err)
	heir := f.add(diaryGame(1))
	rooms := heir.Rooms()
	equal(t, "the list", fmt.Sprint(len(rooms), rooms[0].Stage, len(heir.Seats("ann"))), "1 restoring 1")
	laptop := heir.greet("ann")
	laptop.send(anyDiary)
	time.Sleep(300 * time.Millisecond)
	must(t, claims.Commit(t.Context()))
	laptop.enter()
	equal(t, "her room", laptop.RoomID, phone.RoomID)
}

func TestNoticesFollowTheirRoom(t *testing.T) {
	t.Parallel()
	for name, move := range map[string]func(*member){"drain": func(m *member) { m.handOver(); must(t, m.Close()) }, "death": (*member).cutOff} {
		t.Run(name, func(t *testing.T) {
			b := newBank(t)
			f := newFleet(t, testLease, b.options())
			old, gate := f.add(cashGame()), f.addGateway()
			b.goDown()
			ended, playing := gate.greet("ann"), gate.greet("bob")
			ended.send(anyCash)
			ended.enter()
			must(t, gate.Abort(t.Context(), ended.RoomID, ""))
			playing.send(anyCash)
			playing.enter()
			heir := f.add(cashGame())
			move(old)
			eventually(t, "the room has moved", func() bool { return heir.Stats().Rooms == 1 })
			old.cutOff()
			must(t, old.Close())
			b.setTrouble(nil)
			eventually(t, "bob has bought in", func() bool { b.mu.Lock(); defer b.mu.Unlock(); return b.won["bob"] < 0 })
			must(t, gate.Abort(t.Context(), playing.RoomID, ""))
			eventually(t, "both are settled", func() bool {
				b.mu.Lock()
				defer b.mu.Unlock()
				return len(b.tables) == 2 && b.tables[ended.RoomID].recorded && b.tables[playing.RoomID].recorded
			})
			equal(t, "what was won", fmt.Sprint(b.won["ann"], b.won["bob"], b.won[""]), "0 0 0")
		})
	}
}

func TestAHostThatIsCutOffSendsItsClientsAwayAndJoinsAgain(t *testing.T) {
	f := newFleet(t, testLease, host.Options{})
	old := f.add()
	a, unity := old.greet("ann"), old.connect()
	a.send(anyDiary)
	next[protocol.Waiting](a)
	unity.send(protocol.MatchRequest{GameID: "diary", Version: 1})
	a.enter()
	heir := f.add()
	old.cutOff()
	a.command(true, opSay, "never stored")
	a.closed()
	equal(t, "isolated", old.Isolated(), true)
	a, view := heir.resume(a)
	equal(t, "the diary", strings.Contains(view, "never"), false)

	f.reconnect(old)
	eventually(t, "it is back", func() bool { return !old.Isolated() && old.Stats().Hosts == 2 })
	eventually(t, "the Unity client is back", func() bool { room, _ := old.Room(a.RoomID); return room.Seats[1].Connected })
	a.call(opWin, "")
	await[protocol.RoomEnd](unity)
	equal(t, "its figures", fmt.Sprint(old.Stats().LeasesLost, old.Stats().Rooms), "1 0")
}

func TestNothingIsAnsweredWhileTheDatabaseIsDown(t *testing.T) {
	tooltest.Long(t)
	var ticks atomic.Int64
	game := hookedGame(func(framework.Input[framework.Message]) error { ticks.Add(1); return nil })
	game.TickRate = 50
	f := newFleet(t, testLease, host.Options{Authenticate: userByName, Limits: host.Limits{Abandon: time.Second}})
	f.server = pgtest.Start(t, "fsync=off")
	one, two := f.add(game), f.add(game)
	a, b := pairAcross(one.rig, two.rig, anyDiary)
	a.quietly(opCount, "")
	f.server.Crash()
	a.command(true, opSay, "patience")
	b.command(true, opCount, "")
	waiter := two.greet("cy")
	waiter.send(anyDiary)
	time.Sleep(2 * testLease)
	paused := ticks.Load()
	time.Sleep(testLease)
	equal(t, "steps while it is down", ticks.Load()-paused, 0)
	for len(a.frames) > 0 {
		if f := a.frame(); f.Opcode != protocol.OpView || strings.Contains(string(f.Payload), "patience") {
			t.Fatalf("got %v", f)
		}
	}
	for _, m := range []*member{one, two} {
		_, found := m.Room(a.RoomID)
		equal(t, "what a host knows meanwhile", fmt.Sprint(found, len(m.Seats("ann")), len(m.Rooms())), "true 1 1")
	}
	must(t, f.server.Resume())
	a.answered(2)
	b.answered(1)
	next[protocol.Waiting](waiter)
	equal(t, "leases lost", one.Stats().LeasesLost+two.Stats().LeasesLost, 0)
	if text := one.log.String() + two.log.String(); strings.Contains(text, f.server.Password) || !strings.Contains(text, "works again") {
		t.Error(text)
	}
}

func TestAHostStopsWhileTheDatabaseIsDownAndAbortsNothing(t *testing.T) {
	tooltest.Long(t)
	var ends atomic.Int32
	f := newFleet(t, testLease, host.Options{OnEnd: func(host.RoomInfo, framework.Result) { ends.Add(1) }})
	old := f.add()
	a, _ := old.pair()
	a.quietly(opSay, "stored")
	old.toDatabase.Stall(true)
	a.command(true, opCount, "")
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	wantError(t, old.Shutdown(ctx), context.DeadlineExceeded)
	old.cutOff()
	old.toDatabase.Stall(false)
	for len(a.frames) > 0 {
		if f := a.frame(); f.Opcode == protocol.OpResult {
			t.Fatal("she was told of an end")
		}
	}
	a, view := f.add().resume(a)
	contains(t, view, "1 says stored")
	a.quietly(opSay, "on we go")
	equal(t, "calls of OnEnd", ends.Load(), 0)
	equal(t, "a failure of the game in the log", strings.Contains(old.log.String(), "the game failed"), false)
}

func TestALeaveOutlivesTheHostThatNeverStoredIt(t *testing.T) {
	f := newFleet(t, testLease, host.Options{Authenticate: userByName, Admit: reclaimAlways})
	old, gate := f.add(), f.addGateway()
	a, _ := gate.pair()
	f.add()
	old.cutOff()
	a.send(protocol.Leave{})
	a.send(anyDiary)
	await[protocol.Leave](a)
	next[protocol.Waiting](a)
	equal(t, "her seats", len(gate.Seats("ann")), 0)
}

func TestTheCodeOfADesertedRoomStaysDeadWhenItsLobbyMoves(t *testing.T) {
	f := newFleet(t, longLease, host.Options{})
	old := f.add()
	a := old.greet("ann")
	a.send(protocol.Join{Mode: protocol.JoinCreate, GameID: "diary", Version: 1})
	code := next[protocol.Waiting](a).Code
	a.send(protocol.Leave{})
	eventually(t, "she has left", func() bool { return old.Stats().Waiting == 0 })
	must(t, old.Close())
	b := f.add().greet("bob")
	b.send(protocol.Join{Mode: protocol.JoinCode, Code: code})
	b.refused(protocol.CodeNoRoom)
}

// The gateway sends the deadly call to each new host, as it has no answer.
func TestARoomThatKillsItsHostsIsSetAside(t *testing.T) {
	tooltest.Long(t)
	f := newFleet(t, time.Second, host.Options{})
	gate, deaths := f.addGateway(), make(chan *member, 20)
	start := func() {
		var m *member
		ready := make(chan struct{})
		defer close(ready)
		m = f.add(hookedGame(func(in framework.Input[framework.Message]) error {
			if <-ready; in.Command.Opcode == opShout {
				m.cutOff()
				deaths <- m
			}
			return nil
		}))
	}
	start()
	deadly, _ := gate.pair()
	innocent, _ := gate.pair()
	deadly.command(true, opShout, "1")
	for killed := 0; ; {
		select {
		case <-deaths:
			if killed++; killed == 15 {
				t.Fatal("it goes on killing")
			}
			start()
		case f, open := <-deadly.frames:
			if equal(t, "the connection is open", open, true); f.Opcode == protocol.OpResult {
				t.Log("deaths:", killed)
				innocent.quietly(opSay, "still here")
				return
			}
		case <-time.After(realPatience):
			t.Fatal("nothing happens")
		}
	}
}

// Their tokens are in the database, and open nothing once the rooms have been looked at.
func TestPlayersOfRoomsThatDiedBeforeTheirFirstStepAreMatchedAnew(t *testing.T) {
	const rooms = 60
	var started atomic.Int32
	dead := make(chan struct{})
	f := newFleet(t, testLease, host.Options{OnStart: func(host.RoomInfo) { started.Add(1); <-dead }})
	old, gate := f.add(diaryGame(1)), f.addGateway()
	var players []*peer
	for range rooms {
		players = append(players, gate.greet("ann"))
		players[len(players)-1].send(anyDiary)
	}
	eventually(t, "all are stored", func() bool { return started.Load() == rooms })
	old.cutOff()
	close(dead)
	f.add(diaryGame(1))
	for _, p := range players {
		p.enter()
	}
}
